//! The entry points for reading, which turn bytes or a file into a document.

use super::document::Document;
use super::error::FormatError;
use super::lines::Lines;
use super::options::ReadOptions;
use super::origins::Origins;
use super::reader::Reader;
use super::write::Format;
use super::{archive, decode, detect, image, tail, viewer};
use crate::{Rect, text};
use std::io;
use std::{fs::File, path::Path};

/// Reads a pattern in any supported format and encoding, gzipped or not, or from a zip archive or an image.
pub fn read(source: impl io::Read, options: &ReadOptions) -> Result<Document, FormatError> {
    let (head, source) = decode::peek(Box::new(source))?;
    let mut document = if archive::has_signature(&head) {
        archive::read(source, options, read_member)
    } else {
        read_member(source, options)
    }?;
    if !options.keep_outside_cells {
        document.clip_to_grid();
    }
    Ok(document)
}

/// Reads anything except a zip archive.
fn read_member(source: decode::Stream, options: &ReadOptions) -> Result<Document, FormatError> {
    let (head, source) = decode::peek(source)?;
    if options.may_be_image && image::has_signature(&head) {
        return image::read(source, options);
    }
    read_text(Lines::new(decode::to_text(source)?, &options.progress), options)
}

fn read_text(lines: Lines, options: &ReadOptions) -> Result<Document, FormatError> {
    let mut reader = Reader::new(lines, options)?;
    let read_cells = detect::format(&mut reader)?;
    reader.document.pattern = read_cells(&mut reader)?;
    let tail = tail::read(&mut reader)?;
    let rules = options.rule_source().with_first(tail.rules);
    let choices = tail.titles;
    if let Some(lines) = tail.picked {
        let options = ReadOptions { pick: None, rules, rule_folders: Vec::new(), ..options.clone() };
        return Ok(Document { choices, ..read_text(Lines::of(lines, &options.progress), &options)? });
    }
    if let Some(pick) = options.pick.as_ref().filter(|pick| !tail::is_picked(pick, 1, &choices[0])) {
        return Err(FormatError::Unsupported(format!("there is no pattern {} in it", text::quoted(pick))));
    }
    reader.find_rule(&rules)?;
    if reader.document.notes.comments.iter().any(|comment| comment.contains("[[")) {
        let from_corner = |bounds: Rect| Rect { min: reader.corner.clone().unwrap_or(bounds.min), end: bounds.end };
        let frame = reader.document.pattern.bounds().map(from_corner);
        reader.document.notes.origins = Some(Origins::of(frame, reader.document.rule.topology()));
    }
    viewer::paste(&mut reader)?;
    let mut document = reader.document;
    if choices.len() > 1 {
        if options.pick.is_none() {
            document.warnings.push(format!("the file holds {} patterns, and only the first was read", choices.len()));
        }
        document.choices = choices;
    }
    Ok(document)
}

/// Reads a file as [`read`] does, and also looks for its rule in its folder. The file's name does not affect the
/// format, except that an image with the extension of a pattern file is refused.
pub fn open(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Document, FormatError> {
    let path = path.as_ref();
    let mut options = options.clone();
    let file = File::open(path)?;
    let length = file.metadata()?.len().max(1) as f64;
    options.rule_folders.splice(..0, path.parent().map(Path::to_owned));
    // An image named like a pattern is probably a failed download, and saving the pattern would overwrite it.
    options.may_be_image = Format::for_path(path).is_err();
    read(decode::CountingReader::new(file, |bytes| options.progress.report(bytes as f64 / length)), &options)
}
