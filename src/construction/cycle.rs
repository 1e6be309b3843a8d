//! Runs a few cells on their own, to find out whether they repeat.
//!
//! It applies the rule cell by cell, which for one small object is quicker than starting an engine.

use super::cells::{self, Offset, clusters, normalised};
use super::error::{ConstructionError, Result};
use crate::analysis::objects::{Object, displacement, extent};
use crate::format::Document;
use crate::pattern::Cell;
use crate::rule::Phase;
use crate::{Point, Rule};

/// With a longer range, the neighbours of a cell are too many to visit.
const MAX_REACH: i64 = 10;

/// A rule on the plane, as it applies near an anchor cell in one generation.
#[derive(Clone)]
pub(super) struct LocalRule {
    pub rule: Rule,
    /// The phase of the anchor cell.
    pub phase: Phase,
}

impl LocalRule {
    pub(super) fn of(document: &Document, anchor: &Point) -> Result<Self> {
        let rule = document.rule.without_edges();
        if rule.reach() > MAX_REACH {
            return Err(ConstructionError::RangeTooLong { max_reach: MAX_REACH });
        }
        let period = rule.period();
        Ok(Self { phase: Phase { time: period.phase_of(&document.generation), cell: period.cell_phase(anchor) }, rule })
    }

    pub(super) fn phase_at(&self, position: Offset, age: u64) -> Phase {
        let period = self.rule.period();
        Phase {
            time: period.phase_after(self.phase.time, age),
            cell: period.cell_phase_beside(self.phase.cell, position),
        }
    }

    /// Returns the rule as it applies at another anchor, some generations later.
    pub(super) fn moved(&self, position: Offset, age: u64) -> Self {
        Self { rule: self.rule.clone(), phase: self.phase_at(position, age) }
    }

    /// Returns the next generation, row by row, of cells that are `age` generations old.
    fn step(&self, cells: &[Cell], age: u64) -> Vec<Cell> {
        if cells.is_empty() {
            return Vec::new();
        }
        let reach = self.rule.reach();
        let area = extent(cells).grown(2 * reach);
        let index = |(x, y): Offset| ((y - area.top) * area.width() + x - area.left) as usize;
        let mut states = vec![0; (area.width() * area.height()) as usize];
        let mut is_near = vec![false; states.len()];
        for &(x, y, state) in cells {
            states[index((x, y))] = state;
            for row in y - reach..=y + reach {
                is_near[index((x - reach, row))..=index((x + reach, row))].fill(true);
            }
        }
        let next = |(x, y): Offset| {
            (x, y, self.rule.next_state(self.phase_at((x, y), age), |dx, dy| states[index((x + dx, y + dy))]))
        };
        area.points().filter(|&position| is_near[index(position)]).map(next).filter(|cell| cell.2 != 0).collect()
    }

    /// Returns the first generations of the cells, and stops early if they die or grow far more than an object does.
    fn generations(&self, cells: &[Cell], room: i64) -> impl Iterator<Item = Vec<Cell>> {
        let (shape, corner) = normalised(cells);
        let max_cells = 4 * cells.len() + 60;
        let max_side = if cells.is_empty() { 0 } else { extent(cells).width().max(extent(cells).height()) + room };
        let first = (0, cells::shifted(&shape, corner));
        let all = std::iter::successors(Some(first), |(age, cells)| Some((age + 1, self.step(cells, *age))));
        all.map(|(_, cells)| cells).take_while(move |cells| {
            (1..=max_cells).contains(&cells.len()) && extent(cells).width().max(extent(cells).height()) <= max_side
        })
    }

    /// Returns the cells as an object, if they are one with at most this period.
    pub(super) fn object(&self, cells: &[Cell], max_period: usize) -> Option<Object> {
        const ROOM_TO_GROW: i64 = 24;
        let period = self.rule.period();
        let mut phases: Vec<Vec<Cell>> = Vec::new();
        for next in self.generations(cells, ROOM_TO_GROW * self.rule.reach()).take(max_period + 1) {
            if period.repeats_after(phases.len() as u64) {
                let moved = phases.first().and_then(|first| displacement(first, &next));
                if let Some(displacement) = moved.filter(|&moved| period.allows_move(moved)) {
                    return Some(Object { phases, displacement });
                }
                // The cells have turned into something else that repeats, so they will never come back.
                if phases.iter().rev().nth(2 * period.time - 1) == Some(&next) {
                    return None;
                }
            }
            phases.push(next);
        }
        None
    }

    /// Returns the phases of a gun with at most this period, without the spaceships that have left its bounding box.
    fn gun_phases(&self, cells: &[Cell], max_period: usize) -> Option<Vec<Vec<Cell>>> {
        let frame = extent(cells);
        let mut phases: Vec<Vec<Cell>> = Vec::new();
        for next in self.generations(cells, max_period as i64).take(max_period + 1) {
            let is_in_frame = |cluster: &Vec<Cell>| cluster.iter().any(|&(x, y, _)| frame.contains(x, y));
            let mut kept: Vec<Cell> = clusters(&next, 2).into_iter().filter(is_in_frame).flatten().collect();
            kept.sort_unstable_by_key(|&(x, y, _)| (y, x));
            if phases.first() == Some(&kept) && self.rule.period().repeats_after(phases.len() as u64) {
                return Some(phases);
            }
            phases.push(kept);
        }
        None
    }

    /// Returns the phases of an object or a gun, each with its age. Any other cells are their own only phase.
    pub(super) fn phases(&self, cells: &[Cell]) -> Vec<(u64, Vec<Cell>)> {
        const MAX_PERIOD: usize = 256;
        let object = self.object(cells, MAX_PERIOD).map(|object| object.phases);
        let phases = object.or_else(|| self.gun_phases(cells, MAX_PERIOD)).unwrap_or_else(|| vec![cells.into()]);
        // In the other generations the rule is in another phase, so those shapes would behave differently now.
        (0..).zip(phases).step_by(self.rule.period().time).filter(|(_, cells)| !cells.is_empty()).collect()
    }
}
