//! Keeps a script's worlds, cell lists and Lua values within the memory limit.

use super::value::{Interruption, Result, script_error};
use crate::{Options, text};

/// The memory that one number of a cell list takes at its peak, counting our copy and the script's.
const BYTES_PER_NUMBER: u64 = 28;

pub(super) fn exceeded(options: &Options, what: &str) -> Interruption {
    script_error(format!("{what} does not fit in the memory limit of {}", text::bytes(options.memory_limit)))
}

/// Fails if `bytes` more would not fit. Call this before allocating them.
pub(super) fn reserve(options: &Options, what: &str, bytes: u64) -> Result<()> {
    if bytes <= options.available() { Ok(()) } else { Err(exceeded(options, what)) }
}

/// Fails if a cell list of this many cells would not fit.
pub(super) fn reserve_cells(options: &Options, cells: u64, has_states: bool) -> Result<()> {
    let bytes = cells.saturating_mul((2 + u64::from(has_states)) * BYTES_PER_NUMBER);
    if bytes <= options.available() {
        return Ok(());
    }
    Err(exceeded(options, &format!("a list of {}", text::counted(cells, "cell"))))
}
