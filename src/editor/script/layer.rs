//! What Golly calls a layer, and the window a tab.

use super::value::Result;
use super::world::World;
use crate::editor::camera::Camera;
use crate::format::{Document, Notes};
use crate::{Rect, Simulation};
use std::path::PathBuf;

/// It stays the same as layers come, go and move.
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
    /// Since the audience last saw it: whether the view has been set, the name, and the whole pattern.
    pub(super) is_view_set: bool,
    pub(super) is_renamed: bool,
    pub(super) is_replaced: bool,
    /// A step is the base to the power of the exponent.
    pub(super) base: i64,
    pub(super) exponent: i64,
    pub(super) algorithm: usize,
    /// `None` until the script first needs a tab's world.
    pub(super) world: Option<World>,
}

impl Layer {
    /// Its world is had from the audience.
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
        (self.notes, self.path, self.selection) = (document.notes.clone(), None, None);
        (self.world, self.is_replaced, self.exponent) = (Some(World::new(document, options)), true, 0);
    }
}
