//! The entry points for writing. They choose the format, check what it cannot hold, and save files atomically.

use super::document::Document;
use super::error::FormatError;
use super::origins::Origins;
use super::output::Output;
use super::viewer;
use super::{cells, life, limits, macrocell, plaintext, rle};
use crate::files::write_atomically;
use crate::{Point, Rule};
use flate2::{Compression, write::GzEncoder};
use std::io::{BufWriter, Write};
use std::path::Path;

/// A format that can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// `.rle`: holds everything.
    Rle,
    /// `.cells` or `.txt`: two states, with no rule, position or generation.
    Plaintext,
    /// `.lif` or `.life`: two states, with no rule or generation.
    Life106,
    /// `.mc`: holds everything, and stores repeated regions once.
    Macrocell,
}

impl Format {
    /// Returns the format that a file name asks for, and whether the name ends in `.gz`.
    pub(crate) fn for_path(path: &Path) -> Result<(Self, bool), FormatError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
        let stem = name.strip_suffix(".gz").unwrap_or(&name);
        let format = match stem.rsplit_once('.').map(|(_, extension)| extension) {
            Some("rle") => Self::Rle,
            Some("cells" | "txt") => Self::Plaintext,
            Some("lif" | "life") => Self::Life106,
            Some("mc") => Self::Macrocell,
            _ => {
                return Err(FormatError::Unsupported(
                    "the name must end in .rle, .cells, .lif or .mc, with or without .gz".into(),
                ));
            }
        };
        Ok((format, stem.len() < name.len()))
    }

    fn name(self) -> &'static str {
        match self {
            Self::Rle => "RLE",
            Self::Plaintext => "plaintext",
            Self::Life106 => "Life 1.06",
            Self::Macrocell => "macrocell",
        }
    }
}

/// Returns a warning if the format would drop the rule, and an error if it cannot hold the cells.
pub fn losses(document: &Document, format: Format) -> Result<Option<String>, FormatError> {
    let pattern = &document.pattern;
    let name = format.name();
    let refuse = |cause: String| Err(FormatError::Unsupported(cause));
    if pattern.has_states_from(document.rule.states()) {
        return refuse(format!("the pattern has states that the rule {} lacks", document.rule));
    }
    if format == Format::Macrocell {
        if macrocell::root_level(pattern) > limits::MACROCELL_DEPTH {
            return refuse(format!(
                "the pattern lies beyond the {} levels of a macrocell file",
                limits::MACROCELL_DEPTH
            ));
        }
        return Ok(None);
    }
    cells::check_listable(pattern)?;
    if format == Format::Rle {
        return Ok(None);
    }
    if pattern.has_states_from(2) {
        return refuse(format!("{name} cannot hold cell states above 1; save as .rle or .mc"));
    }
    let fits = pattern.bounds().is_none_or(|bounds| match format {
        Format::Plaintext => {
            bounds.width() * bounds.height() <= limits::PICTURE_CELLS.into()
                && bounds.width() < limits::TEXT_BYTES.into()
        }
        _ => bounds.union(&crate::Rect::sized(Point::default(), 1, 1)).longest_side() <= limits::EXTENT.into(),
    });
    if !fits {
        return refuse(format!("the pattern is too large or too far from the origin for {name}; save as .rle or .mc"));
    }
    let warning =
        format!("{name} cannot hold the rule {}: the file will open as Life on the infinite plane", document.rule);
    Ok((document.rule != Rule::default()).then_some(warning))
}

/// Writes a document. Nothing is written if the format cannot hold the cells.
pub fn write(document: &Document, format: Format, mut destination: impl Write) -> Result<(), FormatError> {
    losses(document, format)?;
    let mut document = document.clone();
    if document.notes.origins.is_some() {
        let origins = Origins::of(document.pattern.bounds(), document.rule.topology());
        document.notes.comments = viewer::rebased(&document.notes, &origins);
    }
    let document = &document;
    let mut out = Output(BufWriter::with_capacity(1 << 16, &mut destination));
    match format {
        Format::Rle => rle::write(document, &mut out),
        Format::Plaintext => plaintext::write(document, &mut out),
        Format::Life106 => life::write(document, &mut out),
        Format::Macrocell => macrocell::write(document, &mut out),
    }?;
    Ok(out.0.flush()?)
}

/// Saves in the format that the file's extension asks for, gzipped if the name ends in `.gz`. If saving fails or is
/// interrupted, an existing file at `path` is left unchanged.
pub fn save(document: &Document, path: impl AsRef<Path>) -> Result<(), FormatError> {
    let (format, gzipped) = Format::for_path(path.as_ref())?;
    write_atomically(path.as_ref(), |file| write_packed_or_plain(document, format, gzipped, file))
}

pub(crate) fn write_packed_or_plain(
    document: &Document,
    format: Format,
    is_gzipped: bool,
    file: impl Write,
) -> Result<(), FormatError> {
    if !is_gzipped {
        return write(document, format, file);
    }
    let mut packer = GzEncoder::new(file, Compression::new(3));
    write(document, format, &mut packer)?;
    Ok(packer.try_finish()?)
}
