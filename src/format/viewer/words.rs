//! Splits LifeViewer's commands into words, and quotes and unquotes text.

use crate::text;

/// The invisible word joiner. LifeViewer has no escapes, so we put this after a character that would end the text.
pub(crate) const JOINER: char = '\u{2060}';
/// Text is cut to this many characters, so that its command fits on one line of a file.
const MAX_TEXT_LENGTH: usize = 400;

#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    /// The index of the comment that contains the word.
    pub line: usize,
    pub is_quoted: bool,
    /// Whether it is the last word of a text in quotes.
    pub closes: bool,
}

/// Returns the words between `[[` and `]]`. Quoted text runs from a word that begins with a quote to one that ends with
/// a quote.
pub(super) fn words(comments: &[String]) -> Vec<Word<'_>> {
    let mut words = Vec::new();
    let mut is_in_script = false;
    let mut is_in_quotes = false;
    for (line, comment) in comments.iter().enumerate() {
        for text in comment.split_whitespace() {
            if is_in_script && (is_in_quotes || text.starts_with('"')) {
                let closes = text.ends_with('"') && !text.ends_with("\\\"") && (is_in_quotes || text.len() > 1);
                words.push(Word { text, line, is_quoted: true, closes });
                is_in_quotes = !closes;
            } else if matches!(text, "[[" | "]]") {
                is_in_script = text == "[[";
            } else if is_in_script {
                words.push(Word { text, line, is_quoted: false, closes: false });
            }
        }
    }
    words
}

/// Quotes text so that no part of it can be read as a command.
pub(super) fn quote(plain: &str) -> String {
    let mut quoted = String::from('"');
    for character in plain.trim().chars().filter(|&character| character != JOINER).take(MAX_TEXT_LENGTH) {
        match character {
            '\n' => quoted += "\\n",
            '#' => quoted += "##",
            '"' | '[' | ']' | '\\' => quoted.extend([character, JOINER]),
            _ if character.is_whitespace() || text::printable(&character.to_string()) == " " => {
                // The joiner keeps a run of spaces from being read as one.
                if quoted.ends_with(' ') {
                    quoted.push(JOINER);
                }
                quoted.push(' ');
            }
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}

pub(super) fn unquote(words: &[Word]) -> String {
    let joined = words.iter().map(|word| word.text).collect::<Vec<_>>().join(" ");
    let inner = joined.strip_prefix('"').unwrap_or(&joined);
    let inner = inner.strip_suffix('"').unwrap_or(inner);
    inner.replace("\\n", "\n").replace("##", "#").replace(JOINER, "")
}

/// Returns the comments with some words replaced. `changes` must be in the order of the words. An empty replacement
/// removes its word, and a comment with no words left is removed too.
pub(super) fn replaced(comments: &[String], mut changes: &[(Word, String)]) -> Vec<String> {
    let mut kept = Vec::new();
    for (line, comment) in comments.iter().enumerate() {
        let (own, later) = changes.split_at(changes.partition_point(|(word, _)| word.line == line));
        changes = later;
        let new_texts = comment.split_whitespace().map(|text| {
            own.binary_search_by_key(&text.as_ptr(), |(word, _)| word.text.as_ptr()).map_or(text, |index| &own[index].1)
        });
        let rest: Vec<&str> = new_texts.filter(|text| !text.is_empty()).collect();
        match rest[..] {
            _ if own.is_empty() => kept.push(comment.clone()),
            [] | ["[[", "]]"] => {}
            _ => kept.push(rest.join(" ")),
        }
    }
    kept
}
