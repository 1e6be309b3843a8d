//! What a canvas shows in one frame, as data.

use super::effects::Effects;
use super::palette::Palette;
use crate::BigInt;
use crate::engine::Picture;
use crate::pattern::raster::View;
use crate::topology::Topology;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    World,
    /// A stroke that the world does not include yet.
    Paint,
    Erase,
    /// What a click would put down.
    Ghost,
    /// What lies across a joined edge.
    Beyond,
}

impl Role {
    pub(super) fn opacity(self) -> f32 {
        match self {
            Self::Ghost => 0.45,
            Self::Beyond => 0.3,
            Self::World | Self::Paint | Self::Erase => 1.0,
        }
    }
}

/// Where a raster lies on the target.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    /// The texel coordinates of the target's corner, and their change for a pixel across and a pixel down.
    pub origin: [f32; 2],
    pub across: [f32; 2],
    pub down: [f32; 2],
    /// The grid's left, top, right and bottom, in texel coordinates.
    pub grid: [f32; 4],
    /// The left, top, right and bottom of the pixels to draw.
    pub pixels: [u32; 4],
}

impl Placement {
    pub(super) fn pixels_per_texel(&self) -> f32 {
        1.0 / self.across[0]
    }
}

/// Which texel of a picture the first texel of a view shows, and how that changes for a texel across and a texel
/// down. It can move, reflect and turn the picture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TexelMap {
    pub origin: [i32; 2],
    pub across: [i32; 2],
    pub down: [i32; 2],
}

impl TexelMap {
    pub(crate) const IDENTITY: Self = Self { origin: [0, 0], across: [1, 0], down: [0, 1] };
}

/// A picture, or a part of one, and the view in which it is shown.
#[derive(Clone)]
pub(crate) struct MappedPicture {
    pub picture: Picture,
    pub view: View,
    pub map: TexelMap,
}

impl From<Picture> for MappedPicture {
    fn from(picture: Picture) -> Self {
        Self { view: picture.view().clone(), picture, map: TexelMap::IDENTITY }
    }
}

impl MappedPicture {
    /// Pictures never change, so this compares their addresses rather than their cells.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        let is_same_picture = match (&self.picture, &other.picture) {
            (Picture::Memory(ours), Picture::Memory(theirs)) => Arc::ptr_eq(ours, theirs),
            (Picture::Gpu(ours), Picture::Gpu(theirs)) => Arc::ptr_eq(&ours.texture, &theirs.texture),
            _ => false,
        };
        is_same_picture && self.view == other.view && self.map == other.map
    }
}

#[derive(Clone)]
pub(crate) struct Layer {
    pub cells: MappedPicture,
    pub placement: Placement,
    pub role: Role,
}

/// Which world a scene shows, and when. Age, heat and trails carry over only to a later time of the same world.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct WorldTime {
    pub world: u64,
    pub generation: BigInt,
    pub is_running: bool,
}

#[derive(Clone)]
pub(crate) struct Scene {
    /// They are drawn first to last, and the first one is the world.
    pub layers: Vec<Layer>,
    pub palette: Arc<Palette>,
    pub grid: Topology,
    pub time: WorldTime,
    pub effects: Effects,
    /// To reduce flashing, each new picture moves the colours only this share of the way.
    pub blend: Option<f32>,
    pub has_grid_lines: bool,
}
