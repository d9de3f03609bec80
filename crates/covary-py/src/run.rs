//! Running work with the interpreter released, obeying Ctrl-C and showing progress.

use std::num::NonZeroUsize;

use covary::{Control, Measure};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::raise;

/// How work should run, and whether it may draw on standard error.
pub struct Runner<'py> {
    py: Python<'py>,
    control: Control,
    /// `None` draws only for a terminal or a notebook.
    progress: Option<bool>,
}

/// A rough forecast of how long work takes. Watching it costs a thread, some 50 µs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Effort {
    /// Microseconds: not worth giving up the interpreter and waiting to get it back.
    Instant,
    /// Over before anyone could press Ctrl-C.
    Short,
    Long,
}

impl Effort {
    /// Forecasts `measure` over `cells`, the rows times the pairs.
    pub fn of(measure: Measure, cells: usize) -> Self {
        let nanos_a_cell = match measure {
            Measure::Pearson => 2,
            Measure::Spearman => 10,
            Measure::Kendall | Measure::Dcor | Measure::DcorSqUnbiased => 100,
            Measure::Xi | Measure::DcorBinned => 100,
            Measure::Hgr | Measure::Mi | Measure::Rdc => 1_000,
            _ => 100_000,
        };
        match cells.saturating_mul(nanos_a_cell) {
            ..20_000 => Self::Instant,
            20_000..300_000_000 => Self::Short,
            _ => Self::Long,
        }
    }
}

impl<'py> Runner<'py> {
    pub fn new(
        py: Python<'py>,
        threads: Option<i64>,
        seed: i128,
        progress: Option<bool>,
    ) -> PyResult<Self> {
        let positive = |count: i64| {
            let threads = usize::try_from(count).ok().and_then(NonZeroUsize::new);
            threads.ok_or_else(|| invalid("threads", "at least 1, or None for every core", count))
        };
        let threads = threads.map(positive).transpose()?;
        let seed = u64::try_from(seed).map_err(|_| invalid("seed", "from 0 to 2**64 - 1", seed))?;
        Ok(Self { py, control: Control { threads, seed, ..Control::default() }, progress })
    }

    pub fn run<T: Send, E: Into<covary::Error> + Send>(
        &self,
        task: &str,
        effort: Effort,
        work: impl FnOnce(&Control) -> Result<T, E> + Send,
    ) -> PyResult<T> {
        let control = &self.control;
        match effort {
            Effort::Instant => work(control),
            Effort::Short => self.py.detach(|| work(control)),
            Effort::Long => self.watch(task, || work(control))?,
        }
        .map_err(raise)
    }

    pub fn warn_if_slow(&self, measure: Measure, rows: usize) -> PyResult<()> {
        let warn = |text| self.py.import("warnings")?.call_method1("warn", (text,)).map(drop);
        measure.warning(rows).map_or(Ok(()), warn)
    }

    /// Python handles signals only on its main thread, so that thread waits while another works.
    fn watch<T: Send>(&self, task: &str, work: impl FnOnce() -> T + Send) -> PyResult<T> {
        let (progress, wanted) = (&*self.control.progress, self.progress);
        let (mut interruption, mut drawn) = (None, 0);
        let tick = |elapsed| {
            Python::attach(|py| {
                let mut outcome = py.check_signals();
                if let Some(bar) = covary::progress_bar(task, progress, elapsed) {
                    drawn = drawn.max(bar.len());
                    outcome = outcome.and_then(|()| draw(py, &format!("\r{bar}"), wanted));
                }
                if let Err(error) = outcome {
                    progress.cancel();
                    interruption.get_or_insert(error);
                }
            });
        };
        let outcome = self.py.detach(|| covary::watch(work, tick));
        if drawn > 0 {
            draw(self.py, &format!("\r{:drawn$}\r", ""), wanted)?;
        }
        interruption.map_or(Ok(outcome), Err)
    }
}

pub fn invalid(argument: &str, expected: &str, value: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(format!("{argument} must be {expected}, not {value}"))
}

fn draw(py: Python<'_>, text: &str, wanted: Option<bool>) -> PyResult<()> {
    py.import("covary._progress")?.call_method1("draw", (text, wanted)).map(drop)
}
