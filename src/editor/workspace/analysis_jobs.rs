//! The jobs that work on a copy of a world: analysis, export, a search and the benchmark.

use super::state::Workspace;
use crate::analysis::{self, Search};
use crate::benchmark::Benchmark;
use crate::editor::file_dialog::{Extent, PictureRequest};
use crate::editor::jobs::JobPurpose;
use crate::editor::soup_search::SoupSearch;
use crate::editor::tab::Tab;
use crate::editor::tab_id::TabId;
use crate::engine::Picture;
use crate::format::hashsoup::SoupForm;
use crate::render::afterglow::Afterglow;
use crate::render::export::Export;
use crate::render::looping;
use crate::render::overlay::Extras;
use crate::search::Plan;
use crate::sync::lock;
use crate::{Options, Progress, Simulation, files, text};
use std::path::PathBuf;
use std::sync::Arc;

impl Workspace {
    /// A job chooses its own engine.
    pub(super) fn job_options(&self) -> Options {
        Options { engine: None, ..self.options.clone() }
    }

    pub(super) fn identify(&mut self) {
        let (options, selection) = (self.job_options(), self.tab().view.selection.clone());
        let snapshot = self.tab_mut().snapshot(selection);
        let identify = move |progress: &Progress| {
            let (document, search) =
                (snapshot()?.document, Search { options, progress: progress.clone(), ..Search::default() });
            Ok((document.generation.clone(), analysis::identify(&document, &search)?))
        };
        self.spawn_for_tab(JobPurpose::Identifying, identify, |tab, found| tab.findings.identity = Some(found));
    }

    pub(super) fn census(&mut self) {
        let (options, selection) = (self.job_options(), self.tab().view.selection.clone());
        let snapshot = self.tab_mut().snapshot(selection);
        let count = move |progress: &_| {
            let document = snapshot()?.document;
            let census = analysis::census(&document, &Search::for_soup(&document, &options, progress))?;
            Ok((document.generation, census))
        };
        self.spawn_for_tab(JobPurpose::Counting, count, |tab, found| {
            (tab.findings.census, tab.findings.sought) = (Some(found), None);
        });
    }

    /// It goes on from where it was stopped, unless the rule or the symmetry has changed.
    pub(super) fn start_search(&mut self, form: SoupForm) {
        let plan = match Plan::new(&self.tab().frame.rule.on_the_plane(), form, None) {
            Ok(plan) => plan,
            Err(cause) => return self.notices.fail(cause),
        };
        self.search.take_if(|search| {
            let earlier = &search.haul().plan;
            (&earlier.rule, earlier.form) != (&plan.rule, plan.form)
        });
        let (options, waker) = (self.job_options(), self.jobs.waker.clone());
        if let Err(error) = self.search.get_or_insert_with(|| SoupSearch::new(plan)).start(options, waker) {
            self.notices.fail(format!("cannot start a thread: {error}"));
        }
    }

    pub(super) fn export_graph(&mut self, id: TabId, path: PathBuf) {
        let Some(graph) = self.find(id).map(|tab| tab.worker.graph().clone()) else { return };
        let write = move |_: &_| {
            files::write_atomically(&path, |file| graph.write_csv(file))
                .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
            Ok(format!("wrote {}", path.display()))
        };
        self.spawn(JobPurpose::SavingGraph, None, write, |workspace, words| workspace.notices.tell(words));
    }

    pub(super) fn export(&mut self, id: TabId, request: &PictureRequest, path: PathBuf) {
        let (theme, options) = (self.theme(), self.job_options());
        let Some(tab) = self.find_mut(id) else { return };
        let region = match request.extent {
            Extent::Everything => None,
            Extent::View => tab.frame.rule.topology().clip(&tab.view.camera.visible(0.0)),
            Extent::Selection => tab.view.selection.clone(),
        };
        let afterglow = match &tab.frame.picture {
            Some(Picture::Memory(raster)) if theme.glows() && tab.frame.glow.len() == raster.values.len() => {
                Afterglow::resumed(theme, raster, &tab.frame.generation, &tab.frame.glow)
            }
            _ => Afterglow::default(),
        };
        let PictureRequest { cell_size, frames, every, rate, has_grid_lines, explains, .. } = *request;
        let labels = if request.has_labels { tab.staging.labels.clone() } else { Vec::new() };
        let mut export = Export {
            path: path.clone(),
            theme,
            cell_size,
            region,
            frames,
            every: every.into(),
            rate,
            lead_in: 0,
            afterglow,
            extras: Extras { has_grid_lines, explains, labels, age: tab.age() },
            drift: (0, 0),
        };
        let (finds_period, snapshot) = (request.finds_period && request.is_animated, tab.snapshot(None));
        let write = move |progress: &_| {
            let failed = |error: &dyn std::error::Error| format!("cannot write {}: {error}", path.display());
            let mut world = Simulation::new(&snapshot()?.document, &options).map_err(|error| failed(&error))?;
            let about =
                match finds_period.then(|| looping::find(&mut world, export.region.as_ref(), progress)).transpose()? {
                    None => String::new(),
                    Some(None) => ". It does not repeat soon, so the loop jumps".into(),
                    Some(Some(cycle)) => {
                        export.loop_over(cycle, &mut world, progress)?;
                        format!(": period {} from generation {}", cycle.period, text::grouped(world.generation()))
                    }
                };
            let (width, height) = export.write(&mut world, progress).map_err(|error| failed(&error))?;
            Ok(format!("wrote {}, {width} by {height} pixels{about}", path.display()))
        };
        self.spawn(JobPurpose::Exporting, Some(id), write, |workspace, words| workspace.notices.tell(words));
    }

    pub(super) fn benchmark(&mut self) {
        // A running world would take from the very speed that is measured.
        self.set_running(false);
        self.tabs.iter_mut().for_each(|tab: &mut Tab| tab.set_running(false));
        self.search.iter().for_each(SoupSearch::stop);
        self.report = Arc::default();
        let benchmark =
            Benchmark::sweep(Options { is_interactive: false, works_in_background: false, ..self.job_options() });
        let (found, waker) = (self.report.clone(), self.jobs.waker.clone());
        let measure = move |progress: &_| {
            let report = |finding| {
                lock(&found).add(finding);
                waker();
            };
            Ok(benchmark.run_in_full(false, progress, report)?)
        };
        self.spawn(JobPurpose::Measuring, None, measure, |workspace, ()| match workspace.report().faults.first() {
            Some(fault) => workspace.notices.fail(format!("the benchmark found a fault: {fault}")),
            None => workspace.notices.tell("the benchmark is done, and the engines reached the same cells"),
        });
    }
}
