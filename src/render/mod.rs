//! Turns rasters of cells into pictures: in the window, in PNG and GIF files, and in a terminal.
//!
//! A [`theme::Theme`] and a rule's look give a [`palette::Palette`], which is a few tables of colours.
//! [`effects::Effects`] adds trails and a glow to any theme, and [`far_view`] colours a texel that covers many cells.
//!
//! The window describes what it wants as a [`scene::Scene`], and a [`canvas::CanvasRenderer`] draws that with
//! shaders, without reading anything back. A [`recorder::Recorder`] draws the same scenes into a GIF.
//!
//! An [`export::Export`] needs no graphics adapter. It computes the same colours on the CPU with a
//! [`shading::Shading`], and a `Painter` enlarges them to pixels. Exporting builds without the `app` feature.

pub(crate) mod afterglow;
#[cfg(feature = "app")]
pub(crate) mod canvas;
mod cell_size;
pub(crate) mod effects;
mod encoding;
pub(crate) mod export;
pub(crate) mod far_view;
mod glow;
mod lattice;
#[cfg(feature = "app")]
mod layer_textures;
pub(crate) mod looping;
pub(crate) mod overlay;
mod painter;
pub(crate) mod palette;
#[cfg(feature = "app")]
mod passes;
pub(crate) mod preview;
#[cfg(feature = "app")]
pub(crate) mod recorder;
#[cfg(feature = "app")]
pub(crate) mod scene;
pub(crate) mod shading;
#[cfg(feature = "app")]
pub(crate) mod terminal;
#[cfg(all(test, feature = "app"))]
mod tests;
pub(crate) mod theme;
#[cfg(all(test, feature = "app"))]
mod window_tests;
