//! Builds the dispatches of a pass, which advances every chunk from one side of its ping-pong pair to the other.

use super::chunks::{ACCESS_WORK, Chunk, TEXEL_CELLS};
use super::grid::{GpuGrid, GpuPass};
use super::shape::{AdapterProfile, Exchange, Shape};
use super::slices::Band;
use crate::Rule;
use crate::geometry::Area;
use crate::gpu::{Binding, GpuError, Shader, Task};
use crate::rule::circuit::Effort;
use crate::rule::ranged::Figure;
use crate::rule::{Period, Transition};

/// Estimates the cost of one cell update under a rule, relative to Life.
pub(super) fn relative_cost(rule: &Rule) -> f64 {
    let planes = rule.planes() as i64;
    match rule.fastest_transition(Effort::Thorough) {
        Transition::Circuit => {
            (rule.circuits()[0].cost() as f64 / Rule::default().circuits()[0].cost() as f64).max(1.0)
        }
        Transition::RangedCircuit(circuits) => {
            let ranged = &circuits[0];
            (ranged.circuit.cost() + ranged.inputs.len() * ACCESS_WORK as usize) as f64 / 32.0
        }
        Transition::Diagram(diagram) => (diagram.offsets.len() as i64 * (planes + ACCESS_WORK)) as f64,
        Transition::Count(count) => {
            let rows_added = if count.figure == Figure::Square { 3 } else { count.span_visits() as i64 };
            (rows_added.max(1) * (8 + rule.reach() / 8) * planes * ACCESS_WORK) as f64 / 32.0
        }
    }
}

/// Returns the value that phases.wgsl reads, for a texture whose first cell has this phase in space.
fn phase_patterns(period: Period, corner_phase: usize) -> u32 {
    let mut patterns = 0;
    for bit in 0..period.phase_planes() {
        for row in 0..2 {
            patterns |= (period.phase_word(corner_phase, bit, row as i64) & 0b11) << (4 * bit + 2 * row);
        }
    }
    patterns
}

impl GpuGrid {
    pub(super) fn pass_tasks(&self, shape: Shape, shader: &Shader, pass: GpuPass) -> Result<Vec<Task>, GpuError> {
        let tasks = self.chunks.iter().map(|chunk| self.chunk_tasks(chunk, shape, shader, pass));
        Ok(tasks.collect::<Result<Vec<_>, _>>()?.concat())
    }

    pub(super) fn chunk_tasks(
        &self,
        chunk: &Chunk,
        shape: Shape,
        shader: &Shader,
        pass: GpuPass,
    ) -> Result<Vec<Task>, GpuError> {
        let target = AdapterProfile::of(&self.gpu);
        // A pass of few generations is limited by its loads and stores, so it costs as much as one of four.
        let generations = if shape.exchange != Exchange::Loads { pass.generations.max(4) } else { 1 };
        let cell_work = f64::from(generations) * relative_cost(&self.rule);
        let mut tasks = Vec::new();
        let area = chunk.local(shape.computed(chunk.plan, chunk.own));
        let work = |rows: i64| ((chunk.own.width() * rows) as f64 * cell_work) as i64;
        let rows = shape.band_rows(&target);
        let workgroups = shape.workgroups(&target, Area { bottom: area.top + rows, ..area });
        let band = Band { rows, workgroups, work: work(rows) };
        let corner_phase = self.rule.period().cell_phase(&self.corner.offset(chunk.covered.left, chunk.covered.top));
        for (top, bottom) in self.slicer().slices(area.top..area.bottom, band) {
            let job = chunk.job(&[
                ("first_row", top),
                ("end_row", bottom),
                ("generations", pass.generations.into()),
                ("phase", pass.phase as i64),
                ("corner_phase", corner_phase as i64),
                ("phase_patterns", phase_patterns(self.rule.period(), corner_phase).into()),
                ("word_columns", 4 * area.blocks(TEXEL_CELLS, 1).width()),
                ("every_fifth_bit", 0x4210_8421),
                ("strip_rows", shape.rows.into()),
            ]);
            let textures = [pass.from, 1 - pass.from].map(|side| Binding::Texture(&chunk.views[side]));
            let bindings: Vec<_> = textures.into_iter().chain(self.rule_data.as_ref().map(Binding::Buffer)).collect();
            let invocations = shape.invocations(&target, Area { top, bottom, ..area }).max().unwrap_or(0);
            tasks.push(self.gpu.task(shader, &job, &bindings, invocations, work(bottom - top))?);
        }
        Ok(tasks)
    }
}
