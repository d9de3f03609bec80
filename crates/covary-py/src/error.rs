//! Errors as Python exceptions.

use std::io;

use covary::Error;
use pyo3::PyErr;
use pyo3::exceptions::PyValueError;

/// Makes an `OSError` of the right kind if a file is at fault, and otherwise a `ValueError`.
pub fn raise(error: impl Into<Error>) -> PyErr {
    let error = error.into();
    let message = for_python(&error.to_string());
    match &error {
        Error::Table(error) if let Some(cause) = error.io() => {
            io::Error::new(cause.kind(), message).into()
        }
        _ => PyValueError::new_err(message),
    }
}

/// Rewrites the advice in a message to name keyword arguments, not the command's options.
pub fn for_python(message: &str) -> String {
    const OPTIONS: [(&str, &str); 12] = [
        ("set --sheet", "set `sheet`"),
        ("use --time COL, --time row or --cluster COL", "pass `time`, time='row' or `cluster`"),
        ("(use --time or --cluster)", "(pass `time` or `cluster`)"),
        ("(use --time ", "(pass `time`: "),
        ("(use --cluster ", "(pass `cluster`: "),
        ("set --header yes", "pass header=True"),
        ("set --header no", "pass header=False"),
        ("--encoding utf-16le", "encoding='utf-16le'"),
        ("set --encoding", "set `encoding`"),
        ("set --decimal", "set `decimal`"),
        ("set --delimiter", "set `delimiter`"),
        ("set --dates", "set `dates`"),
    ];
    OPTIONS.iter().fold(message.to_owned(), |text, (flag, keyword)| text.replace(flag, keyword))
}
