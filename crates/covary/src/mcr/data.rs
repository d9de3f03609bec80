//! The rows that a classifier reads.

use covary_stats::mcr::{Floats, Inputs};

use super::Labels;
use crate::{Column, Error, Schema, Skipped, StatsError, Table};

/// Columns that predict.
#[derive(Clone, Copy, Debug)]
pub enum Data<'a> {
    /// Typed columns, which are matched by name.
    Table(&'a Table<'a>),
    /// Rows of this many numbers each, which are matched by position and never copied.
    Rows(Floats<'a>, usize),
}

impl<'a> From<&'a Table<'a>> for Data<'a> {
    fn from(table: &'a Table<'a>) -> Self {
        Self::Table(table)
    }
}

impl<'a> Data<'a> {
    /// Returns the number of rows.
    pub fn rows(self) -> usize {
        match self {
            Self::Table(table) => table.rows(),
            Self::Rows(values, width) => {
                Inputs::from_rows(values, width).map_or(0, |inputs| inputs.rows())
            }
        }
    }

    pub(super) fn schema(self, labels: &Labels) -> Result<(Schema, Vec<Skipped>), Error> {
        match self {
            Self::Table(table) => Schema::of(table, &labels.apart),
            Self::Rows(_, width) => Ok((Schema::of_numbers(width), Vec::new())),
        }
    }

    /// Calls `work` with the schema's columns, once sure that any `labels` are as long.
    pub(super) fn with_inputs<T>(
        self,
        schema: &Schema,
        labels: Option<&Labels>,
        work: impl FnOnce(&Inputs<'_>, &[Column<'_>]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let mut columns = Vec::new();
        let inputs = match self {
            Self::Rows(values, width) => Inputs::from_rows(values, width)?,
            Self::Table(table) => {
                columns = schema.columns(table)?;
                Inputs::from_columns(&columns)?
            }
        };
        match labels {
            Some(labels) if labels.rows != inputs.rows() => Err(StatsError::LengthMismatch {
                first: schema.names().next().unwrap_or_default().to_owned(),
                expected: inputs.rows(),
                name: labels.classes.target.clone(),
                found: labels.rows,
            }
            .into()),
            _ => work(&inputs, &columns),
        }
    }
}
