//! The one table of commands, which supplies the menus, buttons, tooltips, shortcuts and help sheet.

use crate::editing::selection_edit::SelectionEdit;
use crate::editing::tools::Tool;
use crate::editor::command::Command;
use crate::editor::copy_form::CopyForm;
use crate::editor::file_dialog::Purpose;
use crate::editor::solver::SolverQuestion;
use crate::pattern::Turn;
use egui::{Key, KeyboardShortcut, Modifiers};
use lucide_icons::Icon;
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Page {
    World,
    Library,
    Analyse,
    Search,
    Look,
    Notes,
    Placements,
    Solver,
}

impl Page {
    /// The names under which the settings keep the side panel's page, or that the panel is closed.
    pub(super) const NAMES: [(Option<Self>, &str); 7] = [
        (None, "closed"),
        (Some(Self::World), "world"),
        (Some(Self::Library), "library"),
        (Some(Self::Analyse), "analyse"),
        (Some(Self::Search), "search"),
        (Some(Self::Look), "look"),
        (Some(Self::Notes), "notes"),
    ];
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dialog {
    Help,
    Keys,
    GoTo,
    Export,
    Benchmark,
    GoToCell,
    Bookmark,
    Palette,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Action {
    Do(Command),
    Show(Page),
    Open(Dialog),
    SearchLibrary,
    ShowRulesOfLife,
    ToggleSidePanel,
    ToggleConsole,
    /// Scales the controls by this many tenths. With 0, they go back to the system's size.
    ScaleControls(i8),
    ToggleOverlay,
    ToggleFullScreen,
}

impl From<Command> for Action {
    fn from(command: Command) -> Self {
        Self::Do(command)
    }
}

pub(super) struct Entry {
    pub action: Action,
    pub label: &'static str,
    pub icon: Icon,
    /// The usual keys for the action. The `Keymap` has those in force.
    pub shortcuts: Vec<KeyboardShortcut>,
}

pub(super) struct Group {
    pub title: &'static str,
    pub is_menu: bool,
    /// A menu draws a line between sections.
    pub sections: Vec<Vec<Entry>>,
}

const PLAIN: Modifiers = Modifiers::NONE;
const SHIFT: Modifiers = Modifiers::SHIFT;
const CTRL: Modifiers = Modifiers::COMMAND;
const CTRL_SHIFT: Modifiers = CTRL.plus(SHIFT);

fn entry(action: impl Into<Action>, label: &'static str, icon: Icon, keys: &[(Modifiers, Key)]) -> Entry {
    Entry {
        action: action.into(),
        label,
        icon,
        shortcuts: keys.iter().map(|&(modifiers, key)| KeyboardShortcut::new(modifiers, key)).collect(),
    }
}

#[rustfmt::skip]
pub(super) static GROUPS: LazyLock<Vec<Group>> = LazyLock::new(|| {
    use Command as C;
    let menu = |title, sections| Group { title, is_menu: true, sections };
    vec![
        menu("File", vec![
            vec![
                entry(C::New, "New tab", Icon::FilePlus, &[(CTRL, Key::N), (CTRL, Key::T)]),
                entry(C::Choose(Purpose::Open), "Open…", Icon::FolderOpen, &[(CTRL, Key::O)]),
                entry(C::OpenClipboard, "Open the clipboard", Icon::ClipboardPaste, &[(CTRL_SHIFT, Key::O)]),
                entry(Action::SearchLibrary, "Find a pattern", Icon::Search, &[(CTRL, Key::F)]),
                entry(C::DuplicateTab, "Duplicate the tab", Icon::CopyPlus, &[(CTRL, Key::D)]),
                entry(C::CloseTab(None), "Close the tab", Icon::X, &[(CTRL, Key::W)]),
            ],
            vec![
                entry(C::Save, "Save", Icon::Save, &[(CTRL, Key::S)]),
                entry(C::Choose(Purpose::Save), "Save as…", Icon::Save, &[(CTRL_SHIFT, Key::S)]),
                entry(Action::Open(Dialog::Export), "Export a picture…", Icon::Image, &[(CTRL, Key::E)]),
                entry(C::ToggleRecording, "Record the view", Icon::CircleDot, &[(CTRL_SHIFT, Key::E)]),
                entry(C::Choose(Purpose::Recording), "Save the last recording…", Icon::Film, &[]),
                entry(Action::Show(Page::Notes), "About this pattern", Icon::Info, &[(PLAIN, Key::I)]),
            ],
            vec![entry(C::Quit, "Quit", Icon::LogOut, &[(CTRL, Key::Q)])],
        ]),
        menu("Edit", vec![
            vec![
                entry(C::Undo, "Undo", Icon::Undo2, &[(CTRL, Key::Z)]),
                entry(C::Redo, "Redo", Icon::Redo2, &[(CTRL_SHIFT, Key::Z), (CTRL, Key::Y)]),
            ],
            vec![
                entry(C::Cut, "Cut", Icon::Scissors, &[(CTRL, Key::X)]),
                entry(C::Copy, "Copy", Icon::Copy, &[(CTRL, Key::C)]),
                entry(C::Paste, "Paste", Icon::ClipboardPaste, &[(CTRL, Key::V)]),
            ],
            vec![
                entry(C::SelectAll, "Select all", Icon::SquareDashed, &[(CTRL, Key::A)]),
                entry(C::Deselect, "Deselect", Icon::X, &[(CTRL, Key::K)]),
                entry(C::Shrink, "Shrink to fit", Icon::Shrink, &[(PLAIN, Key::S)]),
            ],
            vec![
                entry(C::EditSelection(SelectionEdit::Clear), "Clear inside", Icon::SquareX, &[(PLAIN, Key::Delete)]),
                entry(C::EditSelection(SelectionEdit::ClearOutside), "Clear outside", Icon::Crop, &[(SHIFT, Key::Delete)]),
                entry(C::EditSelection(SelectionEdit::Invert), "Invert", Icon::Contrast, &[(CTRL, Key::I)]),
                entry(C::FillSelection, "Fill at random", Icon::Dices, &[(CTRL, Key::Num5)]),
            ],
            vec![
                entry(C::Turn(Turn::Anticlockwise), "Rotate left", Icon::RotateCcw, &[(PLAIN, Key::Comma)]),
                entry(C::Turn(Turn::Clockwise), "Rotate right", Icon::RotateCw, &[(PLAIN, Key::Period)]),
                entry(C::Turn(Turn::FlipX), "Flip left and right", Icon::FlipVertical2, &[(PLAIN, Key::X)]),
                entry(C::Turn(Turn::FlipY), "Flip top and bottom", Icon::FlipHorizontal2, &[(PLAIN, Key::Y)]),
            ],
        ]),
        menu("Run", vec![
            vec![
                entry(C::RunOrPause, "Run or pause", Icon::Play, &[(PLAIN, Key::Enter)]),
                entry(C::Stop, "Stop or cancel", Icon::Square, &[(PLAIN, Key::Escape)]),
                entry(C::ChangeSpeed(1), "Faster", Icon::Plus, &[(PLAIN, Key::Plus), (PLAIN, Key::Equals)]),
                entry(C::ChangeSpeed(-1), "Slower", Icon::Minus, &[(PLAIN, Key::Minus)]),
            ],
            vec![
                entry(C::Step, "Step", Icon::StepForward, &[(PLAIN, Key::Space)]),
                entry(C::BigStep, "Big step", Icon::FastForward, &[(PLAIN, Key::Tab)]),
                entry(C::StepBack, "Step back", Icon::StepBack, &[(PLAIN, Key::Backspace)]),
                entry(Action::Open(Dialog::GoTo), "Go to or set a generation…", Icon::Flag, &[(PLAIN, Key::G)]),
                entry(C::Reset, "Reset", Icon::SkipBack, &[(CTRL, Key::R)]),
            ],
            vec![
                entry(C::StepGhostOrSelection, "Step only the selection or ghost", Icon::SquareArrowRight, &[(Modifiers::CTRL, Key::Space)]),
                entry(C::EditSelection(SelectionEdit::AdvanceOutside), "Step everything except the selection", Icon::SquareArrowOutUpRight, &[(SHIFT, Key::Space)]),
                entry(C::StepGhost(-1), "Step the ghost back", Icon::SquareArrowLeft, &[(Modifiers::CTRL, Key::Backspace)]),
                entry(C::TogglePreview, "Preview with the ghost", Icon::Eye, &[(PLAIN, Key::V)]),
            ],
            vec![
                entry(C::RandomFill { reseeds: true }, "New soup", Icon::Dices, &[(PLAIN, Key::R)]),
                entry(C::Clear, "Clear", Icon::Trash2, &[(CTRL, Key::Delete)]),
            ],
            vec![entry(Action::Open(Dialog::Benchmark), "Benchmark…", Icon::Gauge, &[(CTRL, Key::B)])],
        ]),
        menu("View", vec![
            vec![
                entry(C::Zoom(1.0), "Zoom in", Icon::ZoomIn, &[(PLAIN, Key::CloseBracket)]),
                entry(C::Zoom(-1.0), "Zoom out", Icon::ZoomOut, &[(PLAIN, Key::OpenBracket)]),
                entry(C::Fit, "Fit the pattern", Icon::Scan, &[(PLAIN, Key::F)]),
                entry(C::FitGrid, "Fit the grid", Icon::Frame, &[(SHIFT, Key::F)]),
                entry(C::NextCluster, "Visit the next cluster", Icon::MapPin, &[(PLAIN, Key::J)]),
            ],
            vec![
                entry(C::ToggleFollow, "Follow the pattern", Icon::Crosshair, &[(PLAIN, Key::T)]),
                entry(C::ToggleGridLines, "Grid lines", Icon::Grid3x3, &[(PLAIN, Key::L)]),
                entry(C::ToggleTrails, "Trails", Icon::Wind, &[(SHIFT, Key::T)]),
                entry(C::ToggleGlow, "Glow", Icon::Sparkles, &[]),
                entry(C::ToggleAxes, "Axes", Icon::Axis3d, &[(SHIFT, Key::L)]),
                entry(C::ToggleMinimap, "Minimap", Icon::Map, &[(PLAIN, Key::N)]),
                entry(C::ToggleExplain, "Explain", Icon::Lightbulb, &[(PLAIN, Key::E)]),
            ],
            vec![
                entry(C::ToggleSideBySide, "Side by side", Icon::Columns2, &[(PLAIN, Key::B)]),
                entry(C::ToggleInStep, "Run in step", Icon::Link, &[(SHIFT, Key::B)]),
            ],
            vec![
                entry(Action::ToggleSidePanel, "Side panel", Icon::PanelRight, &[(PLAIN, Key::P)]),
                entry(Action::ToggleOverlay, "Hide the controls", Icon::EyeOff, &[(PLAIN, Key::H)]),
                entry(Action::ToggleFullScreen, "Full screen", Icon::Maximize, &[(PLAIN, Key::F11)]),
            ],
        ]),
        menu("Scripts", vec![vec![
            entry(C::Choose(Purpose::Script), "Run a script…", Icon::FileCode, &[(CTRL_SHIFT, Key::R)]),
            entry(C::RunClipboard, "Run the clipboard", Icon::ClipboardPaste, &[]),
            entry(Action::ToggleConsole, "Console", Icon::Terminal, &[(CTRL, Key::J)]),
        ]]),
        menu("Help", vec![vec![
            entry(C::StartLesson(0), "Take the tour", Icon::GraduationCap, &[]),
            entry(Action::ShowRulesOfLife, "The rules of Life", Icon::BookOpen, &[]),
            entry(Action::Open(Dialog::Help), "Keys and mouse", Icon::Keyboard, &[(PLAIN, Key::F1)]),
            entry(Action::Open(Dialog::Keys), "Change the keys…", Icon::Settings2, &[(SHIFT, Key::F1)]),
            entry(Action::Open(Dialog::Palette), "Find a command…", Icon::Command, &[(CTRL, Key::P), (CTRL_SHIFT, Key::P)]),
        ]]),
        Group { title: "Size of the controls", is_menu: false, sections: vec![vec![
            entry(Action::ScaleControls(1), "Enlarge the controls", Icon::AArrowUp, &[(CTRL, Key::Plus), (CTRL, Key::Equals)]),
            entry(Action::ScaleControls(-1), "Shrink the controls", Icon::AArrowDown, &[(CTRL, Key::Minus)]),
            entry(Action::ScaleControls(0), "Controls at their usual size", Icon::ALargeSmall, &[(CTRL, Key::Num0)]),
        ]] },
        Group { title: "Copy as", is_menu: false, sections: vec![vec![
            entry(C::CopyAs(CopyForm::Rle), "Copy as RLE", Icon::Copy, &[]),
            entry(C::CopyAs(CopyForm::ForumPost), "Copy as a forum post", Icon::MessageSquare, &[]),
            entry(C::CopyAs(CopyForm::Plaintext), "Copy as plaintext", Icon::Type, &[]),
            entry(C::CopyAs(CopyForm::Apgcode), "Copy as an apgcode", Icon::Hash, &[]),
        ]] },
        Group { title: "Copies and aiming", is_menu: false, sections: vec![
            vec![
                entry(C::FindCopies, "Find copies", Icon::ScanSearch, &[(PLAIN, Key::C)]),
                entry(C::ShowNextCopy, "Show the next copy", Icon::LocateFixed, &[]),
                entry(C::ReplaceCopies, "Replace with the clipboard", Icon::ReplaceAll, &[(SHIFT, Key::C)]),
            ],
            vec![
                entry(C::ToggleLanes, "Lanes of spaceships", Icon::MoveDiagonal, &[(PLAIN, Key::D)]),
                entry(C::ToggleSnapping, "Snap to lanes", Icon::Magnet, &[(SHIFT, Key::D)]),
                entry(C::TryPlacements, "Try every placement", Icon::LayoutGrid, &[(PLAIN, Key::W)]),
            ],
        ] },
        Group { title: "Solve", is_menu: false, sections: vec![vec![
            entry(C::Solve(SolverQuestion::Parent), "Find a parent", Icon::History, &[]),
            entry(C::Solve(SolverQuestion::StillLife), "Make it stable", Icon::Anchor, &[]),
            entry(C::Solve(SolverQuestion::Periodic), "Find an oscillator or spaceship here", Icon::Repeat, &[]),
            entry(C::Solve(SolverQuestion::Synthesis), "How can gliders make this?", Icon::Merge, &[]),
        ]] },
        Group { title: "Go to", is_menu: false, sections: vec![vec![
            entry(C::GoThroughViewHistory { is_forward: false }, "Previous view", Icon::ArrowLeft, &[(Modifiers::ALT, Key::ArrowLeft)]),
            entry(C::GoThroughViewHistory { is_forward: true }, "Next view", Icon::ArrowRight, &[(Modifiers::ALT, Key::ArrowRight)]),
            entry(Action::Open(Dialog::GoToCell), "Go to x, y…", Icon::Locate, &[(SHIFT, Key::G)]),
            entry(Action::Open(Dialog::Bookmark), "Bookmark this view…", Icon::Bookmark, &[(CTRL, Key::M)]),
        ]] },
        Group { title: "Analysis", is_menu: false, sections: vec![vec![
            entry(C::Identify, "Identify", Icon::Microscope, &[]),
            entry(C::CountObjects, "Count objects now", Icon::Tally5, &[]),
            entry(C::Census, "Census after settling", Icon::ListOrdered, &[]),
            entry(C::Choose(Purpose::Csv), "Export the population graph…", Icon::Download, &[]),
        ]] },
        // These use Ctrl on macOS too, because the system takes Cmd+Tab.
        Group { title: "Tabs", is_menu: false, sections: vec![vec![
            entry(C::NextTab(1), "Next tab", Icon::ArrowRight, &[(Modifiers::CTRL, Key::Tab), (CTRL, Key::PageDown)]),
            entry(C::NextTab(-1), "Previous tab", Icon::ArrowLeft, &[(Modifiers::CTRL.plus(SHIFT), Key::Tab), (CTRL, Key::PageUp)]),
            entry(C::ShiftTab(1), "Move right", Icon::ArrowRight, &[(CTRL_SHIFT, Key::PageDown)]),
            entry(C::ShiftTab(-1), "Move left", Icon::ArrowLeft, &[(CTRL_SHIFT, Key::PageUp)]),
        ]] },
        Group { title: "Tools", is_menu: false, sections: vec![vec![
            entry(C::UseTool(Tool::Pencil), "Pencil", Icon::Pencil, &[(PLAIN, Key::F2)]),
            entry(C::UseTool(Tool::Eraser), "Eraser", Icon::Eraser, &[(PLAIN, Key::F3)]),
            entry(C::UseTool(Tool::Select), "Select", Icon::SquareDashed, &[(PLAIN, Key::F4)]),
            entry(C::UseTool(Tool::Lasso), "Lasso", Icon::Lasso, &[(PLAIN, Key::Q)]),
            entry(C::UseTool(Tool::Pan), "Pan", Icon::Hand, &[(PLAIN, Key::F5)]),
            entry(C::UseTool(Tool::Spray), "Spray", Icon::SprayCan, &[(PLAIN, Key::F6)]),
            entry(C::UseTool(Tool::Line), "Line", Icon::Slash, &[(PLAIN, Key::F7)]),
            entry(C::UseTool(Tool::Rectangle), "Rectangle", Icon::Square, &[(PLAIN, Key::F8)]),
            entry(C::UseTool(Tool::Ellipse), "Ellipse", Icon::Circle, &[(PLAIN, Key::F9)]),
            entry(C::UseTool(Tool::Fill), "Flood fill", Icon::PaintBucket, &[(PLAIN, Key::K)]),
            entry(C::UseTool(Tool::Ruler), "Ruler", Icon::Ruler, &[(PLAIN, Key::U)]),
            entry(C::UseTool(Tool::Label), "Label", Icon::Tag, &[(PLAIN, Key::A)]),
            entry(C::UseTool(Tool::Picker), "Pick a state", Icon::Pipette, &[(PLAIN, Key::F10)]),
        ]] },
        Group { title: "Side panel", is_menu: false, sections: vec![vec![
            entry(Action::Show(Page::World), "World", Icon::Globe, &[(PLAIN, Key::Num1)]),
            entry(Action::Show(Page::Library), "Library", Icon::LibraryBig, &[(PLAIN, Key::Num2)]),
            entry(Action::Show(Page::Analyse), "Analyse", Icon::ChartLine, &[(PLAIN, Key::Num3)]),
            entry(Action::Show(Page::Look), "Look", Icon::Palette, &[(PLAIN, Key::Num4)]),
            entry(Action::Show(Page::Search), "Soup search", Icon::Telescope, &[(PLAIN, Key::Num5)]),
        ]] },
        Group { title: "Selection or view", is_menu: false, sections: vec![vec![
            entry(C::Nudge(-1, 0), "Nudge left", Icon::ArrowLeft, &[(PLAIN, Key::ArrowLeft)]),
            entry(C::Nudge(1, 0), "Nudge right", Icon::ArrowRight, &[(PLAIN, Key::ArrowRight)]),
            entry(C::Nudge(0, -1), "Nudge up", Icon::ArrowUp, &[(PLAIN, Key::ArrowUp)]),
            entry(C::Nudge(0, 1), "Nudge down", Icon::ArrowDown, &[(PLAIN, Key::ArrowDown)]),
            entry(C::NextPasteMode, "Next paste mode", Icon::ClipboardPaste, &[(PLAIN, Key::M)]),
        ]] },
    ]
});

impl Group {
    pub(super) fn named(title: &str) -> &'static Self {
        GROUPS.iter().find(|group| group.title == title).expect("the table has a group with this title")
    }

    pub(super) fn entries(&self) -> impl Iterator<Item = &Entry> {
        self.sections.iter().flatten()
    }
}

pub(super) fn entries() -> impl Iterator<Item = &'static Entry> {
    GROUPS.iter().flat_map(Group::entries)
}

pub(super) fn entry_for(action: &Action) -> &'static Entry {
    entries().find(|entry| entry.action == *action).expect("the table has an entry for this action")
}
