//! The jobs that ask the solver about the selection.

use super::state::Workspace;
use crate::editing::selection::Selection;
use crate::editor::jobs::{Failure, JobPurpose};
use crate::editor::solver::{MAX_PATTERNS, MAX_RECIPES, MAX_SIDE, PeriodicForm, SolverPage, SolverQuestion, Verdict};
use crate::editor::source::Source;
use crate::editor::worker::Order;
use crate::format::Document;
use crate::geometry::Area;
use crate::simulation::Edit;
use crate::solve::{Answer, Goal, Limits, Outcome, Parent, Periodic, Surroundings, Synthesis, Watch};
use crate::{Options, Pattern, Progress, Rect, text};
use std::collections::BTreeMap;
use std::time::Duration;

/// A still life may reach this many cells beyond the selection.
const MAX_STILL_LIFE_MARGIN: i64 = 4;
/// Two cells that are further apart than this cannot affect the same cell.
const INTERACTION_DISTANCE: i64 = 2;
/// After this long, a still life is used even if one with fewer cells may exist.
const TIME_FOR_FEWEST: Duration = Duration::from_secs(2);

fn limits(options: &Options, progress: &Progress) -> Limits {
    Limits { options: options.clone(), progress: progress.clone(), ..Limits::default() }
}

/// The solver works on the infinite plane, whatever the tab's grid is.
fn on_the_plane(mut document: Document) -> Document {
    document.rule = document.rule.on_the_plane();
    document
}

fn find_parent(target: Document, limits: &Limits) -> Result<Document, Failure> {
    let question = Parent::new(target);
    let answer = question.solve(limits)?;
    if let Some(solution) = answer.solutions.into_iter().next() {
        return Ok(solution.document);
    }
    let inside = Parent { surroundings: Surroundings::Ignored, ..question }.solve(limits)?;
    Err(match inside.outcome {
        Outcome::None => "this is a Garden of Eden: no pattern of any size becomes these cells".into(),
        _ => format!("there is no {}", answer.bounds).into(),
    })
}

/// Returns a still life that has all the drawn cells. Its other cells keep clear of the `others`.
fn complete_still_life(
    drawn: &Document,
    others: &Pattern,
    room: &Rect,
    bounds: &Rect,
    limits: &Limits,
) -> Result<Pattern, Failure> {
    for margin in 0..=MAX_STILL_LIFE_MARGIN {
        let Some(rect) = grown(bounds, margin).intersection(room) else { continue };
        let area = rect.relative_to(&rect.min).ok_or("the selection is too large")?;
        let mut given = BTreeMap::new();
        for (x, y, _) in others.cells_from(&rect.min) {
            let near = Area::sized(x, y, 1, 1).grown(INTERACTION_DISTANCE).intersection(area);
            given.extend(near.points().map(|(x, y)| ((x as u32, y as u32), false)));
        }
        let alive = drawn.pattern.cells_from(&rect.min).into_iter().filter(|cell| cell.2 == 1);
        given.extend(alive.map(|(x, y, _)| ((x as u32, y as u32), true)));
        let size = (area.width() as u32, area.height() as u32);
        let any = Periodic { given: given.into_iter().collect(), ..Periodic::new(drawn.rule.clone(), size, 1) };
        let Some(first) = any.solve(limits)?.solutions.pop() else { continue };
        let briefly = Limits { time_limit: Some(TIME_FOR_FEWEST), ..limits.clone() };
        let fewest = Periodic { goal: Goal::Fewest, ..any }.solve(&briefly)?.solutions.pop();
        return Ok(fewest.unwrap_or(first).document.pattern.translated(&rect.min));
    }
    Err(format!("no still life within {MAX_STILL_LIFE_MARGIN} cells of the selection has all these cells").into())
}

fn grown(rect: &Rect, by: i64) -> Rect {
    Rect { min: rect.min.offset(-by, -by), end: rect.end.offset(by, by) }
}

/// Returns the width and the height of a selection that is small enough to be completed or painted.
fn size_of_box(selection: &Selection) -> Option<(u32, u32)> {
    let side = |length| u32::try_from(length).ok().filter(|&length| length <= MAX_SIDE);
    side(selection.bounds().width()).zip(side(selection.bounds().height()))
}

impl Workspace {
    pub(crate) fn solver_page(&self) -> Option<&SolverPage> {
        self.solver_page.as_ref()
    }

    /// Returns the progress of the search that the solver's page shows, while it runs.
    pub(crate) fn solver_progress(&self) -> Option<f32> {
        let mut jobs = self.jobs.all().iter();
        let job = jobs.find(|job| job.purpose == JobPurpose::FillingGallery && !job.progress.is_cancelled())?;
        Some(job.progress.fraction())
    }

    pub(super) fn stop_solver(&mut self) {
        self.jobs.cancel(|job| job.purpose == JobPurpose::FillingGallery);
    }

    pub(super) fn solve(&mut self, job: SolverQuestion) {
        let Some(selection) = self.tab().view.selection.clone() else { return };
        self.set_running(false);
        match (job, size_of_box(&selection)) {
            (SolverQuestion::Parent, _) => self.open_parent(selection),
            (SolverQuestion::Synthesis, _) => self.find_syntheses(selection),
            (SolverQuestion::StillLife, Some(_)) => self.make_stable(selection),
            (SolverQuestion::Periodic, Some(size)) => self.open_periodic_form(selection, size),
            (_, None) => self
                .notices
                .show_error(format!("the selection is too large. Select at most {MAX_SIDE}x{MAX_SIDE} cells")),
        }
    }

    fn open_parent(&mut self, selection: Selection) {
        let options = self.job_options();
        let snapshot = self.tab_mut().snapshot_of(Some(selection));
        let find = move |progress: &_| find_parent(on_the_plane(snapshot()?.document), &limits(&options, progress));
        self.spawn(JobPurpose::FindingParent, Some(self.active), find, |workspace, parent| {
            workspace.to_open.push_back(Source::of(parent));
            workspace.notices.show("this is a parent: step once, and the selected cells appear");
        });
    }

    fn make_stable(&mut self, selection: Selection) {
        let id = self.active;
        let options = self.job_options();
        let tab = self.tab_mut();
        let surroundings = grown(selection.bounds(), MAX_STILL_LIFE_MARGIN + INTERACTION_DISTANCE);
        let Some(room) = tab.frame.rule.topology().clip(&surroundings) else { return };
        let snapshot = tab.snapshot_of(Some(room.clone().into()));
        let complete = move |progress: &_| {
            let snapshot = snapshot()?;
            let moment = (snapshot.epoch, snapshot.document.generation.clone());
            let mut drawn = on_the_plane(snapshot.document);
            let others = drawn.pattern.without(&selection.mask());
            drawn.pattern = drawn.pattern.within(&selection.mask());
            if drawn.pattern.is_empty() {
                return Err("draw some cells in the selection first".into());
            }
            let cells = complete_still_life(&drawn, &others, &room, selection.bounds(), &limits(&options, progress))?;
            Ok((moment, drawn.pattern, cells))
        };
        self.spawn(JobPurpose::MakingStable, Some(id), complete, move |workspace, (moment, drawn, cells)| {
            let added = cells.without(&drawn).population();
            let Some(tab) = workspace.find_mut(id) else { return };
            let words = if tab.is_changing() || (tab.frame.epoch, tab.frame.generation.clone()) != moment {
                "the cells have changed in the meantime, so nothing was added".into()
            } else if cells == drawn {
                "these cells are already stable".into()
            } else {
                tab.view.selection = cells.bounds().map(Selection::from);
                tab.send_edit(Order::Edit(Edit { cleared: drawn, cells, cancels: false }));
                format!("added {} to make it stable", text::counted(added, "cell"))
            };
            workspace.notices.show(words);
        });
    }

    fn open_periodic_form(&mut self, selection: Selection, size: (u32, u32)) {
        let origin = (self.active, selection.clone());
        let rule = self.tab().frame.rule.on_the_plane();
        // Asking again about the same selection returns to what the user has painted and found.
        if self
            .solver_page
            .as_ref()
            .is_some_and(|page| page.form.is_some() && page.origin == origin && page.rule == rule)
        {
            return;
        }
        self.stop_solver();
        self.solver_page = None;
        let snapshot = self.tab_mut().snapshot_of(Some(selection.clone()));
        let read = move |_: &_| Ok(PeriodicForm::of(&selection, &snapshot()?.document, size));
        self.spawn(JobPurpose::ReadingBox, Some(self.active), read, |workspace, form| {
            workspace.solver_page = Some(SolverPage::new(origin, rule, Some(form)));
        });
    }

    /// Returns whether the solver's page has something to show, or is about to.
    pub(crate) fn has_solver_page(&self) -> bool {
        self.solver_page.is_some() || self.jobs.has(JobPurpose::ReadingBox, None)
    }

    pub(super) fn set_periodic_form(&mut self, form: PeriodicForm) {
        self.stop_solver();
        if let Some(page) = &mut self.solver_page {
            page.form = Some(form);
            page.verdict = Verdict::NotAsked;
        }
    }

    pub(super) fn find_periodic(&mut self) {
        let Some(page) = &mut self.solver_page else { return };
        let Some(question) = page.form.as_ref().map(|form| form.question(&page.rule)) else { return };
        let watch = page.begin_search();
        self.fill_gallery(watch, MAX_PATTERNS, move |limits| Ok(question.solve(limits)?));
    }

    fn find_syntheses(&mut self, selection: Selection) {
        self.jobs.cancel(|job| job.purpose == JobPurpose::ReadingBox);
        let mut page = SolverPage::new((self.active, selection.clone()), self.tab().frame.rule.on_the_plane(), None);
        let watch = page.begin_search();
        self.solver_page = Some(page);
        let snapshot = self.tab_mut().snapshot_of(Some(selection));
        self.fill_gallery(watch, MAX_RECIPES, move |limits| {
            let question = Synthesis { recipes: MAX_RECIPES, ..Synthesis::new(on_the_plane(snapshot()?.document), 3) };
            Ok(question.solve(limits)?)
        });
    }

    /// Runs a search that ends when it has `wanted` solutions, and shows them on the solver's page.
    fn fill_gallery(
        &mut self,
        watch: Watch,
        wanted: usize,
        search: impl FnOnce(&Limits) -> Result<Answer, Failure> + Send + 'static,
    ) {
        self.stop_solver();
        let options = self.job_options();
        let work = move |progress: &_| search(&Limits { watch, ..limits(&options, progress) });
        self.spawn_with_outcome(JobPurpose::FillingGallery, None, work, move |workspace, outcome| {
            let Some(page) = &mut workspace.solver_page else { return };
            page.verdict = match outcome {
                Ok(Answer { solutions, bounds, .. }) => Verdict::Concluded(match solutions.len() {
                    0 => format!("There is no {bounds}."),
                    found if found < wanted => "The search is complete.".into(),
                    _ => format!("The search stops at {wanted}. There may be more."),
                }),
                Err(failure) => Verdict::Failed(failure.to_string()),
            };
        });
    }
}
