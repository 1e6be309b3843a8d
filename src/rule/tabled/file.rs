//! A `.rule` file and its sections. The older `.table` and `.tree` files are each one section alone.

use super::error::{LineError, RuleFileError};
use crate::text;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

pub(crate) const MAX_BYTES: usize = 32 << 20;
/// A name and its extension must fit in a file name of 255 bytes.
const MAX_NAME_LENGTH: usize = 240;
/// The extensions of rule files, with the preferred one first.
const EXTENSIONS: [&str; 3] = ["rule", "table", "tree"];
const APPEARANCE: [&str; 3] = ["COLORS", "NAMES", "ICONS"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct RuleFile {
    pub name: String,
    /// The whole text, which begins with the `@RULE` line.
    text: String,
    /// The file's name and a comma, to start a message with. It is empty for a text that had no file.
    origin: String,
    /// The number that the first line of `text` had in the file. It is below 1 if header lines were added.
    first_line: i64,
}

pub(super) struct Section<'a> {
    pub name: &'a str,
    /// The text before the section's `@` line, which is used to compute line numbers.
    before: &'a str,
    body: &'a str,
}

/// Returns whether it is safe to read or write a rule file with this name.
pub(in crate::rule) fn is_name(name: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || "-_+.,'()&!=#@~^".contains(c);
    (1..=MAX_NAME_LENGTH).contains(&name.len()) && name.chars().all(is_allowed) && !name.starts_with('.')
}

/// Splits a file name into the rule's name and the extension. Returns `None` if it is not the name of a rule file.
fn split_name(file_name: &str) -> Option<(&str, &'static str)> {
    let (name, extension) = file_name.rsplit_once('.')?;
    let extension = EXTENSIONS.into_iter().find(|known| known.eq_ignore_ascii_case(extension))?;
    is_name(name).then_some((name, extension))
}

fn file_names(folder: &Path) -> impl Iterator<Item = String> {
    std::fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok())
}

pub(in crate::rule) fn names_in(folder: &Path) -> Vec<String> {
    file_names(folder).filter_map(|file_name| Some(split_name(&file_name)?.0.into())).collect()
}

/// Converts all line endings to `\n`, and replaces other control characters with spaces.
fn normalised(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let mut normal = String::with_capacity(text.len() + 1);
    for line in text.trim_end().lines().map(str::trim_end) {
        if line.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            normal += line;
        } else {
            normal += &text::printable(line);
        }
        normal.push('\n');
    }
    normal
}

impl RuleFile {
    /// Reads a text that begins with its `@RULE` line. Messages give that line the number `first_line`.
    pub(crate) fn from_text(text: &str, first_line: u64) -> Result<Self, RuleFileError> {
        if text.len() > MAX_BYTES {
            return Err(too_long("the rule"));
        }
        let text = normalised(text.trim_start().as_bytes());
        let name = text.lines().next().and_then(|line| line.strip_prefix("@RULE")?.split_whitespace().next());
        match name {
            Some(name) if is_name(name) => {
                Ok(Self { name: name.into(), origin: String::new(), first_line: first_line as i64, text })
            }
            Some(name) => Err(RuleFileError::InvalidName(name.into())),
            None => Err(RuleFileError::MissingHeader),
        }
    }

    pub(crate) fn is_file_name(file_name: &str) -> bool {
        split_name(file_name).is_some()
    }

    /// Reads a file. The rule takes its name from `file_name`, even if the `@RULE` line gives another.
    pub(crate) fn from_reader(file_name: &str, source: impl Read) -> Result<Self, RuleFileError> {
        let (name, extension) = split_name(file_name).ok_or(RuleFileError::WrongExtension)?;
        let mut bytes = Vec::new();
        source.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(|cause| unreadable(file_name, cause))?;
        if bytes.len() > MAX_BYTES {
            return Err(too_long(file_name));
        }
        let text = normalised(&bytes);
        let header_and_rest = if text.starts_with("@RULE") { text.split_once('\n') } else { None };
        let (text, first_line) = match (extension, header_and_rest) {
            ("rule", Some((_, rest))) => (format!("@RULE {name}\n{rest}"), 1),
            ("rule", None) => (format!("@RULE {name}\n{}", text.replace("@RULE", "RULE")), 0),
            _ => (format!("@RULE {name}\n@{}\n{text}", extension.to_uppercase()), -1),
        };
        Ok(Self { name: name.into(), text, origin: format!("{file_name}, "), first_line })
    }

    /// Finds and reads a rule's file in a folder. The name's letter case need not match, but an exact match is
    /// preferred.
    pub(in crate::rule) fn open(folder: &Path, name: &str) -> Result<Option<Self>, RuleFileError> {
        let folder = if folder.as_os_str().is_empty() { Path::new(".") } else { folder };
        let rank = |file_name: &String| {
            let (found, extension) = split_name(file_name).filter(|(found, _)| found.eq_ignore_ascii_case(name))?;
            folder.join(file_name).is_file().then_some((found != name, extension))
        };
        let found = file_names(folder).filter_map(|file_name| Some((rank(&file_name)?, file_name))).min();
        let Some((_, file_name)) = found else { return Ok(None) };
        let file = std::fs::File::open(folder.join(&file_name)).map_err(|cause| unreadable(&file_name, cause))?;
        Self::from_reader(&file_name, file).map(Some)
    }

    pub(crate) fn text(&self) -> &str {
        &self.text
    }

    fn sections(&self) -> Vec<Section<'_>> {
        // Searching for `@`, which is rare, is much faster than examining every line.
        let is_heading = |&offset: &usize| {
            let (before, after) = self.text.split_at(offset);
            (before.is_empty() || before.ends_with('\n')) && after[1..].starts_with(|c: char| c.is_ascii_uppercase())
        };
        let starts: Vec<usize> = self.text.match_indices('@').map(|(offset, _)| offset).filter(is_heading).collect();
        let ends = starts.iter().skip(1).copied().chain([self.text.len()]);
        let section = |(&start, end): (&usize, usize)| {
            let whole = &self.text[start + 1..end];
            let (heading, body) = whole.split_once('\n').unwrap_or((whole, ""));
            Section { name: heading.split_whitespace().next().unwrap_or(heading), before: &self.text[..start], body }
        };
        starts.iter().zip(ends).map(section).collect()
    }

    pub(super) fn section(&self, name: &str) -> Option<Section<'_>> {
        self.sections().into_iter().find(|section| section.name == name)
    }

    pub(super) fn transition(&self) -> Option<Section<'_>> {
        self.sections().into_iter().find(|section| ["TABLE", "TREE"].contains(&section.name))
    }

    pub(crate) fn has_transition(&self) -> bool {
        self.transition().is_some()
    }

    /// Describes a line of the text for a message, such as `Sand.rule, line 12`.
    pub(super) fn location(&self, line: usize) -> String {
        let line_in_file = (line as i64 - 1 + self.first_line).max(1);
        format!("{}line {line_in_file}", self.origin)
    }
}

fn unreadable(file_name: &str, cause: std::io::Error) -> RuleFileError {
    RuleFileError::Unreadable { file_name: file_name.into(), cause }
}

fn too_long(what: &str) -> RuleFileError {
    RuleFileError::TooLong { what: what.into(), limit: MAX_BYTES as u64 }
}

impl<'a> Section<'a> {
    /// The number of the section's `@` line.
    fn number(&self) -> usize {
        1 + self.before.bytes().filter(|&byte| byte == b'\n').count()
    }

    /// The non-empty lines with their numbers, comments included.
    pub(super) fn raw_lines(&self) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        (self.number() + 1..).zip(self.body.lines().map(str::trim)).filter(|(_, line)| !line.is_empty())
    }

    /// The non-empty lines with their numbers, after comments are removed.
    pub(super) fn lines(&self) -> impl Iterator<Item = (usize, &'a str)> + use<'a> {
        let uncommented = self.raw_lines().map(|(number, line)| (number, line.split('#').next().unwrap_or("").trim()));
        uncommented.filter(|(_, line)| !line.is_empty())
    }

    /// An error about the whole section, reported at its `@` line.
    pub(super) fn error<Cause>(&self, cause: Cause) -> LineError<Cause> {
        LineError { number: self.number(), cause }
    }
}

/// Returns the text of `main`, with the colours, names and icons that it gets from `files`.
pub(super) fn merged(main: &RuleFile, files: &[Arc<RuleFile>]) -> String {
    let mut text = main.text.clone();
    for name in APPEARANCE {
        let first = files.iter().find_map(|file| Some((file, file.section(name)?)));
        if let Some((_, section)) = first.filter(|(file, _)| ***file != *main) {
            // Rename the old section instead of removing it. Readers ignore unknown sections, and line numbers stay the
            // same.
            text = text.replace(&format!("\n@{name}"), &format!("\n@REPLACED_{name}"));
            text += &format!("@{name}\n{}", section.body);
        }
    }
    text
}
