//! Evaluates soups on the CPU and the GPU together.
//!
//! A thread that finds the GPU free gives it the next batch, and collects the one before. It then runs the soups that
//! the GPU could not finish, while another thread uses the GPU. So the processor and the card are both kept busy.

use super::error::SearchError;
use super::gpu_counter::{GpuBatch, GpuCounter};
use super::haul::{self, Growth, Haul, Plan};
use super::partial_results::PartialResults;
use super::soup_runner::{SoupOutcome, SoupRunner};
use crate::engine::{self, Result, SimulationError};
use crate::runner::{self, CandidateQueue, Evaluator};
use crate::sync::lock;
use crate::{EngineKind, Options, Progress, text};
use std::fmt::Write;
use std::ops::Range;
use std::sync::Mutex;
use std::time::{Duration, Instant};

/// How long a batch on the CPU should take.
const CPU_BATCH_TIME: Duration = Duration::from_millis(20);
/// The GPU is opened only once the search has run for this long, because a shorter search would not gain from it.
const GPU_DELAY: Duration = Duration::from_secs(1);
/// A rule is judged to be explosive only after this many soups.
const MIN_SOUPS_TO_JUDGE_RULE: u64 = 16;

enum GpuState {
    Untried,
    Ready(Box<GpuCounter>),
    Unavailable,
}

/// What the threads of a soup search share.
struct Shared<'a> {
    plan: Plan,
    options: &'a Options,
    gpu: Mutex<GpuState>,
    start: Instant,
    /// The seconds that earlier searches have spent on the haul.
    earlier_seconds: f64,
}

/// Adds the soups of `wanted` that the haul lacks, and calls `tick` a few times a second. Cancelling is not an
/// error. However the search ends, the haul holds every batch that was finished.
pub(crate) fn run(
    haul: &Mutex<Haul>,
    wanted: Range<u64>,
    options: &Options,
    progress: &Progress,
    mut tick: impl FnMut(),
) -> Result<(), SearchError> {
    let gpu = match options.engine {
        None | Some(EngineKind::Gpu) => GpuState::Untried,
        Some(EngineKind::Cpu) => GpuState::Unavailable,
        Some(engine) => return Err(SearchError::UnsuitableEngine(engine)),
    };
    let plan = lock(haul).plan.clone();
    let earlier_seconds = lock(haul).seconds;
    let shared = Shared { plan, options, gpu: Mutex::new(gpu), start: Instant::now(), earlier_seconds };
    let candidates = CandidateQueue::new(lock(haul).missing(wanted.clone()));
    let report_and_tick = || {
        let missing: u64 = lock(haul).missing(wanted.clone()).iter().map(|range| range.end - range.start).sum();
        progress.report(1.0 - missing as f64 / (wanted.end - wanted.start) as f64);
        tick();
    };
    let new_evaluator = |stop: &Progress| SoupEvaluator::new(&shared, stop);
    let outcome = runner::run(&candidates, new_evaluator, haul, options, progress, report_and_tick);
    Haul::measure_lifespans(haul, options, usize::MAX);
    outcome
}

impl Haul {
    /// Finds the exact lifespans of up to `max_soups` soups that may be among the longest-lived.
    pub(crate) fn measure_lifespans(haul: &Mutex<Self>, options: &Options, max_soups: usize) {
        let plan = lock(haul).plan.clone();
        for _ in 0..max_soups {
            let Some(soup) = lock(haul).take_unmeasured() else { break };
            if let Some(lifespan) = haul::measure_lifespan(&plan, soup, options) {
                lock(haul).add_lifespan(lifespan);
            }
        }
    }
}

struct SoupEvaluator<'a> {
    shared: &'a Shared<'a>,
    /// Stops all threads of the search.
    stop: Progress,
    soup_runner: SoupRunner,
    cpu_batch_size: u64,
    /// The CPU and the GPU number their species differently, so each has its own results.
    cpu_results: PartialResults,
    gpu_results: PartialResults,
}

impl Evaluator for SoupEvaluator<'_> {
    type Total = Haul;
    type Error = SearchError;

    fn evaluate_batch(&mut self, candidates: &CandidateQueue) -> Result<bool, SearchError> {
        let start = Instant::now();
        if let Some((soups, batch)) = self.try_gpu(candidates)? {
            self.finish_gpu_batch(soups, &batch)?;
            return Ok(true);
        }
        let Some(soups) = candidates.take(self.cpu_batch_size) else { return Ok(false) };
        // A small gap in an earlier search gives fewer soups than were asked for, and only those were timed.
        let size = soups.end - soups.start;
        self.run_on_cpu(soups.clone())?;
        self.cpu_results.mark_done(soups);
        self.cpu_batch_size = if start.elapsed() < CPU_BATCH_TIME { 2 * size } else { size.div_ceil(2) };
        Ok(true)
    }

    fn merge_into(&mut self, haul: &mut Haul) -> Result<(), SearchError> {
        self.gpu_results.merge_into(haul);
        self.cpu_results.merge_into(haul);
        haul.seconds = self.shared.earlier_seconds + self.shared.start.elapsed().as_secs_f64();
        let unresolved = haul.unresolved.len() as u64;
        let soups = haul.soups();
        if soups >= MIN_SOUPS_TO_JUDGE_RULE && 2 * unresolved > soups {
            return Err(SearchError::Explosive { unresolved, soups });
        }
        Ok(())
    }
}

impl<'a> SoupEvaluator<'a> {
    fn new(shared: &'a Shared<'a>, stop: &Progress) -> Self {
        Self {
            shared,
            stop: stop.clone(),
            soup_runner: SoupRunner::new(&shared.plan.rule, shared.options, stop),
            cpu_batch_size: 1,
            cpu_results: PartialResults::new(&shared.plan),
            gpu_results: PartialResults::new(&shared.plan),
        }
    }

    fn run_on_cpu(&mut self, soups: impl IntoIterator<Item = u64>) -> Result<()> {
        let plan = &self.shared.plan;
        let mut id = plan.root.clone();
        let mut cells = Vec::new();
        for soup in soups {
            id.truncate(plan.root.len());
            write!(id, "{soup}").ok();
            plan.form.write_soup(&id, &plan.rule, &mut cells);
            match self.soup_runner.run(&cells)? {
                SoupOutcome::Settled(age) => {
                    self.cpu_results.add_settled(soup, age);
                    for &index in &self.soup_runner.objects {
                        self.cpu_results.add_objects(soup, index, &self.soup_runner.catalogue.species[index], 1);
                    }
                }
                SoupOutcome::Grows { cells, period } => {
                    self.cpu_results.add_unresolved(soup, Some(Growth { cells, period }));
                }
                SoupOutcome::GivenUp => self.cpu_results.add_unresolved(soup, None),
            }
        }
        Ok(())
    }

    /// Records what the GPU has counted, and runs the soups that it could not finish on the CPU.
    fn finish_gpu_batch(&mut self, soups: Range<u64>, batch: &GpuBatch) -> Result<()> {
        let mut unfinished = Vec::new();
        for (soup, settled) in soups.clone().zip(batch.soups()) {
            let Some((age, counts)) = settled else {
                unfinished.push(soup);
                continue;
            };
            self.gpu_results.add_settled(soup, age);
            for (index, (species, &count)) in batch.species.iter().zip(counts).enumerate() {
                if count > 0 {
                    self.gpu_results.add_objects(soup, index, species, count.into());
                }
            }
        }
        self.run_on_cpu(unfinished)?;
        self.gpu_results.mark_done(soups);
        Ok(())
    }

    fn is_gpu_required(&self) -> bool {
        self.shared.options.engine == Some(EngineKind::Gpu)
    }

    /// Runs a batch on the GPU. Returns `None` if this thread should run its next batch on the CPU.
    fn try_gpu(&mut self, candidates: &CandidateQueue) -> Result<Option<(Range<u64>, GpuBatch)>> {
        let shared = self.shared;
        let mut gpu = if self.is_gpu_required() {
            lock(&shared.gpu)
        } else if candidates.is_empty() {
            // The device may still hold a batch, but it is not opened now.
            let gpu = lock(&shared.gpu);
            if matches!(*gpu, GpuState::Untried) {
                return Ok(None);
            }
            gpu
        } else if shared.start.elapsed() > GPU_DELAY
            && let Ok(gpu) = shared.gpu.try_lock()
        {
            gpu
        } else {
            return Ok(None);
        };
        if self.stop.is_cancelled() {
            return Err(SimulationError::Cancelled);
        }
        match self.run_on_gpu(&mut gpu, candidates) {
            Err(error) if self.is_gpu_required() || error == SimulationError::Cancelled => {
                // The search stops while the GPU is still locked, so that no other thread tries it again.
                self.stop.cancel();
                Err(error)
            }
            Err(error) => {
                log::warn!("the search goes on without the GPU: {}", text::printable(&error.to_string()));
                *gpu = GpuState::Unavailable;
                Ok(None)
            }
            outcome => outcome,
        }
    }

    fn run_on_gpu(
        &mut self,
        gpu: &mut GpuState,
        candidates: &CandidateQueue,
    ) -> Result<Option<(Range<u64>, GpuBatch)>> {
        let Shared { plan, options, .. } = self.shared;
        if matches!(gpu, GpuState::Untried) {
            *gpu = if self.is_gpu_required() || engine::gpu::has_card(options) {
                GpuState::Ready(Box::new(GpuCounter::new(plan, options, &mut self.soup_runner)?))
            } else {
                GpuState::Unavailable
            };
        }
        let GpuState::Ready(counter) = gpu else { return Ok(None) };
        counter.next_batch(plan, candidates, &mut self.soup_runner)
    }
}
