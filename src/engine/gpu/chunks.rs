//! A grid divided among textures, so that no limit of the adapter limits its size.

use crate::Rule;
use crate::engine::bitmap::Bitmap;
use crate::geometry::Area;
use crate::gpu::{Gpu, GpuError};

pub(super) const TEXEL_CELLS: i64 = 128;

/// Where the chunks lie. It allocates nothing, so it can say first what they will need.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub grid: Area,
    pub planes: i64,
    /// The cells of halo around each chunk.
    pub depth: i64,
    pub chunk_width: i64,
    pub chunk_height: i64,
}

impl Plan {
    pub(super) fn new(rule: &Rule, gpu: &Gpu) -> Self {
        /// Within every adapter's limit for a buffer, which Larger than Life needs of a chunk's size.
        const MOST_BYTES: i64 = 64 << 20;
        let (grid, planes) = (rule.topology().area(), rule.planes() as i64);
        let depth = if rule.near().is_some() { 32 } else { rule.reach() };
        let side = i64::from(gpu.device.limits().max_texture_dimension_2d);
        let chunk_width = (1 << 16).min(grid.blocks(TEXEL_CELLS, 1).right * TEXEL_CELLS);
        let most_rows = (side / planes - 2 * depth).min(MOST_BYTES / (planes * chunk_width / 8)) / 64 * 64;
        let bands = grid.blocks(1, most_rows).bottom;
        Self { grid, planes, depth, chunk_width, chunk_height: grid.blocks(1, bands * 64).bottom * 64 }
    }

    pub(super) fn places(self) -> Area {
        self.grid.blocks(self.chunk_width, self.chunk_height)
    }

    pub(super) fn index_of(self, x: i64, y: i64) -> usize {
        (y / self.chunk_height * self.places().right + x / self.chunk_width) as usize
    }

    fn own(self, (column, row): (i64, i64)) -> Area {
        Area::sized(column * self.chunk_width, row * self.chunk_height, self.chunk_width, self.chunk_height)
            .intersection(self.grid)
    }

    /// The cells of a chunk's texture: tiles start at words, and rows are pairs of texels.
    fn covered(self, own: Area) -> Area {
        let seen = own.grown(self.depth);
        let left = seen.left.div_euclid(64) * 64;
        Area {
            left,
            right: left + ((seen.right - left) as u64).next_multiple_of(2 * TEXEL_CELLS as u64) as i64,
            ..seen
        }
    }

    /// For both textures of every chunk, and the tables of their halos.
    pub(super) fn bytes(self) -> u64 {
        let own = self.own((0, 0));
        let covered = self.covered(own);
        let pieces_a_row = 16 + 2 * self.depth / own.width().min(32);
        let halo = 32 * (covered.height() * pieces_a_row + self.depth * covered.width() / 8);
        let each = 2 * self.planes * covered.width() / 8 * covered.height() + halo;
        (each as u64).saturating_mul((self.places().right * self.places().bottom) as u64)
    }

    pub(super) fn allocate(self, gpu: &Gpu) -> Result<Vec<Chunk>, GpuError> {
        let chunk = |place| {
            let own = self.own(place);
            let covered = self.covered(own);
            let (width, height) = ((covered.width() / TEXEL_CELLS) as u32, (covered.height() * self.planes) as u32);
            let textures = [(); 2].map(|()| {
                gpu.texture(width, height, wgpu::TextureFormat::Rgba32Uint, wgpu::TextureUsages::STORAGE_BINDING)
            });
            gpu.check().map(|()| Chunk { own, covered, plan: self, textures })
        };
        self.places().points().map(chunk).collect()
    }
}

/// A ping-pong pair of textures. The planes lie one below another.
pub(super) struct Chunk {
    /// The grid cells that it is responsible for.
    pub own: Area,
    /// The grid cells that each plane covers, the halo included.
    pub covered: Area,
    pub plan: Plan,
    pub textures: [wgpu::Texture; 2],
}

impl Chunk {
    pub(super) fn texel_columns(&self) -> i64 {
        self.covered.width() / TEXEL_CELLS
    }

    /// From the grid's coordinates to the texture's.
    pub(super) fn local(&self, area: Area) -> Area {
        area.shifted(-self.covered.left, -self.covered.top)
    }

    /// The values that shaders may ask for about any chunk, after `particular` ones.
    pub(super) fn job<'a>(&self, particular: &[(&'a str, i64)]) -> Vec<(&'a str, i64)> {
        let (grid, own) = (self.local(self.plan.grid), self.local(self.own));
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

    /// The texels of a plane that hold `area`, as `[x, y, width, height]`.
    fn texels(&self, area: Area, plane: usize) -> [u32; 4] {
        let texels = self.local(area).blocks(TEXEL_CELLS, 1);
        [texels.left, texels.top + plane as i64 * self.covered.height(), texels.width(), texels.height()]
            .map(|value| value as u32)
    }

    /// The whole texels that hold `area`.
    pub(super) fn download(&self, gpu: &Gpu, side: usize, area: Area) -> Result<Bitmap, GpuError> {
        let [x, _, width, _] = self.texels(area, 0);
        let planes =
            (0..self.plan.planes as usize).map(|plane| gpu.download(&self.textures[side], self.texels(area, plane)));
        let left = self.covered.left + i64::from(x) * TEXEL_CELLS;
        Ok(Bitmap { left, top: area.top, stride: 4 * width as usize, planes: planes.collect::<Result<_, _>>()? })
    }

    /// Puts back what [`Self::download`] gave.
    pub(super) fn upload(&self, gpu: &Gpu, side: usize, area: Area, cells: &Bitmap) {
        for (plane, words) in cells.planes.iter().enumerate() {
            gpu.upload(
                &self.textures[side],
                self.texels(area, plane),
                bytemuck::cast_slice(words),
                4 * cells.stride as u32,
            );
        }
    }
}

/// Divides rows into slices of about `budget` work, in multiples of `granule` rows. The limit on
/// invocations keeps a dispatch within 65,535 workgroups.
pub(super) fn slices(
    rows: std::ops::Range<i64>,
    granule: i64,
    invocations_each: i64,
    work_each: i64,
    budget: u64,
) -> impl Iterator<Item = (i64, i64)> {
    const MOST_INVOCATIONS: i64 = 1 << 19;
    let granules = (budget as i64 / work_each.max(1)).min(MOST_INVOCATIONS / invocations_each).max(1);
    let end = rows.end;
    rows.step_by((granules * granule) as usize).map(move |first| (first, end.min(first + granules * granule)))
}

/// About what loading or storing a texel costs, in cell updates.
pub(super) const ACCESS_WORK: i64 = 400;
