//! Starts jobs, and delivers their results to the workspace or to one tab.

use super::state::Workspace;
use crate::Progress;
use crate::editor::jobs::{Failure, JobPurpose};
use crate::editor::tab::Tab;
use crate::editor::tab_id::TabId;

impl Workspace {
    /// Runs `work` on a thread, and then `done` here, unless the job is cancelled or its tab has closed.
    pub(super) fn spawn_with_outcome<T: Send + 'static>(
        &mut self,
        purpose: JobPurpose,
        tab: Option<TabId>,
        work: impl FnOnce(&Progress) -> Result<T, Failure> + Send + 'static,
        done: impl FnOnce(&mut Self, Result<T, Failure>) + Send + 'static,
    ) {
        let complete = move |workspace: &mut Self, outcome| {
            if tab.is_none_or(|id| workspace.find(id).is_some()) {
                done(workspace, outcome);
            }
        };
        if let Err(error) = self.jobs.spawn(purpose, tab, work, complete) {
            self.notices.show_error(format!("cannot start a thread: {error}"));
            self.closing = None;
        }
    }

    /// Like [`Self::spawn_with_outcome`], but a failure is shown instead.
    pub(super) fn spawn<T: Send + 'static>(
        &mut self,
        purpose: JobPurpose,
        tab: Option<TabId>,
        work: impl FnOnce(&Progress) -> Result<T, Failure> + Send + 'static,
        done: impl FnOnce(&mut Self, T) + Send + 'static,
    ) {
        self.spawn_with_outcome(purpose, tab, work, |workspace, outcome| match outcome {
            Ok(result) => done(workspace, result),
            Err(failure) => workspace.notices.show_error(failure),
        });
    }

    /// Starts a job whose result goes to the tab that is active now, even if the user changes tabs.
    pub(super) fn spawn_for_tab<T: Send + 'static>(
        &mut self,
        purpose: JobPurpose,
        work: impl FnOnce(&Progress) -> Result<T, Failure> + Send + 'static,
        done: impl FnOnce(&mut Tab, T) + Send + 'static,
    ) {
        let id = self.active;
        self.spawn(purpose, Some(id), work, move |workspace, result| {
            if let Some(tab) = workspace.find_mut(id) {
                done(tab, result);
            }
        });
    }
}
