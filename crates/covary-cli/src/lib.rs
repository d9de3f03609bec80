//! The `covary` command, as a function, so that the Python package can install it too.

mod allocator;
mod commands;
mod failure;
mod findings;
mod grid;
mod input;
mod model;
mod output;
mod report;
mod work;

use std::ffi::OsString;

use clap::Parser;

use failure::Failure;

/// Finds which columns of a table are related, whatever the shape of the relationship.
#[derive(Parser)]
#[command(name = "covary", bin_name = "covary", version, max_term_width = 100)]
#[command(after_help = "Exit status: 0 on success, 1 if the data or a file is at fault, \
                        2 if the command line is.")]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs the command with `arguments`, the first being the program's name. Returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    allocator::keep_freed_memory();
    let parsed = Arguments::try_parse_from(arguments).map_err(Failure::from);
    parsed.and_then(|arguments| arguments.command.run()).map_or_else(Failure::report, |()| 0)
}
