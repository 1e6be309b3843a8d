//! A script's copy of a world.
//!
//! Scripts often set one cell at a time, and often discard a world without running it. So changes to single cells are
//! buffered until a call needs the whole pattern, and no engine is made until the world has to run.

use super::value::{Result, check_position, script_error};
use crate::editing::selection_edit::SelectionEdit;
use crate::format::Document;
use crate::pattern::PatternBuilder;
use crate::simulation::{Edit, Limits};
use crate::{BigInt, BigUint, Options, Pattern, Point, Progress, Rect, Rule, Simulation};
use hashbrown::HashMap;

const BLOCK: i64 = 16;
/// The buffered changes are applied once they fill this many blocks, which bounds their memory.
const MAX_BLOCKS: usize = 1 << 17;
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
    reset_point: Option<ResetPoint>,
    options: Options,
    /// Whether the world has changed since the last update.
    pub is_changed: bool,
}

fn block_of(x: i64, y: i64) -> ((i64, i64), usize) {
    ((x.div_euclid(BLOCK), y.div_euclid(BLOCK)), (y.rem_euclid(BLOCK) * BLOCK + x.rem_euclid(BLOCK)) as usize)
}

impl World {
    pub(super) fn new(Document { pattern, rule, generation, .. }: Document, options: &Options) -> Self {
        Self {
            rule,
            generation,
            cells: Some(pattern),
            simulation: None,
            blocks: HashMap::new(),
            reset_point: None,
            options: options.clone(),
            is_changed: true,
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
            cells: None,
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

    pub(super) fn set(&mut self, x: i64, y: i64, state: i64) -> Result<()> {
        self.check_cell(x, y)?;
        if !(0..self.rule.states().into()).contains(&state) {
            return Err(script_error(format!("the rule has no state {state}")));
        }
        let (block, index) = block_of(x, y);
        self.blocks.entry(block).or_insert_with(|| [0; _])[index] = state as u16 + 1;
        self.is_changed = true;
        if self.blocks.len() > MAX_BLOCKS { self.apply_buffered_changes() } else { Ok(()) }
    }

    pub(super) fn get(&mut self, x: i64, y: i64) -> Result<u8> {
        self.check_cell(x, y)?;
        let (block, index) = block_of(x, y);
        match self.blocks.get(&block).and_then(|block| block[index].checked_sub(1)) {
            Some(state) => Ok(state as u8),
            None => Ok(self.base_cells()?.state(&Point::new(x, y))),
        }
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
        match (&mut self.simulation, &self.cells) {
            (None, Some(cells)) => {
                let edited = edit.suited_to(&self.rule).applied_to(cells);
                self.options.reserve("the pattern", edited.bytes())?;
                self.cells = Some(edited);
            }
            _ => self.simulate(|simulation| simulation.edit(edit))?,
        }
        Ok(())
    }

    pub(super) fn edit_selection(&mut self, rect: &Rect, edit: &SelectionEdit) -> Result<()> {
        self.simulate(|simulation| edit.apply(rect, simulation, &mut None))
    }

    /// Changes the world through its simulation, which is made first if there is none.
    fn simulate(&mut self, change: impl FnOnce(&mut Simulation) -> crate::engine::Result<()>) -> Result<()> {
        self.apply_buffered_changes()?;
        let simulation = match self.simulation.take() {
            Some(simulation) => simulation,
            None => Simulation::new(&self.document()?, &self.options).map(|mut new| {
                new.allow_history(HISTORY_BYTES);
                new
            })?,
        };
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

    pub(super) fn bounds(&mut self) -> Result<Option<Rect>> {
        self.apply_buffered_changes()?;
        match (&self.cells, &mut self.simulation) {
            (None, Some(simulation)) => Ok(simulation.bounds()?),
            _ => Ok(self.base_cells()?.bounds()),
        }
    }
}
