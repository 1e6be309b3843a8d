//! Evolves the cells of a `PASTE` that ends in a count, such as `3o![4]`.
//!
//! The engines lie above the readers, and these patterns are small, so this applies the rule to one cell at a time.

use crate::geometry::Area;
use crate::rule::Phase;
use crate::{Pattern, Point, Rule};
use hashbrown::{HashMap, HashSet};

/// Splits the count of generations off the end of a word. Returns `None` if the count is malformed.
pub(super) fn split_count(word: &str) -> Option<(&str, u64)> {
    let Some((cells, count)) = word.split_once('[') else { return Some((word, 0)) };
    Some((cells, count.strip_suffix(']')?.parse().ok()?))
}

/// Evolves cells on the plane, and subtracts the neighbours that it reads from `work_left`. Returns `None` if that runs
/// out, or if the rule fills empty space.
pub(super) fn evolved(cells: &Pattern, rule: &Rule, generations: u64, work_left: &mut u64) -> Option<Pattern> {
    let rule = rule.on_the_plane();
    let Some(bounds) = cells.bounds() else { return Some(Pattern::default()) };
    let (reach, period) = (rule.reach(), rule.period());
    let neighbourhood_size = (2 * reach as u64 + 1).pow(2);
    let is_affordable = cells.population() * neighbourhood_size <= (*work_left).into();
    if !rule.keeps_empty() || !is_affordable || cells.has_states_from(rule.states()) {
        return None;
    }
    let anchor: Point = bounds.min;
    let anchor_phase = period.cell_phase(&anchor);
    let mut live: HashMap<_, _> = cells.cells_from(&anchor).into_iter().map(|(x, y, state)| ((x, y), state)).collect();
    for generation in 0..generations {
        if live.is_empty() {
            break;
        }
        *work_left = work_left.checked_sub(live.len() as u64 * neighbourhood_size)?;
        let around = |&(x, y): &(i64, i64)| Area::sized(x, y, 1, 1).grown(reach).points();
        let positions: HashSet<(i64, i64)> = live.keys().flat_map(around).collect();
        *work_left = work_left.checked_sub(positions.len() as u64 * neighbourhood_size)?;
        let next_state = |(x, y): (i64, i64)| {
            let time = period.phase_after(0, generation);
            let phase = Phase { time, cell: period.cell_phase_beside(anchor_phase, (x, y)) };
            rule.next_state(phase, |dx, dy| live.get(&(x + dx, y + dy)).copied().unwrap_or(0))
        };
        live = positions.into_iter().map(|at| (at, next_state(at))).filter(|(_, state)| *state != 0).collect();
    }
    Some(Pattern::from_cells(live.into_iter().map(|((x, y), state)| (x, y, state))).translated(&anchor))
}
