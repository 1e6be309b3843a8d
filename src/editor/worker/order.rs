//! What the worker can be told to do.

use crate::editing::selection::Selection;
use crate::editing::selection_edit::{Fill, SelectionEdit};
use crate::editor::flood::Flood;
use crate::engine::Result;
use crate::format::Document;
use crate::simulation::history::{EpochId, NotesChange};
use crate::simulation::{Edit, TimelinePart};
use crate::{BigInt, EngineKind, Pattern, Point, Rect, Rule, Simulation};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::Sender;

pub(crate) struct Snapshot {
    pub document: Document,
    /// The epoch that the cells are from, and the epoch in which the timeline ends.
    pub epoch: EpochId,
    pub last_epoch: EpochId,
}

pub(crate) type ReplyTo<T> = Sender<Result<T>>;

/// What a world starts again with.
pub(crate) enum Contents {
    Empty,
    Soup(Fill, Rect),
    /// Cells that the program has made, such as a showcase.
    Cells(Pattern),
}

pub(crate) enum Order {
    Run(bool),
    /// Steps forwards, or back if the number is negative.
    Step(BigInt),
    /// Runs in step with another world, and is therefore never cut short. With `continues`, it is one undo step
    /// together with the previous order.
    StepInLockstep {
        generations: BigInt,
        continues: bool,
    },
    GoTo {
        generation: BigInt,
        continues: bool,
    },
    Reset,
    Undo,
    Redo,
    Edit(Edit),
    /// Sets the flag if a cell has this state, so that a stroke that begins there erases.
    DecideIfStrokeErases(Point, u8, Arc<AtomicBool>),
    /// Draws the cells, or erases them if the flag is set by then. The parts of one stroke share their flag, and are
    /// one undo step together.
    Stroke {
        cells: Pattern,
        erases: Arc<AtomicBool>,
        /// Whether it is a part of a stroke that is still being painted into a running world.
        is_live: bool,
    },
    Flood(Flood),
    SetGeneration(BigInt),
    /// Edits a selection, together with the labels that move with it.
    EditSelection(Selection, SelectionEdit, Option<NotesChange>),
    /// Makes a change of the tab's notes an undo step. With `continues`, it joins the previous step.
    RecordNotes {
        change: NotesChange,
        continues: bool,
    },
    /// Starts again from generation 0, under the present rule unless another is given.
    Restart {
        rule: Option<Rule>,
        contents: Contents,
    },
    /// Replaces the world with a script's result. With `continues`, it is one undo step together with the previous
    /// order.
    ApplyScriptResult {
        document: Box<Document>,
        /// How the script has got there since its last update.
        timeline: Option<TimelinePart>,
        continues: bool,
    },
    SetRule {
        rule: Rule,
        may_cut: bool,
    },
    SetEngine(Option<EngineKind>),
    /// The window has a new device, so a world that was on the old one must be restored.
    UseNewDevice,
    /// Returns all the cells, or those in a selection.
    Snapshot(Option<Selection>, ReplyTo<Snapshot>),
    /// Returns the present cells. If there are later edits on the timeline, it returns the cells after the last one.
    SnapshotWithAllEdits(ReplyTo<Snapshot>),
    /// Returns cells for the clipboard, and fails if there are too many.
    Copy {
        region: Option<Selection>,
        cuts: bool,
        reply: ReplyTo<Snapshot>,
    },
    Duplicate(ReplyTo<Simulation>),
    #[cfg(test)]
    Inspect(fn(&mut Simulation)),
}
