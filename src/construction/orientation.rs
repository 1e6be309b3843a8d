//! Finds the orientations in which a pattern behaves the same under a rule.

use super::cells::Offset;
use crate::Rule;
use crate::pattern::Orientation;
use crate::rule::Phase;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

/// Returns the orientations in which a pattern behaves the same under a rule. The first changes nothing.
pub(super) fn orientations_kept_by(rule: &Rule) -> Vec<Orientation> {
    Orientation::all().filter(|&orientation| is_kept_by(orientation, rule)).collect()
}

/// Compares the rule's results for many pseudo-random neighbourhoods with those for their turned copies.
fn is_kept_by(orientation: Orientation, rule: &Rule) -> bool {
    const SAMPLES: u64 = 4096;
    let samples = (SAMPLES / (rule.reach() * rule.reach()) as u64).max(16);
    (0..samples).all(|sample| {
        let state_at = |offset: Offset| {
            let hash = BuildHasherDefault::<DefaultHasher>::default().hash_one((sample, offset));
            let is_alive = hash % 8 <= sample % 7;
            if is_alive { 1 + (hash / 8 % u64::from(rule.states() - 1)) as u8 } else { 0 }
        };
        let phase = Phase { time: rule.period().phase_after(0, sample), cell: 0 };
        let plain = rule.next_state(phase, |dx, dy| state_at((dx, dy)));
        plain == rule.next_state(phase, |dx, dy| state_at(orientation.of((dx, dy))))
    })
}
