//! The reasons why a grid or its suffix is not valid, or does not suit a rule.

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum GridError {
    #[error("a grid starts with P, T, K, C, S, A or M, as in :T640,480")]
    UnknownKind,
    #[error("a side of the grid must be a number from 0 to {limit}")]
    InvalidSide { limit: u32 },
    #[error("a side can be at most {limit} cells")]
    SideTooLong { limit: u32 },
    #[error("only a plane or a torus without a shift can have an infinite side")]
    InfiniteSide,
    #[error("a shift is written like +5 or -3")]
    InvalidShift,
    #[error("only a torus or a Klein bottle can have a shift")]
    UnexpectedShift,
    #[error("a torus can have a shift on one pair of edges, not on both")]
    TwoShifts,
    #[error("a Klein bottle's shift must be on the twisted edge")]
    ShiftOnUntwistedEdge,
    #[error("only a Klein bottle can have a twist (*)")]
    UnexpectedTwist,
    #[error("a Klein bottle has one twist; for two, use a cross-surface (:C)")]
    TwoTwists,
    #[error("a sphere takes one size, as in :S100")]
    SphereWithTwoSizes,
    #[error("a sphere needs a square grid")]
    SphereNotSquare,
    #[error("the rule gives birth to cells in empty space, so it needs a bounded grid")]
    RuleFillsEmptySpace,
    #[error("with more than two states, a Larger than Life rule with B0 needs a bounded grid")]
    RangedRuleFillsEmptySpace,
    #[error("Larger than Life runs on the infinite plane, with dead edges, or on a torus with no shift")]
    UnsupportedEdges,
    #[error("a rule with a range above 1 runs on the infinite plane or a bounded grid, and not on a strip")]
    RangeOnStrip,
    #[error("on a wrapped grid, a rule on 2x2 blocks or on triangles needs even sides and an even shift")]
    OddTorus,
    #[error(
        "a rule on 2x2 blocks or on triangles runs on the infinite plane, or with edges that wrap, are dead or are alive"
    )]
    TwistedEdges,
}
