//! The dispatches that take every chunk from one side of its ping-pong pair to the other.

use super::chunks::{ACCESS_WORK, Chunk, slices};
use super::shape::Shape;
use super::{generate, shaders};
use crate::Rule;
use crate::gpu::{Binding, Gpu, GpuError, Task};
use crate::rule::range::{Outline, Range};

pub(super) struct Passes<'a> {
    pub gpu: &'a Gpu,
    pub rule: &'a Rule,
    pub chunks: &'a [Chunk],
    pub budget: u64,
}

/// The work of one cell update under a rule, where Life's is 1.
pub(super) fn relative_cost(rule: &Rule) -> f64 {
    rule.circuits()
        .first()
        .map_or(1.0, |circuit| (circuit.cost() as f64 / Rule::default().circuits()[0].cost() as f64).max(1.0))
}

impl Passes<'_> {
    pub(super) fn near(&self, shape: Shape, odd: bool, from: usize) -> Result<Vec<Task>, GpuError> {
        let shader = generate::step(self.rule, shape, odd);
        let generations = i64::from(shape.generations);
        let mut tasks = Vec::new();
        for chunk in self.chunks {
            let (columns, rows) = (chunk.texel_columns() / i64::from(shape.texels), chunk.covered.height());
            // A pass of few generations is bound by its loads and stores.
            let row_work = (chunk.covered.width() as f64 * generations.max(4) as f64 * relative_cost(self.rule)) as i64;
            // Strips shrink until a slice has enough invocations to fill the device.
            let wanted = if self.gpu.is_software() { 256 } else { 1 << 16 };
            let slice_rows = rows.min(self.budget as i64 / row_work);
            let longest =
                (slice_rows * columns / wanted).clamp(if self.gpu.is_software() { 16 } else { 4 } * generations, 512);
            let strips = (rows as u64).div_ceil(longest as u64);
            // With its warm-up rows, a strip fills whole turns of the unrolled loop.
            let walked =
                ((rows as u64).div_ceil(strips) + 2 * generations as u64).next_multiple_of(shape.unroll.into());
            let strip_rows = walked as i64 - 2 * generations;
            for (first, end) in slices(0..rows, strip_rows, 2 * columns, row_work * strip_rows, self.budget) {
                let mut invocations = ((end - first) as u64).div_ceil(strip_rows as u64) * columns as u64;
                if shape.shuffles {
                    let lanes = u64::from(self.gpu.info.subgroup_min_size.min(shape.workgroup));
                    invocations = invocations.div_ceil(lanes - 2) * lanes;
                }
                let job = chunk.job(&[
                    ("columns", columns),
                    ("first_row", first),
                    ("end_row", end),
                    ("strip_rows", strip_rows),
                ]);
                let bindings = [Binding::Read(&chunk.textures[from]), Binding::Write(&chunk.textures[1 - from])];
                tasks.push(self.gpu.task(&shader, &job, &bindings, invocations as i64, row_work * (end - first))?);
            }
        }
        Ok(tasks)
    }

    pub(super) fn far(&self, range: &Range, from: usize) -> Result<Vec<Task>, GpuError> {
        let (shader, pack) = (shaders::range(range, self.rule.states()), shaders::pack());
        let (radius, planes) = (self.rule.reach(), self.rule.planes() as i64);
        let words =
            self.gpu.storage((self.chunks[0].covered.width() / 32 * self.chunks[0].covered.height() * planes) as usize);
        // A square's strip is long enough to spread the cost of its first row.
        let (strip_rows, rows_added) =
            if range.outline == Outline::Square { ((2 * radius).max(32), 3) } else { (1, 2 * radius + 1) };
        let mut tasks = Vec::new();
        for chunk in self.chunks {
            let own = chunk.local(chunk.own);
            let columns = own.blocks(32, 1).width();
            let row_work = columns * rows_added * (8 + radius / 8) * planes * ACCESS_WORK;
            for (first, end) in slices(own.top..own.bottom, strip_rows, columns, row_work * strip_rows, self.budget) {
                let job = chunk.job(&[
                    ("word_columns", columns),
                    ("first_row", first),
                    ("end_row", end),
                    ("strip_rows", strip_rows),
                ]);
                let invocations = ((end - first) as u64).div_ceil(strip_rows as u64) as i64 * columns;
                let bindings = [Binding::Read(&chunk.textures[from]), Binding::Storage(&words)];
                tasks.push(self.gpu.task(&shader, &job, &bindings, invocations, row_work * (end - first))?);
            }
            let columns = chunk.texel_columns();
            for (first, end) in
                slices(0..chunk.covered.height() * planes, 1, columns, 2 * columns * ACCESS_WORK, self.budget)
            {
                let (job, count) = (chunk.job(&[("first_row", first), ("end_row", end)]), (end - first) * columns);
                let bindings = [Binding::Write(&chunk.textures[1 - from]), Binding::Table(&words)];
                tasks.push(self.gpu.task(&pack, &job, &bindings, count, 2 * count * ACCESS_WORK)?);
            }
        }
        Ok(tasks)
    }
}
