//! The jobs that select by looking at the cells: an object, the live cells, and the copies of the selection.

use super::state::Workspace;
use crate::construction::{self, Copies, OBJECT_RADIUS};
use crate::editing::camera::Pixel;
use crate::editing::selection::{Combination, Selection};
use crate::editor::jobs::JobPurpose;
use crate::editor::tab::FoundCopies;
use crate::editor::worker::Order;
use crate::format::Document;
use crate::{Pattern, Rect, text};
use std::sync::Arc;

impl Workspace {
    /// Shrinks a selection to the bounds of its live cells. Without one, it selects the bounds of all cells.
    pub(super) fn select_live_cells(&mut self, selection: Option<Selection>) {
        let tab = self.tab_mut();
        if selection.is_none() && !tab.is_working() && tab.frame.is_shown {
            tab.view.selection = tab.frame.survey.bounds.clone().map(Selection::from);
            return;
        }
        let snapshot = tab.snapshot_of(selection.clone());
        let find = |_: &_| {
            let bounds = snapshot()?.document.pattern.bounds();
            Ok(bounds.and_then(|bounds| selection.map_or(Some(bounds.clone().into()), |old| old.cropped(&bounds))))
        };
        self.spawn_for_tab(JobPurpose::ReadingCells, find, |tab, selection| tab.view.selection = selection);
    }

    /// Selects the bounding box of the object under a pixel, without the cells of any other object in that box.
    pub(super) fn select_object(&mut self, at: Pixel, combination: Combination) {
        let tab = self.tab_mut();
        let cell = tab.view.camera.cell_at(at);
        let corners = [-OBJECT_RADIUS, OBJECT_RADIUS].map(|by| cell.offset(by, by));
        let snapshot = tab.snapshot(Some(Rect::spanning(&corners[0], &corners[1])));
        let find = move |progress: &_| {
            let document = snapshot()?.document;
            let Some(object) = construction::object_at(&document, &cell, progress)? else { return Ok(None) };
            let look = document.rule.look();
            let others = document.pattern.without(&object).map_states(|state| look.is_alive(state).into());
            Ok(object.bounds().and_then(|bounds| Selection::of_mask(Pattern::solid(&bounds).without(&others))))
        };
        self.spawn_for_tab(JobPurpose::Selecting, find, move |tab, object| {
            tab.view.selection = combination.of(tab.view.selection.as_ref(), object);
        });
    }

    /// Pauses the world, and marks the copies of the selection.
    pub(super) fn find_copies(&mut self) {
        self.set_running(false);
        let tab = self.tab_mut();
        let Some(selection) = tab.view.selection.clone() else { return };
        let snapshot = tab.snapshot(None);
        let find = move |progress: &_| {
            let snapshot = snapshot()?;
            let copies = Arc::new(Copies::find(&snapshot.document, &selection.mask(), progress)?);
            let generation = snapshot.document.generation;
            Ok(FoundCopies { copies, selection, epoch: snapshot.epoch, generation, last_shown: None })
        };
        self.spawn_for_tab(JobPurpose::FindingCopies, find, |tab, found| tab.found_copies = Some(found));
    }

    /// Returns the copies that the ghost is about to replace, and the ghost as a document.
    fn replacement(&self) -> Option<(Arc<Copies>, Document)> {
        let tab = self.tab();
        tab.view.ghost.as_ref().filter(|ghost| ghost.replaces_copies)?;
        let document = Document::new(tab.view.placed_ghost()?.0, tab.frame.rule.clone());
        Some((tab.copies()?.clone(), Document { generation: tab.frame.generation.clone(), ..document }))
    }

    pub(crate) fn is_replacing_copies(&self) -> bool {
        self.replacement().is_some()
    }

    /// Makes the ghost the replacement for the copies and centres it on the selection, or makes it an ordinary ghost.
    pub(super) fn set_replacing(&mut self, replaces: bool) {
        let tab = self.tab_mut();
        let (Some(ghost), Some(selection)) = (&mut tab.view.ghost, &tab.view.selection) else { return };
        ghost.replaces_copies = replaces;
        ghost.aimed = None;
        let corner = &ghost.frame.min + &(&selection.bounds().centre() - &ghost.frame.centre());
        if replaces {
            ghost.home = corner.clone();
        }
        tab.pin_ghost(replaces.then_some(corner));
    }

    pub(super) fn preview_replacements(&mut self) {
        let replacement = self.replacement();
        let visible = self.tab().view.camera.visible(0.0);
        let wanted = replacement.as_ref().map(|(_, ghost)| (ghost.pattern.clone(), visible));
        self.spawn_if_request_changed(
            JobPurpose::PreviewingReplacements,
            |lookahead| &mut lookahead.replacements,
            wanted,
            |workspace, (_, visible)| {
                let options = workspace.job_options();
                move |progress: &_| match replacement {
                    Some((copies, ghost)) => Ok(copies.replaced_by(ghost, Some(&visible), &options, progress)?.cells),
                    None => Ok(Pattern::default()),
                }
            },
        );
    }

    /// Returns the cells that would take the places of the copies in view.
    pub(crate) fn replacements(&self) -> Option<&Pattern> {
        self.lookahead.replacements.found(|_| true)?.ok()
    }

    pub(super) fn replace_copies(&mut self) {
        let Some((copies, ghost)) = self.replacement() else { return };
        let options = self.job_options();
        let world = self.world_key();
        let count = copies.count();
        let make_edit = move |progress: &_| Ok(copies.replaced_by(ghost, None, &options, progress)?);
        self.jobs.cancel(|job| job.purpose == JobPurpose::Replacing);
        self.spawn(JobPurpose::Replacing, Some(self.active), make_edit, move |workspace, edit| {
            if workspace.world_key() != world || workspace.tab().is_changing() || workspace.scripts.running.is_some() {
                return workspace.notices.show_error("the world has changed meanwhile, so nothing was replaced");
            }
            let tab = workspace.tab_mut();
            tab.send_edit(Order::Edit(edit));
            tab.view.ghost = None;
            tab.view.selection = None;
            let copies = if count == 1 { "1 copy".into() } else { format!("{} copies", text::grouped(count)) };
            workspace.notices.show(format!("replaced {copies}"));
        });
    }
}
