//! Counts and pictures the cells where they are, on the device.

use super::chunks::{ACCESS_WORK, slices};
use super::{GpuEngine, shaders};
use crate::engine::{Result, Survey};
use crate::geometry::Area;
use crate::gpu::{Binding, GpuRaster};
use crate::pattern::raster::View;

impl GpuEngine {
    pub(super) fn count(&mut self) -> Result<Survey> {
        const STRIP_ROWS: i64 = 64;
        let (shader, totals) = (shaders::survey(), self.gpu.storage(6));
        for chunk in &self.chunks {
            let (own, columns) = (chunk.local(chunk.own), chunk.texel_columns());
            let row_work = columns * chunk.plan.planes * ACCESS_WORK;
            for (first, end) in
                slices(own.top..own.bottom, STRIP_ROWS, columns, row_work * STRIP_ROWS, self.batch.budget)
            {
                let job = chunk.job(&[("first_row", first), ("end_row", end), ("strip_rows", STRIP_ROWS)]);
                let bindings = [Binding::Read(&chunk.textures[self.front]), Binding::Storage(&totals)];
                let invocations = (end - first + STRIP_ROWS - 1) / STRIP_ROWS * columns;
                self.batch.push(self.gpu.task(&shader, &job, &bindings, invocations, row_work * (end - first))?)?;
            }
        }
        self.batch.flush()?;
        let totals = self.gpu.download_buffer(&totals)?;
        let extent = Area {
            left: (!totals[2]).into(),
            top: (!totals[3]).into(),
            right: totals[4].into(),
            bottom: totals[5].into(),
        };
        let population = u64::from(totals[1]) << 32 | u64::from(totals[0]);
        Ok(Survey { population: population.into(), bounds: extent.anchored(&self.rule.topology().corner()) })
    }

    pub(super) fn picture(&mut self, view: &View) -> Result<GpuRaster> {
        let anchor = self.rule.topology().corner();
        let view = view.aligned_to(&anchor);
        // No grid is so large that a greater shift would put its cells in other texels.
        let shift = view.shift.min(31);
        let texels = view.texels_from(&anchor);
        let sums = self.sums.take().filter(|sums| sums.size() >= 4 * view.texel_count() as u64);
        let sums = sums.unwrap_or_else(|| self.gpu.storage(view.texel_count()));

        let (count, side) = (shaders::raster_count(), 1 << shift.min(6));
        for chunk in &self.chunks {
            let shown = texels.intersection(chunk.own.blocks(1 << shift, 1 << shift));
            if shown.is_empty() {
                continue;
            }
            let cells =
                Area::sized(shown.left << shift, shown.top << shift, shown.width() << shift, shown.height() << shift);
            let cells = chunk.local(cells.intersection(chunk.own));
            let across = cells.blocks(side, 1).width();
            let row_work = across * chunk.plan.planes * ACCESS_WORK;
            for (top, bottom) in slices(cells.top..cells.bottom, side, across, row_work * side, self.batch.budget) {
                let job = chunk.job(&[
                    ("left", cells.left),
                    ("right", cells.right),
                    ("top", top),
                    ("bottom", bottom),
                    ("squares_across", across),
                    ("shift", shift.into()),
                    ("raster_left", texels.left),
                    ("raster_top", texels.top),
                    ("raster_width", texels.width()),
                ]);
                let bindings = [Binding::Read(&chunk.textures[self.front]), Binding::Storage(&sums)];
                self.batch.push(self.gpu.task(
                    &count,
                    &job,
                    &bindings,
                    (bottom - top + side - 1) / side * across,
                    row_work * (bottom - top),
                )?)?;
            }
        }

        let texture = self.gpu.texture(
            view.width,
            view.height,
            wgpu::TextureFormat::R32Uint,
            wgpu::TextureUsages::STORAGE_BINDING,
        );
        let (finish, width) = (shaders::raster_finish(), texels.width());
        for (first, end) in slices(0..texels.height(), 1, width, width * ACCESS_WORK, self.batch.budget) {
            let job = [("shift", view.shift.min(40).into()), ("width", width), ("first_row", first), ("end_row", end)];
            let count = (end - first) * width;
            self.batch.push(self.gpu.task(
                &finish,
                &job,
                &[Binding::Write(&texture), Binding::Storage(&sums)],
                count,
                count * ACCESS_WORK,
            )?)?;
        }
        self.batch.flush()?;
        self.sums = Some(sums);
        Ok(GpuRaster { view, texture, gpu: self.gpu.clone() })
    }
}
