//! The dialogs, and the editor's questions.

use super::Interface;
use super::commands::{Dialog, GROUPS};
use super::widgets::{field, icon_button, note, section};
use crate::editor::command::Command;
use crate::editor::files::{Answer, Purpose, Question};
use crate::editor::study::{Extent, Picture};
use crate::text;
use egui::{
    Align, Button, Context, DragValue, Frame, Id, Key, Label, Layout, Modal, RichText, ScrollArea, TextEdit, Ui,
};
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
pub(super) struct Forms {
    generation: String,
    picture: Picture,
    cell_size: String,
    pub is_scrubbing: bool,
    /// Whether a control had the keyboard when the last frame ended.
    pub has_focus: bool,
}

impl Default for Forms {
    fn default() -> Self {
        let picture = Picture { is_animated: false, extent: Extent::Everything, cell_size: None, frames: 60, every: 1 };
        Self { generation: String::new(), picture, cell_size: String::new(), is_scrubbing: false, has_focus: false }
    }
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

/// The first is the one that Enter chooses.
fn choices<T: Copy>(ui: &mut Ui, choices: &[(&str, T)]) -> Option<T> {
    ui.add_space(6.0);
    let mut chosen = choices
        .first()
        .filter(|_| ui.input(|input| input.key_pressed(Key::Enter)) && ui.memory(|memory| memory.focused().is_none()));
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding = egui::vec2(14.0, 5.0);
        for (index, choice) in choices.iter().enumerate() {
            chosen = Some(choice).filter(|_| ui.add(Button::new(choice.0).selected(index == 0)).clicked()).or(chosen);
        }
    });
    chosen.map(|(_, value)| *value)
}

fn ask(context: &Context, question: &mut Question, name: &str) -> Option<Answer> {
    use Answer::{Cancel, No, Yes};
    let (title, words, answers): (_, _, &[_]) = match &*question {
        Question::Discard(_) => (
            "Save your changes?",
            format!("{name} has changes that are not saved."),
            &[("Save", Yes), ("Discard", No), ("Cancel", Cancel)],
        ),
        Question::Cut(_, cells) => (
            "Cut cells off?",
            format!("{} would fall outside the new grid.", text::counted(cells, "live cell")),
            &[("Cut them off", Yes), ("Cancel", Cancel)],
        ),
        Question::Recover(_) => (
            "Restore your work?",
            "Lifeloom ended with changes that were not saved.".into(),
            &[("Restore", Yes), ("Delete them", No), ("Not now", Cancel)],
        ),
        Question::Lossy(_, loss) => (
            "Save without the rule?",
            format!("{}.", text::capitalised(loss)),
            &[("Cancel", Cancel), ("Save anyway", Yes)],
        ),
        Question::Overwrite(_, path) => (
            "Replace the file?",
            format!("{} exists already.", path.display()),
            &[("Cancel", Cancel), ("Replace", Yes)],
        ),
        Question::Path(Purpose::Open, _) => ("Open", "The file's path:".into(), &[("Open", Yes), ("Cancel", Cancel)]),
        Question::Path(Purpose::Folder, _) => {
            ("Add a folder", "The folder's path:".into(), &[("Add", Yes), ("Cancel", Cancel)])
        }
        Question::Path(Purpose::Save, _) => {
            ("Save as", "The path, ending in .rle, .mc, .cells or .lif:".into(), &[("Save", Yes), ("Cancel", Cancel)])
        }
        Question::Path(..) => ("Export", "The file's path:".into(), &[("Export", Yes), ("Cancel", Cancel)]),
    };
    let mut answer = None;
    let is_dismissed = modal(context, title, 440.0, |ui| {
        ui.add(Label::new(words).wrap());
        let is_entered = if let Question::Path(_, path) = question { prompt(ui, path, "Path") } else { false };
        answer = choices(ui, answers).or(is_entered.then_some(Yes));
    });
    answer.or(is_dismissed.then_some(Cancel))
}

fn show_help(ui: &mut Ui) {
    let context = ui.ctx().clone();
    let keyed = GROUPS.iter().map(|group| {
        (group.title, group.entries().map(|entry| (entry.label.trim_end_matches('…'), entry.keys(&context))).collect())
    });
    let groups: Vec<(&str, Vec<_>)> =
        keyed.chain([("Mouse and focus", MOUSE.map(|(what, how)| (what, how.to_owned())).into())]).collect();
    ScrollArea::vertical().min_scrolled_height((context.content_rect().height() - 150.0).max(60.0)).show(ui, |ui| {
        ui.spacing_mut().item_spacing = egui::vec2(24.0, 0.0);
        ui.spacing_mut().interact_size.y = 19.0;
        let (rows, mut filled) = (groups.iter().map(|(_, lines)| lines.len() + 2).sum::<usize>(), 0);
        ui.columns(3, |columns| {
            for (title, lines) in &groups {
                let ui = &mut columns[(filled + lines.len() / 2) * 3 / rows];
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
        let name = self.editor.name();
        if let Some(question) = &mut self.editor.question {
            ask(context, question, &name)
                .into_iter()
                .for_each(|answer| self.act(Command::Answer(answer).into(), context));
            return;
        }
        let is_dismissed = match self.dialog {
            None => false,
            Some(Dialog::Help) => modal(context, "Keys and mouse", 860.0, show_help),
            Some(Dialog::GoTo) => modal(context, "Go to a generation", 340.0, |ui| self.show_go_to(ui)),
            Some(Dialog::Export) => modal(context, "Export a picture", 380.0, |ui| self.show_export(ui)),
            Some(Dialog::Benchmark) => modal(context, "Benchmark", 860.0, |ui| self.show_benchmark(ui)),
            Some(Dialog::Notes) => modal(context, "About this pattern", 620.0, |ui| self.show_notes(ui)),
        };
        if is_dismissed {
            self.dialog = None;
            context.request_repaint();
        }
    }

    fn show_go_to(&mut self, ui: &mut Ui) {
        let is_entered = prompt(ui, &mut self.forms.generation, "Generation to go to");
        let (typed, frame) = (self.forms.generation.trim(), &self.editor.frame);
        let target = text::parse_count(typed.trim_start_matches('+'))
            .map(|count| if typed.starts_with(['+', '-']) { &frame.generation + count } else { count });
        let target = target.and_then(|target| match target < frame.span.0 && !frame.rule.is_reversible() {
            true => Err(format!("this world begins at generation {}", text::grouped(&frame.span.0))),
            false => Ok(target),
        });
        match &target {
            Err(cause) if !typed.is_empty() => drop(ui.add(
                Label::new(RichText::new(text::capitalised(cause)).small().color(ui.visuals().error_fg_color)).wrap(),
            )),
            _ => note(ui, "Such as 1000, 1e9 or 2^100. With + or -, it counts from now."),
        }
        let is_chosen =
            ui.add_enabled_ui(target.is_ok(), |ui| choices(ui, &[("Go", ())])).inner.is_some() || is_entered;
        if let Some(generation) = target.ok().filter(|_| is_chosen) {
            self.editor.perform(Command::GoTo { generation, continues: false });
            self.forms.generation.clear();
            ui.close();
        }
    }

    fn show_export(&mut self, ui: &mut Ui) {
        let Forms { picture, cell_size, .. } = &mut self.forms;
        field(ui, "Kind", |ui| {
            ui.selectable_value(&mut picture.is_animated, false, "PNG picture");
            ui.selectable_value(&mut picture.is_animated, true, "Looping GIF");
        });
        field(ui, "Of", |ui| {
            ui.selectable_value(&mut picture.extent, Extent::Everything, "Everything");
            ui.selectable_value(&mut picture.extent, Extent::View, "The view");
            ui.add_enabled_ui(self.editor.selection.is_some(), |ui| {
                ui.selectable_value(&mut picture.extent, Extent::Selection, "The selection")
            });
        });
        field(ui, "Cell size", |ui| {
            ui.add(TextEdit::singleline(cell_size).hint_text("automatic").desired_width(90.0).margin(4.0))
                .accessible_name("Cell size");
            ui.weak("pixels");
        });
        let size = Some(cell_size.trim())
            .filter(|typed| !typed.is_empty())
            .map(str::parse::<crate::render::export::CellSize>)
            .transpose();
        if let Err(cause) = &size {
            ui.colored_label(ui.visuals().error_fg_color, text::capitalised(cause));
        }
        if picture.is_animated {
            field(ui, "Frames", |ui| {
                ui.add(DragValue::new(&mut picture.frames).range(1..=100_000)).accessible_name("Frames")
            });
            field(ui, "Every", |ui| {
                let unit = if picture.every == 1 { " generation" } else { " generations" };
                ui.add(DragValue::new(&mut picture.every).range(1..=1_u64 << 53).suffix(unit))
                    .accessible_name("Generations a frame")
            });
        }
        if let (Some(()), Ok(cell_size)) =
            (ui.add_enabled_ui(size.is_ok(), |ui| choices(ui, &[("Export…", ())])).inner, size)
        {
            self.editor.perform(Command::Choose(Purpose::Picture(Picture { cell_size, ..picture.clone() })));
            ui.close();
        }
    }

    fn show_notes(&mut self, ui: &mut Ui) {
        let (sheet, rule) = (&self.editor.frame.sheet, self.editor.frame.rule.to_string());
        let path = sheet.path.as_ref().map(|path| text::printable(&path.to_string_lossy()));
        for (label, value) in [
            ("Name", sheet.notes.name.as_ref()),
            ("Author", sheet.notes.author.as_ref()),
            ("File", path.as_ref()),
            ("Rule", Some(&rule)),
        ] {
            value.into_iter().for_each(|value| {
                drop(field(ui, label, |ui| ui.add(Label::new(RichText::new(value).strong()).truncate())))
            });
        }
        let comments = &sheet.notes.comments;
        ui.spacing_mut().item_spacing.y = 0.0;
        ScrollArea::both().max_height(340.0).show_rows(ui, 16.0, comments.len(), |ui, rows| {
            for comment in &comments[rows] {
                ui.add(
                    Label::new(RichText::new(comment.chars().take(1000).collect::<String>()).monospace())
                        .extend()
                        .selectable(true),
                );
            }
        });
    }
}
