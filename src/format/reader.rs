//! What the readers of all formats share: the lines, the notes and the rule.

use super::cells::{CellError, CellSink};
use super::document::Document;
use super::error::FormatError;
use super::limits;
use super::lines::{Line, Lines, printable_text};
use super::options::ReadOptions;
use super::rule_text::RuleText;
use crate::rule::RuleSource;
use crate::rule::look::Colouring;
use crate::{Point, Rule, text};
use num_bigint::BigInt;

pub(crate) struct Reader<'a> {
    pub lines: Lines<'a>,
    pub options: &'a ReadOptions,
    pub document: Document,
    /// The position in the world of the file's own (0, 0).
    pub corner: Option<Point>,
    /// A rule table that is embedded in the comments.
    pub(super) rule_text: Option<RuleText>,
    rule_status: RuleStatus,
    /// The text that gave the rule.
    spelling: String,
    text_bytes: usize,
}

/// How much is known about the document's rule.
enum RuleStatus {
    Unnamed,
    Known,
    /// The rule has a name, but its table may be in another file or follow the cells. Until the table is found, the
    /// document has a placeholder rule on the same grid.
    Pending {
        line: Option<Line>,
        /// The well-known rule that the name stands for if there is no table.
        known: Option<Rule>,
    },
}

impl<'a> Reader<'a> {
    pub(crate) fn new(lines: Lines<'a>, options: &'a ReadOptions) -> Result<Self, FormatError> {
        let rule = options.rule.clone().or_else(|| options.assumed_rule.clone()).unwrap_or_default();
        let rule_status = if options.rule.is_some() { RuleStatus::Known } else { RuleStatus::Unnamed };
        let document = Document { rule, ..Document::default() };
        let mut reader = Self {
            lines,
            options,
            document,
            corner: None,
            rule_text: None,
            rule_status,
            spelling: String::new(),
            text_bytes: 0,
        };
        if let Some(spelling) = &options.rule_name {
            reader.name_rule(spelling, None)?;
        }
        Ok(reader)
    }

    /// Returns the rule that the document will have, unless a table turns up for its name.
    pub(super) fn expected_rule(&self) -> &Rule {
        match &self.rule_status {
            RuleStatus::Pending { known: Some(rule), .. } => rule,
            _ => &self.document.rule,
        }
    }

    /// Returns a sink that takes only the states of [`Self::expected_rule`].
    pub(super) fn strict_sink(&self) -> CellSink {
        CellSink::new(self.expected_rule(), self.options.memory_limit)
    }

    pub(crate) fn sink(&self) -> CellSink {
        let sink = self.strict_sink();
        if matches!(self.rule_status, RuleStatus::Pending { .. }) { sink.with_any_state() } else { sink }
    }

    pub(crate) fn has_rule(&self) -> bool {
        !matches!(self.rule_status, RuleStatus::Unnamed)
    }

    /// Returns the rule, or for a name the rule that it means unless a table of that name turns up.
    fn known_rule(&self) -> Option<&Rule> {
        match &self.rule_status {
            RuleStatus::Pending { known, .. } => known.as_ref(),
            _ => Some(&self.document.rule),
        }
    }

    /// Returns the number of states if the rule's cells fade, as under Generations.
    pub(crate) fn fading_states(&self) -> Option<u16> {
        let rule = self.known_rule()?;
        (rule.look().colouring == Colouring::Fading).then_some(rule.states())
    }

    /// Returns whether the caller has given a rule, which replaces the file's.
    pub(super) fn has_given_rule(&self) -> bool {
        self.options.rule.is_some() || self.options.rule_name.is_some()
    }

    pub(crate) fn set_rule(&mut self, line: &Line, spelling: &str) -> Result<(), FormatError> {
        if self.has_given_rule() || spelling.trim().is_empty() {
            return Ok(());
        }
        self.name_rule(spelling, Some(line))
    }

    fn name_rule(&mut self, spelling: &str, line: Option<&Line>) -> Result<(), FormatError> {
        self.spelling = spelling.into();
        if Rule::may_need_file(spelling) {
            let known = Rule::of_known_name(spelling);
            let typed_grid = spelling.split_once(':').map_or("", |(_, grid)| grid);
            let grid = known.as_ref().map_or(typed_grid.into(), |rule| rule.topology().to_string());
            // An invalid grid is ignored here, and is reported when the real rule is parsed.
            self.document.rule = format!("/2/256:{grid}").parse().unwrap_or_default();
            self.rule_status = RuleStatus::Pending { line: line.cloned(), known };
        } else {
            self.document.rule = spelling.parse::<Rule>().map_err(|error| rule_error(line, error))?;
            self.rule_status = RuleStatus::Known;
        }
        Ok(())
    }

    /// Settles the rule. Call this after reading everything that could contain its table.
    pub(crate) fn find_rule(&mut self, source: &RuleSource) -> Result<(), FormatError> {
        match std::mem::replace(&mut self.rule_status, RuleStatus::Known) {
            RuleStatus::Known => {
                let name = self.spelling.split(':').next().unwrap_or_default().trim();
                if source.has_text_of(name) {
                    let warning = format!("{name} is a rule string, so the table of that name is not used");
                    self.document.warnings.push(warning);
                }
                self.document.warnings.extend(self.document.rule.warnings(&self.spelling));
                return Ok(());
            }
            RuleStatus::Unnamed => self.guess_rule(),
            RuleStatus::Pending { line, .. } => {
                let rule = Rule::find(&self.spelling, source).map_err(|error| rule_error(line.as_ref(), error))?;
                self.document.warnings.extend(rule.warnings(&self.spelling));
                self.document.rule = rule;
            }
        }
        let Document { pattern, rule, .. } = &self.document;
        if !pattern.has_states_from(rule.states()) {
            return Ok(());
        }
        let state = pattern.states_from(rule.states()).cells().next().map_or(0, |(_, state)| state);
        Err(FormatError::unsupported(CellError::no_such_state(state.into(), rule)))
    }

    /// If the file names no rule and has states that the assumed rule lacks, chooses LifeHistory or LifeSuper.
    fn guess_rule(&mut self) {
        let cells = &self.document.pattern;
        let families = ["LifeHistory", "LifeSuper"].into_iter().filter_map(|name| name.parse::<Rule>().ok());
        let fitting =
            [self.document.rule.clone()].into_iter().chain(families).find(|rule| !cells.has_states_from(rule.states()));
        if let Some(rule) = fitting.filter(|rule| *rule != self.document.rule) {
            self.document.warnings.push(format!("the file names no rule, so its states are read as {rule}"));
            self.document.rule = rule;
        }
    }

    /// Counts text against the limit, and decodes it.
    fn text(&mut self, line: &Line, bytes: &[u8]) -> Result<String, FormatError> {
        self.text_bytes += bytes.len() + 1;
        if self.text_bytes > limits::TEXT_BYTES {
            return Err(line.error(format!("the comments are longer than {}", text::bytes(limits::TEXT_BYTES as u64))));
        }
        Ok(printable_text(bytes.strip_prefix(b" ").unwrap_or(bytes)))
    }

    pub(crate) fn comment(&mut self, line: &Line, bytes: &[u8]) -> Result<(), FormatError> {
        let comment = self.text(line, bytes)?;
        self.document.notes.comments.push(comment);
        Ok(())
    }

    /// Keeps a title or other text outside the pattern as a comment.
    pub(crate) fn prose(&mut self, line: &Line) -> Result<(), FormatError> {
        if line.content().is_empty() { Ok(()) } else { self.comment(line, line.content()) }
    }

    /// Takes a line that starts with `#` or `!` as the name, the author or a comment.
    pub(crate) fn note(&mut self, line: &Line) -> Result<(), FormatError> {
        let content = line.content();
        let field = |tags: [&[u8]; 2]| tags.iter().find_map(|tag| content.strip_prefix(*tag));
        let notes = &self.document.notes;
        if notes.name.is_none()
            && let Some(name) = field([b"#N ", b"!Name:"])
        {
            self.document.notes.name = Some(self.text(line, name.trim_ascii())?);
        } else if notes.author.is_none()
            && let Some(author) = field([b"#O ", b"!Author:"])
        {
            self.document.notes.author = Some(self.text(line, author.trim_ascii())?);
        } else {
            match content {
                b"#N" | b"#O" => {}
                [b'#', b'C' | b'c' | b'D' | b'N' | b'O', rest @ ..]
                    if matches!(rest.first(), None | Some(b' ' | b'\t')) =>
                {
                    self.comment(line, rest)?;
                }
                _ => self.comment(line, &content[1..])?,
            }
        }
        Ok(())
    }
}

fn rule_error(line: Option<&Line>, error: crate::RuleError) -> FormatError {
    line.map_or_else(|| FormatError::Unsupported(error.to_string()), |line| line.rule_error(&error))
}

/// Parses a position or a generation, which may be far beyond 64 bits.
pub(super) fn big_number(line: &Line, digits: &str) -> Result<BigInt, FormatError> {
    let trimmed = digits.trim();
    let number = if trimmed.len() < 320 { trimmed.replace(',', "").parse().ok() } else { None };
    number.ok_or_else(|| {
        line.error(format!("expected a whole number of at most 319 digits, not {}", text::quoted(digits)))
    })
}

/// Parses exactly two whole numbers, separated by spaces, a comma or a semicolon.
pub(super) fn number_pair(bytes: &[u8]) -> Option<(i64, i64)> {
    let mut numbers = std::str::from_utf8(bytes).ok()?.split([' ', '\t', ',', ';']).filter(|part| !part.is_empty());
    let mut next = || {
        numbers
            .next()
            .map(|part| part.parse::<i64>().ok().filter(|number| number.unsigned_abs() <= limits::EXTENT as u64))
    };
    match (next(), next(), next()) {
        (Some(x), Some(y), None) => x.zip(y),
        _ => None,
    }
}
