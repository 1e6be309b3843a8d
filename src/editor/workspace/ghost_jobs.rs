//! The jobs that look ahead for a ghost: its own later phases, and what the world would become with it.

use super::state::Workspace;
use crate::construction::{self, Preview};
use crate::editor::jobs::{Failure, JobPurpose};
use crate::editor::lookahead::{Latest, Lookahead, PreviewRequest, WorldKey};
use crate::format::Document;
use crate::simulation::Edit;
use crate::{Pattern, Progress, Simulation};
use std::time::Duration;

/// With more live cells than this, only the part of the world near the view is previewed.
const MAX_PREVIEWED_CELLS: u32 = 200_000;

/// A preview that has taken this long is abandoned when the ghost moves on.
const MAX_STALE_PREVIEW_TIME: Duration = Duration::from_millis(150);

impl Workspace {
    pub(super) fn look_ahead(&mut self) {
        self.age_ghost();
        self.drop_stale_placements();
        self.find_lanes();
        self.find_lanes_of_ghost();
        self.aim_ghost();
        self.find_lanes_with_aimed_ghost();
        self.preview_ghost();
        self.preview_replacements();
    }

    pub(super) fn world_key(&self) -> WorldKey {
        let tab = self.tab();
        WorldKey { tab: tab.id, epoch: tab.frame.epoch, generation: tab.frame.generation.clone() }
    }

    /// Starts the job that `prepare` returns, unless one with this purpose is running or the request is the last one.
    /// A request that keeps changing therefore gets as many answers as there is time for.
    pub(super) fn spawn_if_request_changed<Request, Found, Work>(
        &mut self,
        purpose: JobPurpose,
        latest: fn(&mut Lookahead) -> &mut Latest<Request, Found>,
        wanted: Option<Request>,
        prepare: impl FnOnce(&mut Self, Request) -> Work,
    ) where
        Request: Clone + PartialEq + Send + 'static,
        Found: Send + 'static,
        Work: FnOnce(&Progress) -> Result<Found, Failure> + Send + 'static,
    {
        let Some(request) = wanted else {
            *latest(&mut self.lookahead) = Latest::default();
            return self.jobs.cancel(|job| job.purpose == purpose);
        };
        if latest(&mut self.lookahead).request.as_ref() == Some(&request) || self.jobs.has(purpose, None) {
            return;
        }
        latest(&mut self.lookahead).request = Some(request.clone());
        let work = prepare(self, request.clone());
        self.spawn_with_outcome(purpose, Some(self.active), work, move |workspace, found| {
            latest(&mut workspace.lookahead).answer = Some((request, found.map_err(|failure| failure.to_string())));
        });
    }

    fn age_ghost(&mut self) {
        let tab = self.tab();
        let options = self.job_options();
        let rule = tab.frame.rule.clone();
        let wanted = self.tab_mut().view.ghost.as_mut().and_then(|ghost| ghost.adapt_to(&rule));
        if std::mem::replace(&mut self.lookahead.advance_request, wanted.clone()) == wanted {
            return;
        }
        self.jobs.cancel(|job| job.purpose == JobPurpose::AdvancingGhost);
        let Some(advance_request) = wanted else { return };
        let advance = move |progress: &_| {
            let mut document = Document::new(advance_request.cells.clone(), advance_request.rule.clone());
            document.generation = advance_request.start.clone();
            let mut world = Simulation::new(&document, &options)?;
            world.advance_with(advance_request.generations, progress)?;
            Ok((advance_request, world.pattern()?))
        };
        self.spawn(JobPurpose::AdvancingGhost, None, advance, |workspace, (advance_request, cells)| {
            if let Some(ghost) = &mut workspace.tab_mut().view.ghost {
                ghost.set_advanced_cells(advance_request, cells);
            }
        });
    }

    fn preview_request(&self) -> Option<PreviewRequest> {
        let tab = self.tab();
        let toolbox = self.toolbox;
        let ghost = tab.view.placed_ghost().filter(|_| toolbox.previews && !self.is_replacing_copies())?;
        // Cells beyond this margin cannot affect the view within the generations that are always previewed.
        let margin = toolbox.preview_generations as f64 * tab.frame.rule.reach() as f64 * tab.view.camera.scale();
        let region =
            (tab.frame.survey.population > MAX_PREVIEWED_CELLS.into()).then(|| tab.view.camera.visible(margin));
        Some(PreviewRequest {
            world: self.world_key(),
            ghost,
            in_the_way: tab.view.cells_in_the_way(),
            mode: toolbox.paste_mode,
            min_generations: toolbox.preview_generations,
            region,
        })
    }

    fn preview_ghost(&mut self) {
        let wanted = self.preview_request();
        if let (Some(wanted), Some(last)) = (&wanted, &self.lookahead.preview.request)
            && wanted.ghost != last.ghost
        {
            self.jobs
                .cancel(|job| job.purpose == JobPurpose::Previewing && job.since.elapsed() > MAX_STALE_PREVIEW_TIME);
        }
        self.spawn_if_request_changed(
            JobPurpose::Previewing,
            |lookahead| &mut lookahead.preview,
            wanted,
            |workspace, request| {
                let PreviewRequest { ghost: (cells, frame), in_the_way, mode, min_generations, region, .. } = request;
                let options = workspace.job_options();
                let snapshot = workspace.tab_mut().snapshot(region);
                move |progress: &_| {
                    let mut edit = Edit::pasting(cells, &frame, mode);
                    edit.cleared = edit.cleared.overlaid(&in_the_way);
                    Ok(construction::preview(&snapshot()?.document, &edit, min_generations, &options, progress)?)
                }
            },
        );
    }

    /// Returns what the active tab's world would become with the ghost. It may lag behind a ghost that is moving.
    pub(crate) fn previewed_cells(&self) -> Option<&Pattern> {
        Some(&self.lookahead.preview.found(|request| request.world.tab == self.active)?.ok()?.cells)
    }

    /// Returns the preview or the reason why it failed, but only if it was made for where the ghost is now.
    pub(crate) fn preview(&self) -> Option<Result<&Preview, &str>> {
        let wanted = self.preview_request()?;
        self.lookahead.preview.found(|request| {
            (&request.ghost, request.mode, request.world.epoch) == (&wanted.ghost, wanted.mode, wanted.world.epoch)
        })
    }
}
