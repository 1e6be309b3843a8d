//! The trait that every engine implements, and the types that go in and out of it.

use super::error::EngineResult;
use crate::geometry::Rect;
#[cfg(feature = "gpu")]
use crate::gpu::GpuRaster;
use crate::pattern::raster::{Raster, View};
use crate::rule::Period;
use crate::{Pattern, Progress, Soup};
use num_bigint::{BigInt, BigUint};
use num_traits::ToPrimitive;
use std::sync::Arc;

/// A request to an engine to advance.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    /// The maximum number of generations to advance. It is at least one.
    pub at_most: &'a BigUint,
    /// The phase of the current generation in the rule's [`Period`].
    pub phase: usize,
    /// Whether the user is watching, so that short steps matter more than throughput.
    pub is_watched: bool,
    /// An engine whose steps can be long also reports to this which fraction of `at_most` it has done.
    pub cancel: &'a Progress,
}

impl Step<'_> {
    /// Returns `at_most`, limited to `most`.
    pub(super) fn capped(&self, most: u64) -> u64 {
        u64::try_from(self.at_most).map_or(most, |wanted| wanted.min(most))
    }
}

/// Converts a count to a float. A count that is too large gives the largest finite float.
pub(crate) fn as_float(number: &BigUint) -> f64 {
    number.to_f64().unwrap_or(f64::MAX).min(f64::MAX)
}

/// The population and the bounding box of an engine's cells.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Survey {
    pub population: BigUint,
    pub bounds: Option<Rect>,
}

impl Survey {
    pub(super) fn of(pattern: &Pattern) -> Self {
        Self { population: pattern.population(), bounds: pattern.bounds() }
    }
}

/// A raster, in main memory or on the graphics device.
#[derive(Clone)]
pub(crate) enum Picture {
    Memory(Arc<Raster>),
    #[cfg(feature = "gpu")]
    Gpu(GpuRaster),
}

impl From<Raster> for Picture {
    fn from(raster: Raster) -> Self {
        Self::Memory(Arc::new(raster))
    }
}

impl Picture {
    pub(crate) fn view(&self) -> &View {
        match self {
            Self::Memory(raster) => &raster.view,
            #[cfg(feature = "gpu")]
            Self::Gpu(raster) => &raster.view,
        }
    }

    pub(crate) fn into_memory(self) -> EngineResult<Raster> {
        match self {
            Self::Memory(raster) => Ok(Arc::unwrap_or_clone(raster)),
            #[cfg(feature = "gpu")]
            Self::Gpu(raster) => Ok(raster.download()?),
        }
    }
}

/// Holds the cells of one world and advances them.
///
/// An engine starts empty. After any error other than [`super::EngineError::Device`], its cells are unchanged.
pub(crate) trait Engine: Send {
    /// Describes the hardware that the engine runs on, for the user.
    fn device(&self) -> String;

    /// Advances by as many generations as suit the engine, but at least one, and returns that number.
    fn step(&mut self, step: Step) -> EngineResult<BigUint>;

    /// Returns all cells. With a `region`, the engine may leave out those that are not under the region's live cells.
    fn read(&mut self, region: Option<&Pattern>) -> EngineResult<Pattern>;

    /// Combines the states of `change` with the cells by exclusive or. `change` must lie on the grid. Every edit is
    /// made this way, so applying an edit again undoes it.
    fn toggle(&mut self, change: &Pattern) -> EngineResult<()>;

    /// Replaces all cells, if the engine has a cache that is worth keeping. After an error the cells are lost.
    fn replace_cells(&mut self, _cells: &Pattern) -> Option<EngineResult<()>> {
        None
    }

    fn survey(&mut self) -> EngineResult<Survey>;

    /// Makes a raster of `view`. The engine may shift the view slightly to align it with its own storage.
    fn rasterise(&mut self, view: &View) -> EngineResult<Picture>;

    /// Fills `rect` with a soup. The engine must still be empty. On a bounded grid, `rect` must be the whole grid.
    fn fill(&mut self, soup: Soup, rect: &Rect) -> EngineResult<()> {
        self.toggle(&soup.pattern(rect).unwrap_or_default())
    }

    /// Returns the amount of memory that the engine uses.
    fn bytes(&self) -> u64;

    /// Changes the memory limit. This matters only to engines on the plane, whose memory use changes as they run.
    fn set_memory_limit(&mut self, _bytes: u64) {}

    /// Tells the engine whether to leave one core free for another engine.
    fn keep_one_core_free(&mut self, _leaves: bool) {}

    /// Tells the engine whether it runs beside another one, so that their speeds can be compared. HashLife then uses
    /// one core, and takes short steps.
    fn set_on_trial(&mut self, _is_on_trial: bool) {}

    /// Does the compiling and tuning that the first step would otherwise do, so that they are not timed with it.
    fn prepare(&mut self) -> EngineResult<()> {
        Ok(())
    }

    /// Waits for steps that are still running on a device.
    fn finish(&mut self) -> EngineResult<()> {
        Ok(())
    }

    /// Returns all cells. The engine first frees whatever memory it can.
    fn into_pattern(mut self: Box<Self>) -> EngineResult<Pattern> {
        self.read(None)
    }
}

/// Advances by exactly `generations`, starting at generation `from`.
pub(super) fn advance(
    engine: &mut dyn Engine,
    period: Period,
    from: u64,
    generations: impl Into<BigUint>,
) -> EngineResult<()> {
    let wanted = generations.into();
    let mut done = BigUint::ZERO;
    let cancel = &Progress::default();
    while done < wanted {
        let phase = period.phase_of(&BigInt::from(&done + from));
        done += engine.step(Step { at_most: &(&wanted - &done), phase, is_watched: false, cancel })?;
    }
    Ok(())
}
