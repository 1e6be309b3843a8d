//! Rebuilds the halo of every chunk, from its neighbours and from the cells that the grid's topology joins it to. A
//! texture cannot be read and written at once, so the cells go through a buffer.

use super::chunks::{ACCESS_WORK, Chunk, TEXEL_CELLS};
use super::shaders;
use crate::geometry::Area;
use crate::gpu::{Binding, Gpu, GpuError, Task};
use crate::topology::Topology;
use std::collections::BTreeMap;

/// Returns the tasks that rebuild all halos, for each side of the ping-pong pair.
pub(super) fn tasks(gpu: &Gpu, grid: Topology, chunks: &[Chunk]) -> Result<[Vec<Task>; 2], GpuError> {
    let gather = shaders::halo_gather();
    let scatter = shaders::halo_scatter();
    let mut tasks = [Vec::new(), Vec::new()];
    for chunk in chunks {
        let HaloTable { places, pieces } = HaloTable::new(grid, chunk, chunks);
        let planes = chunk.plan.planes;
        let words = gpu.storage(places.len() * 4 * planes as usize)?;
        for (source, pieces) in pieces {
            let source = &chunks[source];
            let count = pieces.len() as i64;
            let table = gpu.buffer_of(bytemuck::cast_slice(&pieces), wgpu::BufferUsages::STORAGE)?;
            for (side, tasks) in tasks.iter_mut().enumerate() {
                let bindings =
                    [Binding::Texture(&source.views[side]), Binding::Buffer(&table), Binding::Buffer(&words)];
                tasks.push(gpu.task(
                    &gather,
                    &source.job(&[("count", count)]),
                    &bindings,
                    count,
                    2 * count * planes * ACCESS_WORK,
                )?);
            }
        }
        let table = gpu.buffer_of(bytemuck::cast_slice(&places), wgpu::BufferUsages::STORAGE)?;
        let count = places.len() as i64;
        let job = chunk.job(&[("count", count), ("walls_are_alive", grid.wall().unwrap_or(0).into())]);
        for (side, tasks) in tasks.iter_mut().enumerate() {
            let bindings = [Binding::Texture(&chunk.views[side]), Binding::Buffer(&table), Binding::Buffer(&words)];
            tasks.push(gpu.task(&scatter, &job, &bindings, count, 2 * count * planes * ACCESS_WORK)?);
        }
    }
    Ok(tasks)
}

/// The texels that hold any of a chunk's halo, and the runs of cells that fill them, grouped by source chunk.
#[derive(Default)]
struct HaloTable {
    places: Vec<[i32; 2]>,
    pieces: BTreeMap<usize, Vec<[i32; 4]>>,
}

impl HaloTable {
    fn new(grid: Topology, chunk: &Chunk, chunks: &[Chunk]) -> Self {
        let seen = chunk.own.grown(chunk.plan.depth);
        let mut table = Self::default();
        let texels = chunk.local(seen).blocks(TEXEL_CELLS, 1);
        let own = chunk.local(chunk.own);
        for row in texels.top..texels.bottom {
            let is_beside_own = (own.top..own.bottom).contains(&row);
            let wholly_own = if is_beside_own { own.left / TEXEL_CELLS..own.right / TEXEL_CELLS } else { 0..0 };
            for column in (texels.left..wholly_own.start).chain(wholly_own.end..texels.right) {
                let left = chunk.covered.left + column * TEXEL_CELLS;
                let top = chunk.covered.top + row;
                table.add_pieces(grid, chunks, left, Area::sized(left, top, TEXEL_CELLS, 1).intersection(seen));
                table.places.push([column as i32, row as i32]);
            }
        }
        table
    }

    /// Adds the pieces for `cells`, which is part of one row. It lies in the texel that is added next, which starts at
    /// `texel_left`.
    fn add_pieces(&mut self, grid: Topology, chunks: &[Chunk], texel_left: i64, cells: Area) {
        let mut x = cells.left;
        while x < cells.right {
            let mut length = (32 - (x & 31)).min(cells.right - x);
            if let Some(run) = grid.run(x, cells.top) {
                let index = chunks[0].plan.index_of(run.x, run.y);
                let Chunk { own, covered, .. } = chunks[index];
                let cells_to_edge = match run.step {
                    (1, _) => own.right - run.x,
                    (-1, _) => run.x - own.left + 1,
                    (_, 1) => own.bottom - run.y,
                    _ => run.y - own.top + 1,
                };
                length = length.min(run.length).min(cells_to_edge);
                let word = self.places.len() as i64 * 4 + (x - texel_left) / 32;
                let bytes = (x & 31) | length << 8 | (run.step.0 + 1) << 16 | (run.step.1 + 1) << 24;
                self.pieces
                    .entry(index)
                    .or_default()
                    .push([run.x - covered.left, run.y - covered.top, word, bytes].map(|value| value as i32));
            }
            x += length;
        }
    }
}
