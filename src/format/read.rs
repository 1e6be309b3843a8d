//! Reading: from bytes to a document.

use super::document::Document;
use super::error::FormatError;
use super::options::ReadOptions;
use super::{decode, detect, lines, reader};
use std::{fs::File, io, path::Path};

/// Reads a pattern in any supported format and encoding, gzipped or not.
pub fn read(source: impl io::Read, options: &ReadOptions) -> Result<Document, FormatError> {
    let mut reader = reader::Reader::new(lines::Lines::new(decode::to_text(source)?, &options.progress), options);
    let pattern = detect::format(&mut reader)?(&mut reader)?;
    let mut document = reader.finish(pattern)?;
    if !options.keep_outside_cells {
        document.clip_to_grid();
    }
    Ok(document)
}

/// Reads a file as [`read`] does. Its name plays no part.
pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Document, FormatError> {
    let file = File::open(path)?;
    let length = file.metadata()?.len().max(1) as f64;
    read(decode::Counted::new(file, |bytes| options.progress.report(bytes as f64 / length)), options)
}
