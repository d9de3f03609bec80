//! Reading new cells as an earlier column was read.

use std::cell::LazyCell;

use covary_stats::{Categories, Unit, Values};
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};

use super::number::{self, Number};
use super::spelling::loose;
use super::{Conventions, Reading, category, date, gap};
use crate::text::{quoted, relabel};
use crate::{Cells, ColumnType, DateOrder, Decimal, Remark};

/// How a column spells its values. Inference weighs a whole column, so a few new cells on their
/// own could be read another way; with a notation, each cell's value depends on that cell alone.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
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
            let alike = LazyCell::new(|| only_by(levels, |level| Some(loose(level))));
            let equal = LazyCell::new(|| only_by(levels, value_of));
            for label in &mut text.levels {
                let usual = usual_spelling(label);
                let only_alike =
                    || alike.get(&loose(usual))?.as_ref().filter(|_| !gap::among_words(usual));
                let only_equal = || value_of(usual).and_then(|key| equal.get(&key)?.as_ref());
                let exact = known.get(&**label).or_else(|| known.get(usual));
                *label = match exact.or_else(only_alike).or_else(only_equal) {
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

    /// Returns whether a cell that is a plain number in a file with this decimal mark is that here.
    pub(crate) fn is_plain(&self, in_file: Option<Decimal>) -> bool {
        match self {
            Self::Numbers { decimal, .. } => in_file == Some(*decimal),
            _ => *self == Self::Plain,
        }
    }

    /// Does as [`Notation::read`], and remarks on what was new. A file may have been saved another
    /// way since, so the `given` conventions come first, and inference is tried on what is not covered.
    pub(crate) fn impose<'a>(
        &self,
        cells: Cells<'a>,
        given: Conventions,
        remarks: &mut Vec<Remark>,
    ) -> Result<(Values<'a>, Self), String> {
        let notation = match self.clone() {
            Self::Levels(levels) => {
                let values = self.read(cells)?;
                remarks.extend(new_levels(&levels, &values));
                return Ok((values, Self::Plain));
            }
            Self::Numbers { decimal, symbol } => {
                Self::Numbers { decimal: given.decimal.unwrap_or(decimal), symbol }
            }
            Self::Dates(order) => Self::Dates(given.dates.or(order)),
            Self::Plain => Self::Numbers {
                decimal: given.decimal.or(given.likely_decimal).unwrap_or(Decimal::Point),
                symbol: None,
            },
        };
        let (values, notation) = match cells {
            Cells::Text(text) | Cells::Categories(text) | Cells::Ordered(text) => {
                if *self == Self::Plain && given.points_in_doubt {
                    check_points(&text.levels)?;
                }
                notation.or_inferred(text, given, remarks)?
            }
            cells => (notation.read(cells)?, notation),
        };
        let Values::Numeric(numbers) = &values else { unreachable!("the notation is numeric") };
        let (dates, empty) =
            (numbers.unit == Unit::Timestamp, !numbers.offsets.iter().any(|v| v.is_finite()));
        match matches!(self, Self::Dates(_)) {
            true if !dates && !empty => {
                Err("it holds numbers, but held dates when first read".into())
            }
            false if dates && !empty => {
                Err("it holds dates, but held numbers when first read".into())
            }
            _ => Ok((values, notation)),
        }
    }

    fn or_inferred(
        self,
        text: Categories,
        given: Conventions,
        remarks: &mut Vec<Remark>,
    ) -> Result<(Values<'static>, Self), String> {
        let counts = super::counts(&text);
        let labels = text
            .levels
            .iter()
            .map(|label| label.trim())
            .zip(counts)
            .filter(|(_, count)| *count > 0);
        let filled =
            labels.filter(|(label, _)| !label.is_empty() && gap::among_numbers(label).is_none());
        let (unread, read): (Vec<_>, Vec<_>) =
            filled.partition(|(label, _)| !matches!(self.value(label), Ok(Some(_))));
        if let Some((example, _)) = unread.first() {
            let (mut own_remarks, known) = (Vec::new(), read.iter().map(|(_, count)| count).sum());
            match super::from_text(text.clone(), Some(ColumnType::Numeric), given, &mut own_remarks)
            {
                Ok((Values::Numeric(numbers), notation))
                    if numbers.offsets.iter().filter(|v| v.is_finite()).count() > known =>
                {
                    remarks.append(&mut own_remarks);
                    return Ok((Values::Numeric(numbers), notation));
                }
                Err(doubt) if doubt.contains("; set --") => return Err(doubt),
                _ if read.is_empty() => {
                    return Err(format!(
                        "it holds text such as {}, but did not when first read",
                        quoted(example)
                    ));
                }
                _ => remarks.extend(Remark::missing(unread.into_iter())),
            }
        }
        Ok((self.read(Cells::Text(text))?, self))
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

/// Returns the level that has each key, unless several do.
fn only_by(
    levels: &[String],
    key: impl Fn(&str) -> Option<String>,
) -> HashMap<String, Option<&str>> {
    let mut found = HashMap::default();
    for (key, level) in levels.iter().filter_map(|level| Some((key(level)?, level))) {
        found.entry(key).and_modify(|only| *only = None).or_insert(Some(&**level));
    }
    found
}

/// Gives one key to `true` and `1`, `007` and `7`, a date's spellings, and a fraction's precisions.
fn value_of(label: &str) -> Option<String> {
    let value = Notation::Plain.value(label).ok()??;
    Some(value.whole().map_or_else(|| (value.real() as f32).to_string(), |own| own.to_string()))
}

/// Refuses a label such as 1.500, unless another shows what the point is.
fn check_points(labels: &[String]) -> Result<(), String> {
    let mut labels = labels.iter().map(|label| label.trim());
    let is_open = number::evident_mark(labels.clone()).is_none();
    let pointed =
        |label: &&str| label.contains('.') && number::parse(label, Decimal::Comma, None).is_some();
    labels.find(pointed).filter(|_| is_open).map(number::doubt_about_mark).map_or(Ok(()), Err)
}

fn new_levels(known: &[String], values: &Values<'_>) -> Option<Remark> {
    let (Values::Categorical(categories), false) = (values, known.is_empty()) else { return None };
    let known: HashSet<&String> = known.iter().collect();
    let levels = categories.levels.iter().zip(super::counts(categories));
    let new: Vec<_> =
        levels.filter(|(level, count)| *count > 0 && !known.contains(level)).collect();
    let cells = new.iter().map(|(_, count)| count).sum();
    Some(Remark::NewLevels { cells, example: new.first()?.0.clone() })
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
