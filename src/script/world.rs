//! A script's copy of a world.
//!
//! Scripts often set one cell at a time, and often discard a world without running it. So changes to single cells are
//! buffered until a call needs the whole pattern, and no engine is made until the world has to run.

use super::memory;
use super::value::{Result, check_position, script_error};
use crate::editing::selection_edit::SelectionEdit;
use crate::format::Document;
use crate::memory::Claim;
use crate::pattern::{Cell, PatternBuilder, Tile};
use crate::simulation::history::Moment;
use crate::simulation::{Edit, Limits, TimelinePart};
use crate::{BigInt, BigUint, Options, Pattern, Point, Progress, Rect, Rule, Simulation};
use hashbrown::HashMap;

const BLOCK: i64 = 16;
/// The buffered changes are applied once they fill this many blocks, or fewer under a small memory limit.
const MAX_BLOCKS: u64 = 1 << 17;
/// The memory that a block takes at its peak: in a hash map that grows, and as tiles while it is applied.
const PEAK_BLOCK_BYTES: u64 = 4096;
/// The blocks, the squares that were read from a simulation, and its edits may each take the memory limit divided by
/// this.
const BUFFER_SHARE: u64 = 8;
/// Single cells are read from a simulation in squares of this side.
const SQUARE: i64 = 64;
const MAX_SQUARES: u64 = 1 << 14;
/// Counting the cells of a grid of this size takes much longer than reading one square.
const LARGE_GRID_CELLS: u64 = 1 << 20;
const HISTORY_BYTES: u64 = 64 << 20;

/// The buffered changes to a square of cells. An entry is 0 for an unchanged cell, and otherwise the new state plus 1.
type CellBlock = [u16; (BLOCK * BLOCK) as usize];

/// The state that `reset` returns to.
enum ResetPoint {
    Cells(Box<Document>),
    /// The first generation in this simulation's history.
    StartOf(Box<Simulation>),
}

pub(super) struct World {
    pub rule: Rule,
    pub generation: BigInt,
    /// At least one of `cells` and `simulation` is present. Neither includes the changes in `blocks`.
    cells: Option<Pattern>,
    simulation: Option<Simulation>,
    blocks: HashMap<(i64, i64), CellBlock>,
    max_blocks: usize,
    /// The squares that have been read from the simulation since it last changed, by their column and row.
    squares: HashMap<(i64, i64), Pattern>,
    /// The memory of `cells` while there is no simulation. A simulation has a claim of its own.
    claim: Claim,
    reset_point: Option<ResetPoint>,
    options: Options,
    /// Whether the world has changed since the last update.
    pub is_changed: bool,
    /// The moment in the simulation's history that the frontend has too.
    shared_moment: Option<Moment>,
}

fn block_of(x: i64, y: i64) -> ((i64, i64), usize) {
    ((x.div_euclid(BLOCK), y.div_euclid(BLOCK)), (y.rem_euclid(BLOCK) * BLOCK + x.rem_euclid(BLOCK)) as usize)
}

fn max_blocks(options: &Options) -> usize {
    (options.memory_limit / BUFFER_SHARE / PEAK_BLOCK_BYTES).clamp(1, MAX_BLOCKS) as usize
}

impl World {
    pub(super) fn new(Document { pattern, rule, generation, .. }: Document, options: &Options) -> Self {
        let mut claim = options.empty_claim();
        claim.set(pattern.bytes());
        Self {
            rule,
            generation,
            cells: Some(pattern),
            simulation: None,
            blocks: HashMap::new(),
            max_blocks: max_blocks(options),
            squares: HashMap::new(),
            claim,
            reset_point: None,
            options: options.clone(),
            is_changed: true,
            shared_moment: None,
        }
    }

    pub(super) fn of_simulation(mut simulation: Simulation) -> Result<Self> {
        simulation.allow_history(HISTORY_BYTES);
        let has_run = simulation.generation() != simulation.history().first_generation();
        let reset_point = if has_run { Some(ResetPoint::StartOf(Box::new(simulation.duplicate()?))) } else { None };
        Ok(Self {
            rule: simulation.rule().clone(),
            generation: simulation.generation().clone(),
            options: simulation.options().clone(),
            max_blocks: max_blocks(simulation.options()),
            squares: HashMap::new(),
            claim: simulation.options().empty_claim(),
            cells: None,
            shared_moment: Some(simulation.history().now().clone()),
            simulation: Some(simulation),
            blocks: HashMap::new(),
            reset_point,
            is_changed: false,
        })
    }

    pub(super) fn check_cell(&self, x: i64, y: i64) -> Result<()> {
        let grid = self.rule.topology();
        let holds = |at: i64, side: u32| side == 0 || (0..i64::from(side)).contains(&(at + i64::from(side / 2)));
        check_position(x, y)?;
        if holds(x, grid.width) && holds(y, grid.height) {
            Ok(())
        } else {
            Err(script_error(format!("the cell {x}, {y} is outside the grid")))
        }
    }

    fn check_state(&self, state: i64) -> Result<()> {
        let exists = (0..self.rule.states().into()).contains(&state);
        if exists { Ok(()) } else { Err(script_error(format!("the rule has no state {state}"))) }
    }

    /// Fails if a cell is outside the grid, or has a state that the rule lacks.
    pub(super) fn check_cells(&self, cells: &[Cell]) -> Result<()> {
        cells.iter().try_for_each(|&(x, y, state)| self.check_cell(x, y).and_then(|()| self.check_state(state.into())))
    }

    pub(super) fn set(&mut self, x: i64, y: i64, state: i64) -> Result<()> {
        self.check_cell(x, y)?;
        self.check_state(state)?;
        let (block, index) = block_of(x, y);
        self.blocks.entry(block).or_insert_with(|| [0; _])[index] = state as u16 + 1;
        self.is_changed = true;
        if self.blocks.len() > self.max_blocks { self.apply_buffered_changes() } else { Ok(()) }
    }

    pub(super) fn get(&mut self, x: i64, y: i64) -> Result<u8> {
        self.check_cell(x, y)?;
        let (block, index) = block_of(x, y);
        match self.blocks.get(&block).and_then(|block| block[index].checked_sub(1)) {
            Some(state) => Ok(state as u8),
            None => Ok(self.base_cells_around(x, y)?.state(&Point::new(x, y))),
        }
    }

    /// Like [`Self::base_cells`], but reads only the square that holds one cell from a simulation.
    fn base_cells_around(&mut self, x: i64, y: i64) -> Result<&Pattern> {
        let (None, Some(simulation)) = (&self.cells, &mut self.simulation) else {
            return Ok(self.cells.get_or_insert_default());
        };
        let key @ (column, row) = (x.div_euclid(SQUARE), y.div_euclid(SQUARE));
        if !self.squares.contains_key(&key) {
            // A square may overlap four of the engine's tiles.
            let square_bytes = 4 * Tile::bytes(self.rule.planes());
            if self.squares.len() as u64 >= MAX_SQUARES.min(self.options.memory_limit / BUFFER_SHARE / square_bytes) {
                self.squares.clear();
            }
            let rect = Rect::sized(Point::new(column * SQUARE, row * SQUARE), SQUARE, SQUARE);
            self.squares.insert(key, simulation.cells_in(&rect)?);
        }
        Ok(&self.squares[&key])
    }

    /// Returns the cells without the buffered changes.
    fn base_cells(&mut self) -> Result<&Pattern> {
        if let (None, Some(simulation)) = (&self.cells, &mut self.simulation) {
            self.cells = Some(simulation.pattern()?);
        }
        Ok(self.cells.get_or_insert_default())
    }

    fn apply_buffered_changes(&mut self) -> Result<()> {
        if self.blocks.is_empty() {
            return Ok(());
        }
        let mut cleared = PatternBuilder::default();
        let mut cells = PatternBuilder::default();
        let blocks = std::mem::take(&mut self.blocks);
        for (&(column, row), block) in &blocks {
            for (y, states) in (row * BLOCK..).zip(block.chunks_exact(BLOCK as usize)) {
                let mut x = column * BLOCK;
                for run in states.chunk_by(|a, b| a == b) {
                    match run[0] {
                        0 => {}
                        1 => cleared.add_run(x, y, run.len() as i64, 1),
                        state => cells.add_run(x, y, run.len() as i64, (state - 1) as u8),
                    }
                    x += run.len() as i64;
                }
            }
        }
        let [cleared, cells] = [cleared, cells].map(|builder| builder.finish(&Point::default()));
        self.edit(&Edit { cleared, cells, cancels: false }).inspect_err(|_| self.blocks = blocks)
    }

    pub(super) fn edit(&mut self, edit: &Edit) -> Result<()> {
        self.apply_buffered_changes()?;
        self.is_changed = true;
        self.drop_history_of_many_edits()?;
        match (&mut self.simulation, &self.cells) {
            (None, Some(cells)) => {
                let edited = edit.suited_to(&self.rule).applied_to(cells);
                let bytes = edited.bytes();
                memory::reserve(&self.options, "the pattern", bytes.saturating_sub(self.claim.bytes()))?;
                self.claim.set(bytes);
                self.cells = Some(edited);
            }
            _ => self.simulate(|simulation| simulation.edit(edit))?,
        }
        Ok(())
    }

    /// A simulation keeps every edit for `rewind`. Once those take too much memory, only the cells are kept.
    fn drop_history_of_many_edits(&mut self) -> Result<()> {
        let allowance = self.options.memory_limit / BUFFER_SHARE;
        if self.simulation.as_ref().is_some_and(|simulation| simulation.history().is_mostly_edits(allowance)) {
            let bytes = self.base_cells()?.bytes();
            self.simulation = None;
            self.claim.set(bytes);
        }
        Ok(())
    }

    pub(super) fn edit_selection(&mut self, rect: &Rect, edit: &SelectionEdit) -> Result<()> {
        self.drop_history_of_many_edits()?;
        self.simulate(|simulation| edit.apply(&rect.clone().into(), simulation, &mut None))
    }

    /// Changes the world through its simulation, which is made first if there is none.
    fn simulate(&mut self, change: impl FnOnce(&mut Simulation) -> crate::engine::Result<()>) -> Result<()> {
        self.apply_buffered_changes()?;
        // A new simulation numbers its epochs afresh.
        self.shared_moment.take_if(|_| self.simulation.is_none());
        let simulation = match self.simulation.take() {
            Some(simulation) => simulation,
            None => Simulation::new(&self.document()?, &self.options).map(|mut new| {
                new.allow_history(HISTORY_BYTES);
                new
            })?,
        };
        self.claim.set(0);
        self.squares.clear();
        let simulation = self.simulation.insert(simulation);
        let outcome = change(simulation);
        // The notices refer to the window's controls, so they mean nothing to a script.
        simulation.take_notices();
        self.cells = None;
        self.is_changed = true;
        self.generation = simulation.generation().clone();
        self.rule = simulation.rule().clone();
        Ok(outcome?)
    }

    pub(super) fn run(&mut self, generations: &BigInt, progress: &Progress) -> Result<()> {
        if self.reset_point.is_none() {
            self.reset_point = Some(ResetPoint::Cells(Box::new(self.document()?)));
        }
        self.simulate(|simulation| simulation.run(generations, Limits::part_of(progress)))
    }

    pub(super) fn rewind(&mut self, generation: &BigInt, progress: &Progress) -> Result<()> {
        let first =
            self.simulation.as_ref().map_or(&self.generation, |simulation| simulation.history().first_generation());
        if generation < first {
            return Err(script_error(format!("this world begins at generation {first}")));
        }
        self.run(&BigInt::ZERO, progress)?;
        self.simulate(|simulation| simulation.rewind(generation, progress))
    }

    pub(super) fn reset(&mut self, progress: &Progress) -> Result<()> {
        let document = match &mut self.reset_point {
            None => return Ok(()),
            Some(ResetPoint::Cells(document)) => Document::clone(document),
            Some(ResetPoint::StartOf(simulation)) => {
                simulation.rewind(&simulation.history().first_generation().clone(), progress)?;
                simulation.document()?
            }
        };
        *self = Self::new(document, &self.options);
        Ok(())
    }

    /// Changes the rule. Cells keep their states, except that states which the new rule lacks become its highest.
    pub(super) fn set_rule(&mut self, rule: Rule) -> Result<()> {
        if rule != self.rule {
            let cells = self.pattern()?.clipped(rule.topology());
            let highest = (rule.states() - 1) as u8;
            let cells =
                if rule.states() < self.rule.states() { cells.map_states(|state| state.min(highest)) } else { cells };
            self.claim.set(cells.bytes());
            self.cells = Some(cells);
            self.rule = rule;
            self.simulation = None;
            self.is_changed = true;
        }
        Ok(())
    }

    pub(super) fn set_generation(&mut self, generation: BigInt) -> Result<()> {
        self.reset_point.take_if(|reset_point| match reset_point {
            ResetPoint::Cells(document) => generation <= document.generation,
            ResetPoint::StartOf(simulation) => generation <= *simulation.history().first_generation(),
        });
        self.simulate(|simulation| simulation.set_generation(generation))
    }

    pub(super) fn pattern(&mut self) -> Result<Pattern> {
        self.apply_buffered_changes()?;
        self.base_cells().cloned()
    }

    pub(super) fn document(&mut self) -> Result<Document> {
        Ok(Document { generation: self.generation.clone(), ..Document::new(self.pattern()?, self.rule.clone()) })
    }

    /// Returns what the simulation has gone through since the last call. Call it after [`Self::document`].
    pub(super) fn take_timeline(&mut self) -> Option<TimelinePart> {
        let simulation = self.simulation.as_ref()?;
        simulation.timeline_since(self.shared_moment.replace(simulation.history().now().clone()).as_ref())
    }

    pub(super) fn cells_in(&mut self, rect: &Rect) -> Result<Pattern> {
        self.apply_buffered_changes()?;
        match (&self.cells, &mut self.simulation) {
            (None, Some(simulation)) => Ok(simulation.cells_in(rect)?),
            _ => Ok(self.base_cells()?.cropped(rect)),
        }
    }

    pub(super) fn population(&mut self) -> Result<BigUint> {
        self.apply_buffered_changes()?;
        match (&self.cells, &mut self.simulation) {
            (None, Some(simulation)) => Ok(simulation.population()?),
            _ => Ok(self.base_cells()?.population()),
        }
    }

    pub(super) fn is_empty(&mut self) -> Result<bool> {
        self.apply_buffered_changes()?;
        if let Some(cells) = &self.cells {
            return Ok(cells.is_empty());
        }
        // This is asked before every `run`. A large soup nearly always has a cell in the middle, which saves counting.
        let is_large = self.rule.topology().cell_count() >= LARGE_GRID_CELLS;
        if is_large && !self.base_cells_around(0, 0)?.is_empty() {
            return Ok(false);
        }
        Ok(self.population()? == BigUint::ZERO)
    }

    /// Returns whether the world has run since its start, so that `reset` has something to return to.
    pub(super) fn has_run(&self) -> bool {
        self.reset_point.is_some()
    }

    pub(super) fn bounds(&mut self) -> Result<Option<Rect>> {
        self.apply_buffered_changes()?;
        match (&self.cells, &mut self.simulation) {
            (None, Some(simulation)) => Ok(simulation.bounds()?),
            _ => Ok(self.base_cells()?.bounds()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{EngineKind, Soup};

    #[test]
    fn one_cell_is_read_without_copying_the_world() {
        for (rule_text, engine) in [
            ("B3/S23:T500,300", EngineKind::Cpu),
            ("B3/S23", EngineKind::Cpu),
            ("B3/S23", EngineKind::HashLife),
            ("Bosco", EngineKind::Cpu),
        ] {
            let options = Options::default().with_engine(Some(engine));
            let soup =
                Simulation::from_soup(Soup::new(0.5, 1), &"B3/S23:T500,300".parse().unwrap(), &Options::default());
            let cells = soup.unwrap().pattern().unwrap();
            let mut world = World::new(Document::new(cells, rule_text.parse().unwrap()), &options);
            for _ in 0..2 {
                world.run(&1.into(), &Progress::default()).unwrap();
                let read: Vec<u8> = (-100..100).map(|at| world.get(at, at).unwrap()).collect();
                assert!(world.cells.is_none() && world.squares.len() == 4, "{rule_text}");
                let whole = world.pattern().unwrap();
                assert!((-100..100).map(|at| whole.state(&Point::new(at, at))).eq(read), "{rule_text}");
            }
        }
    }
}
