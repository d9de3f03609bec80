//! Fitting features, and the plan that keeps them for new rows.

use std::path::Path;

use covary_features::{Feature, Plan, generate};
use covary_table::count_of;
use serde::{Deserialize, Serialize};

use super::{FeatureOptions, Findings, Method, Problem, TargetColumn, Task};
use crate::stored::{self, Stored};
use crate::{Control, Entries, Error, Field, Numbers, Schema, Sheet, Table, Unit, Values};

/// Fitted features, with the columns that they expect.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FeaturePlan {
    method: Method,
    task: Task,
    leaks: Vec<String>,
    schema: Schema,
    plan: Plan,
}

/// The outcome of [`fit`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Fitted {
    /// The plan, for new rows.
    pub plan: FeaturePlan,
    /// Each feature on the rows that were fitted. Train a model on these: a feature that is learned
    /// from the target is cross-fitted here, so that no row's value has seen its own target.
    pub values: Vec<Vec<f64>>,
    /// How the table was used.
    pub findings: Findings,
}

/// Learns features that help to predict `target`: the name of a column, or a [`Field`] of its own.
///
/// Categories and gaps go in as they are. Identifiers are skipped, and so are rows without a target.
///
/// # Errors
/// An unknown or constant target, no other usable column, a model without the usefulness heads, or
/// cancellation.
pub fn fit<'t>(
    table: &'t Table<'_>,
    target: impl Into<TargetColumn<'t>>,
    options: &FeatureOptions,
    control: &Control,
) -> Result<Fitted, Error> {
    let problem = Problem::new(table, target.into(), options.task)?;
    let covary_features::Fitted { mut plan, values } = options.with_generator(|generator| {
        generate(&problem.columns, &problem.labelled, generator, control)
    })?;
    plan.avoid_names(table.fields().iter().map(|field| field.column.name.as_str()));
    let findings = problem.findings(table, control)?;
    let (method, task) = (options.method, problem.labelled.target.task());
    let leaks = findings.leaks.clone();
    let plan = FeaturePlan { method, task, leaks, schema: problem.schema, plan };
    Ok(Fitted { plan, values, findings })
}

impl FeaturePlan {
    /// Returns the features, in the order of their values.
    pub fn features(&self) -> &[Feature] {
        self.plan.features()
    }

    /// Returns the method that made them.
    pub fn method(&self) -> Method {
        self.method
    }

    /// Returns how the target was read; never [`Task::Auto`].
    pub fn task(&self) -> Task {
        self.task
    }

    /// Returns the columns that all but determined the target.
    pub fn leaks(&self) -> &[String] {
        &self.leaks
    }

    /// Returns the fitted columns. Read new rows with [`Schema::guide`].
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Returns a column of finite values for each feature. The table's columns are found by name,
    /// and no row's values depend on another row.
    ///
    /// # Errors
    /// A fitted column that is missing or of another type, or cancellation.
    pub fn apply(&self, table: &Table<'_>, control: &Control) -> Result<Vec<Vec<f64>>, Error> {
        Ok(self.plan.apply(&self.schema.columns(table)?, control)?)
    }

    /// Returns a row for each feature: its name, its score and its source columns.
    pub fn sheet(&self) -> Sheet {
        let features = || self.features().iter();
        let mut sheet = Sheet::default();
        sheet.push("feature", Entries::text(features().map(|feature| Some(&feature.name))));
        sheet.push("score", Entries::Numbers(features().map(|feature| feature.score).collect()));
        sheet.push("sources", Entries::text(features().map(|f| Some(f.sources.join(", ")))));
        sheet
    }

    /// Returns copies of the `kept` columns, then the features' `values`. A kept column gives way to
    /// a feature of its name, so that applying a plan twice changes nothing.
    pub fn rows<'f, 'a: 'f>(
        &self,
        kept: impl IntoIterator<Item = &'f Field<'a>>,
        values: Vec<Vec<f64>>,
    ) -> Sheet {
        let mut sheet = Sheet::default();
        for field in kept {
            if self.features().iter().all(|feature| feature.name != field.column.name) {
                sheet.push(&field.column.name, copy(field));
            }
        }
        for (feature, values) in self.features().iter().zip(values) {
            sheet.push(&feature.name, Entries::Numbers(values));
        }
        sheet
    }

    /// Writes a plan file, whole or not at all.
    ///
    /// # Errors
    /// The operating system's.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        stored::save(self, path.as_ref())
    }

    /// Reads a plan file.
    ///
    /// # Errors
    /// The operating system's, or [`Error::InFile`] for a damaged, newer or foreign file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        stored::load(path.as_ref())
    }

    /// Returns the contents of a plan file.
    pub fn to_bytes(&self) -> Vec<u8> {
        stored::to_bytes(self)
    }

    /// Reads the contents of a plan file.
    ///
    /// # Errors
    /// [`Error::Stored`] if they are damaged, newer or foreign.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        stored::from_bytes(bytes)
    }
}

impl Stored for FeaturePlan {
    const KIND: &str = "features";
    const NAME: &str = "a feature plan";
    const VERSION: u32 = 1;

    fn is_whole(&self) -> bool {
        self.plan.is_whole()
    }
}

impl Fitted {
    /// Returns printable lines that count the features, then give the [`Findings::lines`].
    pub fn summary(&self, limit: usize) -> Vec<String> {
        let method = self.plan.method;
        let count = match self.values.len() {
            0 => format!("No feature by {method} is worth adding"),
            count => format!("{} by {method}", count_of(count as u64, "feature")),
        };
        [vec![count], self.findings.lines(limit)].concat()
    }
}

/// Keeps counts whole, and spells out what a float would change: dates, padded codes and very large
/// integers.
fn copy(field: &Field<'_>) -> Entries {
    let is_count = |value: &f64| (0.0..1e15).contains(value) && value.fract() == 0.0;
    match &field.column.values {
        Values::Numeric(Numbers { offsets, origin: 0, unit: Unit::Number })
            if field.padded.is_none() =>
        {
            match offsets.iter().all(is_count) {
                true => Entries::Counts(offsets.iter().map(|&value| value as u64).collect()),
                false => Entries::Numbers(offsets.to_vec()),
            }
        }
        _ => Entries::Text(field.labels()),
    }
}
