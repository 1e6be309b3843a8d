//! The bar above the canvas for what is being pasted.

use super::Interface;
use super::canvas_bars::{TURNS, bar_label, counted_copies, point_fields, row};
use super::widgets::{icon_button, number_field};
use crate::construction::Preview;
use crate::editor::command::Command;
use crate::{PasteMode, Turn, text};
use egui::{ComboBox, DragValue, Label, RichText, Ui};
use lucide_icons::Icon;

const MODES: [(PasteMode, &str, &str); 4] = [
    (PasteMode::Or, "Add (or)", "Add to the cells that are there"),
    (PasteMode::Copy, "Replace (copy)", "Replace the whole rectangle"),
    (PasteMode::Xor, "Toggle (xor)", "Cells that meet cancel out"),
    (PasteMode::And, "Keep (and)", "Within the rectangle, only cells that meet stay"),
];

fn describe(preview: &Preview) -> String {
    let after = |age: u64| text::counted(age, "generation");
    match (preview.meeting, &preview.outcome) {
        (None, _) => format!("It meets nothing within {}.", after(preview.horizon)),
        (Some(meeting), None) => format!("It meets something after {}.", after(meeting)),
        (Some(meeting), Some(outcome)) => format!("After {} it reacts. It {outcome}.", after(meeting)),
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
            self.icon_for(ui, Command::StepGhost(-1));
            if let Some(typed) = number_field(ui, "Generation of the ghost", &age.into()) {
                let by = (typed - age).clamp(i64::MIN.into(), i64::MAX.into());
                self.perform(Command::StepGhost(by.try_into().unwrap_or(0)));
            }
            self.icon_for(ui, Command::StepGhostOrSelection);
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
            let typed = point_fields(ui, "At", ["Ghost x", "Ghost y"], &corner);
            let moved = point_fields(ui, "Moved", ["Ghost moved x", "Ghost moved y"], &(&corner - &home));
            if let Some(corner) = typed.or(moved.map(|by| &home + &by)) {
                self.perform(Command::PinGhost(Some(corner)));
            }
            let pin = icon_button(ui, Icon::Pin, "Pin the ghost", is_pinned)
                .on_hover_text("Keep it from following the pointer");
            if pin.clicked() {
                self.perform(Command::PinGhost(Some(corner).filter(|_| !is_pinned)));
            }
            let [width, height] = size.unwrap_or_default();
            bar_label(ui, format!("{width} × {height}, {}", text::counted(population, "cell")));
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
        let shows_placement = self.workspace.placements().is_some_and(|placements| placements.shown.is_some());
        let is_on_a_lane = self.workspace.is_snapping()
            && !shows_placement
            && self.workspace.tab().view.ghost.as_ref().is_some_and(|ghost| ghost.aimed.is_some());
        if self.workspace.is_replacing_copies() {
            bar_label(ui, format!("Turn or nudge it on the selection. {place} replaces every copy."));
        } else if is_on_a_lane {
            let flip = self.keymap.key_or(Command::Turn(Turn::FlipX), "Flipping");
            let removes = if self.workspace.tab().view.cells_in_the_way().is_empty() {
                ""
            } else {
                ", in place of the ships there"
            };
            bar_label(ui, format!("It lies on the lane{removes}. {flip} tries another fit."));
        } else {
            bar_label(ui, format!("{place} places it, and Shift+click a copy. {cancel} cancels."));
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
}
