//! The editing operations that the editor and scripts share. Nothing here knows of tabs, jobs or windows.
//!
//! A [`selection_edit::SelectionEdit`] clears, fills, turns, moves or advances the cells of a
//! [`selection::Selection`], which may have any shape. The [`tools`] turn a pointer's path into cells, and a
//! [`symmetry::Symmetry`] repeats those cells about a centre. A [`camera::Camera`] says which part of the world is in
//! view.

pub(crate) mod camera;
pub(crate) mod error;
pub(crate) mod selection;
pub(crate) mod selection_edit;
pub(crate) mod symmetry;
pub(crate) mod tools;
