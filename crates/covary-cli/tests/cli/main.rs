//! The real binary, end to end.

mod columns;
mod failures;
mod features;
mod images;
mod mcr;
mod notes;
mod numbers;
mod output;
mod report;
mod shapes;
mod training;

use std::fmt::Display;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/bikes.csv");

struct Outcome {
    status: Option<i32>,
    out: String,
    err: String,
}

fn command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_covary"));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

fn covary(arguments: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    let mut child = command().args(arguments).spawn().unwrap();
    // The command may refuse its arguments before it reads anything.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { status: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
}

/// Runs a command that must succeed. Returns its rows and its summary.
fn rows(arguments: &[&str], input: &str) -> (Vec<Value>, String) {
    let outcome = covary(&[arguments, &["--format", "json"]].concat(), input);
    assert_eq!(outcome.status, Some(0), "{arguments:?}: {}", outcome.err);
    (serde_json::from_str(&outcome.out).unwrap(), outcome.err)
}

fn cells<T: Display>(values: impl IntoIterator<Item = T>) -> Vec<String> {
    values.into_iter().map(|value| value.to_string()).collect()
}

fn csv(columns: &[(&str, Vec<String>)]) -> String {
    let line = |cells: Vec<&str>| cells.join(",") + "\n";
    let row = |row: usize| line(columns.iter().map(|(_, cells)| cells[row].as_str()).collect());
    let body: String = (0..columns[0].1.len()).map(row).collect();
    line(columns.iter().map(|(name, _)| *name).collect()) + &body
}

#[track_caller]
fn assert_close(found: &Value, expected: f64, tolerance: f64) {
    let close = found.as_f64().is_some_and(|found| (found - expected).abs() <= tolerance);
    assert!(close, "{found} is not within {tolerance} of {expected}");
}
