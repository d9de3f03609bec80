//! What can go wrong between a table and its results.

use std::path::Path;

use covary_table::{printable, quoted};

use crate::{ModelError, Skipped, StatsError, TableError};

/// Why there is no result. Each message is one line that names the cause.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Reading or writing failed.
    #[error(transparent)]
    Table(#[from] TableError),
    /// A computation refused its input, or was cancelled.
    #[error(transparent)]
    Stats(#[from] StatsError),
    /// The table has fewer than two columns that can be used.
    #[error("two columns are needed, but {}", shortage(.usable.as_deref(), .skipped))]
    TooFewColumns {
        /// The one usable column, if there is one.
        usable: Option<String>,
        /// The others.
        skipped: Vec<Skipped>,
    },
    /// No column can be used to predict.
    #[error("a column to predict from is needed, but {}", shortage(None, .0))]
    NoInputs(Vec<Skipped>),
    /// A table must be streamed, but cannot be.
    #[error("the table must be streamed to keep within the memory allowed, but {0}")]
    NotStreamed(&'static str),
    /// The contents of a saved model or plan cannot be read.
    #[error("{0}")]
    Stored(String),
    /// A column that was asked for by name cannot be used.
    #[error("column {} cannot be used: {}", quoted(&.0.name), .0.reason)]
    Unusable(Skipped),
    /// A model could not be read or trained.
    #[error(transparent)]
    Model(#[from] ModelError),
    /// The model does not predict what was asked of it.
    #[error("the model has no {name:?} head, only {found:?}")]
    NoHead {
        /// The head that is needed.
        name: &'static str,
        /// The model's heads.
        found: Vec<String>,
    },
    /// A model, a checkpoint, a recipe or a file of labels is at fault.
    #[error("{}: {}", printable(.file), printable(.cause))]
    InFile {
        /// The file's path.
        file: String,
        /// What is wrong with it.
        cause: String,
    },
}

impl Error {
    pub(crate) fn in_file(path: &Path, cause: impl ToString) -> Self {
        Self::InFile { file: path.display().to_string(), cause: cause.to_string() }
    }
}

fn shortage(usable: Option<&str>, skipped: &[Skipped]) -> String {
    let mut text = match (usable.map(quoted), skipped) {
        (None, []) => "there are none".to_owned(),
        (Some(name), []) => format!("the only one is {name}"),
        (None, _) => "none can be used".to_owned(),
        (Some(name), _) => format!("only {name} can be used"),
    };
    for Skipped { name, reason } in skipped.iter().take(3) {
        text += &format!("; {}: {reason}", quoted(name));
    }
    if skipped.len() > 3 {
        text += &format!("; and {} more", skipped.len() - 3);
    }
    let mut names = usable.into_iter().chain(skipped.iter().map(|column| &*column.name));
    if let (Some(only), None) = (names.next(), names.next())
        && only.contains(|c: char| !c.is_alphanumeric() && c != '_')
    {
        text += "; set --delimiter if that is several";
    }
    text
}
