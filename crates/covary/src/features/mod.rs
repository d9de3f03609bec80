//! Generating features that help a model predict a target.
//!
//! [`fit`] learns a [`FeaturePlan`], which can be saved and applied to new rows. [`evaluate`] shows
//! by cross-validation whether a method helps on a table. [`select`] chooses among the columns.
//!
//! # Examples
//! ```
//! use covary::features::{FeatureOptions, Method, fit};
//! use covary::{Column, Control, Table};
//!
//! let x: Vec<f64> = (0..300).map(|row| f64::from(row) / 50.0).collect();
//! let class: Vec<f64> = (0..300).map(|row| f64::from(row % 7 < row / 50)).collect();
//! let y: Vec<f64> = x.iter().zip(&class).map(|(x, class)| x.sin() + 0.3 * class).collect();
//! let columns = [("x", x), ("y", y), ("class", class)];
//! let table = Table::from_columns(columns.map(|(name, values)| Column::numeric(name, values)))?;
//!
//! let options = FeatureOptions { method: Method::AutoLearn, ..FeatureOptions::default() };
//! let fitted = fit(&table, "class", &options, &Control::default())?;
//! assert!(fitted.plan.features().iter().any(|feature| feature.name == "residual(y ~ x)"));
//! # Ok::<(), covary::Error>(())
//! ```

mod evaluate;
mod gate;
mod label;
mod options;
mod plan;
mod problem;
mod select;
mod source;

pub use covary_features::{Comparison, Feature, Folds, Selection, Task};
pub use evaluate::{Evaluated, evaluate};
pub use label::label;
pub use options::{FeatureOptions, Method};
pub use plan::{FeaturePlan, Fitted, fit};
pub(crate) use problem::Problem;
pub use problem::{Findings, TargetColumn};
pub use select::{SelectOptions, Selected, select};
pub(crate) use source::UsefulPairs;
