//! The fitted plan: which features to add, and all that is needed to compute them on new rows.

use std::collections::HashSet;

use covary_stats::{Column, Control, Error};
use serde::{Deserialize, Serialize};

use crate::auto::Predictions;
use crate::pairs::PairFeatures;

/// Fitted features, to be applied to the columns that they were fitted on, in the same order.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Plan {
    features: Vec<Feature>,
    /// Each makes the next one or more of the features.
    kinds: Vec<Kind>,
}

/// What a user is told about a feature.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    /// A readable name, unlike that of any column or other feature.
    pub name: String,
    /// The names of the columns that it is computed from.
    pub sources: Vec<String>,
    /// The merit for which it was chosen. Higher is better, on a scale that its method sets.
    pub score: f64,
}

/// A plan, and its features on the rows that it was fitted on.
#[derive(Clone, Debug, Default)]
pub struct Fitted {
    /// The plan.
    pub plan: Plan,
    /// A column for each feature. One that is learned from the target is cross-fitted here, and so
    /// differs from what [`Plan::apply`] gives for the same rows.
    pub values: Vec<Vec<f64>>,
}

/// A way to compute one feature, or several that share their work.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    /// Forecasts and residuals of one column from another.
    Pairs(PairFeatures),
    /// Predictions of the target from all the columns.
    Predictions(Predictions),
}

impl Plan {
    /// Returns the features, in the order of their values.
    pub fn features(&self) -> &[Feature] {
        &self.features
    }

    /// Returns a column of finite values for each feature. No row's values depend on another row.
    ///
    /// # Errors
    /// Columns of other types or lengths than were fitted, or cancellation.
    pub fn apply(&self, columns: &[Column], control: &Control) -> Result<Vec<Vec<f64>>, Error> {
        let mut values = Vec::with_capacity(self.features.len());
        for kind in &self.kinds {
            values.extend(match kind {
                Kind::Pairs(pairs) => pairs.apply(columns, control)?,
                Kind::Predictions(predictions) => predictions.apply(columns, control)?,
            });
        }
        Ok(values)
    }

    /// Returns whether the parts of a plan that was read fit together.
    pub fn is_whole(&self) -> bool {
        let width = |kind: &Kind| match kind {
            Kind::Pairs(pairs) => pairs.width(),
            Kind::Predictions(predictions) => predictions.width(),
        };
        self.kinds.iter().map(width).sum::<Option<usize>>() == Some(self.features.len())
    }

    /// Adds the features that `kind` computes.
    pub(crate) fn push(&mut self, kind: Kind, features: impl IntoIterator<Item = Feature>) {
        self.kinds.push(kind);
        self.features.extend(features);
    }

    /// Renames any feature whose name is taken, by a column or by an earlier feature.
    pub fn avoid_names<'a>(&mut self, taken: impl IntoIterator<Item = &'a str>) {
        let mut taken: HashSet<String> = taken.into_iter().map(str::to_owned).collect();
        for feature in &mut self.features {
            while !taken.insert(feature.name.clone()) {
                feature.name.push('_');
            }
        }
    }
}
