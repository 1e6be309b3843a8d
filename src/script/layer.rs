//! A layer, which is Golly's name for what the window calls a tab.

use super::value::Result;
use super::world::World;
use crate::editing::camera::Camera;
use crate::format::{Document, Notes};
use crate::{Rect, Simulation};
use std::path::PathBuf;

/// Identifies a layer. Unlike its index, the key stays the same when layers are added, removed or moved.
pub(crate) type LayerKey = u64;

/// A camera that a script can move.
pub(crate) type LayerView = Camera;

pub(crate) struct Layer {
    pub key: LayerKey,
    pub name: String,
    pub path: Option<PathBuf>,
    pub notes: Notes,
    pub selection: Option<Rect>,
    pub view: LayerView,
    /// These three flags say what the script has changed since the last update: the view, the name, the whole pattern.
    pub(super) is_view_set: bool,
    pub(super) is_renamed: bool,
    pub(super) is_replaced: bool,
    /// One step advances `base` to the power of `exponent` generations.
    pub(super) base: i64,
    pub(super) exponent: i64,
    pub(super) algorithm: usize,
    /// This is `None` until the script first needs the world, which is then copied from the tab.
    pub(super) world: Option<World>,
}

impl Layer {
    /// Makes a layer whose world will be fetched from the frontend when it is needed.
    pub(crate) fn new(key: LayerKey, name: String, view: LayerView) -> Self {
        Self {
            key,
            name,
            path: None,
            notes: Notes::default(),
            selection: None,
            view,
            is_view_set: false,
            is_renamed: false,
            is_replaced: false,
            base: 10,
            exponent: 0,
            algorithm: 0,
            world: None,
        }
    }

    pub(crate) fn set_world(&mut self, simulation: Simulation) -> Result<()> {
        self.world = Some(World::of_simulation(simulation)?);
        Ok(())
    }

    pub(super) fn view_mut(&mut self) -> &mut LayerView {
        self.is_view_set = true;
        &mut self.view
    }

    pub(super) fn replace(&mut self, document: Document, options: &crate::Options) {
        self.notes = document.notes.clone();
        self.path = None;
        self.selection = None;
        self.world = Some(World::new(document, options));
        self.is_replaced = true;
        self.exponent = 0;
    }
}
