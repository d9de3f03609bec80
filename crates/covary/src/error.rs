//! What can go wrong between a table and its results.

use covary_table::quoted;

use crate::{Skipped, StatsError, TableError};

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
    /// A column that was asked for by name cannot be used.
    #[error("column {} cannot be used: {}", quoted(&.0.name), .0.reason)]
    Unusable(Skipped),
}

fn shortage(usable: Option<&str>, skipped: &[Skipped]) -> String {
    let mut text = match (usable.map(quoted), skipped) {
        (None, []) => "there are none".to_owned(),
        (Some(name), []) if name.contains([',', ';', '|', '\\']) => {
            format!("the only one is {name}; set --delimiter if that is several")
        }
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
    text
}
