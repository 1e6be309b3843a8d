//! Predicts the next state of each cell in a region, and collects what the window needs to explain it.

use crate::engine::Result;
use crate::geometry::Area;
use crate::rule::{Phase, Surroundings};
use crate::{Pattern, Point, Rect, Simulation};
use hashbrown::HashMap;

/// With a longer reach, counting the neighbours of every cell on the screen would take too long.
pub(crate) const LONGEST_REACH: i64 = 10;

/// A cell with its neighbours and its next state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CellExplanation {
    pub cell: Point,
    pub seen: Surroundings,
}

/// Predicts the cells of a small `rect` that are not empty, have a live neighbour, or will change.
pub(crate) fn cell_explanations(world: &mut Simulation, rect: &Rect) -> Result<Vec<CellExplanation>> {
    let rule = world.rule().clone();
    let period = rule.period();
    let time = period.phase_of(world.generation());
    let grid = rule.topology();
    let anchor = if grid.is_plane() { rect.min.clone() } else { grid.corner() };
    if rule.reach() > LONGEST_REACH {
        return Ok(Vec::new());
    }
    let Some(area) = grid.clip(rect).and_then(|rect| rect.relative_to(&anchor)) else {
        return Ok(Vec::new());
    };
    let around: Area = area.grown(rule.reach());
    let sources: Vec<_> = around.points().map(|(x, y)| grid.source(x, y)).collect();
    let region = Pattern::from_cells(sources.iter().flatten().map(|&(x, y)| (x, y, 1))).translated(&anchor);
    let live: HashMap<_, _> =
        world.read(&region)?.cells_from(&anchor).into_iter().map(|(x, y, state)| ((x, y), state)).collect();
    let states: Vec<u8> = sources
        .iter()
        .map(|source| source.map_or(grid.wall(), |place| live.get(&place).copied()).unwrap_or(0))
        .collect();
    let explain = |(x, y): (i64, i64)| {
        let state_at =
            |dx: i64, dy: i64| states[((y + dy - around.top) * around.width() + x + dx - around.left) as usize];
        let cell = anchor.offset(x, y);
        let seen = rule.surroundings(Phase { time, cell: period.cell_phase(&cell) }, state_at);
        (seen.state() != 0 || seen.count.unwrap_or(0) != 0 || seen.next != 0).then_some(CellExplanation { cell, seen })
    };
    Ok(area.points().filter_map(explain).collect())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Rule;
    use crate::format::Document;
    use crate::testing::{self, noise, pattern, rule};
    use proptest::prelude::*;

    fn world(cells: Pattern, rule: Rule) -> Simulation {
        Simulation::new(&Document::new(cells, rule), &crate::Options::default()).unwrap()
    }

    #[test]
    fn reasons_are_in_plain_words() {
        let seen =
            cell_explanations(&mut world(pattern("bo$3o$bo3bo!"), rule("Life")), &Rect::sized(Point::default(), 6, 3))
                .unwrap();
        let reason = |x, y| {
            rule("Life").reason(&seen.iter().find(|explanation| explanation.cell == Point::new(x, y)).unwrap().seen)
        };
        assert_eq!(reason(1, 1), "dies: 4 neighbours, overcrowding");
        assert_eq!(reason(5, 2), "dies: 0 neighbours, loneliness");
        assert_eq!(
            [reason(0, 0), reason(1, 0), reason(3, 1)],
            ["is born: 3 neighbours", "survives: 3 neighbours", "stays dead: 1 neighbour"]
        );
    }

    proptest! {
        #![proptest_config(testing::seeded(20))]

        #[test]
        fn predicted_states_match_the_next_generation(rule in testing::bounded_rule(), seed: u64) {
            let rect = rule.topology().rect().unwrap();
            let mut world = world(noise(&rect, rule.states(), seed), rule);
            let seen = cell_explanations(&mut world, &rect).unwrap();
            let predicted = Pattern::from_cells(seen.iter().map(|explanation| {
                let (x, y) = explanation.cell.relative_to(&Point::default()).unwrap();
                (x, y, explanation.seen.next)
            }));
            world.advance(1).unwrap();
            prop_assert_eq!(world.pattern().unwrap(), predicted);
        }
    }
}
