//! The bar above the canvas for the selection.

use super::Interface;
use super::canvas_bars::{TURNS, bar_label, counted_copies, point_fields, row};
use crate::editing::selection_edit::SelectionEdit;
use crate::editor::command::Command;
use crate::{BigInt, Point, Rect, text};
use egui::Ui;

impl Interface {
    pub(super) fn show_selection_bar(&mut self, ui: &mut Ui) {
        let tab = self.workspace.tab();
        let Some(selection) = tab.view.selection.clone() else { return };
        let moved = tab.view.selection_moved();
        let population = tab.frame.selected_population.clone();
        let copies = tab.copies().map(|copies| copies.count());
        let reworks =
            [SelectionEdit::Clear, SelectionEdit::ClearOutside, SelectionEdit::Invert].map(Command::EditSelection);
        let commands = [Command::Copy, Command::Cut].into_iter().chain(TURNS.map(Command::Turn)).chain(reworks);
        ui.spacing_mut().item_spacing.y = 3.0;
        row(ui, 0.0, |ui| {
            let others = [Command::FillSelection, Command::StepGhostOrSelection, Command::Shrink, Command::Deselect];
            for command in commands.chain(others) {
                self.icon_for(ui, command);
            }
        });
        row(ui, 3.0, |ui| {
            let bounds = selection.bounds();
            if let Some(corner) = point_fields(ui, "At", ["Selection x", "Selection y"], &bounds.min) {
                self.perform(Command::SelectShape(selection.translated(&(&corner - &bounds.min)).into()));
            }
            let size = Point::new(bounds.width(), bounds.height());
            if let Some(Point { x, y }) = point_fields(ui, "Size", ["Selection width", "Selection height"], &size) {
                let [width, height] = [x, y].map(|side| side.max(BigInt::from(1)));
                let rect = Rect::sized(bounds.min.clone(), width, height);
                // A shape is cut to the new size, because it has no natural way to grow.
                self.perform(match selection.shape() {
                    Some(_) => selection.cropped(&rect).map(Box::new).map_or(Command::Deselect, Command::SelectShape),
                    None => Command::Select(rect),
                });
            }
            if let Some(typed) = point_fields(ui, "Moved", ["Selection moved x", "Selection moved y"], &moved) {
                self.perform(Command::EditSelection(SelectionEdit::Move(&typed - &moved)));
            }
            if let Some(cells) = population {
                bar_label(ui, text::counted(cells, "cell"));
            }
        });
        row(ui, 4.0, |ui| {
            self.show_solver_menu(ui);
            match copies {
                None => {
                    self.button_for(ui, Command::FindCopies);
                    bar_label(ui, "Hold Shift to add, or Ctrl to subtract.");
                }
                Some(count) => {
                    ui.strong(counted_copies(count));
                    self.icon_for(ui, Command::ShowNextCopy);
                    self.button_for(ui, Command::ReplaceCopies);
                }
            }
        });
    }
}
