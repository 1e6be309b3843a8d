//! The jobs that work on a copy of a world: analysis and the benchmark.

use super::state::Workspace;
use crate::analysis::{self, Search};
use crate::benchmark::{Benchmark, BenchmarkRequest};
use crate::editor::jobs::JobPurpose;

use crate::editor::tab_id::TabId;

use crate::sync::lock;
use crate::{Options, Progress, construction, files};
use std::path::PathBuf;
use std::sync::Arc;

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

    pub(super) fn benchmark(&mut self, request: BenchmarkRequest) {
        // A running world would slow the benchmark down.
        self.set_running(false);
        for tab in &mut self.tabs {
            tab.set_running(false);
        }
        if let Some(search) = &self.search {
            search.stop();
        }
        self.report = Arc::default();
        let options = Options { is_interactive: false, works_in_background: false, ..self.job_options() };
        let benchmark = Benchmark { reports_pictures: true, ..Benchmark::quick(request.side, options) };
        let findings = self.report.clone();
        let waker = self.jobs.waker.clone();
        let measure = move |progress: &_| {
            let report = |finding| {
                lock(&findings).add(finding);
                waker();
            };
            if request.checks_kernels {
                Ok(benchmark.run_in_full(false, progress, report)?)
            } else {
                Ok(benchmark.run(progress, report)?)
            }
        };
        self.attempt(JobPurpose::Measuring, None, measure, |workspace, outcome| {
            let mut report = lock(&workspace.report);
            report.is_complete = true;
            if let Err(failure) = outcome {
                report.faults.push(failure.to_string());
            }
        });
    }

    /// Returns the share of the benchmark that is done, while it runs.
    pub(crate) fn benchmark_progress(&self) -> Option<f32> {
        let mut jobs = self.jobs.all().iter();
        let job = jobs.find(|job| job.purpose == JobPurpose::Measuring && !job.progress.is_cancelled())?;
        Some(job.progress.fraction())
    }

    /// Returns the longest side that a benchmark's grid can have.
    pub(crate) fn largest_benchmark_side(&self) -> u32 {
        Benchmark::largest_side(&self.options)
    }
}
