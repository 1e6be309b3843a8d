//! Counts the objects that a pattern leaves behind.

use super::fate::{self, Fate};
use super::objects::{Object, Separation, near_the_origin};
use super::search::Search;
use super::subject::AnalysedPattern;
use crate::engine::{Result, SimulationError};
use crate::format::Document;
use crate::rule::Unmarked;
use crate::{Pattern, Progress, Rect, text};
use std::collections::BTreeMap;

/// One kind of object in a [`Census`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// The object's Catagolue code. Under a rule with more than two states, the code has several layers.
    pub apgcode: String,
    /// The common name, if the object has one that Lifeloom knows.
    pub name: Option<&'static str>,
    /// The number of objects of this kind.
    pub count: u64,
    /// The cells of one such object.
    pub example: Pattern,
    /// The rule's phase in time that `example` is in.
    pub(crate) example_phase: usize,
    /// The bounding boxes of the first few objects, at the census's `age`.
    pub(crate) places: Vec<Rect>,
}

impl Tally {
    /// A tally records the positions of at most this many objects.
    pub(crate) const MAX_PLACES: usize = 1000;

    pub(super) fn count_and_name(&self) -> String {
        count_and_name(self.count, self.name.unwrap_or(&self.apgcode))
    }
}

/// Describes some objects of one kind, such as `4 gliders` or `2 copies of eater 1`.
pub(crate) fn count_and_name(count: u64, name: &str) -> String {
    /// Many names, such as `eater 1` or `boat on ship`, have no simple plural, so only these nouns get one.
    const REGULAR_NOUNS: [&str; 12] = [
        "barge",
        "beacon",
        "beehive",
        "blinker",
        "block",
        "boat",
        "glider",
        "pond",
        "ship",
        "spaceship",
        "toad",
        "tub",
    ];
    let noun = name.split_once(' ').map_or(name, |(_adjective, noun)| noun);
    let number = text::grouped(count);
    if count == 1 {
        format!("1 {name}")
    } else if name == "loaf" {
        format!("{number} loaves")
    } else if REGULAR_NOUNS.contains(&noun) {
        format!("{number} {name}s")
    } else {
        format!("{number} copies of {name}")
    }
}

/// What [`census`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The number of generations until the pattern settled. It is `None` if the effort ran out first, and `objects`
    /// then holds only the objects that had already separated.
    pub lifespan: Option<u64>,
    /// The number of generations until the objects are at their places, whether or not the pattern has settled then.
    pub(crate) age: u64,
    /// The kinds of object, with the most common first.
    pub objects: Vec<Tally>,
    /// The number of clusters of cells that are not periodic objects, and so are missing from `objects`.
    pub unresolved: u64,
}

impl Census {
    pub(crate) fn summary(&self) -> String {
        let objects = text::counted(self.objects.iter().map(|tally| tally.count).sum::<u64>(), "object");
        let rest = if self.unresolved > 0 { "; the remaining cells could not be separated into objects" } else { "" };
        match self.lifespan {
            Some(0) if self.unresolved == 0 => format!("{objects}, already stable"),
            Some(0) => format!("{objects}{rest}"),
            Some(lifespan) => format!("{objects} after {}{rest}", text::counted(lifespan, "generation")),
            None => format!("the pattern did not settle within the effort limit; {objects} had separated by then"),
        }
    }
}

/// Runs a pattern until it settles, and counts the objects that remain or have flown off.
pub fn census(document: &Document, search: &Search) -> Result<Census> {
    let subject = AnalysedPattern::of(document);
    let (lifespan, age, separation) = remains_of(&subject, search)?;
    let unresolved = separation.unresolved;
    Ok(Census { lifespan, age, objects: tallies(separation, age, &subject, &search.progress)?, unresolved })
}

/// The lifespan and the objects of a [`census`], before they are tallied.
pub(crate) fn remains(document: &Document, search: &Search) -> Result<(Option<u64>, Separation)> {
    remains_of(&AnalysedPattern::of(document), search).map(|(lifespan, _, separation)| (lifespan, separation))
}

/// Returns the lifespan, the age at which the objects were separated, and the objects.
fn remains_of(subject: &AnalysedPattern, search: &Search) -> Result<(Option<u64>, u64, Separation)> {
    Ok(match fate::of_subject(subject, search)? {
        Fate::Dies { lifespan } => (Some(lifespan), lifespan, Separation::default()),
        Fate::Scatters { lifespan, separation, .. } => (Some(lifespan), lifespan, separation),
        Fate::Repeats { lifespan, period, .. } => {
            (Some(lifespan), lifespan, fate::separate_after(&subject.document, lifespan, period, search)?)
        }
        Fate::Unknown { last } => {
            let age = u64::try_from(&last.generation - &subject.document.generation).unwrap_or(0);
            (None, age, fate::separate_after(&last, 0, fate::FALLBACK_PERIOD, search)?)
        }
    })
}

/// Groups the objects by their apgcode, with the most common first. They were separated after `age` generations.
pub(super) fn tallies(
    mut separation: Separation,
    age: u64,
    subject: &AnalysedPattern,
    progress: &Progress,
) -> Result<Vec<Tally>> {
    let rule = &subject.naming_rule;
    let without_walls = |object: Object| {
        if subject.walls.is_empty() { Some(object) } else { object.without_state(Unmarked::WALL) }
    };
    let mut by_code = BTreeMap::<String, (u64, Pattern, Vec<Rect>)>::new();
    let mut codes = hashbrown::HashMap::new();
    for object in std::mem::take(&mut separation.objects).into_iter().filter_map(without_walls) {
        if progress.is_cancelled() {
            return Err(SimulationError::Cancelled);
        }
        // The key includes the period, because the same shape can evolve differently next to a wall.
        let key = (object.shape(), object.phases.len());
        let code = codes.entry(key).or_insert_with(|| object.code(rule));
        let first = || (0, near_the_origin(&object.phases[0], &separation.anchor, &subject.document.rule), Vec::new());
        let (count, _, places) = by_code.entry(code.clone()).or_insert_with(first);
        *count += 1;
        if places.len() < Tally::MAX_PLACES {
            places.extend(separation.bounds_of(&object));
        }
    }
    let example_phase = rule.period().phase_of(&(&subject.document.generation + age + separation.delay));
    let tally = |(apgcode, (count, example, places)): (String, _)| {
        let name = crate::library::name_of(&apgcode, rule);
        Tally { apgcode, name, count, example, example_phase, places }
    };
    let mut tallies: Vec<Tally> = by_code.into_iter().map(tally).collect();
    tallies.sort_by_key(|tally| (std::cmp::Reverse(tally.count), tally.name.is_none(), tally.name));
    Ok(tallies)
}
