//! A soup search that runs in the background until the user stops it.

use super::jobs::Waker;
use crate::search::{self, Haul, Plan};
use crate::sync::lock;
use crate::{Options, Progress, text};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;

pub(crate) struct SoupSearch {
    haul: Arc<Mutex<Haul>>,
    progress: Progress,
    thread: Option<JoinHandle<Result<(), search::SearchError>>>,
}

impl SoupSearch {
    pub(super) fn new(plan: Plan) -> Self {
        Self { haul: Arc::new(Mutex::new(Haul::new(plan))), progress: Progress::default(), thread: None }
    }

    pub(crate) fn haul(&self) -> MutexGuard<'_, Haul> {
        lock(&self.haul)
    }

    pub(crate) fn is_running(&self) -> bool {
        self.thread.is_some() && !self.progress.is_cancelled()
    }

    /// Returns whether its threads have ended, so that it can be started.
    pub(crate) fn is_idle(&self) -> bool {
        self.thread.is_none()
    }

    /// Starts the search, or continues it after the soups that are done.
    pub(super) fn start(&mut self, options: Options, waker: Waker) -> std::io::Result<()> {
        self.progress = Progress::default();
        let haul = self.haul.clone();
        let progress = self.progress.clone();
        self.thread = Some(std::thread::Builder::new().spawn(move || {
            let tick = || {
                Haul::measure_lifespans(&haul, &options, 1);
                waker();
            };
            let outcome = search::run(&haul, 0..u64::MAX, &options, &progress, tick);
            progress.cancel();
            waker();
            outcome
        })?);
        Ok(())
    }

    pub(super) fn stop(&self) {
        self.progress.cancel();
    }

    /// Joins the thread if it has ended, and returns its error if it had one.
    pub(super) fn take_failure(&mut self) -> Option<String> {
        match self.thread.take_if(|thread| thread.is_finished())?.join() {
            Ok(outcome) => outcome.err().map(|error| format!("the search has ended: {error}")),
            Err(panic) => Some(format!("internal error: {}", text::panic_message(&*panic))),
        }
    }
}

impl Drop for SoupSearch {
    fn drop(&mut self) {
        self.stop();
        self.thread.take().map(JoinHandle::join);
    }
}
