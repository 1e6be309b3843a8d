//! Divides a grid into chunks with their own textures, so that the adapter's texture size does not limit the grid.

use crate::Rule;
use crate::engine::bitmap::Bitmap;
use crate::engine::options::grid_name;
use crate::geometry::Area;
use crate::gpu::{Gpu, GpuError, GridMemory};
use std::sync::Arc;

pub(super) const TEXEL_CELLS: i64 = 128;
/// The approximate cost of loading or storing a texel, in cell updates.
pub(super) const ACCESS_WORK: i64 = 400;

/// The layout of a grid's chunks. It allocates nothing, so the memory can be checked first.
#[derive(Clone, Copy)]
pub(super) struct ChunkPlan {
    pub grid: Area,
    pub planes: i64,
    /// The width of the halo around each chunk, in cells.
    pub depth: i64,
    pub chunk_width: i64,
    pub chunk_height: i64,
}

/// Returns the size of equal parts that cover `length`. The size is a multiple of `granule`, and at most `most`.
fn equal_part_size(length: i64, most: i64, granule: i64) -> i64 {
    let granules = (length as u64).div_ceil(granule as u64);
    let parts = granules.div_ceil((most / granule).max(1) as u64);
    granules.div_ceil(parts) as i64 * granule
}

impl ChunkPlan {
    pub(super) fn new(rule: &Rule, gpu: &Gpu) -> Self {
        /// A larger texture is harder to allocate, and is no faster.
        const MAX_BYTES: i64 = 64 << 20;
        /// This halo lasts for four of the longest passes, so that a small grid does not spend its time rebuilding
        /// halos. A thin grid gets as little as one pass needs, because it would otherwise be mostly halo.
        const MAX_DEPTH: i64 = 64;
        let grid = rule.topology().area();
        let planes = rule.planes() as i64;
        let depth = if !rule.circuits().is_empty() && rule.allows_deep_halo() {
            MAX_DEPTH.min(grid.height().min(grid.width()) / 16 * 16).max(16)
        } else {
            rule.reach()
        };
        let side = i64::from(gpu.device.limits().max_texture_dimension_2d);
        let chunk_width = equal_part_size(grid.width(), 1 << 16, TEXEL_CELLS);
        let max_rows = (side / planes - 2 * depth).min(MAX_BYTES / (planes * chunk_width / 8));
        Self { grid, planes, depth, chunk_width, chunk_height: equal_part_size(grid.height(), max_rows, 64) }
    }

    pub(super) fn places(self) -> Area {
        self.grid.blocks(self.chunk_width, self.chunk_height)
    }

    pub(super) fn index_of(self, x: i64, y: i64) -> usize {
        (y / self.chunk_height * self.places().right + x / self.chunk_width) as usize
    }

    pub(super) fn own(self, (column, row): (i64, i64)) -> Area {
        Area::sized(column * self.chunk_width, row * self.chunk_height, self.chunk_width, self.chunk_height)
            .intersection(self.grid)
    }

    /// Returns the cells that a chunk's texture holds: its own and its halo, rounded out to whole texels.
    pub(super) fn covered(self, own: Area) -> Area {
        let seen = own.grown(self.depth);
        let texels = seen.blocks(TEXEL_CELLS, 1);
        Area { left: texels.left * TEXEL_CELLS, right: texels.right * TEXEL_CELLS, ..seen }
    }

    /// Returns the memory for both textures of every chunk, and for the tables that describe their halos.
    pub(super) fn bytes(self) -> u64 {
        let own = self.own((0, 0));
        let covered = self.covered(own);
        let pieces_per_row = 16 + 2 * self.depth / own.width().min(32);
        let halo = 16 * (covered.height() * pieces_per_row + self.depth * covered.width() / 8);
        let each = 2 * self.planes * covered.width() / 8 * covered.height() + halo;
        (each as u64).saturating_mul((self.places().right * self.places().bottom) as u64)
    }

    pub(super) fn allocate(self, rule: &Rule, gpu: &Arc<Gpu>) -> Result<(Vec<Chunk>, GridMemory), GpuError> {
        let owned: Vec<Area> = self.places().points().map(|place| self.own(place)).collect();
        let size = |&own: &Area| {
            let covered = self.covered(own);
            [((covered.width() / TEXEL_CELLS) as u32, (covered.height() * self.planes) as u32); 2]
        };
        let memory = gpu.allocate_grid(grid_name(rule.topology()), &owned.iter().flat_map(size).collect::<Vec<_>>())?;
        let chunk = |(own, pair): (Area, &[wgpu::Texture; 2])| Chunk {
            own,
            covered: self.covered(own),
            plan: self,
            views: pair.each_ref().map(|texture| texture.create_view(&Default::default())),
            textures: pair.clone(),
        };
        Ok((owned.into_iter().zip(memory.textures.as_chunks().0).map(chunk).collect(), memory))
    }
}

/// One part of the grid, held in a ping-pong pair of textures. In each texture, the planes lie one below another.
pub(super) struct Chunk {
    /// The grid cells that belong to this chunk.
    pub own: Area,
    /// The grid cells that each plane covers, including the halo.
    pub covered: Area,
    pub plan: ChunkPlan,
    pub textures: [wgpu::Texture; 2],
    pub views: [wgpu::TextureView; 2],
}

impl Chunk {
    pub(super) fn texel_columns(&self) -> i64 {
        self.covered.width() / TEXEL_CELLS
    }

    /// Converts an area from the grid's coordinates to the texture's.
    pub(super) fn local(&self, area: Area) -> Area {
        area.shifted(-self.covered.left, -self.covered.top)
    }

    /// Returns the values for a shader's `Job` struct: the `particular` ones, followed by those that describe this
    /// chunk.
    pub(super) fn job<'a>(&self, particular: &[(&'a str, i64)]) -> Vec<(&'a str, i64)> {
        let grid = self.local(self.plan.grid);
        let own = self.local(self.own);
        let common = [
            ("grid_left", grid.left),
            ("grid_top", grid.top),
            ("grid_right", grid.right),
            ("grid_bottom", grid.bottom),
            ("left", own.left),
            ("right", own.right),
            ("first_x", self.covered.left),
            ("first_y", self.covered.top),
            ("plane_rows", self.covered.height()),
            ("planes", self.plan.planes),
            ("texel_columns", self.texel_columns()),
        ];
        [particular, &common].concat()
    }

    /// Returns the texels of a plane that hold `area`, as `[x, y, width, height]`.
    pub(super) fn texels(&self, area: Area, plane: i64) -> [u32; 4] {
        let texels = self.local(area).blocks(TEXEL_CELLS, 1);
        [texels.left, texels.top + plane * self.covered.height(), texels.width(), texels.height()]
            .map(|value| value as u32)
    }

    /// Reads the whole texels that hold `area` from the device.
    pub(super) fn download(&self, gpu: &Gpu, side: usize, area: Area) -> Result<Bitmap, GpuError> {
        let [x, _, width, _] = self.texels(area, 0);
        let planes = (0..self.plan.planes).map(|plane| gpu.download(&self.textures[side], self.texels(area, plane)));
        let left = self.covered.left + i64::from(x) * TEXEL_CELLS;
        Ok(Bitmap {
            rows: area.height() as usize,
            left,
            top: area.top,
            stride: 4 * width as usize,
            planes: planes.collect::<Result<_, _>>()?,
        })
    }
}
