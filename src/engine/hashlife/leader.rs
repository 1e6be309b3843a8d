//! Runs one step on as many threads as it can keep busy.

use super::leaves::Id;
use super::shared_step::{SharedStep, Storage};
use super::short_results::ShortStep;
use super::stop::Stop;
use super::store::{MAX_WORKERS, Scratch};
use super::task::{ProgressRange, Task};
use super::worker::{Report, Worker};
use crate::engine::hints;
use crate::engine::threads::PoolSettings;
use crate::sync::thread_with_large_stack;
use std::sync::RwLock;
use std::time::{Duration, Instant};

/// A step that is over within this time would not gain from starting a thread.
const FIRST_HELPER_DELAY: Duration = Duration::from_millis(if cfg!(test) { 0 } else { 1 });
/// A step that takes longer than this logs how busy it kept the threads.
const MIN_LOGGED_TIME: Duration = Duration::from_millis(50);

/// What a step computes: the middle half of `root`, which is a square or a pair as the task says.
pub(super) struct StepRequest {
    pub root: Id,
    /// The square that has all of the root's live cells. The world keeps it if the step fails.
    pub merged_root: Id,
    pub task: Task,
    pub step: ShortStep,
}

/// Computes the goal on the calling thread and on helpers. There is a scratch for each thread, and more are added as
/// needed. All helpers have ended when this returns.
pub(super) fn run(
    storage: &RwLock<Storage>,
    scratches: &mut Vec<Scratch>,
    settings: PoolSettings,
    request: StepRequest,
    listener: &mut dyn FnMut(Report) -> Result<bool, Stop>,
) -> Result<Id, Stop> {
    let start = Instant::now();
    let workers = settings.threads.clamp(1, MAX_WORKERS);
    scratches.resize_with(workers.max(scratches.len()), Scratch::default);
    let (own_scratch, other_scratches) = scratches.split_at_mut(1);
    let shared = &SharedStep::new(storage, workers);
    let outcome = std::thread::scope(|scope| {
        let mut unstarted = (1..workers).zip(other_scratches);
        let mut helpers = Vec::new();
        let mut listen = |report: Report, storage: &Storage| {
            if start.elapsed() > FIRST_HELPER_DELAY
                && shared.has_offers()
                && let Some((number, scratch)) = unstarted.next()
            {
                storage.store.set_shared(true);
                let help = move || {
                    if settings.is_low_priority {
                        hints::lower_priority();
                    }
                    Worker::new(shared, number, scratch, None).help();
                };
                let builder = thread_with_large_stack("hashlife helper");
                match builder.spawn_scoped(scope, help) {
                    Ok(helper) => helpers.push(helper),
                    Err(error) => log::warn!("HashLife goes on with fewer threads: {error}"),
                }
            }
            listener(report)
        };
        let outcome = lead(Worker::new(shared, 0, &mut own_scratch[0], Some(&mut listen)), request);
        for helper in helpers {
            helper.thread().unpark();
        }
        outcome
    });
    Storage::read(storage).store.set_shared(false);
    let time = start.elapsed();
    if time > MIN_LOGGED_TIME {
        let busy = shared.busy_time().div_duration_f64(time);
        log::debug!("a step took {time:.3?}, and kept {busy:.2} of {workers} threads busy");
    }
    outcome
}

fn lead(mut leader: Worker, request: StepRequest) -> Result<Id, Stop> {
    // The last of these is replaced by its result.
    leader.pinned = vec![request.merged_root, request.root, request.root];
    leader.advance(2, request.task, request.step, ProgressRange::WHOLE)?;
    Ok(leader.pinned[2])
}
