//! Counts the cells of a bitmap, and makes rasters of them.

use crate::engine::bitmap::Bitmap;
use crate::geometry::{Area, Point, low_bits};
use crate::pattern::raster::{Raster, View, density_value};
use fearless_simd::{Level, dispatch};
use rayon::ThreadPool;
use rayon::prelude::*;

/// Sets `row` to a mask of the occupied cells of row `y` within `area`, starting with the word that holds the area's
/// left edge.
#[inline(always)]
fn occupied_row(cells: &Bitmap, area: Area, y: i64, row: &mut Vec<u32>) {
    let words = area.blocks(32, 1).width() as usize;
    row.clear();
    row.extend_from_slice(cells.row(0, area.left, y, words));
    for plane in 1..cells.planes.len() {
        row.iter_mut().zip(cells.row(plane, area.left, y, words)).for_each(|(all, word)| *all |= word);
    }
    row[words - 1] &= area.column_mask((area.right - 1) & !31) as u32;
}

/// Returns the population and the bounding box of the cells in some areas, each of which must start at a word boundary.
pub(super) fn survey(pool: &ThreadPool, level: Level, cells: &Bitmap, areas: &[Area]) -> (u64, Area) {
    let one = |&area: &Area| {
        dispatch!(level, _ => {
            let mut population = 0;
            let mut extent = Area::NOTHING;
            let mut row = Vec::new();
            for y in area.top..area.bottom {
                occupied_row(cells, area, y, &mut row);
                let count: u64 = row.iter().map(|word| u64::from(word.count_ones())).sum();
                if count > 0
                    && let Some(first) = row.iter().position(|&word| word != 0)
                    && let Some(last) = row.iter().rposition(|&word| word != 0)
                {
                    let left = area.left + 32 * first as i64 + i64::from(row[first].trailing_zeros());
                    let right = area.left + 32 * (last as i64 + 1) - i64::from(row[last].leading_zeros());
                    population += count;
                    extent = extent.union(Area { left, top: y, right, bottom: y + 1 });
                }
            }
            (population, extent)
        })
    };
    pool.install(|| areas.par_iter().map(one).reduce(|| (0, Area::NOTHING), |a, b| (a.0 + b.0, a.1.union(b.1))))
}

/// Makes a raster of the cells within `occupied`, which must start at a word boundary. The bitmap's coordinates are
/// relative to `anchor`.
pub(super) fn rasterise(
    pool: &ThreadPool,
    level: Level,
    cells: &Bitmap,
    occupied: Area,
    view: &View,
    anchor: &Point,
) -> Raster {
    let view = view.aligned_to(anchor);
    let mut raster = Raster { values: vec![0; view.texel_count()], view };
    if occupied.is_empty() {
        return raster;
    }
    // At a shift of 32, one texel is wider than any grid, so a greater shift would change nothing.
    let shift = raster.view.shift.min(32);
    let texels = raster.view.texels_from(anchor);
    let shown = texels.intersection(occupied.blocks(1 << shift, 1 << shift));
    if shown.is_empty() {
        return raster;
    }
    let share = 0.25_f32.powi(raster.view.shift as i32);
    let rows = raster.values.par_chunks_mut(texels.width() as usize).skip((shown.top - texels.top) as usize);
    pool.install(|| {
        rows.take(shown.height() as usize).enumerate().for_each(|(row, values)| {
            let values = &mut values[(shown.left - texels.left) as usize..][..shown.width() as usize];
            let y = shown.top + row as i64;
            let area =
                Area::sized(shown.left << shift, y << shift, shown.width() << shift, 1 << shift).intersection(occupied);
            dispatch!(level, _ => if shift == 0 {
                states(cells, area, values);
            } else {
                let counts = counts(cells, area, shift, shown.left, values.len());
                for (value, count) in values.iter_mut().zip(counts).filter(|(_, count)| *count > 0) {
                    *value = density_value(count as f32 * share);
                }
            });
        });
    });
    raster
}

#[inline(always)]
fn states(cells: &Bitmap, area: Area, values: &mut [u8]) {
    for plane in 0..cells.planes.len() {
        let row = cells.row(plane, area.left, area.top, area.blocks(32, 1).width() as usize);
        for (x, value) in ((area.left & 31) as usize..).zip(values.iter_mut()) {
            *value |= ((row[x / 32] >> (x % 32) & 1) as u8) << plane;
        }
    }
}

/// Counts the occupied cells of `area` in each texel of a row that starts at `first_texel`.
#[inline(always)]
fn counts(cells: &Bitmap, area: Area, shift: u32, first_texel: i64, texels: usize) -> Vec<u64> {
    // If texels are narrower than a word, each part of the word is counted separately.
    let part = 1 << shift.min(5);
    let words = area.blocks(32, 1).width() as usize;
    let mut sums = vec![0_u64; words * 32 / part];
    let mut row = Vec::new();
    for y in area.top..area.bottom {
        occupied_row(cells, area, y, &mut row);
        for (index, sums) in sums.chunks_exact_mut(words).enumerate() {
            let mask = (low_bits(part as u32) as u32) << (index * part);
            sums.iter_mut().zip(&row).for_each(|(sum, word)| *sum += u64::from((word & mask).count_ones()));
        }
    }
    let mut counts = vec![0; texels];
    for (index, sums) in sums.chunks_exact(words).enumerate() {
        for (word, sum) in sums.iter().enumerate() {
            let x = (area.left & !31) + (word * 32 + index * part) as i64;
            if let Some(count) = counts.get_mut(((x >> shift) - first_texel) as usize) {
                *count += sum;
            }
        }
    }
    counts
}
