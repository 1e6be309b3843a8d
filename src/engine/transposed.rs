//! Runs a tall, narrow grid with x and y exchanged. The engines pack cells along rows, so a row of one cell costs them
//! as much as a row of hundreds.

use super::error::EngineResult;
use super::interface::{Engine, Picture, Step, Survey};
use crate::pattern::Turn;
use crate::pattern::raster::{Raster, View};
use crate::topology::Topology;
use crate::{BigUint, Pattern, Point, Rect};

/// Wraps an engine that holds the transposed cells and runs the transposed rule.
pub(super) struct Transposed(pub Box<dyn Engine>);

/// Returns whether a grid runs faster when it is transposed.
pub(super) fn suits(grid: Topology) -> bool {
    /// A wider grid fills enough of each row, and a shorter one is cheap anyway.
    const MAX_WIDTH: u32 = 128;
    const MIN_HEIGHT: u32 = 2048;
    (1..=MAX_WIDTH).contains(&grid.width) && grid.height >= MIN_HEIGHT
}

fn swapped(point: &Point) -> Point {
    Point::new(point.y.clone(), point.x.clone())
}

fn swapped_view(view: &View) -> View {
    View { origin: swapped(&view.origin), shift: view.shift, width: view.height, height: view.width }
}

impl Engine for Transposed {
    fn device(&self) -> String {
        self.0.device()
    }

    fn step(&mut self, step: Step) -> EngineResult<BigUint> {
        self.0.step(step)
    }

    fn read(&mut self, region: Option<&Pattern>) -> EngineResult<Pattern> {
        let region = region.map(|region| region.turned(Turn::Transpose));
        Ok(self.0.read(region.as_ref())?.turned(Turn::Transpose))
    }

    fn toggle(&mut self, change: &Pattern) -> EngineResult<()> {
        self.0.toggle(&change.turned(Turn::Transpose))
    }

    fn survey(&mut self) -> EngineResult<Survey> {
        let Survey { population, bounds } = self.0.survey()?;
        Ok(Survey { population, bounds: bounds.map(|rect| Rect { min: swapped(&rect.min), end: swapped(&rect.end) }) })
    }

    fn rasterise(&mut self, view: &View) -> EngineResult<Picture> {
        let turned = self.0.rasterise(&swapped_view(view))?.into_memory()?;
        let (width, height) = (view.width as usize, view.height as usize);
        let values = (0..width * height).map(|index| turned.values[index % width * height + index / width]).collect();
        Ok(Raster { view: swapped_view(&turned.view), values }.into())
    }

    fn bytes(&self) -> u64 {
        self.0.bytes()
    }

    fn prepare(&mut self) -> EngineResult<()> {
        self.0.prepare()
    }

    fn finish(&mut self) -> EngineResult<()> {
        self.0.finish()
    }
}
