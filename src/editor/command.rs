//! Everything that a user can ask for, as data. All commands but those that name a tab are for the active one.

use super::copy_form::CopyForm;
use super::file_dialog::{PictureRequest, Purpose};
use super::question::Answer;
use super::settings::Settings;
use super::source::Source;
use super::tab::{Modes, NotesEdit};
use super::tab_id::TabId;
use crate::benchmark::BenchmarkRequest;
use crate::editing::camera::Pixel;
use crate::editing::selection_edit::SelectionEdit;
use crate::editing::symmetry::Symmetry;
use crate::editing::tools::{Button, Tool, Toolbox};
use crate::format::Document;
use crate::format::hashsoup::SoupForm;
use crate::pattern::Turn;
use crate::render::theme::Theme;
use crate::script::Script;
use crate::{BigInt, EngineKind, Point, Rect, Rule};
use std::path::PathBuf;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    New,
    Choose(Purpose),
    Open(Source),
    OpenClipboard,
    Save,
    Quit,
    Answer(Answer),
    Dismiss(String),
    SetSettings(Box<Settings>),
    SetToolbox(Toolbox),
    SetModes(Modes),

    ShowTab(TabId),
    /// So many places on, round the ends.
    NextTab(isize),
    ShiftTab(isize),
    MoveTab {
        tab: TabId,
        to: usize,
    },
    DuplicateTab,
    /// The active one, unless another is named.
    CloseTab(Option<TabId>),
    ToggleSideBySide,
    ToggleInStep,

    /// With Shift, what is being pasted stays for another click, and a stroke waits for its release.
    Press {
        at: Pixel,
        button: Button,
        is_shift_held: bool,
    },
    /// `None` once the pointer has left the canvas.
    PointAt(Option<Pixel>),
    Release(Button),

    Undo,
    Redo,
    Cut,
    Copy,
    CopyAs(CopyForm),
    /// Of a pattern that is in no tab.
    CopyDocument(Box<Document>),
    Paste,
    PasteText(String),
    Stamp(Source),
    NextPasteMode,
    /// Puts down what is being pasted.
    Place,
    /// Holds the ghost's corner at a cell, or lets it follow the pointer again.
    PinGhost(Option<Point>),
    AgeGhost(i64),
    /// Advances the ghost, or else the selection.
    AdvancePart,
    TogglePreview,
    Select(Rect),
    SelectAll,
    Deselect,
    Shrink,
    EditSelection(SelectionEdit),
    FillSelection,
    /// Of what is being pasted, or else of the selection.
    Turn(Turn),
    /// Moves what is being pasted, or the selection, or else the view.
    Nudge(i64, i64),
    UseTool(Tool),
    SetSymmetry(Symmetry),
    CentreSymmetry,
    EditNotes(NotesEdit),
    EndLabelling,

    RunOrPause,
    /// Ends the most recent thing that is going on.
    Stop,
    /// Pauses, and cancels whatever can be cancelled.
    CancelWork,
    Step,
    BigStep,
    StepBack,
    GoTo {
        generation: BigInt,
        continues: bool,
    },
    SetGeneration(BigInt),
    Reset,
    Clear,
    /// With a new seed, or with the one shown.
    RandomFill {
        reseeds: bool,
    },
    ChangeSpeed(isize),
    /// Changes the rule or the grid, and keeps the cells.
    SetRule(Rule),
    /// Makes a square grid with this side, and fills it if the tab holds none of the user's work.
    SetGridSide(u32),
    /// Finds a rule by any spelling or name. If the tab holds none of the user's work, the rule starts on its showcase.
    FindRule(String),
    SetEngine(Option<EngineKind>),

    Pan(Pixel),
    /// By so many doublings, gently or at once.
    Zoom(f64),
    Pinch(f64),
    Fit,
    FitGrid,
    GoToCell(Point),
    GoToBookmark(usize),
    /// To the next view on the trail, or back to the last.
    Retrace {
        is_forward: bool,
    },
    ToggleMinimap,
    ToggleAxes,
    ToggleFollow,
    ToggleGridLines,
    ToggleExplain,
    ToggleTrails,
    ToggleGlow,
    SetTheme(Theme),
    /// Starts recording the view, or stops and asks where to save it.
    ToggleRecording,
    /// Makes a preview for the export dialog, or drops it.
    PreviewExport(Option<PictureRequest>),

    Identify,
    Census,
    /// Shows the next object of the kind in this row of the census.
    FindObject(usize),
    StartSearch(SoupForm),
    StopSearch,
    Benchmark(BenchmarkRequest),
    StopBenchmark,
    ListFolders,
    /// Counted from 0.
    StartLesson(usize),
    EndTour,

    RunScript(Script),
    RunScriptFile(PathBuf),
    RunClipboard,
    /// Of Lua, from the console.
    RunLine(String),
    /// An event, in Golly's words.
    TellScript(String),
}

/// What the clipboard's text has been asked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum ClipboardUse {
    #[default]
    Paste,
    Open,
    Run,
    ForScript,
}

/// What has become of a command by the time that it returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reply {
    /// It does not apply just now, and has changed nothing.
    Refused,
    /// It waits for an answer to a question.
    Asking,
    /// A worker or a job has it in hand.
    Working,
    Done,
}
