//! Colours rasters, for any target: the window, PNG and GIF, and the terminal. It knows no engine.

pub(crate) mod afterglow;
pub(crate) mod canvas;
pub(crate) mod export;
mod lattice;
mod painter;
pub(crate) mod palette;
pub(crate) mod terminal;
#[cfg(test)]
mod tests;
pub(crate) mod theme;
