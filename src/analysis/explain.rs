//! What is about to happen to each cell of a region, and why.

use crate::engine::Result;
use crate::geometry::Area;
use crate::rule::Family;
use crate::{Pattern, Point, Rect, Rule, Simulation, text};
use hashbrown::HashMap;

/// Counting further than this for every cell on a screen would take too long.
pub(crate) const LONGEST_REACH: i64 = 10;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Prospect {
    pub cell: Point,
    pub state: u8,
    pub neighbours: u32,
    pub next: u8,
}

/// For the cells of a small `rect` that are not empty, or have a live neighbour, or will change.
pub(crate) fn prospects(world: &mut Simulation, rect: &Rect) -> Result<Vec<Prospect>> {
    let (rule, odd) = (world.rule().clone(), world.generation().bit(0));
    let grid = rule.topology();
    let anchor = if grid.is_plane() { rect.min.clone() } else { grid.corner() };
    let Some(area) =
        grid.clip(rect).and_then(|rect| rect.relative_to(&anchor)).filter(|_| rule.reach() <= LONGEST_REACH)
    else {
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
    let prospect = |(x, y): (i64, i64)| {
        let state_at =
            |dx: i64, dy: i64| states[((y + dy - around.top) * around.width() + x + dx - around.left) as usize];
        let (state, neighbours, next) =
            (state_at(0, 0), rule.live_neighbours(state_at), rule.next_state(odd, state_at));
        (state != 0 || neighbours != 0 || next != 0).then(|| Prospect {
            cell: anchor.offset(x, y),
            state,
            neighbours,
            next,
        })
    };
    Ok(area.points().filter_map(prospect).collect())
}

impl Prospect {
    /// Such as `dies: 4 neighbours, overcrowding`.
    pub(crate) fn reason(&self, rule: &Rule) -> String {
        let (family, neighbours) = (rule.family(), text::counted(self.neighbours, "neighbour"));
        let (is_alive, will_live) = (family.is_alive(self.state), family.is_alive(self.next));
        let fate = match (is_alive, will_live) {
            _ if matches!(family, Family::Generations(_)) && self.state > 1 => {
                return "fades, whatever its neighbours do".into();
            }
            (true, true) => "survives",
            (true, false) => "dies",
            (false, true) => "is born",
            (false, false) => "stays dead",
        };
        let counts = rule.near().map(|near| near.counts());
        let cause = match &counts {
            _ if family == Family::SecondOrder && self.state > 1 => ", reversed because it lived a generation ago",
            Some(None) => " in this arrangement",
            // A B0 rule is shown against its background, so its own counts do not apply.
            Some(Some([births, survivals])) if is_alive && !will_live && !births[0] => {
                let (fewer, more) = survivals.split_at(self.neighbours as usize);
                match (fewer.contains(&true), more.contains(&true)) {
                    _ if more[0] => ", but a wall beside it",
                    (true, false) => ", overcrowding",
                    (false, true) => ", loneliness",
                    (true, true) => ", not a number that it survives with",
                    (false, false) => "; nothing survives under this rule",
                }
            }
            _ => "",
        };
        format!("{fate}: {neighbours}{cause}")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::Document;
    use crate::testing::{self, noise, pattern, rule};
    use proptest::prelude::*;

    fn world(cells: Pattern, rule: Rule) -> Simulation {
        Simulation::new(&Document::new(cells, rule), &crate::Options::default()).unwrap()
    }

    #[test]
    fn reasons_are_in_plain_words() {
        let seen =
            prospects(&mut world(pattern("bo$3o$bo3bo!"), rule("Life")), &Rect::sized(Point::default(), 6, 3)).unwrap();
        let reason =
            |x, y| seen.iter().find(|prospect| prospect.cell == Point::new(x, y)).unwrap().reason(&rule("Life"));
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
        fn prospects_come_true(rule in testing::bounded_rule(), seed: u64) {
            let rect = rule.topology().rect().unwrap();
            let mut world = world(noise(&rect, rule.states(), seed), rule);
            let seen = prospects(&mut world, &rect).unwrap();
            let foreseen = Pattern::from_cells(seen.iter().map(|prospect| {
                let (x, y) = prospect.cell.relative_to(&Point::default()).unwrap();
                (x, y, prospect.next)
            }));
            world.advance(1).unwrap();
            prop_assert_eq!(world.pattern().unwrap(), foreseen);
        }
    }
}
