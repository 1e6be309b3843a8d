//! Decides when to write the recovery file.

use super::Editor;
use super::jobs::Kind;
use super::recovery::Recovery;
use crate::simulation::history::EpochId;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

const DELAY: Duration = Duration::from_secs(2);
/// A rough rate of writing, from which large worlds get a longer delay.
const LIVE_CELLS_A_SECOND_OF_DELAY: u64 = 5_000_000;
const WRITING: Kind = Kind::Hidden;

#[derive(Default)]
pub(super) struct Autosave {
    folder: Option<PathBuf>,
    file: Option<Arc<Recovery>>,
    /// The file that the present work was restored from; it stays until this one has the work.
    restored: Option<Arc<Recovery>>,
    /// The same, until the order with this number has shown that the work could be opened.
    pub restoring: Option<(u64, Arc<Recovery>)>,
    holds: Option<EpochId>,
    due: Option<Instant>,
    is_writing: bool,
}

impl Autosave {
    pub(super) fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, ..Self::default() }
    }

    pub(super) fn find_abandoned(&self) -> Option<Arc<Recovery>> {
        Recovery::find_abandoned(self.folder.as_ref()?).map(Arc::new)
    }

    /// The work is saved, or unwanted.
    pub(super) fn discard(&mut self) {
        self.file.take().into_iter().chain(self.restored.take()).for_each(|file| file.discard());
        (self.holds, self.due) = (None, None);
    }
}

impl Editor {
    /// A file that has the timeline's last edit is not replaced by an earlier moment.
    fn is_in_recovery_file(&self) -> bool {
        self.autosave.holds.is_some_and(|epoch| epoch == self.frame.epoch || epoch == self.frame.last_epoch)
    }

    /// Gives the time of the next write.
    pub(super) fn autosave(&mut self, now: Instant) -> Option<Instant> {
        if let Some((_, file)) = self.autosave.restoring.take_if(|(order, _)| *order <= self.frame.serial) {
            self.autosave.restored = Some(file).filter(|_| self.frame.sheet.saved.is_none());
        }
        if !self.is_unsaved() {
            self.autosave.discard();
        }
        if !self.is_unsaved() || self.autosave.is_writing || self.is_in_recovery_file() {
            return None;
        }
        let folder = self.autosave.folder.clone()?;
        let cells =
            u64::try_from(&self.frame.survey.population).unwrap_or(0).min(self.frame.rule.topology().cell_count());
        let due =
            *self.autosave.due.get_or_insert(now + DELAY + Duration::from_secs(cells / LIVE_CELLS_A_SECOND_OF_DELAY));
        if due <= now {
            self.write_recovery(folder);
        }
        self.autosave.due
    }

    fn write_recovery(&mut self, folder: PathBuf) {
        let (snapshot, file) = (self.snapshot(None), self.autosave.file.clone());
        (self.autosave.is_writing, self.autosave.due) = (true, None);
        let write = move || {
            let (snapshot, file) = (snapshot()?, file.map_or_else(|| Recovery::create(&folder).map(Arc::new), Ok)?);
            file.write(snapshot.document, snapshot.path.as_deref())?;
            Ok::<_, super::jobs::Failure>((file, snapshot.mark.now))
        };
        self.spawn(
            WRITING,
            move |progress| {
                Ok(write().inspect(|(file, _)| {
                    if progress.is_cancelled() {
                        file.discard()
                    }
                }))
            },
            |editor, written| {
                editor.autosave.is_writing = false;
                match written {
                    Ok((file, epoch)) => {
                        (editor.autosave.file, editor.autosave.holds) = (Some(file), Some(epoch));
                        editor.autosave.restored.take().inspect(|restored| restored.discard());
                    }
                    Err(error) => {
                        editor.autosave.holds = Some(editor.frame.epoch);
                        editor.fail(format!("cannot keep a recovery file: {error}"));
                    }
                }
            },
        );
    }

    /// For an end that the user did not choose: waits until the recovery file has the latest work.
    pub(crate) fn rescue(&mut self) {
        self.worker.cancel();
        // Work that is in no file yet can only be had by restoring it.
        if !self.is_unsaved() || self.is_in_recovery_file() && self.frame.serial >= self.edit_order {
            self.worker.cancel_restoring();
        }
        self.worker.send(super::Order::Run(false));
        let (deadline, long_after) =
            (Instant::now() + Duration::from_secs(20), Instant::now() + Duration::from_secs(1 << 20));
        while Instant::now() < deadline {
            self.autosave.due = Some(Instant::now());
            self.poll(long_after);
            if self.frame.serial == self.worker.sent && !self.autosave.is_writing {
                break;
            }
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}
