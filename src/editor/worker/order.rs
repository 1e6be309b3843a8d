//! What the worker can be told to do.

use crate::editor::symmetry::Symmetry;
use crate::engine::{Options, Result};
use crate::format::{Document, Notes};
use crate::pattern::Turn;
use crate::simulation::history::EpochId;
use crate::simulation::{Edit, Seed, Start};
use crate::{BigInt, EngineKind, Pattern, Point, Rect, Rule, Simulation, SimulationError, Soup};
use std::path::PathBuf;
use std::sync::{Arc, mpsc::Sender};

/// The file that a world belongs to. It goes with the world through undo and redo.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    pub path: Option<PathBuf>,
    pub notes: Arc<Notes>,
    /// The epoch that the file holds, or that is no loss.
    pub saved: Option<EpochId>,
}

impl Sheet {
    pub fn of(start: &Start) -> Self {
        Self { path: start.path.clone(), notes: Arc::new(start.notes.clone()), saved: None }
    }
}

pub struct Snapshot {
    pub document: Document,
    pub path: Option<PathBuf>,
    pub root: EpochId,
    pub epoch: EpochId,
}

pub enum Order {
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
    /// The window has a new device, which is worth drawing on and perhaps computing on.
    UseNewDevice,
    /// Of all cells, or of those in a rectangle.
    Snapshot(Option<Rect>, Sender<Result<Snapshot>>),
    Saved {
        root: EpochId,
        epoch: EpochId,
        path: PathBuf,
    },
    #[cfg(test)]
    Inspect(fn(&mut Simulation)),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fill {
    pub soup: Soup,
    pub symmetry: Symmetry,
}

impl Fill {
    fn cells(self, rect: &Rect, options: &Options) -> Result<Pattern> {
        options.reserve("the soup", Soup::bytes(rect).saturating_mul(4))?;
        self.symmetry
            .soup(self.soup, rect)
            .ok_or_else(|| SimulationError::Unsupported("the area is too large to fill".into()))
    }

    pub fn seed(self, rect: &Rect, options: &Options) -> Result<Seed> {
        Ok(if self.symmetry == Symmetry::None {
            Seed::Soup(self.soup, rect.clone())
        } else {
            Seed::Cells(self.cells(rect, options)?)
        })
    }
}

/// A change to the cells of a rectangle.
#[derive(Clone, Debug, PartialEq)]
pub enum Rework {
    Clear,
    ClearOutside,
    Invert,
    Fill(Fill),
    Turn(Turn),
    Move(Point),
}

impl Rework {
    /// Where the rectangle lies afterwards.
    pub fn moved(&self, rect: &Rect) -> Rect {
        match self {
            Self::Turn(turn) => Pattern::default().turned_in(rect, *turn).1,
            Self::Move(by) => rect.translated(by),
            _ => rect.clone(),
        }
    }

    pub fn edit(&self, rect: &Rect, world: &mut Simulation) -> Result<Edit> {
        let area = Pattern::solid(rect);
        let cells = match self {
            Self::Clear => Pattern::default(),
            Self::ClearOutside => return Ok(Edit { cleared: world.pattern()?.without(&area), ..Edit::default() }),
            Self::Invert => area.without(&world.read(&area)?),
            Self::Fill(fill) => fill.cells(rect, world.options())?,
            Self::Turn(turn) => world.read(&area)?.turned_in(rect, *turn).0,
            Self::Move(by) => world.read(&area)?.translated(by),
        };
        Ok(Edit { cleared: area, cells, cancels: false })
    }
}
