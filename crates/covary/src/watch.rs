//! Watching long work from the thread that asked for it.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{panic, thread};

use crate::Progress;

const TICK: Duration = Duration::from_millis(100);
/// Work that ends sooner than this shows no progress bar.
const PATIENCE: Duration = Duration::from_secs(1);

/// Runs `work` on another thread. Until it ends, calls `tick` here ten times a second, with the
/// time taken so far. That is the place to draw a [`progress_bar`] or to [`Progress::cancel`].
pub fn watch<T: Send>(work: impl FnOnce() -> T + Send, mut tick: impl FnMut(Duration)) -> T {
    let start = Instant::now();
    let (running, finished) = mpsc::channel::<()>();
    thread::scope(|scope| {
        let worker = scope.spawn(move || {
            let _hangs_up_on_return = running;
            work()
        });
        while finished.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
            tick(start.elapsed());
        }
        worker.join().unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// Returns a line such as `Scanning [=====>    ] 52% 3 s`, or `None` while the work is still short.
pub fn progress_bar(task: &str, progress: &Progress, elapsed: Duration) -> Option<String> {
    const WIDTH: usize = 24;
    let (done, total) = progress.position();
    let share = (done as f64 / total.max(1) as f64).min(1.0);
    let bar = "=".repeat((share * (WIDTH - 1) as f64) as usize) + ">";
    let (percent, seconds) = ((share * 100.0) as u8, elapsed.as_secs());
    (elapsed >= PATIENCE).then(|| format!("{task} [{bar:WIDTH$}] {percent:3}% {seconds} s"))
}
