//! Saving, off the window's thread and in the order asked for.

use super::Editor;
use super::command::Command;
use super::files::{Purpose, Question};
use super::jobs::{Failure, Kind};
use super::worker::order::{Mark, Order, Snapshot};
use crate::format::{self, Format};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};

const SAVING: Kind = Kind::Vital("Saving");

#[derive(Default)]
pub(super) struct Saves {
    /// Ends when the latest save does.
    latest: Option<Receiver<()>>,
    under_way: usize,
    /// What the user was about to do, and will once all saves have succeeded.
    pub then: Option<Command>,
}

impl Saves {
    pub(super) fn is_under_way(&self) -> bool {
        self.under_way > 0
    }
}

enum Outcome {
    Saved(PathBuf, Mark),
    /// The world has no file that can be written.
    NeedsName,
    WouldLose(PathBuf, String),
}

fn write(snapshot: Snapshot, path: Option<PathBuf>, may_lose: bool) -> Result<Outcome, Failure> {
    // Only the snapshot knows for sure which file its world belongs to.
    let Some(path) = path.or(snapshot.path.filter(|path| Format::for_path(path).is_ok())) else {
        return Ok(Outcome::NeedsName);
    };
    let failed = |error| format!("cannot save {}: {error}", path.display());
    let loss =
        Format::for_path(&path).and_then(|(format, _)| format::losses(&snapshot.document, format)).map_err(failed)?;
    if let Some(loss) = loss.filter(|_| !may_lose) {
        return Ok(Outcome::WouldLose(path, loss));
    }
    format::save(&snapshot.document, &path).map_err(failed)?;
    Ok(Outcome::Saved(path, snapshot.mark))
}

impl Editor {
    /// Without a `path`, to the world's own file.
    pub(super) fn save(&mut self, path: Option<PathBuf>, may_lose: bool) {
        if path.is_none() && self.frame.sheet.path.is_none() && self.frame.serial == self.worker.sent {
            return self.choose_path(Purpose::Save);
        }
        let (turn, ended) = mpsc::channel();
        let (earlier, snapshot, order) = (self.saves.latest.replace(ended), self.snapshot(None), self.worker.sent);
        self.saves.under_way += 1;
        let work = move |_: &_| {
            let (_turn, _) = (turn, earlier.map(|earlier| earlier.recv()));
            Ok(super::jobs::caught(|| write(snapshot()?, path, may_lose)))
        };
        self.spawn(SAVING, work, move |editor, outcome| {
            editor.saves.under_way -= 1;
            match outcome {
                Ok(Outcome::NeedsName) => editor.choose_path(Purpose::Save),
                Ok(Outcome::WouldLose(path, loss)) => editor.question = Some(Question::Lossy(path, loss)),
                Ok(Outcome::Saved(path, mark)) => {
                    editor.notices.retain(|notice| !notice.text.starts_with("Cannot save"));
                    editor.notify(format!("saved {}", path.display()));
                    editor.settings.note_recent(&path);
                    editor.worker.send(Order::Saved(path, mark));
                    if let Some(command) = editor.saves.then.take() {
                        editor.replace_world(command, editor.edit_order < order);
                    }
                }
                Err(failure) => {
                    editor.saves.then = None;
                    editor.fail(failure);
                }
            }
        });
    }
}
