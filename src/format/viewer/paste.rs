//! LifeViewer's `RLE` and `PASTE` commands.
//!
//! A paste at generation 0 becomes cells. It then leaves the comments, or a saved file would paste it twice.

use super::words::{Word, replaced, words};
use crate::format::error::FormatError;
use crate::format::limits;
use crate::format::reader::Reader;
use crate::format::runs::Runs;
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

pub(in crate::format) fn paste(reader: &mut Reader) -> Result<(), FormatError> {
    let comments = &reader.document.notes.comments;
    if !comments.iter().any(|comment| comment.contains("PASTE")) {
        return Ok(());
    }
    let words: Vec<Word> = words(comments).into_iter().filter(|word| !word.is_quoted).collect();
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
                let cells = script
                    .cells()
                    .filter(|_| is_at_start)
                    .map(|cells| cells.translated(&reader.corner.clone().unwrap_or_default()));
                match cells.and_then(|cells| pasted(&pattern, &cells, mode)) {
                    Some(result) => {
                        pattern = result;
                        done.extend(words[start..script.at].iter().map(|&word| (word, String::new())));
                    }
                    None => left += 1,
                }
            }
            _ => {}
        }
    }
    let comments = replaced(comments, &done);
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
