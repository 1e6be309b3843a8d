//! Files of Mirek's Cellebration.

use super::error::FormatError;
use super::lines::{Line, decoded};
use super::reader::Reader;
use super::rle;
use super::runs::Runs;
use crate::{Pattern, text};

#[derive(Default)]
struct Settings {
    rule: Option<(Line, String)>,
    board: Option<String>,
    wraps: Option<bool>,
}

impl Settings {
    fn apply(&self, reader: &mut Reader, here: &Line) -> Result<(), FormatError> {
        let (line, rule) = self.rule.as_ref().map_or((here, "23/3"), |(line, rule)| (line, rule));
        match (&self.board, self.wraps) {
            (Some(board), Some(wraps)) => {
                reader.set_rule(line, &format!("{rule}:{}{board}", if wraps { 'T' } else { 'P' }))
            }
            _ => reader.set_rule(line, rule),
        }
    }
}

pub(super) fn read(reader: &mut Reader) -> Result<Pattern, FormatError> {
    let mut settings = Settings::default();
    let (mut runs, mut sink) = (Runs::mcell(), None);
    let mut last = Line::default();
    while let Some(line) = reader.lines.next_line()? {
        let content = decoded(line.content());
        let (key, value) = content.split_once(' ').map_or((&*content, ""), |(key, value)| (key, value.trim()));
        match key {
            "#GAME" if !["life", "generations", "larger than life"].contains(&&*value.to_lowercase()) => {
                return Err(line.error(format!("MCell's rule family {} is not supported", text::quoted(value))));
            }
            "#RULE" => settings.rule = Some((line.clone(), value.into())),
            "#BOARD" => settings.board = Some(value.into()),
            "#WRAP" => settings.wraps = Some(value != "0"),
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
