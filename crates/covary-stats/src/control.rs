//! How a computation runs: threads, seed, progress and cancellation.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Error;

/// Below about this many row visits, waking threads costs more than it saves.
const WORTH_THREADS: usize = 50_000;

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

impl Control {
    /// Returns the number of threads that work is spread over: never more than there are cores.
    pub fn thread_count(&self) -> usize {
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, NonZeroUsize::get));
        self.threads.map_or(*CORES, |asked| asked.get().min(*CORES))
    }

    /// Runs `work` so that Rayon's parallel iterators inside it use these threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match pool(self.thread_count()) {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// Returns [`Error::Cancelled`] once the computation has been asked to stop.
    pub fn check(&self) -> Result<(), Error> {
        if self.progress.is_cancelled() { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Computes `task(scratch, i)` for each `i < count`, in parallel when that pays.
    /// `rows` is about how many rows one task visits.
    pub(crate) fn map<S: Default, T: Send>(
        &self,
        count: usize,
        rows: usize,
        task: impl Fn(&mut S, usize) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        let checked = |scratch: &mut S, index| self.check().map(|()| task(scratch, index));
        if count < 2 || count.saturating_mul(rows) < WORTH_THREADS || self.thread_count() == 1 {
            let mut scratch = S::default();
            return (0..count).map(|index| checked(&mut scratch, index)).collect();
        }
        self.install(|| (0..count).into_par_iter().map_init(S::default, checked).collect())
    }

    /// Does as [`Control::map`], as a stage of the progress count.
    pub(crate) fn stage<S: Default, T: Send>(
        &self,
        count: usize,
        rows: usize,
        task: impl Fn(&mut S, usize) -> T + Sync,
    ) -> Result<Vec<T>, Error> {
        // Threads would queue for the counter if each short task reported on its own.
        let stride = (WORTH_THREADS / rows.max(1)).max(1);
        self.progress.begin(count as u64);
        self.map(count, rows, |scratch, index| {
            if index % stride == 0 {
                self.progress.advance(stride.min(count - index) as u64);
            }
            task(scratch, index)
        })
    }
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

/// Returns the shared pool of this size, or `None` if the system refuses more threads.
fn pool(threads: usize) -> Option<&'static ThreadPool> {
    // Keyed by process too: a forked child inherits its parent's pools without their threads.
    static POOLS: Mutex<Vec<((u32, usize), &ThreadPool)>> = Mutex::new(Vec::new());
    let key = (std::process::id(), threads);
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&(_, pool)) = pools.iter().find(|(known, _)| *known == key) {
        return Some(pool);
    }
    let pool = Box::leak(Box::new(ThreadPoolBuilder::new().num_threads(threads).build().ok()?));
    pools.push((key, pool));
    Some(pool)
}
