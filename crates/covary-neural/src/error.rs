//! What can go wrong with a model or its training.

/// A model that cannot be read, or training that cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The bytes are not a whole, unaltered model or checkpoint.
    #[error("not a Covary model, or a damaged or truncated one: {0}")]
    Damaged(String),
    /// The file comes from a later release.
    #[error(
        "the model has format version {found} and this release reads up to {known}; upgrade Covary"
    )]
    Newer {
        /// The file's format version.
        found: u64,
        /// The latest version that this release reads.
        known: u64,
    },
    /// The file holds another kind of model.
    #[error("this is {found}, and {wanted} is needed")]
    OtherKind {
        /// What the file holds.
        found: &'static str,
        /// What was asked for.
        wanted: &'static str,
    },
    /// A closed form could not be solved, or the work was cancelled.
    #[error(transparent)]
    Stats(#[from] covary_stats::Error),
    /// A setting or a label is out of range.
    #[error("{0}")]
    Invalid(String),
    /// The checkpoint belongs to another training run.
    #[error("the checkpoint was made with other settings or data; delete it to start afresh")]
    ForeignCheckpoint,
    /// The loss stopped being a finite number.
    #[error("training diverged at step {step}; lower the learning rate or rescale the scores")]
    Diverged {
        /// The first step whose loss was not finite.
        step: u64,
    },
}

/// Fails with [`Error::Invalid`] unless `holds`.
pub(crate) fn require(holds: bool, message: impl FnOnce() -> String) -> Result<(), Error> {
    if holds { Ok(()) } else { Err(Error::Invalid(message())) }
}
