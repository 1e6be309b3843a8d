//! Returns to a moment of the history: by undoing edits in place where that is enough, and
//! otherwise by replaying from the nearest checkpoint.

use super::history::{Direction, Moment, Origin, TimelinePosition};
use super::limits::Limits;
use super::seed::Seed;
use super::world::Simulation;
use crate::Progress;
use crate::engine::{EngineResult, Result};
use num_bigint::BigInt;
use num_traits::Signed;

impl Simulation {
    /// Runs `change` so that one undo takes it back.
    pub(crate) fn undoably<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.history.position().clone();
        let outcome = change(self);
        if *self.history.now() != before.now {
            self.history.remember(before);
        }
        outcome
    }

    /// Records the present as the state that the next undo returns to.
    pub(crate) fn add_undo_point(&mut self) {
        self.history.remember(self.history.position().clone());
    }

    pub(crate) fn undo(&mut self, progress: &Progress) -> Result<()> {
        Ok(self.undo_or_redo(Direction::Undo, progress)?)
    }

    pub(crate) fn redo(&mut self, progress: &Progress) -> Result<()> {
        Ok(self.undo_or_redo(Direction::Redo, progress)?)
    }

    fn undo_or_redo(&mut self, direction: Direction, progress: &Progress) -> EngineResult<()> {
        let Some(target) = self.history.begin_move(direction) else { return Ok(()) };
        self.go_to(&target, progress)?;
        self.history.finish_move(direction);
        Ok(())
    }

    /// Advances, and repeats each edit that the timeline has on the way.
    pub(super) fn follow_timeline(&mut self, generations: &BigInt, limits: Limits) -> EngineResult<()> {
        let target = self.generation() + generations;
        while generations.is_positive()
            && let Some(edit) = self.history.next_edit().filter(|edit| *edit <= target)
        {
            self.step_by(&(&edit - self.generation()), limits)?;
            if *self.generation() < edit {
                return Ok(());
            }
            self.replay(&self.history.moment_at(&edit), limits.progress)?;
        }
        self.step_by(&(target - self.generation()), limits)
    }

    /// Moves to a generation on the timeline. The later part of the timeline is kept.
    pub(crate) fn rewind(&mut self, generation: &BigInt, progress: &Progress) -> Result<()> {
        let target = TimelinePosition { now: self.history.moment_at(generation), ..self.history.position().clone() };
        self.go_to(&target, progress)?;
        self.history.extend_timeline();
        Ok(())
    }

    fn go_to(&mut self, target: &TimelinePosition, progress: &Progress) -> EngineResult<()> {
        let outcome = self.undo_edits_towards(&target.now).and_then(|()| self.replay(&target.now, progress));
        self.history.join_timeline(&target.end);
        self.update_claim();
        outcome
    }

    /// Undoes the edits that were made at the present generation after `target`, by toggling their cells again.
    fn undo_edits_towards(&mut self, target: &Moment) -> EngineResult<()> {
        loop {
            let now = self.history.now();
            let epoch = self.history.epoch(now.epoch);
            let Origin::Edit(parent, change) = epoch.origin.clone() else { return Ok(()) };
            if now.generation != epoch.start
                || now.generation != target.generation
                || self.history.lineage(target.epoch).any(|id| id == now.epoch)
            {
                return Ok(());
            }
            self.toggle(&change)?;
            self.history.enter(parent);
        }
    }

    /// Computes `target` from the present cells if they lead there, and otherwise from a checkpoint or a seed.
    pub(super) fn replay(&mut self, target: &Moment, progress: &Progress) -> EngineResult<()> {
        // This collects the moment at which each epoch on the way ends, from the target backwards.
        let mut stretches = vec![target.clone()];
        while let Some(Moment { epoch: id, generation: until }) = stretches.last().cloned() {
            let epoch = self.history.epoch(id);
            let now = self.history.now();
            let checkpoint = epoch.checkpoint(&until);
            let is_on_the_way =
                now.generation <= until && checkpoint.as_ref().is_none_or(|(at, _)| **at <= now.generation);
            let can_run_backwards = epoch.rule.is_reversible() && checkpoint.is_none();
            if self.slot.has_engine() && now.epoch == id && (is_on_the_way || can_run_backwards) {
                break;
            }
            let (seed, generation) = match (checkpoint, &epoch.origin) {
                (Some((at, cells)), _) => (cells, at.clone()),
                (None, Origin::Seed(seed)) => (seed.clone(), epoch.start.clone()),
                (None, Origin::Edit(parent, _) | Origin::Rule(parent)) => {
                    stretches.push(Moment { epoch: *parent, generation: epoch.start.clone() });
                    continue;
                }
            };
            // When the world goes back, the engine is kept, because its cache covers those generations.
            let rule = epoch.rule.clone();
            let is_same_world = rule == *self.rule() && self.history.lineage(now.epoch).any(|earlier| earlier == id);
            match &seed {
                Seed::Cells(cells) if is_same_world && self.slot.replace_cells(cells) => {
                    self.selector.pattern_replaced(false);
                }
                _ => self.install(&rule, &seed, None)?,
            }
            self.history.resume_at(Moment { epoch: id, generation });
            break;
        }
        for Moment { epoch: id, generation: until } in stretches.into_iter().rev() {
            if self.history.now().epoch != id {
                let epoch = self.history.epoch(id);
                if let Origin::Edit(_, change) = epoch.origin.clone() {
                    self.toggle(&change)?;
                } else {
                    self.convert(&epoch.rule.clone())?;
                }
                self.history.enter(id);
            }
            self.step_by(&(until - self.generation()), Limits::reporting(progress))?;
        }
        Ok(())
    }
}
