//! Moves cells to and from the device. It reads them, applies edits, generates soups, and copies between grids.

use super::chunks::{ACCESS_WORK, Chunk, TEXEL_CELLS};
use super::grid::GpuGrid;
use super::shaders;
use super::slices::Band;
use crate::geometry::Area;
use crate::gpu::{self, Binding, GpuError, Task};
use crate::pattern::{PatternBuilder, PlacedTile};
use crate::{Pattern, Soup};
use std::collections::BTreeMap;

/// Cells move between the device and main memory in rectangular slabs of at most this size.
const SLAB_ROWS: i64 = 512;
const SLAB_COLUMNS: i64 = 8192;

impl GpuGrid {
    /// Returns the index of the chunk that holds a tile, and the row and column of its slab.
    fn slab_of(&self, column: i64, row: i64) -> (usize, i64, i64) {
        (self.plan().index_of(column * 64, row * 64), row * 64 / SLAB_ROWS, column * 64 / SLAB_COLUMNS)
    }

    pub(super) fn download(&mut self, region: Option<&Pattern>) -> Result<Pattern, GpuError> {
        self.batch.flush()?;
        let mut slabs: BTreeMap<(usize, i64, i64), Area> = BTreeMap::new();
        let mut include = |column, row| {
            let slab = slabs.entry(self.slab_of(column, row)).or_insert(Area::NOTHING);
            *slab = slab.union(Area::sized(column * 64, row * 64, 64, 64));
        };
        match region {
            Some(region) => region.for_each_tile(&self.corner, |column, row, _| include(column, row)),
            None => {
                for (column, row) in self.plan().grid.blocks(64, 64).points() {
                    include(column, row);
                }
            }
        }
        let mut builder = PatternBuilder::default();
        for ((chunk, ..), area) in slabs {
            let chunk = &self.chunks[chunk];
            let cells = chunk.download(&self.gpu, self.front, area.intersection(chunk.own))?;
            for (column, row) in area.blocks(64, 64).points() {
                if let Some(tile) = cells.tile(column, row, chunk.own) {
                    *builder.tile_mut((column, row)) = tile;
                }
            }
        }
        Ok(builder.finish(&self.corner))
    }

    /// Combines `change` with the cells by exclusive or.
    pub(super) fn paint(&mut self, change: &Pattern) -> Result<(), GpuError> {
        let mut slabs: BTreeMap<_, Vec<PlacedTile>> = BTreeMap::new();
        let aligned = change.aligned_to(&self.corner);
        aligned.for_each_tile(|column, row, tile| {
            slabs.entry(self.slab_of(column, row)).or_default().push((column, row, tile))
        });
        self.halo_generations_left = 0;
        for (painted, ((chunk, ..), tiles)) in slabs.into_iter().enumerate() {
            // A partly applied edit leaves the cells useless. The device is then given up, so that the simulation
            // restores them.
            let failed = |error| if painted > 0 { self.gpu.give_up(error) } else { error };
            for task in self.paint_tasks(&self.chunks[chunk], &tiles).map_err(failed)? {
                self.batch.push(task)?;
            }
            // Flushing here also limits the number of uploads that wait at one time.
            self.batch.flush()?;
        }
        Ok(())
    }

    /// A texture cannot be read and written at once. So one task writes the edited cells to the back texture, and a
    /// second copies them to the front.
    fn paint_tasks(&self, chunk: &Chunk, tiles: &[PlacedTile]) -> Result<[Task; 2], GpuError> {
        let block_texels = 64 * chunk.plan.planes as usize;
        let mut blocks: BTreeMap<[i32; 2], Vec<[u64; 2]>> = BTreeMap::new();
        for &(column, row, tile) in tiles {
            let [x, y, ..] = chunk.texels(Area::sized(column * 64, row * 64, 64, 64), 0);
            let block = blocks.entry([x as i32, y as i32]).or_insert_with(|| vec![[0; 2]; block_texels]);
            for (texel, &bits) in block.iter_mut().zip(tile.planes.as_flattened()) {
                texel[column as usize % 2] = bits;
            }
        }
        let (places, changes): (Vec<_>, Vec<_>) = blocks.into_iter().unzip();
        let count = (places.len() * block_texels) as i64;
        let places = self.gpu.buffer_of(bytemuck::cast_slice(&places), wgpu::BufferUsages::STORAGE)?;
        let changes = self.gpu.buffer_of(bytemuck::cast_slice(&changes.concat()), wgpu::BufferUsages::STORAGE)?;
        let task = |from: usize, toggles: u32| {
            let [cells, next] = [from, 1 - from].map(|side| Binding::Texture(&chunk.views[side]));
            let bindings = [cells, next, Binding::Buffer(&places), Binding::Buffer(&changes)];
            let job = chunk.job(&[("count", count), ("toggles", toggles.into())]);
            self.gpu.task(&shaders::paint(), &job, &bindings, count, 3 * count * ACCESS_WORK)
        };
        Ok([task(self.front, u32::MAX)?, task(1 - self.front, 0)?])
    }

    pub(super) fn fill_with(&mut self, soup: Soup) -> Result<(), GpuError> {
        let shader = shaders::soup();
        let texel_work = ACCESS_WORK * i64::from(17 - soup.chance.trailing_zeros().min(16));
        for chunk in &self.chunks {
            let columns = chunk.texel_columns();
            let band = Band::of(1, columns, columns * texel_work);
            for (first, end) in self.slicer().slices(0..chunk.covered.height(), band) {
                let job = chunk.job(&[
                    ("first_word", chunk.covered.left >> 5),
                    ("first_row", first),
                    ("end_row", end),
                    ("chance", soup.chance.into()),
                    ("key", soup.key.into()),
                ]);
                let bindings = [Binding::Texture(&chunk.views[self.front])];
                let count = (end - first) * columns;
                self.batch.push(self.gpu.task(&shader, &job, &bindings, count, count * texel_work)?)?;
            }
        }
        self.halo_generations_left = 0;
        self.batch.finish()
    }

    /// Copies the cells of `source` that also lie on this grid. The two corners must be a whole number of texels apart.
    pub(super) fn copy_from(&mut self, source: &mut Self) -> Result<(), GpuError> {
        let (dx, dy) = source.corner.relative_to(&self.corner).expect("the grids overlap");
        debug_assert_eq!(dx % TEXEL_CELLS, 0);
        source.batch.finish()?;
        for from in &source.chunks {
            self.batch.flush_and(|encoder| {
                for to in &self.chunks {
                    let shared = from.own.shifted(dx, dy).intersection(to.own);
                    if shared.is_empty() {
                        continue;
                    }
                    for plane in 0..to.plan.planes {
                        let [from_x, from_y, width, height] = from.texels(shared.shifted(-dx, -dy), plane);
                        let [to_x, to_y, ..] = to.texels(shared, plane);
                        encoder.copy_texture_to_texture(
                            gpu::place(&from.textures[source.front], from_x, from_y),
                            gpu::place(&to.textures[self.front], to_x, to_y),
                            gpu::extent(width, height),
                        );
                    }
                }
            })?;
        }
        self.halo_generations_left = 0;
        self.batch.finish()
    }
}
