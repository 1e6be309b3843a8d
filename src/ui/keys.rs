//! The dialog in which the user changes the keys.

use super::Interface;
use super::keymap::{Binding, SCRIPTS_GROUP, in_words, is_same, shortcut_of};
use super::widgets::{fault, icon_button, match_rank, note, section};
use crate::folders;
use egui::{Align, Button, Context, Event, Key, KeyboardShortcut, Label, Layout, RichText, ScrollArea, TextEdit, Ui};
use lucide_icons::Icon;

/// A key that is being changed or added.
#[derive(Clone)]
struct Change {
    binding: Binding,
    /// The index of the key among the binding's. It is their number for a new key.
    index: usize,
    /// The key that has been pressed, while the user decides whether to take it from another command.
    contested: Option<KeyboardShortcut>,
}

#[derive(Default)]
pub(super) struct KeysForm {
    search: String,
    change: Option<Change>,
}

/// Returns the key that an event stands for. The system turns the clipboard's three keys into events of their own.
pub(super) fn key_of(event: &Event) -> Option<KeyboardShortcut> {
    let with_ctrl = |key| Some(shortcut_of(key, egui::Modifiers::COMMAND));
    match *event {
        Event::Key { key, pressed: true, modifiers, .. } if !is_modifier(key) => Some(shortcut_of(key, modifiers)),
        Event::Copy => with_ctrl(Key::C),
        Event::Cut => with_ctrl(Key::X),
        Event::Paste(_) => with_ctrl(Key::V),
        _ => None,
    }
}

fn is_modifier(key: Key) -> bool {
    ["Shift", "Control", "Alt", "Super"].iter().any(|name| key.name().starts_with(name))
}

impl Interface {
    /// Takes the next key while the dialog waits for one, and returns whether it was waiting.
    pub(super) fn capture_key(&mut self, context: &Context) -> bool {
        let Some(change) = self.forms.keys.change.clone().filter(|change| change.contested.is_none()) else {
            return false;
        };
        let pressed = context.input_mut(|input| {
            let pressed = input.events.iter().find_map(key_of);
            input.events.retain(|event| key_of(event).is_none() && !matches!(event, Event::Text(_)));
            pressed
        });
        context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        match pressed {
            Some(key) if self.keymap.users_of(&key).iter().any(|user| user.name != change.binding.name) => {
                self.forms.keys.change = Some(Change { contested: Some(key), ..change });
            }
            Some(key) => self.finish_change(Some(key)),
            None => {}
        }
        true
    }

    /// Puts a key in the place of the one that is being changed, or removes that one.
    fn finish_change(&mut self, key: Option<KeyboardShortcut>) {
        let Some(Change { binding, index, .. }) = self.forms.keys.change.take() else { return };
        let mut keys = binding.keys.clone();
        keys.splice(index..keys.len().min(index + 1), key);
        let mut distinct: Vec<KeyboardShortcut> = Vec::new();
        for key in keys {
            if !distinct.iter().any(|earlier| is_same(earlier, &key)) {
                distinct.push(key);
            }
        }
        let users: Vec<Binding> = key.iter().flat_map(|key| self.keymap.users_of(key)).cloned().collect();
        self.with_settings(|settings| {
            for user in users {
                let is_kept = |own: &KeyboardShortcut| !key.iter().any(|key| is_same(own, key));
                user.store(&user.keys.iter().copied().filter(is_kept).collect::<Vec<_>>(), &mut settings.keys);
            }
            binding.store(&distinct, &mut settings.keys);
        });
    }

    /// Returns the bindings, followed by those of the scripts that have no key yet.
    fn listed_bindings(&self) -> Vec<Binding> {
        let mut bindings = self.keymap.bindings.clone();
        let own = folders::scripts().as_deref().map(super::scripts::scripts_in).unwrap_or_default();
        let paths = self.workspace.settings().recent_scripts.iter().chain(&own);
        for script in paths.filter_map(|path| Binding::of_script(path)) {
            if bindings.iter().all(|listed| listed.name != script.name) {
                bindings.push(script);
            }
        }
        bindings
    }

    pub(super) fn show_keys_dialog(&mut self, ui: &mut Ui) {
        ui.horizontal(|ui| {
            let search = TextEdit::singleline(&mut self.forms.keys.search).hint_text("Search by name or key");
            ui.add(search.desired_width(ui.available_width() - 90.0).margin(6.0)).accessible_name("Search the keys");
            if ui.add_enabled(!self.keymap.settings.is_empty(), Button::new("Reset all")).clicked() {
                self.forms.keys.change = None;
                self.with_settings(|settings| settings.keys.clear());
            }
        });
        ui.allocate_ui(egui::vec2(ui.available_width(), 56.0), |ui| {
            ui.set_min_height(56.0);
            self.show_change(ui);
        });
        let search = self.forms.keys.search.clone();
        let mut bindings = self.listed_bindings();
        bindings.retain(|binding| {
            let keys: Vec<String> = binding.keys.iter().map(in_words).collect();
            match_rank(&search, &binding.label, &format!("{} {}", binding.group, keys.join(" "))).is_some()
        });
        let height = (ui.content_rect().height() - 270.0).max(60.0);
        ui.spacing_mut().scroll.floating_allocated_width = 16.0;
        ScrollArea::vertical().min_scrolled_height(height).max_height(height).auto_shrink(false).show(ui, |ui| {
            ui.spacing_mut().item_spacing = egui::vec2(4.0, 0.0);
            for group in bindings.chunk_by(|a, b| a.group == b.group) {
                section(ui, group[0].group);
                for binding in group {
                    self.show_binding(ui, binding);
                }
            }
            if bindings.iter().all(|binding| binding.group != SCRIPTS_GROUP) {
                section(ui, SCRIPTS_GROUP);
                note(ui, "A script is listed here once you have run it, or if it is in your folder of scripts.");
            }
        });
    }

    fn show_change(&mut self, ui: &mut Ui) {
        let Some(Change { binding, index, contested }) = self.forms.keys.change.clone() else {
            note(ui, "Click a key to change or remove it, or + to add one. A red key belongs to two commands.");
            if !self.keymap.unknown.is_empty() {
                fault(ui, &format!("settings.toml has unknown commands or keys: {}", self.keymap.unknown.join(", ")));
            }
            return;
        };
        let words = match &contested {
            None => RichText::new(format!("Press the new key for {}.", binding.label)),
            Some(key) => {
                RichText::new(format!("{} is the key for {}.", in_words(key), self.other_users(key, &binding)))
                    .color(ui.visuals().error_fg_color)
            }
        };
        ui.add(Label::new(words.strong()).truncate());
        ui.horizontal(|ui| {
            if contested.is_some() && ui.button("Use it here instead").clicked() {
                self.finish_change(contested);
            }
            if contested.is_none() && index < binding.keys.len() && ui.button("Remove this key").clicked() {
                self.finish_change(None);
            }
            if ui.button("Cancel").clicked() {
                self.forms.keys.change = None;
            }
        });
    }

    /// Lists the other commands that have a key.
    fn other_users(&self, key: &KeyboardShortcut, binding: &Binding) -> String {
        let others = self.keymap.users_of(key).into_iter().filter(|user| user.name != binding.name);
        others.map(|user| user.label.as_str()).collect::<Vec<_>>().join(" and ")
    }

    fn show_binding(&mut self, ui: &mut Ui, binding: &Binding) {
        let size = egui::vec2(ui.available_width(), 30.0);
        if !ui.is_rect_visible(egui::Rect::from_min_size(ui.cursor().min, size).expand(100.0)) {
            ui.allocate_space(size);
            return;
        }
        let label = &binding.label;
        let changing = self.forms.keys.change.as_ref().filter(|change| change.binding.name == binding.name);
        let changing = changing.map(|change| change.index);
        let mut clicked = None;
        ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
            let is_adding = changing == Some(binding.keys.len());
            let add = icon_button(ui, Icon::Plus, &format!("Add a key for {label}"), is_adding);
            clicked = add.on_hover_text("Add a key").clicked().then_some(binding.keys.len());
            for (index, key) in binding.keys.iter().enumerate().rev() {
                let others = self.other_users(key, binding);
                let mut words = RichText::new(in_words(key));
                let mut name = format!("{} for {label}", in_words(key));
                if !others.is_empty() {
                    words = words.color(ui.visuals().error_fg_color);
                    name += &format!(", and also for {others}");
                }
                let button = ui.add(Button::new(words).selected(changing == Some(index)));
                if button.accessible_name(&name).on_hover_text(name).clicked() {
                    clicked = Some(index);
                }
            }
            if binding.keys != binding.usual_keys {
                let reset = icon_button(ui, Icon::RotateCcw, &format!("Reset the keys for {label}"), false);
                if reset.on_hover_text("Go back to the usual keys").clicked() {
                    self.forms.keys.change = None;
                    self.with_settings(|settings| binding.store(&binding.usual_keys, &mut settings.keys));
                }
            }
            ui.with_layout(Layout::left_to_right(Align::Center), |ui| ui.add(Label::new(label).truncate()));
        });
        if let Some(index) = clicked {
            self.forms.keys.change = Some(Change { binding: binding.clone(), index, contested: None });
            ui.memory_mut(|memory| memory.focused().map(|id| memory.surrender_focus(id)));
        }
    }
}
