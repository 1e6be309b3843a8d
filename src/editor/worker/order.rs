//! What the worker can be told to do.

use super::rework::{Fill, Rework};
use crate::engine::Result;
use crate::format::{Document, Notes};
use crate::simulation::history::{EpochId, Origin};
use crate::simulation::{Edit, Start};
use crate::{BigInt, EngineKind, Rect, Rule, Simulation};
use std::path::PathBuf;
use std::sync::{Arc, mpsc::Sender};

/// A state of the edits: the epochs in which the world began, in which it is, and in which its timeline ends.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Mark {
    pub root: EpochId,
    pub now: EpochId,
    pub end: EpochId,
}

impl Mark {
    pub(crate) fn of(world: &Simulation) -> Self {
        let history = world.history();
        Self { root: history.root(), now: history.now().epoch, end: history.place.end.epoch }
    }
}

/// The file that a world belongs to. It goes with the world through undo and redo.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sheet {
    pub path: Option<PathBuf>,
    pub notes: Arc<Notes>,
    /// What the file holds, or what is no loss.
    pub saved: Option<Mark>,
}

impl Sheet {
    pub(crate) fn of(start: &Start) -> Self {
        Self { path: start.path.clone(), notes: Arc::new(start.notes.clone()), saved: None }
    }

    /// Edits that lie ahead on the timeline count too.
    pub(crate) fn is_unsaved(&self, world: &Simulation) -> bool {
        let (Some(saved), mark, history) = (self.saved, Mark::of(world), world.history()) else { return true };
        let is_edited = |epoch| history.lineage(epoch).any(|id| matches!(history.epoch(id).origin, Origin::Edit(..)));
        // Trying rules on a soup that has no file leaves nothing to save.
        let differs = |epoch| epoch != saved.now && (self.path.is_some() || is_edited(epoch));
        differs(mark.now) || differs(mark.end) && mark.end != saved.end
    }
}

pub(crate) struct Snapshot {
    pub document: Document,
    pub path: Option<PathBuf>,
    pub mark: Mark,
}

pub(crate) type Reply = Sender<Result<Snapshot>>;

pub(crate) enum Order {
    Run(bool),
    /// Forwards or back.
    Step(BigInt),
    /// With `continues`, it is one undo together with the order before.
    GoTo {
        generation: BigInt,
        continues: bool,
    },
    Reset,
    Undo,
    Redo,
    Edit(Edit),
    Rework(Rect, Rework),
    Open {
        start: Box<Start>,
        is_saved: bool,
    },
    /// Starts again from generation 0 under the same rule and name: with a soup, or empty.
    Restart(Option<(Fill, Rect)>),
    SetRule {
        rule: Rule,
        may_cut: bool,
    },
    SetEngine(Option<EngineKind>),
    /// The window has a new device, so a world that was on the old one must be restored.
    UseNewDevice,
    /// Of all cells, or of those in a rectangle.
    Snapshot(Option<Rect>, Reply),
    /// Like a snapshot, but refused if it is too much for the clipboard.
    Copy {
        region: Option<Rect>,
        cuts: bool,
        reply: Reply,
    },
    Saved(PathBuf, Mark),
    #[cfg(test)]
    Inspect(fn(&mut Simulation)),
}
