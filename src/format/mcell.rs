//! MCell, the file format of Mirek's Cellebration.

use super::error::FormatError;
use super::lines::{Line, printable_text};
use super::reader::Reader;
use super::rle;
use super::runs::Runs;
use crate::topology::Topology;
use crate::{Pattern, Point, Rect, text};

/// MCell spreads a long rule over several lines. No rule is longer than this many bytes in all.
const MAX_RULE_BYTES: usize = 16_384;

/// A family of rules, as far as it changes how a file is read.
#[derive(Clone, Copy, PartialEq)]
enum Game {
    /// The rule is spelled as in Golly.
    Plain,
    Vote,
    /// Weighted Life, General binary and Cyclic CA, whose spellings need no prefix.
    Unprefixed,
    WeightedGenerations,
    RulesTable,
    NeumannBinary,
    OneDimensional,
    Margolus,
}

impl Game {
    fn named(name: &str) -> Option<Self> {
        Some(match name.to_lowercase().as_str() {
            "life" | "generations" | "larger than life" => Self::Plain,
            "vote for life" => Self::Vote,
            "weighted life" | "general binary" | "cyclic ca" => Self::Unprefixed,
            "weighted generations" => Self::WeightedGenerations,
            "rules table" => Self::RulesTable,
            "neumann binary" => Self::NeumannBinary,
            "1-d binary" | "1-d totalistic" => Self::OneDimensional,
            "margolus" => Self::Margolus,
            _ => return None,
        })
    }

    /// Returns Lifeloom's spelling of a rule, or `None` if it is not a Vote for Life rule but should be.
    fn spelling(self, rule: &str) -> Option<String> {
        Some(match self {
            Self::Plain | Self::Unprefixed | Self::Margolus => rule.into(),
            Self::Vote => vote_rule(rule)?,
            Self::WeightedGenerations => format!("WeightedGen,{}", rule.trim_start_matches("WeightedGen,")),
            Self::RulesTable => format!("RulesTable,{rule}"),
            Self::NeumannBinary => format!("NeumannBinary,{rule}"),
            Self::OneDimensional => format!("1D,{rule}"),
        })
    }

    /// Whether the cells may have higher states than the rule. MCell uses those for a cell's age and for walls,
    /// and leaves out the last rows of a Rules table if they are all 0.
    fn allows_higher_states(self) -> bool {
        !matches!(self, Self::Plain | Self::Vote)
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

/// Returns the zeros that a Rules table needs to have a row for each state of the cells.
fn missing_entries(table: &str, cells: &Pattern) -> String {
    const SWITCHES: usize = 3;
    const ROW_LENGTH: usize = 10;
    let highest_state = (1..256).take_while(|&state| cells.has_states_from(state)).count();
    let needed = SWITCHES + highest_state * ROW_LENGTH + 1;
    let given = table.split(',').count();
    if given < SWITCHES { String::new() } else { ",0".repeat(needed.saturating_sub(given)) }
}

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
    fn game(&self) -> Result<Game, FormatError> {
        let Some((line, name)) = self.game.as_ref().filter(|_| self.golly.is_none()) else { return Ok(Game::Plain) };
        Game::named(name)
            .ok_or_else(|| line.rule_error(format!("MCell's rule family {} is not supported", text::quoted(name))))
    }

    /// Sets the document's rule. Returns the family by which the cells are to be read.
    fn apply(&self, reader: &mut Reader, current: &Line, cells: &Pattern) -> Result<Game, FormatError> {
        let game = self.game()?;
        let given = self.golly.as_ref().or(self.rule.as_ref());
        let (line, rule) = given.map_or((current, "23/3"), |(line, rule)| (line, rule));
        let mut spelling =
            game.spelling(rule).ok_or_else(|| line.rule_error("a Vote for Life rule must be a list of digits"))?;
        if game == Game::Margolus && cells.has_states_from(2) {
            spelling += "Walls";
        }
        if game == Game::RulesTable {
            spelling += &missing_entries(rule, cells);
        }
        if !spelling.contains(':')
            && let Some(board) = &self.board
        {
            // Under a Neumann binary rule, MCell gives a cell at the edge its own state as the missing neighbour.
            let without_wrapping = if game == Game::NeumannBinary { 'M' } else { 'P' };
            let boundary = if self.wraps { 'T' } else { without_wrapping };
            spelling += &format!(":{boundary}{board}");
        }
        reader.set_rule(line, &spelling)?;
        Ok(if reader.has_given_rule() { Game::Plain } else { game })
    }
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
            "#RULE" => {
                let (_, rule) = fields.rule.get_or_insert_with(|| (line.clone(), String::new()));
                *rule += value;
                if rule.len() > MAX_RULE_BYTES {
                    return Err(line.rule_error(format!("the rule is longer than {MAX_RULE_BYTES} characters")));
                }
            }
            "#BOARD" => fields.board = Some(value.into()),
            "#WRAP" => fields.wraps = value != "0",
            "#DIV" if value.eq_ignore_ascii_case("#SYSTEM,act=1") => {
                reader.document.warnings.push("MCell's diversities, which add or remove cells, are not applied".into());
            }
            "#D" | "#N" => reader.note(&line)?,
            "#L" => {
                let sink = match &mut sink {
                    Some(sink) => sink,
                    None if fields.apply(reader, &line, &Pattern::default())?.allows_higher_states() => {
                        sink.insert(reader.sink().with_any_state())
                    }
                    None => sink.insert(reader.sink()),
                };
                runs.feed(value.trim_end_matches("[/code]").as_bytes(), sink).map_err(|cause| line.error(cause))?;
                last = line;
            }
            _ if key.starts_with('#') => {}
            _ => reader.prose(&line)?,
        }
    }
    let mut pattern = Pattern::default();
    if let Some(mut sink) = sink {
        runs.end(&mut sink).map_err(|cause| last.error(cause))?;
        pattern = sink.finish();
    }
    let game = fields.apply(reader, &last, &pattern)?;
    Ok(placed(&pattern, game, reader.document.rule.states(), reader.document.rule.topology()))
}

/// Puts the cells in their place on the grid, and gives them the rule's states.
fn placed(pattern: &Pattern, game: Game, states: u16, grid: Topology) -> Pattern {
    let bounds = pattern.bounds();
    let size = bounds.as_ref().and_then(|bounds| bounds.end.relative_to(&Point::default())).unwrap_or_default();
    let mut corner = rle::placement(size, bounds, grid);
    if game == Game::Margolus && grid.is_bounded() {
        // The blocks make the exact place matter, and MCell rounds the other way than Golly.
        let margin = |side: u32, length: i64| (i64::from(side) - length).max(0) / 2;
        corner = grid.corner().offset(margin(grid.width, size.0), margin(grid.height, size.1));
    }
    match game {
        Game::OneDimensional => as_rows(pattern, size.0, (states / 2) as u8, corner, grid),
        _ if game.allows_higher_states() => {
            pattern.map_states(|state| u16::from(state).min(states - 1) as u8).translated(&corner)
        }
        _ => pattern.translated(&corner),
    }
}

/// Puts the cells at the top of the grid, and marks their first row as the newest one across the grid's whole width.
fn as_rows(pattern: &Pattern, width: i64, row_states: u8, corner: Point, grid: Topology) -> Pattern {
    let corner = Point { y: grid.corner().y, ..corner };
    let cells = pattern.map_states(|state| state.min(row_states - 1)).translated(&corner);
    let first_row = Pattern::solid(&match grid.width {
        0 => Rect::sized(corner, width.max(1), 1),
        _ => Rect::sized(grid.corner(), grid.width, 1),
    });
    let earlier = cells.without(&first_row).map_states(|state| state.saturating_add(row_states));
    first_row.map_states(|_| row_states).overlaid(&cells.within(&first_row)).overlaid(&earlier)
}
