//! Golly's cell lists. A list of even length has x and y for each cell. A list of odd length has x, y and a state for
//! each cell, and ends with an extra 0 if that is needed to make its length odd.

use super::memory;
use super::value::{Arguments, Interruption, Result, Value, check_position, script_error};
use crate::pattern::{Cell, PatternBuilder, Tile};
use crate::{Options, Pattern, Point};
use std::convert::Infallible;

/// The longest list, however much memory there is.
const MAX_CELLS: usize = 50_000_000;

#[derive(Default)]
pub(super) struct CellList {
    pub cells: Vec<Cell>,
    pub has_states: bool,
}

fn too_many() -> Interruption {
    script_error(format!("a list holds at most {} cells", crate::text::grouped(MAX_CELLS)))
}

/// Returns the population of a pattern whose cells can be listed.
pub(super) fn listable_population(pattern: &Pattern) -> Result<usize> {
    let population = usize::try_from(pattern.population()).ok().filter(|&cells| cells <= MAX_CELLS);
    let population = population.ok_or_else(too_many)?;
    if let Some(bounds) = pattern.bounds() {
        let area = bounds.relative_to(&Point::default()).ok_or_else(|| script_error("a coordinate is beyond 2^60"))?;
        check_position(area.left, area.top).and(check_position(area.right, area.bottom))?;
    }
    Ok(population)
}

/// Visits the cells row by row, with their positions relative to `anchor`.
pub(super) fn for_each_cell(pattern: &Pattern, anchor: &Point, mut visit: impl FnMut(Cell)) {
    let Ok(()) = crate::format::for_each_run::<Infallible>(pattern, anchor, |left, y, length, state| {
        for x in left..left + length {
            visit((x, y, state));
        }
        Ok(())
    });
}

impl CellList {
    pub(super) fn of_numbers(numbers: &[i64], options: &Options) -> Result<Self> {
        let has_states = numbers.len() % 2 == 1;
        let count = numbers.len() / (2 + usize::from(has_states));
        memory::reserve(options, "the cell list", (size_of_val(numbers) + count * size_of::<Cell>()) as u64)?;
        let cell = |numbers: &[i64]| -> Result<Cell> {
            let state = numbers.get(2).map_or(Ok(1), |&state| u8::try_from(state));
            let (x, y) = check_position(numbers[0], numbers[1])?;
            Ok((x, y, state.map_err(|_| script_error("a state must be from 0 to 255"))?))
        };
        let mut cells = Vec::with_capacity(count);
        for numbers in numbers.chunks_exact(2 + usize::from(has_states)) {
            cells.push(cell(numbers)?);
        }
        Ok(Self { cells, has_states })
    }

    /// Lists the cells row by row.
    pub(super) fn of_pattern(pattern: &Pattern, has_states: bool, options: &Options) -> Result<Self> {
        let population = listable_population(pattern)?;
        memory::reserve_cells(options, population as u64, has_states)?;
        let mut cells = Vec::with_capacity(population);
        for_each_cell(pattern, &Point::default(), |cell| cells.push(cell));
        Ok(Self { cells, has_states })
    }

    pub(super) fn pattern(&self, options: &Options) -> Result<Pattern> {
        let highest = self.cells.iter().map(|&(.., state)| state).max().unwrap_or(1);
        // Scattered cells need a tile each, and about one branch of the tree for each tile.
        let tile_bytes = Tile::bytes(highest.max(1).ilog2() as usize + 1) + Tile::OVERHEAD_BYTES;
        let mut builder = PatternBuilder::default();
        for &(x, y, state) in &self.cells {
            builder.set(x, y, state);
            memory::reserve(options, "the pattern", builder.tile_count() * tile_bytes)?;
        }
        Ok(builder.finish(&Point::default()))
    }

    pub(super) fn into_value(self) -> Value {
        let width = 2 + usize::from(self.has_states);
        let mut numbers = Vec::with_capacity(self.cells.len() * width + 1);
        for (x, y, state) in self.cells {
            numbers.extend_from_slice(&[x, y, state.into()][..width]);
        }
        if self.has_states && !numbers.is_empty() && numbers.len().is_multiple_of(2) {
            numbers.push(0);
        }
        Value::Integers(numbers)
    }

    /// Applies the affine transform x0, y0, axx, axy, ayx, ayy, which is given by the arguments after the first.
    pub(super) fn transformed(mut self, arguments: &Arguments) -> Result<Self> {
        let mut terms = [0, 0, 1, 0, 0, 1];
        for (index, term) in terms.iter_mut().enumerate() {
            *term = arguments.integer_or(index + 1, *term)?;
        }
        let [x0, y0, axx, axy, ayx, ayy] = terms;
        for (x, y, _) in &mut self.cells {
            let sum = |start: i64, of_x: i64, of_y: i64| {
                let sum = i128::from(start) + i128::from(*x) * i128::from(of_x) + i128::from(*y) * i128::from(of_y);
                i64::try_from(sum).unwrap_or(i64::MAX)
            };
            (*x, *y) = check_position(sum(x0, axx, axy), sum(y0, ayx, ayy))?;
        }
        Ok(self)
    }

    /// Parses RLE without a header, or rows of dots and stars, starting at the origin. As in Golly, other characters
    /// are skipped.
    pub(super) fn parse(text: &str, options: &Options) -> Result<Self> {
        if text.contains('*') {
            memory::reserve_cells(options, text.matches('*').count() as u64, false)?;
            let rows = text.lines().filter(|line| line.contains(['.', '*']));
            let row = |(y, line): (i64, &str)| {
                let marks = (0..).zip(line.matches(['.', '*'])).filter(|(_, mark)| *mark == "*");
                marks.map(|(x, _)| (x, y, 1)).collect::<Vec<Cell>>()
            };
            return Ok(Self { cells: (0..).zip(rows).flat_map(row).collect(), has_states: false });
        }
        let mut list =
            Self { cells: Vec::new(), has_states: text.contains(|c| matches!(c, '.' | 'p'..='y' | 'A'..='X')) };
        let (mut x, mut y) = (0_i64, 0_i64);
        let mut count = 0_i64;
        let mut prefix = 0_u32;
        for byte in text.bytes().take_while(|&byte| byte != b'!') {
            let length = count.max(1);
            let state = match byte {
                b'0'..=b'9' => {
                    count = count.saturating_mul(10).saturating_add((byte - b'0').into());
                    continue;
                }
                b'p'..=b'y' => {
                    prefix = 24 * u32::from(byte - b'o');
                    continue;
                }
                b'$' => {
                    (x, y) = check_position(0, y.saturating_add(length))?;
                    count = 0;
                    continue;
                }
                b'b' | b'.' => 0,
                b'o' => 1,
                b'A'..=b'X' => u8::try_from(prefix + u32::from(byte - b'@'))
                    .map_err(|_| script_error("a state must be from 0 to 255"))?,
                _ => continue,
            };
            let (end, _) = check_position(x.saturating_add(length), y)?;
            if state != 0 && list.cells.len() as i64 + length > MAX_CELLS as i64 {
                return Err(too_many());
            }
            if state != 0 {
                memory::reserve_cells(options, list.cells.len() as u64 + length as u64, list.has_states)?;
                list.cells.extend((x..end).map(|x| (x, y, state)));
            }
            x = end;
            count = 0;
            prefix = 0;
        }
        Ok(list)
    }
}
