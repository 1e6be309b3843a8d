//! Names the object at a position in a raster, by its shape alone.

use crate::format::apgcode;
use crate::geometry::Area;
use crate::pattern::{Cell, raster::Raster};
use crate::{Options, Point, Rule, Simulation, library};
use hashbrown::HashMap;
use std::sync::LazyLock;

/// No phase of a built-in object has this many cells.
const MAX_CELLS: usize = 160;

/// The built-in objects, by the shape of each of their phases.
static SHAPES: LazyLock<HashMap<String, &library::Entry>> = LazyLock::new(|| {
    let mut shapes = HashMap::new();
    let options = Options { threads: Some(1), ..Options::default() };
    for (entry, period) in library::entries().iter().filter_map(|entry| Some((entry, entry.period()?))) {
        let Ok(mut world) = Simulation::new(&entry.document(), &options) else { continue };
        for cells in (0..period).map_while(|_| world.advance(1).and_then(|()| world.pattern()).ok()) {
            shapes.entry(apgcode::canonical(&[cells.cells_from(&Point::default())])).or_insert(entry);
        }
    }
    shapes
});

/// Collects the live cells that are connected to the one nearest `start`, by steps of at most `max_gap` cells.
fn cluster(raster: &Raster, start: (i64, i64), max_gap: i64) -> Vec<Cell> {
    let frame = Area::sized(0, 0, raster.view.width.into(), raster.view.height.into());
    let around = |x, y, reach| Area::sized(x, y, 1, 1).grown(reach).intersection(frame).points();
    let is_live = |&(x, y): &(i64, i64)| raster.values[(y * frame.right + x) as usize] != 0;
    let nearest =
        around(start.0, start.1, 1).filter(is_live).min_by_key(|&(x, y)| (x - start.0).abs() + (y - start.1).abs());
    let Some((x, y)) = nearest else { return Vec::new() };
    let mut cells: Vec<Cell> = vec![(x, y, 1)];
    let mut visited = 0;
    while cells.len() <= MAX_CELLS
        && let Some(&(x, y, _)) = cells.get(visited)
    {
        let unvisited: Vec<Cell> = around(x, y, max_gap)
            .filter(is_live)
            .map(|(x, y)| (x, y, 1))
            .filter(|cell| !cells.contains(cell))
            .collect();
        cells.extend(unvisited);
        visited += 1;
    }
    cells
}

pub(crate) fn name_at(raster: &Raster, cell: &Point, rule: &Rule) -> Option<&'static str> {
    // A zoomed-out raster holds densities, so it has no shapes to look up.
    if raster.view.shift != 0 {
        return None;
    }
    let start = cell.relative_to(&raster.view.origin)?;
    // Some objects have gaps, and some lie close to others, so try the widest gap first and then narrower ones.
    let shapes = [6, 4, 2, 1].into_iter().map(|max_gap| apgcode::canonical(&[cluster(raster, start, max_gap)]));
    shapes.filter_map(|shape| SHAPES.get(&shape)).find(|entry| entry.suits(rule)).map(|entry| entry.name.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pattern::{raster::View, walk::Quadtree};
    use crate::testing::{pattern, rule};

    #[test]
    fn objects_are_named_in_any_phase_and_beside_others() {
        let cells = pattern("2o4bobo$2o5b2o$7bo6$5o!");
        let raster = cells.as_tree().rasterise(&View { origin: Point::new(-5, -5), shift: 0, width: 30, height: 30 });
        let name = |x, y, text| name_at(&raster, &Point::new(x, y), &rule(text));
        assert_eq!(
            [name(0, 0, "Life"), name(7, 0, "Life"), name(2, 8, "Life"), name(20, 20, "Life")],
            [Some("block"), Some("glider"), None, None]
        );
        assert_eq!(name(0, 0, "Seeds"), None);
    }
}
