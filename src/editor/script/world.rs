//! A world as a script uses it: a cell at a time, and often only for a moment.
//!
//! Single cells are gathered until something needs them all, and there is no engine until something has to run.

use super::value::{Result, place, refusal};
use crate::editor::selection_edit::SelectionEdit;
use crate::format::Document;
use crate::pattern::PatternBuilder;
use crate::simulation::{Edit, Limits};
use crate::{BigInt, BigUint, Options, Pattern, Point, Progress, Rect, Rule, Simulation};
use hashbrown::HashMap;

const BLOCK: i64 = 16;
/// So many blocks of changes are made at once, which bounds their memory.
const MOST_BLOCKS: usize = 1 << 17;
const HISTORY_BYTES: u64 = 64 << 20;

/// For each cell 0, or one more than its new state.
type Block = [u16; (BLOCK * BLOCK) as usize];

/// What `reset` returns to.
enum Beginning {
    Cells(Box<Document>),
    /// The start of this one's timeline.
    Before(Box<Simulation>),
}

pub(super) struct World {
    pub rule: Rule,
    pub generation: BigInt,
    /// One of these two is always there. Neither includes `blocks`.
    cells: Option<Pattern>,
    simulation: Option<Simulation>,
    blocks: HashMap<(i64, i64), Block>,
    beginning: Option<Beginning>,
    options: Options,
    /// Since the audience last saw it.
    pub is_changed: bool,
}

fn block_of(x: i64, y: i64) -> ((i64, i64), usize) {
    ((x.div_euclid(BLOCK), y.div_euclid(BLOCK)), (y.rem_euclid(BLOCK) * BLOCK + x.rem_euclid(BLOCK)) as usize)
}

impl World {
    pub(super) fn new(Document { pattern, rule, generation, .. }: Document, options: &Options) -> Self {
        let (cells, blocks, options) = (Some(pattern), HashMap::new(), options.clone());
        Self { rule, generation, cells, simulation: None, blocks, beginning: None, options, is_changed: true }
    }

    pub(super) fn of_simulation(mut simulation: Simulation) -> Result<Self> {
        simulation.allow_history(HISTORY_BYTES);
        let has_run = simulation.generation() != simulation.history().first_generation();
        let beginning =
            has_run.then(|| simulation.duplicate()).transpose()?.map(|copy| Beginning::Before(Box::new(copy)));
        let outline = Document {
            generation: simulation.generation().clone(),
            ..Document::new(Pattern::default(), simulation.rule().clone())
        };
        let blank = Self::new(outline, simulation.options());
        Ok(Self { cells: None, simulation: Some(simulation), beginning, is_changed: false, ..blank })
    }

    pub(super) fn check_cell(&self, x: i64, y: i64) -> Result<()> {
        let grid = self.rule.topology();
        let holds = |at: i64, side: u32| side == 0 || (0..i64::from(side)).contains(&(at + i64::from(side / 2)));
        place(x, y)?;
        if holds(x, grid.width) && holds(y, grid.height) {
            Ok(())
        } else {
            Err(refusal(format!("the cell {x}, {y} is outside the grid")))
        }
    }

    pub(super) fn set(&mut self, x: i64, y: i64, state: i64) -> Result<()> {
        self.check_cell(x, y)?;
        if !(0..self.rule.states().into()).contains(&state) {
            return Err(refusal(format!("the rule has no state {state}")));
        }
        let (block, index) = block_of(x, y);
        self.blocks.entry(block).or_insert_with(|| [0; _])[index] = state as u16 + 1;
        self.is_changed = true;
        if self.blocks.len() > MOST_BLOCKS { self.make_changes() } else { Ok(()) }
    }

    pub(super) fn get(&mut self, x: i64, y: i64) -> Result<u8> {
        self.check_cell(x, y)?;
        let (block, index) = block_of(x, y);
        match self.blocks.get(&block).and_then(|block| block[index].checked_sub(1)) {
            Some(state) => Ok(state as u8),
            None => Ok(self.earlier_cells()?.state(&Point::new(x, y))),
        }
    }

    fn earlier_cells(&mut self) -> Result<&Pattern> {
        if let (None, Some(simulation)) = (&self.cells, &mut self.simulation) {
            self.cells = Some(simulation.pattern()?);
        }
        Ok(self.cells.get_or_insert_default())
    }

    fn make_changes(&mut self) -> Result<()> {
        if self.blocks.is_empty() {
            return Ok(());
        }
        let [mut cleared, mut cells] = [(); 2].map(|()| PatternBuilder::default());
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
        self.make_changes()?;
        self.is_changed = true;
        match (&mut self.simulation, &self.cells) {
            (None, Some(cells)) if !edit.cancels => {
                let edited = cells.without(&edit.cleared).overlaid(&edit.cells.clipped(self.rule.topology()));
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

    /// Changes the world by way of its simulation.
    fn simulate(&mut self, change: impl FnOnce(&mut Simulation) -> crate::engine::Result<()>) -> Result<()> {
        self.make_changes()?;
        let simulation = match self.simulation.take() {
            Some(simulation) => simulation,
            None => Simulation::new(&self.document()?, &self.options).map(|mut new| {
                new.allow_history(HISTORY_BYTES);
                new
            })?,
        };
        let simulation = self.simulation.insert(simulation);
        let outcome = change(simulation);
        // They are about a window's controls.
        simulation.take_notices();
        (self.cells, self.is_changed) = (None, true);
        (self.generation, self.rule) = (simulation.generation().clone(), simulation.rule().clone());
        Ok(outcome?)
    }

    pub(super) fn run(&mut self, generations: &BigInt, progress: &Progress) -> Result<()> {
        if self.beginning.is_none() {
            self.beginning = Some(Beginning::Cells(Box::new(self.document()?)));
        }
        self.simulate(|simulation| simulation.run(generations, Limits::part_of(progress)))
    }

    pub(super) fn rewind(&mut self, generation: &BigInt, progress: &Progress) -> Result<()> {
        let first =
            self.simulation.as_ref().map_or(&self.generation, |simulation| simulation.history().first_generation());
        if generation < first {
            return Err(refusal(format!("this world begins at generation {first}")));
        }
        self.run(&BigInt::ZERO, progress)?;
        self.simulate(|simulation| simulation.rewind(generation, progress))
    }

    pub(super) fn reset(&mut self, progress: &Progress) -> Result<()> {
        let document = match &mut self.beginning {
            None => return Ok(()),
            Some(Beginning::Cells(document)) => Document::clone(document),
            Some(Beginning::Before(simulation)) => {
                simulation.rewind(&simulation.history().first_generation().clone(), progress)?;
                simulation.document()?
            }
        };
        *self = Self::new(document, &self.options);
        Ok(())
    }

    /// States keep their numbers, as far as the rule has them.
    pub(super) fn set_rule(&mut self, rule: Rule) -> Result<()> {
        if rule != self.rule {
            let (cells, highest) = (self.pattern()?.clipped(rule.topology()), (rule.states() - 1) as u8);
            let cells =
                if rule.states() < self.rule.states() { cells.map_states(|state| state.min(highest)) } else { cells };
            (self.cells, self.rule, self.simulation, self.is_changed) = (Some(cells), rule, None, true);
        }
        Ok(())
    }

    pub(super) fn set_generation(&mut self, generation: BigInt) -> Result<()> {
        self.beginning.take_if(|beginning| match beginning {
            Beginning::Cells(document) => generation <= document.generation,
            Beginning::Before(simulation) => generation <= *simulation.history().first_generation(),
        });
        self.simulate(|simulation| simulation.set_generation(generation))
    }

    pub(super) fn pattern(&mut self) -> Result<Pattern> {
        self.make_changes()?;
        self.earlier_cells().cloned()
    }

    pub(super) fn document(&mut self) -> Result<Document> {
        Ok(Document { generation: self.generation.clone(), ..Document::new(self.pattern()?, self.rule.clone()) })
    }

    pub(super) fn cells_in(&mut self, rect: &Rect) -> Result<Pattern> {
        self.make_changes()?;
        match (&self.cells, &mut self.simulation) {
            (None, Some(simulation)) => Ok(simulation.cells_in(rect)?),
            _ => Ok(self.earlier_cells()?.cropped(rect)),
        }
    }

    pub(super) fn population(&mut self) -> Result<BigUint> {
        self.make_changes()?;
        match (&self.cells, &mut self.simulation) {
            (None, Some(simulation)) => Ok(simulation.population()?),
            _ => Ok(self.earlier_cells()?.population()),
        }
    }

    pub(super) fn bounds(&mut self) -> Result<Option<Rect>> {
        self.make_changes()?;
        match (&self.cells, &mut self.simulation) {
            (None, Some(simulation)) => Ok(simulation.bounds()?),
            _ => Ok(self.earlier_cells()?.bounds()),
        }
    }
}
