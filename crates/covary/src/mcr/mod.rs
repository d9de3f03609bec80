//! Maximal correlation regression: a classifier that is fitted in one pass, and merges.
//!
//! # Examples
//! ```
//! use covary::mcr::{Classifier, Labels, Options};
//! use covary::{Column, Control, Table};
//!
//! let mass = Column::numeric("mass", vec![3.4, 3.6, f64::NAN, 5.0, 5.2, 4.9]);
//! let species = ["Adelie", "Adelie", "Adelie", "Gentoo", "Gentoo", "Gentoo"];
//! let table = Table::from_columns([mass, Column::categorical("species", species.map(Some))])?;
//! let (labels, control) = (Labels::in_table(&table, "species", None)?, Control::default());
//! let (model, _) = Classifier::fit((&table).into(), &labels, &Options::default(), &control)?;
//!
//! let new = Table::from_columns([Column::numeric("mass", vec![5.1])])?;
//! assert_eq!(model.predict((&new).into(), &control)?, ["Gentoo"]);
//! # Ok::<(), covary::Error>(())
//! ```

mod classifier;
mod data;
mod evaluate;
mod h_score;
mod labels;

pub use classifier::{Classifier, Options};
pub use covary_neural::{Loss, NetworkOptions};
pub use covary_stats::mcr::{Features, Floats, Head, Moments, Output, Shrinkage};
pub use data::Data;
pub use evaluate::{Evaluation, cross_validate};
pub use h_score::{h_score, rank_sets};
pub use labels::{Classes, Labels};
