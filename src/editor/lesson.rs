//! The tour's lessons, from `assets/lessons.toml`, and how far the user has come in one.

use super::tab_id::TabId;
use super::worker::Frame;
use crate::format::{self, Document, ReadOptions};
use crate::simulation::history::EpochId;
use crate::topology::Boundary;
use crate::{BigInt, library};
use std::sync::LazyLock;

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Goal {
    generation: u64,
    /// Generations since the user changed something.
    after_change: Option<u64>,
    has_dead_edges: bool,
    most_cells: Option<u64>,
    /// A row that some cell is below.
    reaches_down_to: Option<i64>,
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Lesson {
    pub title: String,
    pub text: String,
    pub task: String,
    pub praise: String,
    pattern: String,
    rule: Option<String>,
    pub cell: f64,
    pub selects: Option<[i64; 4]>,
    pub speed: Option<f64>,
    #[serde(default)]
    pub explains: bool,
    goal: Goal,
}

pub(crate) fn lessons() -> &'static [Lesson] {
    #[derive(serde::Deserialize)]
    struct File {
        lesson: Vec<Lesson>,
    }
    static FILE: LazyLock<File> =
        LazyLock::new(|| toml::from_str(include_str!("../../assets/lessons.toml")).expect("the tests take the tour"));
    &FILE.lesson
}

impl Lesson {
    pub(super) fn document(&self) -> Document {
        let read = || format::read(self.pattern.as_bytes(), &ReadOptions::default()).expect("the tests take the tour");
        let mut document = library::find(&self.pattern).map_or_else(read, |entry| entry.document());
        document.centre();
        document.rule = self.rule.iter().find_map(|rule| rule.parse().ok()).unwrap_or_default();
        document.notes.name = Some(self.title.clone());
        document
    }
}

pub(crate) struct Tour {
    /// Of the lesson, from 0.
    pub number: usize,
    pub tab: TabId,
    pub is_done: bool,
    first_epoch: EpochId,
    changed_at: Option<BigInt>,
}

impl Tour {
    pub(super) fn new(number: usize, tab: TabId, frame: &Frame) -> Self {
        Self { number, tab, is_done: false, first_epoch: frame.epoch, changed_at: None }
    }

    pub(super) fn observe(&mut self, frame: &Frame) {
        let (goal, survey) = (&lessons()[self.number].goal, &frame.survey);
        if frame.epoch == self.first_epoch {
            self.changed_at = None;
        } else if self.changed_at.is_none() {
            self.changed_at = Some(frame.edits.first().unwrap_or(&frame.generation).clone());
        }
        let has_run_on = |generations| self.changed_at.as_ref().is_some_and(|at| frame.generation >= at + generations);
        let reaches = |row: i64| survey.bounds.as_ref().is_some_and(|bounds| bounds.end.y > row.into());
        self.is_done |= frame.generation >= goal.generation.into()
            && goal.after_change.is_none_or(has_run_on)
            && (!goal.has_dead_edges || frame.rule.topology().boundary() == Boundary::Dead)
            && goal.most_cells.is_none_or(|most| survey.population <= most.into())
            && goal.reaches_down_to.is_none_or(reaches);
    }
}
