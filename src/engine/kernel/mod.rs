//! SIMD kernels that advance a block of cells in cache. They know no grid and no boundary: what
//! lies at a block's rim goes stale, one cell further in with each generation.

mod life;
mod program;
pub mod range;

use crate::Rule;
use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, Simd};
use program::Program;

#[cfg(target_endian = "big")]
compile_error!("rows of cells are read both as 32-bit and as 64-bit little-endian words");

/// 512 cells on one cache line.
#[derive(Clone, Copy, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Line(pub [u32; 16]);

/// How the lines of each plane of a block make up rows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// A line is a row of 512 cells.
    Wide,
    /// Eight lines are 64 rows of 64 cells.
    Square,
}

/// Cells that are held in a fixed state, 0 or 1, at every generation.
pub struct Walls<'a> {
    /// Laid out like a plane; clear bits are wall.
    pub open: &'a [Line],
    pub state: u8,
}

/// Working memory for one thread.
pub type Scratch = Vec<Line>;

/// The terms of one run.
pub struct Run<'a> {
    pub layout: Layout,
    pub generations: usize,
    pub odd: bool,
    pub walls: Option<Walls<'a>>,
}

/// A 3x3 rule, ready to run.
pub struct Kernel {
    planes: usize,
    /// One for each phase; none for Life, whose circuit is compiled in and stays in registers.
    programs: Vec<Program>,
}

impl Kernel {
    pub fn new(rule: &Rule) -> Self {
        let programs = if rule.is_life() { Vec::new() } else { rule.circuits().iter().map(Program::new).collect() };
        Self { planes: rule.planes(), programs }
    }

    /// `block` holds one plane after another.
    #[inline(always)]
    pub fn run<S: Simd>(&self, simd: S, block: &mut [Line], run: Run, scratch: &mut Scratch) {
        if self.programs.is_empty() && run.layout == Layout::Square && run.walls.is_none() {
            life::square(simd, block, run.generations);
        } else {
            self.run_by_generation(simd.level(), block, run, scratch);
        }
    }

    fn run_by_generation(&self, level: Level, block: &mut [Line], run: Run, scratch: &mut Scratch) {
        fearless_simd::dispatch!(level, simd => {
            let lines = block.len() / self.planes;
            for generation in 0..run.generations {
                // Stale rows need no work.
                let fresh = if run.layout == Layout::Wide { generation..lines - generation } else { 0..lines };
                match (&self.programs[..], run.layout) {
                    ([], Layout::Wide) => life::wide(simd, &mut block[fresh.clone()]),
                    ([], Layout::Square) => life::square(simd, block, 1),
                    (programs, layout) => {
                        let program = &programs[(generation + usize::from(run.odd)) % programs.len()];
                        program.run(simd, block, layout, fresh.clone(), scratch);
                    }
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
