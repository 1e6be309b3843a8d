//! MCell, the file format of Mirek's Cellebration.

use super::error::FormatError;
use super::lines::{Line, printable_text};
use super::reader::Reader;
use super::rle;
use super::runs::Runs;
use crate::{Pattern, text};

#[derive(Default)]
struct RuleFields {
    game: Option<(Line, String)>,
    rule: Option<(Line, String)>,
    /// The rule as Golly spells it. If present, it replaces both `game` and `rule`.
    golly: Option<(Line, String)>,
    board: Option<String>,
    wraps: bool,
}

impl RuleFields {
    /// Returns the rule without its grid, and the line to blame if it is wrong.
    fn spelling<'a>(&'a self, current: &'a Line) -> Result<(&'a Line, String), FormatError> {
        if let Some((line, rule)) = &self.golly {
            return Ok((line, rule.clone()));
        }
        let (line, rule) = self.rule.as_ref().map_or((current, "23/3"), |(line, rule)| (line, rule));
        let Some((game_line, game)) = &self.game else {
            return Ok((line, rule.into()));
        };
        match game.to_lowercase().as_str() {
            "life" | "generations" | "larger than life" => Ok((line, rule.into())),
            "vote for life" => Ok((
                line,
                vote_rule(rule).ok_or_else(|| line.rule_error("a Vote for Life rule must be a list of digits"))?,
            )),
            _ => Err(game_line.rule_error(format!("MCell's rule family {} is not supported", text::quoted(game)))),
        }
    }

    fn apply(&self, reader: &mut Reader, current: &Line) -> Result<(), FormatError> {
        let (line, mut spelling) = self.spelling(current)?;
        if !spelling.contains(':')
            && let Some(board) = &self.board
        {
            let boundary = if self.wraps { 'T' } else { 'P' };
            spelling += &format!(":{boundary}{board}");
        }
        reader.set_rule(line, &spelling)
    }
}

/// Converts a Vote for Life rule to B/S notation. `totals` lists the counts, over all nine cells, that give a live
/// cell.
fn vote_rule(totals: &str) -> Option<String> {
    let totals: Vec<u32> = totals.chars().map(|digit| digit.to_digit(10)).collect::<Option<_>>()?;
    let counts = |own: u32| {
        (0..=8).filter(|count| totals.contains(&(count + own))).map(|count| count.to_string()).collect::<String>()
    };
    Some(format!("B{}/S{}", counts(0), counts(1)))
}

pub(super) fn read(reader: &mut Reader) -> Result<Pattern, FormatError> {
    let mut fields = RuleFields::default();
    let mut runs = Runs::mcell();
    let mut sink = None;
    let mut last = Line::default();
    while let Some(line) = reader.lines.next_line()? {
        let content = printable_text(line.content());
        let (key, value) = content.split_once(' ').map_or((&*content, ""), |(key, value)| (key, value.trim()));
        match key {
            "#GAME" => fields.game = Some((line.clone(), value.into())),
            "#GOLLY" => fields.golly = Some((line.clone(), value.into())),
            "#RULE" => fields.rule = Some((line.clone(), value.into())),
            "#BOARD" => fields.board = Some(value.into()),
            "#WRAP" => fields.wraps = value != "0",
            "#D" | "#N" => reader.note(&line)?,
            "#L" => {
                if sink.is_none() {
                    fields.apply(reader, &line)?;
                }
                let cells = value.trim_end_matches("[/code]").as_bytes();
                runs.feed(cells, sink.get_or_insert_with(|| reader.sink())).map_err(|cause| line.error(cause))?;
                last = line;
            }
            _ if key.starts_with('#') => {}
            _ => reader.prose(&line)?,
        }
    }
    fields.apply(reader, &last)?;
    let Some(mut sink) = sink else { return Ok(Pattern::default()) };
    runs.end(&mut sink).map_err(|cause| last.error(cause))?;
    let pattern = sink.finish();
    let bounds = pattern.bounds();
    let size = bounds.as_ref().and_then(|bounds| bounds.end.relative_to(&Default::default())).unwrap_or_default();
    Ok(pattern.translated(&rle::placement(size, bounds, reader.document.rule.topology())))
}
