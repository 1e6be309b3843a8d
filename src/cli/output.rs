//! Checks and writes the files that a command's `-o` names.

use super::console;
use crate::files::{self, Piped};
use crate::format::{self, Document, Format};
use crate::text;
use anyhow::{Context, Result};
use std::io;
use std::path::Path;

pub(super) fn is_stdout(path: &Path) -> bool {
    path.as_os_str() == "-"
}

pub(super) fn cannot_write(path: &Path) -> String {
    format!(
        "cannot write {}",
        if is_stdout(path) { "to standard output".into() } else { text::printable(&path.to_string_lossy()) }
    )
}

/// Checks that a pattern could be saved to a path. Commands do so first, so that a wrong name does not waste their work.
pub(super) fn check_pattern_path(path: &Path) -> Result<()> {
    if !is_stdout(path) {
        Format::for_path(path).with_context(|| cannot_write(path))?;
        files::check_writable(path).with_context(|| cannot_write(path))?;
    }
    Ok(())
}

pub(super) fn save(document: &Document, path: &Path) -> Result<()> {
    if is_stdout(path) {
        return Ok(format::write(document, Format::Rle, Piped(io::stdout().lock()))?);
    }
    let (format, _) = Format::for_path(path)?;
    if let Some(warning) = format::losses(document, format)? {
        console::warn(warning);
    }
    Ok(format::save(document, path)?)
}
