//! Threads, the seed, and the progress bar.

use std::num::NonZeroUsize;

use console::Term;
use covary::Control;

#[derive(clap::Args)]
#[command(next_help_heading = "Running")]
pub struct WorkArgs {
    /// The number of threads [default: one a core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroUsize>,
    /// Seeds permutations and random features
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
}

impl WorkArgs {
    /// Runs `work`. If it is long and a terminal is watching, a progress bar named `task` shows.
    pub fn run<T: Send>(&self, task: &str, work: impl FnOnce(&Control) -> T + Send) -> T {
        let control = Control { threads: self.threads, seed: self.seed, ..Control::default() };
        let terminal = Term::stderr();
        if !terminal.is_term() {
            return work(&control);
        }
        let mut drawn = false;
        let draw = |elapsed| {
            if let Some(bar) = covary::progress_bar(task, &control.progress, elapsed) {
                let bar = console::truncate_str(&bar, usize::from(terminal.size().1) - 1, "");
                drawn = terminal.write_str(&format!("\r{bar}")).is_ok();
            }
        };
        let outcome = covary::watch(|| work(&control), draw);
        if drawn {
            let _ = terminal.clear_line();
        }
        outcome
    }
}
