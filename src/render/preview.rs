//! A look at an export before it is written, and an estimate of its file's size.

use super::encoding::Encoding;
use super::export::{Export, ExportError, is_animated};
use crate::{BigInt, Progress, Rect, Simulation};
use std::io;

/// If a picture has a longer side than this, only its middle is previewed.
const LONGEST_SIDE: u32 = 1400;
/// The frames of a GIF that the estimate is made from.
const SAMPLE_FRAMES: u32 = 2;

pub(crate) struct Preview {
    /// The first frame, or its middle.
    pub image: image::RgbImage,
    pub is_whole: bool,
    /// The width and height of the whole export.
    pub size: [u32; 2],
    pub frames: u32,
    pub estimated_bytes: u64,
}

/// Returns the part of `rect` around its middle, with sides of at most `longest` cells.
fn middle_of(rect: &Rect, longest: &BigInt) -> Rect {
    let [width, height] = [rect.width(), rect.height()].map(|side| side.min(longest.clone()));
    let margin = crate::Point::new((rect.width() - &width) / 2, (rect.height() - &height) / 2);
    Rect::sized(&rect.min + &margin, width, height)
}

impl Preview {
    /// The arguments are those of [`Export::write_with_past`].
    pub(crate) fn of(
        mut export: Export,
        world: &mut Simulation,
        past: Option<Simulation>,
        progress: &Progress,
    ) -> Result<Self, ExportError> {
        if !is_animated(&export.path)? {
            export.frames = 1;
        }
        let frames = export.frames;
        let lattice = world.rule().look().lattice;
        let rect = export.covered(world, progress)?;
        let cell_size = export.size_for(&rect, lattice)?;
        let size = cell_size.image(&rect, lattice).map(|pixels| u32::try_from(pixels).unwrap_or(u32::MAX));
        let shown = middle_of(&rect, &(BigInt::from(LONGEST_SIDE.div_ceil(cell_size.pixels)) << cell_size.shift));
        let sample_frames = frames.min(SAMPLE_FRAMES);
        let mut file = Vec::new();
        Encoding::new(export, world, &shown, cell_size, progress)?.write(&mut file, past, sample_frames)?;
        let image = image::load_from_memory(&file).map_err(io::Error::other)?.into_rgb8();
        let pixels = |[width, height]: [u32; 2], frames: u32| f64::from(width) * f64::from(height) * f64::from(frames);
        let scale = pixels(size, frames) / pixels(image.dimensions().into(), sample_frames);
        Ok(Self { image, is_whole: shown == rect, size, frames, estimated_bytes: (file.len() as f64 * scale) as u64 })
    }
}
