//! Applies the user's own set-up: the last session at the start, and the rule and the speed of a new tab.

use super::state::Workspace;
use crate::Rule;
use crate::editor::jobs::JobPurpose;
use crate::editor::session::{SavedTab, Session};
use crate::editor::source::Source;
use crate::editor::tab::{CameraMove, Tab};
use crate::files;
use crate::format::Document;

impl Workspace {
    /// Records the session in the settings. This is done only at the end, because the views change in every frame.
    pub(super) fn remember_session(&mut self) {
        if !self.settings.reopens_files {
            self.settings.session = Session::default();
            return;
        }
        if self.restored_tabs.is_some() {
            return;
        }
        let saved = |tab: &Tab| {
            // TOML holds only Unicode.
            let path = std::path::absolute(tab.file.path.as_ref()?).ok().filter(|path| path.to_str().is_some())?;
            let view = tab.view.camera.viewpoint(self.host.display_scale);
            let view = if let Some(CameraMove::View(next)) = &tab.view.next_camera_move { next.clone() } else { view };
            Some(SavedTab::new(path, tab.id == self.active, tab.modes.speed, view))
        };
        // A tab that has never been shown has no view yet.
        let has_view = |tab: &&Tab| !matches!(tab.view.next_camera_move, Some(CameraMove::Whole(_)));
        self.settings.session = Session {
            tool: self.toolbox.tool,
            side_panel: self.host.side_panel.into(),
            speed: self.tab().modes.speed.spelling(),
            tabs: self.tabs.iter().filter(has_view).filter_map(saved).collect(),
        };
    }

    /// Restores the last session. Its files and speed apply only if the user has not named their own.
    pub(super) fn restore_session(&mut self, is_opening: bool, has_named_speed: bool) {
        let session = self.settings.reopens_files.then(|| self.settings.session.clone());
        if let Some(session) = &session {
            self.toolbox.tool = session.tool;
        }
        if !is_opening {
            return;
        }
        let speed = session.iter().map(|session| &session.speed).chain([&self.settings.new_tab_speed]);
        let speed = speed.filter_map(|speed| speed.parse().ok()).next();
        if let Some(speed) = speed.filter(|_| !has_named_speed) {
            self.tab_mut().modes.speed = speed;
        }
        if let Some(session) = session {
            self.to_open.extend(self.settings.open_files.iter().cloned().map(Source::File));
            self.restored_tabs = Some(session.tabs);
        }
    }

    /// Once the last session's files are open, this gives each its view and speed, and shows the one that was active.
    pub(super) fn restore_tabs(&mut self) {
        let is_done = self.to_open.is_empty() && !self.jobs.has(JobPurpose::Opening, None);
        for saved in self.restored_tabs.take_if(|_| is_done).unwrap_or_default() {
            let has_file =
                |tab: &&mut Tab| tab.file.path.as_ref().is_some_and(|own| files::is_same_file(own, &saved.path));
            let Some(tab) = self.tabs.iter_mut().find(has_file) else { continue };
            tab.modes.speed = saved.speed.parse().unwrap_or(tab.modes.speed);
            if let Some(view) = saved.view() {
                tab.jump_to(view);
            }
            if saved.is_active {
                let id = tab.id;
                self.show_tab(id);
            }
        }
    }

    /// Opens an empty plane, with the rule and the speed from the settings or else those of the active tab.
    pub(super) fn add_blank_tab(&mut self) {
        let present = self.tab().frame.rule.on_the_plane();
        let rule = match self.settings.new_tab_rule.trim() {
            "" => present,
            typed => Rule::find(typed, &self.rule_source()).unwrap_or_else(|cause| {
                self.notices.show_error(format!("the rule for new tabs cannot be used: {cause}"));
                present
            }),
        };
        let speed = self.settings.new_tab_speed.trim().parse();
        if let Some(tab) = self.open_in_new_tab(Document::new(Default::default(), rule).into()) {
            tab.modes.speed = speed.unwrap_or(tab.modes.speed);
        }
    }
}
