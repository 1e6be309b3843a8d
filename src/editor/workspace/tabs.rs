//! Showing, moving, pairing and closing tabs.

use super::lockstep::Lockstep;
use super::state::{Closing, TabPair, Workspace};
use crate::Simulation;
use crate::editor::jobs::JobPurpose;
use crate::editor::question::Question;
use crate::editor::tab::{FileState, Tab};
use crate::editor::tab_id::TabId;
use crate::editor::worker::Order;

impl Workspace {
    /// Adds a tab at the end, and shows it. It replaces the default soup if the user has not edited that.
    pub(super) fn add_tab(&mut self, world: Simulation, file: FileState) -> Option<&mut Tab> {
        self.last_id = self.last_id.next();
        let tab = Tab::new(self.last_id, world, file, false, self.jobs.waker.clone());
        let mut tab = tab.map_err(|error| self.notices.show_error(format!("cannot start a thread: {error}"))).ok()?;
        tab.modes.speed = self.tab().modes.speed;
        tab.view.camera.size = self.tab().view.camera.size;
        self.tabs.push(tab);
        // This ends any stroke in the old tab, which then counts as edited.
        self.show_tab(self.last_id);
        let is_unwanted = |tab: &&Tab| tab.is_placeholder && !self.shown().contains(&tab.id);
        if let Some(placeholder) = self.tabs.iter().find(is_unwanted) {
            self.remove_tab(placeholder.id);
        }
        self.find_mut(self.last_id)
    }

    /// Makes a tab the active one. One that was hidden takes the place of the active one.
    pub(super) fn show_tab(&mut self, id: TabId) {
        if id == self.active || self.find(id).is_none() {
            return;
        }
        let is_shown = self.shown().contains(&id);
        if !is_shown {
            self.set_running(false);
        }
        let (left, notices) = self.tab_and_notices();
        left.end_gesture(notices);
        // The ghost moves to the new tab, which is the quickest way to copy between tabs.
        let ghost = left.view.ghost.take();
        let left = left.id;
        if let Some(pair) = self.pair.as_mut().filter(|_| !is_shown) {
            pair.tabs = pair.tabs.map(|tab| if tab == left { id } else { tab });
        }
        self.active = id;
        let view = &mut self.tab_mut().view;
        view.ghost = ghost.or(view.ghost.take());
    }

    fn place_beside_active(&self, by: isize) -> usize {
        (self.place_of(self.active).unwrap_or(0) as isize + by).rem_euclid(self.tabs.len() as isize) as usize
    }

    pub(super) fn show_next_tab(&mut self, by: isize) {
        self.show_tab(self.tabs[self.place_beside_active(by)].id);
    }

    pub(super) fn shift_tab(&mut self, by: isize) {
        self.move_tab(self.active, self.place_beside_active(by));
    }

    pub(super) fn move_tab(&mut self, id: TabId, to: usize) {
        if let Some(from) = self.place_of(id) {
            let tab = self.tabs.remove(from);
            self.tabs.insert(to.min(self.tabs.len()), tab);
        }
    }

    /// Copies the active tab with its history and its view. The copy has no file.
    pub(super) fn duplicate_tab(&mut self, beside: bool) {
        let original = self.tab_mut();
        original.is_placeholder = false;
        let id = original.id;
        let view = original.view.for_another_world();
        let modes = original.modes;
        let is_unsaved = original.is_unsaved();
        let is_edited = original.is_edited();
        let mut notes = original.file.notes.clone();
        notes.name = Some(format!("{} copy", original.file.name()));
        let copy = original.ask(|tab, reply| tab.worker.send(Order::Duplicate(reply)));
        self.spawn(
            JobPurpose::Duplicating,
            Some(id),
            |_| copy(),
            move |workspace, world| {
                let saved = Some(world.history().last_epoch()).filter(|_| !is_unsaved);
                let Some(tab) = workspace.add_tab(world, FileState { notes, saved, ..FileState::default() }) else {
                    return;
                };
                tab.view = view;
                tab.modes = modes;
                if is_edited {
                    tab.mark_edited();
                }
                let copy = tab.id;
                workspace.move_tab(copy, workspace.place_of(id).unwrap_or(0) + 1);
                if beside && workspace.pair.is_none() {
                    workspace.pair = Some(TabPair { tabs: [id, copy], is_in_step: false, lockstep: None });
                }
            },
        );
    }

    /// Shows the active tab beside its neighbour, or beside a copy of itself if it has none.
    pub(super) fn toggle_side_by_side(&mut self) {
        if self.pair.is_some() {
            return self.unpair();
        }
        if self.tabs.len() == 1 {
            return self.duplicate_tab(true);
        }
        let right = self.place_of(self.active).unwrap_or(0).max(1);
        self.pair =
            Some(TabPair { tabs: [self.tabs[right - 1].id, self.tabs[right].id], is_in_step: false, lockstep: None });
    }

    fn unpair(&mut self) {
        let active = self.active;
        for id in self.pair.take().into_iter().flat_map(|pair| pair.tabs).filter(|&id| id != active) {
            if let Some(tab) = self.find_mut(id) {
                tab.set_running(false);
            }
        }
    }

    pub(super) fn toggle_in_step(&mut self) {
        let runs = self.is_running();
        if let Some(pair) = &mut self.pair {
            pair.is_in_step = !pair.is_in_step;
            pair.lockstep = None;
        }
        self.set_running(runs);
    }

    /// Returns the active tab, and the other one if they are in step.
    pub(super) fn tabs_in_step(&mut self) -> impl Iterator<Item = &mut Tab> {
        let ids = if self.is_in_step() { self.shown() } else { vec![self.active] };
        self.tabs.iter_mut().filter(move |tab| ids.contains(&tab.id))
    }

    pub(super) fn set_running(&mut self, runs: bool) {
        let is_in_step = self.is_in_step();
        for tab in self.tabs_in_step() {
            tab.set_running(runs && !is_in_step);
        }
        if let Some(pair) = self.pair.as_mut().filter(|_| is_in_step) {
            pair.lockstep = runs.then(Lockstep::start);
        }
    }

    /// Closes a tab, or else the window, as soon as nothing would be lost.
    pub(super) fn request_close(&mut self, tab: Option<TabId>) {
        self.closing = Some(Closing { tab, discarded: Vec::new(), to_save: Vec::new(), has_listed_tabs: false });
        self.continue_closing();
    }

    pub(super) fn continue_closing(&mut self) {
        // The question about recovery files does not delay closing, because those files stay on disk.
        let is_about_tabs =
            |question: &Question| question.tab().is_some() || matches!(question, Question::DiscardAll(_));
        if self.is_saving() || self.questions.iter().any(is_about_tabs) {
            return;
        }
        let Some(mut closing) = self.closing.take() else { return };
        let has_unsaved_work = |tab: &&Tab| {
            let is_only_for_practice = tab.is_practice && tab.file.path.is_none();
            closing.tab.is_none_or(|id| id == tab.id)
                && tab.is_unsaved()
                && !is_only_for_practice
                && !closing.discarded.contains(&(tab.id, tab.change_count()))
        };
        let unsaved: Vec<_> = self.tabs.iter().filter(has_unsaved_work).map(|tab| (tab.id, tab.file.name())).collect();
        match (unsaved.first().map(|(id, _)| *id), closing.tab) {
            (Some(_), _) if unsaved.len() > 1 && !closing.has_listed_tabs => {
                self.questions.push_front(Question::DiscardAll(unsaved));
                self.closing = Some(Closing { has_listed_tabs: true, ..closing });
            }
            (Some(id), _) => {
                self.show_tab(id);
                let is_to_be_saved = closing.to_save.contains(&id);
                closing.to_save.retain(|&other| other != id);
                self.closing = Some(closing);
                if is_to_be_saved {
                    self.save(id);
                } else {
                    self.questions.push_front(Question::Discard(id));
                }
            }
            (None, Some(id)) => self.close_tab(id),
            (None, None) if !self.is_search_safe_to_drop() => self.closing = Some(closing),
            (None, None) => {
                self.remember_session();
                self.cancel_work();
                for tab in &mut self.tabs {
                    tab.autosave.discard();
                }
                self.recovery_folder = None;
                self.host.must_quit = true;
            }
        }
    }

    fn close_tab(&mut self, id: TabId) {
        if self.tabs.len() == 1 && self.active == id {
            self.add_blank_tab();
            self.tab_mut().is_placeholder = true;
        }
        if self.tabs.len() > 1 {
            self.remove_tab(id);
        }
    }

    /// Removes a tab without asking. It must not be the only one.
    pub(super) fn remove_tab(&mut self, id: TabId) {
        let Some(place) = self.place_of(id) else { return };
        if self.active == id {
            let neighbour = self.tabs.get(place + 1).unwrap_or_else(|| &self.tabs[place.saturating_sub(1)]).id;
            self.show_tab(self.shown().into_iter().find(|&other| other != id).unwrap_or(neighbour));
        }
        if self.shown().contains(&id) {
            self.unpair();
        }
        self.jobs.cancel(|job| job.tab == Some(id));
        self.questions.retain(|question| question.tab() != Some(id));
        self.tabs.remove(place).autosave.discard();
    }
}
