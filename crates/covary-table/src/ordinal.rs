//! Categories whose levels have a direction.

use std::borrow::Cow;

use covary_stats::{Categories, Column, Values};

use crate::text::quoted;
use crate::{Cells, Error, Field, Notation, ReadOptions};

impl Field<'_> {
    /// Returns the column with any ordered levels as the numbers 0, 1, 2 and so on.
    pub fn directed(&self) -> Cow<'_, Column<'_>> {
        let Some(Categories { codes, levels }) = self.ordered_levels() else {
            return Cow::Borrowed(&self.column);
        };
        let number =
            |&code: &u32| if (code as usize) < levels.len() { code.into() } else { f64::NAN };
        Cow::Owned(Column::numeric(&self.column.name, codes.iter().map(number).collect::<Vec<_>>()))
    }

    /// Returns the categories, if their levels are listed from lowest to highest.
    pub fn ordered_levels(&self) -> Option<&Categories> {
        match &self.column.values {
            Values::Categorical(categories) if self.ordered => Some(categories),
            _ => None,
        }
    }
}

impl ReadOptions {
    /// Makes a column ordinal, with these levels from lowest to highest.
    ///
    /// # Errors
    /// [`Error::BadOption`] for fewer than two levels, or one that is listed twice.
    pub fn declare_ordinal(&mut self, name: String, levels: Vec<String>) -> Result<(), Error> {
        let levels: Vec<String> = levels.iter().map(|level| level.trim().to_owned()).collect();
        let distinct: foldhash::HashSet<&String> = levels.iter().collect();
        if distinct.len() < levels.len().max(2) {
            let expected = "an order: list two levels or more, each once, from lowest to highest";
            return Err(Error::bad_option(&levels.join(","), expected));
        }
        self.ordinals.push((name, levels));
        Ok(())
    }
}

/// Renumbers categories to follow `order`, which must list every level in use.
pub(crate) fn arrange(values: Values<'_>, order: Vec<String>) -> Result<Values<'_>, String> {
    let cells = Cells::from(values);
    let Values::Categorical(mut found) = Notation::Levels(order.clone()).read(cells)? else {
        return Err("declared ordinal, but it holds no levels".into());
    };
    let places: foldhash::HashMap<&String, u32> = order.iter().zip(0..).collect();
    let places: Vec<Option<u32>> = found.levels.iter().map(|l| places.get(l).copied()).collect();
    for code in &mut found.codes {
        *code = match places.get(*code as usize) {
            Some(Some(place)) => *place,
            Some(None) => {
                let level = quoted(&found.levels[*code as usize]);
                return Err(format!("declared ordinal, but its order leaves out {level}"));
            }
            None => Categories::GAP,
        };
    }
    Ok(Values::Categorical(Categories { codes: found.codes, levels: order }))
}
