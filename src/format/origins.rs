//! Where the positions in a script count from.

use crate::topology::Topology;
use crate::{Point, Rect};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Origins {
    pub labels: Point,
    pub camera: Point,
}

impl Origins {
    /// For a file whose cells are in `frame`.
    pub(crate) fn of(frame: Option<Rect>, grid: Topology) -> Self {
        match frame.filter(|_| grid.is_plane()) {
            Some(frame) => Self { camera: frame.centre(), labels: frame.min },
            None => Self::default(),
        }
    }
}
