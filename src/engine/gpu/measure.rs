//! Counts the cells and makes rasters of them on the device, without downloading the grid.

use super::chunks::ACCESS_WORK;
use super::grid::GpuGrid;
use super::raster_buffers::reused;
use super::shaders;
use super::slices::Band;
use crate::engine::interface::Survey;
use crate::geometry::Area;
use crate::gpu::{Binding, GpuError, GpuRaster};
use crate::pattern::raster::View;

impl GpuGrid {
    pub(super) fn count(&mut self) -> Result<Survey, GpuError> {
        const STRIP_ROWS: i64 = 64;
        let shader = shaders::survey();
        let totals = self.gpu.storage(6)?;
        for chunk in &self.chunks {
            let own = chunk.local(chunk.own);
            let columns = chunk.texel_columns();
            let row_work = columns * chunk.plan.planes * ACCESS_WORK;
            let band = Band::of(STRIP_ROWS, columns, row_work * STRIP_ROWS);
            for (first, end) in self.slicer().slices(own.top..own.bottom, band) {
                let job = chunk.job(&[("first_row", first), ("end_row", end), ("strip_rows", STRIP_ROWS)]);
                let bindings = [Binding::Texture(&chunk.views[self.front]), Binding::Buffer(&totals)];
                let invocations = (end - first + STRIP_ROWS - 1) / STRIP_ROWS * columns;
                self.batch.push(self.gpu.task(&shader, &job, &bindings, invocations, row_work * (end - first))?)?;
            }
        }
        self.batch.flush()?;
        let totals: Vec<u32> = self.gpu.download_buffer(&totals)?;
        let extent = Area {
            left: (!totals[2]).into(),
            top: (!totals[3]).into(),
            right: totals[4].into(),
            bottom: totals[5].into(),
        };
        let population = u64::from(totals[1]) << 32 | u64::from(totals[0]);
        Ok(Survey { population: population.into(), bounds: extent.anchored(&self.corner) })
    }

    pub(super) fn make_raster(&mut self, view: &View) -> Result<GpuRaster, GpuError> {
        let view = view.aligned_to(&self.corner);
        let row_bytes = view.width.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let row_words = i64::from(row_bytes / 4);
        let height = i64::from(view.height);
        let sums = reused(self.raster_buffers.sums.take(), &self.gpu, view.texel_count())?;
        let bytes = reused(self.raster_buffers.bytes.take(), &self.gpu, (row_words * height) as usize)?;
        let texture = self.raster_buffers.texture(&self.gpu, &view)?;
        self.add_up(&view, &sums)?;

        let finish = shaders::raster_finish();
        let row_work = 2 * row_words * ACCESS_WORK;
        for (first, end) in self.slicer().slices(0..height, Band::of(1, row_words, row_work)) {
            let job = [
                ("shift", view.shift.min(40).into()),
                ("width", view.width.into()),
                ("row_words", row_words),
                ("first_row", first),
                ("end_row", end),
            ];
            let bindings = [Binding::Buffer(&bytes), Binding::Buffer(&sums)];
            let rows = end - first;
            self.batch.push(self.gpu.task(&finish, &job, &bindings, rows * row_words, rows * row_work)?)?;
        }
        self.batch.flush_and(|encoder| {
            let layout =
                wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
            let source = wgpu::TexelCopyBufferInfo { buffer: &bytes, layout };
            encoder.copy_buffer_to_texture(source, texture.as_image_copy(), texture.size());
        })?;
        self.raster_buffers.sums = Some(sums);
        self.raster_buffers.bytes = Some(bytes);
        Ok(GpuRaster { view, texture, gpu: self.gpu.clone() })
    }

    /// Adds every cell in the view to the sum of its texel.
    fn add_up(&mut self, view: &View, sums: &wgpu::Buffer) -> Result<(), GpuError> {
        // At a shift of 31, one texel is wider than any grid, so a greater shift would change nothing.
        let shift = view.shift.min(31);
        let texels = view.texels_from(&self.corner);
        let shader = shaders::raster_count();
        let side = 1 << shift.min(6);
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
            for (top, bottom) in self.slicer().slices(cells.top..cells.bottom, Band::of(side, across, row_work * side))
            {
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
                let bindings = [Binding::Texture(&chunk.views[self.front]), Binding::Buffer(sums)];
                let invocations = (bottom - top + side - 1) / side * across;
                self.batch.push(self.gpu.task(&shader, &job, &bindings, invocations, row_work * (bottom - top))?)?;
            }
        }
        Ok(())
    }
}
