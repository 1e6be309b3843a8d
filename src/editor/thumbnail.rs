//! A small world that runs in a loop, to show what a rule does.

use crate::format::Document;
use crate::pattern::raster::{Raster, View};
use crate::{EngineKind, Options, Simulation};

/// After this many generations the world starts again.
const GENERATIONS: u32 = 120;

pub(crate) struct Thumbnail {
    /// The first generation, on a bounded grid.
    pub start: Document,
    world: Option<Simulation>,
}

impl Thumbnail {
    pub(super) fn new(start: Document) -> Self {
        Self { start, world: None }
    }

    /// Advances by one generation, and returns the picture.
    pub(crate) fn next_picture(&mut self) -> Option<Raster> {
        self.world.take_if(|world| *world.generation() >= GENERATIONS.into());
        if self.world.is_none() {
            // The reference engine needs no circuit, which would take longer to make than these few cells to run.
            let engine = if self.start.rule.reach() == 1 { EngineKind::Reference } else { EngineKind::Cpu };
            let options = Options { engine: Some(engine), threads: Some(1), ..Options::default() };
            self.world = Simulation::new(&self.start, &options).ok();
        }
        let world = self.world.as_mut()?;
        world.advance(1).ok()?;
        let grid = self.start.rule.topology();
        let view = View { origin: grid.corner(), shift: 0, width: grid.width, height: grid.height };
        world.rasterise(&view).ok()?.into_memory().ok()
    }
}
