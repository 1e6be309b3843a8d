//! Everything that a user can ask for, as data.

use super::files::{Answer, Purpose};
use super::jobs::Kind;
use super::scene::Framing;
use super::symmetry::Symmetry;
use super::tools::Tool;
use super::worker::order::Order;
use super::worker::rework::{Fill, Rework};
use super::{EXPLAINED_CELL, Editor, Request, study};
use crate::pattern::Turn;
use crate::render::theme::Theme;
use crate::{BigInt, EngineKind, Point, Rect, Rule, Soup};
use std::path::PathBuf;

/// Where a pattern can be had.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Source {
    File(PathBuf),
    /// A name in the built-in library.
    Library(&'static str),
    Text(String),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Command {
    New,
    Choose(Purpose),
    Open(Source),
    OpenClipboard,
    Save,
    Quit,
    Answer(Answer),

    Undo,
    Redo,
    Cut,
    Copy,
    Paste,
    PasteText(String),
    Stamp(Source),
    NextPasteMode,
    /// Puts down what is being pasted.
    Place,
    SelectAll,
    Deselect,
    Shrink,
    Rework(Rework),
    FillSelection,
    /// Of what is being pasted, or else of the selection.
    Turn(Turn),
    /// Moves what is being pasted, or the selection, or else the view.
    Nudge(i64, i64),
    UseTool(Tool),
    SetSymmetry(Symmetry),

    RunOrPause,
    Stop,
    Step,
    BigStep,
    StepBack,
    GoTo {
        generation: BigInt,
        continues: bool,
    },
    Reset,
    Clear,
    /// With a new seed, or with the one shown.
    RandomFill {
        reseeds: bool,
    },
    ChangeSpeed(isize),
    SetRule(Rule),
    SetEngine(Option<EngineKind>),

    Zoom(i8),
    Fit,
    FitGrid,
    ToggleFollow,
    ToggleGridLines,
    ToggleExplain,
    SetTheme(Theme),

    Identify,
    Census,
    Benchmark,
    ListShelves,
}

impl Editor {
    pub(crate) fn can(&self, command: &Command) -> bool {
        match command {
            Command::Undo => self.frame.can_undo || self.is_working(),
            Command::Redo => self.frame.can_redo || self.is_working(),
            Command::Cut | Command::Deselect | Command::Shrink | Command::Rework(_) | Command::FillSelection => {
                self.selection.is_some()
            }
            Command::Turn(_) => self.selection.is_some() || self.ghost.is_some(),
            Command::NextPasteMode | Command::Place => self.ghost.is_some(),
            Command::FitGrid => self.frame.rule.topology().is_bounded(),
            Command::Identify | Command::Census | Command::Benchmark => {
                !self.jobs.has(|kind| kind == study::kind_of(command))
            }
            _ => true,
        }
    }

    pub(crate) fn perform(&mut self, command: Command) {
        if !self.can(&command) {
            return;
        }
        match command {
            Command::New | Command::Open(_) | Command::Quit => self.replace_world(command, false),
            Command::Choose(purpose) => self.choose_path(purpose),
            Command::OpenClipboard | Command::Paste => {
                self.files.opens_clipboard = command == Command::OpenClipboard;
                self.requests.push(Request::Paste);
            }
            Command::PasteText(text) if std::mem::take(&mut self.files.opens_clipboard) => {
                self.perform(Command::Open(Source::Text(text)))
            }
            Command::PasteText(text) => self.stamp(Source::Text(text)),
            Command::Save => self.save(None, false),
            Command::Answer(answer) => self.answer(answer),

            // A stroke in the making is the latest thing to take back.
            Command::Undo if self.gesture.take().is_some() => {}
            Command::Undo => self.pause_and(Order::Undo),
            Command::Redo => self.pause_and(Order::Redo),
            Command::Cut => self.copy(true),
            Command::Copy => self.copy(false),
            Command::Stamp(source) => self.stamp(source),
            Command::NextPasteMode => self.paste_mode = self.paste_mode.next(),
            Command::Place => self.place_ghost(false),
            Command::SelectAll => self.select_live_cells(None),
            Command::Deselect => self.selection = None,
            Command::Shrink => self.select_live_cells(self.selection.clone()),
            Command::Rework(rework) => self.rework(rework),
            Command::FillSelection => {
                self.seed = Soup::fresh_seed();
                self.rework(Rework::Fill(self.fill()));
            }
            Command::Turn(turn) => self.turn(turn),
            Command::Nudge(dx, dy) if let Some(ghost) = &mut self.ghost => ghost.nudge = ghost.nudge.offset(dx, dy),
            Command::Nudge(dx, dy) if self.selection.is_some() => self.rework(Rework::Move(Point::new(dx, dy))),
            Command::Nudge(dx, dy) => self.pan([dx, dy].map(|steps| -60.0 * self.display_scale * steps as f64)),
            Command::UseTool(tool) => (self.tool, self.ghost, self.gesture) = (tool, None, None),
            Command::SetSymmetry(symmetry) => {
                (self.symmetry, self.symmetry_frame) =
                    (symmetry, Rect::sized(self.camera.cell_at(self.camera.middle()), 1, 1));
            }

            Command::RunOrPause => self.set_running(!self.is_running()),
            Command::Stop => self.stop(),
            Command::Step => self.pause_and(Order::Step(1.into())),
            Command::BigStep => self.pause_and(Order::Step(self.settings.big_step.into())),
            Command::StepBack => self.pause_and(Order::Step((-1).into())),
            Command::GoTo { generation, continues } => self.pause_and(Order::GoTo { generation, continues }),
            Command::Reset => self.pause_and(Order::Reset),
            Command::Clear => {
                self.set_running(false);
                self.restart(None);
            }
            Command::RandomFill { reseeds } => {
                self.seed = if reseeds { Soup::fresh_seed() } else { self.seed };
                self.restart(Some((self.fill(), self.area_to_fill())));
            }
            Command::ChangeSpeed(by) => self.speed = self.speed.nudged(by, self.frame.rule.topology().is_plane()),
            Command::SetRule(rule) => self.worker.send(Order::SetRule { rule, may_cut: false }),
            Command::SetEngine(engine) => self.worker.send(Order::SetEngine(engine)),

            Command::Zoom(doublings) => {
                self.camera.glide_by(doublings.into(), self.pointer.unwrap_or(self.camera.middle()))
            }
            Command::Fit => {
                self.to_show =
                    Some(Framing::Exactly(self.frame.survey.bounds.clone().or(self.frame.rule.topology().rect())))
            }
            Command::FitGrid => self.to_show = Some(Framing::Exactly(self.frame.rule.topology().rect())),
            Command::ToggleFollow => self.modes.follows ^= true,
            Command::ToggleGridLines => self.settings.grid_lines ^= true,
            Command::ToggleExplain => {
                self.modes.explains ^= true;
                let doublings = (2.0 * EXPLAINED_CELL * self.display_scale / self.camera.scale()).log2();
                if self.modes.explains && doublings > 0.0 {
                    self.camera.glide_by(doublings, self.pointer.unwrap_or(self.camera.middle()));
                }
            }
            Command::SetTheme(theme) => (self.settings.theme, self.theme_override) = (theme, None),

            Command::Identify => self.identify(),
            Command::Census => self.census(),
            Command::Benchmark => self.benchmark(),
            Command::ListShelves => self.list_shelves(),
        }
    }

    pub(super) fn pause_and(&mut self, order: Order) {
        self.set_running(false);
        self.worker.send(order);
    }

    /// Ends the most recent thing that is going on.
    fn stop(&mut self) {
        if self.gesture.take().is_some() || self.ghost.take().is_some() {
            return;
        }
        if !self.is_running() && !self.is_working() {
            self.selection = None;
            self.notices.clear();
        }
        self.cancel_work();
    }

    /// Pauses, and cancels whatever can be cancelled.
    pub(crate) fn cancel_work(&mut self) {
        self.jobs.cancel(|kind| matches!(kind, Kind::Cancellable(_)));
        self.worker.cancel();
        self.worker.cancel_restoring();
        self.worker.send(Order::Run(false));
        self.run_order = None;
    }

    fn restart(&mut self, soup: Option<(Fill, Rect)>) {
        if self.is_unsaved() {
            self.notify("Undo brings back the cells from before");
        }
        self.worker.send(Order::Restart(soup));
    }

    fn fill(&self) -> Fill {
        Fill { soup: Soup::new(f64::from(self.settings.density_percent) / 100.0, self.seed), symmetry: self.symmetry }
    }

    /// The grid; where that has no end, a patch in the middle of the view.
    fn area_to_fill(&self) -> Rect {
        let (grid, visible) = (self.frame.rule.topology(), self.camera.visible(0.0));
        let side = (visible.width().min(visible.height()) * 2_u8 / 3_u8).clamp(16.into(), 2048.into());
        let mut patch = Rect::sized(&visible.centre() - &Point::new(&side / 2, &side / 2), side.clone(), side);
        if grid.width != 0 {
            (patch.min.x, patch.end.x) = (grid.corner().x, grid.corner().x + grid.width);
        }
        if grid.height != 0 {
            (patch.min.y, patch.end.y) = (grid.corner().y, grid.corner().y + grid.height);
        }
        patch
    }
}
