//! SIMD kernels that advance a block of cells in cache. They know no grid and no boundary: what
//! lies at a block's rim goes stale, one cell further in with each generation.

mod block;
#[cfg(target_arch = "x86_64")]
mod native;
mod program;
pub(super) mod range;
mod totalistic;
mod walk;

pub(super) use block::{Layout, Line, RunOptions, Walls};
pub(super) use walk::SPREAD;

use crate::Rule;
use crate::rule::circuit::Effort;
use fearless_simd::{Level, Simd};
use program::Program;
use totalistic::{Counts, Life};

/// Working memory for one thread.
#[derive(Default)]
pub(super) struct Scratch {
    slots: Vec<Line>,
    walk: walk::DiagramScratch,
    #[cfg(target_arch = "x86_64")]
    native: native::NativeScratch,
}

/// A 3x3 rule, ready to run on blocks of one layout.
pub(super) enum Kernel {
    #[cfg(target_arch = "x86_64")]
    Native(native::Native),
    /// By the rule's diagram.
    Walk(Rule),
    Portable(Portable),
}

pub(super) struct Portable {
    planes: usize,
    /// For even and for odd generations.
    methods: [Method; 2],
}

/// The fastest first.
enum Method {
    Life,
    Counts(Box<Counts>),
    Program(Program),
}

impl Kernel {
    pub(super) fn new(rule: &Rule, layout: Layout, level: Level, effort: Effort) -> Self {
        if rule.diagram().is_some() && rule.circuits_with(effort).is_empty() {
            return Self::Walk(rule.clone());
        }
        // With AVX-512 a gate of three inputs is one instruction, and a count needs no generated code.
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) =
            level.as_avx2().filter(|_| level.as_avx512().is_none() || rule.moore_counts(false).is_none())
            && let Some(native) = native::Native::new(avx2, rule, layout, effort)
        {
            return Self::Native(native);
        }
        #[cfg(not(target_arch = "x86_64"))]
        let _ = (layout, level);
        let method = |odd: bool| match rule.moore_counts(odd) {
            _ if rule.is_life() => Method::Life,
            Some(counts) => Method::Counts(Box::new(Counts::new(&counts))),
            None => Method::Program(Program::new(&rule.circuits_with(effort)[usize::from(odd && rule.alternates())])),
        };
        Self::Portable(Portable { planes: rule.planes(), methods: [false, true].map(method) })
    }

    /// `block` holds one plane after another.
    #[inline(always)]
    pub(super) fn run<S: Simd>(&self, simd: S, block: &mut [Line], run_options: RunOptions, scratch: &mut Scratch) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Native(native) => native.run(block, &run_options, &mut scratch.native),
            Self::Walk(rule) => {
                if let Some(diagram) = rule.diagram() {
                    walk::run(diagram, block, &run_options, &mut scratch.walk);
                }
            }
            Self::Portable(Portable { methods: [Method::Life, _], .. })
                if run_options.layout == Layout::Square && run_options.walls.is_none() =>
            {
                totalistic::square(simd, &Life, block, run_options.generations)
            }
            Self::Portable(portable) => portable.run_by_generation(simd.level(), block, run_options, scratch),
        }
    }
}

impl Portable {
    fn run_by_generation(&self, level: Level, block: &mut [Line], run: RunOptions, scratch: &mut Scratch) {
        fearless_simd::dispatch!(level, simd => {
            let lines = block.len() / self.planes;
            for generation in 0..run.generations {
                run.prefetch.inspect(|fetch| fetch(generation));
                // Stale rows need no work.
                let fresh = if run.layout == Layout::Wide { generation..lines - generation } else { 0..lines };
                match (&self.methods[(generation + usize::from(run.odd)) % 2], run.layout) {
                    (Method::Life, Layout::Wide) => totalistic::wide(simd, &Life, &mut block[fresh.clone()]),
                    (Method::Life, Layout::Square) => totalistic::square(simd, &Life, block, 1),
                    // A copy cannot be changed by writes to the block, so it may stay in registers.
                    (Method::Counts(counts), Layout::Wide) => totalistic::wide(simd, &{ **counts }, &mut block[fresh.clone()]),
                    (Method::Counts(counts), Layout::Square) => totalistic::square(simd, &{ **counts }, block, 1),
                    (Method::Program(program), layout) => program.run(simd, block, layout, fresh.clone(), &mut scratch.slots),
                }
                if let Some(walls) = &run.walls {
                    for (plane, cells) in block.chunks_exact_mut(lines).enumerate() {
                        let fill = if plane == 0 && walls.state == 1 { u32::MAX } else { 0 };
                        let open: &[u32] = bytemuck::cast_slice(&walls.open[fresh.clone()]);
                        for (word, open) in bytemuck::cast_slice_mut::<_, u32>(&mut cells[fresh.clone()]).iter_mut().zip(open) {
                            *word = *word & open | fill & !open;
                        }
                    }
                }
            }
        });
    }
}
