//! Work that stepping must not wait for, such as compiling.

use super::{Options, Result, SimulationError};
use crate::Progress;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

static RUNNING: AtomicUsize = AtomicUsize::new(0);

/// Whether a thread may be inside a graphics driver, which must then not be unloaded.
pub(crate) fn any_is_running() -> bool {
    RUNNING.load(SeqCst) > 0
}

/// Dropping it cancels the work.
pub(crate) struct Errand<T> {
    outcome: Receiver<Result<T>>,
    cancel: Progress,
}

impl<T: Send + 'static> Errand<T> {
    /// On a thread of its own if the options allow that, and otherwise at once.
    pub(crate) fn start(options: &Options, work: impl FnOnce(&Progress) -> Result<T> + Send + 'static) -> Self {
        let ((sender, outcome), cancel) = (mpsc::channel(), Progress::default());
        let watched = cancel.clone();
        RUNNING.fetch_add(1, SeqCst);
        let run = move || {
            sender.send(work(&watched)).ok();
            RUNNING.fetch_sub(1, SeqCst);
        };
        if options.works_in_background {
            // Without a thread the sender is dropped, which `wait` reports.
            std::thread::Builder::new().name("errand".into()).stack_size(16 << 20).spawn(run).ok();
        } else {
            run();
        }
        Self { outcome, cancel }
    }

    /// The outcome, if it comes in time. It is given once.
    pub(crate) fn wait(&self, patience: Duration) -> Option<Result<T>> {
        match self.outcome.recv_timeout(patience) {
            Ok(outcome) => Some(outcome),
            Err(RecvTimeoutError::Timeout) => None,
            Err(RecvTimeoutError::Disconnected) => {
                Some(Err(SimulationError::Unsupported("preparing the graphics device came to nothing".into())))
            }
        }
    }

    pub(crate) fn wait_unless_cancelled(&self, progress: &Progress) -> Result<T> {
        while !progress.is_cancelled() {
            if let Some(outcome) = self.wait(Duration::from_millis(10)) {
                return outcome;
            }
        }
        Err(SimulationError::Cancelled)
    }
}

impl<T> Drop for Errand<T> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}
