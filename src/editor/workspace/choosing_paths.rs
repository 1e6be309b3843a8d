//! Asks the user for a path, and uses it for its purpose.

use super::state::Workspace;
use crate::editor::file_dialog::{self, MIN_TIME_TO_CANCEL, Purpose};
use crate::editor::jobs::JobPurpose;
use crate::editor::notices::NoticeKind;
use crate::editor::question::{Expected, Question, SaveRequest};
use crate::editor::source::Source;
use crate::editor::tab_id::TabId;
use std::path::PathBuf;
use std::time::Instant;

impl Workspace {
    fn suggested_path(&self, id: TabId, purpose: &Purpose) -> PathBuf {
        let file = self.find(id).map(|tab| &tab.file);
        let known = file.and_then(|file| file.path.as_ref()).or(self.settings.recent_files.first());
        let folder = known.and_then(|path| Some(std::path::absolute(path).ok()?.parent()?.to_owned()));
        let name = if *purpose == Purpose::SaveSearch {
            "search".into()
        } else {
            file.map(|file| file.name()).unwrap_or_default()
        };
        let stem: String =
            name.chars().take_while(|&c| c != '.').filter(|c| c.is_alphanumeric() || " -_'".contains(*c)).collect();
        let name = purpose.extensions().first().map_or(String::new(), |extension| format!("{stem}.{extension}"));
        folder.or(std::env::current_dir().ok()).unwrap_or_default().join(name)
    }

    pub(super) fn choose_path(&mut self, id: TabId, purpose: Purpose) {
        let suggestion = self.suggested_path(id, &purpose);
        if !self.host.has_file_dialogs {
            return self.questions.push_back(Question::Path(id, purpose, suggestion.to_string_lossy().into()));
        }
        if self.jobs.has(JobPurpose::ChoosingPath, None) {
            return;
        }
        let blank = self.host.blank_dialog.clone();
        let ask = move |_: &_| {
            let start = Instant::now();
            let chosen =
                std::panic::catch_unwind(|| file_dialog::ask_system(blank, &purpose, &suggestion)).ok().flatten();
            Ok((purpose, chosen, start.elapsed()))
        };
        self.spawn(JobPurpose::ChoosingPath, None, ask, move |workspace, (purpose, chosen, took)| match chosen {
            Some(path) => workspace.use_path(id, purpose, path, true),
            None if took < MIN_TIME_TO_CANCEL => {
                workspace.host.has_file_dialogs = false;
                workspace.choose_path(id, purpose);
            }
            None => workspace.give_up_path(&purpose),
        });
    }

    pub(super) fn use_path(&mut self, id: TabId, purpose: Purpose, mut path: PathBuf, mut may_overwrite: bool) {
        if let Some(extension) = purpose.extensions().first().filter(|_| path.extension().is_none()) {
            path.set_extension(extension);
            may_overwrite = false;
        }
        match purpose {
            Purpose::Open => self.to_open.push_back(Source::File(path)),
            Purpose::Folder => self.add_folder(&path),
            Purpose::Script => self.run_script_file(&path),
            Purpose::OpenSearch => self.open_search(path),
            _ if self.find(id).is_none() => self.notices.show_error("that tab has been closed, so nothing was written"),
            _ if let Err(cause) = purpose.check(&path) => {
                self.notices.add(format!("cannot save {}: {cause}", path.display()), NoticeKind::FailedSave);
                match self.host.has_file_dialogs {
                    true => self.cancel_leaving(),
                    false => self.questions.push_front(Question::Path(id, purpose, path.to_string_lossy().into())),
                }
            }
            _ if !may_overwrite && path.exists() => self.questions.push_front(Question::Overwrite(id, purpose, path)),
            Purpose::Save => {
                let expected = if may_overwrite { Expected::Anything } else { Expected::NoFile };
                self.save_as(id, SaveRequest { path, expected, may_lose: false });
            }
            Purpose::Picture(request) => self.export(id, &request, path),
            Purpose::Recording => self.save_recording(path),
            Purpose::SaveSearch => self.save_search_as(path),
            Purpose::Csv => self.export_graph(id, path),
        }
    }

    /// The user has closed a dialog without choosing a path.
    pub(super) fn give_up_path(&mut self, purpose: &Purpose) {
        self.cancel_leaving();
        if matches!(purpose, Purpose::Recording) {
            self.notices.show("the recording is not lost. File > Save the last recording saves it");
        }
    }
}
