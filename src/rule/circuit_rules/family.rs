//! What a family that builds its own circuit must provide, and the [`CircuitRule`] that holds a rule of such a family.

use super::wires::CellWires;
use crate::geometry::Point;
use crate::rule::circuit::{Circuit, Effort, Wire};
use crate::rule::look::Look;
use crate::rule::period::{Period, Phase};
use crate::topology::{Edges, GridError, Topology};
use std::fmt::Debug;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// Gives the state of the cell at an offset.
pub(in crate::rule) type StateAt<'a> = &'a dyn Fn(i64, i64) -> u8;

/// Two rules of a family are the same if their [`Debug`] texts are.
pub(in crate::rule) trait CircuitFamily: Debug + Send + Sync + RefUnwindSafe {
    fn states(&self) -> u16;

    /// The canonical spelling.
    fn spelling(&self) -> String;

    fn look(&self) -> Look;

    /// The next state of the cell at offset `(0, 0)`.
    fn next_state(&self, phase: Phase, state_at: StateAt) -> u8;

    /// Builds the gates for one phase in time, and returns a wire for each bit of the next state.
    fn outputs(&self, cells: &mut CellWires, phase: usize) -> Vec<Wire>;

    /// The number that Explain shows in a cell, if the family counts neighbours.
    fn count(&self, _phase: Phase, _state_at: StateAt) -> Option<i32> {
        None
    }

    /// Says why a cell gets its next state. The text follows "stays …" or "becomes …".
    fn cause(&self, state: u8, count: Option<i32>) -> String;

    fn reach(&self) -> i64 {
        1
    }

    /// The period in space must divide 2 along each axis.
    fn period(&self) -> Period {
        Period::UNIFORM
    }

    /// Whether the rule is the same under every rotation and reflection of the square.
    fn is_symmetric(&self) -> bool {
        false
    }

    /// The number of states that a soup is made of.
    fn soup_states(&self) -> u16 {
        2
    }

    /// Returns the rule for a grid with this top-left cell, if the rule depends on where the grid begins.
    fn starting_at(&self, _corner: &Point) -> Option<Arc<dyn CircuitFamily>> {
        None
    }

    /// Returns the corner of the block that holds a cell in even generations, if the family has blocks.
    fn block_corner(&self, cell: Point) -> Point {
        cell
    }

    /// Whether empty space is alive in every odd generation. Cells are then stored relative to it, as under a B0 rule.
    fn has_blinking_background(&self) -> bool {
        false
    }

    /// Returns the rule that takes generation `g` back to `g - 1` when it is run at generation `-g`, if there is one.
    fn inverse(&self) -> Option<Arc<dyn CircuitFamily>> {
        None
    }
}

#[derive(Clone)]
pub(in crate::rule) struct CircuitRule {
    pub family: Arc<dyn CircuitFamily>,
    /// Whether x and y are swapped.
    is_transposed: bool,
    /// A text that differs between any two transitions.
    pub fingerprint: Arc<str>,
    pub keeps_empty: bool,
    pub has_inverse: bool,
}

impl PartialEq for CircuitRule {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

impl Eq for CircuitRule {}

impl CircuitRule {
    pub(super) fn new(family: impl CircuitFamily + 'static) -> Self {
        Self::of(Arc::new(family), false)
    }

    fn of(family: Arc<dyn CircuitFamily>, is_transposed: bool) -> Self {
        let keeps_empty = family.period().phases().all(|phase| family.next_state(phase, &|_, _| 0) == 0);
        let fingerprint = format!("{family:?} {is_transposed}").into();
        Self { has_inverse: family.inverse().is_some(), family, is_transposed, fingerprint, keeps_empty }
    }

    pub(in crate::rule) fn transposed(&self) -> Self {
        Self::of(self.family.clone(), !self.is_transposed)
    }

    pub(in crate::rule) fn inverse(&self) -> Option<Self> {
        Some(Self::of(self.family.inverse()?, self.is_transposed))
    }

    pub(in crate::rule) fn next_state(&self, phase: Phase, state_at: StateAt) -> u8 {
        if !self.is_transposed {
            return self.family.next_state(phase, state_at);
        }
        let cell = self.family.period().transposed_cell_phase(phase.cell);
        self.family.next_state(Phase { cell, ..phase }, &|dx, dy| state_at(dy, dx))
    }

    /// Builds one circuit for each phase in time.
    pub(in crate::rule) fn circuits(&self, effort: Effort) -> Vec<Circuit> {
        let period = self.family.period();
        let circuit = |phase| {
            let mut cells = CellWires::new(self.family.states(), period, effort, self.is_transposed);
            let outputs = self.family.outputs(&mut cells, phase);
            cells.builder.finish(&outputs)
        };
        (0..period.time).map(circuit).collect()
    }

    /// Adapts the rule to a grid, or says why it cannot run there.
    pub(in crate::rule) fn on_grid(&self, grid: Topology) -> Result<Self, GridError> {
        if !self.keeps_empty && !grid.is_bounded() {
            return Err(GridError::RuleFillsEmptySpace);
        }
        if self.family.reach() > 1 && !grid.is_bounded() && !grid.is_plane() {
            return Err(GridError::RangeOnStrip);
        }
        if self.family.period().varies_in_space() {
            match grid.edges {
                Edges::Dead | Edges::Alive => {}
                Edges::Torus { shift_x, shift_y } => {
                    let lengths = [grid.width.into(), grid.height.into(), shift_x, shift_y];
                    if lengths.iter().any(|length: &i64| length % 2 != 0) {
                        return Err(GridError::OddTorus);
                    }
                }
                _ => return Err(GridError::TwistedEdges),
            }
        }
        Ok(self.starting_at(&grid.corner()))
    }

    /// Returns the rule for a grid with this top-left cell.
    pub(in crate::rule) fn starting_at(&self, corner: &Point) -> Self {
        match self.family.starting_at(corner) {
            Some(family) => Self::of(family, self.is_transposed),
            None => self.clone(),
        }
    }
}
