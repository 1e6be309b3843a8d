//! Runs slow work on other threads, so that the window stays responsive. Each [`Job`] has a purpose, reports its
//! progress, and can be cancelled. [`Jobs`] holds the running ones, and hands their results to its owner.

use super::tab_id::TabId;
use crate::sync::thread_with_large_stack;
use crate::{Progress, text};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::time::Instant;

/// An error that is shown to the user.
pub(super) type Failure = Box<dyn std::error::Error + Send + Sync>;
/// Wakes the window from any thread, so that it polls the workspace.
pub(crate) type Waker = Arc<dyn Fn() + Send + Sync>;
type Completion<Owner> = Box<dyn FnOnce(&mut Owner) + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum JobPurpose {
    Opening,
    OpeningSearch,
    Recovering,
    Duplicating,
    Pasting,
    Saving,
    SavingGraph,
    Autosaving,
    Exporting,
    PreviewingExport,
    FinishingRecording,
    SavingRecording,
    Identifying,
    Counting,
    FindingClusters,
    Measuring,
    ChoosingPath,
    Listing,
    ReadingRule,
    /// Advancing the ghost by some generations.
    AdvancingGhost,
    Previewing,
    FindingLanes,
    FindingLanesOfGhost,
    FindingLanesWithGhost,
    TryingPlacements,
    Selecting,
    FindingCopies,
    PreviewingReplacements,
    Replacing,
    FindingParent,
    MakingStable,
    /// Reading the selection for the solver's page.
    ReadingBox,
    /// Searching for the solutions that the solver's page shows.
    FillingGallery,
    /// Reading cells for the clipboard or the selection.
    ReadingCells,
}

impl JobPurpose {
    /// Returns the text beside the progress bar, or `None` if the job shows no progress.
    pub(super) fn words(self) -> Option<&'static str> {
        Some(match self {
            Self::Opening | Self::OpeningSearch => "Opening",
            Self::Recovering => "Restoring your work",
            Self::Duplicating => "Duplicating",
            Self::Pasting => "Reading what is pasted",
            Self::ReadingRule => "Reading the rule",
            Self::AdvancingGhost => "Advancing the ghost",
            Self::Previewing => "Looking ahead",
            Self::TryingPlacements => "Trying placements",
            Self::Selecting => "Finding the object",
            Self::FindingCopies => "Finding copies",
            Self::Replacing => "Replacing",
            Self::FindingLanes
            | Self::FindingLanesOfGhost
            | Self::FindingLanesWithGhost
            | Self::PreviewingReplacements => return None,
            Self::FindingParent => "Finding a parent",
            Self::MakingStable => "Making it stable",
            Self::FillingGallery => "Solving",
            Self::ReadingBox => return None,
            Self::Saving => "Saving",
            Self::SavingGraph => "Saving the graph",
            Self::Exporting => "Exporting",
            Self::FinishingRecording => "Finishing the recording",
            Self::SavingRecording => "Saving the recording",
            Self::Identifying => "Identifying",
            Self::Counting => "Counting",
            Self::FindingClusters => "Finding the clusters",
            Self::Measuring => "Measuring",
            Self::Autosaving | Self::ChoosingPath | Self::Listing | Self::ReadingCells | Self::PreviewingExport => {
                return None;
            }
        })
    }

    /// Returns whether the window must wait for the job before it closes.
    fn must_finish(self) -> bool {
        matches!(
            self,
            Self::Saving | Self::SavingGraph | Self::Autosaving | Self::FinishingRecording | Self::SavingRecording
        )
    }

    pub(super) fn can_cancel(self) -> bool {
        self.words().is_some() && !self.must_finish()
    }
}

pub(super) struct Job<Owner> {
    pub purpose: JobPurpose,
    pub tab: Option<TabId>,
    pub progress: Progress,
    pub since: Instant,
    completion: Receiver<Completion<Owner>>,
}

/// The running jobs. Their results are given to an `Owner`.
pub(super) struct Jobs<Owner> {
    running: Vec<Job<Owner>>,
    pub waker: Waker,
}

/// Turns a panic into a failure.
fn caught<T>(work: impl FnOnce() -> Result<T, Failure>) -> Result<T, Failure> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(format!("internal error: {}", text::panic_message(&*panic)).into()))
}

impl<Owner: 'static> Jobs<Owner> {
    pub(super) fn new(waker: Waker) -> Self {
        Self { running: Vec::new(), waker }
    }

    /// Runs `work` on a thread. Unless the job is cancelled, [`Self::take_finished`] later returns a closure that calls
    /// `done` with the result.
    pub(super) fn spawn<T: Send + 'static>(
        &mut self,
        purpose: JobPurpose,
        tab: Option<TabId>,
        work: impl FnOnce(&Progress) -> Result<T, Failure> + Send + 'static,
        done: impl FnOnce(&mut Owner, Result<T, Failure>) + Send + 'static,
    ) -> std::io::Result<()> {
        let (sender, completion) = mpsc::channel::<Completion<Owner>>();
        let progress = Progress::default();
        let waker = self.waker.clone();
        let watched = progress.clone();
        thread_with_large_stack("job").spawn(move || {
            let outcome = caught(|| work(&watched));
            sender.send(Box::new(move |owner| done(owner, outcome))).ok();
            waker();
        })?;
        self.running.push(Job { purpose, tab, progress, since: Instant::now(), completion });
        Ok(())
    }

    pub(super) fn take_finished(&mut self) -> Vec<Completion<Owner>> {
        let mut completions = Vec::new();
        self.running.retain(|job| match job.completion.try_recv() {
            Err(error) => error == TryRecvError::Empty,
            Ok(completion) => {
                completions.extend((!job.progress.is_cancelled()).then_some(completion));
                false
            }
        });
        completions
    }
}

impl<Owner> Jobs<Owner> {
    pub(super) fn all(&self) -> &[Job<Owner>] {
        &self.running
    }

    /// Returns whether a job with this purpose is running and has not been cancelled.
    pub(super) fn has(&self, purpose: JobPurpose, tab: Option<TabId>) -> bool {
        let is_meant = |job: &&Job<Owner>| job.purpose == purpose && (tab.is_none() || job.tab == tab);
        self.running.iter().filter(is_meant).any(|job| !job.progress.is_cancelled())
    }

    pub(super) fn cancel(&self, is_unwanted: impl Fn(&Job<Owner>) -> bool) {
        for job in self.running.iter().filter(|job| is_unwanted(job)) {
            job.progress.cancel();
        }
    }

    /// Waits for the jobs that write the user's work, and cancels the others.
    pub(super) fn finish(&mut self) {
        self.cancel(|_| true);
        for job in self.running.iter().filter(|job| job.purpose.must_finish()) {
            job.completion.recv().ok();
        }
    }
}
