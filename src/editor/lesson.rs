//! The tour's lessons, from `assets/lessons.toml`, and how far the user has come in one.

use super::tab::Tab;
use super::tab_id::TabId;
use crate::editing::tools::Toolbox;
use crate::engine::Picture;
use crate::format::{self, Document, ReadOptions};
use crate::render::theme::Theme;
use crate::simulation::history::EpochId;
use crate::simulation::pacing::Speed;
use crate::simulation::{Seed, Start};
use crate::topology::Boundary;
use crate::{BigInt, Pattern, Soup, library};
use std::sync::LazyLock;

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Goal {
    generation: u64,
    /// Generations since the user changed something.
    after_change: Option<u64>,
    has_dead_edges: bool,
    most_cells: Option<u64>,
    /// Some live cell must lie below this row.
    reaches_down_to: Option<i64>,
    /// Whether one of the lesson's own cells has to die as the world runs.
    kills_a_cell: bool,
    /// The lowest speed that the user must choose, in generations a second.
    least_speed: Option<f64>,
    /// The user must zoom out until a cell is no larger than this, in points.
    largest_cell: Option<f64>,
    least_grid_side: u32,
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lesson {
    pub title: String,
    pub text: String,
    pub task: String,
    pub praise: String,
    /// Without a pattern, the grid is filled with a soup.
    pattern: Option<String>,
    rule: Option<String>,
    pub cell: f64,
    pub selects: Option<[i64; 4]>,
    pub speed: Option<f64>,
    #[serde(default)]
    pub explains: bool,
    /// Whether the cells keep the colours of the theme.
    #[serde(default)]
    pub has_colours: bool,
    goal: Goal,
}

pub(crate) fn lessons() -> &'static [Lesson] {
    #[derive(serde::Deserialize)]
    struct File {
        lesson: Vec<Lesson>,
    }
    static FILE: LazyLock<File> = LazyLock::new(|| {
        toml::from_str(include_str!("../../assets/lessons.toml")).expect("assets/lessons.toml is valid")
    });
    &FILE.lesson
}

impl Lesson {
    fn cells(&self) -> Pattern {
        let Some(pattern) = &self.pattern else { return Pattern::default() };
        let read = || format::read(pattern.as_bytes(), &ReadOptions::default()).expect("assets/lessons.toml is valid");
        let mut document = library::find(pattern).map_or_else(read, |entry| entry.document());
        document.centre();
        document.pattern
    }

    pub(super) fn start(&self) -> Start {
        let rule = self.rule.as_ref().and_then(|rule| rule.parse().ok()).unwrap_or_default();
        let mut start = Start::from(Document::new(self.cells(), rule));
        start.notes.name = Some(self.title.clone());
        if let (None, Some(grid)) = (&self.pattern, start.rule.topology().rect()) {
            start.seed = Seed::Soup(Soup::new(0.35, Soup::fresh_seed()), grid);
        }
        start
    }
}

/// The settings that the tour changes, as they were before it began.
#[derive(Clone, Copy)]
pub(super) struct BeforeTheTour {
    pub toolbox: Toolbox,
    pub brush_size: u32,
    pub theme_override: Option<Theme>,
    pub speed: Speed,
}

/// The lesson that the user is taking, and what the tour restores when it ends.
pub(crate) struct Tour {
    pub(super) before: BeforeTheTour,
    /// The number of the lesson, counted from 0.
    pub number: usize,
    pub tab: TabId,
    pub is_done: bool,
    first_epoch: EpochId,
    first_cells: Pattern,
    changed_at: Option<BigInt>,
    has_killed_a_cell: bool,
}

impl Tour {
    pub(super) fn new(number: usize, tab: &Tab, before: BeforeTheTour) -> Self {
        Self {
            before,
            number,
            tab: tab.id,
            is_done: false,
            first_epoch: tab.frame.epoch,
            first_cells: lessons()[number].cells(),
            changed_at: None,
            has_killed_a_cell: false,
        }
    }

    pub(crate) fn lesson(&self) -> &'static Lesson {
        &lessons()[self.number]
    }

    /// Returns whether the picture shows a cell that the lesson began with as dead.
    fn shows_a_first_cell_dead(&self, picture: Option<&Picture>) -> bool {
        let Some(Picture::Memory(raster)) = picture.filter(|picture| picture.view().shift == 0) else { return false };
        let cells_in_view = self.first_cells.cropped(&raster.view.rect()).cells_from(&raster.view.origin);
        cells_in_view.into_iter().any(|(x, y, _)| raster.values[(y * i64::from(raster.view.width) + x) as usize] == 0)
    }

    pub(super) fn observe(&mut self, tab: &Tab, display_scale: f64) {
        let goal = &self.lesson().goal;
        let frame = &tab.frame;
        if frame.epoch == self.first_epoch {
            self.changed_at = None;
            self.has_killed_a_cell = false;
        } else if self.changed_at.is_none() {
            self.changed_at = Some(frame.edits.first().unwrap_or(&frame.generation).clone());
        }
        let has_run_on = |generations| self.changed_at.as_ref().is_some_and(|at| frame.generation >= at + generations);
        if goal.kills_a_cell && has_run_on(1_u64) {
            self.has_killed_a_cell |= self.shows_a_first_cell_dead(frame.picture.as_ref());
        }
        let grid = frame.rule.topology();
        let reaches = |row: i64| frame.survey.bounds.as_ref().is_some_and(|bounds| bounds.end.y > row.into());
        self.is_done |= frame.generation >= goal.generation.into()
            && goal.after_change.is_none_or(has_run_on)
            && (!goal.has_dead_edges || grid.boundary() == Boundary::Dead)
            && goal.most_cells.is_none_or(|most| frame.survey.population <= most.into())
            && goal.reaches_down_to.is_none_or(reaches)
            && (!goal.kills_a_cell || self.has_killed_a_cell)
            && goal.least_speed.is_none_or(|least| tab.modes.speed.pace().is_none_or(|pace| pace >= least))
            && goal.largest_cell.is_none_or(|largest| tab.view.camera.scale() <= largest * display_scale)
            && grid.width >= goal.least_grid_side;
    }
}
