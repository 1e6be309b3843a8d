//! The `hashlife` engine, which implements Gosper's algorithm on all cores.
//!
//! [`HashLife`] holds the [`Root`] of a quadtree. The [`store`] keeps each distinct square once, in an [`arena`],
//! together with its cached result, and the [`collector`] frees those that are no longer needed. The smallest squares
//! are [`leaves`], whose size depends on the rule.
//!
//! For each step, [`StepSizer`] chooses a power of two of generations, and [`MethodChooser`] chooses between plain
//! HashLife and [`streams`]. The root is padded with empty space, and the [`leader`] computes its middle half after
//! that many generations. Each thread that takes part is a [`worker`], and the recursion itself is in [`evolve`] and
//! [`short_steps`].

mod arena;
mod collector;
mod evolve;
mod leader;
mod leaves;
mod method;
mod parallel;
mod root;
mod shared_step;
mod short_results;
mod short_steps;
mod step_observer;
mod step_sizer;
mod stop;
mod store;
mod streams;
mod table;
mod task;
#[cfg(test)]
mod tests;
mod worker;

use super::error::{EngineError, EngineResult};
use super::interface::{Engine, Picture, Step, Survey};
use super::options::{Options, thread_count};
use super::simd;
use super::threads::PoolSettings;
use crate::pattern::tree;
use crate::pattern::{self, raster::View, walk::Quadtree};
use crate::rule::{Period, Transition};
use crate::{Pattern, Rule, text};
use collector::Collector;
use hashbrown::HashMap;
use leader::StepRequest;
use method::{Method, MethodChooser};
use num_bigint::BigUint;
use parallel::Threads;
use root::{Root, TreeBuilder, TreeReader};
use shared_step::Storage;
use short_results::ShortStep;
use std::sync::{PoisonError, RwLock, atomic};
use step_observer::StepObserver;
use step_sizer::StepSizer;
use stop::Stop;
use store::{Scratch, Store};
use task::{Task, TaskKind};

/// This limit on the root's level also limits the depth of the recursion.
const MAX_LEVEL: u32 = 1200;

/// The shortest step whose results are cached in the nodes has this many generations, under a rule with a circuit. Such
/// steps always start in phase 0, so the rule's period must divide this number.
const NODE_GENERATIONS: u64 = 8;

/// Shorter steps need less memory. But if more than 2 to this power of them were needed, the run would take too long to
/// finish.
const MAX_SHORT_STEPS_LOG: u64 = 8;

/// The system's allocator keeps some megabytes for each thread, so a low memory limit allows only one thread for each
/// so many bytes. The tests need many threads in little memory.
const BYTES_PER_THREAD: u64 = if cfg!(test) { 200 << 10 } else { 32 << 20 };

/// Returns the reason why this engine cannot run a rule, or `None` if it can.
pub(super) fn objection(rule: &Rule) -> Option<String> {
    if !rule.topology().is_plane() {
        return Some("runs only on the infinite plane".into());
    }
    match rule.transition() {
        Transition::Count(_) => Some("cannot run Larger than Life".into()),
        Transition::RangedCircuit(_) => Some("runs only rules that reach one cell".into()),
        Transition::Circuit if !rule.period().repeats_after(NODE_GENERATIONS) => {
            Some(format!("runs only rules whose period in time divides {NODE_GENERATIONS}"))
        }
        Transition::Circuit | Transition::Diagram(_) => None,
    }
}

pub(super) struct HashLife {
    storage: RwLock<Storage>,
    /// One for each thread that has taken part in a step. The first belongs to the calling thread.
    scratches: Vec<Scratch>,
    root: Root,
    period: Period,
    options: Options,
    step_sizer: StepSizer,
    /// This is `None` under a rule that StreamLife cannot run.
    method_chooser: Option<MethodChooser>,
    is_on_trial: bool,
    keeps_one_core_free: bool,
}

impl HashLife {
    pub(super) fn new(rule: &Rule, options: &Options) -> Self {
        let store = Store::new(rule, options.simd, options.memory_limit);
        Self {
            storage: RwLock::new(Storage { store, collector: Collector::new(options.memory_limit) }),
            scratches: vec![Scratch::default()],
            root: Root::default(),
            period: rule.period(),
            options: options.clone(),
            step_sizer: StepSizer::default(),
            method_chooser: streams::suits(rule).then(MethodChooser::default),
            is_on_trial: false,
            keeps_one_core_free: false,
        }
    }

    fn storage(&mut self) -> &mut Storage {
        self.storage.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    fn builder(&mut self) -> (TreeBuilder<'_>, &mut Root) {
        let Storage { store, collector } = self.storage.get_mut().unwrap_or_else(PoisonError::into_inner);
        (TreeBuilder { store, scratch: &mut self.scratches[0], ceiling: collector.ceiling }, &mut self.root)
    }

    fn reader(&mut self) -> TreeReader<'_> {
        let (builder, root) = self.builder();
        TreeReader { store: builder.store, root }
    }

    fn method(&self) -> Method {
        self.method_chooser.as_ref().map_or(Method::Plain, MethodChooser::method)
    }

    fn error_for(&self, stop: Stop) -> EngineError {
        match stop {
            Stop::Cancelled | Stop::Replanned | Stop::Ended => EngineError::Cancelled,
            Stop::OutOfMemory => EngineError::OutOfMemory(format!(
                "the pattern does not fit in the memory limit of {}",
                text::bytes(self.options.memory_limit)
            )),
        }
    }

    /// Decides how many threads the next step may use, and returns their settings.
    fn choose_threads(&mut self) -> PoolSettings {
        let all = PoolSettings { threads: thread_count(&self.options), is_low_priority: self.options.is_interactive };
        let free_cores = if self.is_on_trial { 1 } else { all.threads - usize::from(self.keeps_one_core_free) };
        let threads = free_cores.min((self.options.memory_limit / BYTES_PER_THREAD) as usize).max(1);
        // The pool has all threads, so it is used only if this engine may have them all.
        self.storage().store.threads =
            if threads == all.threads { Threads::of(&self.options.pool, all) } else { Threads::ONE };
        PoolSettings { threads, ..all }
    }

    /// Pads the root until the pattern lies in its middle quarter and the step is at most an eighth of its side. Then
    /// no cell can leave the middle half.
    fn pad_for(&mut self, length: u32) -> EngineResult<()> {
        let (mut builder, root) = self.builder();
        root.trim(&mut builder);
        if root.level.max(length + 1) + 2 > MAX_LEVEL {
            return Err(too_wide());
        }
        for _ in 0..(length + 3).saturating_sub(root.level).max(2) {
            root.pad(&mut builder);
        }
        Ok(())
    }

    fn request(&mut self, step: ShortStep) -> StepRequest {
        let uses_streams = self.method() == Method::Streams;
        let (mut builder, root) = self.builder();
        if uses_streams {
            builder.store.keep_motions(true);
        }
        // A pair has no result for fewer generations than a node's.
        if uses_streams && u32::from(step.length) >= NODE_GENERATIONS.ilog2() {
            let pair = builder.join(streams::pair_children(root.layers.unwrap_or([root.id, 0])));
            return StepRequest {
                root: pair,
                merged_root: root.id,
                task: Task { kind: TaskKind::Pairs, level: root.level },
                step,
            };
        }
        root.layers = None;
        StepRequest {
            root: root.id,
            merged_root: root.id,
            task: Task { kind: TaskKind::Squares, level: root.level },
            step,
        }
    }

    /// Tries to advance the padded root by `2^length` generations.
    fn try_step(&mut self, step: Step, length: u32) -> Result<(), Stop> {
        let request = self.request(ShortStep { length: length as u16, phase: step.phase as u16 });
        let kind = request.task.kind;
        let threads = self.choose_threads();
        self.storage().collector.collections = 0;
        let method = self.method();
        let mut observer =
            StepObserver::new(step, length, self.is_on_trial, &mut self.step_sizer, self.method_chooser.as_mut());
        let outcome =
            leader::run(&self.storage, &mut self.scratches, threads, request, &mut |report| observer.listen(report));
        observer.finish(&outcome);
        if self.method() != method {
            log::debug!("HashLife changes its method to {:?}", self.method());
        }
        let result = outcome?;
        let (mut builder, root) = self.builder();
        if kind == TaskKind::Pairs {
            let [first, second] = streams::layers_of(builder.store, result);
            root.narrow_to(builder.merged(first, second, &mut HashMap::new()), Some([first, second]));
        } else {
            root.narrow_to(result, None);
        }
        Ok(())
    }

    /// Prepares another attempt that needs less memory. Returns false if there is none.
    fn save_memory(&mut self, step: Step, length: u32) -> bool {
        if let Some(chooser) = self.method_chooser.as_mut().filter(|chooser| chooser.method() == Method::Streams) {
            chooser.give_up_streams();
            self.storage().store.keep_motions(false);
            return true;
        }
        let can_shorten =
            length > 0 && (step.is_watched || step.at_most.bits() <= u64::from(length) + MAX_SHORT_STEPS_LOG);
        if can_shorten {
            self.step_sizer.note_out_of_memory(length);
        }
        can_shorten
    }

    fn toggle_within_root(&mut self, change: &Pattern) -> Result<(), Stop> {
        self.choose_threads();
        let roots = [self.root.id];
        let Storage { store, collector } = self.storage();
        if collector.is_due(store) {
            collector.collections = 0;
            collector.collect(store, &roots)?;
        }
        let (mut builder, root) = self.builder();
        let change = change.square(&root.origin, root.level);
        root.id = builder.toggled(root.id, &change, root.level, &mut HashMap::new())?;
        Ok(())
    }
}

fn too_wide() -> EngineError {
    EngineError::PatternTooWide { engine: "hashlife", limit: format!("2^{MAX_LEVEL}") }
}

impl Engine for HashLife {
    fn bytes(&self) -> u64 {
        Storage::read(&self.storage).store.bytes()
    }

    fn device(&self) -> String {
        format!("{}, {}", simd::name(self.options.simd), text::counted(thread_count(&self.options), "thread"))
    }

    fn step(&mut self, step: Step) -> EngineResult<BigUint> {
        if self.root.id == 0 {
            return Ok(step.at_most.clone());
        }
        while !step.cancel.is_cancelled() {
            let length = self.step_sizer.length(step, self.period.time);
            self.pad_for(length)?;
            match self.try_step(step, length) {
                Ok(()) => {
                    let has_collected = self.storage().collector.collections > 0;
                    self.step_sizer.complete(length, step.is_watched, has_collected);
                    return Ok(BigUint::from(1_u8) << length);
                }
                Err(Stop::Replanned) => {}
                Err(Stop::OutOfMemory) if self.save_memory(step, length) => {}
                Err(stop) => return Err(self.error_for(stop)),
            }
        }
        Err(EngineError::Cancelled)
    }

    fn set_memory_limit(&mut self, bytes: u64) {
        self.options.memory_limit = bytes;
        self.storage().collector.set_memory_limit(bytes);
    }

    fn keep_one_core_free(&mut self, leaves: bool) {
        self.keeps_one_core_free = leaves;
    }

    fn set_on_trial(&mut self, is_on_trial: bool) {
        self.is_on_trial = is_on_trial;
    }

    fn read(&mut self, region: Option<&Pattern>) -> EngineResult<Pattern> {
        let reader = self.reader();
        let mut memo = HashMap::new();
        let Some(bounds) = region.and_then(Pattern::bounds) else {
            let Root { id, level, origin, .. } = reader.root;
            return Ok(Pattern::from_tree(reader.exported(*id, *level, &mut memo), *level, origin.clone()));
        };
        let (corner, level, squares) = reader.cover(&bounds, 0);
        let root = tree::branch(squares.map(|square| reader.exported(square.unwrap_or(0), level, &mut memo)));
        Ok(Pattern::from_tree(root, level + 1, corner))
    }

    fn toggle(&mut self, change: &Pattern) -> EngineResult<()> {
        let Some(bounds) = change.bounds() else { return Ok(()) };
        let was_empty = self.root.id == 0;
        if was_empty {
            // Aligning the root with the pattern's own tree keeps its repeated parts identical.
            // Equal squares have equal futures only if they begin in the same phase in space.
            self.root.origin = self.period.lengthened_move(change.as_tree().origin());
            self.root.level = change.as_tree().level();
        }
        self.root.layers = None;
        if pattern::level_for(&bounds.union(&self.reader().frame())) > MAX_LEVEL {
            return Err(too_wide());
        }
        while !self.reader().frame().covers(&bounds) {
            let (mut builder, root) = self.builder();
            let quadrant = pattern::grow_towards(&mut root.origin, &mut root.level, &bounds);
            root.id = builder.corner(root.id, quadrant);
        }
        self.toggle_within_root(change).map_err(|stop| self.error_for(stop))?;
        self.step_sizer = StepSizer::default();
        let bytes = self.bytes();
        if was_empty && let Some(chooser) = &mut self.method_chooser {
            *chooser = MethodChooser::new(bytes);
        }
        Ok(())
    }

    fn replace_cells(&mut self, cells: &Pattern) -> Option<EngineResult<()>> {
        self.root = Root::default();
        let method_chooser = self.method_chooser.take();
        let outcome = self.toggle(cells);
        self.method_chooser = method_chooser;
        self.step_sizer = StepSizer::for_cached_results();
        Some(outcome)
    }

    fn survey(&mut self) -> EngineResult<Survey> {
        let reader = self.reader();
        Ok(Survey { population: reader.total_population(), bounds: reader.bounds() })
    }

    fn rasterise(&mut self, view: &View) -> EngineResult<Picture> {
        Ok(self.reader().rasterise(view).into())
    }
}
