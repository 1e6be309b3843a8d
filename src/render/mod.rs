//! Colours rasters, for any target: the window, PNG and GIF, and the terminal. It knows no engine.

pub(crate) mod afterglow;
pub(crate) mod canvas;
mod cell_size;
pub(crate) mod export;
mod lattice;
pub(crate) mod looping;
pub(crate) mod overlay;
mod painter;
pub(crate) mod palette;
pub(crate) mod terminal;
#[cfg(test)]
mod tests;
pub(crate) mod theme;
