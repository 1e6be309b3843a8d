//! What a pattern leaves behind.

use super::fate::{self, Fate};
use super::objects::{Object, Separation};
use super::search::Search;
use super::subject::Subject;
use crate::engine::{Result, SimulationError};
use crate::format::Document;
use crate::rule::Unmarked;
use crate::{Pattern, Progress, Rect};
use std::collections::BTreeMap;

const MOST_PLACES: usize = 1000;

/// One kind of object in a [`Census`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Catagolue's code. Under a rule with more than two states it has layers.
    pub apgcode: String,
    /// The common name, if the object has one that Lifeloom knows.
    pub name: Option<&'static str>,
    /// How many there are.
    pub count: u64,
    /// One of them.
    pub example: Pattern,
    /// Where the first few are when the pattern has settled.
    pub(crate) places: Vec<Rect>,
}

/// What [`census`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The generations until the pattern settled; `None` if the effort ran out first, and the
    /// objects are those that stood apart by then.
    pub lifespan: Option<u64>,
    /// Commonest first.
    pub objects: Vec<Tally>,
    /// The clusters of cells that are no periodic object, and so are not counted.
    pub unresolved: u64,
}

impl Census {
    pub(crate) fn summary(&self) -> String {
        let objects = crate::text::counted(self.objects.iter().map(|tally| tally.count).sum::<u64>(), "object");
        let rest = if self.unresolved > 0 { "; the rest could not be taken apart" } else { "" };
        match self.lifespan {
            Some(lifespan) => format!("{objects} after {}{rest}", crate::text::counted(lifespan, "generation")),
            None => {
                format!("it had not settled when the effort ran out, so this counts only what stood apart: {objects}")
            }
        }
    }
}

/// Runs a pattern until it settles, and counts the objects that remain or have flown off.
pub fn census(document: &Document, search: &Search) -> Result<Census> {
    let subject = Subject::of(document);
    let (lifespan, separation) = remains_of(&subject, search)?;
    let unresolved = separation.unresolved;
    Ok(Census { lifespan, objects: tallies(separation, &subject, &search.progress)?, unresolved })
}

/// The lifespan and the objects of a [`census`], before they are tallied.
pub(crate) fn remains(document: &Document, search: &Search) -> Result<(Option<u64>, Separation)> {
    remains_of(&Subject::of(document), search)
}

fn remains_of(subject: &Subject, search: &Search) -> Result<(Option<u64>, Separation)> {
    Ok(match fate::of_subject(subject, search)? {
        Fate::Dies { lifespan } => (Some(lifespan), Separation::default()),
        Fate::Scatters { lifespan, separation, .. } => (Some(lifespan), separation),
        Fate::Repeats { lifespan, period, .. } => {
            (Some(lifespan), fate::separate_after(&subject.document, lifespan, period, search)?)
        }
        Fate::Unknown { last } => (None, fate::separate_after(&last, 0, 30, search)?),
    })
}

/// Commonest first.
pub(super) fn tallies(mut separation: Separation, subject: &Subject, progress: &Progress) -> Result<Vec<Tally>> {
    let rule = &subject.naming_rule;
    let without_walls = |object: Object| match subject.walls.is_empty() {
        true => Some(object),
        false => object.without_state(Unmarked::WALL),
    };
    let (mut by_code, mut codes) = (BTreeMap::<String, (u64, Pattern, Vec<Rect>)>::new(), hashbrown::HashMap::new());
    for object in std::mem::take(&mut separation.objects).into_iter().filter_map(without_walls) {
        if progress.is_cancelled() {
            return Err(SimulationError::Cancelled);
        }
        // Beside a wall, one shape can go different ways.
        let key = (object.shape(), object.phases.len());
        let code = codes.entry(key).or_insert_with(|| object.code(rule));
        let first = || (0, Pattern::from_cells(object.shape()), Vec::new());
        let (count, _, places) = by_code.entry(code.clone()).or_insert_with(first);
        *count += 1;
        if places.len() < MOST_PLACES {
            places.extend(separation.place_of(&object));
        }
    }
    let tally = |(apgcode, (count, example, places)): (String, _)| {
        let name = crate::library::name_of(&apgcode, rule);
        Tally { apgcode, name, count, example, places }
    };
    let mut tallies: Vec<Tally> = by_code.into_iter().map(tally).collect();
    tallies.sort_by_key(|tally| (std::cmp::Reverse(tally.count), tally.name.is_none(), tally.name));
    Ok(tallies)
}
