//! Gathering rows from the parts of a table.

use covary_stats::{Column, Numbers, Values};

use super::Guide;
use crate::{Error, Labels, Table};

/// Rows of several parts, which become one table.
#[derive(Default)]
pub struct Pile {
    columns: Vec<Gathered>,
    rows: usize,
}

#[derive(Default)]
enum Gathered {
    #[default]
    Gaps,
    Numbers(Numbers<'static>),
    Labels(Labels),
}

impl Pile {
    /// Appends some rows of a part that the `guide` has learned.
    ///
    /// # Errors
    /// As for [`Guide::learn`].
    pub fn add(&mut self, guide: &Guide, table: &Table<'_>, rows: &[usize]) -> Result<(), Error> {
        let columns = || table.fields().iter().map(|field| &field.column);
        self.columns.resize_with(guide.names().len(), Gathered::default);
        for (column, at) in columns().zip(guide.positions(columns().map(|own| &*own.name))?) {
            self.columns[at].add(column, rows, self.rows);
        }
        self.rows += rows.len();
        Ok(())
    }

    /// Returns the table.
    ///
    /// # Errors
    /// [`Error::Empty`] or [`Error::NoRows`].
    pub fn finish(self, guide: &Guide) -> Result<Table<'static>, Error> {
        let values = self.columns.into_iter().map(|column| match column {
            Gathered::Gaps => Column::numeric("", vec![f64::NAN; self.rows]).values,
            Gathered::Numbers(numbers) => Values::Numeric(numbers),
            Gathered::Labels(labels) => Values::Categorical(labels.finish()),
        });
        guide.table(values.enumerate())
    }
}

impl Gathered {
    fn add(&mut self, column: &Column<'_>, rows: &[usize], before: usize) {
        if matches!(self, Self::Gaps) && (0..column.len()).any(|row| column.has(row)) {
            *self = match column.values {
                Values::Numeric(Numbers { origin, unit, .. }) => {
                    Self::Numbers(Numbers { offsets: Vec::new().into(), origin, unit })
                }
                Values::Categorical(_) => Self::Labels(Labels::default()),
            };
            self.add_gaps(before);
        }
        match (&mut *self, &column.values) {
            (Self::Numbers(all), Values::Numeric(own)) => {
                let own = own.offsets_from(all.origin);
                all.offsets.to_mut().extend(rows.iter().map(|&row| own[row]));
            }
            (Self::Labels(all), Values::Categorical(own)) => {
                let label = |row: usize| own.levels.get(own.codes[row] as usize);
                rows.iter().for_each(|&row| all.push(label(row).map(String::as_str)));
            }
            _ => self.add_gaps(rows.len()),
        }
    }

    fn add_gaps(&mut self, count: usize) {
        match self {
            Self::Gaps => {}
            Self::Numbers(all) => all.offsets.to_mut().extend(std::iter::repeat_n(f64::NAN, count)),
            Self::Labels(all) => (0..count).for_each(|_| all.push(None)),
        }
    }
}
