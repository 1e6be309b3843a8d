//! Finds the cells that a flood fill changes.

use crate::editing::error::EditError;
use crate::editing::selection::Selection;
use crate::editing::symmetry::Symmetry;
use crate::engine::Result;
use crate::pattern::PatternBuilder;
use crate::pattern::raster::View;
use crate::pattern::walk::Quadtree;
use crate::rule::look::Lattice;
use crate::simulation::Edit;
use crate::{Pattern, Point, Simulation};

const MAX_CELLS: u32 = 1 << 24;

pub(crate) struct Flood {
    pub from: Point,
    /// The state to fill with. A region that has this state already is emptied.
    pub state: u8,
    pub within: Selection,
    /// Whether the fill stops at the edge of `within`. Otherwise a fill that reaches the edge is refused.
    pub is_walled: bool,
    pub symmetry: (Symmetry, Point),
}

impl Flood {
    pub(crate) fn edit(&self, world: &mut Simulation) -> Result<Edit> {
        let bounds = self.within.bounds();
        let is_small = bounds.width() * bounds.height() <= MAX_CELLS.into();
        let area = bounds.relative_to(&bounds.min).filter(|_| is_small).ok_or(EditError::FloodTooLarge)?;
        let Some((x, y)) = self.from.relative_to(&bounds.min).filter(|&(x, y)| area.contains(x, y)) else {
            return Ok(Edit::default());
        };
        let view = View { origin: bounds.min.clone(), shift: 0, width: area.right as u32, height: area.bottom as u32 };
        let states = world.cells_in(bounds)?.as_tree().rasterise(&view).values;
        let index = |(x, y): (i64, i64)| (y * area.right + x) as usize;
        let lattice = world.rule().look().lattice;
        let old = states[index((x, y))];
        // The cells outside a selection count as reached already, so the fill stops at them.
        let is_inside = self.within.mask().reframed(bounds).as_tree().rasterise(&view).values;
        let mut is_reached: Vec<bool> = is_inside.into_iter().map(|state| state == 0).collect();
        let mut pending = vec![(x, y)];
        let mut region = PatternBuilder::default();
        while let Some((x, y)) = pending.pop() {
            if !area.contains(x, y) && !self.is_walled {
                return Err(EditError::FloodNotEnclosed.into());
            }
            if !area.contains(x, y)
                || states[index((x, y))] != old
                || std::mem::replace(&mut is_reached[index((x, y))], true)
            {
                continue;
            }
            region.add_run(x, y, 1, self.state.max(1));
            let others: &[(i64, i64)] = match lattice {
                Lattice::Square => &[(0, -1), (0, 1)],
                Lattice::Hexagonal => &[(0, -1), (0, 1), (-1, -1), (1, 1)],
                _ if lattice.points_up(bounds.min.is_odd() != ((x + y) % 2 == 1)) => &[(0, 1)],
                _ => &[(0, -1)],
            };
            pending.extend(others.iter().chain(&[(-1, 0), (1, 0)]).map(|(dx, dy)| (x + dx, y + dy)));
        }
        let region = self.symmetry.0.spread(&region.finish(&bounds.min), &self.symmetry.1);
        let cells = if self.state == 0 || self.state == old { Pattern::default() } else { region.clone() };
        Ok(Edit { cleared: region, cells, cancels: false })
    }
}
