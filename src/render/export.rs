//! PNG pictures and looping GIFs of a simulation, made without a display or an adapter.

use super::afterglow::Afterglow;
use super::canvas::SHAPED_CELL;
pub(crate) use super::cell_size::CellSize;
use super::cell_size::LONGEST_SIDE;
use super::looping::Cycle;
use super::overlay::{EXPLAINED_CELL, Extras, Overlay};
use super::painter::Painter;
use super::palette::Palette;
use super::theme::Theme;
use crate::analysis::explain;
use crate::files::write_atomically;
use crate::pattern::raster::{Raster, View};
use crate::pattern::walk::Quadtree;
use crate::rule::look::Lattice;
use crate::simulation::Limits;
use crate::{Pattern, Point, Progress, Rect, Simulation, SimulationError, text};
use num_bigint::BigInt;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

const MOST_PNG_PIXELS: u64 = 1 << 28;
const MOST_GIF_PIXELS: u64 = 1 << 24;
/// The texels of a picture that are made at a time, and about the most cells that are read for them.
const BAND_TEXELS: u64 = 1 << 20;
const BAND_CELLS: u64 = 1 << 26;
/// A value, and the old and new glow with the raster that they follow.
const TEXEL_BYTES: u64 = 4;
/// The colours, the encoder's copy of them, and their indices.
const GIF_PIXEL_BYTES: u64 = 8;
const MARKED_PIXEL_BYTES: u64 = 16;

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
    /// By default, what makes a picture of a handy size.
    pub cell_size: Option<CellSize>,
    /// By default the grid, or on the infinite plane all that the frames' cells cover.
    pub region: Option<Rect>,
    /// For a GIF: its frames, the generations between them, and frames a second.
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

impl Export {
    /// Makes the frames one whole cycle, and takes the world to where that begins.
    pub(crate) fn loop_over(
        &mut self,
        cycle: Cycle,
        world: &mut Simulation,
        progress: &Progress,
    ) -> Result<(), SimulationError> {
        /// Age, trails and heat have built up by then.
        const GLOW_GENERATIONS: u64 = 256;
        let every = u64::try_from(&self.every).unwrap_or(1);
        let common = num_integer::gcd(every, cycle.period);
        let laps = (every / common) as i64;
        self.frames = (cycle.period / common) as u32;
        self.drift = (cycle.displacement.0.saturating_mul(laps), cycle.displacement.1.saturating_mul(laps));
        if self.theme.glows() {
            self.lead_in = GLOW_GENERATIONS.next_multiple_of(cycle.period) as u32;
        }
        self.extras.age += cycle.wait as f64;
        advance(world, &cycle.wait.into(), progress)
    }

    /// How far the view has moved by a frame. Those of the lead-in, which are a generation apart, count as negative.
    fn drift_at(&self, frame: i64) -> Point {
        let whole = BigInt::from(self.frames) * if frame < 0 { self.every.clone() } else { 1.into() };
        let along = |cells: i64| num_integer::Integer::div_floor(&(BigInt::from(cells) * frame), &whole);
        Point::new(along(self.drift.0), along(self.drift.1))
    }

    fn overlay(
        &self,
        world: &mut Simulation,
        view: &View,
        painter: &Painter,
        frame: u32,
    ) -> Result<Overlay, SimulationError> {
        let view = &View { origin: &view.origin + &self.drift_at(frame.into()), ..view.clone() };
        let mut overlay = Overlay::new(painter.size(view.width, view.height));
        if self.extras.explains {
            overlay.add_prospects(&explain::prospects(world, &view.rect())?, view, painter);
        }
        let age = self.extras.age + crate::simulation::as_float((&self.every * frame).magnitude());
        overlay.add_labels(&self.extras.labels, age, view, painter);
        Ok(overlay)
    }

    fn painter(&self, world: &Simulation, size: CellSize, is_smooth: bool) -> Result<Painter, ExportError> {
        let (Extras { has_grid_lines, explains, .. }, palette) =
            (&self.extras, Palette::new(self.theme, world.rule().look()));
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

    /// The cell size to use for `rect`, or why the one asked for will not do.
    pub(crate) fn size_for(&self, rect: &Rect, lattice: Lattice) -> Result<CellSize, ExportError> {
        let (handy_side, most_pixels) =
            if is_animated(&self.path)? { (1024, MOST_GIF_PIXELS) } else { (8192, MOST_PNG_PIXELS) };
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

    /// Writes the file, and says its size in pixels. `world` ends at the last frame.
    pub(crate) fn write(mut self, world: &mut Simulation, progress: &Progress) -> Result<(u32, u32), ExportError> {
        let is_animated = is_animated(&self.path)?;
        self.frames = if is_animated { self.frames } else { 1 };
        let rect = self.covered(world, progress)?;
        let look = world.rule().look().clone();
        let size = self.size_for(&rect, look.lattice)?;
        let [columns, rows] = size.texels(&rect).map(|texels| u32::try_from(texels).unwrap_or(LONGEST_SIDE));
        let view = View { origin: rect.min.clone(), shift: size.shift, width: columns, height: rows };
        let painter = self.painter(world, size, !is_animated)?;
        let [width, height] = painter.size(columns, rows);
        let whole_texels = if is_animated || !self.has_bands(&painter) { view.texel_count() as u64 } else { 0 };
        let frame_pixels = if is_animated { u64::from(width) * u64::from(height) } else { 0 };
        let marked_pixels = if self.extras.explains { u64::from(width) * u64::from(height) } else { 0 };
        let bytes = TEXEL_BYTES * whole_texels + GIF_PIXEL_BYTES * frame_pixels + MARKED_PIXEL_BYTES * marked_pixels;
        let _claim = world.options().claim("the picture", bytes)?;
        for frame in -i64::from(self.lead_in)..0 {
            self.raster(world, &view, frame)?;
            advance(world, &1.into(), progress)?;
        }
        write_atomically(&self.path.clone(), |file| {
            let mut file = BufWriter::new(file);
            if is_animated {
                self.write_gif(&mut file, world, &view, &painter, progress)?;
            } else {
                self.write_png(&mut file, world, &view, &painter, progress)?;
            }
            Ok::<_, ExportError>(file.flush()?)
        })?;
        Ok((width, height))
    }

    /// Whether a still picture can be made a band at a time.
    fn has_bands(&self, painter: &Painter) -> bool {
        !self.theme.glows() && painter.lattice == Lattice::Square
    }

    fn covered(&self, world: &mut Simulation, progress: &Progress) -> Result<Rect, SimulationError> {
        if let Some(rect) = self.region.clone().or_else(|| world.rule().topology().rect()) {
            return Ok(rect);
        }
        let mut scout = Simulation::new(&world.document()?, world.options())?;
        let mut covered: Option<Rect> = None;
        for frame in 0..self.frames {
            advance(&mut scout, &if frame == 0 { self.lead_in.into() } else { self.every.clone() }, progress)?;
            let back = &Point::default() - &self.drift_at(frame.into());
            covered = covered
                .into_iter()
                .chain(scout.bounds()?.map(|bounds| bounds.translated(&back)))
                .reduce(|a, b| a.union(&b));
        }
        let cells = covered.unwrap_or_else(|| Rect::sized(Point::default(), 1, 1));
        // Births lie just outside the cells.
        let margin = i64::from(self.extras.explains);
        let cells = Rect { min: cells.min.offset(-margin, -margin), end: cells.end.offset(margin, margin) };
        Ok(self.extras.labels.iter().fold(cells, |all, label| all.union(&label.room())))
    }

    fn raster(&mut self, world: &mut Simulation, view: &View, frame: i64) -> Result<Arc<Raster>, SimulationError> {
        let mut values = Vec::with_capacity(view.texel_count());
        // The raster keeps the first view, so that the colours loop too.
        for band in bands(&View { origin: &view.origin + &self.drift_at(frame), ..view.clone() }, world) {
            values.extend(band_raster(world, &band)?.values);
        }
        let raster = Arc::new(Raster { view: view.clone(), values });
        if self.theme.glows() {
            self.afterglow.update(self.theme, &raster, world.generation());
        } else {
            self.afterglow = Afterglow::default();
        }
        Ok(raster)
    }

    fn write_png(
        &mut self,
        file: &mut dyn Write,
        world: &mut Simulation,
        view: &View,
        painter: &Painter,
        progress: &Progress,
    ) -> Result<(), ExportError> {
        let [width, height] = painter.size(view.width, view.height);
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let is_large = view.texel_count() > 1 << 22;
        encoder.set_compression(if is_large { png::Compression::Fast } else { png::Compression::Balanced });
        let mut writer = encoder.write_header().map_err(io::Error::from)?;
        let mut rows = writer.stream_writer_with_size(1 << 16).map_err(io::Error::from)?;
        let (parts, mut done) = (if self.has_bands(painter) { bands(view, world) } else { vec![view.clone()] }, 0);
        let overlay = self.overlay(world, view, painter, 0)?;
        for part in parts {
            let raster = self.raster(world, &part, 0)?;
            for y in 0..painter.size(part.width, part.height)[1] {
                if progress.is_cancelled() {
                    return Err(SimulationError::Cancelled.into());
                }
                let mut line = painter.line(&raster, &self.afterglow.values, y);
                overlay.paint(&mut line, done);
                rows.write_all(&line)?;
                done += 1;
                progress.report(f64::from(done) / f64::from(height));
            }
        }
        rows.finish().map_err(io::Error::from)?;
        Ok(writer.finish().map_err(io::Error::from)?)
    }

    fn write_gif(
        &mut self,
        file: &mut dyn Write,
        world: &mut Simulation,
        view: &View,
        painter: &Painter,
        progress: &Progress,
    ) -> Result<(), ExportError> {
        let failed = |error| match error {
            gif::EncodingError::Io(error) => error,
            other => io::Error::other(other),
        };
        let [width, height] = painter.size(view.width, view.height).map(|pixels| pixels as u16);
        let mut encoder = gif::Encoder::new(file, width, height, &[]).map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        for index in 0..self.frames {
            advance(world, &if index == 0 { BigInt::ZERO } else { self.every.clone() }, progress)?;
            let (raster, mut pixels) = (self.raster(world, view, index.into())?, Vec::new());
            let overlay = self.overlay(world, view, painter, index)?;
            for y in 0..height.into() {
                let mut line = painter.line(&raster, &self.afterglow.values, y);
                overlay.paint(&mut line, y);
                pixels.extend(line);
            }
            let mut frame = gif::Frame::from_rgb_speed(width, height, &pixels, 10);
            // Browsers slow down anything shorter than two hundredths of a second.
            frame.delay = (100 / self.rate.max(1)).max(2) as u16;
            encoder.write_frame(&frame).map_err(failed)?;
            progress.report(f64::from(index + 1) / f64::from(self.frames));
        }
        encoder.into_inner().map_err(failed)?;
        Ok(())
    }
}

fn advance(world: &mut Simulation, generations: &BigInt, progress: &Progress) -> Result<(), SimulationError> {
    if progress.is_cancelled() {
        return Err(SimulationError::Cancelled);
    }
    world.run(generations, Limits::part_of(progress))
}

/// The view in bands of whole rows.
fn bands(view: &View, world: &Simulation) -> Vec<View> {
    let texel_cells = if world.rule().topology().is_bounded() { 4_u64.saturating_pow(view.shift) } else { 1 };
    let texels = BAND_TEXELS.min(BAND_CELLS / texel_cells);
    let rows = (texels / u64::from(view.width)).max(1) as u32;
    let band = |top: u32| View {
        origin: &view.origin + &Point::new(0, BigInt::from(top) << view.shift),
        height: rows.min(view.height - top),
        ..view.clone()
    };
    (0..view.height).step_by(rows as usize).map(band).collect()
}

/// An engine would align the texels to its own lattice, and the picture has no margin for that.
fn band_raster(world: &mut Simulation, view: &View) -> Result<Raster, SimulationError> {
    Ok(world.read(&Pattern::solid(&view.rect()))?.reframed(&view.rect()).as_tree().rasterise(view))
}
