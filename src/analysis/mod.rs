//! What a pattern is, and what it leaves behind.

pub(crate) mod explain;
pub(crate) mod fate;
pub(crate) mod name_object;
mod objects;
#[cfg(test)]
mod tests;

use crate::engine::{Options, Result};
use crate::format::Document;
use crate::{Pattern, Progress};
use fate::Fate;
use objects::Object;
use std::collections::BTreeMap;
use std::fmt;

/// How hard to look.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Search {
    /// The most work to do, counted as live cells times generations.
    pub effort: u64,
    /// For the simulation that the search runs.
    pub options: Options,
    /// Cancels the search, and hears how much of the effort is spent.
    pub progress: Progress,
    /// Whatever happens after this many generations is of no interest.
    pub(crate) horizon: Option<u64>,
}

impl Default for Search {
    fn default() -> Self {
        Self { effort: 500_000_000, options: Options::default(), progress: Progress::default(), horizon: None }
    }
}

impl Search {
    /// With enough effort for a soup the size of `document` to settle.
    pub(crate) fn patient(document: &Document, options: &Options, progress: &Progress) -> Self {
        let population = u64::try_from(document.pattern.population()).unwrap_or(u64::MAX);
        let effort = Self::default().effort.saturating_add(population.min(1 << 24) * 20_000);
        Self { effort, options: options.clone(), progress: progress.clone(), horizon: None }
    }
}

/// How a pattern behaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// It never changes.
    StillLife,
    /// It returns to its first shape and place.
    Oscillator,
    /// It returns to its first shape in another place.
    Spaceship,
    /// No cell is left in the end.
    Dies,
    /// It turns into periodic objects that never meet.
    Settles,
    /// The effort ran out first.
    Unknown,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::StillLife => "still life",
            Self::Oscillator => "oscillator",
            Self::Spaceship => "spaceship",
            Self::Dies => "dies",
            Self::Settles => "settles",
            Self::Unknown => "unknown",
        })
    }
}

/// What [`identify`] found. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// How the pattern behaves.
    pub kind: Kind,
    /// The period of the pattern, or of all that it settles into.
    pub period: Option<u64>,
    /// How far it moves in one period.
    pub displacement: Option<(i64, i64)>,
    /// The generations until it has died or settled.
    pub lifespan: Option<u64>,
    /// Catagolue's code, for a periodic pattern of two states.
    pub apgcode: Option<String>,
    /// The common name, if the built-in library has the object.
    pub name: Option<&'static str>,
}

impl Identity {
    /// A spaceship's speed, such as `c/4 diagonal`.
    pub fn speed(&self) -> Option<String> {
        let ((dx, dy), period) = (self.displacement?, self.period?);
        let (far, near) = (dx.unsigned_abs().max(dy.unsigned_abs()), dx.unsigned_abs().min(dy.unsigned_abs()));
        let common = num_integer::gcd(far, period);
        let cells = if far == common { String::new() } else { (far / common).to_string() };
        let speed = if period == common { format!("{cells}c") } else { format!("{cells}c/{}", period / common) };
        match near {
            _ if far == 0 => None,
            0 => Some(speed + " orthogonal"),
            _ if near == far => Some(speed + " diagonal"),
            _ => Some(format!("({far},{near})c/{period} oblique")),
        }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (period, after) =
            (self.period.unwrap_or(1), crate::text::counted(self.lifespan.unwrap_or(0), "generation"));
        match self.kind {
            Kind::StillLife => write!(f, "still life"),
            Kind::Oscillator => write!(f, "oscillator of period {period}"),
            Kind::Spaceship => write!(f, "spaceship of period {period}, {}", self.speed().unwrap_or_default()),
            Kind::Dies => write!(f, "dies after {after}"),
            Kind::Settles => write!(f, "settles after {after}, with period {period}"),
            Kind::Unknown => write!(f, "unknown: it did not die, repeat or settle within the effort allowed"),
        }
    }
}

/// Finds out how a pattern behaves. It says [`Kind::Unknown`] rather than guess.
pub fn identify(document: &Document, search: &Search) -> Result<Identity> {
    let unknown =
        Identity { kind: Kind::Unknown, period: None, displacement: None, lifespan: None, apgcode: None, name: None };
    Ok(match fate::find(document, search)? {
        Fate::Unknown { .. } => unknown,
        Fate::Dies { lifespan } => Identity { kind: Kind::Dies, lifespan: Some(lifespan), ..unknown },
        Fate::Repeats { lifespan: 0, period, displacement } => {
            let object = fate::as_object(document, period, displacement, search)?;
            let apgcode = object.as_ref().and_then(|object| object.apgcode(&document.rule));
            let kind = match (displacement, period) {
                ((0, 0), 1) => Kind::StillLife,
                ((0, 0), _) => Kind::Oscillator,
                _ => Kind::Spaceship,
            };
            let name = apgcode.as_ref().and_then(|code| crate::library::name_of(code, &document.rule));
            Identity { kind, period: Some(period), displacement: Some(displacement), apgcode, name, ..unknown }
        }
        Fate::Repeats { lifespan, period, .. } | Fate::Scatters { lifespan, period, .. } => {
            Identity { kind: Kind::Settles, period: Some(period), lifespan: Some(lifespan), ..unknown }
        }
    })
}

/// One kind of object in a [`Census`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Catagolue's code. Under a rule with more states it describes the cells not in state 0.
    pub apgcode: String,
    /// The common name, if the built-in library has the object.
    pub name: Option<&'static str>,
    /// How many there are.
    pub count: u64,
    /// One of them.
    pub example: Pattern,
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
    let (lifespan, separation) = match fate::find(document, search)? {
        Fate::Dies { lifespan } => (Some(lifespan), Default::default()),
        Fate::Scatters { lifespan, separation, .. } => (Some(lifespan), separation),
        Fate::Repeats { lifespan, period, .. } => {
            (Some(lifespan), fate::separate_after(document, lifespan, period, search)?)
        }
        Fate::Unknown { last } => (None, fate::separate_after(&last, 0, 30, search)?),
    };
    let mut by_code: BTreeMap<String, (u64, &Object)> = BTreeMap::new();
    let mut codes = hashbrown::HashMap::new();
    for object in &separation.objects {
        let code = codes.entry(object.shape()).or_insert_with(|| object.code());
        by_code.entry(code.clone()).or_insert((0, object)).0 += 1;
    }
    let tally = |(apgcode, (count, object)): (String, (u64, &Object))| {
        let name = crate::library::name_of(&apgcode, &document.rule);
        Tally { apgcode, name, count, example: Pattern::from_cells(object.shape()) }
    };
    let mut objects: Vec<Tally> = by_code.into_iter().map(tally).collect();
    objects.sort_by_key(|tally| (std::cmp::Reverse(tally.count), tally.name.is_none(), tally.name));
    Ok(Census { lifespan, objects, unresolved: separation.unresolved })
}
