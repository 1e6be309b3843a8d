//! SIMD kernels that advance a block of cells while it is in cache.
//!
//! A block is a slice of [`Line`]s in one of two [`Layout`]s. A kernel knows nothing of the grid around it, so the
//! cells at the block's edge become invalid, one cell further inwards with each generation. The caller adds a halo
//! that is wide enough, and discards it afterwards.
//!
//! [`Kernel::new`] picks the fastest method for a 3x3 rule. Where it can, it compiles the rule's circuit to machine
//! code, in `native`. Otherwise a rule that only counts neighbours runs in [`totalistic`], and any other circuit is
//! interpreted by [`program`]. A rule table that is too large for a circuit runs in [`walk`]. If the rule varies in
//! space, [`phased`] adds each cell's phase to the block. A rule that reaches further than the 3x3 cells is advanced by
//! [`ranged`] instead, one generation at a time.

mod block;
mod count;
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
mod native;
mod phased;
mod program;
mod ranged;
mod ranged_circuit;
mod totalistic;
mod walk;

pub(super) use block::{Layout, Line, RunOptions, Walls};
pub(super) use ranged::{RangedScratch, advance_ranged};
pub(super) use walk::SPREAD;

use crate::Rule;
use crate::rule::Transition;
use crate::rule::circuit::Effort;
use fearless_simd::{Level, Simd};
use phased::PhasePlanes;
use program::Program;
use totalistic::{Counts, Life};

/// Working memory for one thread.
#[derive(Default)]
pub(super) struct Scratch {
    slots: Vec<Line>,
    /// A copy of the block, followed by the planes of its phases in space.
    with_phases: Vec<Line>,
    walk: walk::DiagramScratch,
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    native: native::NativeScratch,
}

/// A 3x3 rule, ready to run on blocks of one layout.
pub(super) enum Kernel {
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    Native(native::NativeKernel),
    /// Walks the rule's decision diagram.
    Walk(Rule),
    Portable(Portable),
    /// Runs another kernel on the block and the planes of its phases in space.
    Phased(Box<Self>, PhasePlanes),
}

pub(super) struct Portable {
    planes: usize,
    /// The method for each phase in time.
    methods: Vec<Method>,
}

/// The ways to compute a generation without generated code, fastest first.
enum Method {
    Life,
    Counts(Box<Counts>),
    Program(Program),
}

impl Kernel {
    pub(super) fn new(rule: &Rule, layout: Layout, level: Level, effort: Effort) -> Self {
        match rule.fastest_transition(effort.for_two_inputs()) {
            Transition::Circuit => {
                let native = Self::native(rule, layout, level, effort);
                // Generated code is compiled from the transposed rule.
                let phases =
                    PhasePlanes { period: rule.period(), state_planes: rule.planes(), is_transposed: native.is_some() };
                let kernel = native.unwrap_or_else(|| Self::portable(rule, effort));
                if rule.period().varies_in_space() { Self::Phased(Box::new(kernel), phases) } else { kernel }
            }
            Transition::Diagram(_) => Self::Walk(rule.clone()),
            Transition::Count(_) | Transition::RangedCircuit(_) => unreachable!("such a rule runs in `ranged`"),
        }
    }

    /// Compiles the rule to machine code, or logs why the portable code is used instead.
    #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
    fn native(rule: &Rule, layout: Layout, level: Level, effort: Effort) -> Option<Self> {
        let Some(processor) = native::Processor::of(level) else {
            log::info!("{rule} uses the portable kernel, because generated code needs AVX2 or NEON");
            return None;
        };
        // With AVX-512 a gate of three inputs is one instruction, so the portable code for Life is faster.
        #[cfg(target_arch = "x86_64")]
        if level.as_avx512().is_some() && rule.is_life() {
            return None;
        }
        match native::NativeKernel::new(processor, rule, layout, effort) {
            Ok(kernel) => Some(Self::Native(kernel)),
            Err(error) => {
                log::warn!("{rule} falls back to the slower portable kernel, because {error}");
                None
            }
        }
    }

    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    fn native(rule: &Rule, _: Layout, _: Level, _: Effort) -> Option<Self> {
        log::info!("{rule} uses the portable kernel, because code is only generated for x86-64 and ARM64");
        None
    }

    fn portable(rule: &Rule, effort: Effort) -> Self {
        let phase_planes = rule.period().phase_planes();
        let method = |phase: usize| match rule.moore_counts(phase) {
            _ if rule.is_life() => Method::Life,
            Some(counts) => Method::Counts(Box::new(Counts::new(&counts))),
            None => Method::Program(Program::new(
                &rule.circuits_with(effort.for_two_inputs())[phase].keeping_phase(phase_planes),
            )),
        };
        Self::Portable(Portable {
            planes: rule.planes() + phase_planes,
            methods: (0..rule.period().time).map(method).collect(),
        })
    }

    /// Advances a block, which holds one plane after another.
    #[inline(always)]
    pub(super) fn run<S: Simd>(&self, simd: S, block: &mut [Line], run_options: RunOptions, scratch: &mut Scratch) {
        match self {
            #[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
            Self::Native(native) => native.run(block, &run_options, &mut scratch.native),
            Self::Walk(rule) => {
                if let Some(diagram) = rule.diagram() {
                    walk::run(diagram, block, &run_options, &mut scratch.walk);
                }
            }
            Self::Portable(Portable { methods, .. })
                if matches!(methods[..], [Method::Life])
                    && run_options.layout == Layout::Square
                    && run_options.walls.is_none() =>
            {
                totalistic::square(simd, &Life, block, run_options.generations)
            }
            Self::Portable(portable) => portable.run_by_generation(simd.level(), block, run_options, scratch),
            Self::Phased(kernel, phases) => kernel.run_with_phases(simd.level(), phases, block, run_options, scratch),
        }
    }

    #[inline(never)]
    fn run_with_phases(
        &self,
        level: Level,
        phases: &PhasePlanes,
        block: &mut [Line],
        run_options: RunOptions,
        scratch: &mut Scratch,
    ) {
        let mut extended = std::mem::take(&mut scratch.with_phases);
        extended.clear();
        extended.extend_from_slice(block);
        phases.append(&mut extended, &run_options);
        fearless_simd::dispatch!(level, simd => self.run(simd, &mut extended, run_options, scratch));
        block.copy_from_slice(&extended[..block.len()]);
        scratch.with_phases = extended;
    }
}

impl Portable {
    fn run_by_generation(&self, level: Level, block: &mut [Line], run: RunOptions, scratch: &mut Scratch) {
        fearless_simd::dispatch!(level, simd => {
            let lines = block.len() / self.planes;
            let mut phase = run.phase;
            for generation in 0..run.generations {
                if let Some(prefetch) = run.prefetch {
                    prefetch(generation);
                }
                // Rows that are no longer valid need no work.
                let valid = if run.layout == Layout::Wide { generation..lines - generation } else { 0..lines };
                match (&self.methods[phase], run.layout) {
                    (Method::Life, Layout::Wide) => totalistic::wide(simd, &Life, &mut block[valid.clone()]),
                    (Method::Life, Layout::Square) => totalistic::square(simd, &Life, block, 1),
                    // Writes to the block cannot alias a copy of the counts, so the copy can stay in registers.
                    (Method::Counts(counts), Layout::Wide) => {
                        totalistic::wide(simd, &{ **counts }, &mut block[valid.clone()])
                    }
                    (Method::Counts(counts), Layout::Square) => totalistic::square(simd, &{ **counts }, block, 1),
                    (Method::Program(program), layout) => {
                        program.run(simd, block, layout, valid.clone(), &mut scratch.slots)
                    }
                }
                phase = block::next_phase(phase, self.methods.len());
                if let Some(walls) = &run.walls {
                    for (plane, cells) in block.chunks_exact_mut(lines).enumerate() {
                        let fill = if plane == 0 && walls.state == 1 { u32::MAX } else { 0 };
                        let open: &[u32] = bytemuck::cast_slice(&walls.open[valid.clone()]);
                        let words = bytemuck::cast_slice_mut::<_, u32>(&mut cells[valid.clone()]);
                        for (word, open) in words.iter_mut().zip(open) {
                            *word = *word & open | fill & !open;
                        }
                    }
                }
            }
        });
    }
}
