//! Rules to choose from, made at random or by changing one a little, each running on a small soup.

use super::thumbnail::Thumbnail;
use crate::format::Document;
use crate::rule::Arrangement;
use crate::topology::Topology;
use crate::{Point, Rect, Rule, Soup};
use fastrand::Rng;

const CANDIDATES: usize = 6;
/// A thumbnail for a longer range would have too many cells.
const LONGEST_REACH: i64 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Mutation,
    Random,
}

pub(crate) struct Candidate {
    /// The rule on the infinite plane.
    pub rule: Rule,
    pub thumbnail: Thumbnail,
}

/// Returns how likely a random rule is to include an arrangement. Births from one neighbour or none fill the plane, and
/// most rules with many births explode, so those are avoided.
fn chance(arrangement: Arrangement, neighbours: usize) -> f64 {
    let usual = if neighbours == 8 { 3 } else { 2 };
    match (arrangement.is_survival, arrangement.count) {
        (false, 0 | 1) => 0.0,
        (false, 2) if arrangement.letter == Some('a') => 0.0,
        (false, count) if count == usual => 0.8,
        (true, count) if count == usual || count == 2 => 0.7,
        _ => 0.14,
    }
}

fn invented(rule: &Rule, method: Method, random: &mut Rng) -> Option<Rule> {
    if let Some(mut bands) = rule.bands() {
        let total = bands.total;
        for (low, high) in bands.intervals.iter_mut().flatten() {
            let mut near = |count: i32| count + random.i32(-1 - total / 40..=1 + total / 40);
            (*low, *high) = match method {
                Method::Mutation => (near(*low), near(*high)),
                Method::Random => (random.i32(total / 6..=total / 3), random.i32(total / 3..=total * 3 / 5)),
            };
            *low = (*low).clamp(1, total.max(1));
            *high = (*high).clamp(*low, total.max(1));
        }
        return bands.spelling().parse().ok();
    }
    let all = rule.arrangements();
    let neighbours = all.last()?.count;
    // The crowded arrangements seldom occur, so changing them would show nothing.
    let noticeable = all.iter().filter(|&&arrangement| chance(arrangement, neighbours) > 0.0 && arrangement.count <= 5);
    let count = random.usize(1..=3);
    let flipped = random.choose_multiple(noticeable.copied(), count);
    let is_on = |arrangement: Arrangement| match method {
        Method::Mutation => arrangement.is_on != flipped.contains(&arrangement),
        Method::Random => random.f64() < chance(arrangement, neighbours),
    };
    rule.with_arrangements(is_on).ok()
}

pub(crate) fn can_invent_from(rule: &Rule) -> bool {
    rule.neighbourhood_kind().is_some() && rule.reach() <= LONGEST_REACH
}

/// Returns new rules with the same family, neighbourhood and number of states as `rule`.
pub(crate) fn candidates(rule: &Rule, method: Method, seed: u64) -> Vec<Candidate> {
    let mut random = Rng::with_seed(seed);
    let mut rules = vec![rule.on_the_plane()];
    for _ in 0..10 * CANDIDATES {
        if rules.len() <= CANDIDATES {
            rules.extend(invented(rule, method, &mut random).filter(|new| !rules.contains(new)));
        }
    }
    let side = (8 * rule.reach()).max(40) as u32;
    let candidate = |rule: Rule| {
        let patch = Rect::sized(Point::new(-i64::from(side / 4), -i64::from(side / 4)), side / 2, side / 2);
        let start = Document::new(Soup::new(0.45, seed).pattern(&patch)?, rule.on(Topology::torus(side, side)).ok()?);
        Some(Candidate { rule, thumbnail: Thumbnail::new(start) })
    };
    rules.into_iter().skip(1).filter_map(candidate).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::rule;

    #[test]
    fn candidates_differ_keep_their_family_and_run() {
        for text in ["Life", "345/2/4", "B2/S34H", "Bosco", "LifeHistory"] {
            for method in [Method::Mutation, Method::Random] {
                let parent = rule(text);
                let mut offered = candidates(&rule(text), method, 1);
                assert_eq!(offered.len(), CANDIDATES, "{text}");
                for candidate in &mut offered {
                    assert!(candidate.rule != parent && candidate.thumbnail.next_picture().is_some());
                    assert_eq!(candidate.rule.states(), parent.states());
                    assert_eq!(candidate.rule.neighbourhood_kind(), parent.neighbourhood_kind());
                }
            }
        }
    }
}
