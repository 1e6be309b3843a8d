//! Changes to the cells of a selection.

use super::error::EditError;
use super::selection::Selection;
use super::symmetry::Symmetry;
use crate::engine::{Options, Result};
use crate::format::Document;
use crate::pattern::Turn;
use crate::simulation::history::Moment;
use crate::simulation::{Edit, Seed};
use crate::{Pattern, Point, Rect, Rule, Simulation, Soup, text};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Fill {
    pub soup: Soup,
    pub symmetry: Symmetry,
    pub centre: Point,
}

impl Fill {
    fn cells(&self, rect: &Rect, options: &Options) -> Result<Pattern> {
        options.reserve("the soup", self.soup.bytes(rect).saturating_mul(5))?;
        self.symmetry.soup(self.soup, rect, &self.centre).ok_or_else(|| EditError::SoupTooLarge.into())
    }

    pub(crate) fn seed(&self, rect: &Rect, options: &Options) -> Result<Seed> {
        Ok(if self.symmetry == Symmetry::NONE {
            Seed::Soup(self.soup, rect.clone())
        } else {
            Seed::Cells(self.cells(rect, options)?)
        })
    }
}

/// A change to the cells of a selection.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SelectionEdit {
    Clear,
    ClearOutside,
    Invert,
    Fill(Fill),
    Turn(Turn),
    Move(Point),
    /// A turn, and then the move from [`move_after_turn`].
    TurnAndMove(Turn, Point),
    /// Advances the cells by one generation, as if the rest of the world were empty. The generation count stays.
    Advance,
    AdvanceOutside,
}

/// Returns the next generation of some of a world's cells.
fn advanced(cells: Pattern, world: &Simulation) -> Result<Pattern> {
    let document = Document { generation: world.generation().clone(), ..Document::new(cells, world.rule().clone()) };
    let mut part = Simulation::new(&document, &world.options().with_engine(None))?;
    part.advance(1).and_then(|()| part.pattern())
}

/// Returns the move by at most one cell that puts a Margolus rule's blocks back in line, once the cells in a frame have
/// been turned.
pub(crate) fn move_after_turn(rule: &Rule, frame: &Rect, turn: Turn) -> Point {
    let block = Pattern::solid(&Rect::sized(rule.block_corner(frame.min.clone()), 2, 2));
    let (block, turned_frame) = block.turned_in(frame, turn);
    let Some(corner) = block.bounds().map(|bounds| bounds.min) else { return Point::default() };
    let misfit = &corner - &rule.block_corner(corner.clone());
    // The direction alternates with the frame's position, so that repeated turns do not drift away.
    let signed = |is_odd: bool| if is_odd { -1 } else { 1 };
    Point::new(misfit.x * signed(turned_frame.min.x.bit(0)), misfit.y * signed(turned_frame.min.y.bit(0)))
}

impl SelectionEdit {
    /// Returns where the selection lies after the edit.
    pub(crate) fn moved(&self, selection: &Selection) -> Selection {
        match self {
            Self::Turn(turn) => selection.turned(*turn),
            Self::Move(by) => selection.translated(by),
            Self::TurnAndMove(turn, by) => selection.turned(*turn).translated(by),
            _ => selection.clone(),
        }
    }

    /// Returns where the edit takes cells that lie in a selection with these bounds.
    pub(crate) fn carried_along(&self, cells: &Pattern, bounds: &Rect) -> Pattern {
        match self {
            Self::Turn(turn) => cells.turned_in(bounds, *turn).0,
            Self::Move(by) => cells.translated(by),
            Self::TurnAndMove(turn, by) => cells.turned_in(bounds, *turn).0.translated(by),
            _ => cells.clone(),
        }
    }

    /// Edits the world. `carried` holds the selection that the previous edit moved or turned, and is updated.
    pub(crate) fn apply(
        &self,
        selection: &Selection,
        world: &mut Simulation,
        carried: &mut Option<Carried>,
    ) -> Result<()> {
        let area = selection.mask();
        let earlier = carried
            .take()
            .filter(|carried| carried.selection == *selection && carried.moment == *world.history().now());
        let edit = match self {
            Self::Clear => Edit { cleared: area, ..Edit::default() },
            Self::ClearOutside => Edit { cleared: world.pattern()?.without(&area), ..Edit::default() },
            Self::Invert => Edit { cells: area.without(&world.read(&area)?), cleared: area, cancels: false },
            Self::Fill(fill) => {
                let soup = fill.cells(selection.bounds(), world.options())?;
                Edit { cells: soup.within(&area), cleared: area, cancels: false }
            }
            Self::Advance => {
                let next = advanced(world.read(&area)?, world)?;
                let lost = next.without(&area);
                if !lost.is_empty() {
                    let cells = text::counted(lost.population(), "cell");
                    world.add_notice(format!("left out {cells} beyond the selection; select more to keep them"));
                }
                Edit { cells: next.within(&area), cleared: area, cancels: false }
            }
            Self::AdvanceOutside => {
                let outside = world.pattern()?.without(&area);
                Edit { cells: advanced(outside.clone(), world)?.without(&area), cleared: outside, cancels: false }
            }
            Self::Turn(_) | Self::Move(_) | Self::TurnAndMove(..) => {
                *carried = Some(self.carry(selection, world, earlier)?);
                return Ok(());
            }
        };
        world.edit(&edit)
    }

    fn carry(&self, from: &Selection, world: &mut Simulation, earlier: Option<Carried>) -> Result<Carried> {
        let selection = self.moved(from);
        let vacated = from.mask();
        let reached = selection.mask();
        let transform = |cells: &Pattern| self.carried_along(cells, from.bounds());
        let (cells, uncovered) = match earlier {
            Some(Carried { cells, covered, .. }) => (transform(&cells), covered),
            None => (transform(&world.read(&vacated)?), Pattern::default()),
        };
        let covered = world.read(&reached)?.without(&vacated).overlaid(&uncovered.within(&reached));
        world.edit(&Edit { cleared: vacated, cells: uncovered.overlaid(&cells), cancels: false })?;
        Ok(Carried { moment: world.history().now().clone(), selection, cells, covered })
    }
}

/// A selection that is being moved. It passes over other cells without taking them along.
pub(crate) struct Carried {
    moment: Moment,
    selection: Selection,
    cells: Pattern,
    /// The cells that it hides, which reappear when it moves on.
    covered: Pattern,
}
