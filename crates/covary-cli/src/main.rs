//! The `covary` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    covary_cli::run(std::env::args_os()).into()
}
