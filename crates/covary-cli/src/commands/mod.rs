//! One file a command.

mod classify;
mod embed;
mod features;
mod matrix;
mod mcr;
mod pair;
mod scan;
mod select;
mod similar;
mod teach;
mod train;

use crate::Failure;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Tests every pair of columns for any kind of dependence, and lists the best first
    Scan(scan::Args),
    /// Shows the shape of one pair, and every measure with its p-value
    Pair(pair::Args),
    /// Computes one measure between every two columns
    Matrix(matrix::Args),
    /// Lists the pairs whose scatter plots look most like that of one pair
    Similar(similar::Args),
    /// Computes a vector for each pair of numeric columns, and map coordinates
    Embed(embed::Args),
    /// Fits, applies and judges a classifier in closed form: maximal correlation regression
    #[command(subcommand)]
    Mcr(mcr::Command),
    /// Generates features that help a model predict a target
    #[command(subcommand)]
    Features(features::Command),
    /// Chooses a small set of columns that predict a target and do not repeat each other
    Select(select::Args),
    /// Teaches the dependence model a new shape from about ten example pairs
    Teach(teach::Args),
    /// Trains a dependence model, or a classifier of images, from a recipe
    Train(train::Args),
    /// Classifies images with a model that train made
    Classify(classify::Args),
}

impl Command {
    pub fn run(self) -> Result<(), Failure> {
        match self {
            Self::Scan(args) => scan::run(&args),
            Self::Pair(args) => pair::run(&args),
            Self::Matrix(args) => matrix::run(&args),
            Self::Similar(args) => similar::run(&args),
            Self::Embed(args) => embed::run(&args),
            Self::Mcr(command) => mcr::run(&command),
            Self::Features(command) => features::run(&command),
            Self::Select(args) => select::run(&args),
            Self::Teach(args) => teach::run(&args),
            Self::Train(args) => train::run(&args),
            Self::Classify(args) => classify::run(&args),
        }
    }
}

/// Returns the help for an option that takes measures, with the name of each.
fn with_measures(help: &str) -> String {
    let names: Vec<_> = covary::Measure::ALL.iter().map(|measure| measure.name()).collect();
    format!("{help}. The measures: {}", names.join(", "))
}

fn count_or_all(text: &str) -> Result<usize, &'static str> {
    match text {
        "all" => Ok(usize::MAX),
        _ => text.parse().map_err(|_| "expected a number of pairs, or all"),
    }
}

/// Returns the count that was asked for, or else the usual one; `None` is all.
fn limit(asked: Option<usize>, usual: Option<usize>) -> Option<usize> {
    asked.or(usual).filter(|&count| count != usize::MAX)
}
