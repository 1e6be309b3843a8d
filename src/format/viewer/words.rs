//! The words of a script, and text in quotes.

use crate::text;

/// Invisible. LifeViewer has no escapes, so this is what keeps a character in a text from acting as a delimiter.
pub(crate) const JOINER: char = '\u{2060}';
/// Well within a line of a file.
const LONGEST_TEXT: usize = 400;

#[derive(Clone, Copy)]
pub(super) struct Word<'a> {
    pub text: &'a str,
    /// The comment that it is in.
    pub line: usize,
    pub is_quoted: bool,
    /// Whether it is the last word of a text in quotes.
    pub closes: bool,
}

/// A text begins with a word that begins with a quote, and ends with one that ends with a quote.
pub(super) fn words(comments: &[String]) -> Vec<Word<'_>> {
    let (mut words, mut is_in_script, mut is_in_quotes) = (Vec::new(), false, false);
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

/// So that it is only ever text, whatever it holds.
pub(super) fn quote(plain: &str) -> String {
    let mut quoted = String::from('"');
    for character in plain.trim().chars().filter(|&character| character != JOINER).take(LONGEST_TEXT) {
        match character {
            '\n' => quoted += "\\n",
            '#' => quoted += "##",
            '"' | '[' | ']' | '\\' => quoted.extend([character, JOINER]),
            _ if character.is_whitespace() || text::printable(&character.to_string()) == " " => {
                quoted.extend(quoted.ends_with(' ').then_some(JOINER).into_iter().chain([' ']));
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

/// With some words replaced, in order; an empty replacement removes one. A comment that held nothing else goes too.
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
