//! One measure between every two columns of a table.

use crate::select::Selection;
use crate::{Control, Entries, Error, Measure, Sheet, SkipReason, Skipped, Table};

/// The outcome of [`matrix`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Matrix {
    /// What the values are.
    pub measure: Measure,
    /// The names of the rows, which are also those of the columns.
    pub names: Vec<String>,
    /// The values, row by row. A row is the measure's x. NaN is undefined.
    pub values: Vec<f64>,
    /// The columns that have no place in the matrix.
    pub skipped: Vec<Skipped>,
}

/// Computes `measure` between every two columns, on the rows where both have a value.
///
/// Identifiers and unreadable columns are skipped. An empty or constant column keeps its place, so
/// that the matrix lines up with the table, and its values are undefined.
///
/// # Errors
/// [`Error::TooFewColumns`], or cancellation.
pub fn matrix(table: &Table<'_>, measure: Measure, control: &Control) -> Result<Matrix, Error> {
    let Selection { columns, skipped } =
        Selection::of(table, |_, why| matches!(why, SkipReason::Empty | SkipReason::Constant))
            .with_a_pair()?;
    let values = covary_stats::matrix(&columns, measure, control)?;
    let names = columns.into_iter().map(|column| column.name).collect();
    Ok(Matrix { measure, names, values, skipped })
}

impl Matrix {
    /// Returns a column of row names, headed by the measure's name, then the matrix's columns.
    pub fn sheet(&self) -> Sheet {
        let mut corner = self.measure.name().to_owned();
        while self.names.contains(&corner) {
            corner.push('_');
        }
        let mut sheet = Sheet::default();
        sheet.push(corner, Entries::text(self.names.iter().map(Some)));
        for (at, name) in self.names.iter().enumerate() {
            let column = self.values[at..].iter().step_by(self.names.len());
            sheet.push(name, Entries::Numbers(column.copied().collect()));
        }
        sheet
    }

    /// Returns the columns of `table` whose every value is undefined, with the reason.
    pub fn undefined(&self, table: &Table<'_>) -> Vec<Skipped> {
        let reasons = Selection::of(table, |_, _| false).skipped;
        let rows = self.names.iter().zip(self.values.chunks(self.names.len()));
        let blank = rows.filter(|(_, row)| row.iter().all(|value| value.is_nan()));
        let explain = |(name, _): (&String, _)| {
            let known = reasons.iter().find(|column| column.name == *name).cloned();
            known.unwrap_or_else(|| Skipped {
                name: name.clone(),
                reason: SkipReason::Undefined(self.measure),
            })
        };
        blank.map(explain).collect()
    }
}
