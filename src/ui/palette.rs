//! Finds any command by its name.

use super::Interface;
use super::commands::{self, Action, Entry};
use super::widgets::{glyph, match_rank, note};
use egui::{Button, Key, Modifiers, TextEdit, Ui};

const ROWS: usize = 9;

#[derive(Default)]
pub(super) struct CommandPalette {
    typed: String,
    chosen: usize,
}

impl Interface {
    /// Returns the chosen action, which the caller carries out once the palette has closed.
    pub(super) fn show_palette(&mut self, ui: &mut Ui) -> Option<Action> {
        let pressed = |key| ui.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        let [is_up, is_down, is_entered] = [Key::ArrowUp, Key::ArrowDown, Key::Enter].map(pressed);
        let field = TextEdit::singleline(&mut self.palette.typed).hint_text("Type a part of its name");
        let field = ui.add(field.desired_width(f32::INFINITY).margin(6.0)).accessible_name("Command");
        field.request_focus();
        let groups = commands::GROUPS.iter().flat_map(|group| group.entries().map(|entry| (group.title, entry)));
        let ranked =
            groups.filter_map(|(title, entry)| Some((match_rank(&self.palette.typed, entry.label, title)?, entry)));
        let mut found: Vec<(u8, &Entry)> = ranked.collect();
        found.sort_by_key(|&(rank, entry)| (!self.can(&entry.action), rank));
        let moved = (self.palette.chosen + usize::from(is_down)).saturating_sub(is_up.into());
        self.palette.chosen = if field.changed() { 0 } else { moved.min(found.len().saturating_sub(1)) };
        ui.spacing_mut().item_spacing.y = 1.0;
        ui.set_min_height(ROWS as f32 * 27.0);
        let mut picked = found.get(self.palette.chosen).filter(|_| is_entered);
        for (index, row) in found.iter().enumerate().skip((self.palette.chosen + 1).saturating_sub(ROWS)).take(ROWS) {
            let entry = row.1;
            let size = egui::vec2(ui.available_width(), 26.0);
            let keys = egui::RichText::new(self.keymap.key_for(&entry.action));
            let keys = if index == self.palette.chosen {
                keys.color(ui.visuals().selection.stroke.color)
            } else {
                keys.weak()
            };
            let button = Button::selectable(index == self.palette.chosen, (glyph(entry.icon).size(14.0), entry.label));
            let button = button.gap(8.0).right_text(keys).min_size(size);
            if ui.add_enabled(self.can(&entry.action), button).accessible_name(format!("Do {}", entry.label)).clicked()
            {
                picked = Some(row);
            }
        }
        if found.is_empty() {
            note(ui, "No command has that name.");
        }
        picked.map(|(_, entry)| entry.action.clone()).filter(|action| self.can(action))
    }
}
