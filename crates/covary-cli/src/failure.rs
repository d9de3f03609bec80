//! How the command ends when it does not succeed.

use std::io::ErrorKind::BrokenPipe;

use clap::error::ErrorKind;
use covary::{Error, TableError, printable};

use crate::output::tell;

pub enum Failure {
    /// The command line could not be parsed, or asked for help.
    Arguments(clap::Error),
    /// The command line parsed, but contradicts itself.
    Usage(String),
    /// The data or a file is at fault.
    Data(Error),
}

impl Failure {
    /// Says what went wrong, on one line, and returns the exit status.
    pub fn report(self) -> u8 {
        let (message, status) = match self {
            Self::Arguments(help)
                if !help.use_stderr()
                    || help.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand =>
            {
                let _ = help.print();
                return help.exit_code() as u8;
            }
            Self::Arguments(error) => (one_line(&error.to_string()), 2),
            Self::Usage(message) => (message, 2),
            // The reader, such as `head`, has all that it wants.
            Self::Data(Error::Table(error))
                if error.io().is_some_and(|e| e.kind() == BrokenPipe) =>
            {
                return 0;
            }
            Self::Data(error) => (error.to_string(), 1),
        };
        tell([format!("covary: {}", printable(&message))]);
        status
    }
}

impl From<clap::Error> for Failure {
    fn from(error: clap::Error) -> Self {
        Self::Arguments(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Data(error)
    }
}

impl From<TableError> for Failure {
    fn from(error: TableError) -> Self {
        Self::Data(error.into())
    }
}

/// Keeps the cause and the tips of one of clap's messages, without the usage.
fn one_line(message: &str) -> String {
    let paragraphs = message.trim_start_matches("error: ").split("\n\n");
    let kept =
        paragraphs.filter(|text| !text.starts_with("Usage:") && !text.starts_with("For more"));
    kept.map(|text| text.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect::<Vec<_>>()
        .join("; ")
}
