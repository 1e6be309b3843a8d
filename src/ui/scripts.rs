//! The Scripts menu, the console, and the events that a script listens for.

use super::Interface;
use super::menus::submenu;
use super::widgets::{icon_button, note};
use crate::editor::command::Command;
use crate::script::{EXAMPLES, Language, Script};
use crate::{folders, golly, text};
use egui::{
    Button, Context, Event, Key, Label, Modifiers, PointerButton, RichText, ScrollArea, TextEdit, TextStyle, Ui,
};
use lucide_icons::Icon;
use std::path::{Path, PathBuf};

/// A menu lists no more than this many scripts.
const MAX_LISTED: usize = 200;

#[derive(Default)]
pub(super) struct ConsoleForm {
    pub is_open: bool,
    pub wants_keyboard: bool,
    typed: String,
    last_line: String,
}

pub(super) fn scripts_in(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut scripts: Vec<_> = paths.take(10 * MAX_LISTED).filter(|path| Language::of_path(path).is_some()).collect();
    scripts.sort();
    scripts.truncate(MAX_LISTED);
    scripts
}

fn held(modifiers: Modifiers) -> String {
    let names =
        [(modifiers.alt, "alt"), (modifiers.mac_cmd, "cmd"), (modifiers.ctrl, "ctrl"), (modifiers.shift, "shift")];
    let joined: String = names.into_iter().filter_map(|(is_held, name)| is_held.then_some(name)).collect();
    if joined.is_empty() { "none".into() } else { joined }
}

/// Returns a key's name as Golly spells it.
fn key_name(key: Key) -> String {
    match key {
        Key::Enter => "return".into(),
        Key::Backspace => "delete".into(),
        Key::Minus => "-".into(),
        _ if key.symbol_or_name().len() == 1 => key.symbol_or_name().to_lowercase(),
        _ => key.name().to_lowercase(),
    }
}

impl Interface {
    /// Passes an event to a script that listens for events, and returns whether the script took it.
    pub(super) fn pass_to_script(&mut self, context: &Context, event: &Event) -> bool {
        if !self.workspace.script().is_some_and(|run| run.listens()) || self.workspace.question().is_some() {
            return false;
        }
        let words = match *event {
            Event::Key { key: Key::Escape, .. } => return false,
            Event::Key { key, pressed: true, modifiers, .. } => format!("key {} {}", key_name(key), held(modifiers)),
            Event::Key { key, .. } => format!("kup {}", key_name(key)),
            Event::PointerButton {
                pos,
                button: button @ (PointerButton::Primary | PointerButton::Secondary),
                pressed,
                modifiers,
            } => {
                let button = if button == PointerButton::Primary { "left" } else { "right" };
                let cell = self.workspace.tab().view.camera.cell_at(self.pixel(context, pos));
                match pressed {
                    true if self.is_on_canvas(context, pos) => {
                        format!("click {} {} {button} {}", cell.x, cell.y, held(modifiers))
                    }
                    true => return false,
                    false => format!("mup {button}"),
                }
            }
            _ => return false,
        };
        context.memory_mut(|memory| memory.move_focus(egui::FocusDirection::None));
        self.perform(Command::SendScriptEvent(words));
        true
    }

    pub(super) fn show_script_lists(&mut self, ui: &mut Ui) {
        let own = folders::scripts();
        let gollys = golly::folders("Scripts").next();
        ui.separator();
        submenu(ui, Icon::History, "Recent", |ui| {
            self.show_script_files(ui, self.workspace.settings().recent_scripts.clone())
        });
        submenu(ui, Icon::Folder, "Your scripts", |ui| {
            self.show_script_files(ui, own.as_deref().map(scripts_in).unwrap_or_default());
            ui.set_min_width(240.0);
            if let Some(folder) = &own {
                note(ui, format!("From {}", folder.display()));
            }
        });
        submenu(ui, Icon::Lightbulb, "Examples", |ui| {
            for (name, source) in EXAMPLES {
                let about = source.lines().next().unwrap_or_default().trim_matches(['-', '"', ' ']);
                if ui.button(name).on_hover_text(about).clicked() {
                    self.perform(Command::RunScript(Script::of_text(name, source)));
                }
            }
        });
        if let Some(folder) = gollys {
            let listed = || [scripts_in(&folder.join("Lua")), scripts_in(&folder.join("Python"))].concat();
            submenu(ui, Icon::LibraryBig, "Golly's scripts", |ui| self.show_script_files(ui, listed()));
        }
    }

    fn show_script_files(&mut self, ui: &mut Ui, paths: Vec<PathBuf>) {
        if paths.is_empty() {
            ui.weak("None yet");
        }
        ScrollArea::vertical().max_height(ui.content_rect().height() - 160.0).show(ui, |ui| {
            for path in paths {
                let name = text::printable(&path.file_name().unwrap_or_default().to_string_lossy());
                let key = self.keymap.key_for(&Command::RunScriptFile(path.clone()).into());
                if ui
                    .add(Button::new(&name).shortcut_text(key).min_size(egui::vec2(180.0, 0.0)))
                    .accessible_name(name)
                    .on_hover_text(path.to_string_lossy())
                    .clicked()
                {
                    self.perform(Command::RunScriptFile(path));
                }
            }
        });
    }

    pub(super) fn show_running_script(&mut self, ui: &mut Ui) {
        let Some((name, status)) = self.workspace.script().map(|run| (run.name.clone(), run.status.clone())) else {
            return;
        };
        ui.horizontal(|ui| {
            ui.label(format!("Running {name}…"));
            if ui.button(self.keymap.with_key("Stop", Command::Stop)).clicked() {
                self.perform(Command::CancelWork);
            }
        });
        if !status.is_empty() {
            ui.add(Label::new(RichText::new(status).strong()).wrap());
        }
    }

    pub(super) fn show_console(&mut self, ui: &mut Ui) {
        let height = ui.text_style_height(&TextStyle::Monospace);
        ui.spacing_mut().item_spacing.y = 1.0;
        let lines = ScrollArea::both().max_height(7.0 * (height + 1.0)).auto_shrink(false).stick_to_bottom(true);
        let console = self.workspace.console();
        lines.show_rows(ui, height, console.lines.len(), |ui, rows| {
            for (line, is_error) in console.lines.range(rows) {
                let colour = if *is_error { ui.visuals().error_fg_color } else { ui.visuals().text_color() };
                ui.add(Label::new(RichText::new(line).monospace().color(colour)).extend().selectable(true));
            }
        });
        drop(console);
        ui.add_space(3.0);
        ui.horizontal(|ui| {
            let form = &mut self.console;
            let field = TextEdit::singleline(&mut form.typed)
                .font(TextStyle::Monospace)
                .hint_text("A line of Lua, such as g.getpop(). Variables last until you quit");
            let field =
                ui.add(field.desired_width(ui.available_width() - 40.0).margin(5.0)).accessible_name("A line of Lua");
            if field.has_focus() && ui.input(|input| input.key_pressed(Key::ArrowUp)) {
                form.typed.clone_from(&form.last_line);
            }
            let is_entered =
                field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter)) && !form.typed.trim().is_empty();
            // The field keeps the keyboard while its line runs, so it is the field that gets Escape.
            let stops = field.lost_focus()
                && ui.input(|input| input.key_pressed(Key::Escape))
                && self.workspace.script().is_some();
            if is_entered || stops || std::mem::take(&mut form.wants_keyboard) {
                field.request_focus();
            }
            form.is_open &= !icon_button(ui, Icon::X, "Close the console", false).clicked();
            if is_entered && self.workspace.script().is_none() {
                form.last_line = std::mem::take(&mut form.typed);
                let line = form.last_line.clone();
                self.perform(Command::RunLine(line));
            } else if stops {
                self.perform(Command::Stop);
            }
        });
    }
}
