//! Starts, resumes, saves and opens soup searches.
//!
//! Every search writes its results to a file of its own. So another search or the end of the program only has to wait
//! for that, and asks a question only if the file could not be written.

use super::state::Workspace;
use crate::Options;
use crate::editor::jobs::JobPurpose;
use crate::editor::question::Question;
use crate::editor::soup_search::{NextSearch, SoupSearch};
use crate::format::hashsoup::SoupForm;
use crate::search::{Haul, Plan};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::SystemTime;

/// This tells apart the searches that start in the same second. The earlier one may not have written its file yet.
static SEARCHES_STARTED: AtomicU64 = AtomicU64::new(0);

impl Workspace {
    /// Returns a path for a new search, named after its rule, its symmetry and the time. The process's id keeps two windows apart.
    fn new_search_path(&self, plan: &Plan) -> Option<PathBuf> {
        let folder = self.search_folder.as_ref()?;
        let time = humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(':', "");
        let number = SEARCHES_STARTED.fetch_add(1, Relaxed) + 1;
        let rule: String = plan.rule.to_string().chars().filter(char::is_ascii_alphanumeric).take(20).collect();
        Some(folder.join(format!("{rule}-{}-{time}-{}-{number}.json", plan.form, std::process::id())))
    }

    pub(super) fn start_search(&mut self, form: SoupForm) {
        let root = Some(self.settings.search_root.trim()).filter(|root| !root.is_empty()).map(String::from);
        match Plan::new(&self.tab().frame.rule.on_the_plane(), form, root) {
            Ok(plan) => {
                let path = self.new_search_path(&plan);
                let search = SoupSearch::new(Haul::new(plan), 0..u64::MAX, path);
                self.next_search = Some(NextSearch { search, starts: true });
                self.change_search();
            }
            Err(cause) => self.notices.show_error(cause),
        }
    }

    pub(super) fn resume_search(&mut self) {
        let threads = Some(self.settings.search_threads).filter(|&threads| threads > 0).or(self.options.threads);
        let options = Options { threads, ..self.job_options() };
        if let Some(Err(error)) = self.search.as_mut().map(|search| search.start(options, self.jobs.waker.clone())) {
            self.notices.show_error(format!("cannot start a thread: {error}"));
        }
    }

    pub(super) fn open_search(&mut self, path: PathBuf) {
        let is_open = |search: &SoupSearch| search.path().is_some_and(|own| crate::files::is_same_file(&own, &path));
        // The file of a search with newer results is out of date.
        if self.search.as_ref().is_some_and(|search| is_open(search) && !(search.is_idle() && search.is_saved())) {
            return;
        }
        self.spawn(
            JobPurpose::OpeningSearch,
            None,
            move |_| SoupSearch::open(&path),
            |workspace, search| workspace.next_search = Some(NextSearch { search, starts: false }),
        );
    }

    pub(super) fn save_search_as(&mut self, path: PathBuf) {
        let Some(results) = self.search.as_ref().map(|search| search.results.clone()) else { return };
        let save = move |_: &_| results.save(Some(path.clone())).map(|()| path);
        self.spawn_with_outcome(JobPurpose::Saving, None, save, |workspace, outcome| match outcome {
            Ok(path) => {
                workspace.settings.note_recent_search(&path);
                workspace.notices.show(format!("saved {}", path.display()));
            }
            Err(failure) => {
                workspace.cancel_leaving();
                workspace.notices.show_error(failure);
            }
        });
    }

    /// Gives up closing a tab or the window, and changing to another search.
    pub(super) fn cancel_leaving(&mut self) {
        self.closing = None;
        self.next_search = None;
    }

    /// Returns whether the search can be dropped without a loss. Otherwise it stops the search, which saves it, or asks
    /// what to do if that has failed.
    pub(super) fn is_search_safe_to_drop(&mut self) -> bool {
        let Some(search) = &self.search else { return true };
        search.stop();
        if !search.is_idle() || self.is_saving() || !self.questions.is_empty() && !search.is_saved() {
            return false;
        }
        if !search.is_saved() {
            self.questions.push_front(Question::DiscardSearch(search.haul().soups()));
        }
        search.is_saved()
    }

    fn change_search(&mut self) {
        if self.next_search.is_none() || !self.is_search_safe_to_drop() {
            return;
        }
        let Some(NextSearch { search, starts }) = self.next_search.take() else { return };
        if let Some(path) =
            self.search.take().and_then(|earlier| earlier.path()).filter(|path| Some(path) != search.path().as_ref())
        {
            self.notices.show(format!("the earlier search is kept in {}", path.display()));
        }
        if let Some(path) = search.path() {
            self.settings.note_recent_search(&path);
        }
        self.search = Some(search);
        if starts {
            self.resume_search();
        }
    }

    pub(super) fn watch_search(&mut self) {
        if let Some(search) = &mut self.search {
            if let Some(Err(failure)) = search.take_outcome() {
                self.notices.show_error(failure);
            }
            if let Some(path) = search.path() {
                self.settings.note_recent_search(&path);
            }
        }
        self.change_search();
    }
}
