//! Classifies a pattern by its behaviour.

use super::census::{self, Tally};
use super::fate::{self, Fate};
use super::figures::Figures;
use super::growth::{self, PeriodicGrowth};
use super::objects::Separation;
use super::search::Search;
use super::subject::AnalysedPattern;
use crate::engine::Result;
use crate::format::Document;
use crate::rule::Unmarked;
use crate::{Simulation, text};
use std::fmt;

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
    /// The search reached its effort limit without an answer.
    Unknown,
    /// It stays in place and emits spaceships.
    Gun,
    /// It moves, and leaves objects behind.
    Puffer,
    /// It moves and emits only spaceships.
    Rake,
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
            Self::Gun => "gun",
            Self::Puffer => "puffer",
            Self::Rake => "rake",
        })
    }
}

/// What [`identify`] found. It prints as a sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// How the pattern behaves.
    pub kind: Kind,
    /// The period of the pattern, or the common period of the objects that it settles into.
    pub period: Option<u64>,
    /// How far it moves in one period.
    pub displacement: Option<(i64, i64)>,
    /// The generations until it has died or settled.
    pub lifespan: Option<u64>,
    /// Catagolue's code, for a still life, an oscillator or a spaceship.
    pub apgcode: Option<String>,
    /// The common name, if the object has one that Lifeloom knows.
    pub name: Option<&'static str>,
    /// On a bounded grid, the period of the whole grid. It is longer than `period` if the shape moves.
    pub grid_period: Option<u64>,
    /// The statistics of a still life, an oscillator or a spaceship, unless it is too large.
    pub figures: Option<Figures>,
    /// The objects that a gun, a puffer or a rake emits in one period.
    pub output: Vec<Tally>,
}

impl Identity {
    /// The speed of a moving pattern, such as `c/4 diagonal`.
    pub fn speed(&self) -> Option<String> {
        let (dx, dy) = self.displacement?;
        let period = self.period?;
        let major = dx.unsigned_abs().max(dy.unsigned_abs());
        let minor = dx.unsigned_abs().min(dy.unsigned_abs());
        let divisor = num_integer::gcd(major, period);
        let cells = if major == divisor { String::new() } else { (major / divisor).to_string() };
        let speed = if period == divisor { format!("{cells}c") } else { format!("{cells}c/{}", period / divisor) };
        match minor {
            _ if major == 0 => None,
            0 => Some(speed + " orthogonal"),
            _ if minor == major => Some(speed + " diagonal"),
            _ => Some(format!("({major},{minor})c/{period} oblique")),
        }
    }
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let period = self.period.unwrap_or(1);
        let lifespan = text::counted(self.lifespan.unwrap_or(0), "generation");
        match self.kind {
            Kind::StillLife => write!(f, "still life"),
            Kind::Oscillator => write!(f, "oscillator of period {period}"),
            Kind::Spaceship => write!(f, "spaceship of period {period}, {}", self.speed().unwrap_or_default()),
            Kind::Dies if self.lifespan == Some(0) => write!(f, "already empty"),
            Kind::Dies => write!(f, "dies after {lifespan}"),
            Kind::Settles if self.lifespan == Some(0) => write!(f, "already stable, period {period}"),
            Kind::Settles => write!(f, "settles after {lifespan}, with period {period}"),
            Kind::Unknown => write!(f, "unknown: the pattern did not die, repeat or settle within the effort limit"),
            Kind::Gun => write!(f, "gun of period {period}"),
            Kind::Puffer | Kind::Rake => {
                write!(f, "{} of period {period}, {}", self.kind, self.speed().unwrap_or_default())
            }
        }?;
        match self.grid_period {
            Some(grid_period) if self.kind != Kind::StillLife => {
                write!(f, "; the whole grid repeats with period {}", text::grouped(grid_period))
            }
            _ => Ok(()),
        }
    }
}

impl Identity {
    fn of_kind(kind: Kind) -> Self {
        Self {
            kind,
            period: None,
            displacement: None,
            lifespan: None,
            apgcode: None,
            name: None,
            grid_period: None,
            figures: None,
            output: Vec::new(),
        }
    }

    /// The output and the statistics as labels and values, ready to display.
    pub(crate) fn details(&self) -> Vec<(&'static str, String)> {
        let output = |tally: &Tally| ("gives off", tally.count_and_name());
        self.output.iter().map(output).chain(self.figures.iter().flat_map(Figures::rows)).collect()
    }
}

/// Finds out how a pattern behaves. If it cannot be sure, the result is [`Kind::Unknown`].
pub fn identify(document: &Document, search: &Search) -> Result<Identity> {
    let subject = AnalysedPattern::of(document);
    let settled = |lifespan, period| Identity {
        period: Some(period),
        lifespan: Some(lifespan),
        ..Identity::of_kind(Kind::Settles)
    };
    let mut growing = None;
    let mut is_explained = |world: &mut Simulation, effort: f64| {
        if let Some(growth) = growth::find(world, effort, search)? {
            growing = identify_growing(growth, &subject, search)?;
        }
        Ok(growing.is_some())
    };
    let fate = fate::with_checkpoints(&subject, search, &mut is_explained)?;
    Ok(match fate {
        Fate::Unknown { .. } => growing.unwrap_or(Identity::of_kind(Kind::Unknown)),
        Fate::Dies { lifespan } => Identity { lifespan: Some(lifespan), ..Identity::of_kind(Kind::Dies) },
        Fate::Scatters { lifespan, period, .. } => settled(lifespan, period),
        Fate::Repeats { lifespan, period, displacement } => Identity {
            grid_period: fate::grid_period(&subject.document, lifespan, period, displacement, search)?,
            ..if lifespan == 0 {
                identify_periodic(&subject, period, displacement, search)?
            } else {
                settled(lifespan, period)
            }
        },
    })
}

fn identify_periodic(
    subject: &AnalysedPattern,
    period: u64,
    displacement: (i64, i64),
    search: &Search,
) -> Result<Identity> {
    let (mut object, anchor) = fate::as_object(&subject.document, period, displacement, search)?.unzip();
    if !subject.walls.is_empty() {
        object = object.and_then(|object| object.without_state(Unmarked::WALL));
    }
    let period = object.as_ref().filter(|object| object.period(&subject.naming_rule) == 1).map_or(period, |_| 1);
    let kind = match (displacement, period) {
        ((0, 0), 1) => Kind::StillLife,
        ((0, 0), _) => Kind::Oscillator,
        _ => Kind::Spaceship,
    };
    let apgcode = object.as_ref().map(|object| object.code(&subject.naming_rule));
    Ok(Identity {
        period: Some(period),
        displacement: Some(displacement),
        name: apgcode.as_ref().and_then(|code| crate::library::name_of(code, &subject.naming_rule)),
        apgcode,
        figures: object.zip(anchor).map(|(object, anchor)| Figures::of(&object, &anchor, &subject.document.rule)),
        ..Identity::of_kind(kind)
    })
}

fn identify_growing(growth: PeriodicGrowth, subject: &AnalysedPattern, search: &Search) -> Result<Option<Identity>> {
    let emits_only_spaceships = growth.output.iter().all(|object| object.displacement != (0, 0));
    let kind = match (growth.displacement, emits_only_spaceships) {
        ((0, 0), true) => Kind::Gun,
        ((0, 0), false) => return Ok(None),
        (_, true) => Kind::Rake,
        (_, false) => Kind::Puffer,
    };
    Ok(Some(Identity {
        period: Some(growth.period),
        displacement: Some(growth.displacement),
        output: census::tallies(
            Separation { objects: growth.output, ..Separation::default() },
            0,
            subject,
            &search.progress,
        )?,
        ..Identity::of_kind(kind)
    }))
}
