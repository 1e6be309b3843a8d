//! The bars above the canvas for what is being pasted, and for the selection.

use super::Interface;
use super::widgets::{icon_button, note, number_field};
use crate::construction::Preview;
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

fn counted_copies(count: usize) -> String {
    if count == 1 { "1 copy".into() } else { format!("{} copies", text::grouped(count)) }
}

fn describe(preview: &Preview) -> String {
    let after = |age: u64| text::counted(age, "generation");
    match (preview.meeting, &preview.outcome) {
        (None, _) => format!("It meets nothing within {}.", after(preview.horizon)),
        (Some(meeting), None) => format!("It meets something after {}.", after(meeting)),
        (Some(meeting), Some(outcome)) => format!("After {} it reacts, and {outcome}.", after(meeting)),
    }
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
                .on_hover_text("The orange dots are at least this many generations ahead");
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
        self.show_aiming_row(ui);
        self.show_ghost_hints(ui);
        if let Some(rule) = self.workspace.tab().offered_rule() {
            let name: String = rule.text_without_grid().chars().take(32).collect();
            if ui.button(format!("It was made for {name}: switch to that rule")).clicked() {
                self.perform(Command::SetRule(rule));
            }
        }
    }

    fn show_aiming_row(&mut self, ui: &mut Ui) {
        let tab = self.workspace.tab();
        let is_device = tab.view.ghost.as_ref().is_some_and(|ghost| ghost.device.is_some());
        let copies = tab.copies().map(|copies| copies.count());
        row(ui, 2.0, |ui| {
            self.icon_for(ui, Command::ToggleLanes);
            if is_device {
                self.icon_for(ui, Command::ToggleSnapping);
            }
            self.button_for(ui, Command::TryPlacements);
            let mut replaces = self.workspace.is_replacing_copies();
            if let Some(count) = copies
                && ui.checkbox(&mut replaces, format!("Replace {}", counted_copies(count))).changed()
            {
                self.perform(Command::SetReplacing(replaces));
            }
        });
    }

    fn show_ghost_hints(&mut self, ui: &mut Ui) {
        let place = match self.keymap.key_for(&Command::RunOrPause.into()) {
            key if key.is_empty() => "Click".into(),
            key => format!("Click or {key}"),
        };
        let cancel = self.keymap.key_or(Command::Stop, "a right click");
        let is_on_a_lane = self.workspace.is_snapping()
            && self.workspace.tab().view.ghost.as_ref().is_some_and(|ghost| ghost.aimed.is_some());
        if self.workspace.is_replacing_copies() {
            caption(ui, format!("Turn or nudge it on the selection. {place} replaces every copy."));
        } else if is_on_a_lane {
            let flip = self.keymap.key_or(Command::Turn(Turn::FlipX), "Flipping");
            let removes = if self.workspace.tab().view.cells_in_the_way().is_empty() {
                ""
            } else {
                ", in place of the ships there"
            };
            caption(ui, format!("It lies on the lane{removes}. {flip} takes the other side."));
        } else {
            caption(ui, format!("{place} places, Shift+click repeats. Arrows nudge, {cancel} cancels."));
        }
        if self.workspace.toolbox().previews && !self.workspace.is_replacing_copies() {
            let words = match self.workspace.preview() {
                None => "Looking ahead…".into(),
                Some(Err(cause)) => format!("There is no preview, because {cause}."),
                Some(Ok(preview)) => describe(preview),
            };
            // The line takes the width of the rows above it, so that the bar keeps its size while the ghost moves.
            ui.set_max_width(ui.min_rect().width());
            let line = ui.add(Label::new(RichText::new(words).small().strong()).wrap());
            if let Some(Ok(preview)) = self.workspace.preview() {
                line.on_hover_text(format!("The orange dots are {} ahead", text::counted(preview.age, "generation")));
            }
        }
    }

    fn show_paste_modes(&mut self, ui: &mut Ui) {
        let hint = self.keymap.with_key("How it meets the cells that are there", Command::NextPasteMode);
        self.with_toolbox(|toolbox| {
            let chosen = MODES.iter().find(|(mode, ..)| *mode == toolbox.paste_mode).map_or("", |(_, name, _)| name);
            let picker = ComboBox::from_id_salt("paste mode").selected_text(chosen).width(84.0).show_ui(ui, |ui| {
                for (mode, name, about) in MODES {
                    ui.selectable_value(&mut toolbox.paste_mode, mode, name).on_hover_text(about);
                }
            });
            picker.response.accessible_name("Paste mode").on_hover_text(hint);
        });
    }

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
            let others = [Command::FillSelection, Command::AdvancePart, Command::Shrink, Command::Deselect];
            for command in commands.chain(others) {
                self.icon_for(ui, command);
            }
        });
        row(ui, 3.0, |ui| {
            let bounds = selection.bounds();
            if let Some(corner) = pair(ui, "At", ["Selection x", "Selection y"], &bounds.min) {
                self.perform(Command::SelectShape(selection.translated(&(&corner - &bounds.min)).into()));
            }
            let size = Point::new(bounds.width(), bounds.height());
            if let Some(Point { x, y }) = pair(ui, "Size", ["Selection width", "Selection height"], &size) {
                let [width, height] = [x, y].map(|side| side.max(BigInt::from(1)));
                let rect = Rect::sized(bounds.min.clone(), width, height);
                // A shape is cut to the new size, because it has no natural way to grow.
                self.perform(match selection.shape() {
                    Some(_) => selection.cropped(&rect).map(Box::new).map_or(Command::Deselect, Command::SelectShape),
                    None => Command::Select(rect),
                });
            }
            if let Some(typed) = pair(ui, "Moved", ["Selection moved x", "Selection moved y"], &moved) {
                self.perform(Command::EditSelection(SelectionEdit::Move(&typed - &moved)));
            }
            if let Some(cells) = population {
                caption(ui, text::counted(cells, "cell"));
            }
        });
        row(ui, 4.0, |ui| {
            self.show_solver_menu(ui);
            match copies {
                None => {
                    self.button_for(ui, Command::FindCopies);
                    caption(ui, "Shift adds, Ctrl subtracts. Double-click an object.");
                }
                Some(count) => {
                    ui.strong(counted_copies(count));
                    self.icon_for(ui, Command::ShowNextCopy);
                    self.button_for(ui, Command::ReplaceCopies);
                }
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
