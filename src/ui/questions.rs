//! Asks the editor's questions, such as whether to save a tab that is closing.

use super::widgets::{choices, modal, prompt};
use crate::editor::file_dialog::Purpose;
use crate::editor::question::{Answer, Question};
use crate::script::{Prompt, PromptKind};
use crate::text;
use egui::{Align, Button, Context, Label, Layout, ScrollArea, Ui};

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

/// Returns a question's title, its text, and its answers. Enter chooses the first answer.
fn wording<'a>(question: &'a Question, name: &str) -> (&'a str, String, &'static [(&'static str, Answer)]) {
    use Answer::{Cancel, No, Yes};
    match question {
        Question::Discard(_) => (
            "Save your changes?",
            format!("{name} has changes that are not saved."),
            &[("Save", Yes), ("Discard", No), ("Cancel", Cancel)],
        ),
        Question::DiscardAll(tabs) => {
            let names: String = tabs.iter().map(|(_, name)| format!("\n   •  {}", text::printable(name))).collect();
            (
                "Save before you quit?",
                format!("These tabs have changes that are not saved:{names}"),
                &[("Save all", Yes), ("Discard all", No), ("Cancel", Cancel)],
            )
        }
        Question::DiscardSearch(soups) => (
            "Save the search?",
            format!("The results of {} have not been saved.", text::counted(soups, "soup")),
            &[("Save it", Yes), ("Discard", No), ("Cancel", Cancel)],
        ),
        Question::Path(_, Purpose::OpenSearch, _) => {
            ("Open a search", "The file's path:".into(), &[("Open", Yes), ("Cancel", Cancel)])
        }
        Question::Path(_, Purpose::SaveSearch, _) => {
            ("Save the search", "The file's path:".into(), &[("Save", Yes), ("Cancel", Cancel)])
        }
        Question::Cut(.., cells) => (
            "Cut cells off?",
            format!("{} would fall outside the new grid.", text::counted(cells, "live cell")),
            &[("Cut them off", Yes), ("Cancel", Cancel)],
        ),
        Question::Recover(files) => (
            "Restore your work?",
            format!("Lifeloom ended with changes that were not saved, in {}.", text::counted(files.len(), "tab")),
            &[("Restore", Yes), ("Discard them", No), ("Not now", Cancel)],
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
        Question::Script(Prompt { title, message, .. }) => (
            if title.is_empty() { "From the script" } else { title },
            message.clone(),
            &[("OK", Yes), ("Cancel", Cancel)],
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
        Question::Path(_, Purpose::Recording, _) => {
            ("Save the recording", "The path, ending in .gif:".into(), &[("Save", Yes), ("Cancel", Cancel)])
        }
        Question::Path(..) => ("Export", "The file's path:".into(), &[("Export", Yes), ("Cancel", Cancel)]),
    }
}

/// Shows a question about the tab with this `name`, and returns the answer once it has been given.
pub(super) fn ask(context: &Context, question: &Question, name: &str, typed: &mut Option<String>) -> Option<Answer> {
    let (title, words, answers) = wording(question, name);
    let mut answer = None;
    let is_dismissed = modal(context, title, 440.0, |ui| {
        let height = (context.content_rect().height() - 240.0).max(60.0);
        ScrollArea::vertical().id_salt("words").max_height(height).show(ui, |ui| ui.add(Label::new(words).wrap()));
        answer = match question {
            Question::Pick { names, .. } => pick(ui, names),
            Question::Path(.., suggestion) => {
                ask_for_text(ui, "Path", typed.get_or_insert_with(|| suggestion.clone()), answers)
            }
            Question::Script(Prompt { kind: PromptKind::Choice, labels, .. }) => {
                let buttons = labels.iter().map(String::as_str).zip([Answer::Yes, Answer::No, Answer::Cancel]);
                choices(ui, &buttons.collect::<Vec<_>>())
            }
            Question::Script(prompt) if prompt.kind != PromptKind::Note => {
                ask_for_text(ui, "Answer", typed.get_or_insert_with(|| prompt.suggestion.clone()), answers)
            }
            _ => choices(ui, answers),
        };
    });
    let answer = answer.or(is_dismissed.then_some(Answer::Cancel));
    if answer.is_some() {
        *typed = None;
    }
    answer
}

fn ask_for_text(ui: &mut Ui, name: &str, typed: &mut String, answers: &[(&str, Answer)]) -> Option<Answer> {
    let is_entered = prompt(ui, typed, name);
    match choices(ui, answers).or(is_entered.then_some(Answer::Yes)) {
        Some(Answer::Yes) => Some(Answer::Path(typed.clone())),
        other => other,
    }
}
