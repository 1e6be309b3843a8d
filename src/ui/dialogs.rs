//! Opens, shows and closes the dialogs. The small ones are here, and the larger ones have their own files.

use super::Interface;
use super::commands::Dialog;
use super::widgets::{choices, fault, modal, note, prompt};
use crate::editor::NotesEdit;
use crate::editor::command::Command;
use crate::{BigInt, Point, text};
use egui::{Button, Context, Ui};

/// What has been typed and chosen, but not yet used.
#[derive(Default)]
pub(super) struct Forms {
    pub frame_length: String,
    pub export: super::export::ExportForm,
    pub benchmark: super::benchmark::BenchmarkForm,
    /// The text in the open dialog: a generation, a cell or a bookmark's name.
    typed: String,
    /// The number of the label that is being typed, unless it is new, and its text.
    pub label: Option<(Option<usize>, String)>,
    /// The text that is being typed in answer to a question.
    answer: Option<String>,
    /// Whether the timeline's handle is being dragged.
    pub is_scrubbing: bool,
    /// Whether a control had the keyboard when the last frame ended.
    pub has_focus: bool,
    /// The time and the place of the last press that may become a double click.
    pub last_press: Option<(f64, egui::Pos2)>,
    pub keys: super::keys::KeysForm,
    /// How far the bar of the ghost or the selection has been dragged from the top of the canvas.
    pub bar_offset: egui::Vec2,
}

impl Interface {
    /// Closes the open dialog, if there is one, and opens another. Text that was not used is dropped.
    pub(super) fn set_dialog(&mut self, dialog: Option<Dialog>) {
        self.forms.typed.clear();
        self.palette = Default::default();
        self.forms.keys = Default::default();
        match self.dialog.take() {
            Some(Dialog::Export) => self.close_export(),
            Some(Dialog::Benchmark) => self.close_benchmark(),
            _ => {}
        }
        self.dialog = dialog;
        if dialog == Some(Dialog::Benchmark) {
            self.open_benchmark();
        }
    }

    pub(super) fn show_dialogs(&mut self, context: &Context) {
        if let Some(question) = self.workspace.question() {
            let name = question.tab().and_then(|id| self.workspace.find(id)).map(|tab| tab.file.name());
            let answer = super::questions::ask(context, question, &name.unwrap_or_default(), &mut self.forms.answer);
            if let Some(answer) = answer {
                self.act(Command::Answer(answer).into(), context);
            }
            return;
        }
        let mut chosen = None;
        let is_dismissed = match self.dialog {
            None => false,
            Some(Dialog::Help) => modal(context, "Keys and mouse", 1140.0, |ui| self.show_help(ui)),
            Some(Dialog::Keys) => modal(context, "Change the keys", 560.0, |ui| self.show_keys_dialog(ui)),
            Some(Dialog::GoTo) => modal(context, "Go to a generation", 360.0, |ui| self.show_go_to(ui)),
            Some(Dialog::Export) => modal(context, "Export a picture", 460.0, |ui| self.show_export(ui)),
            Some(Dialog::Benchmark) => modal(context, "Benchmark", 700.0, |ui| self.show_benchmark(ui)),
            Some(Dialog::GoToCell) => modal(context, "Go to x, y", 340.0, |ui| self.show_go_to_cell(ui)),
            Some(Dialog::Bookmark) => modal(context, "Bookmark this view", 340.0, |ui| self.show_bookmark(ui)),
            Some(Dialog::Palette) => modal(context, "Find a command", 440.0, |ui| chosen = self.show_palette(ui)),
        };
        if is_dismissed || chosen.is_some() {
            self.set_dialog(None);
            context.request_repaint();
        }
        if let Some(action) = chosen {
            self.act(action, context);
        }
    }

    fn show_go_to(&mut self, ui: &mut Ui) {
        let is_entered = prompt(ui, &mut self.forms.typed, "Generation to go to");
        let typed = self.forms.typed.trim();
        let frame = &self.workspace.tab().frame;
        let target = text::parse_count(typed.trim_start_matches('+'))
            .map(|count| if typed.starts_with(['+', '-']) { &frame.generation + count } else { count });
        let is_reachable = |target: &BigInt| *target >= frame.span.0 || frame.rule.is_reversible();
        match &target {
            Err(cause) if !typed.is_empty() => fault(ui, cause),
            Ok(target) if !is_reachable(target) => {
                note(ui, format!("This world begins at generation {}.", text::grouped(&frame.span.0)))
            }
            _ => note(ui, "Such as 1000, 1e9 or 2^100. With + or -, it counts from now."),
        }
        let target = target.ok();
        let go_to =
            target.clone().filter(is_reachable).map(|generation| Command::GoTo { generation, continues: false });
        let set = target.filter(|target| *target >= BigInt::ZERO).map(Command::SetGeneration);
        let mut chosen = go_to.clone().filter(|_| is_entered);
        ui.horizontal(|ui| {
            ui.spacing_mut().button_padding = egui::vec2(14.0, 5.0);
            for (name, about, command) in
                [("Go", "Run or rewind to it", go_to), ("Set the count", "Keep the cells as they are", set)]
            {
                let button = ui.add_enabled(command.is_some(), Button::new(name).selected(name == "Go"));
                if button.on_hover_text(about).clicked() {
                    chosen = command;
                }
            }
        });
        if let Some(command) = chosen {
            self.perform(command);
            ui.close();
        }
    }

    fn show_go_to_cell(&mut self, ui: &mut Ui) {
        let is_entered = prompt(ui, &mut self.forms.typed, "Cell to go to");
        let cell = parse_cell(&self.forms.typed);
        match &cell {
            Err(cause) if !self.forms.typed.trim().is_empty() => fault(ui, cause),
            _ => note(ui, "Such as 120, -45 or 1e9 2^40. y grows downwards."),
        }
        let is_chosen = ui.add_enabled_ui(cell.is_ok(), |ui| choices(ui, &[("Go", ())])).inner.is_some() || is_entered;
        if let Some(cell) = cell.ok().filter(|_| is_chosen) {
            self.perform(Command::GoToCell(cell));
            ui.close();
        }
    }

    fn show_bookmark(&mut self, ui: &mut Ui) {
        let is_entered = prompt(ui, &mut self.forms.typed, "Name of the bookmark");
        note(ui, "It is saved with the pattern, and listed under View, Go to.");
        if choices(ui, &[("Add", ())]).is_some() || is_entered {
            self.perform(Command::EditNotes(NotesEdit::AddBookmark(self.forms.typed.clone())));
            ui.close();
        }
    }
}

/// Reads two numbers. With a space between them, commas may group their digits, as in the status bar.
fn parse_cell(typed: &str) -> Result<Point, String> {
    let bare = typed.replace(['(', ')', 'x', 'y', '=', ';'], " ");
    let separator = if bare.trim().contains(' ') { ' ' } else { ',' };
    match bare.split(separator).filter(|part| !part.trim_matches([',', ' ']).is_empty()).collect::<Vec<_>>()[..] {
        [x, y] => Ok(Point::new(text::parse_count(x)?, text::parse_count(y)?)),
        _ => Err("give two numbers, as in 120, -45".into()),
    }
}

#[cfg(test)]
#[test]
fn a_cell_is_read_as_people_write_it() {
    for typed in ["1200,-45", "1200, -45", "(1200 , -45)", "x 1,200   y -45"] {
        assert_eq!(parse_cell(typed), Ok(Point::new(1200, -45)), "{typed}");
    }
    assert!(parse_cell("1,2,3").is_err());
}
