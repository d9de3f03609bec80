//! What can go wrong in a computation.

use crate::Measure;

/// A request that cannot be carried out. An undefined statistic is `None`, not an error.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No measure has this name.
    #[error("unknown measure {0:?}; choose from {names}", names = Measure::ALL.map(Measure::name).join(", "))]
    UnknownMeasure(String),
    /// Two columns differ in length.
    #[error(
        "columns must be equally long, but {first:?} has {expected} rows and {name:?} has {found}"
    )]
    LengthMismatch {
        /// The first column.
        first: String,
        /// Its rows.
        expected: usize,
        /// The column that differs.
        name: String,
        /// Its rows.
        found: usize,
    },
    /// Rows are numbered with 31 bits.
    #[error("{0} rows are too many; the limit is {max}", max = i32::MAX)]
    TooManyRows(usize),
    /// A matrix of this many columns does not fit in memory.
    #[error(
        "a matrix of {0} columns does not fit in memory; choose fewer columns, or scan instead"
    )]
    MatrixTooLarge(usize),
    /// Nothing can be fitted to a column that does not vary.
    #[error("{name:?} does not vary over the pair's {rows} complete rows")]
    Constant {
        /// The column.
        name: String,
        /// The rows that both columns hold.
        rows: usize,
    },
    /// A column has another type than the one that was fitted.
    #[error("{name:?} must hold {expected}, as it did when fitted")]
    WrongType {
        /// The column.
        name: String,
        /// What it should hold.
        expected: &'static str,
    },
    /// An option is out of range.
    #[error("{option} is {value}, but must be {expected}")]
    InvalidOption {
        /// The option's name.
        option: &'static str,
        /// What was given.
        value: String,
        /// What is allowed.
        expected: String,
    },
    /// A classifier was given nothing to learn from.
    #[error("no row has both a label and a weight above zero")]
    NoExamples,
    /// A feature given to a classifier was NaN or infinite, or overflowed.
    #[error("a feature is not finite")]
    NotFinite,
    /// The features' covariance would not fit in memory.
    #[error(
        "{features} features are too many for so many rows; the limit is {limit} of one or the other"
    )]
    TooWide {
        /// The features, after levels and bases are counted.
        features: usize,
        /// The most that the lesser of rows and features may be.
        limit: usize,
    },
    /// Two models do not describe the same features.
    #[error("the models cannot be merged: {0}")]
    Unmergeable(&'static str),
    /// A table that is read twice was not the same both times.
    #[error("the table changed while it was read: it had {before} rows, and then {after}")]
    Changed {
        /// Its rows in the first pass.
        before: u64,
        /// Those in a later one.
        after: u64,
    },
    /// [`Progress::cancel`](crate::Progress::cancel) was called.
    #[error("cancelled")]
    Cancelled,
}

impl Error {
    /// Makes an [`Error::InvalidOption`].
    pub fn invalid(
        option: &'static str,
        value: impl ToString,
        expected: impl Into<String>,
    ) -> Self {
        Self::InvalidOption { option, value: value.to_string(), expected: expected.into() }
    }
}
