//! How a computation runs: threads, seed, progress and cancellation.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// Settings that every computation takes. Only `seed` can change a result.
#[derive(Clone, Debug, Default)]
pub struct Control {
    /// The number of threads; `None` uses every core.
    pub threads: Option<NonZeroUsize>,
    /// Seeds permutations and random features.
    pub seed: u64,
    /// Lets another thread watch the work or stop it.
    pub progress: Arc<Progress>,
}

/// Counters that a running computation updates, and a switch that stops it.
#[derive(Debug, Default)]
pub struct Progress {
    done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
}

impl Progress {
    /// Returns the steps done and the steps in all, for the current stage of the work.
    pub fn position(&self) -> (u64, u64) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }

    /// Asks the computation to stop; it then returns a cancellation error.
    pub fn cancel(&self) {
        self.cancelled.store(true, Relaxed);
    }

    /// Returns whether [`Progress::cancel`] was called.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Relaxed)
    }

    /// Starts a stage of `total` steps.
    pub fn begin(&self, total: u64) {
        self.done.store(0, Relaxed);
        self.total.store(total, Relaxed);
    }

    /// Records `steps` more steps of the current stage.
    pub fn advance(&self, steps: u64) {
        self.done.fetch_add(steps, Relaxed);
    }
}
