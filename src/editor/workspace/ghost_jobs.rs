//! The jobs that look ahead for a ghost: its own later phases, and what the world would become with it.

use super::state::Workspace;
use crate::editor::foresight::Premise;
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
        let (tab, options) = (self.tab(), self.job_options());
        let rule = tab.frame.rule.clone();
        let wanted = self.tab_mut().view.ghost.as_mut().and_then(|ghost| ghost.adapt_to(&rule));
        if std::mem::replace(&mut self.foresight.ageing, wanted.clone()) == wanted {
            return;
        }
        self.jobs.cancel(|job| job.purpose == JobPurpose::Ageing);
        let Some(ageing) = wanted else { return };
        let advance = move |progress: &_| {
            let mut world = Simulation::new(&Document::new(ageing.cells.clone(), ageing.rule.clone()), &options)?;
            world.advance_with(ageing.generations, progress)?;
            Ok((ageing, world.pattern()?))
        };
        self.spawn(JobPurpose::Ageing, None, advance, |workspace, (ageing, cells)| {
            if let Some(ghost) = &mut workspace.tab_mut().view.ghost {
                ghost.take_aged(ageing, cells);
            }
        });
    }

    /// Starts a preview unless one is running. A moving ghost therefore gets as many previews as there is time for.
    fn preview_ghost(&mut self) {
        let (tab, toolbox) = (self.tab(), self.toolbox);
        let Some(ghost) = tab.view.placed_ghost().filter(|_| toolbox.previews) else {
            (self.foresight.premise, self.foresight.preview) = (None, None);
            return self.jobs.cancel(|job| job.purpose == JobPurpose::Previewing);
        };
        // Cells beyond this margin cannot affect the view within the previewed generations.
        let margin = toolbox.preview_generations as f64 * tab.frame.rule.reach() as f64 * tab.view.camera.scale();
        let region =
            (tab.frame.survey.population > MOST_PREVIEWED_CELLS.into()).then(|| tab.view.camera.visible(margin));
        let world = (tab.id, tab.frame.epoch, tab.frame.generation.clone());
        let premise =
            Premise { world, ghost, mode: toolbox.paste_mode, generations: toolbox.preview_generations, region };
        if self.foresight.premise.as_ref() == Some(&premise) || self.jobs.has(JobPurpose::Previewing, None) {
            return;
        }
        self.foresight.premise = Some(premise.clone());
        let Premise { ghost: (cells, frame), mode, generations, region, .. } = premise;
        let (options, snapshot) = (self.job_options(), self.tab_mut().snapshot(region));
        let foresee = move |progress: &_| {
            let mut world = Simulation::new(&snapshot()?.document, &options)?;
            world.edit(&Edit::pasting(cells, &frame, mode))?;
            world.advance_with(generations, progress)?;
            Ok(world.pattern()?)
        };
        self.spawn(JobPurpose::Previewing, Some(self.active), foresee, |workspace, cells| {
            workspace.foresight.preview = Some(cells);
        });
    }

    /// Returns what the active tab's world would become if the ghost were put down.
    pub(crate) fn preview(&self) -> Option<&Pattern> {
        self.foresight.preview.as_ref()
    }
}
