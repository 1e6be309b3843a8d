//! The work between commands: collecting results from the workers and jobs, and running two tabs in step.

use super::state::Workspace;
use crate::editor::jobs::JobPurpose;
use crate::editor::question::Question;
use crate::editor::recovery::Recovery;
use crate::editor::tab::Tab;
use crate::editor::tab_id::TabId;
use crate::editor::worker::{Event, Order, Snapshot};
use std::sync::Arc;
use std::time::{Duration, Instant};

/// Work shows a progress bar once it has taken this long.
const NOTICEABLE: Duration = Duration::from_millis(300);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);
/// The longest wait for the recovery files when the program is forced to end.
const RESCUE_PATIENCE: Duration = Duration::from_secs(20);

/// Something that is taking a while.
pub(crate) struct Activity {
    pub doing: &'static str,
    pub fraction: f32,
    pub can_cancel: bool,
}

impl Workspace {
    /// Collects the results of the other threads. Returns the time by which this must be called again, if any.
    pub(crate) fn poll(&mut self, now: Instant) -> Option<Instant> {
        for place in 0..self.tabs.len() {
            let id = self.tabs[place].id;
            for event in self.tabs[place].take_news() {
                self.hear(id, event);
            }
            self.tabs[place].send_live_paint();
        }
        self.jobs.take_finished().into_iter().for_each(|complete| complete(self));
        self.search.iter_mut().filter_map(|search| search.take_failure()).for_each(|cause| self.notices.fail(cause));
        self.serve_script();
        self.watch_lesson();
        self.open_next();
        self.go_on_leaving();
        self.look_ahead();
        let next_stride = self.run_in_step(now);
        let next_autosave = (0..self.tabs.len()).filter_map(|place| self.autosave_when_due(place, now)).min();
        // Drawing would slow a benchmark down, so a benchmark asks for a frame only when it has a result.
        let is_search_ending = self.search.iter().any(|search| !search.is_idle() && !search.is_running());
        let shows_progress = is_search_ending || self.is_working() && !self.jobs.has(JobPurpose::Measuring, None);
        let next_progress = shows_progress.then(|| now + PROGRESS_INTERVAL);
        let end_of_recording = self.limit_recording(now);
        [self.notices.expire(now), end_of_recording, next_stride, next_autosave, next_progress]
            .into_iter()
            .flatten()
            .min()
    }

    fn hear(&mut self, id: TabId, event: Event) {
        let is_shown = self.shown().contains(&id);
        let name = self.find(id).filter(|_| id != self.active).map(|tab| format!("{}: ", tab.file.name()));
        let about = |text| name.unwrap_or_default() + text;
        match &event {
            Event::Notice(text) => self.notices.tell(about(text)),
            Event::Failure(text) => self.notices.fail(about(text)),
            Event::WouldCut(rule, cells) => self.questions.push_back(Question::Cut(id, rule.clone(), cells.clone())),
            Event::Halted(_) => self.pair.iter_mut().filter(|_| is_shown).for_each(|pair| pair.lockstep = None),
        }
    }

    /// Advances two tabs that run in step, and returns the time of the next stride.
    fn run_in_step(&mut self, now: Instant) -> Option<Instant> {
        let (speed, is_busy) = (self.tab().modes.speed, self.tabs_in_step().any(|tab| tab.is_working()));
        let generation = self.tab().frame.generation.clone();
        let lockstep = self.pair.as_mut()?.lockstep.as_mut().filter(|_| !is_busy)?;
        let Some(generations) = lockstep.next_stride(speed, now, &generation) else {
            return Some(lockstep.pacer.next_due(speed));
        };
        let continues = std::mem::replace(&mut lockstep.has_begun, true);
        self.tabs_in_step()
            .for_each(|tab| tab.worker.send(Order::Stride { generations: generations.clone(), continues }));
        None
    }

    /// Tells each worker what the window shows now.
    pub(crate) fn send_wishes(&self) {
        let shown = self.shown();
        // A tab that is about to be shown waits until the one that is being hidden has released its memory.
        let is_slow = |tab: &Tab| tab.worker.busy().is_some_and(|(since, _)| since.elapsed() > NOTICEABLE);
        let has_room = self.tabs.iter().all(|tab| shown.contains(&tab.id) || !tab.frame.is_shown || is_slow(tab));
        let history_bytes = (u64::from(self.settings.history_mebibytes) << 20) / self.tabs.len() as u64;
        for tab in &self.tabs {
            tab.send_wishes(shown.contains(&tab.id) && (has_room || tab.frame.is_shown), self.look(), history_bytes);
        }
    }

    pub(crate) fn activity(&self) -> Option<Activity> {
        let of_worker = |doing, state: Option<(Instant, f32)>| {
            state.map(|(since, fraction)| (since, Activity { doing, fraction, can_cancel: true }))
        };
        let jobs = self.jobs.all().iter().filter(|job| !job.progress.is_cancelled()).filter_map(|job| {
            let (doing, can_cancel) = (job.purpose.words()?, job.purpose.can_cancel());
            Some((job.since, Activity { doing, fraction: job.progress.fraction(), can_cancel }))
        });
        let restoring = self.tabs.iter().filter_map(|tab| of_worker("Restoring the world", tab.worker.restoring()));
        let orders = self.tabs.iter().filter_map(|tab| of_worker("Working", tab.worker.busy()));
        restoring
            .chain(jobs)
            .chain(orders)
            .find(|(since, _)| since.elapsed() > NOTICEABLE)
            .map(|(_, activity)| activity)
    }

    pub(crate) fn store_settings(&mut self) {
        // While files are still being opened, the list would be incomplete.
        if self.to_open.is_empty() && !self.jobs.has(JobPurpose::Opening, None) {
            let paths = self.tabs.iter().filter_map(|tab| std::path::absolute(tab.file.path.as_ref()?).ok());
            // TOML holds only Unicode.
            self.settings.open_files =
                paths.filter(|path| self.settings.reopens_files && path.to_str().is_some()).collect();
        }
        if let Err(error) = self.settings_file.store(&self.settings) {
            self.notices.fail(format!("cannot keep the settings: {error}"));
        }
    }

    /// Tells the workers that the window has replaced a lost device.
    pub(crate) fn use_new_device(&mut self) {
        self.tabs.iter_mut().for_each(|tab| tab.worker.send(Order::UseNewDevice));
    }

    /// Writes a tab's recovery file if that is due. Otherwise this returns the time at which it will be.
    fn autosave_when_due(&mut self, place: usize, now: Instant) -> Option<Instant> {
        let tab = &mut self.tabs[place];
        if !tab.is_unsaved() {
            tab.autosave.discard();
        }
        if !tab.needs_autosave() || self.recovery_folder.is_none() {
            tab.autosave.due = None;
            return None;
        }
        let population = u64::try_from(&tab.frame.survey.population).unwrap_or(0);
        let (id, due) = (tab.id, tab.autosave.schedule(now, population.min(tab.frame.rule.topology().cell_count())));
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
        (tab.autosave.file, tab.autosave.due) = (file.as_ref().ok().cloned(), None);
        let snapshot = tab.ask(|tab, reply| tab.worker.send(Order::SnapshotWithAllEdits(reply)));
        let (orders, notes_changes, original) = (tab.worker.sent, tab.file.notes_changes, tab.file.clone());
        let write = move |_: &_| {
            let (file, Snapshot { mut document, epoch, last_epoch }) = (file?, snapshot()?);
            document.notes = original.notes;
            file.write(document, original.path.as_deref(), original.stamp)?;
            Ok((file, epoch, last_epoch))
        };
        self.attempt(JobPurpose::Autosaving, Some(id), write, move |workspace, written| {
            let Some(tab) = workspace.find_mut(id) else { return };
            match written {
                // If the file has been discarded meanwhile, the next edit needs another.
                Ok((file, epoch, last_epoch))
                    if tab.autosave.file.as_ref().is_some_and(|own| Arc::ptr_eq(own, &file)) =>
                {
                    tab.note_timeline(orders, last_epoch);
                    (tab.autosave.holds, tab.autosave.notes_changes) = (Some(epoch), notes_changes);
                }
                Ok(_) => {}
                Err(error) => {
                    (tab.autosave.holds, tab.autosave.notes_changes) = (Some(tab.frame.last_epoch), notes_changes);
                    workspace.notices.fail(format!("cannot keep a recovery file: {error}"));
                }
            }
        });
    }

    /// Waits until the recovery files have the latest work. This is for when the program is forced to end.
    pub(crate) fn rescue(&mut self) {
        self.set_running(false);
        self.script = None;
        (self.leaving, self.to_open) = Default::default();
        self.jobs.cancel(|job| job.purpose.can_cancel());
        for tab in &mut self.tabs {
            tab.let_go(&mut self.notices);
            tab.stop();
            // A world that is being restored must finish if it has work that is in no file yet.
            if !tab.needs_autosave() {
                tab.worker.cancel_restoring();
            }
        }
        let deadline = Instant::now() + RESCUE_PATIENCE;
        // A save of an earlier generation may be about to replace the only copy of later edits.
        let is_at_risk = |workspace: &Self| {
            workspace.tabs.iter().any(Tab::needs_autosave) || workspace.jobs.has(JobPurpose::Saving, None)
        };
        while self.recovery_folder.is_some() && is_at_risk(self) && Instant::now() < deadline {
            let ids: Vec<TabId> = self.tabs.iter().map(|tab| tab.id).collect();
            ids.into_iter().for_each(|id| self.autosave(id));
            std::thread::sleep(Duration::from_millis(2));
            self.poll(Instant::now());
        }
    }
}
