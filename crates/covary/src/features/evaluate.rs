//! Whether features help on a table.

use covary_features::{Comparison, Evaluation, Folds};

use super::{FeatureOptions, Findings, Problem, TargetColumn};
use crate::{Control, Entries, Error, Sheet, Table};

/// The outcome of [`evaluate`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluated {
    /// `accuracy` for classes, and `r2` for quantities.
    pub metric: &'static str,
    /// The figures of each model.
    pub comparisons: Vec<Comparison>,
    /// The number of features added in each fold.
    pub features: Vec<usize>,
    /// How the table was used.
    pub findings: Findings,
}

/// Cross-validates a linear model and nearest neighbours, with and without generated features.
/// The features are fitted anew on the training rows of each fold.
///
/// # Errors
/// Those of [`fit`](super::fit), or an impossible number of folds.
pub fn evaluate<'t>(
    table: &'t Table<'_>,
    target: impl Into<TargetColumn<'t>>,
    options: &FeatureOptions,
    folds: Folds,
    control: &Control,
) -> Result<Evaluated, Error> {
    let problem = Problem::new(table, target.into(), options.task)?;
    let Evaluation { metric, comparisons, features, .. } = options.with_generator(|generator| {
        covary_features::evaluate(&problem.columns, &problem.labelled, generator, folds, control)
    })?;
    Ok(Evaluated { metric, comparisons, features, findings: problem.findings(table, control)? })
}

impl Evaluated {
    /// Returns a row for each model. Its `verdict` goes by two standard errors.
    pub fn sheet(&self) -> Sheet {
        let models = || self.comparisons.iter();
        let numbers = |of: fn(&Comparison) -> f64| Entries::Numbers(models().map(of).collect());
        let verdict = |model: &Comparison| match model.with - model.without {
            gain if gain.abs() <= 2.0 * model.standard_error => "no clear change",
            0.0.. => "helps",
            _ => "hurts",
        };
        let mut sheet = Sheet::default();
        sheet.push("model", Entries::text(models().map(|model| Some(model.model))));
        sheet.push("metric", Entries::text(models().map(|_| Some(self.metric))));
        sheet.push("without", numbers(|model| model.without));
        sheet.push("with", numbers(|model| model.with));
        sheet.push("gain", numbers(|model| model.with - model.without));
        sheet.push("standard_error", numbers(|model| model.standard_error));
        sheet.push("verdict", Entries::text(models().map(|model| Some(verdict(model)))));
        sheet
    }

    /// Returns printable lines that count the features, then give the [`Findings::lines`].
    pub fn summary(&self, limit: usize) -> Vec<String> {
        let folds = self.features.len();
        let mean = self.features.iter().sum::<usize>() as f64 / folds as f64;
        let counts = format!("{folds} folds, with {mean:.1} features added on average");
        [vec![counts], self.findings.lines(limit)].concat()
    }
}
