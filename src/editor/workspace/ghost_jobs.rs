//! The jobs that look ahead for a ghost: its own later phases, and what the world would become with it.

use super::state::Workspace;
use crate::editor::ghost_preview::PreviewRequest;
use crate::editor::jobs::JobPurpose;
use crate::format::Document;
use crate::simulation::Edit;
use crate::{Pattern, Simulation};

/// With more live cells than this, only the part of the world near the view is previewed.
const MOST_PREVIEWED_CELLS: u32 = 200_000;

impl Workspace {
    pub(super) fn look_ahead(&mut self) {
        self.age_ghost();
        self.preview_ghost();
    }

    fn age_ghost(&mut self) {
        let tab = self.tab();
        let options = self.job_options();
        let rule = tab.frame.rule.clone();
        let wanted = self.tab_mut().view.ghost.as_mut().and_then(|ghost| ghost.adapt_to(&rule));
        if std::mem::replace(&mut self.ghost_preview.advance_request, wanted.clone()) == wanted {
            return;
        }
        self.jobs.cancel(|job| job.purpose == JobPurpose::AdvancingGhost);
        let Some(advance_request) = wanted else { return };
        let advance = move |progress: &_| {
            let mut world =
                Simulation::new(&Document::new(advance_request.cells.clone(), advance_request.rule.clone()), &options)?;
            world.advance_with(advance_request.generations, progress)?;
            Ok((advance_request, world.pattern()?))
        };
        self.spawn(JobPurpose::AdvancingGhost, None, advance, |workspace, (advance_request, cells)| {
            if let Some(ghost) = &mut workspace.tab_mut().view.ghost {
                ghost.take_aged(advance_request, cells);
            }
        });
    }

    /// Starts a preview unless one is running. A moving ghost therefore gets as many previews as there is time for.
    fn preview_ghost(&mut self) {
        let tab = self.tab();
        let toolbox = self.toolbox;
        let Some(ghost) = tab.view.placed_ghost().filter(|_| toolbox.previews) else {
            self.ghost_preview.request = None;
            self.ghost_preview.preview = None;
            return self.jobs.cancel(|job| job.purpose == JobPurpose::Previewing);
        };
        // Cells beyond this margin cannot affect the view within the previewed generations.
        let margin = toolbox.preview_generations as f64 * tab.frame.rule.reach() as f64 * tab.view.camera.scale();
        let region =
            (tab.frame.survey.population > MOST_PREVIEWED_CELLS.into()).then(|| tab.view.camera.visible(margin));
        let world = (tab.id, tab.frame.epoch, tab.frame.generation.clone());
        let request =
            PreviewRequest { world, ghost, mode: toolbox.paste_mode, generations: toolbox.preview_generations, region };
        if self.ghost_preview.request.as_ref() == Some(&request) || self.jobs.has(JobPurpose::Previewing, None) {
            return;
        }
        self.ghost_preview.request = Some(request.clone());
        let PreviewRequest { ghost: (cells, frame), mode, generations, region, .. } = request;
        let options = self.job_options();
        let snapshot = self.tab_mut().snapshot(region);
        let compute_preview = move |progress: &_| {
            let mut world = Simulation::new(&snapshot()?.document, &options)?;
            world.edit(&Edit::pasting(cells, &frame, mode))?;
            world.advance_with(generations, progress)?;
            Ok(world.pattern()?)
        };
        self.spawn(JobPurpose::Previewing, Some(self.active), compute_preview, |workspace, cells| {
            workspace.ghost_preview.preview = Some(cells);
        });
    }

    /// Returns what the active tab's world would become if the ghost were put down.
    pub(crate) fn preview(&self) -> Option<&Pattern> {
        self.ghost_preview.preview.as_ref()
    }
}
