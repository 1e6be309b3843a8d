//! Keeps each tab's recovery file up to date.

use super::state::Workspace;
use crate::editor::jobs::JobPurpose;
use crate::editor::recovery::Recovery;
use crate::editor::tab::Tab;
use crate::editor::tab_id::TabId;
use crate::editor::worker::{Order, Snapshot};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// The longest wait for the recovery files when the program is forced to end.
const MAX_RECOVERY_WAIT: Duration = Duration::from_secs(20);
/// How long to wait after a write has failed, for example on a full disk.
const RETRY_DELAY: Duration = Duration::from_secs(10);

impl Workspace {
    /// Writes a tab's recovery file if that is due. Otherwise this returns the time at which it will be.
    pub(super) fn autosave_when_due(&mut self, place: usize, now: Instant) -> Option<Instant> {
        let tab = &mut self.tabs[place];
        if !tab.is_unsaved() {
            tab.autosave.discard();
        }
        if !tab.needs_autosave() || self.recovery_folder.is_none() {
            tab.autosave.due = None;
            return None;
        }
        let population = u64::try_from(&tab.frame.survey.population).unwrap_or(0);
        let id = tab.id;
        let due = tab.autosave.schedule(now, population.min(tab.frame.rule.topology().cell_count()));
        if due > now {
            return Some(due);
        }
        self.autosave(id);
        None
    }

    /// Writes a tab's recovery file now, if it lacks anything.
    pub(super) fn autosave(&mut self, id: TabId) {
        let folder = self.recovery_folder.clone().filter(|_| !self.jobs.has(JobPurpose::Autosaving, Some(id)));
        let (Some(folder), Some(tab)) = (folder, self.find_mut(id).filter(|tab| tab.needs_autosave())) else { return };
        let file = tab.autosave.file.clone().map_or_else(|| Recovery::create(&folder).map(Arc::new), Ok);
        tab.autosave.file = file.as_ref().ok().cloned();
        tab.autosave.due = None;
        let snapshot = tab.ask(|tab, reply| tab.worker.send(Order::SnapshotWithAllEdits(reply)));
        let orders = tab.worker.sent;
        let notes_version = tab.file.notes_version;
        let original = tab.file.clone();
        let write = move |_: &_| {
            let file = file?;
            let Snapshot { mut document, epoch, last_epoch } = snapshot()?;
            document.notes = original.notes;
            file.write(document, original.path.as_deref(), original.stamp)?;
            Ok((file, epoch, last_epoch))
        };
        self.spawn_with_outcome(JobPurpose::Autosaving, Some(id), write, move |workspace, written| {
            let Some(tab) = workspace.find_mut(id) else { return };
            match written {
                // If the file has been discarded meanwhile, the next edit needs another.
                Ok((file, epoch, last_epoch))
                    if tab.autosave.file.as_ref().is_some_and(|own| Arc::ptr_eq(own, &file)) =>
                {
                    tab.note_timeline(orders, last_epoch);
                    tab.autosave.written_epoch = Some(epoch);
                    tab.autosave.has_failed = false;
                    tab.autosave.notes_version = notes_version;
                }
                Ok(_) => {}
                Err(error) => {
                    tab.autosave.due = Some(Instant::now() + RETRY_DELAY);
                    if !std::mem::replace(&mut tab.autosave.has_failed, true) {
                        workspace
                            .notices
                            .show_error(format!("cannot write a recovery file, and will keep trying: {error}"));
                    }
                }
            }
        });
    }

    /// Waits until the recovery files have the latest work. This is for when the program is forced to end.
    pub(crate) fn finish_recovery_files(&mut self) {
        self.remember_session();
        self.store_settings();
        self.set_running(false);
        self.scripts.running = None;
        self.closing = None;
        self.to_open.clear();
        self.jobs.cancel(|job| job.purpose.can_cancel());
        for tab in &mut self.tabs {
            tab.end_gesture(&mut self.notices);
            tab.stop();
            tab.autosave.has_failed = false;
            // A world that is being restored must finish if it has work that is in no file yet.
            if !tab.needs_autosave() {
                tab.worker.cancel_restoring();
            }
        }
        let deadline = Instant::now() + MAX_RECOVERY_WAIT;
        // Each file gets one more try, so that a full disk does not delay the end.
        let is_worth_writing = |tab: &Tab| tab.needs_autosave() && !tab.autosave.has_failed;
        // A save of an earlier generation may be about to replace the only copy of later edits.
        let is_at_risk = |workspace: &Self| {
            workspace.tabs.iter().any(is_worth_writing) || workspace.jobs.has(JobPurpose::Saving, None)
        };
        while self.recovery_folder.is_some() && is_at_risk(self) && Instant::now() < deadline {
            let ids: Vec<TabId> = self.tabs.iter().filter(|tab| is_worth_writing(tab)).map(|tab| tab.id).collect();
            for id in ids {
                self.autosave(id);
            }
            std::thread::sleep(Duration::from_millis(2));
            self.poll(Instant::now());
        }
    }
}
