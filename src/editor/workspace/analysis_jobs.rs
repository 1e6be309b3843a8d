//! The jobs that work on a copy of a world, to identify it or count its objects.

use super::state::Workspace;
use crate::analysis::{self, Search};
use crate::editor::jobs::JobPurpose;

use crate::editor::tab_id::TabId;

use crate::{Options, Progress, construction, files};
use std::path::PathBuf;

impl Workspace {
    /// Returns the options for a job, which chooses its own engine.
    pub(super) fn job_options(&self) -> Options {
        Options { engine: None, ..self.options.clone() }
    }

    pub(super) fn identify(&mut self) {
        let options = self.job_options();
        let selection = self.tab().view.selection.clone();
        let snapshot = self.tab_mut().snapshot_of(selection);
        let identify = move |progress: &Progress| {
            let document = snapshot()?.document;
            let search = Search { options, progress: progress.clone(), ..Search::default() };
            Ok((document.generation.clone(), analysis::identify(&document, &search)?))
        };
        self.spawn_for_tab(JobPurpose::Identifying, identify, |tab, found| tab.findings.identity = Some(found));
    }

    /// Counts the objects as they are if `is_immediate`, and otherwise those that are left in the end.
    pub(super) fn census(&mut self, is_immediate: bool) {
        if is_immediate {
            self.set_running(false);
        }
        let options = self.job_options();
        let selection = self.tab().view.selection.clone();
        let snapshot = self.tab_mut().snapshot_of(selection);
        let count = move |progress: &_| {
            let document = snapshot()?.document;
            let census = if is_immediate {
                construction::count_objects(&document, progress)?
            } else {
                analysis::census(&document, &Search::for_soup(&document, &options, progress))?
            };
            Ok((document.generation, census))
        };
        self.spawn_for_tab(JobPurpose::Counting, count, move |tab, found| {
            tab.findings.is_census_immediate = is_immediate;
            tab.findings.census = Some(found);
            tab.findings.sought = None;
        });
    }

    pub(super) fn export_graph(&mut self, id: TabId, path: PathBuf) {
        let Some(graph) = self.find(id).map(|tab| tab.worker.graph().clone()) else { return };
        let write = move |_: &_| {
            files::write_atomically(&path, |file| graph.write_csv(file))
                .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
            Ok(format!("wrote {}", path.display()))
        };
        self.spawn(JobPurpose::SavingGraph, None, write, |workspace, words| workspace.notices.show(words));
    }
}
