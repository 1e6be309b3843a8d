//! A layer, which is Golly's name for what the window calls a tab.

use super::value::Result;
use super::world::World;
use crate::editing::camera::Camera;
use crate::format::{Document, Notes};
use crate::rule::GollyAlgorithm;
use crate::{Rect, Rule, Simulation};
use std::path::PathBuf;

/// Identifies a layer. Unlike its index, the key stays the same when layers are added, removed or moved.
pub(crate) type LayerKey = u64;

/// A camera that a script can move.
pub(crate) type LayerView = Camera;

/// The algorithm and the size of a step. The algorithm affects neither the engine nor the results.
#[derive(Clone, Copy)]
pub(super) struct Stepping {
    pub algorithm: GollyAlgorithm,
    /// One step advances `base` to the power of `exponent` generations.
    pub base: i64,
    pub exponent: i64,
}

impl Stepping {
    pub(super) fn of(algorithm: GollyAlgorithm) -> Self {
        Self { algorithm, base: algorithm.default_base(), exponent: 0 }
    }

    /// Switches to the first algorithm that runs a rule, unless the present one does.
    pub(super) fn follow(&mut self, rule: &Rule) {
        if !self.algorithm.runs(rule) {
            *self = Self::of(GollyAlgorithm::first_for(rule));
        }
    }
}

/// What `reset` restores besides the world, as it was when the world first ran.
pub(super) struct LayerStart {
    pub stepping: Stepping,
    pub selection: Option<Rect>,
    pub view: LayerView,
}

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
    pub(super) stepping: Stepping,
    pub(super) start: Option<LayerStart>,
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
            stepping: Stepping::of(GollyAlgorithm::default()),
            start: None,
            world: None,
        }
    }

    pub(crate) fn set_world(&mut self, simulation: Simulation) -> Result<()> {
        self.stepping.follow(simulation.rule());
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
        self.stepping = Stepping::of(self.stepping.algorithm);
        self.stepping.follow(&document.rule);
        self.start = None;
        self.world = Some(World::new(document, options));
        self.is_replaced = true;
    }
}
