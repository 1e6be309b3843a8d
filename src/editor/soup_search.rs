//! A soup search that runs in the background until the user stops it, and keeps its results in a file.

use super::jobs::{Failure, Waker};
use crate::search::{self, Haul};
use crate::sync::{lock, thread_with_large_stack};
use crate::{Options, Progress, files, text};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// The results are saved this often, so a crash loses no more than this much work.
const SAVE_INTERVAL: Duration = Duration::from_secs(30);

/// A search that takes the place of the present one, as soon as that has been saved.
pub(super) struct NextSearch {
    pub search: SoupSearch,
    pub starts: bool,
}

/// Where the results are kept.
struct SearchFile {
    path: Option<PathBuf>,
    /// The number of soups that the file holds.
    saved_soups: u64,
    /// The soups that the search was asked for. The command line goes on with these.
    wanted: Range<u64>,
}

/// What the window and the search's thread share.
pub(super) struct Results {
    haul: Mutex<Haul>,
    file: Mutex<SearchFile>,
}

impl Results {
    /// Writes the results to another file, which is used from then on, or else to the usual one if that lacks any.
    pub(super) fn save(&self, other_path: Option<PathBuf>) -> Result<(), Failure> {
        let mut file = lock(&self.file);
        let haul = lock(&self.haul).clone();
        let Some(path) = other_path.or(file.path.clone().filter(|_| haul.soups() > file.saved_soups)) else {
            return Ok(());
        };
        files::create_parent(&path)
            .and_then(|()| haul.save(file.wanted.clone(), &path))
            .map_err(|error| format!("cannot save the search in {}: {error}", path.display()))?;
        file.path = Some(path);
        file.saved_soups = haul.soups();
        Ok(())
    }
}

pub(crate) struct SoupSearch {
    pub(super) results: Arc<Results>,
    progress: Progress,
    thread: Option<JoinHandle<Result<(), Failure>>>,
}

impl SoupSearch {
    /// Takes results that the file at `path` holds already, or that are still empty.
    pub(super) fn new(haul: Haul, wanted: Range<u64>, path: Option<PathBuf>) -> Self {
        let file = SearchFile { path, saved_soups: haul.soups(), wanted };
        let results = Arc::new(Results { haul: Mutex::new(haul), file: Mutex::new(file) });
        Self { results, progress: Progress::default(), thread: None }
    }

    pub(super) fn open(path: &Path) -> Result<Self, Failure> {
        let failed = |cause: &dyn std::error::Error| format!("cannot open {}: {cause}", path.display());
        let file = std::fs::File::open(path).map_err(|cause| failed(&cause))?;
        let (haul, wanted) = Haul::read(file).map_err(|cause| failed(&cause))?;
        Ok(Self::new(haul, wanted, Some(path.into())))
    }

    pub(crate) fn haul(&self) -> MutexGuard<'_, Haul> {
        lock(&self.results.haul)
    }

    /// Returns the file that holds the results, once there are any.
    pub(crate) fn path(&self) -> Option<PathBuf> {
        let file = lock(&self.results.file);
        file.path.clone().filter(|_| file.saved_soups > 0)
    }

    pub(super) fn is_saved(&self) -> bool {
        let saved_soups = lock(&self.results.file).saved_soups;
        saved_soups == self.haul().soups()
    }

    pub(crate) fn is_running(&self) -> bool {
        self.thread.is_some() && !self.progress.is_cancelled()
    }

    /// Returns whether its threads have ended, so that it can be started.
    pub(crate) fn is_idle(&self) -> bool {
        self.thread.is_none()
    }

    /// Starts the search, or resumes it. It first finishes the soups that it was asked for, and stops there. If it is
    /// started after that, it goes on without an end.
    pub(super) fn start(&mut self, options: Options, waker: Waker) -> std::io::Result<()> {
        self.progress = Progress::default();
        let results = self.results.clone();
        let progress = self.progress.clone();
        let wanted = {
            let mut file = lock(&results.file);
            if self.haul().missing(file.wanted.clone()).is_empty() {
                file.wanted.end = u64::MAX;
            }
            file.wanted.clone()
        };
        self.thread = Some(thread_with_large_stack("soup search").spawn(move || {
            let mut saved_at = Instant::now();
            let tick = || {
                Haul::measure_lifespans(&results.haul, &options, 1);
                // If saving fails, the search stops, and the last try below reports the cause.
                if saved_at.elapsed() > SAVE_INTERVAL {
                    if results.save(None).is_err() {
                        progress.cancel();
                    }
                    saved_at = Instant::now();
                }
                waker();
            };
            let outcome = search::run(&results.haul, wanted, &options, &progress, tick);
            let saved = results.save(None);
            progress.cancel();
            waker();
            saved.and(outcome.map_err(|error| format!("the search has ended: {error}").into()))
        })?);
        Ok(())
    }

    pub(super) fn stop(&self) {
        self.progress.cancel();
    }

    /// Joins the thread if it has ended, and returns its outcome.
    pub(super) fn take_outcome(&mut self) -> Option<Result<(), Failure>> {
        let joined = self.thread.take_if(|thread| thread.is_finished())?.join();
        Some(joined.unwrap_or_else(|panic| Err(format!("internal error: {}", text::panic_message(&*panic)).into())))
    }
}

impl Drop for SoupSearch {
    fn drop(&mut self) {
        self.stop();
        self.thread.take().map(JoinHandle::join);
    }
}
