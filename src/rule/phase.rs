//! The periods that a rule can have.

/// When and where a cell is, for the rules that have a period of 2 in time or in space.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Phase {
    pub is_odd_generation: bool,
    /// Whether x + y is odd.
    pub is_odd_cell: bool,
}
