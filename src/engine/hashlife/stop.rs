//! The reasons for which a step ends without a result.

/// The type is small so that results are returned in registers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stop {
    Cancelled,
    OutOfMemory,
    /// The step is to be tried again with another length or another method. What it has computed stays cached.
    Replanned,
    /// Another worker has finished the step or has failed.
    Ended,
}
