//! LifeViewer's `RLE` and `PASTE` commands, which stand in comments between `[[` and `]]`.
//!
//! A paste at generation 0 becomes cells. It then leaves the comments, or a saved file would paste it twice.

use super::error::FormatError;
use super::limits;
use super::reader::Reader;
use super::runs::Runs;
use crate::{Pattern, Point, Turn, text};
use hashbrown::HashMap;

const TURNS: [(&str, &[Turn]); 8] = [
    ("IDENTITY", &[]),
    ("FLIP", &[Turn::FlipX, Turn::FlipY]),
    ("FLIPX", &[Turn::FlipX]),
    ("FLIPY", &[Turn::FlipY]),
    ("SWAPXY", &[Turn::Transpose]),
    ("SWAPXYFLIP", &[Turn::Transpose, Turn::FlipX, Turn::FlipY]),
    ("RCW", &[Turn::Clockwise]),
    ("RCCW", &[Turn::Anticlockwise]),
];

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    /// The comment that it is in.
    line: usize,
}

/// The words of the scripts, without those in quotes.
fn words(comments: &[String]) -> Vec<Word<'_>> {
    let (mut words, mut is_in_script, mut is_in_quotes) = (Vec::new(), false, false);
    for (line, comment) in comments.iter().enumerate() {
        for text in comment.split_whitespace() {
            let quotes = text.matches('"').count() - text.matches("\\\"").count();
            match text {
                _ if is_in_script && (is_in_quotes || quotes > 0) => is_in_quotes ^= quotes % 2 == 1,
                "[[" | "]]" => is_in_script = text == "[[",
                _ => words.extend(is_in_script.then_some(Word { text, line })),
            }
        }
    }
    words
}

struct Script<'a, 'r> {
    reader: &'r Reader<'r>,
    words: &'a [Word<'a>],
    at: usize,
    named: HashMap<&'a str, Pattern>,
    /// Squares of 64x64 that have been read or placed.
    tiles: u64,
}

impl<'a> Script<'a, '_> {
    fn next_if<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        read(self.words.get(self.at)?.text).inspect(|_| self.at += 1)
    }

    fn number(&mut self) -> Option<i64> {
        self.next_if(|word| word.parse::<i32>().ok()).map(i64::from)
    }

    /// A name or run lengths, then perhaps a position and a turn. `None` for what only LifeViewer can make.
    fn cells(&mut self) -> Option<Pattern> {
        let first = self.next_if(Some)?;
        let cells = self.named.get(first).cloned().or_else(|| self.run_lengths(first))?;
        let position = self.number().and_then(|x| Some(Point::new(x, self.number()?))).unwrap_or_default();
        let turns =
            self.next_if(|word| TURNS.iter().find(|(name, _)| *name == word)).map_or(&[][..], |(_, turns)| turns);
        self.tiles += cells.tile_count();
        let is_affordable = self.tiles <= limits::PASTED_TILES;
        is_affordable.then(|| turns.iter().fold(cells, |cells, &turn| cells.turned(turn)).translated(&position))
    }

    /// They may go on over several words, up to a `!`.
    fn run_lengths(&mut self, first: &str) -> Option<Pattern> {
        let (mut runs, mut sink) = (Runs::default(), self.reader.sink().with_most_tiles(limits::PASTED_TILES));
        let mut is_closed = runs.feed(first.as_bytes(), &mut sink).ok()?.is_some();
        let goes_on = |word: &'a str| Some(word).filter(|word| word.contains(['$', '!']));
        while !is_closed && let Some(word) = self.next_if(goes_on) {
            is_closed = runs.feed(word.as_bytes(), &mut sink).ok()?.is_some();
        }
        runs.end(&mut sink).ok()?;
        Some(sink.finish())
    }
}

pub(super) fn paste(reader: &mut Reader) -> Result<(), FormatError> {
    let comments = &reader.document.notes.comments;
    if !comments.iter().any(|comment| comment.contains("PASTE")) {
        return Ok(());
    }
    let words = words(comments);
    let mut script = Script { reader, words: &words, at: 0, named: HashMap::new(), tiles: 0 };
    let (mut pattern, mut mode, mut is_at_start) = (reader.document.pattern.clone(), "OR", true);
    let (mut done, mut left) = (Vec::new(), 0_u32);
    while let Some(command) = script.next_if(Some) {
        if reader.options.progress.is_cancelled() {
            return Err(FormatError::Cancelled);
        }
        let start = script.at - 1;
        match command {
            "RLE" => {
                let (name, cells) = (script.next_if(Some), script.cells());
                script.named.extend(name.zip(cells));
            }
            "PASTEMODE" => mode = script.next_if(Some).unwrap_or(mode),
            "PASTET" => is_at_start = script.number() == Some(0) && script.number().is_none(),
            "PASTE" => {
                let cells = script.cells().filter(|_| is_at_start).map(|cells| cells.translated(&reader.corner));
                match cells.and_then(|cells| pasted(&pattern, &cells, mode)) {
                    Some(result) => {
                        pattern = result;
                        done.extend(&words[start..script.at]);
                    }
                    None => left += 1,
                }
            }
            _ => {}
        }
    }
    let comments = without(comments, &done);
    drop(script);
    let document = &mut reader.document;
    (document.pattern, document.notes.comments) = (pattern, comments);
    if left > 0 {
        let pastes = text::counted(left, "LifeViewer PASTE command");
        document.warnings.push(format!("did not carry out {pastes}: only plain ones at generation 0 place cells"));
    }
    Ok(())
}

fn pasted(pattern: &Pattern, cells: &Pattern, mode: &str) -> Option<Pattern> {
    match (mode, cells.bounds()) {
        ("OR" | "7", _) | (_, None) => Some(pattern.overlaid(cells)),
        ("XOR" | "6", _) => Some(pattern.without(cells).overlaid(&cells.without(pattern))),
        ("COPY" | "X" | "3", Some(frame)) => Some(pattern.without(&Pattern::solid(&frame)).overlaid(cells)),
        _ => None,
    }
}

/// `words` are in order. A comment that held nothing else goes too.
fn without(comments: &[String], mut words: &[Word]) -> Vec<String> {
    let mut kept = Vec::new();
    for (line, comment) in comments.iter().enumerate() {
        let (own, later) = words.split_at(words.partition_point(|word| word.line == line));
        words = later;
        let is_done = |text: &&str| own.binary_search_by_key(&text.as_ptr(), |word| word.text.as_ptr()).is_ok();
        let rest: Vec<&str> = comment.split_whitespace().filter(|text| !is_done(text)).collect();
        match rest[..] {
            _ if own.is_empty() => kept.push(comment.clone()),
            [] | ["[[", "]]"] => {}
            _ => kept.push(rest.join(" ")),
        }
    }
    kept
}
