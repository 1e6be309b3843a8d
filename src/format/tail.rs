//! What follows a pattern's cells: comments, `@RULE` sections, and more patterns.

use super::error::FormatError;
use super::limits;
use super::lines::{Line, decoded};
use super::reader::Reader;
use super::rle::Header;
use super::rule_text::RuleText;
use super::runs::is_run_length;
use crate::rule::RuleFile;
use crate::text;

pub(super) struct Tail {
    pub rules: Vec<RuleFile>,
    /// Of all the patterns, the one that has been read included.
    pub titles: Vec<String>,
    /// The lines of a later pattern that the options pick.
    pub picked: Option<Vec<Line>>,
}

/// By its number from 1, or by its title.
pub(super) fn is_picked(pick: &str, number: usize, title: &str) -> bool {
    pick.trim() == number.to_string() || pick.eq_ignore_ascii_case(title)
}

/// Which part of the text the next line belongs to.
#[derive(PartialEq)]
enum Place {
    Between,
    Rule,
    /// Up to its `!`.
    RunLengths,
    /// Up to the next sure beginning.
    OtherCells,
}

struct Splitter<'r, 'a> {
    reader: &'r mut Reader<'a>,
    place: Place,
    rules: Vec<RuleText>,
    rule_bytes: usize,
    titles: Vec<String>,
    /// From a name or position on, the comments that belong to the next pattern if there is one.
    preamble: Vec<Line>,
    picked: Option<Vec<Line>>,
    is_in_picked: bool,
    held_bytes: u64,
    has_room: bool,
}

/// Reads to the end, which also checks a gzip stream.
pub(super) fn read(reader: &mut Reader) -> Result<Tail, FormatError> {
    let title = reader.document.notes.name.clone().unwrap_or_else(|| "Pattern 1".into());
    let mut splitter = Splitter {
        rules: reader.rule_text.take().into_iter().collect(),
        reader,
        place: Place::Between,
        rule_bytes: 0,
        titles: vec![title],
        preamble: Vec::new(),
        picked: None,
        is_in_picked: false,
        held_bytes: 0,
        has_room: true,
    };
    while let Some(line) = splitter.reader.lines.next_piece()? {
        splitter.take(line)?;
    }
    splitter.release_preamble()?;
    let Splitter { reader, rules, titles, picked, has_room, .. } = splitter;
    if !has_room {
        reader.document.warnings.push("left out some of the text after the pattern: it is too long".into());
    }
    Ok(Tail { rules: rules.into_iter().map(RuleText::finish).collect::<Result<_, _>>()?, titles, picked })
}

impl Splitter<'_, '_> {
    fn take(&mut self, line: Line) -> Result<(), FormatError> {
        let content = line.content();
        let starts = |tags: &[&str]| tags.iter().any(|tag| content.starts_with(tag.as_bytes()));
        let is_in_prose = self.place == Place::Rule && self.rules.last().is_some_and(|rule| !rule.is_in_data);
        let has_header = starts(&["x", "X"]) && Header::parse(content).is_some();
        let is_bare = self.place == Place::Between && is_run_length(content) && content.contains(&b'$');
        if starts(&["@RULE "]) {
            self.release_preamble()?;
            self.place = Place::Rule;
            self.rules.push(RuleText::default());
        } else if !is_in_prose && (has_header || is_bare || starts(&["[M2]", "#Life 1.0", "#MCell"])) {
            self.place = if has_header || is_bare { Place::RunLengths } else { Place::OtherCells };
            self.begin_pattern()?;
        }
        if self.place == Place::Rule {
            self.rule_bytes += content.len() + size_of::<RuleText>();
            if self.rule_bytes as u64 > limits::RULE_BYTES {
                return Err(line.error(format!("the rules are longer than {}", text::bytes(limits::RULE_BYTES))));
            }
            return self.rules.last_mut().map_or(Ok(()), |rule| rule.add(&line, content));
        }
        let may_lead =
            starts(&["#N ", "#CXRLE"]) || !self.preamble.is_empty() && self.preamble.len() < limits::PREAMBLE_LINES;
        if self.place == Place::Between && may_lead {
            self.count(&line)?;
            self.preamble.push(line);
            return Ok(());
        }
        if self.place == Place::RunLengths && content.contains(&b'!') && !starts(&["#"]) {
            self.place = Place::Between;
        }
        self.release_preamble()?;
        self.keep(line)
    }

    fn begin_pattern(&mut self) -> Result<(), FormatError> {
        let number = self.titles.len() + 1;
        if number > limits::PATTERNS {
            return Err(FormatError::Unsupported(format!(
                "it holds over {} patterns",
                text::grouped(limits::PATTERNS)
            )));
        }
        let name = self.preamble.iter().find_map(|line| line.content().strip_prefix(b"#N "));
        let title = name.map_or(format!("Pattern {number}"), |name| decoded(name).trim().chars().take(100).collect());
        let is_wanted = |pick: &String| is_picked(pick, number, &title) && !is_picked(pick, 1, &self.titles[0]);
        self.is_in_picked = self.picked.is_none() && self.reader.options.pick.as_ref().is_some_and(is_wanted);
        if self.is_in_picked {
            self.picked = Some(Vec::new());
        }
        self.titles.push(title);
        self.release_preamble()
    }

    fn release_preamble(&mut self) -> Result<(), FormatError> {
        std::mem::take(&mut self.preamble).into_iter().try_for_each(|line| self.keep(line))
    }

    /// For the pattern that the line follows or is part of.
    fn keep(&mut self, line: Line) -> Result<(), FormatError> {
        if self.is_in_picked {
            self.count(&line)?;
            self.picked.get_or_insert_default().push(line);
        } else if self.titles.len() == 1 && self.has_room {
            let is_note = line.content().starts_with(b"#");
            self.has_room = if is_note { self.reader.note(&line) } else { self.reader.prose(&line) }.is_ok();
        }
        Ok(())
    }

    fn count(&mut self, line: &Line) -> Result<(), FormatError> {
        let limit = self.reader.options.memory_limit;
        self.held_bytes += (line.raw().len() + size_of::<Line>()) as u64;
        match self.held_bytes > limit / 4 {
            true => Err(line.error(format!("the text does not fit in the memory limit of {}", text::bytes(limit)))),
            false => Ok(()),
        }
    }
}
