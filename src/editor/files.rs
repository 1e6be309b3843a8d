//! Opening and saving, and the questions that guard the user's work.

use super::command::{Command, Source};
use super::jobs::{Failure, Kind};
use super::recovery::Recovery;
use super::study::Picture;
use super::worker::order::Order;
use super::{Editor, Request};
use crate::format::{self, Document, ReadOptions};
use crate::simulation::Start;
use crate::{BigUint, Progress, Rule, library};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

const OPENING: Kind = Kind::Cancellable("Opening");
pub(crate) const PATTERN_EXTENSIONS: [&str; 9] = ["rle", "cells", "lif", "life", "mc", "mcl", "gz", "txt", "l"];

/// What a path is wanted for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Purpose {
    Open,
    Save,
    Picture(Picture),
    Csv,
    Folder,
}

impl Purpose {
    /// Whether the file could be written.
    fn check(&self, path: &Path) -> Result<(), Failure> {
        match self {
            Self::Save => format::Format::for_path(path).map(drop)?,
            Self::Picture(_) => crate::render::export::is_animated(path).map(drop)?,
            _ => {}
        }
        Ok(crate::files::check_writable(path)?)
    }

    /// The endings of the file to write, the usual one first. None if nothing is written.
    fn extensions(&self) -> &'static [&'static str] {
        match self {
            Self::Open | Self::Folder => &[],
            Self::Save => &["rle", "mc", "cells", "lif", "gz"],
            Self::Picture(picture) if picture.is_animated => &["gif"],
            Self::Picture(_) => &["png"],
            Self::Csv => &["csv"],
        }
    }
}

pub(crate) enum Question {
    /// Whether to save before this command drops the unsaved changes.
    Discard(Command),
    /// Whether to take a grid that loses this many cells.
    Cut(Rule, BigUint),
    Recover(Arc<Recovery>),
    /// Whether to save although the format cannot hold everything.
    Lossy(PathBuf, String),
    /// For systems without a file dialog; the text is the path so far.
    Path(Purpose, String),
    Overwrite(Purpose, PathBuf),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Answer {
    Yes,
    No,
    Cancel,
}

pub(crate) struct Files {
    has_dialogs: bool,
    is_choosing: bool,
    pub opens_clipboard: bool,
}

impl Files {
    pub(crate) fn new(has_dialogs: bool) -> Self {
        Self { has_dialogs, is_choosing: false, opens_clipboard: false }
    }
}

fn read_source(source: &Source, options: &ReadOptions) -> Result<Start, Failure> {
    Ok(match source {
        Source::File(path) => {
            let document =
                format::open(path, options).map_err(|error| format!("cannot open {}: {error}", path.display()))?;
            Start { path: Some(path.clone()), ..document.into() }
        }
        Source::Library(name) => library::find(name).ok_or("the library has no such pattern")?.document().into(),
        Source::Text(text) => format::read(text.as_bytes(), options)
            .map_err(|error| format!("cannot read the clipboard: {error}"))?
            .into(),
    })
}

fn ask_system(purpose: &Purpose, suggestion: &Path) -> Option<PathBuf> {
    let dialog = rfd::AsyncFileDialog::new().set_directory(suggestion.parent().unwrap_or(suggestion));
    let name = suggestion.file_name().unwrap_or_default().to_string_lossy();
    let chosen = match purpose {
        Purpose::Open => pollster::block_on(
            dialog.add_filter("Patterns", &PATTERN_EXTENSIONS).add_filter("All files", &["*"]).pick_file(),
        ),
        Purpose::Folder => pollster::block_on(dialog.pick_folder()),
        _ => pollster::block_on(
            dialog.add_filter(purpose.extensions().join(", "), purpose.extensions()).set_file_name(name).save_file(),
        ),
    };
    chosen.map(|file| file.path().into())
}

impl Editor {
    fn read_options(&self) -> impl FnOnce(&Progress) -> ReadOptions + Send + use<> {
        let memory_limit = self.options.memory_limit;
        move |progress| ReadOptions { memory_limit, progress: progress.clone(), ..ReadOptions::default() }
    }

    /// With an `assumed` rule, for a source that names none, the cells are for pasting and all are kept.
    pub(super) fn read(
        &mut self,
        source: Source,
        assumed: Option<Rule>,
        done: impl FnOnce(&mut Self, Start) + Send + 'static,
    ) {
        let options = self.read_options();
        self.jobs.cancel(|kind| kind == OPENING);
        let read = move |progress: &_| {
            read_source(
                &source,
                &ReadOptions { keep_outside_cells: assumed.is_some(), assumed_rule: assumed, ..options(progress) },
            )
        };
        self.spawn(OPENING, read, done);
    }

    /// For the commands that end the present world.
    pub(super) fn replace_world(&mut self, command: Command, may_discard: bool) {
        if self.saves.is_under_way() {
            return self.saves.then = Some(command);
        }
        if self.is_unsaved() && !may_discard {
            return self.question = Some(Question::Discard(command));
        }
        let edit_order = self.edit_order;
        match command.clone() {
            Command::Open(source) => {
                self.read(source, None, move |editor, start| match editor.edit_order > edit_order {
                    // The user drew while the file was being read.
                    true => editor.replace_world(command, false),
                    false => editor.open(start, true),
                })
            }
            Command::Quit => {
                self.cancel_work();
                self.autosave.discard();
                self.requests.push(Request::Quit);
            }
            _ => self.open(Document::new(Default::default(), self.frame.rule.on_the_plane()).into(), true),
        }
    }

    fn open(&mut self, mut start: Start, is_saved: bool) {
        // Golly's files are not the user's to save over.
        let is_borrowed = |path: &mut PathBuf| {
            self.shelves.iter().flatten().any(|shelf| !shelf.is_own && path.starts_with(&shelf.folder))
        };
        if let Some(path) = start.path.take_if(is_borrowed) {
            start.notes.name = start.notes.name.or(path.file_name().map(|name| name.to_string_lossy().into()));
        }
        start.warnings.iter().for_each(|warning| self.fail(warning));
        start.path.iter().for_each(|path| self.settings.note_recent(path));
        self.ghost = None;
        self.pause_and(Order::Open { start: Box::new(start), is_saved });
        self.edit_order = if is_saved { 0 } else { self.worker.sent };
    }

    pub(super) fn choose_path(&mut self, purpose: Purpose) {
        let known = self
            .frame
            .sheet
            .path
            .as_ref()
            .or(self.settings.recent_files.first())
            .and_then(|path| std::path::absolute(path).ok());
        let folder =
            known.and_then(|path| Some(path.parent()?.to_owned())).or(std::env::current_dir().ok()).unwrap_or_default();
        let stem: String = self
            .name()
            .chars()
            .take_while(|&c| c != '.')
            .filter(|c| c.is_alphanumeric() || " -_'".contains(*c))
            .collect();
        let suggestion =
            folder.join(purpose.extensions().first().map_or(String::new(), |extension| format!("{stem}.{extension}")));
        if !self.files.has_dialogs {
            return self.question = Some(Question::Path(purpose, suggestion.to_string_lossy().into()));
        }
        if std::mem::replace(&mut self.files.is_choosing, true) {
            return;
        }
        let ask = move |_: &_| {
            let start = Instant::now();
            let chosen = std::panic::catch_unwind(|| ask_system(&purpose, &suggestion)).ok().flatten();
            Ok((purpose, chosen, start.elapsed()))
        };
        self.spawn(Kind::Hidden, ask, |editor, (purpose, chosen, took)| {
            editor.files.is_choosing = false;
            match chosen {
                Some(path) => editor.use_path(purpose, path, true),
                // Nobody cancels this fast: the system has no dialog to show.
                None if took < Duration::from_millis(400) => {
                    editor.files.has_dialogs = false;
                    editor.choose_path(purpose);
                }
                None => editor.saves.then = None,
            }
        });
    }

    fn use_path(&mut self, purpose: Purpose, mut path: PathBuf, mut may_overwrite: bool) {
        if let Some(extension) = purpose.extensions().first().filter(|_| path.extension().is_none()) {
            path.set_extension(extension);
            may_overwrite = false;
        }
        match purpose {
            Purpose::Open => self.perform(Command::Open(Source::File(path))),
            Purpose::Folder => self.add_shelf(&path),
            _ if let Err(cause) = purpose.check(&path) => {
                self.fail(format!("cannot save {}: {cause}", path.display()));
                self.question =
                    Some(Question::Path(purpose, path.to_string_lossy().into())).filter(|_| !self.files.has_dialogs);
                self.saves.then.take_if(|_| self.question.is_none());
            }
            _ if !may_overwrite && path.exists() => self.question = Some(Question::Overwrite(purpose, path)),
            Purpose::Save => self.save(Some(path), false),
            Purpose::Picture(picture) => self.export(&picture, path),
            Purpose::Csv => self.export_graph(path),
        }
    }

    pub(super) fn answer(&mut self, answer: Answer) {
        match (self.question.take(), answer) {
            (Some(Question::Discard(command)), Answer::Yes) => {
                self.saves.then = Some(command);
                self.save(None, false);
            }
            (Some(Question::Discard(command)), Answer::No) => self.replace_world(command, true),
            (Some(Question::Cut(rule, _)), Answer::Yes) => self.worker.send(Order::SetRule { rule, may_cut: true }),
            (Some(Question::Recover(file)), Answer::Yes) => {
                let options = self.read_options();
                let read = move |progress: &_| {
                    Ok((
                        file.read(&options(progress)).map_err(|error| format!("cannot restore the work: {error}"))?,
                        file,
                    ))
                };
                self.spawn(OPENING, read, |editor, (start, file)| {
                    editor.open(start, false);
                    editor.autosave.restoring = Some((editor.worker.sent, file));
                });
            }
            (Some(Question::Recover(file)), Answer::No) => file.discard(),
            (Some(Question::Lossy(path, _)), Answer::Yes) => self.save(Some(path), true),
            (Some(Question::Path(purpose, typed)), Answer::Yes) => {
                let at_home = typed.trim().strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
                self.use_path(purpose, at_home.unwrap_or_else(|| typed.trim().into()), false);
            }
            (Some(Question::Overwrite(purpose, path)), Answer::Yes) => self.use_path(purpose, path, true),
            _ => self.saves.then = None,
        }
    }
}
