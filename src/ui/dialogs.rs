//! The dialogs, and the editor's questions.

use super::Interface;
use super::commands::{Dialog, GROUPS};
use super::widgets::{choices, icon_button, note, section};
use crate::editor::NotesEdit;
use crate::editor::command::Command;
use crate::editor::file_dialog::Purpose;
use crate::editor::question::{Answer, Question};
use crate::script::{Prompt, PromptKind};
use crate::{BigInt, Point, text};
use egui::{Align, Button, Context, Frame, Id, Key, Label, Layout, Modal, RichText, ScrollArea, TextEdit, Ui};
use lucide_icons::Icon;

const MOUSE: [(&str, &str); 6] = [
    ("Use the tool", "Left drag"),
    ("Erase", "Right drag"),
    ("Pan", "Middle drag, two fingers"),
    ("Zoom", "Wheel, pinch"),
    ("Into the controls", "Shift+Tab"),
    ("Back to the canvas", "Esc"),
];

/// What has been typed and chosen, but not yet used.
#[derive(Default)]
pub(super) struct Forms {
    pub frame_length: String,
    generation: String,
    pub export: super::export::ExportForm,
    /// For a cell to go to, or a bookmark's name.
    typed: String,
    /// The number of the label that is being typed, unless it is new, and its text.
    pub label: Option<(Option<usize>, String)>,
    /// While a path is being asked for.
    path: Option<String>,
    pub is_scrubbing: bool,
    /// Whether a control had the keyboard when the last frame ended.
    pub has_focus: bool,
}

/// Says whether it was dismissed.
fn modal(context: &Context, title: &str, width: f32, contents: impl FnOnce(&mut Ui)) -> bool {
    let frame = Frame::window(&context.global_style());
    let shown = Modal::new(Id::unique(title)).frame(frame).show(context, |ui| {
        ui.set_width(width.min(context.content_rect().width() - 60.0).max(300.0));
        ui.horizontal(|ui| {
            ui.label(RichText::new(title).heading().strong());
            if ui
                .with_layout(Layout::right_to_left(Align::Center), |ui| icon_button(ui, Icon::X, "Close", false))
                .inner
                .clicked()
            {
                ui.close();
            }
        });
        contents(ui);
    });
    shown.should_close()
}

/// A field that takes the keyboard, and says when Enter was pressed in it.
fn prompt(ui: &mut Ui, text: &mut String, name: &str) -> bool {
    let field = ui.add(TextEdit::singleline(text).desired_width(f32::INFINITY).margin(6.0)).accessible_name(name);
    let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) && !field.lost_focus() {
        field.request_focus();
    }
    is_entered
}

fn pick(ui: &mut Ui, names: &[String]) -> Option<Answer> {
    let mut picked = None;
    ScrollArea::vertical().max_height(300.0).show_rows(ui, ui.spacing().interact_size.y, names.len(), |ui, rows| {
        ui.with_layout(Layout::top_down_justified(Align::Min), |ui| {
            for index in rows {
                if ui.add(Button::new(&names[index]).truncate()).clicked() {
                    picked = Some(Answer::Pattern(index + 1));
                }
            }
        });
    });
    picked
}

fn ask(context: &Context, question: &Question, name: &str, typed: &mut Option<String>) -> Option<Answer> {
    use Answer::{Cancel, No, Yes};
    let (title, words, answers): (_, _, &[_]) = match question {
        Question::Discard(_) => (
            "Save your changes?",
            format!("{name} has changes that are not saved."),
            &[("Save", Yes), ("Discard", No), ("Cancel", Cancel)],
        ),
        Question::Cut(.., cells) => (
            "Cut cells off?",
            format!("{} would fall outside the new grid.", text::counted(cells, "live cell")),
            &[("Cut them off", Yes), ("Cancel", Cancel)],
        ),
        Question::Recover(files) => (
            "Restore your work?",
            format!("Lifeloom ended with changes that were not saved, in {}.", text::counted(files.len(), "tab")),
            &[("Restore", Yes), ("Delete them", No), ("Not now", Cancel)],
        ),
        Question::Lossy(.., loss) => (
            "Save without the rule?",
            format!("{}.", text::capitalised(loss)),
            &[("Cancel", Cancel), ("Save anyway", Yes)],
        ),
        Question::Changed(_, request) => (
            "Replace the newer file?",
            format!(
                "Another window or program has written {} since this tab last read or saved it.",
                request.path.display()
            ),
            &[("Save under another name", No), ("Replace it", Yes), ("Cancel", Cancel)],
        ),
        Question::Overwrite(.., path) => (
            "Replace the file?",
            format!("{} exists already.", path.display()),
            &[("Cancel", Cancel), ("Replace", Yes)],
        ),
        Question::InstallRule(_, offer) => (
            if offer.replaces { "Replace the rule?" } else { "Install the rule?" },
            format!(
                "{} is a rule with {} states. It would {} {}.",
                offer.file.name,
                offer.rule.states(),
                if offer.replaces { "replace a different one in" } else { "be kept as" },
                offer.path.display()
            ),
            &[("Install and use", Yes), ("Only install", No), ("Cancel", Cancel)],
        ),
        Question::Pick { names, .. } => {
            ("Which pattern?", format!("There are {} to choose from.", names.len()), &[("Cancel", Cancel)])
        }
        Question::Path(_, Purpose::Open, _) => {
            ("Open", "The file's path:".into(), &[("Open", Yes), ("Cancel", Cancel)])
        }
        Question::RunScript(path) => (
            "Run this script?",
            format!("{} is a program. It can do whatever you can, such as read and delete your files.", path.display()),
            &[("Cancel", Cancel), ("Run it", Yes)],
        ),
        Question::Script(Prompt { kind, title, message, .. }) => (
            if title.is_empty() { "From the script" } else { title },
            message.clone(),
            match kind {
                PromptKind::Choice => &[("Yes", Yes), ("No", No), ("Cancel", Cancel)],
                _ => &[("OK", Yes), ("Cancel", Cancel)],
            },
        ),
        Question::Path(_, Purpose::Script, _) => {
            ("Run a script", "The path, ending in .lua or .py:".into(), &[("Run", Yes), ("Cancel", Cancel)])
        }
        Question::Path(_, Purpose::Folder, _) => {
            ("Add a folder", "The folder's path:".into(), &[("Add", Yes), ("Cancel", Cancel)])
        }
        Question::Path(_, Purpose::Save, _) => {
            ("Save as", "The path, ending in .rle, .mc, .cells or .lif:".into(), &[("Save", Yes), ("Cancel", Cancel)])
        }
        Question::Path(..) => ("Export", "The file's path:".into(), &[("Export", Yes), ("Cancel", Cancel)]),
    };
    let mut answer = None;
    let is_dismissed = modal(context, title, 440.0, |ui| {
        let height = (context.content_rect().height() - 240.0).max(60.0);
        ScrollArea::vertical().id_salt("words").max_height(height).show(ui, |ui| ui.add(Label::new(words).wrap()));
        if let Question::Pick { names, .. } = question {
            return answer = pick(ui, names);
        }
        let suggestion = match question {
            Question::Path(.., suggestion) => suggestion,
            Question::Script(prompt) if !matches!(prompt.kind, PromptKind::Note | PromptKind::Choice) => {
                &prompt.suggestion
            }
            _ => return answer = choices(ui, answers),
        };
        let path = typed.get_or_insert_with(|| suggestion.clone());
        let is_entered = prompt(ui, path, if matches!(question, Question::Path(..)) { "Path" } else { "Answer" });
        answer = match choices(ui, answers).or(is_entered.then_some(Yes)) {
            Some(Yes) => Some(Answer::Path(path.clone())),
            other => other,
        };
    });
    answer.or(is_dismissed.then_some(Cancel)).inspect(|_| *typed = None)
}

fn show_help(ui: &mut Ui) {
    let context = ui.ctx().clone();
    let keyed = GROUPS.iter().filter(|group| group.entries().any(|entry| !entry.shortcuts.is_empty())).map(|group| {
        (
            group.title,
            group
                .entries()
                .filter(|entry| !entry.shortcuts.is_empty())
                .map(|entry| (entry.label.trim_end_matches('…'), entry.keys(&context)))
                .collect(),
        )
    });
    let groups: Vec<(&str, Vec<_>)> =
        keyed.chain([("Mouse and focus", MOUSE.map(|(what, how)| (what, how.to_owned())).into())]).collect();
    ui.spacing_mut().scroll.floating_allocated_width = 16.0;
    ScrollArea::vertical().min_scrolled_height((context.content_rect().height() - 150.0).max(60.0)).show(ui, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(24.0, 0.0);
        ui.spacing_mut().interact_size.y = 19.0;
        let (rows, mut filled) = (groups.iter().map(|(_, lines)| lines.len() + 2).sum::<usize>(), 0);
        let count = if ui.available_width() > 880.0 { 3 } else { 2 };
        ui.columns(count, |columns| {
            for (title, lines) in &groups {
                let ui = &mut columns[(filled + lines.len() / 2) * count / rows];
                filled += lines.len() + 2;
                section(ui, title);
                for (what, how) in lines {
                    egui::Sides::new().show(
                        ui,
                        |ui| ui.label(*what),
                        |ui| ui.label(RichText::new(how).small().color(ui.visuals().hyperlink_color)),
                    );
                }
            }
        });
    });
}

impl Interface {
    pub(super) fn show_dialogs(&mut self, context: &Context) {
        if let Some(question) = self.workspace.question() {
            let name = question.tab().and_then(|id| self.workspace.find(id)).map(|tab| tab.file.name());
            if let Some(answer) = ask(context, question, &name.unwrap_or_default(), &mut self.forms.path) {
                self.act(Command::Answer(answer).into(), context);
            }
            return;
        }
        let mut chosen = None;
        let is_dismissed = match self.dialog {
            None => false,
            Some(Dialog::Help) => modal(context, "Keys and mouse", 980.0, show_help),
            Some(Dialog::GoTo) => modal(context, "Go to a generation", 360.0, |ui| self.show_go_to(ui)),
            Some(Dialog::Export) => modal(context, "Export a picture", 400.0, |ui| self.show_export(ui)),
            Some(Dialog::Benchmark) => modal(context, "Benchmark", 860.0, |ui| self.show_benchmark(ui)),
            Some(Dialog::GoToCell) => modal(context, "Go to x, y", 340.0, |ui| self.show_go_to_cell(ui)),
            Some(Dialog::Bookmark) => modal(context, "Bookmark this view", 340.0, |ui| self.show_bookmark(ui)),
            Some(Dialog::Palette) => modal(context, "Find a command", 440.0, |ui| chosen = self.show_palette(ui)),
        };
        if is_dismissed || chosen.is_some() {
            (self.dialog, self.forms.typed, self.palette) = Default::default();
            context.request_repaint();
        }
        chosen.into_iter().for_each(|action| self.act(action, context));
    }

    fn show_go_to(&mut self, ui: &mut Ui) {
        let is_entered = prompt(ui, &mut self.forms.generation, "Generation to go to");
        let (typed, frame) = (self.forms.generation.trim(), &self.workspace.tab().frame);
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
                chosen = command.filter(|_| button.on_hover_text(about).clicked()).or(chosen.take());
            }
        });
        if let Some(command) = chosen {
            self.perform(command);
            self.forms.generation.clear();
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

fn fault(ui: &mut Ui, cause: &str) {
    ui.add(Label::new(RichText::new(text::capitalised(cause)).small().color(ui.visuals().error_fg_color)).wrap());
}

/// With a space between the numbers, commas may group their digits, as in the status bar.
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
