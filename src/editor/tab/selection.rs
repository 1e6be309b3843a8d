//! Changes the selection's cells, and pastes the ghost.

use super::state::Tab;
use super::viewport::MovedSelection;
use crate::construction::Copies;
use crate::editing::selection::Selection;
use crate::editing::selection_edit::{SelectionEdit, move_after_turn};
use crate::editor::notices::Notices;
use crate::editor::worker::Order;
use crate::simulation::Edit;
use crate::simulation::history::NotesChange;
use crate::topology::Topology;
use crate::{BigInt, PasteMode, Pattern, Point, Rect, Rule, Turn, text};
use std::sync::Arc;

/// Shortens a move so that `rect` stays on the grid.
pub(super) fn kept_on_grid(rect: &Rect, by: &Point, grid: Topology) -> Point {
    let along = |by: &BigInt, first: &BigInt, end: &BigInt, corner: BigInt, side: u32| match side {
        0 => by.clone(),
        _ => by.clone().min(&corner + side - end).max(corner - first),
    };
    Point::new(
        along(&by.x, &rect.min.x, &rect.end.x, grid.corner().x, grid.width),
        along(&by.y, &rect.min.y, &rect.end.y, grid.corner().y, grid.height),
    )
}

impl Tab {
    pub(crate) fn edit_selection(&mut self, mut edit: SelectionEdit, notices: &mut Notices) {
        let grid = self.frame.rule.topology();
        let Some(selection) = self.view.selection.as_ref().and_then(|selection| selection.clipped(grid)) else {
            return;
        };
        if let SelectionEdit::Move(by) = &mut edit {
            let period = self.frame.rule.period();
            let allowed = period.lengthened_move(by);
            if allowed != *by {
                notices.show(
                    "under this rule a pattern moves in even steps, because one step would change how it evolves",
                );
            }
            *by = kept_on_grid(selection.bounds(), &allowed, grid);
            // An edge has cut the move short, so it ends one cell earlier if it would otherwise be odd.
            if period.cell_phase(by) != 0 {
                *by = Point::new(&by.x / 2 * 2, &by.y / 2 * 2);
            }
        }
        if let SelectionEdit::Turn(turn) = edit
            && self.frame.rule.has_blocks()
        {
            edit = SelectionEdit::TurnAndMove(turn, move_after_turn(&self.frame.rule, selection.bounds(), turn));
        }
        let moved = edit.moved(&selection);
        if grid.clip(moved.bounds()).as_ref() != Some(moved.bounds()) {
            return notices.show("the selection would reach beyond the grid if it were turned here");
        }
        let by = if let SelectionEdit::Move(by) = &edit { by.clone() } else { Point::default() };
        let labels = self.labels_in(&selection);
        let notes = self.move_labels(&labels, &edit, selection.bounds());
        self.view.moved =
            Some(MovedSelection { selection: moved.clone(), by: &self.view.selection_moved() + &by, labels });
        self.view.selection = Some(moved);
        self.send_edit(Order::EditSelection(selection, edit, notes));
    }

    /// Returns the numbers of the labels that belong to a selection.
    fn labels_in(&self, selection: &Selection) -> Vec<usize> {
        let is_carried = |index: &usize| self.view.last_move().is_none_or(|moved| moved.labels.contains(index));
        let labels = &self.staging.labels;
        (0..labels.len()).filter(|&index| selection.contains(&labels[index].cell())).filter(is_carried).collect()
    }

    fn move_labels(&mut self, labels: &[usize], edit: &SelectionEdit, bounds: &Rect) -> Option<NotesChange> {
        let move_of = |&index: &usize| {
            let cell = self.staging.labels[index].cell();
            let reached = edit.carried_along(&Pattern::solid(&Rect::spanning(&cell, &cell)), bounds).bounds()?.min;
            (reached != cell).then(|| (index, &reached - &cell))
        };
        let moves: Vec<_> = labels.iter().filter_map(move_of).collect();
        if moves.is_empty() {
            return None;
        }
        let mut notes = self.file.notes.clone();
        notes.move_labels(&moves);
        self.replace_notes(notes)
    }

    /// Returns the copies of the selection, if they have been found among the present cells.
    pub(crate) fn copies(&self) -> Option<&Arc<Copies>> {
        let found = self.found_copies.as_ref()?;
        let is_present = found.epoch == self.frame.epoch && found.generation == self.frame.generation;
        (is_present && self.view.selection.as_ref() == Some(&found.selection)).then_some(&found.copies)
    }

    /// Fixes the ghost's corner at a cell. With `None`, the ghost follows the pointer again.
    pub(crate) fn pin_ghost(&mut self, corner: Option<Point>) {
        let Some(ghost) = &mut self.view.ghost else { return };
        ghost.keep_snapped_cells(&self.frame.rule);
        ghost.is_pinned = corner.is_some();
        if let Some(corner) = corner {
            ghost.hover = Some(&corner + &(&ghost.frame.centre() - &ghost.frame.min));
            ghost.nudge = Point::default();
        }
    }

    pub(crate) fn turn(&mut self, turn: Turn, notices: &mut Notices) {
        match &mut self.view.ghost {
            Some(ghost) => ghost.turn(turn),
            None => self.edit_selection(SelectionEdit::Turn(turn), notices),
        }
    }

    /// Returns the ghost's own rule on the present grid, unless that is the present rule.
    pub(crate) fn offered_rule(&self) -> Option<Rule> {
        let own = &self.view.ghost.as_ref()?.rule;
        let present = &self.frame.rule;
        let is_same = own.has_same_live_cells(present) && own.conversion_to(present).is_none();
        own.on(present.topology()).ok().filter(|_| !is_same)
    }

    pub(crate) fn place_ghost(&mut self, repeats: bool, mode: PasteMode, notices: &mut Notices) {
        if self.view.ghost.as_mut().is_some_and(|ghost| ghost.adapt_to(&self.frame.rule).is_some()) {
            return notices.show("the ghost is still being advanced");
        }
        let Some((cells, frame)) = self.view.placed_ghost() else { return };
        if self.view.ghost.as_ref().is_some_and(|ghost| !ghost.is_in_phase(&self.frame.rule, &self.frame.generation)) {
            notices.show("this pattern evolves as it did only if it is placed one generation earlier or later");
        }
        let kept = cells.clipped(self.frame.rule.topology());
        let lost = cells.population() - kept.population();
        if lost > 0_u8.into() {
            notices.show(format!("left out {} outside the grid", text::counted(lost, "cell")));
        }
        let edit = Edit::pasting(kept, &frame, mode);
        self.send_edit(Order::Edit(Edit { cleared: edit.cleared.overlaid(&self.view.cells_in_the_way()), ..edit }));
        self.view.ghost.take_if(|_| !repeats);
        self.view.selection = None;
    }
}
