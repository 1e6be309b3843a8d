//! Runs work in the background when stepping must not wait for it, such as compiling shaders.

use super::error::{EngineError, EngineResult};
use super::options::Options;
use crate::Progress;
use crate::sync::thread_with_large_stack;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Returns whether any background work is running. Its thread may be inside a graphics driver, so the driver must not
/// be unloaded.
pub(crate) fn any_is_running() -> bool {
    RUNNING.load(SeqCst) > 0
}

/// A handle to work in the background. Dropping the handle cancels the work.
pub(crate) struct BackgroundTask<T> {
    outcome: Receiver<EngineResult<T>>,
    cancel: Progress,
}

impl<T: Send + 'static> BackgroundTask<T> {
    /// Starts the work on its own thread if the options allow that. Otherwise the work is done before this returns.
    pub(crate) fn start(options: &Options, work: impl FnOnce(&Progress) -> EngineResult<T> + Send + 'static) -> Self {
        let (sender, outcome) = mpsc::channel();
        let cancel = Progress::default();
        let watched = cancel.clone();
        RUNNING.fetch_add(1, SeqCst);
        let run = move || {
            sender.send(work(&watched)).ok();
            RUNNING.fetch_sub(1, SeqCst);
        };
        if options.works_in_background {
            // If the thread cannot start, the sender is dropped, and `wait` reports that.
            thread_with_large_stack("background").spawn(run).ok();
        } else {
            run();
        }
        Self { outcome, cancel }
    }

    /// Returns the result if it arrives before the timeout. The result is returned only once.
    pub(crate) fn wait(&self, timeout: Duration) -> Option<EngineResult<T>> {
        match self.outcome.recv_timeout(timeout) {
            Ok(outcome) => Some(outcome),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => Some(Err(EngineError::BackgroundTaskLost)),
        }
    }

    pub(crate) fn wait_unless_cancelled(&self, progress: &Progress) -> EngineResult<T> {
        while !progress.is_cancelled() {
            if let Some(outcome) = self.wait(Duration::from_millis(10)) {
                return outcome;
            }
        }
        Err(EngineError::Cancelled)
    }
}

impl<T> Drop for BackgroundTask<T> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
