//! Reads a Lua script's source to see whether it needs Golly's overlay, so that it can be refused before it changes a
//! world.

/// These modules of Golly's draw everything on the overlay.
const OVERLAY_MODULES: [&str; 2] = ["oplus", "gplus.NewCA"];

#[derive(Clone, Copy, PartialEq)]
enum Token<'a> {
    Word(&'a str),
    Text(&'a str),
    Symbol(char),
}

/// If `text` begins with a long bracket such as `[==[`, returns what it encloses and what follows it.
fn long_string(text: &str) -> Option<(&str, &str)> {
    let after_bracket = text.strip_prefix('[')?;
    let level = after_bracket.len() - after_bracket.trim_start_matches('=').len();
    let body = after_bracket[level..].strip_prefix('[')?;
    Some(body.split_once(&format!("]{}]", "=".repeat(level))).unwrap_or((body, "")))
}

/// Returns the text up to the closing `quote`, and what follows that.
fn short_string(body: &str, quote: char) -> (&str, &str) {
    let mut is_escaped = false;
    let closes = |c: char| {
        let was_escaped = is_escaped;
        is_escaped = c == '\\' && !was_escaped;
        c == quote && !was_escaped
    };
    body.split_once(closes).unwrap_or((body, ""))
}

/// Returns the tokens, each with the number of bytes from its start to the end of the source. Comments and opening
/// parentheses are left out, so `f("x")` begins like `f "x"`.
fn tokens(mut rest: &str) -> impl Iterator<Item = (Token<'_>, usize)> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '(');
        while let Some(comment) = rest.strip_prefix("--") {
            let (_, after) = long_string(comment).or_else(|| comment.split_once('\n'))?;
            rest = after.trim_start_matches(|c: char| c.is_whitespace() || c == '(');
        }
        let first = rest.chars().next()?;
        let (token, after) = if let Some((text, after)) = long_string(rest) {
            (Token::Text(text), after)
        } else if matches!(first, '"' | '\'') {
            let (text, after) = short_string(&rest[1..], first);
            (Token::Text(text), after)
        } else if is_in_word(first) {
            let (word, after) = rest.split_at(rest.find(|c| !is_in_word(c)).unwrap_or(rest.len()));
            (Token::Word(word), after)
        } else {
            (Token::Symbol(first), &rest[first.len_utf8()..])
        };
        Some((token, std::mem::replace(&mut rest, after).len()))
    })
}

/// Returns the first line that creates the overlay or requires a module that does. A call through `pcall` does not
/// count, because such a script may work without the overlay.
pub(super) fn first_use(source: &str) -> Option<usize> {
    use Token::{Symbol, Text, Word};
    let mut names = std::collections::HashSet::from(["overlay"]);
    let mut recent = [Symbol(';'); 5];
    for (token, bytes_to_end) in tokens(source) {
        recent.rotate_left(1);
        recent[4] = token;
        let needs_overlay = match recent {
            [Word(alias), Symbol('='), Word(_), Symbol('.'), Word("overlay")] => {
                names.insert(alias);
                false
            }
            [.., Word("require"), Text(module)] => OVERLAY_MODULES.contains(&module),
            [.., Word(function), Text(command)] => names.contains(function) && command.starts_with("create "),
            _ => false,
        };
        if needs_overlay {
            return Some(1 + source[..source.len() - bytes_to_end].matches('\n').count());
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_code_that_creates_the_overlay_counts() {
        for (source, line) in [
            ("g.new('')\ng.overlay('create 1 1')", Some(2)),
            ("local ov = g.overlay\n-- é\nfunction f() ov(\"create \"..size) end", Some(3)),
            ("local op = require \"oplus\"", Some(1)),
            ("local ov = g.overlay -- ov('create 1 1')", None),
            ("--[==[\ng.overlay('create 1 1') ]] ]==] s = [[require 'oplus']]", None),
            ("g.note('it\\'s g.overlay(\"create 1 1\")') g.show('create a soup')", None),
            ("if pcall(g.overlay, 'create 1 1') then end", None),
        ] {
            assert_eq!(first_use(source), line, "{source}");
        }
    }
}
