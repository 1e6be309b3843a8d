//! The reasons why an edit is refused.

use crate::SimulationError;

#[derive(Debug, thiserror::Error)]
pub(crate) enum EditError {
    #[error("the area is too large to fill with a soup")]
    SoupTooLarge,
    #[error("the area in view is too large for a flood fill. Select the area to fill first")]
    FloodTooLarge,
    #[error("this region is not enclosed within the view. Select the area to fill first")]
    FloodNotEnclosed,
    #[error("there are too many cells for the clipboard. Select fewer, or save them as a file")]
    TooLargeToCopy,
}

/// An edit runs inside a simulation's undo step, which passes on only this type.
#[doc(hidden)]
impl From<EditError> for SimulationError {
    fn from(error: EditError) -> Self {
        Self::Unsupported(error.to_string())
    }
}
