//! The bars above the canvas for what is being pasted, and for the selection.

use super::Interface;
use super::widgets::{icon_button, note, number_field};
use crate::editing::selection_edit::SelectionEdit;
use crate::editor::NotesEdit;
use crate::editor::command::Command;
use crate::{BigInt, PasteMode, Point, Rect, Turn, text};
use egui::{ComboBox, DragValue, Label, RichText, Ui};
use lucide_icons::Icon;

const TURNS: [Turn; 4] = [Turn::Anticlockwise, Turn::Clockwise, Turn::FlipX, Turn::FlipY];
const MODES: [(PasteMode, &str, &str); 4] = [
    (PasteMode::Or, "Add (or)", "Add to the cells that are there"),
    (PasteMode::Copy, "Replace (copy)", "Replace the whole rectangle"),
    (PasteMode::Xor, "Toggle (xor)", "Cells that meet cancel out"),
    (PasteMode::And, "Keep (and)", "Within the rectangle, only cells that meet stay"),
];

fn caption(ui: &mut Ui, words: impl Into<String>) {
    ui.add(Label::new(RichText::new(words).small().weak()).extend());
}

/// Shows two fields after a caption. Returns both numbers when either has been changed.
fn pair(ui: &mut Ui, title: &str, names: [&str; 2], Point { x, y }: &Point) -> Option<Point> {
    caption(ui, title);
    match (number_field(ui, names[0], x), number_field(ui, names[1], y)) {
        (None, None) => None,
        (new_x, new_y) => Some(Point::new(new_x.unwrap_or(x.clone()), new_y.unwrap_or(y.clone()))),
    }
}

fn row(ui: &mut Ui, gap: f32, contents: impl FnOnce(&mut Ui)) {
    ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = gap;
        contents(ui);
    });
}

impl Interface {
    pub(super) fn show_paste_bar(&mut self, ui: &mut Ui) {
        let view = &self.workspace.tab().view;
        let (Some(ghost), Some(corner)) = (&view.ghost, view.ghost_corner()) else { return };
        let home = ghost.home.clone();
        let age = ghost.age;
        let is_pinned = ghost.is_pinned;
        let population = ghost.population();
        let size = view.placed_ghost().map(|(_, frame)| [frame.width(), frame.height()].map(text::grouped));
        ui.spacing_mut().item_spacing.y = 3.0;
        row(ui, 2.0, |ui| {
            for turn in TURNS {
                self.icon_for(ui, Command::Turn(turn));
            }
            self.show_paste_modes(ui);
            ui.add_space(6.0);
            self.icon_for(ui, Command::AgeGhost(-1));
            if let Some(typed) = number_field(ui, "Generation of the ghost", &age.into()) {
                let by = (typed - age).clamp(i64::MIN.into(), i64::MAX.into());
                self.perform(Command::AgeGhost(by.try_into().unwrap_or(0)));
            }
            self.icon_for(ui, Command::AdvancePart);
            self.icon_for(ui, Command::TogglePreview);
            if self.workspace.toolbox().previews {
                self.with_toolbox(|toolbox| {
                    ui.add(DragValue::new(&mut toolbox.preview_generations).range(1..=100_000))
                })
                .accessible_name("Generations to preview")
                .on_hover_text("The orange dots are the world this many generations later");
            }
        });
        row(ui, 4.0, |ui| {
            let typed = pair(ui, "At", ["Ghost x", "Ghost y"], &corner);
            let moved = pair(ui, "Moved", ["Ghost moved x", "Ghost moved y"], &(&corner - &home));
            if let Some(corner) = typed.or(moved.map(|by| &home + &by)) {
                self.perform(Command::PinGhost(Some(corner)));
            }
            let pin = icon_button(ui, Icon::Pin, "Pin the ghost", is_pinned)
                .on_hover_text("Keep it from following the pointer");
            if pin.clicked() {
                self.perform(Command::PinGhost(Some(corner).filter(|_| !is_pinned)));
            }
            let [width, height] = size.unwrap_or_default();
            caption(ui, format!("{width} × {height}, {}", text::counted(population, "cell")));
        });
        caption(ui, "Click or Enter places, Shift+click repeats. Arrows nudge, Esc cancels.");
        if let Some(rule) = self.workspace.tab().offered_rule() {
            let name: String = rule.text_without_grid().chars().take(32).collect();
            if ui.button(format!("It was made for {name}: switch to that rule")).clicked() {
                self.perform(Command::SetRule(rule));
            }
        }
    }

    fn show_paste_modes(&mut self, ui: &mut Ui) {
        self.with_toolbox(|toolbox| {
            let chosen = MODES.iter().find(|(mode, ..)| *mode == toolbox.paste_mode).map_or("", |(_, name, _)| name);
            let picker = ComboBox::from_id_salt("paste mode").selected_text(chosen).width(84.0).show_ui(ui, |ui| {
                for (mode, name, about) in MODES {
                    ui.selectable_value(&mut toolbox.paste_mode, mode, name).on_hover_text(about);
                }
            });
            picker.response.accessible_name("Paste mode").on_hover_text("How it meets the cells that are there  (M)");
        });
    }

    pub(super) fn show_selection_bar(&mut self, ui: &mut Ui) {
        let tab = self.workspace.tab();
        let Some(selection) = tab.view.selection.clone() else { return };
        let moved = tab.view.selection_moved();
        let population = tab.frame.selected_population.clone();
        let reworks =
            [SelectionEdit::Clear, SelectionEdit::ClearOutside, SelectionEdit::Invert].map(Command::EditSelection);
        let commands = [Command::Copy, Command::Cut].into_iter().chain(TURNS.map(Command::Turn)).chain(reworks);
        ui.spacing_mut().item_spacing.y = 3.0;
        row(ui, 0.0, |ui| {
            let others = [Command::FillSelection, Command::AdvancePart, Command::Shrink, Command::Deselect];
            for command in commands.chain(others) {
                self.icon_for(ui, command);
            }
        });
        row(ui, 3.0, |ui| {
            let size = Point::new(selection.width(), selection.height());
            let corner = pair(ui, "At", ["Selection x", "Selection y"], &selection.min);
            let resized = pair(ui, "Size", ["Selection width", "Selection height"], &size);
            if corner.is_some() || resized.is_some() {
                let Point { x, y } = resized.unwrap_or(size);
                let [width, height] = [x, y].map(|side| side.max(BigInt::from(1)));
                self.perform(Command::Select(Rect::sized(corner.unwrap_or(selection.min), width, height)));
            }
            if let Some(typed) = pair(ui, "Moved", ["Selection moved x", "Selection moved y"], &moved) {
                self.perform(Command::EditSelection(SelectionEdit::Move(&typed - &moved)));
            }
            if let Some(cells) = population {
                caption(ui, text::counted(cells, "cell"));
            }
        });
    }

    /// The field for a label, where the label tool has clicked.
    pub(super) fn show_label_field(&mut self, ui: &mut Ui, cell: &Point) {
        let tab = self.workspace.tab();
        let (index, typed) = self.forms.label.get_or_insert_with(|| {
            let pixel = tab.view.camera.pixel_of(cell, [0.5; 2]);
            let index = super::annotations::label_at(tab, pixel, self.workspace.host.display_scale);
            (index, index.map_or(String::new(), |index| tab.staging.labels[index].text.clone()))
        });
        ui.set_width(230.0);
        let field = ui.add(super::widgets::line_that_wraps(typed).char_limit(400)).accessible_name("Label text");
        note(
            ui,
            if index.is_some() {
                "Enter changes the label. With no text, it is removed."
            } else {
                "Enter adds the label."
            },
        );
        let [is_entered, is_escaped] =
            [egui::Key::Enter, egui::Key::Escape].map(|key| ui.input(|input| input.key_pressed(key)));
        // The click that places a label ends on the canvas, after the field has appeared.
        let is_left = field.lost_focus() && tab.view.pointer.is_none();
        if !(is_entered || is_escaped || is_left) {
            return field.request_focus();
        }
        // Otherwise the field would count as focused in the next frame, and the next key would be lost.
        field.surrender_focus();
        self.end_label(!is_escaped);
    }

    pub(super) fn end_label(&mut self, is_kept: bool) {
        let typed = self.forms.label.take().zip(self.workspace.tab().view.labelled.clone());
        match typed.filter(|_| is_kept) {
            Some(((Some(index), text), _)) => self.perform(Command::EditNotes(NotesEdit::SetLabel(index, text))),
            Some(((None, text), cell)) => self.perform(Command::EditNotes(NotesEdit::AddLabel(cell, text))),
            None => {}
        }
        self.perform(Command::EndLabelling);
    }
}
