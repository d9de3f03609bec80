//! `--report`.

use std::path::{Path, PathBuf};

use covary::{PageOptions, Report, Scan, ScanOptions, Table};

use crate::Failure;
use crate::work::WorkArgs;

#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub struct ReportArgs {
    /// Also saves a report with plots, as one web page that works offline
    #[arg(long = "report", value_name = "OUT.html")]
    path: Option<PathBuf>,
}

impl ReportArgs {
    /// Checks the destination before any work is done.
    pub fn check(&self) -> Result<(), Failure> {
        Ok(self.path.as_deref().map_or(Ok(()), Report::check_path)?)
    }

    /// Saves any report of what `scan` finds under the name of the `input`. `scan` also returns the
    /// rows to draw.
    pub fn scan(
        &self,
        input: &Path,
        mut options: ScanOptions,
        work: &WorkArgs,
        scan: impl FnOnce(&ScanOptions) -> Result<(Scan, Table<'static>), Failure>,
    ) -> Result<Scan, Failure> {
        // A report has room for the pairs that a list of facts would drop.
        let facts = options.facts.take_if(|_| self.path.is_some());
        let (mut found, table) = scan(&options)?;
        if let Some(path) = &self.path {
            let name = input.file_name().filter(|name| *name != "-");
            let title = name.map(|name| name.to_string_lossy().into_owned());
            let page = PageOptions { title, ..PageOptions::default() };
            work.run("Drawing", |control| {
                Report::new(&table, &found)?.save(path, &page, &options.model, control)
            })?;
        }
        if let Some(count) = facts {
            found.keep(&Vec::from_iter(found.facts().into_iter().take(count)));
        }
        Ok(found)
    }
}
