//! Files of Mirek's Cellebration.

use super::error::FormatError;
use super::lines::{Line, decoded};
use super::reader::Reader;
use super::rle;
use super::runs::Runs;
use crate::{Pattern, text};

#[derive(Default)]
struct Settings {
    game: Option<(Line, String)>,
    rule: Option<(Line, String)>,
    /// Golly's spelling, which takes the place of both.
    golly: Option<(Line, String)>,
    board: Option<String>,
    wraps: bool,
}

impl Settings {
    fn law<'a>(&'a self, here: &'a Line) -> Result<(&'a Line, String), FormatError> {
        let (line, rule) =
            self.golly.as_ref().or(self.rule.as_ref()).map_or((here, "23/3"), |(line, rule)| (line, rule));
        let Some((game_line, game)) = self.game.as_ref().filter(|_| self.golly.is_none()) else {
            return Ok((line, rule.into()));
        };
        match game.to_lowercase().as_str() {
            "life" | "generations" | "larger than life" => Ok((line, rule.into())),
            "vote for life" => Ok((line, votes(rule).ok_or_else(|| line.rule_error("a vote is a list of digits"))?)),
            _ => Err(game_line.rule_error(format!("MCell's rule family {} is not supported", text::quoted(game)))),
        }
    }

    fn apply(&self, reader: &mut Reader, here: &Line) -> Result<(), FormatError> {
        let (line, law) = self.law(here)?;
        match self.board.as_ref().filter(|_| !law.contains(':')) {
            Some(board) => reader.set_rule(line, &format!("{law}:{}{board}", if self.wraps { 'T' } else { 'P' })),
            None => reader.set_rule(line, &law),
        }
    }
}

/// The totals, among all nine cells, that give a live one.
fn votes(totals: &str) -> Option<String> {
    let totals: Vec<u32> = totals.chars().map(|digit| digit.to_digit(10)).collect::<Option<_>>()?;
    let counts = |own: u32| {
        (0..=8).filter(|count| totals.contains(&(count + own))).map(|count| count.to_string()).collect::<String>()
    };
    Some(format!("B{}/S{}", counts(0), counts(1)))
}

pub(super) fn read(reader: &mut Reader) -> Result<Pattern, FormatError> {
    let mut settings = Settings::default();
    let (mut runs, mut sink) = (Runs::mcell(), None);
    let mut last = Line::default();
    while let Some(line) = reader.lines.next_line()? {
        let content = decoded(line.content());
        let (key, value) = content.split_once(' ').map_or((&*content, ""), |(key, value)| (key, value.trim()));
        match key {
            "#GAME" => settings.game = Some((line.clone(), value.into())),
            "#GOLLY" => settings.golly = Some((line.clone(), value.into())),
            "#RULE" => settings.rule = Some((line.clone(), value.into())),
            "#BOARD" => settings.board = Some(value.into()),
            "#WRAP" => settings.wraps = value != "0",
            "#D" | "#N" => reader.note(&line)?,
            "#L" => {
                if sink.is_none() {
                    settings.apply(reader, &line)?;
                }
                let cells = value.trim_end_matches("[/code]").as_bytes();
                runs.feed(cells, sink.get_or_insert_with(|| reader.sink())).map_err(|cause| line.error(cause))?;
                last = line;
            }
            _ if key.starts_with('#') => {}
            _ => reader.prose(&line)?,
        }
    }
    settings.apply(reader, &last)?;
    let Some(mut sink) = sink else { return Ok(Pattern::default()) };
    runs.end(&mut sink).map_err(|cause| last.error(cause))?;
    let pattern = sink.finish();
    let bounds = pattern.bounds();
    let size = bounds.as_ref().and_then(|bounds| bounds.end.relative_to(&Default::default())).unwrap_or_default();
    Ok(pattern.translated(&rle::placement(size, bounds, reader.document.rule.topology())))
}
