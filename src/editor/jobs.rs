//! Work that would hold up the window: each job has a thread, progress and a way to cancel.

use super::worker::order::{Order, Reply, Snapshot};
use super::{Editor, Waker};
use crate::{Progress, Rect, text};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::{Duration, Instant};

/// A message for the user.
pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;
type Completion = Box<dyn FnOnce(&mut Editor) + Send>;

/// Shorter work is not worth showing.
const NOTICEABLE: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// Shown with its progress, and cancelled by Esc.
    Cancellable(&'static str),
    /// Shown, and waited for before the window closes.
    Vital(&'static str),
    Hidden,
}

struct Job {
    kind: Kind,
    progress: Progress,
    since: Instant,
    completion: Receiver<Completion>,
}

pub(super) struct Jobs {
    running: Vec<Job>,
    pub waker: Waker,
}

/// Something that is taking a while.
pub(crate) struct Activity {
    pub doing: &'static str,
    pub fraction: f32,
    pub can_cancel: bool,
}

/// Turns a panic into a failure.
pub(super) fn caught<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(format!("internal error: {}", text::panic_message(&*panic)).into()))
}

impl Jobs {
    pub(super) fn new(waker: Waker) -> Self {
        Self { running: Vec::new(), waker }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.running.is_empty()
    }

    pub(super) fn has(&self, wanted: impl Fn(Kind) -> bool) -> bool {
        self.running.iter().any(|job| wanted(job.kind))
    }

    pub(super) fn cancel(&self, unwanted: impl Fn(Kind) -> bool) {
        self.running.iter().filter(|job| unwanted(job.kind)).for_each(|job| job.progress.cancel());
    }
}

impl Drop for Jobs {
    fn drop(&mut self) {
        self.cancel(|_| true);
        self.running
            .iter()
            .filter(|job| matches!(job.kind, Kind::Vital(_)))
            .for_each(|job| drop(job.completion.recv()));
    }
}

impl Editor {
    /// Runs `work` on a thread, and then `done` here. A failure is shown instead, unless the job was cancelled.
    pub(super) fn spawn<T: Send + 'static>(
        &mut self,
        kind: Kind,
        work: impl FnOnce(&Progress) -> Result<T, Failure> + Send + 'static,
        done: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        let ((sender, completion), progress) = (mpsc::channel::<Completion>(), Progress::default());
        let (waker, watched) = (self.jobs.waker.clone(), progress.clone());
        self.jobs.running.push(Job { kind, progress: progress.clone(), since: Instant::now(), completion });
        let job = move || {
            let outcome = caught(|| work(&progress));
            let complete = move |editor: &mut Self| match outcome {
                _ if watched.is_cancelled() => {}
                Ok(result) => done(editor, result),
                Err(failure) => editor.fail(failure),
            };
            sender.send(Box::new(complete)).ok();
            waker();
        };
        if let Err(error) = std::thread::Builder::new().stack_size(16 << 20).spawn(job) {
            self.fail(format!("cannot start a thread: {error}"));
        }
    }

    /// For a job to call: waits for the world as it is after all orders so far.
    pub(super) fn snapshot(
        &mut self,
        region: Option<Rect>,
    ) -> impl FnOnce() -> Result<Snapshot, Failure> + Send + use<> {
        self.ask_for_cells(|reply| Order::Snapshot(region, reply))
    }

    pub(super) fn ask_for_cells<F: FnOnce(Reply) -> Order>(
        &mut self,
        order: F,
    ) -> impl FnOnce() -> Result<Snapshot, Failure> + Send + use<F> {
        let (sender, reply) = mpsc::channel();
        self.worker.send(order(sender));
        move || Ok(reply.recv().map_err(|_| "the cells could not be read")??)
    }

    pub(super) fn finish_jobs(&mut self) {
        let mut completions = Vec::new();
        self.jobs.running.retain(|job| {
            job.completion.try_recv().map(|completion| completions.push(completion)) == Err(TryRecvError::Empty)
        });
        completions.into_iter().for_each(|complete| complete(self));
    }

    pub(crate) fn activity(&self) -> Option<Activity> {
        let jobs = self.jobs.running.iter().filter_map(|job| match job.kind {
            Kind::Cancellable(doing) => {
                Some((job.since, Activity { doing, fraction: job.progress.fraction(), can_cancel: true }))
            }
            Kind::Vital(doing) => Some((job.since, Activity { doing, fraction: 0.0, can_cancel: false })),
            Kind::Hidden => None,
        });
        let order = self
            .worker
            .busy()
            .map(|(since, fraction)| (since, Activity { doing: "Working", fraction, can_cancel: true }));
        let restoring = self
            .worker
            .restoring()
            .map(|(since, fraction)| (since, Activity { doing: "Restoring the world", fraction, can_cancel: true }));
        restoring
            .into_iter()
            .chain(jobs)
            .chain(order)
            .find(|(since, _)| since.elapsed() > NOTICEABLE)
            .map(|(_, activity)| activity)
    }
}
