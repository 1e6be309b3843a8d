//! The state of the solver's page: the box that the user paints, and the gallery of what has been found.
//!
//! A [`SolverPage`] belongs to one selection. It searches either for periodic patterns, as its [`PeriodicForm`] describes
//! them, or for glider syntheses. The search runs as a job, and its solutions become [`GalleryItem`]s as they arrive.

use super::tab_id::TabId;
use crate::analysis::objects::{self, Object};
use crate::editing::selection::Selection;
use crate::format::Document;
use crate::solve::{Goal, Periodic, Solution, Symmetry, Watch};
use crate::{EngineKind, Options, Point, Rule, Simulation, SimulationError, library};
use std::collections::BTreeMap;

/// The limit on each side of the box, which must fit in the side panel.
pub(crate) const MAX_SIDE: u32 = 64;
/// A search ends when the gallery has this many periodic patterns, or this many recipes.
pub(super) const MAX_PATTERNS: usize = 30;
pub(super) const MAX_RECIPES: usize = 8;
/// A recipe's animation goes on for this many generations after the object has appeared.
const GENERATIONS_AFTER: u64 = 20;

/// The questions that can be asked about a selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SolverQuestion {
    Parent,
    StillLife,
    Periodic,
    Synthesis,
}

/// What the user has asked of an oscillator or a spaceship.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct PeriodicForm {
    pub size: (u32, u32),
    pub period: u32,
    pub shift: (i32, i32),
    pub symmetry: Symmetry,
    /// The cells that are painted on or off. The others are unknown.
    pub painted: BTreeMap<(u32, u32), bool>,
}

impl PeriodicForm {
    /// Starts with the selection's live cells on, and the cells outside its shape off.
    pub(super) fn of(selection: &Selection, cells: &Document, size: (u32, u32)) -> Self {
        let corner = &selection.bounds().min;
        let paint = |(x, y): (u32, u32)| {
            let cell = corner.offset(x.into(), y.into());
            let is_alive = cells.pattern.state(&cell) == 1;
            (is_alive || !selection.contains(&cell)).then_some(((x, y), is_alive))
        };
        let painted = (0..size.1).flat_map(|y| (0..size.0).map(move |x| (x, y))).filter_map(paint).collect();
        Self { size, period: 2, shift: (0, 0), symmetry: Symmetry::None, painted }
    }

    pub(super) fn question(&self, rule: &Rule) -> Periodic {
        let painted = self.painted.iter().map(|(&cell, &is_alive)| (cell, is_alive));
        Periodic {
            shift: self.shift,
            symmetry: self.symmetry,
            given: painted.filter(|&((x, y), _)| x < self.size.0 && y < self.size.1).collect(),
            goal: Goal::Several(MAX_PATTERNS),
            ..Periodic::new(rule.clone(), self.size, self.period)
        }
    }
}

/// A solution, ready to be shown.
pub(crate) struct GalleryItem {
    pub solution: Solution,
    /// The generations of its animation.
    pub frames: Object,
    /// A periodic pattern's apgcode, and its common name if it has one.
    pub apgcode: Option<String>,
    pub name: Option<&'static str>,
}

impl GalleryItem {
    fn new(solution: Solution, is_recipe: bool) -> Result<Self, SimulationError> {
        let Solution { document, generations, .. } = &solution;
        let options = Options { engine: Some(EngineKind::Cpu), threads: Some(1), ..Options::default() };
        let mut world = Simulation::new(document, &options)?;
        let mut phases = Vec::new();
        for _ in 0..generations + if is_recipe { GENERATIONS_AFTER } else { 0 } {
            phases.push(world.pattern()?.cells_from(&Point::default()));
            world.advance(1)?;
        }
        let last = world.pattern()?.cells_from(&Point::default());
        let displacement = objects::displacement(&phases[0], &last).unwrap_or_default();
        let frames = Object { phases, displacement };
        let apgcode = (!is_recipe).then(|| frames.code(&document.rule));
        let name = apgcode.as_ref().and_then(|apgcode| library::name_of(apgcode, &document.rule));
        Ok(Self { solution, frames, apgcode, name })
    }
}

/// How the last search ended.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Verdict {
    /// The search has not been started.
    NotAsked,
    /// The search is running, or the user has stopped it.
    Open,
    /// The search has been completed, with this conclusion.
    Concluded(String),
    /// The search was refused or has failed, for this reason.
    Failed(String),
}

pub(crate) struct SolverPage {
    /// The selection that the page was opened for.
    pub(super) origin: (TabId, Selection),
    pub(super) rule: Rule,
    /// This is `None` if the page shows syntheses.
    pub form: Option<PeriodicForm>,
    pub watch: Watch,
    pub gallery: Vec<GalleryItem>,
    pub verdict: Verdict,
}

impl SolverPage {
    pub(super) fn new(origin: (TabId, Selection), rule: Rule, form: Option<PeriodicForm>) -> Self {
        Self { origin, rule, form, watch: Watch::default(), gallery: Vec::new(), verdict: Verdict::NotAsked }
    }

    /// Empties the gallery for a new search, and returns the handle through which that search fills it.
    pub(super) fn begin_search(&mut self) -> Watch {
        self.watch = Watch::default();
        self.gallery.clear();
        self.verdict = Verdict::Open;
        self.watch.clone()
    }

    /// Adds the solutions that have arrived to the gallery.
    pub(super) fn collect_solutions(&mut self) {
        for solution in self.watch.solutions_after(self.gallery.len()) {
            match GalleryItem::new(solution, self.form.is_none()) {
                Ok(item) => self.gallery.push(item),
                Err(error) => {
                    self.verdict = Verdict::Failed(error.to_string());
                    self.watch = Watch::default();
                    return;
                }
            }
        }
    }
}
