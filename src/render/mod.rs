//! Turns rasters of cells into pictures: in the window, in PNG and GIF files, and in a terminal.
//!
//! A [`theme::Theme`] and a rule's look give a [`palette::Palette`], which is a few tables of colours.
//! [`effects::Effects`] adds trails and a glow to any theme, and [`far_view`] colours a texel that covers many cells.
//!
//! The window describes what it wants as a [`scene::Scene`], and a [`canvas::CanvasRenderer`] draws that with
//! shaders, without reading anything back. A [`recorder::Recorder`] draws the same scenes into a GIF.
//!
//! An [`export::Export`] needs no graphics adapter. It computes the same colours on the CPU with a
//! [`shading::Shading`], and a `Painter` enlarges them to pixels.

pub(crate) mod afterglow;
pub(crate) mod canvas;
mod cell_size;
pub(crate) mod effects;
mod encoding;
pub(crate) mod export;
pub(crate) mod far_view;
mod glow;
mod lattice;
mod layer_textures;
pub(crate) mod looping;
pub(crate) mod overlay;
mod painter;
pub(crate) mod palette;
mod passes;
pub(crate) mod preview;
pub(crate) mod recorder;
pub(crate) mod scene;
pub(crate) mod shading;
pub(crate) mod terminal;
#[cfg(test)]
mod tests;
pub(crate) mod theme;
#[cfg(test)]
mod window_tests;
