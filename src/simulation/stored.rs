//! A checkpoint on disk. Its file has no name, so the system deletes it however the process ends.
//!
//! The cells are written and read a band of rows at a time, so they are never all in memory twice.
//! A band is stored as its number of tiles followed by the tiles. A tile is stored as its column, its row, its number
//! of bit planes, and those planes.

use crate::engine::{Engine, EngineError, EngineResult};
use crate::pattern::{PatternBuilder, Tile};
use crate::sync::lock;
use crate::{Pattern, Progress, Rect};
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

const BAND_CELLS: u64 = 1 << 26;
/// Eight bit planes hold 256 states.
const MAX_PLANES: i64 = 8;

pub(crate) struct StoredCells {
    pub rect: Rect,
    pub bytes: u64,
    pub written: Instant,
    bands: usize,
    file: Mutex<File>,
    is_damaged: AtomicBool,
}

fn bands(rect: &Rect) -> impl Iterator<Item = Rect> {
    let width = u64::try_from(rect.width()).unwrap_or(u64::MAX);
    // A band consists of whole tiles, which are 64 rows high.
    let rows = (BAND_CELLS / width).max(1).next_multiple_of(64);
    (0_u64..).map_while(move |band| {
        Rect::sized(rect.min.offset(0, (band * rows) as i64), rect.width(), rows).intersection(rect)
    })
}

/// Prefers `folder`, because the system's folder for temporary files is often held in memory.
fn create(folder: Option<&Path>) -> io::Result<File> {
    let in_folder = |folder| std::fs::create_dir_all(folder).and_then(|()| tempfile::tempfile_in(folder)).ok();
    folder.and_then(in_folder).map_or_else(tempfile::tempfile, Ok)
}

fn read_number(file: &mut impl Read) -> io::Result<i64> {
    let mut bytes = [0; 8];
    file.read_exact(&mut bytes).map(|()| i64::from_ne_bytes(bytes))
}

impl StoredCells {
    pub(super) fn write(
        engine: &mut dyn Engine,
        rect: &Rect,
        folder: Option<&Path>,
        cancel: &Progress,
    ) -> EngineResult<Self> {
        let failed = |error: io::Error| EngineError::CheckpointWrite(error.to_string());
        let mut file = create(folder).map_err(failed)?;
        let mut bytes = 0;
        for band in bands(rect) {
            if cancel.is_cancelled() {
                return Err(EngineError::Cancelled);
            }
            let mut words = vec![0_u64];
            engine.read(Some(&Pattern::solid(&band)))?.cropped(&band).for_each_tile(&rect.min, |column, row, tile| {
                words[0] += 1;
                words.extend([column as u64, row as u64, tile.planes.len() as u64]);
                words.extend(tile.planes.as_flattened());
            });
            file.write_all(bytemuck::cast_slice(&words)).map_err(failed)?;
            bytes += 8 * words.len() as u64;
        }
        Ok(Self {
            rect: rect.clone(),
            bytes,
            written: Instant::now(),
            bands: bands(rect).count(),
            file: Mutex::new(file),
            is_damaged: AtomicBool::new(false),
        })
    }

    /// Whether reading the file has failed. Replays then start from an earlier point.
    pub(super) fn is_damaged(&self) -> bool {
        self.is_damaged.load(Relaxed)
    }

    /// Fills an empty engine.
    pub(super) fn load_into(&self, engine: &mut dyn Engine) -> EngineResult<()> {
        let failed = |error: io::Error| {
            self.is_damaged.store(true, Relaxed);
            EngineError::CheckpointRead(error.to_string())
        };
        let mut file = lock(&self.file);
        file.rewind().map_err(failed)?;
        let mut file = BufReader::new(&*file);
        for _ in 0..self.bands {
            engine.toggle(&self.read_band(&mut file).map_err(failed)?)?;
        }
        Ok(())
    }

    fn read_band(&self, file: &mut impl Read) -> io::Result<Pattern> {
        let mut builder = PatternBuilder::default();
        for _ in 0..read_number(file)? {
            let column = read_number(file)?;
            let row = read_number(file)?;
            let planes = read_number(file)?;
            if !(0..=MAX_PLANES).contains(&planes) {
                return Err(io::ErrorKind::InvalidData.into());
            }
            let mut tile = Tile { planes: vec![[0; 64]; planes as usize] };
            file.read_exact(bytemuck::cast_slice_mut(tile.planes.as_flattened_mut()))?;
            *builder.tile_mut((column, row)) = tile;
        }
        Ok(builder.finish(&self.rect.min))
    }

    #[cfg(test)]
    pub(super) fn truncate(&self) {
        lock(&self.file).set_len(self.bytes / 2).unwrap();
    }
}
