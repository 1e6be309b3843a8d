//! Executes the orders that a tab sends to its worker.

use super::state::{RunState, Service};
use crate::editing::error::EditError;
use crate::editing::selection::Selection;
use crate::editing::selection_edit::{Carried, SelectionEdit};
use crate::editor::worker::exchange::Event;
use crate::editor::worker::order::{Contents, Order, Snapshot};
use crate::engine::Result;
use crate::format::Document;
use crate::simulation::history::NotesChange;
use crate::simulation::pacing::Pacer;
use crate::simulation::{Edit, Seed, TimelinePart};
use crate::{BigInt, Pattern, Progress, Rect, Rule, Simulation, text};
use num_traits::Signed;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

impl Service {
    pub(super) fn execute(&mut self, order: Order) -> Result<()> {
        let progress = self.shared.order_progress.clone();
        match order {
            Order::Run(runs) => {
                self.motion = if runs { RunState::Starting(Pacer::start(Instant::now())) } else { RunState::Paused };
                self.settling.forget_schedule();
                // The watch would keep a core busy during a pause, and the user may step past the ending that it has
                // found.
                self.watch.take_if(|watch| !watch.has_stopped_run);
            }
            Order::Step(by) if by.is_negative() && !self.world.history().is_before_its_epoch() => {
                self.go_to(&(self.world.generation() + by), false, &progress)?
            }
            Order::Step(by) => self.world.undoably(|world| world.advance_with(by, &progress))?,
            Order::StepInLockstep { generations, continues } => self.stride(&generations, continues)?,
            Order::GoTo { generation, continues } => self.go_to(&generation, continues, &progress)?,
            Order::Reset => self.go_to(&self.world.history().first_generation().clone(), false, &progress)?,
            Order::Undo => self.undo_or_redo(|world| world.undo(&progress))?,
            Order::Redo => self.undo_or_redo(|world| world.redo(&progress))?,
            Order::Edit(edit) => self.change(|world, _| world.edit(&edit))?,
            Order::DecideIfStrokeErases(cell, state, erases) => {
                erases.store(self.world.cells_in(&Rect::spanning(&cell, &cell))?.state(&cell) == state, Relaxed)
            }
            Order::Stroke { cells, erases, .. } => self.paint(cells, erases)?,
            Order::Flood(flood) => self.change(|world, _| flood.edit(world).and_then(|edit| world.edit(&edit)))?,
            Order::SetGeneration(generation) => self.world.undoably(|world| world.set_generation(generation))?,
            Order::EditSelection(selection, edit, labels) => self.edit_selection(&selection, &edit, labels)?,
            Order::RecordNotes { change, continues } => {
                self.world.history_mut().set_notes(change.before);
                if !continues {
                    self.world.add_undo_point();
                }
                self.world.history_mut().set_notes(change.after);
            }
            Order::Restart { rule, contents } => self.restart(rule, contents)?,
            Order::ApplyScriptResult { document, timeline, continues } => {
                self.take_script_result(*document, timeline, continues)?
            }
            Order::SetRule { rule, may_cut } => self.set_rule(rule, may_cut)?,
            Order::SetEngine(engine) => self.world.set_engine(engine)?,
            Order::UseNewDevice if self.request.is_shown => self.world.finish()?,
            Order::UseNewDevice => {}
            Order::Snapshot(region, reply) => drop(reply.send(snapshot(&mut self.world, region))),
            Order::SnapshotWithAllEdits(reply) => {
                let mut ahead = self.world.at_last_edit();
                drop(reply.send(snapshot(ahead.as_mut().unwrap_or(&mut self.world), None)))
            }
            Order::Copy { region, cuts, reply } => drop(reply.send(self.copy(region, cuts))),
            Order::Duplicate(reply) => drop(reply.send(self.world.duplicate())),
            #[cfg(test)]
            Order::Inspect(inspect) => inspect(&mut self.world),
        }
        Ok(())
    }

    fn paint(&mut self, cells: Pattern, erases: Arc<AtomicBool>) -> Result<()> {
        let edit = if erases.load(Relaxed) {
            Edit { cleared: cells, ..Edit::default() }
        } else {
            Edit { cells, ..Edit::default() }
        };
        if self.last_stroke.as_ref().is_some_and(|last| Arc::ptr_eq(last, &erases)) {
            return self.world.edit(&edit);
        }
        let epoch = self.world.history().now().epoch;
        self.change(|world, _| world.edit(&edit))?;
        if self.world.history().now().epoch != epoch {
            self.last_stroke = Some(erases);
        }
        Ok(())
    }

    fn edit_selection(
        &mut self,
        selection: &Selection,
        edit: &SelectionEdit,
        labels: Option<NotesChange>,
    ) -> Result<()> {
        let Some(NotesChange { before, after }) = labels else {
            return self.change(|world, carried| edit.apply(selection, world, carried));
        };
        self.world.history_mut().set_notes(before);
        // The labels make an undo step even if no cell changes.
        self.world.add_undo_point();
        let outcome = self.change(|world, carried| edit.apply(selection, world, carried));
        self.world.history_mut().set_notes(after);
        outcome
    }

    fn undo_or_redo(&mut self, change: impl FnOnce(&mut Simulation) -> Result<()>) -> Result<()> {
        let before = self.world.history().position().notes.clone();
        self.travel(change)?;
        if let Some((before, after)) = before.zip(self.world.history().position().notes.clone())
            && before != after
        {
            self.emit(Event::NotesRestored(NotesChange { before, after }));
        }
        Ok(())
    }

    fn take_script_result(
        &mut self,
        document: Document,
        timeline: Option<TimelinePart>,
        continues: bool,
    ) -> Result<()> {
        if !continues {
            self.world.add_undo_point();
        }
        // The timeline goes on from the script's last update, so it is of no use if that one has failed.
        let has_run = document.generation != *self.world.generation();
        let outcome = match timeline.filter(|_| has_run && !self.has_missed_an_update) {
            Some(timeline) => self.world.take_over(timeline, document),
            None => self.world.turn_into(document),
        };
        self.has_missed_an_update = outcome.is_err();
        outcome
    }

    fn restart(&mut self, rule: Option<Rule>, contents: Contents) -> Result<()> {
        let rule = rule.unwrap_or_else(|| self.world.rule().clone());
        let seed = match contents {
            Contents::Empty => Seed::Cells(Pattern::default()),
            Contents::Soup(fill, rect) => fill.seed(&rect, self.world.options())?,
            Contents::Cells(cells) => Seed::Cells(cells),
        };
        self.world.undoably(|world| world.load(seed, &rule, BigInt::ZERO))?;
        self.frame_builder.generated_roots.insert(self.world.history().root());
        Ok(())
    }

    /// Applies an edit or a change of rule. A change in the past replaces the future, and a notice says so.
    fn change(&mut self, change: impl FnOnce(&mut Simulation, &mut Option<Carried>) -> Result<()>) -> Result<()> {
        let history = self.world.history();
        let epoch = history.now().epoch;
        let last = history.span().1;
        let edits_ahead = history.edits_ahead();
        let outcome = self.world.undoably(|world| change(world, &mut self.carried));
        if self.world.history().now().epoch != epoch && (edits_ahead > 0 || last > *self.world.generation()) {
            let edits =
                if edits_ahead > 0 { format!(", with {},", text::counted(edits_ahead, "edit")) } else { String::new() };
            let last = text::grouped(last);
            self.emit(Event::Notice(format!(
                "this edit replaces the later history. Undo brings it back{edits} up to generation {last}"
            )));
        }
        outcome
    }

    fn go_to(&mut self, generation: &BigInt, continues: bool, progress: &Progress) -> Result<()> {
        if continues {
            self.travel(|world| world.rewind(generation, progress))
        } else {
            self.travel(|world| world.undoably(|world| world.rewind(generation, progress)))
        }
    }

    fn travel(&mut self, change: impl FnOnce(&mut Simulation) -> Result<()>) -> Result<()> {
        self.watch = None;
        change(&mut self.world)
    }

    fn set_rule(&mut self, rule: Rule, may_cut: bool) -> Result<()> {
        let grid = rule.topology();
        let by = self.world.rule().move_to_blocks_of(&rule);
        let is_cut = |bounds: Rect| grid.clip(&bounds) != Some(bounds);
        if !may_cut && self.world.bounds()?.is_some_and(|bounds| is_cut(bounds.translated(&by))) {
            let cells = self.world.pattern()?.translated(&by);
            self.emit(Event::WouldCut(rule, cells.population() - cells.clipped(grid).population()));
            return Ok(());
        }
        self.change(|world, _| world.set_rule(&rule))
    }

    fn copy(&mut self, region: Option<Selection>, cuts: bool) -> Result<Snapshot> {
        /// With more tiles than this, the text would be too long for the programs that it is pasted into.
        const MAX_COPIED_TILES: u64 = 20_000;
        let snapshot = snapshot(&mut self.world, region.clone())?;
        if snapshot.document.pattern.tile_count() > MAX_COPIED_TILES {
            return Err(EditError::TooLargeToCopy.into());
        }
        region
            .filter(|_| cuts)
            .map_or(Ok(()), |selection| self.edit_selection(&selection, &SelectionEdit::Clear, None))?;
        Ok(snapshot)
    }
}

fn snapshot(world: &mut Simulation, region: Option<Selection>) -> Result<Snapshot> {
    let cells = match region {
        Some(selection) => world.read(&selection.mask())?,
        None => world.pattern()?,
    };
    let document = Document { generation: world.generation().clone(), ..Document::new(cells, world.rule().clone()) };
    Ok(Snapshot { document, epoch: world.history().now().epoch, last_epoch: world.history().last_epoch() })
}
