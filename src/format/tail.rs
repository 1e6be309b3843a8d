//! What follows a pattern's cells: comments, `@RULE` sections, and more patterns.

use super::error::FormatError;
use super::limits;
use super::lines::{Line, printable_text};
use super::reader::Reader;
use super::rle::Header;
use super::rule_text::RuleText;
use super::runs::is_run_length;
use crate::rule::RuleFile;
use crate::text;

pub(super) struct Tail {
    pub rules: Vec<RuleFile>,
    /// The titles of all the patterns in the text, including the first.
    pub titles: Vec<String>,
    /// The lines of a later pattern that the options pick.
    pub picked: Option<Vec<Line>>,
}

/// Whether `pick` names a pattern, either by its number from 1 or by its title.
pub(super) fn is_picked(pick: &str, number: usize, title: &str) -> bool {
    pick.trim() == number.to_string() || pick.eq_ignore_ascii_case(title)
}

/// Which part of the text the next line belongs to.
#[derive(PartialEq)]
enum Section {
    Between,
    Rule,
    /// The cells of an RLE pattern, which end at a `!`.
    RunLengths,
    /// The cells of another format, which end only where another pattern or a rule clearly begins.
    OtherCells,
}

/// Assigns each line after the first pattern to a comment, a rule or a later pattern.
struct Splitter<'r, 'a> {
    reader: &'r mut Reader<'a>,
    section: Section,
    rules: Vec<RuleText>,
    rule_bytes: usize,
    titles: Vec<String>,
    /// The comments since the last `#N` or `#CXRLE` line. They belong to the next pattern, if one follows.
    preamble: Vec<Line>,
    picked: Option<Vec<Line>>,
    is_in_picked: bool,
    held_bytes: u64,
    /// Whether the first pattern's comments are still within their size limit.
    comments_fit: bool,
}

/// Reads to the end of the text. This also verifies the checksum of a gzip stream.
pub(super) fn read(reader: &mut Reader) -> Result<Tail, FormatError> {
    let title = reader.document.notes.name.clone().unwrap_or_else(|| "Pattern 1".into());
    let mut splitter = Splitter {
        rules: reader.rule_text.take().into_iter().collect(),
        reader,
        section: Section::Between,
        rule_bytes: 0,
        titles: vec![title],
        preamble: Vec::new(),
        picked: None,
        is_in_picked: false,
        held_bytes: 0,
        comments_fit: true,
    };
    while let Some(line) = splitter.reader.lines.next_piece()? {
        splitter.take(line)?;
    }
    splitter.release_preamble()?;
    let Splitter { reader, rules, titles, picked, comments_fit, .. } = splitter;
    if !comments_fit {
        reader.document.warnings.push("left out some of the text after the pattern: it is too long".into());
    }
    Ok(Tail { rules: rules.into_iter().map(RuleText::finish).collect::<Result<_, _>>()?, titles, picked })
}

impl Splitter<'_, '_> {
    fn take(&mut self, line: Line) -> Result<(), FormatError> {
        let content = line.content();
        let starts = |tags: &[&str]| tags.iter().any(|tag| content.starts_with(tag.as_bytes()));
        let is_in_prose = self.section == Section::Rule && self.rules.last().is_some_and(|rule| !rule.is_in_data);
        let has_header = starts(&["x", "X"]) && Header::parse(content).is_some();
        let is_bare = self.section == Section::Between && is_run_length(content) && content.contains(&b'$');
        if starts(&["@RULE "]) {
            self.release_preamble()?;
            self.section = Section::Rule;
            self.rules.push(RuleText::default());
        } else if !is_in_prose && (has_header || is_bare || starts(&["[M2]", "#Life 1.0", "#MCell"])) {
            self.section = if has_header || is_bare { Section::RunLengths } else { Section::OtherCells };
            self.begin_pattern()?;
        }
        if self.section == Section::Rule {
            self.rule_bytes += content.len() + size_of::<RuleText>();
            if self.rule_bytes as u64 > limits::RULE_BYTES {
                return Err(line.error(format!("the rules are longer than {}", text::bytes(limits::RULE_BYTES))));
            }
            if let Some(rule) = self.rules.last_mut() {
                rule.add(&line, content)?;
            }
            return Ok(());
        }
        let may_be_preamble =
            starts(&["#N ", "#CXRLE"]) || !self.preamble.is_empty() && self.preamble.len() < limits::PREAMBLE_LINES;
        if self.section == Section::Between && may_be_preamble {
            self.count_memory(&line)?;
            self.preamble.push(line);
            return Ok(());
        }
        if self.section == Section::RunLengths && content.contains(&b'!') && !starts(&["#"]) {
            self.section = Section::Between;
        }
        self.release_preamble()?;
        self.keep(line)
    }

    fn begin_pattern(&mut self) -> Result<(), FormatError> {
        let number = self.titles.len() + 1;
        if number > limits::PATTERNS {
            return Err(FormatError::Unsupported(format!(
                "the file holds more than {} patterns",
                text::grouped(limits::PATTERNS)
            )));
        }
        let name = self.preamble.iter().find_map(|line| line.content().strip_prefix(b"#N "));
        let title =
            name.map_or(format!("Pattern {number}"), |name| printable_text(name).trim().chars().take(100).collect());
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

    /// Keeps a line if it belongs to the picked pattern, or is a comment on the first pattern.
    fn keep(&mut self, line: Line) -> Result<(), FormatError> {
        if self.is_in_picked {
            self.count_memory(&line)?;
            self.picked.get_or_insert_default().push(line);
        } else if self.titles.len() == 1 && self.comments_fit {
            let is_note = line.content().starts_with(b"#");
            let added = if is_note { self.reader.note(&line) } else { self.reader.prose(&line) };
            self.comments_fit = added.is_ok();
        }
        Ok(())
    }

    fn count_memory(&mut self, line: &Line) -> Result<(), FormatError> {
        let limit = self.reader.options.memory_limit;
        self.held_bytes += (line.raw().len() + size_of::<Line>()) as u64;
        if self.held_bytes > limit / 4 {
            return Err(line.error(format!("the text does not fit in the memory limit of {}", text::bytes(limit))));
        }
        Ok(())
    }
}
