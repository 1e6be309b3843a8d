//! Zip archives of patterns with their rules. Nothing is unpacked to disk, and no script is run.

use super::decode::{self, Stream};
use super::document::Document;
use super::error::FormatError;
use super::lines::Lines;
use super::options::ReadOptions;
use super::reader::Reader;
use super::{detect, image, limits, tail};
use crate::rule::RuleFile;
use crate::text;
use std::io::{self, Cursor, Read};
use zip::ZipArchive;

/// This many bytes of a member are read to tell whether it is a pattern. It allows for long comments.
const SNIFFED_BYTES: u64 = 256 << 10;

const PATTERN_EXTENSIONS: [&str; 10] = ["", "rle", "mc", "cells", "lif", "life", "mcl", "l", "txt", "gz"];
const OTHER_EXTENSIONS: [&str; 7] = ["htm", "html", "doc", "pdf", "svg", "xml", "ini"];

type ReadMember = fn(Stream, &ReadOptions) -> Result<Document, FormatError>;

pub(super) fn has_signature(head: &[u8]) -> bool {
    head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
}

/// What a member of an archive is. The pattern comes from the first of these roles that any member has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    Pattern,
    /// A text file or a picture is read as the pattern only if the archive has no ordinary pattern file.
    Text,
    Image,
    Rule,
    Script,
    Other,
}

struct Archive {
    zip: ZipArchive<Cursor<Vec<u8>>>,
    packed_bytes: u64,
}

fn zip_error(error: zip::result::ZipError) -> FormatError {
    FormatError::Unsupported(format!("cannot unpack the zip archive: {error}"))
}

impl Archive {
    fn member(&mut self, index: usize) -> Result<Stream<'_>, FormatError> {
        let allowed = limits::UNPACKED_BYTES + limits::UNPACKED_RATIO * self.packed_bytes;
        Ok(Box::new(LimitedReader { source: self.zip.by_index(index).map_err(zip_error)?, left: allowed, allowed }))
    }

    fn role(&mut self, index: usize, name: &str, options: &ReadOptions) -> Result<Role, FormatError> {
        let file_name = name.rsplit('/').next().unwrap_or(name);
        let extension = file_name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase()).unwrap_or_default();
        if file_name.is_empty() || file_name.starts_with('.') || OTHER_EXTENSIONS.contains(&&*extension) {
            return Ok(Role::Other);
        } else if RuleFile::is_file_name(file_name) {
            return Ok(Role::Rule);
        } else if ["lua", "py", "pl"].contains(&&*extension) {
            return Ok(Role::Script);
        }
        let mut head = Vec::new();
        self.member(index)?.take(SNIFFED_BYTES).read_to_end(&mut head)?;
        let recognise = || {
            let options = ReadOptions { rule_name: None, ..options.clone() };
            let mut reader = Reader::new(Lines::new(decode::to_text(&head[..])?, &options.progress), &options)?;
            let read_cells = detect::format(&mut reader)?;
            // A line such as `x = 7` looks like a header in any text, so another kind of file must also have cells.
            let needs_cells = !PATTERN_EXTENSIONS.contains(&&*extension) && (head.len() as u64) < SNIFFED_BYTES;
            Ok(!needs_cells || !read_cells(&mut reader)?.is_empty())
        };
        Ok(match recognise() {
            Err(FormatError::Cancelled) => return Err(FormatError::Cancelled),
            _ if image::has_signature(&head) => Role::Image,
            // A gzipped member gives an I/O error, because only its first bytes were read.
            Ok(true) | Err(FormatError::Io(_))
                if extension != "txt" && !file_name.to_lowercase().contains("readme") =>
            {
                Role::Pattern
            }
            Ok(true) => Role::Text,
            Ok(false) | Err(_) => Role::Other,
        })
    }
}

pub(super) fn read(source: impl Read, options: &ReadOptions, read_member: ReadMember) -> Result<Document, FormatError> {
    let bytes = decode::read_all(source, "the zip archive", options.memory_limit)?;
    let mut archive =
        Archive { packed_bytes: bytes.len() as u64, zip: ZipArchive::new(Cursor::new(bytes)).map_err(zip_error)? };
    if archive.zip.len() > limits::PATTERNS {
        return Err(FormatError::Unsupported(format!(
            "the archive holds more than {} files",
            text::grouped(limits::PATTERNS)
        )));
    }
    let mut members = Vec::new();
    for index in 0..archive.zip.len() {
        let name =
            text::printable(&String::from_utf8_lossy(archive.zip.by_index_raw(index).map_err(zip_error)?.name_raw()));
        members.push((archive.role(index, &name, options)?, name, index));
    }
    members.sort();
    let best = members.first().map(|(role, ..)| *role).filter(|&role| role <= Role::Image);
    let patterns: Vec<_> = members.iter().filter(|(role, ..)| Some(*role) == best).collect();
    let choices: Vec<String> = patterns.iter().map(|(_, name, _)| name.clone()).collect();
    let (_, name, index) = patterns[chosen_index(&choices, options)?];

    let rules = options.rule_source().with_first(read_rules(&mut archive, &members)?);
    let inner = ReadOptions { pick: None, rules, rule_folders: Vec::new(), may_be_image: true, ..options.clone() };
    let mut document = read_member(archive.member(*index)?, &inner).map_err(|error| error.within(name))?;
    document.notes.name.get_or_insert_with(|| name.rsplit('/').next().unwrap_or(name).into());
    for (_, script, _) in members.iter().filter(|(role, ..)| *role == Role::Script).take(3) {
        document.warnings.push(format!("the archive's script {} was not run", text::quoted(script)));
    }
    Ok(Document { choices, ..document })
}

fn chosen_index(names: &[String], options: &ReadOptions) -> Result<usize, FormatError> {
    match (&options.pick, names.len()) {
        (_, 0) => Err(FormatError::Unsupported("there is no pattern in the zip archive".into())),
        (None, 1) => Ok(0),
        (None, _) => Err(FormatError::Several { names: names.into() }),
        (Some(pick), _) => {
            let is_picked = |index: &usize| {
                tail::is_picked(pick, index + 1, &names[*index]) || names[*index].ends_with(&format!("/{pick}"))
            };
            let missing = || FormatError::Unsupported(format!("there is no pattern {} in it", text::quoted(pick)));
            (0..names.len()).find(is_picked).ok_or_else(missing)
        }
    }
}

fn read_rules(archive: &mut Archive, members: &[(Role, String, usize)]) -> Result<Vec<RuleFile>, FormatError> {
    let mut rules = Vec::new();
    let mut bytes = 0;
    for (_, name, index) in members.iter().filter(|(role, ..)| *role == Role::Rule) {
        let file_name = name.rsplit('/').next().unwrap_or(name);
        let rule = RuleFile::from_reader(file_name, archive.member(*index)?).map_err(FormatError::unsupported)?;
        bytes += rule.text().len() as u64;
        if bytes > limits::RULE_BYTES {
            return Err(FormatError::Unsupported(format!(
                "the archive's rules are longer than {}",
                text::bytes(limits::RULE_BYTES)
            )));
        }
        rules.push(rule);
    }
    Ok(rules)
}

/// Fails once more than `allowed` bytes have been read.
struct LimitedReader<R> {
    source: R,
    left: u64,
    allowed: u64,
}

impl<R: Read> Read for LimitedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.left = self.left.checked_sub(count as u64).ok_or_else(|| {
            io::Error::other(format!("it unpacks to over {}, the limit for its size", text::bytes(self.allowed)))
        })?;
        Ok(count)
    }
}
