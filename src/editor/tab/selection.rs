//! Changes the selection's cells, and pastes the ghost.

use super::state::Tab;
use crate::editing::selection_edit::SelectionEdit;
use crate::editor::notices::Notices;
use crate::editor::worker::Order;
use crate::simulation::Edit;
use crate::topology::Topology;
use crate::{BigInt, PasteMode, Point, Rect, Rule, Turn, text};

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
        let Some(rect) = self.view.selection.as_ref().and_then(|selection| grid.clip(selection)) else { return };
        if let SelectionEdit::Move(by) = &mut edit {
            *by = kept_on_grid(&rect, &self.frame.rule.period().lengthened_move(by), grid);
        }
        let moved = edit.moved(&rect);
        if grid.clip(&moved).as_ref() != Some(&moved) {
            return notices.show("the selection would reach beyond the grid if it were turned here");
        }
        let by = if let SelectionEdit::Move(by) = &edit { by.clone() } else { Point::default() };
        self.view.moved = Some((moved.clone(), &self.view.selection_moved() + &by));
        self.view.selection = Some(moved);
        self.send_edit(Order::EditSelection(rect, edit));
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
        let kept = cells.clipped(self.frame.rule.topology());
        let lost = cells.population() - kept.population();
        if lost > 0_u8.into() {
            notices.show(format!("left out {} outside the grid", text::counted(lost, "cell")));
        }
        self.send_edit(Order::Edit(Edit::pasting(kept, &frame, mode)));
        self.view.ghost.take_if(|_| !repeats);
        self.view.selection = None;
    }
}
