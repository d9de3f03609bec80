//! The columns that something was fitted on, and how to find and read them in new data.

use serde::{Deserialize, Serialize};

use crate::select::{borrow, reason_to_skip};
use crate::{
    Column, Error, Field, Notation, ReadOptions, SkipReason, Skipped, Table, Unit, Values, readable,
};

/// Fitted columns: their names, their types, and how their cells were spelled.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    /// Every column that was offered, in order, with its notation if it is used.
    columns: Vec<(String, Option<Notation>)>,
}

impl Schema {
    /// Takes the table's columns, but for those named in `apart`, such as a target. Identifiers and
    /// unreadable columns are not used; constant ones are, since more rows may make them vary.
    ///
    /// # Errors
    /// [`Error::NoInputs`] if no column can be used.
    pub fn of(table: &Table<'_>, apart: &[String]) -> Result<(Self, Vec<Skipped>), Error> {
        let (mut columns, mut skipped) = (Vec::new(), Vec::new());
        for field in table.fields().iter().filter(|field| !apart.contains(&field.column.name)) {
            let name = field.column.name.clone();
            match reason_to_skip(field) {
                None | Some(SkipReason::Constant | SkipReason::Empty) => {
                    columns.push((name, Some(field.notation())));
                }
                Some(reason) => {
                    skipped.push(Skipped { name: name.clone(), reason });
                    columns.push((name, None));
                }
            }
        }
        match columns.len() > skipped.len() {
            true => Ok((Self { columns }, skipped)),
            false => Err(Error::NoInputs(skipped)),
        }
    }

    /// Describes `width` columns of plain numbers, named by position.
    pub fn of_numbers(width: usize) -> Self {
        Self { columns: (0..width).map(|at| (at.to_string(), Some(Notation::Plain))).collect() }
    }

    /// Returns the name of every column that was offered, used or not, in order.
    pub fn offered(&self) -> impl ExactSizeIterator<Item = &str> {
        self.columns.iter().map(|(name, _)| name.as_str())
    }

    /// Returns the names of the columns used, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.used().map(|(name, _)| name.as_str())
    }

    /// Returns whether every column is used, and holds plain numbers.
    pub fn is_all_numbers(&self) -> bool {
        let numeric =
            |notation: &_| matches!(notation, Some(Notation::Plain | Notation::Numbers { .. }));
        self.columns.iter().all(|(_, notation)| numeric(notation))
    }

    /// Makes `options` read the used columns as they were read in fitting. It leaves `columns` alone.
    pub fn guide(&self, options: &mut ReadOptions) {
        options
            .notations
            .extend(self.used().map(|(name, notation)| (name.clone(), notation.clone())));
    }

    /// Returns options that read only the used columns, as they were read in fitting.
    pub fn read_options(&self) -> ReadOptions {
        let columns = self.names().map(str::to_owned).collect();
        let mut options = ReadOptions { columns, ..ReadOptions::default() };
        self.guide(&mut options);
        options
    }

    /// Finds the used columns by name, with their fitted types.
    ///
    /// A table that was read without [`Schema::guide`] has had its text judged as a whole, so a
    /// row's values may then depend on the other rows.
    ///
    /// # Errors
    /// An unknown name, or [`Error::Unusable`] for cells that are not of the fitted type.
    pub fn columns<'t>(&self, table: &'t Table<'_>) -> Result<Vec<Column<'t>>, Error> {
        let column = |(at, (name, notation)): (usize, (&String, &Notation))| {
            // The columns are nearly always in order, which spares a wide table the search.
            let in_place = table.fields().get(at).filter(|field| field.column.name == *name);
            let column = borrow(readable(in_place.map_or_else(|| table.field(name), Ok)?)?);
            let as_fitted = match (&column.values, notation) {
                (_, Notation::Levels(_)) | (Values::Categorical(_), _) => false,
                (Values::Numeric(numbers), _) => {
                    (numbers.unit == Unit::Timestamp) == matches!(notation, Notation::Dates(_))
                }
            };
            if as_fitted {
                return Ok(column);
            }
            let field = Field::in_notation(name, column.values.into(), notation.clone());
            readable(&field)?;
            Ok(field.column)
        };
        self.used().enumerate().map(column).collect()
    }

    /// Adds the levels that `columns`, as [`Schema::columns`] gave them, have and the schema lacks.
    pub(crate) fn learn_levels(&mut self, columns: &[Column<'_>]) {
        let levels = columns.iter().map(|column| match &column.values {
            Values::Categorical(categories) => &categories.levels[..],
            Values::Numeric(_) => &[],
        });
        self.add_levels(levels);
    }

    /// Adds the other schema's levels. Returns whether the two use the same columns, in one order.
    pub(crate) fn merge(&mut self, other: &Self) -> bool {
        let same = self.names().eq(other.names());
        let levels = other.used().map(|(_, notation)| match notation {
            Notation::Levels(levels) => &levels[..],
            _ => &[],
        });
        self.add_levels(levels.filter(|_| same));
        same
    }

    fn add_levels<'a>(&mut self, each: impl Iterator<Item = &'a [String]>) {
        let used = self.columns.iter_mut().filter_map(|(_, notation)| notation.as_mut());
        for (notation, more) in used.zip(each) {
            if let Notation::Levels(levels) = notation {
                levels.extend_from_slice(more);
                levels.sort_unstable();
                levels.dedup();
            }
        }
    }

    fn used(&self) -> impl Iterator<Item = (&String, &Notation)> {
        self.columns.iter().filter_map(|(name, notation)| Some((name, notation.as_ref()?)))
    }
}
