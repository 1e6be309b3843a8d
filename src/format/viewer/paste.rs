//! LifeViewer's `RLE` and `PASTE` commands.
//!
//! A paste at generation 0 becomes cells. Its command is then removed, because a saved file would otherwise paste
//! twice.

use super::evolution;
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

struct PasteParser<'a, 'r> {
    reader: &'r Reader<'r>,
    words: &'a [Word<'a>],
    at: usize,
    named: HashMap<&'a str, Pattern>,
    /// The number of 64x64 tiles that have been read or placed so far.
    tiles: u64,
    evolution_work_left: u64,
}

impl<'a> PasteParser<'a, '_> {
    fn next_if<T>(&mut self, read: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
        read(self.words.get(self.at)?.text).inspect(|_| self.at += 1)
    }

    fn number(&mut self) -> Option<i64> {
        self.next_if(|word| word.parse::<i32>().ok()).map(i64::from)
    }

    /// Reads a name or RLE cells, with an optional count of generations, position and transform. Returns `None` for
    /// anything else, or once there are too many cells.
    fn cells(&mut self) -> Option<Pattern> {
        let (first, _) = evolution::split_count(self.next_if(Some)?)?;
        let cells = self.named.get(first).cloned().or_else(|| self.run_lengths(first))?;
        let (_, generations) = evolution::split_count(self.words[self.at - 1].text)?;
        let position = self.number().and_then(|x| Some(Point::new(x, self.number()?))).unwrap_or_default();
        let turns =
            self.next_if(|word| TURNS.iter().find(|(name, _)| *name == word)).map_or(&[][..], |(_, turns)| turns);
        self.tiles += cells.tile_count();
        if self.tiles > limits::PASTED_TILES {
            return None;
        }
        let placed = turns.iter().fold(cells, |cells, &turn| cells.turned(turn)).translated(&position);
        if generations == 0 {
            return Some(placed);
        }
        evolution::evolved(&placed, &self.reader.document.rule, generations, &mut self.evolution_work_left)
    }

    /// Reads RLE cells, which may continue over several words up to a `!`.
    fn run_lengths(&mut self, first: &str) -> Option<Pattern> {
        let mut runs = Runs::default();
        let mut sink = self.reader.sink().with_max_tiles(limits::PASTED_TILES);
        let mut is_closed = runs.feed(first.as_bytes(), &mut sink).ok()?.is_some();
        let continues = |word: &'a str| Some(word).filter(|word| word.contains(['$', '!']));
        while !is_closed && let Some(word) = self.next_if(continues) {
            let (cells, _) = evolution::split_count(word)?;
            is_closed = runs.feed(cells.as_bytes(), &mut sink).ok()?.is_some();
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
    let mut parser = PasteParser {
        reader,
        words: &words,
        at: 0,
        named: HashMap::new(),
        tiles: 0,
        evolution_work_left: limits::PASTE_EVOLUTION_WORK,
    };
    let mut pattern = reader.document.pattern.clone();
    let mut mode = "OR";
    let mut is_at_start = true;
    let mut done = Vec::new();
    let mut skipped = 0_u32;
    while let Some(command) = parser.next_if(Some) {
        if reader.options.progress.is_cancelled() {
            return Err(FormatError::Cancelled);
        }
        let start = parser.at - 1;
        match command {
            "RLE" => {
                let name = parser.next_if(Some);
                let cells = parser.cells();
                parser.named.extend(name.zip(cells));
            }
            "PASTEMODE" => mode = parser.next_if(Some).unwrap_or(mode),
            "PASTET" => is_at_start = parser.number() == Some(0) && parser.number().is_none(),
            "PASTE" => {
                let corner = reader.corner.clone().unwrap_or_default();
                if let Some(cells) = parser.cells()
                    && is_at_start
                    && let Some(result) = pasted(&pattern, &cells.translated(&corner), mode)
                {
                    pattern = result;
                    done.extend(words[start..parser.at].iter().map(|&word| (word, String::new())));
                } else {
                    skipped += 1;
                }
            }
            _ => {}
        }
    }
    let comments = replaced(comments, &done);
    drop(parser);
    let document = &mut reader.document;
    document.pattern = pattern;
    document.notes.comments = comments;
    if skipped > 0 {
        let pastes = text::counted(skipped, "LifeViewer PASTE command");
        document.warnings.push(format!("skipped {pastes}: only simple pastes at generation 0 are supported"));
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
