//! Reading new cells as an earlier column was read.

use covary_stats::{Unit, Values};
use foldhash::HashMap;

use super::number::{self, Number};
use super::{Conventions, Reading, category, date, gap};
use crate::text::{quoted, relabel};
use crate::{Cells, DateOrder, Decimal};

/// How a column spells its values. Inference weighs a whole column, so a few new cells on their
/// own could be read another way; with a notation, each cell's value depends on that cell alone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notation {
    /// Categories, with the levels that are known.
    Levels(Vec<String>),
    /// Numbers, or times of day.
    Numbers {
        /// The decimal mark.
        decimal: Decimal,
        /// The currency sign or the unit.
        symbol: Option<String>,
    },
    /// Dates, with the order of day and month if the column showed it.
    Dates(Option<DateOrder>),
    /// Numbers with a decimal point, or dates that can be read in only one way.
    Plain,
}

impl Notation {
    /// Returns the values of `cells`, as inference finds them, and their notation. Ordered levels
    /// keep their labels.
    ///
    /// # Errors
    /// Why the cells cannot be read.
    pub fn learn(cells: Cells<'_>) -> Result<(Values<'_>, Self), String> {
        let (values, notation) = match cells {
            Cells::Ordered(levels) => (Values::Categorical(levels), Self::Plain),
            _ => super::values(cells, None, Conventions::default(), &mut Vec::new())?,
        };
        let notation = match &values {
            Values::Categorical(categories) => Self::Levels(categories.levels.clone()),
            Values::Numeric(_) => notation,
        };
        Ok((values, notation))
    }

    /// Returns the values of `cells` in this notation. Text that it does not cover is a gap among
    /// numbers, and a new level among levels.
    ///
    /// # Errors
    /// Why the cells cannot be read: their type, or a date whose order the notation does not tell.
    pub fn read<'a>(&self, cells: Cells<'a>) -> Result<Values<'a>, String> {
        let mut text = match (cells, self) {
            (Cells::Unsupported { kind, .. }, _) => return Err(super::unsupported(&kind)),
            (Cells::Numbers(numbers), Self::Levels(_)) => category::from_numbers(&numbers),
            (Cells::Numbers(numbers), _) => return Ok(Values::Numeric(numbers)),
            (Cells::Text(text) | Cells::Categories(text) | Cells::Ordered(text), _) => text,
        };
        if let Self::Levels(levels) = self {
            // A level's exact spelling comes last, so it overrules another level's usual one.
            let usual = levels.iter().map(|level| (usual_spelling(level), &**level));
            let known: HashMap<_, _> = usual.chain(levels.iter().map(|l| (&**l, &**l))).collect();
            for label in &mut text.levels {
                let usual = usual_spelling(label);
                *label = match known.get(&**label).or_else(|| known.get(usual)) {
                    Some(level) => format!("+{level}"),
                    None if usual.is_empty() || gap::among_words(usual) => String::new(),
                    None => format!("+{usual}"),
                };
            }
            // The sign sets a level that is empty text apart from a gap.
            relabel(&mut text, |label| label.strip_prefix('+'));
            return Ok(Values::Categorical(text));
        }
        let values = text.levels.iter().map(|label| self.value(label.trim()));
        let unit = if matches!(self, Self::Dates(_)) { Unit::Timestamp } else { Unit::Number };
        let reading = Reading::new(values.collect::<Result<_, _>>()?, unit, self.clone());
        let counts = vec![0; text.levels.len()];
        super::numeric(&text, &counts, reading, &mut Vec::new()).map(|(values, _)| values)
    }

    fn value(&self, label: &str) -> Result<Option<Number>, String> {
        let number = |decimal, symbol| {
            let truth = || category::truth(label).map(|true_| Number::Whole(true_.into()));
            number::parse(label, decimal, symbol).or_else(|| date::clock(label)).or_else(truth)
        };
        let moment = |order| date::moment(label, order).map(Number::Whole);
        let only_moment = || match (moment(DateOrder::DayFirst), moment(DateOrder::MonthFirst)) {
            (Some(day), Some(month)) if day != month => Err(format!(
                "{} may have the day or the month first; write it as year-month-day",
                quoted(label)
            )),
            (day, month) => Ok(day.or(month)),
        };
        match self {
            Self::Numbers { decimal, symbol } => Ok(number(*decimal, symbol.as_deref())),
            Self::Dates(Some(order)) => Ok(moment(*order)),
            Self::Dates(None) => only_moment(),
            _ => number(Decimal::Point, None).map_or_else(only_moment, |value| Ok(Some(value))),
        }
    }
}

/// Gives ` a` and `a`, `True` and `true`, or `1.0` and `1` the same spelling.
fn usual_spelling(label: &str) -> &str {
    let label = label.trim();
    match category::truth(label) {
        Some(true) => "true",
        Some(false) => "false",
        None => label.strip_suffix(".0").filter(|n| n.parse::<i64>().is_ok()).unwrap_or(label),
    }
}
