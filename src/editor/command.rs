//! Every request that the user can make, as data. A command applies to the active tab unless it names another.

use super::copy_form::CopyForm;
use super::file_dialog::{PictureRequest, Purpose};
use super::question::Answer;
use super::settings::Settings;
use super::solver::{PeriodicForm, SolverQuestion};
use super::source::Source;
use super::tab::{Modes, NotesEdit};
use super::tab_id::TabId;
use crate::benchmark::BenchmarkRequest;
use crate::editing::camera::Pixel;
use crate::editing::selection::{Combination, Selection};
use crate::editing::selection_edit::SelectionEdit;
use crate::editing::symmetry::Symmetry;
use crate::editing::tools::{Button, Tool, Toolbox};
use crate::format::Document;
use crate::format::hashsoup::SoupForm;
use crate::pattern::Turn;
use crate::render::theme::Theme;
use crate::script::Script;
use crate::{BigInt, EngineKind, Pattern, Point, Rect, Rule};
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
    /// Shows the tab this many places further on, and wraps round at the ends.
    NextTab(isize),
    ShiftTab(isize),
    MoveTab {
        tab: TabId,
        to: usize,
    },
    DuplicateTab,
    /// Closes the named tab, or the active one.
    CloseTab(Option<TabId>),
    ToggleSideBySide,
    ToggleInStep,

    /// A button was pressed on the canvas. With Shift, a pasted pattern stays for another click, and a stroke is not
    /// applied until its release.
    Press {
        at: Pixel,
        button: Button,
        is_shift_held: bool,
    },
    /// Begins a drag of the selection tool or the lasso that adds to the selection, or subtracts from it.
    PressToCombine(Pixel, Combination),
    /// The pointer has moved. The position is `None` once it has left the canvas.
    PointAt(Option<Pixel>),
    Release(Button),

    Undo,
    Redo,
    Cut,
    Copy,
    CopyAs(CopyForm),
    /// Copies a pattern that is in no tab.
    CopyDocument(Box<Document>),
    Paste,
    PasteText(String),
    Stamp(Source),
    NextPasteMode,
    /// Pastes the ghost, which is the pattern that follows the pointer.
    Place,
    /// Holds the ghost's corner at a cell, or lets it follow the pointer again.
    PinGhost(Option<Point>),
    StepGhost(i64),
    /// Advances the ghost, or else the selection.
    StepGhostOrSelection,
    TogglePreview,
    ToggleLanes,
    ToggleSnapping,
    TryPlacements,
    StopTryingPlacements,
    /// Shows the ghost as these cells from the gallery of placements, or lets it follow the pointer again.
    ShowPlacement(Option<Pattern>),
    Select(Rect),
    SelectShape(Box<Selection>),
    /// Selects the object under a pixel.
    SelectObject(Pixel, Combination),
    FindCopies,
    ShowNextCopy,
    /// Pastes the clipboard as a ghost that replaces the copies.
    ReplaceCopies,
    /// Chooses whether the ghost replaces the copies.
    SetReplacing(bool),
    SelectAll,
    Deselect,
    Shrink,
    EditSelection(SelectionEdit),
    FillSelection,
    /// Rotates or flips the ghost, or else the selection.
    Turn(Turn),
    /// Moves what is being pasted, or the selection, or else the view.
    Nudge(i64, i64),
    UseTool(Tool),
    SetSymmetry(Symmetry),
    CentreSymmetry,
    EditNotes(NotesEdit),
    EndLabelling,

    RunOrPause,
    /// Ends the current stroke or paste. If there is none, it pauses and cancels the work in progress.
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
    /// Starts a soup, with a new seed or with the one that is shown.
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
    /// Zooms smoothly by this many doublings. `Pinch` zooms at once.
    Zoom(f64),
    Pinch(f64),
    Fit,
    FitGrid,
    /// Shows the next place where the pattern has more than passing spaceships.
    NextCluster,
    GoToCell(Point),
    GoToBookmark(usize),
    /// Goes forward or back through the earlier views.
    GoThroughViewHistory {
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
    /// Counts the objects as they are now.
    CountObjects,
    /// Counts the objects that are left once the pattern has settled.
    Census,
    /// Shows the next object of the kind in this row of the census.
    FindObject(usize),
    StartSearch(SoupForm),
    ResumeSearch,
    StopSearch,
    OpenSearch(PathBuf),
    /// Asks the solver about the selection.
    Solve(SolverQuestion),
    SetPeriodicForm(Box<PeriodicForm>),
    /// Starts the search that the solver's page describes.
    FindPeriodic,
    StopSolver,
    Benchmark(BenchmarkRequest),
    StopBenchmark,
    ListFolders,
    /// Starts the lesson with this number, counted from 0.
    StartLesson(usize),
    EndTour,

    RunScript(Script),
    RunScriptFile(PathBuf),
    RunClipboard,
    /// Runs a line of Lua from the console.
    RunLine(String),
    /// Sends the running script an event, written as Golly writes it.
    SendScriptEvent(String),
}

/// What has become of a command by the time that it returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Reply {
    /// It does not apply just now, and has changed nothing.
    Refused,
    /// It waits for an answer to a question.
    Asking,
    /// A worker or a job is carrying it out.
    Working,
    Done,
}
