//! PNG pictures and looping GIFs of a simulation, made without a display or an adapter.

use super::afterglow::Afterglow;
use super::painter::{self, Painter};
use super::palette::Palette;
use super::theme::Theme;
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
use std::{fmt, str::FromStr};

const LONGEST_SIDE: u32 = 65_535;
const MOST_PNG_PIXELS: u64 = 1 << 28;
const MOST_GIF_PIXELS: u64 = 1 << 24;
/// The texels of a picture that are made at a time, and about the most cells that are read for them.
const BAND_TEXELS: u64 = 1 << 20;
const BAND_CELLS: u64 = 1 << 26;
/// A value, and the old and new glow with the raster that they follow.
const TEXEL_BYTES: u64 = 4;
/// The colours, the encoder's copy of them, and their indices.
const GIF_PIXEL_BYTES: u64 = 8;

#[derive(Debug, thiserror::Error)]
pub(crate) enum ExportError {
    #[error("the name must end in .png or .gif")]
    UnknownKind,
    #[error("an image of {} by {} pixels is too large to make; a cell size of {fitting} would fit", text::grouped(.width), text::grouped(.height))]
    TooLarge { width: BigInt, height: BigInt, fitting: CellSize },
    #[error(transparent)]
    Simulation(#[from] SimulationError),
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Whole pixels for a cell, or a power of two of cells for a pixel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CellSize {
    pixels: u32,
    shift: u32,
}

impl CellSize {
    fn texels(self, rect: &Rect) -> [BigInt; 2] {
        [rect.width(), rect.height()].map(|cells| ((cells - 1) >> self.shift) + 1)
    }

    fn image(self, rect: &Rect, lattice: Lattice) -> [BigInt; 2] {
        let (texels, lattice) = (self.texels(rect), painter::drawn_lattice(lattice, self.pixels));
        match texels.each_ref().map(u32::try_from) {
            [Ok(columns), Ok(rows)] => painter::extent(lattice, [columns.into(), rows.into()])
                .map(|length| BigInt::from((length * f64::from(self.pixels)).ceil() as u64)),
            _ => texels.map(|texels| texels * self.pixels),
        }
    }

    fn fits(self, rect: &Rect, lattice: Lattice, longest_side: u32, most_pixels: u64) -> bool {
        let [width, height] = self.image(rect, lattice);
        &width * &height <= most_pixels.into() && width.max(height) <= longest_side.into()
    }

    /// The largest that fits, of at most `pixels`.
    fn fitting(pixels: u32, fits: impl Fn(Self) -> bool) -> Self {
        let sizes = (1..=pixels)
            .rev()
            .map(|pixels| Self { pixels, shift: 0 })
            .chain((1..).map(|shift| Self { pixels: 1, shift }));
        sizes.into_iter().find(|&size| fits(size)).expect("one pixel always fits")
    }
}

impl FromStr for CellSize {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let cells = match typed.trim().strip_prefix("1/") {
            Some(cells) => text::parse_count(cells).ok(),
            None => typed
                .trim()
                .parse::<f64>()
                .ok()
                .filter(|size| (1.0 / size).fract() == 0.0)
                .map(|size| BigInt::from((1.0 / size) as u64)),
        };
        match (typed.trim().parse(), cells) {
            (Ok(pixels @ 1..=LONGEST_SIDE), _) => Ok(Self { pixels, shift: 0 }),
            (_, Some(cells)) if cells > BigInt::ZERO && cells.magnitude().count_ones() == 1 => {
                Ok(Self { pixels: 1, shift: cells.bits() as u32 - 1 })
            }
            _ => Err(format!("give whole pixels from 1 to {LONGEST_SIDE}, or 1/2, 1/4, 1/8 and so on")),
        }
    }
}

impl fmt::Display for CellSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.shift {
            0 => write!(f, "{}", self.pixels),
            shift @ ..=16 => write!(f, "1/{}", 1 << shift),
            shift => write!(f, "1/2^{shift}"),
        }
    }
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
}

pub(crate) fn is_animated(path: &Path) -> Result<bool, ExportError> {
    match path.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "png" || extension == "gif" => Ok(extension == "gif"),
        _ => Err(ExportError::UnknownKind),
    }
}

impl Export {
    /// The cell size to use for `rect`, or why the one asked for will not do.
    pub(crate) fn size_for(&self, rect: &Rect, lattice: Lattice) -> Result<CellSize, ExportError> {
        let (handy_side, most_pixels) =
            if is_animated(&self.path)? { (1024, MOST_GIF_PIXELS) } else { (8192, MOST_PNG_PIXELS) };
        let fits = |size: CellSize| size.fits(rect, lattice, LONGEST_SIDE, most_pixels);
        match self.cell_size {
            None => Ok(CellSize::fitting(16, |size| {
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
        let painter = Painter::new(Palette::new(self.theme, &look), size.pixels, !is_animated);
        let [width, height] = painter.size(columns, rows);
        let whole_texels = if is_animated || !self.has_bands(&painter) { view.texel_count() as u64 } else { 0 };
        let frame_pixels = if is_animated { u64::from(width) * u64::from(height) } else { 0 };
        let _claim =
            world.options().claim("the picture", TEXEL_BYTES * whole_texels + GIF_PIXEL_BYTES * frame_pixels)?;
        for _ in 0..self.lead_in {
            self.raster(world, &view)?;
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
            covered = covered.into_iter().chain(scout.bounds()?).reduce(|a, b| a.union(&b));
        }
        Ok(covered.unwrap_or_else(|| Rect::sized(Point::default(), 1, 1)))
    }

    fn raster(&mut self, world: &mut Simulation, view: &View) -> Result<Arc<Raster>, SimulationError> {
        let mut values = Vec::with_capacity(view.texel_count());
        for band in bands(view, world) {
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
        for part in parts {
            let raster = self.raster(world, &part)?;
            for y in 0..painter.size(part.width, part.height)[1] {
                if progress.is_cancelled() {
                    return Err(SimulationError::Cancelled.into());
                }
                painter.write_line(&mut rows, &raster, &self.afterglow.values, y)?;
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
            let (raster, mut pixels) = (self.raster(world, view)?, Vec::new());
            (0..height.into()).try_for_each(|y| painter.write_line(&mut pixels, &raster, &self.afterglow.values, y))?;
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
