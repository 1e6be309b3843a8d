//! The tools, and the cells that each of them draws.

use super::symmetry::Symmetry;
use crate::pattern::PatternBuilder;
use crate::{BigInt, PasteMode, Pattern, Point, Soup};

pub(crate) const MAX_BRUSH_SIZE: u32 = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Tool {
    #[default]
    Pencil,
    Eraser,
    Spray,
    Line,
    Rectangle,
    Ellipse,
    Select,
    Lasso,
    Pan,
    /// Takes the state to draw from a cell.
    Picker,
    Fill,
    Ruler,
    Label,
}

impl Tool {
    pub(crate) fn draws(self) -> bool {
        !self.selects() && !matches!(self, Self::Pan | Self::Picker | Self::Fill | Self::Ruler | Self::Label)
    }

    pub(crate) fn selects(self) -> bool {
        matches!(self, Self::Select | Self::Lasso)
    }

    /// Whether it marks all of the pointer's path, rather than a shape between its ends.
    pub(crate) fn is_freehand(self) -> bool {
        matches!(self, Self::Pencil | Self::Eraser | Self::Spray)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Button {
    Left,
    Right,
    Middle,
}

/// The chosen tool and its options, which all tabs share. The brush size is not here, because it is a saved setting.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Toolbox {
    pub tool: Tool,
    pub drawn_state: u8,
    pub symmetry: Symmetry,
    pub paste_mode: PasteMode,
    /// Whether a ghost shows what the world would become with it.
    pub previews: bool,
    /// A preview shows at least this many generations.
    pub preview_generations: u64,
    pub shows_lanes: bool,
    /// Whether an eater or a reflector from the library snaps to a lane near the pointer.
    pub snaps: bool,
    /// The seed of the latest soup.
    pub seed: u64,
}

impl Default for Toolbox {
    fn default() -> Self {
        Self {
            tool: Tool::default(),
            drawn_state: 1,
            symmetry: Symmetry::default(),
            paste_mode: PasteMode::default(),
            previews: false,
            preview_generations: 200,
            shows_lanes: false,
            snaps: true,
            seed: Soup::fresh_seed(),
        }
    }
}

/// The toolbox as it applies to one tab.
#[derive(Clone, Copy)]
pub(crate) struct Pen {
    pub brush: Brush,
    pub symmetry: Symmetry,
    pub paste_mode: PasteMode,
    pub is_world_running: bool,
}

/// A position in cells, relative to the start of a stroke.
type Offset = (i64, i64);

/// Returns the cells of a straight line. Each touches the one before, and both ends are included.
pub(super) fn line((x, y): Offset, (to_x, to_y): Offset) -> impl Iterator<Item = Offset> {
    let steps = (to_x - x).abs().max((to_y - y).abs());
    let along = move |distance: i64, step: i64| (2 * distance * step + steps).div_euclid(2 * steps.max(1));
    (0..=steps).map(move |step| (x + along(to_x - x, step), y + along(to_y - y, step)))
}

/// The outline that touches all four sides of the box from the origin to `(x, y)`.
fn ellipse((x, y): Offset) -> Vec<Offset> {
    let (left, top) = (x.min(0), y.min(0));
    let (width, height) = (x.abs(), y.abs());
    // How far in from the side of the box the ellipse begins, in one row or column.
    let inset = |along: i64, length: i64, breadth: i64| {
        let from_middle = (2 * along - length) as f64 / (length + 1) as f64;
        (((breadth + 1) as f64 * (1.0 - (1.0 - from_middle * from_middle).sqrt()) / 2.0).round() as i64)
            .min(breadth / 2)
    };
    let rows = (0..=height).flat_map(|y| [(inset(y, height, width), y), (width - inset(y, height, width), y)]);
    let columns = (0..=width).flat_map(|x| [(x, inset(x, width, height)), (x, height - inset(x, width, height))]);
    rows.chain(columns).map(|(x, y)| (left + x, top + y)).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Brush {
    pub tool: Tool,
    pub size: u32,
    pub state: u8,
}

impl Brush {
    /// Returns the brush's disc around the origin, as the row, first column and length of each run of cells.
    fn runs(self) -> Vec<(i64, i64, i64)> {
        let size = i64::from(if self.tool == Tool::Spray { 4 * self.size + 5 } else { self.size });
        let run = |row: i64| {
            let inset = (0..size)
                .find(|column| (2 * row + 1 - size).pow(2) + (2 * column + 1 - size).pow(2) <= size * size)
                .unwrap_or(0);
            (row - size / 2, inset - size / 2, size - 2 * inset)
        };
        (0..size).map(run).collect()
    }

    /// Returns the cells that the brush covers at one position.
    pub(crate) fn footprint(self, at: &Point) -> Pattern {
        self.dabs(&[(0, 0)]).translated(at)
    }

    fn dabs(self, offsets: &[Offset]) -> Pattern {
        let mut builder = PatternBuilder::default();
        let runs = self.runs();
        for &(x, y) in offsets {
            for &(dy, dx, length) in &runs {
                builder.add_run(x + dx, y + dy, length, self.state);
            }
        }
        builder.finish(&Point::default())
    }

    /// Returns the cells that a drag from one cell to another draws, in a view where a pixel spans `2^shift` cells.
    pub(crate) fn draw(self, from: &Point, to: &Point, shift: u32) -> Pattern {
        /// In a view that is zoomed out further, an unbroken stroke could fill the memory. So the stroke is dotted.
        const UNBROKEN_SHIFT: u32 = 8;
        let spacing = if shift > UNBROKEN_SHIFT { shift + 2 } else { 0 };
        let offset = to - from;
        let [x, y] = [offset.x, offset.y]
            .map(|cells| i64::try_from((cells >> spacing).clamp((-1 << 21).into(), (1 << 21).into())).unwrap_or(0));
        let offsets: Vec<Offset> = match self.tool {
            Tool::Rectangle => {
                [(0, 0), (x, 0), (x, y), (0, y), (0, 0)].windows(2).flat_map(|side| line(side[0], side[1])).collect()
            }
            Tool::Ellipse => ellipse((x, y)),
            Tool::Spray => line((0, 0), (x, y)).step_by(2 * self.size as usize + 2).collect(),
            _ => line((0, 0), (x, y)).collect(),
        };
        if spacing == 0 && self.tool != Tool::Spray {
            return self.dabs(&offsets).translated(from);
        }
        let dab = |&(x, y): &Offset| {
            let disc = self.footprint(&(from + &Point::new(BigInt::from(x) << spacing, BigInt::from(y) << spacing)));
            if self.tool == Tool::Spray
                && let Some(bounds) = disc.bounds()
                && let Some(spray) = Soup::new(0.12, Soup::fresh_seed()).pattern(&bounds)
            {
                return disc.within(&spray);
            }
            disc
        };
        offsets.iter().map(dab).fold(Pattern::default(), |all, dab| all.overlaid(&dab))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_have_no_gaps() {
        for end in crate::geometry::Area::sized(-9, -9, 19, 19).points() {
            let offsets: Vec<Offset> = line((0, 0), end).collect();
            assert_eq!((offsets[0], offsets[offsets.len() - 1]), ((0, 0), end));
            assert!(
                offsets.windows(2).all(|pair| (pair[0].0 - pair[1].0).abs().max((pair[0].1 - pair[1].1).abs()) == 1)
            );
        }
    }

    #[test]
    fn an_ellipse_fills_its_box_symmetrically() {
        for (x, y) in crate::geometry::Area::sized(-3, -3, 20, 20).points() {
            let from = Point::default();
            let to = Point::new(x, y);
            let cells = Brush { tool: Tool::Ellipse, size: 1, state: 1 }.draw(&from, &to, 0);
            let frame = crate::Rect::spanning(&from, &to);
            assert_eq!(cells.bounds().as_ref(), Some(&frame));
            assert_eq!(cells.turned_in(&frame, crate::pattern::Turn::FlipX).0, cells);
        }
    }

    #[test]
    fn a_stroke_from_very_far_out_stays_small() {
        let cells = Brush { tool: Tool::Pencil, size: 1, state: 1 }.draw(
            &Point::default(),
            &Point::new(BigInt::from(400) << 100, 0),
            100,
        );
        assert_eq!(cells.population(), 101_u8.into());
    }
}
