//! New tabs for files, and for work that a crash left behind.

use super::state::Workspace;
use crate::Progress;
use crate::editor::jobs::JobPurpose;
use crate::editor::pattern_folder::InstalledPatterns;
use crate::editor::question::Question;
use crate::editor::recovery::Recovery;
use crate::editor::source::{Found, Source};
use crate::editor::tab::{CameraMove, FileState, Tab};
use crate::editor::tab_id::TabId;
use crate::editor::{lexicon, pattern_folder};
use crate::files;
use crate::format::{FormatError, ReadOptions};
use crate::script::Language;
use crate::simulation::Start;
use std::path::Path;
use std::sync::Arc;

impl Workspace {
    /// Returns a closure with which a job makes its options for reading a file.
    pub(super) fn read_options_factory(&self) -> impl Fn(&Progress) -> ReadOptions + Send + use<> {
        // The whole memory limit is available, because the tabs that are shown now release their engines when the file
        // opens.
        let memory_limit = self.options.memory_limit;
        let rules = self.rules.clone();
        move |progress| ReadOptions {
            memory_limit,
            rules: rules.clone(),
            progress: progress.clone(),
            ..ReadOptions::default()
        }
    }

    pub(super) fn open_in_new_tab(&mut self, start: Start) -> Option<&mut Tab> {
        for warning in &start.warnings {
            self.notices.show_error(warning);
        }
        let world =
            start.simulation_without_engine(&self.options).map_err(|error| self.notices.show_error(error)).ok()?;
        let file = FileState::of(&start);
        if let Some(path) = &file.path {
            self.settings.note_recent(path);
        }
        let tab = self.add_tab(world, file)?;
        tab.view.next_camera_move = Some(CameraMove::Whole(start.seed.bounds()));
        tab.apply_view_from_notes();
        let id = tab.id;
        let ignored = tab.staging.ignored_commands_notice();
        if let Some(words) = ignored {
            self.notices.show(words);
        }
        self.find_mut(id)
    }

    fn tab_of(&self, path: &Path) -> Option<&Tab> {
        self.tabs.iter().find(|tab| tab.file.path.as_ref().is_some_and(|own| files::is_same_file(own, path)))
    }

    /// Starts reading the next pattern that waits to be opened, unless one is being read.
    pub(super) fn open_queued_patterns(&mut self) {
        // Nothing opens while a script runs, because a script knows only the tabs that existed when it began.
        while !self.jobs.has(JobPurpose::Opening, None)
            && self.scripts.running.is_none()
            && let Some(source) = self.to_open.pop_front()
        {
            if let Source::File(path) = &source
                && Language::of_path(path).is_some()
            {
                self.questions.push_back(Question::RunScript(path.clone()));
                continue;
            }
            if source.is_rule() {
                self.ask_to_install_rule(source);
                continue;
            }
            // A file that is open already is just shown, unless it has changed on disk. Then it gets a second tab.
            let unchanged_tab_of = |path| self.tab_of(path).filter(|tab| tab.file.stamp == files::FileStamp::of(path));
            if let Source::File(path) = &source
                && let Some(tab) = unchanged_tab_of(path)
            {
                self.show_tab(tab.id);
                continue;
            }
            let options = self.read_options_factory();
            let read = move |progress: &_| source.read(&options(progress));
            self.spawn(JobPurpose::Opening, None, read, |workspace, found| match found {
                Found::One(start) => {
                    if workspace.open_in_new_tab(*start).is_some_and(|tab| tab.staging.starts_running) {
                        workspace.set_running(true);
                    }
                }
                Found::Several(source, names) => {
                    workspace.questions.push_back(Question::Pick { source, names, is_for_pasting: false })
                }
            });
        }
    }

    /// Opens each recovery file in a tab, which goes on using that file.
    pub(super) fn recover(&mut self, files: Vec<Recovery>) {
        let options = self.read_options_factory();
        let read = move |progress: &_| {
            Ok(files.into_iter().map(|file| (file.read(&options(progress)), file)).collect::<Vec<_>>())
        };
        self.spawn(JobPurpose::Recovering, None, read, |workspace, found| {
            for (start, file) in found {
                match start {
                    Ok(start) => workspace.add_recovered(start, file),
                    Err(error @ (FormatError::Io(_) | FormatError::Cancelled)) => workspace.notices.show_error(
                        format!("a recovery file cannot be read, and will be offered again at the next start: {error}"),
                    ),
                    Err(error) => {
                        let fate =
                            file.set_aside().map(|aside| format!(". Its file was set aside as {}", aside.display()));
                        workspace
                            .notices
                            .show_error(format!("a recovery file is damaged: {error}{}", fate.unwrap_or_default()));
                    }
                }
            }
        });
    }

    fn add_recovered(&mut self, start: Start, file: Recovery) {
        let untouched = start.path.as_ref().and_then(|path| self.tab_of(path)).filter(|tab| !tab.is_edited());
        let untouched: Option<TabId> = untouched.map(|tab| tab.id);
        let Some(tab) = self.open_in_new_tab(start) else { return };
        tab.mark_edited();
        tab.file.saved = None;
        tab.autosave.file = Some(Arc::new(file));
        tab.autosave.written_epoch = Some(tab.frame.last_epoch);
        // A tab that shows the same file without edits is now a duplicate, and is closed. It is checked again, because
        // showing the new tab may have ended a stroke in it.
        if let Some(id) = untouched.filter(|&id| self.find(id).is_some_and(|tab| !tab.is_unsaved())) {
            self.remove_tab(id);
        }
    }

    pub(super) fn list_folders(&mut self) {
        self.library.folders.get_or_insert_default();
        let users_folders = self.settings.pattern_folders.clone();
        self.jobs.cancel(|job| job.purpose == JobPurpose::Listing);
        let list = |_: &_| Ok((pattern_folder::list_all(users_folders), lexicon::read()));
        self.spawn(JobPurpose::Listing, None, list, |workspace, (folders, terms)| {
            workspace.library = InstalledPatterns { folders: Some(folders), lexicon: terms.into() };
        });
    }

    pub(super) fn add_folder(&mut self, folder: &Path) {
        match std::path::absolute(folder).ok().filter(|folder| folder.is_dir() && folder.to_str().is_some()) {
            Some(folder) if self.settings.pattern_folders.contains(&folder) => {}
            Some(folder) => self.settings.pattern_folders.push(folder),
            None => self.notices.show_error(format!("{} is not a folder that can be added", folder.display())),
        }
        self.list_folders();
    }
}
