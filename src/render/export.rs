//! What a PNG picture or a looping GIF of a simulation shows. `encoding` writes it, without a display or an adapter.

use super::afterglow::{Afterglow, WARM_UP};
pub(crate) use super::cell_size::CellSize;
use super::cell_size::LONGEST_SIDE;
use super::effects::{Effects, TRAIL_GENERATIONS};
use super::looping::Cycle;
use super::overlay::{EXPLAINED_CELL, Extras, Overlay};
use super::painter::{Painter, SHAPED_CELL};
use super::palette::Palette;
use super::theme::Theme;
use crate::analysis::explain;
use crate::pattern::raster::View;
use crate::rule::look::Lattice;
use crate::simulation::Limits;
use crate::{Point, Progress, Rect, Simulation, SimulationError, text};
use num_bigint::BigInt;
use std::io;
use std::path::{Path, PathBuf};

const MAX_PNG_PIXELS: u64 = 1 << 28;
const MAX_GIF_PIXELS: u64 = 1 << 24;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ExportError {
    #[error("the name must end in .png or .gif")]
    UnknownKind,
    #[error("an image of {} by {} pixels is too large to make; a cell size of {fitting} would fit", text::grouped(.width), text::grouped(.height))]
    TooLarge { width: BigInt, height: BigInt, fitting: CellSize },
    #[error("{what} need cells of at least {pixels} pixels; choose a smaller part, or a cell size")]
    TooSmall { what: &'static str, pixels: u32 },
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

#[derive(Clone)]
pub(crate) struct Export {
    pub path: PathBuf,
    pub theme: Theme,
    /// Without a size, one is chosen that gives a picture of a convenient size.
    pub cell_size: Option<CellSize>,
    /// Without a region, the picture shows the grid, or on the infinite plane all the cells of all frames.
    pub region: Option<Rect>,
    /// The number of frames of a GIF. They are `every` generations apart, and `rate` of them are shown in a second.
    pub frames: u32,
    pub every: BigInt,
    pub rate: u32,
    /// Generations to run before the first frame, so that age, trails and heat can build up.
    pub lead_in: u32,
    pub afterglow: Afterglow,
    pub extras: Extras,
    /// How far the view moves over all the frames, to keep up with a spaceship.
    pub drift: (i64, i64),
}

pub(crate) fn is_animated(path: &Path) -> Result<bool, ExportError> {
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "png" || extension == "gif" => Ok(extension == "gif"),
        _ => Err(ExportError::UnknownKind),
    }
}

/// Returns the generations that have to be watched before age, trails and heat look as they do in a running world.
pub(crate) fn warm_up(theme: Theme, effects: Effects) -> u32 {
    if theme.has_afterglow() {
        WARM_UP
    } else if effects.trails {
        TRAIL_GENERATIONS
    } else {
        0
    }
}

impl Export {
    /// Sets the frames to cover one whole cycle, and advances the world to where the cycle begins.
    pub(crate) fn loop_over(
        &mut self,
        cycle: Cycle,
        world: &mut Simulation,
        progress: &Progress,
    ) -> Result<(), SimulationError> {
        /// Age, trails and heat have built up after this many generations.
        const LEAD_IN_GENERATIONS: u64 = 256;
        let every = u64::try_from(&self.every).unwrap_or(1);
        let common = num_integer::gcd(every, cycle.period);
        let periods_shown = (every / common) as i64;
        self.frames = (cycle.period / common) as u32;
        self.drift =
            (cycle.displacement.0.saturating_mul(periods_shown), cycle.displacement.1.saturating_mul(periods_shown));
        if warm_up(self.theme, self.extras.effects) > 0 {
            self.lead_in = LEAD_IN_GENERATIONS.next_multiple_of(cycle.period) as u32;
            // A spaceship travels during the lead-in, and its labels must stay beside it.
            let periods = u64::from(self.lead_in) / cycle.period;
            let [dx, dy] = [cycle.displacement.0, cycle.displacement.1].map(|cells| BigInt::from(cells) * periods);
            for label in &mut self.extras.labels {
                label.place.cell = &label.place.cell + &Point::new(dx.clone(), dy.clone());
            }
        }
        self.extras.age += cycle.wait as f64;
        advance(world, &cycle.wait.into(), progress)
    }

    /// Returns how far the view has moved at a frame. The frames of the lead-in have negative numbers, and are one
    /// generation apart.
    pub(super) fn drift_at(&self, frame: i64) -> Point {
        let whole = BigInt::from(self.frames) * if frame < 0 { self.every.clone() } else { 1.into() };
        let along = |cells: i64| num_integer::Integer::div_floor(&(BigInt::from(cells) * frame), &whole);
        Point::new(along(self.drift.0), along(self.drift.1))
    }

    pub(super) fn overlay(
        &self,
        world: &mut Simulation,
        view: &View,
        painter: &Painter,
        frame: u32,
    ) -> Result<Overlay, SimulationError> {
        let view = &View { origin: &view.origin + &self.drift_at(frame.into()), ..view.clone() };
        let mut overlay = Overlay::new(painter.size(view.width, view.height));
        if self.extras.explains {
            overlay.add_explanations(&explain::cell_explanations(world, &view.rect())?, view, painter);
        }
        let age = self.extras.age + crate::engine::as_float((&self.every * frame).magnitude());
        overlay.add_labels(&self.extras.labels, age, view, painter);
        Ok(overlay)
    }

    pub(super) fn painter(&self, world: &Simulation, size: CellSize, is_smooth: bool) -> Result<Painter, ExportError> {
        let Extras { has_grid_lines, explains, picked_colours, .. } = &self.extras;
        let palette = Palette::new(self.theme, world.rule().look()).with_picked(picked_colours);
        for (is_wanted, what, pixels) in
            [(explains, "Explain's marks", EXPLAINED_CELL), (has_grid_lines, "lines", SHAPED_CELL)]
        {
            if *is_wanted && size.pixels < pixels {
                return Err(ExportError::TooSmall { what, pixels });
            }
        }
        let mut painter = Painter::new(if *explains { palette.muted() } else { palette }, size.pixels, is_smooth);
        painter.has_grid_lines = *has_grid_lines;
        Ok(painter)
    }

    /// Returns the cell size to use for `rect`, or an error if the requested size makes too large a picture.
    pub(crate) fn size_for(&self, rect: &Rect, lattice: Lattice) -> Result<CellSize, ExportError> {
        let (handy_side, most_pixels) =
            if is_animated(&self.path)? { (1024, MAX_GIF_PIXELS) } else { (8192, MAX_PNG_PIXELS) };
        let fits = |size: CellSize| size.fits(rect, lattice, LONGEST_SIDE, most_pixels);
        match self.cell_size {
            None => Ok(CellSize::fitting(if self.extras.explains { 32 } else { 16 }, |size| {
                size.fits(rect, lattice, if size.pixels > 1 { 1024 } else { handy_side }, most_pixels)
            })),
            Some(size) if fits(size) => Ok(size),
            Some(size) => {
                let [width, height] = size.image(rect, lattice);
                Err(ExportError::TooLarge { width, height, fitting: CellSize::fitting(size.pixels, fits) })
            }
        }
    }

    pub(super) fn covered(&self, world: &mut Simulation, progress: &Progress) -> Result<Rect, SimulationError> {
        if let Some(rect) = self.region.clone().or_else(|| world.rule().topology().rect()) {
            return Ok(rect);
        }
        let mut copy = Simulation::new(&world.document()?, world.options())?;
        let mut covered: Option<Rect> = None;
        for frame in 0..self.frames {
            advance(&mut copy, &if frame == 0 { self.lead_in.into() } else { self.every.clone() }, progress)?;
            let back = &Point::default() - &self.drift_at(frame.into());
            covered = covered
                .into_iter()
                .chain(copy.bounds()?.map(|bounds| bounds.translated(&back)))
                .reduce(|a, b| a.union(&b));
        }
        let cells = covered.unwrap_or_else(|| Rect::sized(Point::default(), 1, 1));
        // Births lie just outside the cells.
        let margin = i64::from(self.extras.explains);
        let cells = Rect { min: cells.min.offset(-margin, -margin), end: cells.end.offset(margin, margin) };
        Ok(self.extras.labels.iter().fold(cells, |all, label| all.union(&label.room())))
    }
}

pub(super) fn advance(
    world: &mut Simulation,
    generations: &BigInt,
    progress: &Progress,
) -> Result<(), SimulationError> {
    if progress.is_cancelled() {
        return Err(SimulationError::Cancelled);
    }
    world.run(generations, Limits::part_of(progress))
}
