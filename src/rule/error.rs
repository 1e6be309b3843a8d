//! The errors from parsing a rule.

use crate::text;
use std::{fmt, ops};

/// Why a text is not a rule, and which part of it is at fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub struct RuleError {
    pub(super) text: String,
    pub(super) span: ops::Range<usize>,
    pub(super) cause: String,
}

impl RuleError {
    /// Splits the rule's text into what comes before the wrong part, the wrong part, and what comes after it.
    pub(crate) fn parts(&self) -> [&str; 3] {
        [&self.text[..self.span.start], &self.text[self.span.clone()], &self.text[self.span.end..]]
    }

    pub(crate) fn cause(&self) -> &str {
        &self.cause
    }
}

impl fmt::Display for RuleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "cannot use the rule {}", text::quoted(&self.text))?;
        if !self.span.is_empty() && self.span.len() < self.text.len() {
            let column = self.parts()[0].chars().count() + 1;
            write!(f, " at {} (character {column})", text::quoted(self.parts()[1]))?;
        }
        write!(f, ": {}", self.cause)
    }
}

/// A slice of the text being parsed, and what is wrong with it. The parser converts it to a [`RuleError`].
pub(crate) struct SpellingError<'a> {
    pub part: &'a str,
    pub cause: String,
}

impl<'a> SpellingError<'a> {
    pub(crate) fn new(part: &'a str, cause: impl fmt::Display) -> Self {
        Self { part, cause: cause.to_string() }
    }
}

pub(super) fn number<'a>(part: &'a str, what: &str, low: u32, high: u32) -> Result<u32, SpellingError<'a>> {
    let value = part.parse().ok().filter(|value| (low..=high).contains(value));
    value.ok_or_else(|| SpellingError::new(part, format!("{what} must be a number from {low} to {high}")))
}
