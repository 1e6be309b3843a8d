//! Hands a run from one simulation to another without computing it again.
//!
//! A script works on a copy of a tab's world. The tab takes over the epochs that the copy has gone through, as a
//! [`TimelinePart`], so that the script's run can be rewound like any other.

use super::history::{Moment, Origin};
use super::seed::Seed;
use super::world::Simulation;
use crate::engine::Result;
use crate::format::Document;
use crate::{BigInt, Rule};
use std::time::Duration;

/// The origin, the rule and the first generation of each of some epochs, with the earliest first. Unless it begins with
/// a seed, it goes on from the moment for which it was asked.
pub(crate) struct TimelinePart(Vec<(Origin, Rule, BigInt)>);

impl Simulation {
    /// Returns the epochs that have begun since a moment. If the present does not follow from that moment, it returns
    /// all epochs from the seed on. It returns `None` if the world has run backwards on the way.
    pub(crate) fn timeline_since(&self, moment: Option<&Moment>) -> Option<TimelinePart> {
        let mut epochs = Vec::new();
        let mut end = self.generation();
        for id in self.history.lineage(self.history.now().epoch) {
            let epoch = self.history.epoch(id);
            if *end < epoch.start {
                return None;
            }
            if moment.is_some_and(|moment| moment.epoch == id && moment.generation <= *end) {
                break;
            }
            epochs.push((epoch.origin.clone(), epoch.rule.clone(), epoch.start.clone()));
            end = &epoch.start;
        }
        epochs.reverse();
        Some(TimelinePart(epochs))
    }

    /// Adds another simulation's epochs to the history, and takes the cells that they have led to.
    pub(crate) fn take_over(&mut self, part: TimelinePart, result: Document) -> Result<()> {
        let seed = Seed::Cells(result.pattern.clone()).checked(&result.rule)?;
        let fallback = self.release_engine_if_memory_is_short(&result.rule)?;
        self.install(&result.rule, &seed, fallback)?;
        for (origin, rule, start) in part.0 {
            let parent = self.history.now().epoch;
            let origin = match origin {
                Origin::Seed(seed) => Origin::Seed(seed),
                Origin::Edit(_, change) => Origin::Edit(parent, change),
                Origin::Rule(_) => Origin::Rule(parent),
            };
            self.history.begin(origin, rule, start);
        }
        self.history.resume_at(Moment { epoch: self.history.now().epoch, generation: result.generation });
        self.history.extend_timeline();
        self.history.add_checkpoint(result.pattern, Duration::ZERO);
        self.update_claim();
        Ok(())
    }
}
