//! Queries that work on any quadtree with shared subtrees. Both patterns and HashLife use them.

use super::raster::{Raster, RasterBuilder, View};
use super::tile::{self, TILE_LEVEL, Tile};
use crate::geometry::{Point, Rect};
use hashbrown::{HashMap, HashSet};
use num_bigint::{BigInt, BigUint};
use num_traits::Signed;
use std::borrow::Cow;
use std::hash::Hash;

pub(crate) trait Quadtree {
    /// Identifies a square that is not empty. Equal ids mean equal cells.
    type Id: Copy + Eq + Hash;

    fn root(&self) -> Option<Self::Id>;
    fn level(&self) -> u32;
    fn origin(&self) -> &Point;
    fn children(&self, id: Self::Id) -> [Option<Self::Id>; 4];
    /// The cells of a square at [`TILE_LEVEL`].
    fn tile(&self, id: Self::Id) -> Cow<'_, Tile>;

    /// The square that the root covers.
    fn frame(&self) -> Rect {
        let side = BigInt::from(1) << self.level();
        Rect::sized(self.origin().clone(), side.clone(), side)
    }

    /// The sum of `weight` over all tiles, each as often as it occurs.
    fn total(&self, weight: impl Fn(Self::Id) -> u32) -> BigUint {
        // Count how often each square occurs, one level at a time, so that only one level's counts are in memory.
        let mut counts: HashMap<Self::Id, BigUint> = self.root().map(|root| (root, 1_u8.into())).into_iter().collect();
        for _ in TILE_LEVEL..self.level() {
            let mut below: HashMap<Self::Id, BigUint> = HashMap::with_capacity(counts.len());
            for (id, count) in counts {
                for child in self.children(id).into_iter().flatten() {
                    *below.entry(child).or_default() += &count;
                }
            }
            counts = below;
        }
        counts.into_iter().map(|(id, count)| count * weight(id)).sum()
    }

    fn bounds(&self) -> Option<Rect> {
        let root = self.root()?;
        let frame = self.frame();
        let [left, top, right, bottom] = [0, 1, 2, 3].map(|side| margin(self, root, side));
        Some(Rect { min: &frame.min + &Point::new(left, top), end: &frame.end - &Point::new(right, bottom) })
    }

    /// Finds the square in column `x` and row `y` of the squares at `level`, which must not exceed the root's level.
    fn square(&self, level: u32, x: &BigInt, y: &BigInt) -> Option<Self::Id> {
        let depth = u64::from(self.level() - level);
        if x.is_negative() || y.is_negative() || x.bits().max(y.bits()) > depth {
            return None;
        }
        (0..depth)
            .rev()
            .try_fold(self.root()?, |id, bit| self.children(id)[usize::from(y.bit(bit)) * 2 + usize::from(x.bit(bit))])
    }

    /// Finds a 2x2 block of squares, of at least `least_level`, that contains all cells within `rect`. Returns the
    /// block's top-left cell, the squares' level, and the squares.
    fn cover(&self, rect: &Rect, least_level: u32) -> (Point, u32, [Option<Self::Id>; 4]) {
        let Some(rect) = rect.intersection(&self.frame()) else {
            return (self.origin().clone(), TILE_LEVEL, [None; 4]);
        };
        let level = (rect.longest_side().bits() as u32).max(least_level).clamp(TILE_LEVEL, self.level());
        let offset = &rect.min - self.origin();
        let (x, y) = (offset.x >> level, offset.y >> level);
        let squares = std::array::from_fn(|part| self.square(level, &(&x + part % 2), &(&y + part / 2)));
        (self.origin() + &Point::new(x << level, y << level), level, squares)
    }

    fn rasterise(&self, view: &View) -> Raster {
        let view = view.aligned_to(self.origin());
        let (corner, level, squares) = self.cover(&view.rect(), view.shift);
        let mut rasteriser =
            TreeRasteriser { tree: self, raster: RasterBuilder::new(view, &corner), densities: HashMap::new() };
        let side = 1 << level.saturating_sub(rasteriser.raster.view().shift);
        for (part, square) in (0..).zip(squares) {
            if let Some(id) = square {
                rasteriser.paint(id, level, part % 2 * side, part / 2 * side);
            }
        }
        rasteriser.raster.finish()
    }
}

/// Counts the empty columns or rows between the cells and one side of the root. Sides 0 to 3 are the left, top, right
/// and bottom.
fn margin<T: Quadtree + ?Sized>(tree: &T, root: T::Id, side: usize) -> BigInt {
    let quadrants_on_side = [[0, 2], [0, 1], [1, 3], [2, 3]];
    let mut margin = BigInt::ZERO;
    let mut outermost: HashSet<T::Id> = [root].into_iter().collect();
    for level in (TILE_LEVEL..tree.level()).rev() {
        let half = |side: usize| -> HashSet<T::Id> {
            outermost
                .iter()
                .flat_map(|&id| quadrants_on_side[side].map(|quadrant| tree.children(id)[quadrant]))
                .flatten()
                .collect()
        };
        outermost = match half(side) {
            near if near.is_empty() => {
                margin.set_bit(level.into(), true);
                half((side + 2) % 4)
            }
            near => near,
        };
    }
    let extents = outermost.iter().filter_map(|&id| tile::extent(&tree.tile(id).occupied()));
    margin + extents.map(|area| [area.left, area.top, 64 - area.right, 64 - area.bottom][side]).min().unwrap_or(0)
}

struct TreeRasteriser<'a, T: Quadtree + ?Sized> {
    tree: &'a T,
    raster: RasterBuilder,
    densities: HashMap<T::Id, f32>,
}

impl<T: Quadtree + ?Sized> TreeRasteriser<'_, T> {
    /// `x` and `y` are in texels.
    fn paint(&mut self, id: T::Id, level: u32, x: i64, y: i64) {
        let shift = self.raster.view().shift;
        let side = 1 << level.saturating_sub(shift);
        if !self.raster.shows(x, y, side) {
            return;
        }
        if level <= shift {
            let fraction_of_texel = 0.25_f32.powi((shift - level) as i32);
            let density = self.density(id, level) * fraction_of_texel;
            self.raster.add_density(x, y, density);
        } else if level == TILE_LEVEL {
            for (plane, rows) in self.raster.layers(&self.tree.tile(id).planes).iter().enumerate() {
                self.raster.add_rows(x << shift, y << shift, plane, rows);
            }
        } else {
            for (quadrant, child) in (0..).zip(self.tree.children(id)) {
                if let Some(child) = child {
                    self.paint(child, level - 1, x + quadrant % 2 * side / 2, y + quadrant / 2 * side / 2);
                }
            }
        }
    }

    fn density(&mut self, id: T::Id, level: u32) -> f32 {
        if let Some(&known) = self.densities.get(&id) {
            return known;
        }
        let density = if level == TILE_LEVEL {
            self.tree.tile(id).population() as f32 / 4096.0
        } else {
            self.tree.children(id).into_iter().flatten().map(|child| self.density(child, level - 1)).sum::<f32>() / 4.0
        };
        self.densities.insert(id, density);
        density
    }
}
