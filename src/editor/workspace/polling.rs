//! The work between commands: collecting results from the workers and jobs, and running two tabs in step.

use super::state::Workspace;
use crate::BigInt;
use crate::editor::jobs::JobPurpose;
use crate::editor::question::Question;
use crate::editor::tab::Tab;
use crate::editor::tab_id::TabId;
use crate::editor::worker::{Event, Order};
use std::time::{Duration, Instant};

/// Work shows a progress bar once it has taken this long.
const NOTICEABLE: Duration = Duration::from_millis(300);
const MIN_TIME_FOR_ESTIMATE: Duration = Duration::from_secs(1);
const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// Something that is taking a while.
pub(crate) struct Activity {
    pub doing: &'static str,
    pub fraction: f32,
    pub can_cancel: bool,
}

/// A jump to another generation that is taking a while.
pub(crate) struct Jump {
    pub reached: BigInt,
    pub last: BigInt,
    pub time_left: Option<Duration>,
}

/// Returns the time that the rest of some work would take at its speed so far, once that speed can be judged.
fn time_left(elapsed: Duration, fraction: f32) -> Option<Duration> {
    let left = Duration::try_from_secs_f32(elapsed.as_secs_f32() * (1.0 - fraction) / fraction).ok()?;
    (elapsed >= MIN_TIME_FOR_ESTIMATE).then_some(left)
}

impl Workspace {
    /// Collects the results of the other threads. Returns the time by which this must be called again, if any.
    pub(crate) fn poll(&mut self, now: Instant) -> Option<Instant> {
        for place in 0..self.tabs.len() {
            let id = self.tabs[place].id;
            for event in self.tabs[place].take_updates() {
                self.handle_event(id, event);
            }
            self.tabs[place].send_live_paint();
        }
        for complete in self.jobs.take_finished() {
            complete(self);
        }
        self.watch_search();
        if let Some(page) = &mut self.solver_page {
            page.collect_solutions();
        }
        self.serve_script();
        self.watch_lesson();
        self.open_queued_patterns();
        self.restore_tabs();
        self.continue_closing();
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

    fn handle_event(&mut self, id: TabId, event: Event) {
        let is_shown = self.shown().contains(&id);
        let name = self.find(id).filter(|_| id != self.active).map(|tab| format!("{}: ", tab.file.name()));
        let about = |text: &str| name.unwrap_or_default() + text;
        match event {
            Event::Notice(text) => self.notices.show(about(&text)),
            Event::Failure(text) => self.notices.show_error(about(&text)),
            Event::WouldCut(rule, cells) => self.questions.push_back(Question::Cut(id, rule, cells)),
            Event::NotesRestored(change) => {
                if let Some(tab) = self.find_mut(id) {
                    tab.restore_notes(change);
                }
            }
            Event::Halted(_) => {
                if let Some(pair) = self.pair.as_mut().filter(|_| is_shown) {
                    pair.lockstep = None;
                }
            }
        }
    }

    /// Advances two tabs that run in step, and returns the time of the next stride.
    fn run_in_step(&mut self, now: Instant) -> Option<Instant> {
        let speed = self.tab().modes.speed;
        let is_busy = self.tabs_in_step().any(|tab| tab.is_working());
        let generation = self.tab().frame.generation.clone();
        let lockstep = self.pair.as_mut()?.lockstep.as_mut().filter(|_| !is_busy)?;
        let Some(generations) = lockstep.next_stride(speed, now, &generation) else {
            return Some(lockstep.pacer.next_due(speed));
        };
        let continues = std::mem::replace(&mut lockstep.has_begun, true);
        for tab in self.tabs_in_step() {
            tab.worker.send(Order::StepInLockstep { generations: generations.clone(), continues });
        }
        None
    }

    /// Tells each worker what the window shows now.
    pub(crate) fn request_frames(&self) {
        let shown = self.shown();
        // A tab that is about to be shown waits until the one that is being hidden has released its memory.
        let is_slow = |tab: &Tab| tab.worker.busy().is_some_and(|(since, _)| since.elapsed() > NOTICEABLE);
        let has_room = self.tabs.iter().all(|tab| shown.contains(&tab.id) || !tab.frame.is_shown || is_slow(tab));
        let history_bytes = (u64::from(self.settings.history_mebibytes) << 20) / self.tabs.len() as u64;
        for tab in &self.tabs {
            tab.request_frames(
                shown.contains(&tab.id) && (has_room || tab.frame.is_shown),
                self.display_options(),
                history_bytes,
            );
        }
    }

    pub(crate) fn activity(&self) -> Option<Activity> {
        let of_worker = |doing, state: Option<(Instant, f32)>| {
            state.map(|(since, fraction)| (since, Activity { doing, fraction, can_cancel: true }))
        };
        let jobs = self.jobs.all().iter().filter(|job| !job.progress.is_cancelled()).filter_map(|job| {
            let doing = job.purpose.words()?;
            let can_cancel = job.purpose.can_cancel();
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

    /// Returns the jump that the active tab is making, if it is taking a while.
    pub(crate) fn jump(&self) -> Option<Jump> {
        let worker = &self.tab().worker;
        let (since, fraction) = worker.busy().filter(|(since, _)| since.elapsed() > NOTICEABLE)?;
        let (reached, last) = worker.jump()?;
        Some(Jump { reached, last, time_left: time_left(since.elapsed(), fraction) })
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
            self.notices.show_error(format!("cannot keep the settings: {error}"));
        }
    }

    /// Tells the workers that the window has replaced a lost device.
    pub(crate) fn use_new_device(&mut self) {
        for tab in &mut self.tabs {
            tab.worker.send(Order::UseNewDevice);
        }
    }
}

#[cfg(test)]
#[test]
fn the_time_left_follows_from_the_speed_so_far() {
    let seconds = Duration::from_secs;
    assert_eq!(time_left(seconds(10), 0.25), Some(seconds(30)));
    assert_eq!(time_left(seconds(10), 0.0), None);
    assert_eq!(time_left(Duration::from_millis(400), 0.25), None);
}
