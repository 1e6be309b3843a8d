//! Writes the frames of an export as a PNG picture or a GIF.

use super::afterglow::Afterglow;
use super::effects::Trails;
use super::export::{CellSize, Export, ExportError, advance, is_animated, warm_up};
use super::far_view::{DensityRange, DensitySums};
use super::glow::Glow;
use super::painter::Painter;
use super::shading::Shading;
use crate::files::write_atomically;
use crate::memory::Claim;
use crate::pattern::raster::{Raster, View};
use crate::pattern::walk::Quadtree;
use crate::rule::look::Lattice;
use crate::{BigInt, Pattern, Point, Progress, Rect, Simulation, SimulationError};
use std::io::{self, BufWriter, Write};
use std::sync::Arc;

/// A large picture is made in bands of rows. These are the most texels in a band, and about the most cells that are
/// read for it.
const BAND_TEXELS: u64 = 1 << 20;
const BAND_CELLS: u64 = 1 << 26;
/// The memory for one texel: its value, its old and new afterglow or trail, and its value in the previous raster.
const TEXEL_BYTES: u64 = 4;
/// The memory for one pixel of a GIF: its colour, the encoder's copy of that, and its index in the palette.
const GIF_PIXEL_BYTES: u64 = 8;
const MARKED_PIXEL_BYTES: u64 = 16;

impl Export {
    /// Writes the file, and returns its size in pixels. `world` ends at the last frame.
    pub(crate) fn write(self, world: &mut Simulation, progress: &Progress) -> Result<(u32, u32), ExportError> {
        self.write_with_past(world, None, progress)
    }

    /// Like [`Self::write`]. `past` is a copy of the world with its history, from which the first frame gets its
    /// age, trails and heat.
    pub(crate) fn write_with_past(
        mut self,
        world: &mut Simulation,
        past: Option<Simulation>,
        progress: &Progress,
    ) -> Result<(u32, u32), ExportError> {
        if !is_animated(&self.path)? {
            self.frames = 1;
        }
        let rect = self.covered(world, progress)?;
        let size = self.size_for(&rect, world.rule().look().lattice)?;
        let frames = self.frames;
        let mut pixels = (0, 0);
        write_atomically(&self.path.clone(), |file| -> Result<(), ExportError> {
            let mut file = BufWriter::new(file);
            pixels = Encoding::new(self, world, &rect, size, progress)?.write(&mut file, past, frames)?;
            Ok(file.flush()?)
        })?;
        Ok(pixels)
    }
}

pub(super) struct Encoding<'a> {
    export: Export,
    world: &'a mut Simulation,
    progress: &'a Progress,
    is_animated: bool,
    view: View,
    painter: Painter,
    afterglow: Afterglow,
    trails: Trails,
    _memory: Claim,
}

impl<'a> Encoding<'a> {
    pub(super) fn new(
        export: Export,
        world: &'a mut Simulation,
        rect: &Rect,
        size: CellSize,
        progress: &'a Progress,
    ) -> Result<Self, ExportError> {
        let is_animated = is_animated(&export.path)?;
        let [columns, rows] = size.texels(rect).map(|texels| u32::try_from(texels).unwrap_or(u16::MAX.into()));
        let view = View { origin: rect.min.clone(), shift: size.shift, width: columns, height: rows };
        let painter = export.painter(world, size, !is_animated)?;
        let [width, height] = painter.size(columns, rows);
        let pixels = u64::from(width) * u64::from(height);
        let mut bytes = 0;
        if is_animated || !has_bands(&export, &painter) {
            bytes += TEXEL_BYTES * view.texel_count() as u64;
        }
        if export.extras.effects.glow {
            bytes += Glow::bytes_per_texel(size.pixels) * view.texel_count() as u64;
        }
        if is_animated {
            bytes += GIF_PIXEL_BYTES * pixels;
        }
        if export.extras.explains {
            bytes += MARKED_PIXEL_BYTES * pixels;
        }
        Ok(Self {
            _memory: world.options().claim("the picture", bytes)?,
            afterglow: export.afterglow.clone(),
            trails: Trails::default(),
            export,
            world,
            progress,
            is_animated,
            view,
            painter,
        })
    }

    /// Writes the first `frames` frames, and returns their size in pixels.
    pub(super) fn write(
        mut self,
        file: &mut dyn Write,
        past: Option<Simulation>,
        frames: u32,
    ) -> Result<(u32, u32), ExportError> {
        if let Some(past) = past.filter(|_| self.export.lead_in == 0) {
            self.watch_the_past(past)?;
        }
        for frame in -i64::from(self.export.lead_in)..0 {
            self.next_raster(frame)?;
            advance(self.world, &1.into(), self.progress)?;
        }
        if self.is_animated {
            self.write_gif(file, frames)?;
        } else {
            self.write_png(file)?;
        }
        Ok(self.painter.size(self.view.width, self.view.height).into())
    }

    /// Replays the generations that led to the present, so that age, trails and heat can build up.
    fn watch_the_past(&mut self, mut past: Simulation) -> Result<(), SimulationError> {
        let generations = warm_up(self.export.theme, self.export.extras.effects);
        let start = (self.world.generation() - generations).max(past.history().span().0);
        past.rewind(&start, self.progress)?;
        while past.generation() < self.world.generation() {
            let raster = read_raster(&mut past, &self.view)?;
            self.remember(raster, past.generation());
            advance(&mut past, &1.into(), self.progress)?;
        }
        Ok(())
    }

    /// Updates the trails and the afterglow. The returned raster has the first frame's view, so that the coordinate
    /// colours repeat when the GIF loops.
    fn remember(&mut self, mut raster: Raster, generation: &BigInt) -> Arc<Raster> {
        if self.export.extras.effects.trails {
            self.trails.update(&raster, generation);
        }
        raster.view = self.view.clone();
        let raster = Arc::new(raster);
        if self.export.theme.has_afterglow() {
            self.afterglow.update(self.export.theme, &raster, generation);
        }
        raster
    }

    fn next_raster(&mut self, frame: i64) -> Result<Arc<Raster>, SimulationError> {
        let moved = View { origin: &self.view.origin + &self.export.drift_at(frame), ..self.view.clone() };
        let raster = read_raster(self.world, &moved)?;
        Ok(self.remember(raster, &self.world.generation().clone()))
    }

    /// Returns the range to fit the contrast to, unless the picture keeps the palette's fixed colours.
    fn density_range(&self, sums: &DensitySums) -> Option<DensityRange> {
        const CROWDED_OCCUPANCY: f32 = 0.25;
        let is_crowded = self.view.shift >= 2 && sums.occupancy() > CROWDED_OCCUPANCY;
        let is_fitted = self.export.extras.always_fits_contrast || is_crowded && !self.export.theme.has_afterglow();
        is_fitted.then(|| sums.range())
    }

    fn shading<'b>(&'b self, raster: &'b Raster, density_range: Option<DensityRange>) -> Shading<'b> {
        let mut shading = Shading::plain(raster, &self.painter.palette, self.world.rule().topology());
        shading.afterglow = &self.afterglow.values;
        shading.trails = &self.trails.raster.values;
        shading.density_range = density_range;
        if self.export.extras.effects.glow {
            shading.add_glow(self.painter.side);
        }
        shading
    }

    /// Returns the contrast of the first band depends on the densities of all of them.
    fn density_range_of_bands(&mut self) -> Result<Option<DensityRange>, SimulationError> {
        if self.view.shift == 0 {
            return Ok(None);
        }
        let mut sums = DensitySums::default();
        for band in bands(&self.view, self.world) {
            if self.progress.is_cancelled() {
                return Err(SimulationError::Cancelled);
            }
            sums.add(&self.world.rasterise(&band)?.into_memory()?.values);
        }
        Ok(self.density_range(&sums))
    }

    fn write_png(&mut self, file: &mut dyn Write) -> Result<(), ExportError> {
        let [width, height] = self.painter.size(self.view.width, self.view.height);
        let mut encoder = png::Encoder::new(file, width, height);
        encoder.set_color(png::ColorType::Rgb);
        let is_large = self.view.texel_count() > 1 << 22;
        encoder.set_compression(if is_large { png::Compression::Fast } else { png::Compression::Balanced });
        let mut writer = encoder.write_header().map_err(io::Error::from)?;
        let mut rows = writer.stream_writer_with_size(1 << 16).map_err(io::Error::from)?;
        let overlay = self.export.overlay(self.world, &self.view, &self.painter, 0)?;
        let density_range = self.density_range_of_bands()?;
        let has_bands = has_bands(&self.export, &self.painter);
        let parts = if has_bands { bands(&self.view, self.world) } else { vec![self.view.clone()] };
        let mut lines_done = 0;
        for part in parts {
            let raster = if has_bands { Arc::new(read_raster(self.world, &part)?) } else { self.next_raster(0)? };
            let shading = self.shading(&raster, density_range);
            for y in 0..self.painter.size(part.width, part.height)[1] {
                if self.progress.is_cancelled() {
                    return Err(SimulationError::Cancelled.into());
                }
                let mut line = self.painter.line(&shading, y);
                overlay.paint(&mut line, lines_done);
                rows.write_all(&line)?;
                lines_done += 1;
                self.progress.report(f64::from(lines_done) / f64::from(height));
            }
        }
        rows.finish().map_err(io::Error::from)?;
        Ok(writer.finish().map_err(io::Error::from)?)
    }

    fn write_gif(&mut self, file: &mut dyn Write, frames: u32) -> Result<(), ExportError> {
        let failed = |error| match error {
            gif::EncodingError::Io(error) => error,
            other => io::Error::other(other),
        };
        let [width, height] = self.painter.size(self.view.width, self.view.height).map(|pixels| pixels as u16);
        let mut encoder = gif::Encoder::new(file, width, height, &[]).map_err(failed)?;
        encoder.set_repeat(gif::Repeat::Infinite).map_err(failed)?;
        for index in 0..frames {
            advance(self.world, &if index == 0 { BigInt::ZERO } else { self.export.every.clone() }, self.progress)?;
            let raster = self.next_raster(index.into())?;
            let overlay = self.export.overlay(self.world, &self.view, &self.painter, index)?;
            let shading = self.shading(&raster, self.density_range(&DensitySums::of(&raster.values)));
            let mut pixels = Vec::new();
            for y in 0..height.into() {
                let mut line = self.painter.line(&shading, y);
                overlay.paint(&mut line, y);
                pixels.extend(line);
            }
            let mut frame = gif::Frame::from_rgb_speed(width, height, &pixels, 10);
            // Browsers slow down anything shorter than two hundredths of a second.
            frame.delay = (100 / self.export.rate.max(1)).max(2) as u16;
            encoder.write_frame(&frame).map_err(failed)?;
            self.progress.report(f64::from(index + 1) / f64::from(frames));
        }
        encoder.into_inner().map_err(failed)?;
        Ok(())
    }
}

/// Returns whether a still picture can be made a band at a time.
fn has_bands(export: &Export, painter: &Painter) -> bool {
    !export.theme.has_afterglow() && export.extras.effects == Default::default() && painter.lattice == Lattice::Square
}

/// Returns the view in bands of whole rows.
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

/// Makes a raster from the world's cells. An engine's own raster is not used, because an engine may shift the texels to
/// align them, and an exported picture has no margin to allow for that.
fn read_raster(world: &mut Simulation, view: &View) -> Result<Raster, SimulationError> {
    let mut values = Vec::with_capacity(view.texel_count());
    for band in bands(view, world) {
        let cells = world.read(&Pattern::solid(&band.rect()))?;
        values.extend(cells.reframed(&band.rect()).as_tree().rasterise(&band).values);
    }
    Ok(Raster { view: view.clone(), values })
}
