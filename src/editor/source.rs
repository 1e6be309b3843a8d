//! The places that a pattern can come from, and reading it from each.

use super::jobs::Failure;
use crate::files::FileStamp;
use crate::format::{self, Document, FormatError, ReadOptions};
use crate::library;
use crate::rule::RuleFile;
use crate::simulation::Start;
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    File(PathBuf),
    /// A name in the built-in library.
    Library(&'static str),
    Text(String),
    /// A pattern that the program has made.
    Document(Box<Document>),
    /// The pattern with this number in a file or a text that has several.
    Picked(Box<Source>, usize),
}

pub(super) enum Found {
    One(Box<Start>),
    /// The source has several patterns, with these names. The user must choose one.
    Several(Source, Vec<String>),
}

impl Source {
    pub(crate) fn of(document: Document) -> Self {
        Self::Document(Box::new(document))
    }

    pub(super) fn read(self, options: &ReadOptions) -> Result<Found, Failure> {
        let (read, path, failed) = match &self {
            Self::Picked(source, number) => {
                return source.clone().read(&ReadOptions { pick: Some(number.to_string()), ..options.clone() });
            }
            Self::Library(name) => {
                let entry = library::find(name).ok_or("the library has no such pattern")?;
                return Ok(Found::One(Box::new(entry.document().into())));
            }
            Self::Document(document) => return Ok(Found::One(Box::new(Document::clone(document).into()))),
            // The stamp is taken first, so that a change during the reading counts as one.
            Self::File(path) => {
                let stamp = FileStamp::of(path);
                (format::open(path, options), Some((path.clone(), stamp)), format!("cannot open {}", path.display()))
            }
            Self::Text(text) => (format::read(text.as_bytes(), options), None, "cannot read the clipboard".into()),
        };
        match read {
            Err(FormatError::Several { names }) => Ok(Found::Several(self, names)),
            Err(error) => Err(format!("{failed}: {error}").into()),
            Ok(document) if document.choices.len() > 1 && options.pick.is_none() => {
                Ok(Found::Several(self, document.choices))
            }
            Ok(document) => Ok(Found::One(Box::new(Start::of_file(document, path)))),
        }
    }

    pub(super) fn is_rule(&self) -> bool {
        match self {
            Self::File(path) => path.file_name().is_some_and(|name| RuleFile::is_file_name(&name.to_string_lossy())),
            Self::Text(text) => unwrapped(text).starts_with("@RULE"),
            _ => false,
        }
    }

    pub(super) fn read_rule(&self) -> Result<RuleFile, Failure> {
        match self {
            Self::File(path) => {
                let file =
                    std::fs::File::open(path).map_err(|error| format!("cannot open {}: {error}", path.display()))?;
                Ok(RuleFile::from_reader(&path.file_name().unwrap_or_default().to_string_lossy(), file)?)
            }
            Self::Text(text) => Ok(RuleFile::from_text(unwrapped(text), 1)?),
            _ => Err("that is not a rule file".into()),
        }
    }
}

/// Returns the text without a forum's code tags.
fn unwrapped(text: &str) -> &str {
    text.trim().trim_start_matches("[code]").trim_end_matches("[/code]").trim_matches('`').trim()
}
