//! Returns to a moment of the history: by undoing edits in place where that is enough, and
//! otherwise by replaying from the nearest checkpoint.

use super::history::{Direction, Moment, Origin, Place};
use super::{Limits, Simulation};
use crate::Progress;
use crate::engine::Result;
use num_bigint::BigInt;
use num_traits::Signed;

impl Simulation {
    /// Runs `change` so that one undo takes it back.
    pub(crate) fn undoably<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        let before = self.history.place().clone();
        let outcome = change(self);
        if *self.history.now() != before.now {
            self.history.remember(before);
        }
        outcome
    }

    /// Makes the present what the next undo returns to.
    pub(crate) fn remember_place(&mut self) {
        self.history.remember(self.history.place().clone());
    }

    pub(crate) fn undo(&mut self, progress: &Progress) -> Result<()> {
        self.retrace(Direction::Undo, progress)
    }

    pub(crate) fn redo(&mut self, progress: &Progress) -> Result<()> {
        self.retrace(Direction::Redo, progress)
    }

    fn retrace(&mut self, direction: Direction, progress: &Progress) -> Result<()> {
        let Some(target) = self.history.set_out(direction) else { return Ok(()) };
        self.go_to(&target, progress)?;
        self.history.arrive(direction);
        Ok(())
    }

    /// Advances, and makes again each edit that the timeline has on the way.
    pub(super) fn follow_timeline(&mut self, generations: &BigInt, limits: Limits) -> Result<()> {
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

    /// Moves along the timeline, whose later part stays.
    pub(crate) fn rewind(&mut self, generation: &BigInt, progress: &Progress) -> Result<()> {
        let target = Place { now: self.history.moment_at(generation), end: self.history.place().end.clone() };
        self.go_to(&target, progress)?;
        self.history.extend_timeline();
        Ok(())
    }

    fn go_to(&mut self, target: &Place, progress: &Progress) -> Result<()> {
        let outcome = self.undo_edits_towards(&target.now).and_then(|()| self.replay(&target.now, progress));
        self.history.join_timeline(&target.end);
        self.update_claim();
        outcome
    }

    fn undo_edits_towards(&mut self, target: &Moment) -> Result<()> {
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

    pub(super) fn replay(&mut self, target: &Moment, progress: &Progress) -> Result<()> {
        // The end of each stretch to compute, last first.
        let mut stretches = vec![target.clone()];
        while let Some(Moment { epoch: id, generation: until }) = stretches.last().cloned() {
            let (epoch, now) = (self.history.epoch(id), self.history.now());
            let checkpoint = epoch.checkpoint(&until);
            let is_on_the_way =
                now.generation <= until && checkpoint.as_ref().is_none_or(|(at, _)| **at <= now.generation);
            if self.engine.is_some()
                && now.epoch == id
                && (is_on_the_way || epoch.rule.is_reversible() && checkpoint.is_none())
            {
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
            self.install(&epoch.rule.clone(), &seed, None)?;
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
