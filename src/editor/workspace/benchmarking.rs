//! Runs the benchmark as a job.

use super::state::Workspace;
use crate::Options;
use crate::benchmark::{Benchmark, BenchmarkRequest};
use crate::editor::jobs::JobPurpose;
use crate::sync::lock;
use std::sync::Arc;

impl Workspace {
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
        self.spawn_with_outcome(JobPurpose::Measuring, None, measure, |workspace, outcome| {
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
