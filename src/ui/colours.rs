//! The colour pickers for the theme and for each state of the rule.

use super::Interface;
use super::widgets::{note, text_button};
use crate::render::palette::Colour;
use crate::rule::look::Colouring;
use crate::text;
use egui::{Label, ScrollArea, Ui};
use lucide_icons::Icon;

/// Shows a colour with its name, and returns the new colour if the user has changed it.
fn picker(ui: &mut Ui, name: &str, mut colour: Colour) -> Option<Colour> {
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().interact_size.x = 40.0;
        let button = ui.color_edit_button_srgb(&mut colour).accessible_name(format!("Colour of {name}"));
        ui.add(Label::new(text::capitalised(name)).truncate());
        button.changed()
    });
    row.inner.then_some(colour)
}

impl Interface {
    pub(super) fn show_colours(&mut self, ui: &mut Ui) {
        let tab = self.workspace.tab();
        let theme = self.workspace.theme();
        let states = tab.palette().states;
        let look = tab.frame.rule.look().clone();
        let spelling = tab.frame.rule.text_without_grid();
        let has_own_colours = matches!(look.colouring, Colouring::Own(_));
        self.with_settings(|settings| {
            if has_own_colours {
                note(ui, "This rule has its own colours, which it keeps in every theme.");
            } else {
                if let Some(colour) = picker(ui, "background", states[0]) {
                    settings.theme_colours.entry(theme).or_default().background = Some(colour);
                }
                if let Some(colour) = picker(ui, "live cells", states[1]) {
                    settings.theme_colours.entry(theme).or_default().live = Some(colour);
                }
            }
            let first_state = if has_own_colours { 0 } else { 2 };
            let row_count = look.states() - first_state;
            let row_height = ui.spacing().interact_size.y;
            if row_count > 0 {
                let rows = ScrollArea::vertical().id_salt("state colours").max_height(6.5 * row_height);
                rows.auto_shrink([false, true]).show_rows(ui, row_height, row_count, |ui, rows| {
                    for state in rows.map(|row| first_state + row) {
                        if let Some(colour) = picker(ui, &look.label(state as u8), states[state]) {
                            settings
                                .state_colours
                                .entry(spelling.clone())
                                .or_default()
                                .insert(state.to_string(), colour);
                        }
                    }
                });
            }
            let has_theme_colours = !has_own_colours && settings.theme_colours.contains_key(&theme);
            let has_state_colours = settings.state_colours.contains_key(&spelling);
            if (has_theme_colours || has_state_colours) && text_button(ui, Icon::Undo2, "Reset the colours").clicked() {
                settings.state_colours.remove(&spelling);
                if has_theme_colours {
                    settings.theme_colours.remove(&theme);
                }
            }
        });
    }
}
