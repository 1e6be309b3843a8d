//! Pictures of what lies beyond a grid's joined edges.
//!
//! Each is a rectangle of the grid, moved and perhaps reflected or turned. The renderer does the moving, so a
//! picture that was made on the graphics device stays there.

use crate::engine::{Picture, Result};
use crate::geometry::Area;
use crate::pattern::raster::View;
use crate::render::scene::{MappedPicture, TexelMap};
use crate::topology::Topology;
use crate::{Rect, Simulation};

/// How far the copies reach beyond an edge, in cells.
const DEPTH: i64 = 48;
/// Every adapter that the program runs on supports textures with sides of this length.
const LONGEST_SIDE: i64 = 8192;

/// Returns the copies that are `visible`. `main_picture` is reused for those whose cells it has.
pub(super) fn pictures(world: &mut Simulation, visible: &Rect, main_picture: &Picture) -> Result<Vec<MappedPicture>> {
    let grid = world.rule().topology();
    let Some(visible) = visible.relative_to(&grid.corner()) else { return Ok(Vec::new()) };
    let mut pictures = Vec::new();
    for part in parts_beyond(grid, visible) {
        pictures.extend(picture(world, part, main_picture)?);
    }
    Ok(pictures)
}

/// Returns the rectangles beyond the edges, each of which shows one unbroken rectangle of the grid.
fn parts_beyond(grid: Topology, visible: Area) -> Vec<Area> {
    let spans = |side: u32, first: i64, end: i64| {
        let side = i64::from(side);
        let depth = DEPTH.min(side);
        if side == 0 { vec![(first, end)] } else { vec![(-depth, 0), (0, side), (side, side + depth)] }
    };
    let mut parts = Vec::new();
    for (left, right) in spans(grid.width, visible.left, visible.right) {
        for (top, bottom) in spans(grid.height, visible.top, visible.bottom) {
            let area = Area { left, top, right, bottom }.intersection(visible);
            let is_drawable = !area.is_empty() && area.width().max(area.height()) <= LONGEST_SIDE;
            if !is_drawable || grid.wall().is_some() || grid.area().contains(area.left, area.top) {
                continue;
            }
            for (left, right) in unbroken_runs(area.left, area.right, |x| grid.source(x, area.top)) {
                for (top, bottom) in unbroken_runs(area.top, area.bottom, |y| grid.source(area.left, y)) {
                    parts.push(Area { left, top, right, bottom });
                }
            }
        }
    }
    parts
}

/// Splits a span wherever its sources jump, as they do across an edge that is joined with a shift.
fn unbroken_runs(first: i64, end: i64, source: impl Fn(i64) -> Option<(i64, i64)>) -> Vec<(i64, i64)> {
    let step_to = |position: i64| {
        let (before, here) = source(position - 1).zip(source(position))?;
        Some((here.0 - before.0, here.1 - before.1)).filter(|(dx, dy)| dx.abs() + dy.abs() == 1)
    };
    let mut runs = Vec::new();
    let mut start = first;
    for position in first + 1..end {
        if step_to(position).is_none() || step_to(position) != step_to(start + 1) {
            runs.push((start, position));
            start = position;
        }
    }
    runs.push((start, end));
    runs
}

fn picture(world: &mut Simulation, part: Area, main_picture: &Picture) -> Result<Option<MappedPicture>> {
    let grid = world.rule().topology();
    let view_of = |area: Area| View {
        origin: grid.corner().offset(area.left, area.top),
        shift: 0,
        width: area.width() as u32,
        height: area.height() as u32,
    };
    let corners = grid.source(part.left, part.top).zip(grid.source(part.right - 1, part.bottom - 1));
    let Some((first, last)) = corners else { return Ok(None) };
    let source = view_of(Area::sized(first.0, first.1, 1, 1).union(Area::sized(last.0, last.1, 1, 1)));
    let is_in_main_picture = main_picture.view().shift == 0 && main_picture.view().rect().covers(&source.rect());
    let picture = if is_in_main_picture { main_picture.clone() } else { world.rasterise(&source)? };
    let texels = picture.view().texels_from(&grid.corner());
    let step_to =
        |x, y| grid.source(x, y).map_or([0, 0], |next| [(next.0 - first.0) as i32, (next.1 - first.1) as i32]);
    let map = TexelMap {
        origin: [(first.0 - texels.left) as i32, (first.1 - texels.top) as i32],
        across: step_to(part.left + 1, part.top),
        down: step_to(part.left, part.top + 1),
    };
    Ok(Some(MappedPicture { picture, view: view_of(part), map }))
}

#[cfg(test)]
#[test]
fn every_cell_beyond_an_edge_is_the_one_that_the_boundary_puts_there() {
    use crate::{Point, Soup, testing::rule};
    for suffix in ["T6,4", "T6+2,4", "T5,6-1", "T2+1,2", "K6*,4", "K6*+1,5", "K5,4*", "C4,3", "S5", "M4,3", "P4,4"] {
        let mut world =
            Simulation::from_soup(Soup::new(0.5, 3), &rule(&format!("B3/S23:{suffix}")), &Default::default()).unwrap();
        let grid = world.rule().topology();
        let cells = world.pattern().unwrap();
        let around = grid.area().grown(2);
        for main_side in [1, 6] {
            let main_view = View { origin: grid.corner(), shift: 0, width: main_side, height: main_side };
            let main_picture = world.rasterise(&main_view).unwrap();
            let mut shown_count = 0;
            for copy in pictures(&mut world, &around.anchored(&grid.corner()).unwrap(), &main_picture).unwrap() {
                let TexelMap { origin, across, down } = copy.map;
                let raster = copy.picture.into_memory().unwrap();
                let area = copy.view.texels_from(&grid.corner());
                for (x, y) in area.points() {
                    let [column, row] = [x - area.left, y - area.top].map(|texels| texels as i32);
                    let [source_x, source_y] = [0, 1].map(|i| origin[i] + column * across[i] + row * down[i]);
                    let shown = raster.values[(source_y * raster.view.width as i32 + source_x) as usize];
                    let (x, y) = grid.source(x, y).unwrap();
                    assert_eq!(shown, cells.state(&(&grid.corner() + &Point::new(x, y))), "{suffix}");
                    shown_count += 1;
                }
            }
            let beyond_count = around.width() * around.height() - grid.cell_count() as i64;
            assert_eq!(shown_count, if grid.wall().is_some() { 0 } else { beyond_count }, "{suffix}");
        }
    }
}
