//! The origins of the positions in LifeViewer's commands.

use crate::topology::Topology;
use crate::{Point, Rect};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origins {
    /// Labels and arrows are placed relative to this cell.
    pub labels: Point,
    /// The camera's `X` and `Y` are relative to this cell.
    pub camera: Point,
}

impl Origins {
    /// Returns the origins that LifeViewer uses for a file whose cells lie in `frame`.
    pub(crate) fn of(frame: Option<Rect>, grid: Topology) -> Self {
        match frame {
            Some(frame) if grid.is_plane() => Self { camera: frame.centre(), labels: frame.min },
            _ => Self::default(),
        }
    }
}
