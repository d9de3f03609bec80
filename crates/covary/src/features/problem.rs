//! A table as a prediction problem: its target, its usable columns, and what is amiss with them.

use covary_features::{Labelled, Target, Task, leaks};
use covary_table::{count_of, quoted};

use crate::select::reason_against_target;
use crate::{Column, Control, Error, Field, Notes, Schema, Skipped, Table};

/// What a user should know about how a table was used.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Findings {
    /// The target's name.
    pub target: String,
    /// The number of classes, or `None` if the target was read as a quantity.
    pub classes: Option<usize>,
    /// The rows left out of fitting because they have no target.
    pub unlabelled: usize,
    /// The columns that all but determine the target, and so are likely leaks.
    pub leaks: Vec<String>,
    /// The columns skipped, and how the others were read.
    pub notes: Notes,
}

/// What to predict. A `&str` and a `&Field` both convert to it.
#[derive(Clone, Copy, Debug)]
pub enum TargetColumn<'t> {
    /// The table's column of this name.
    Named(&'t str),
    /// A column that is not in the table.
    Apart(&'t Field<'t>),
}

pub(crate) struct Problem<'t> {
    pub schema: Schema,
    /// Those that the schema uses.
    pub columns: Vec<Column<'t>>,
    pub labelled: Labelled,
    target: String,
    skipped: Vec<Skipped>,
}

impl<'t> From<&'t str> for TargetColumn<'t> {
    fn from(name: &'t str) -> Self {
        Self::Named(name)
    }
}

impl<'t, 'a: 't> From<&'t Field<'a>> for TargetColumn<'t> {
    fn from(field: &'t Field<'a>) -> Self {
        Self::Apart(field)
    }
}

impl<'t> Problem<'t> {
    pub fn new(table: &'t Table<'_>, target: TargetColumn<'t>, task: Task) -> Result<Self, Error> {
        let (field, in_table) = match target {
            TargetColumn::Named(name) => (table.field(name)?, true),
            TargetColumn::Apart(field) => (field, false),
        };
        let target = field.column.name.clone();
        if let Some(reason) = reason_against_target(field) {
            return Err(Error::Unusable(Skipped { name: target, reason }));
        }
        let (schema, skipped) = Schema::of(table, in_table.then(|| target.clone()).as_slice())?;
        let columns = schema.columns(table)?;
        Column::common_len(&[&columns[0], &field.column])?;
        let labelled = Labelled::read(&field.column, task)?;
        Ok(Self { schema, columns, labelled, target, skipped })
    }

    pub fn findings(&self, table: &Table<'_>, control: &Control) -> Result<Findings, Error> {
        let leaks = leaks(&self.columns, &self.labelled, control)?;
        Ok(Findings {
            target: self.target.clone(),
            classes: match self.labelled.target {
                Target::Classes { count, .. } => Some(count),
                Target::Numbers(_) => None,
            },
            unlabelled: table.rows() - self.labelled.rows.len(),
            leaks: leaks.into_iter().map(|at| self.columns[at].name.clone()).collect(),
            notes: Notes::new(table, self.skipped.clone()),
        })
    }
}

impl Findings {
    /// Returns printable lines on the target and the leaks, then the [`Notes::lines`].
    pub fn lines(&self, limit: usize) -> Vec<String> {
        let read_as = self.classes.map_or("a quantity".into(), |count| format!("{count} classes"));
        let mut target = format!("Target {}: {read_as}", quoted(&self.target));
        if self.unlabelled > 0 {
            target +=
                &format!("; {} without it not fitted", count_of(self.unlabelled as u64, "row"));
        }
        [target].into_iter().chain(self.leak_lines()).chain(self.notes.lines(limit)).collect()
    }

    /// Returns a printable warning for each leak.
    pub fn leak_lines(&self) -> impl Iterator<Item = String> {
        self.leaks.iter().map(|name| format!("Likely leak: {} gives the target away", quoted(name)))
    }
}
