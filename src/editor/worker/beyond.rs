//! Pictures of what lies beyond a grid's joined edges.

use crate::engine::Result;
use crate::geometry::Area;
use crate::pattern::raster::{Raster, View};
use crate::{Rect, Simulation};

/// In cells.
const DEPTH: i64 = 48;
/// Across a shifted edge, neighbours may come from both ends of a huge grid.
const MOST_CELLS: i64 = 1 << 19;

/// One for each side and corner that is `visible`.
pub(super) fn pictures(world: &mut Simulation, visible: &Rect) -> Result<Vec<Raster>> {
    let grid = world.rule().topology();
    let Some(visible) = visible.relative_to(&grid.corner()).filter(|_| grid.wall().is_none()) else {
        return Ok(Vec::new());
    };
    let spans = |side: u32, first: i64, end: i64| {
        let (side, depth) = (i64::from(side), DEPTH.min(side.into()));
        if side == 0 { vec![(first, end)] } else { vec![(-depth, 0), (0, side), (side, side + depth)] }
    };
    let mut rasters = Vec::new();
    for (left, right) in spans(grid.width, visible.left, visible.right) {
        for (top, bottom) in spans(grid.height, visible.top, visible.bottom) {
            let part = Area { left, top, right, bottom }.intersection(visible);
            if !part.is_empty() && !grid.area().contains(part.left, part.top) {
                rasters.extend(picture(world, part)?);
            }
        }
    }
    Ok(rasters)
}

fn picture(world: &mut Simulation, part: Area) -> Result<Option<Raster>> {
    let grid = world.rule().topology();
    let view = |area: Area| View {
        origin: grid.corner().offset(area.left, area.top),
        shift: 0,
        width: area.width() as u32,
        height: area.height() as u32,
    };
    let sources: Vec<(i64, i64)> = part.points().filter_map(|(x, y)| grid.source(x, y)).collect();
    let around = sources.iter().map(|&(x, y)| Area::sized(x, y, 1, 1)).reduce(Area::union);
    let Some(around) = around.filter(|area| {
        area.width().saturating_mul(area.height()) <= MOST_CELLS && area.width().max(area.height()) <= 8192
    }) else {
        return Ok(None);
    };
    let cells = world.rasterise(&view(around))?.into_memory()?;
    let state = |&(x, y): &(i64, i64)| cells.values[((y - around.top) * around.width() + x - around.left) as usize];
    Ok(Some(Raster { view: view(part), values: sources.iter().map(state).collect() }))
}

#[cfg(test)]
#[test]
fn a_corner_cell_shows_again_where_each_boundary_puts_it() {
    use crate::testing::{pattern, rule};
    let corner = pattern("o!").translated(&crate::Point::new(-2, -2));
    for (grid, expected) in
        [("T4,4", vec![(-2, 2), (2, -2), (2, 2)]), ("K4*,4", vec![(1, 2), (2, -2), (-3, 2)]), ("P4,4", vec![])]
    {
        let document = crate::format::Document::new(corner.clone(), rule(&format!("B3/S23:{grid}")));
        let mut world = Simulation::new(&document, &Default::default()).unwrap();
        let mut found = std::collections::BTreeSet::new();
        for raster in pictures(&mut world, &Rect::sized(crate::Point::new(-3, -3), 6, 6)).unwrap() {
            let places = raster.view.texels_from(&Default::default()).points();
            found.extend(places.zip(raster.values).filter(|(_, state)| *state != 0).map(|(place, _)| place));
        }
        assert_eq!(found, expected.into_iter().collect(), "{grid}");
    }
}
