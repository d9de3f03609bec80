//! One file a command.

mod matrix;
mod pair;
mod scan;

use crate::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Tests every pair of columns for any kind of dependence, and lists the best first
    Scan(scan::Args),
    /// Shows every measure of one pair, with its p-value
    Pair(pair::Args),
    /// Computes one measure between every two columns
    Matrix(matrix::Args),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Scan(args) => scan::run(&args),
            Self::Pair(args) => pair::run(&args),
            Self::Matrix(args) => matrix::run(&args),
        }
    }
}

/// Returns the help for an option that takes measures, with the name of each.
fn with_measures(help: &str) -> String {
    let names: Vec<_> = covary::Measure::ALL.iter().map(|measure| measure.name()).collect();
    format!("{help}. The measures: {}", names.join(", "))
}
