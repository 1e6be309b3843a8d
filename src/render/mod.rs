//! Colours rasters, for any target: the window, PNG and GIF, and the terminal. It knows no engine.

pub mod afterglow;
pub mod canvas;
pub mod export;
pub mod palette;
pub mod terminal;
#[cfg(test)]
mod tests;
pub mod theme;
