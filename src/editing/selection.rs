//! A [`Selection`] of any shape, and the ways to draw one and to combine two.

use super::tools::line;
use crate::geometry::Area;
use crate::pattern::PatternBuilder;
use crate::topology::Topology;
use crate::{BigInt, Pattern, Point, Rect, Turn};
use std::sync::Arc;

/// How a new shape changes the selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combination {
    Replace,
    Add,
    Subtract,
}

impl Combination {
    pub(crate) fn of(self, old: Option<&Selection>, new: Option<Selection>) -> Option<Selection> {
        match (self, old, new) {
            (Self::Replace, _, new) | (Self::Add, None, new) => new,
            (Self::Add, Some(old), Some(new)) => Selection::of_mask(old.mask().overlaid(&new.mask())),
            (Self::Subtract, Some(old), Some(new)) => Selection::of_mask(old.mask().without(&new.mask())),
            (_, old, _) => old.cloned(),
        }
    }
}

/// Some positions of a world, at least one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Selection {
    bounds: Rect,
    /// A live cell at each selected position. It is `None` if the selection fills its bounds.
    /// The window compares selections in every frame, which is quick for those that share this.
    shape: Option<Arc<Pattern>>,
}

impl From<Rect> for Selection {
    fn from(bounds: Rect) -> Self {
        Self { bounds, shape: None }
    }
}

impl Selection {
    /// Selects the positions of a pattern's live cells, if it has any.
    pub(crate) fn of_mask(mask: Pattern) -> Option<Self> {
        let bounds = mask.bounds()?;
        let is_full = BigInt::from(mask.population()) == bounds.width() * bounds.height();
        Some(Self { bounds, shape: (!is_full).then(|| mask.into()) })
    }

    /// Selects the cells on a closed path and those that it encloses. Where a pixel spans `2^shift` cells, the
    /// selection is made of squares of that side.
    pub(crate) fn enclosed_by(path: &[Point], shift: u32) -> Option<Self> {
        /// The squares are enlarged until the path is at most this many of them across.
        const MAX_SQUARES: u32 = 2048;
        let bounds = path.iter().map(|cell| Rect::spanning(cell, cell)).reduce(|all, cell| all.union(&cell))?;
        let shift = shift.max((bounds.longest_side() / MAX_SQUARES).bits() as u32);
        let square_of = |cell: &Point| {
            let Point { x, y } = cell - &bounds.min;
            Point::new(x >> shift, y >> shift).relative_to(&Point::default())
        };
        let runs = enclosed_runs(&path.iter().map(square_of).collect::<Option<Vec<_>>>()?);
        if shift == 0 {
            let mut builder = PatternBuilder::default();
            for run in runs {
                builder.add_run(run.left, run.top, run.width(), 1);
            }
            return Self::of_mask(builder.finish(&bounds.min));
        }
        let corner = |x: i64, y: i64| &bounds.min + &Point::new(BigInt::from(x) << shift, BigInt::from(y) << shift);
        let solid =
            |run: Area| Pattern::solid(&Rect { min: corner(run.left, run.top), end: corner(run.right, run.bottom) });
        Self::of_mask(runs.into_iter().map(solid).fold(Pattern::default(), |all, run| all.overlaid(&run)))
    }

    pub(crate) fn bounds(&self) -> &Rect {
        &self.bounds
    }

    /// Returns the selected positions as live cells, unless the selection is a rectangle.
    pub(crate) fn shape(&self) -> Option<&Pattern> {
        self.shape.as_deref()
    }

    /// Returns the selected positions as live cells.
    pub(crate) fn mask(&self) -> Pattern {
        self.shape().cloned().unwrap_or_else(|| Pattern::solid(&self.bounds))
    }

    pub(crate) fn contains(&self, cell: &Point) -> bool {
        self.bounds.contains(cell) && self.shape.as_ref().is_none_or(|shape| shape.state(cell) != 0)
    }

    pub(crate) fn translated(&self, by: &Point) -> Self {
        Self { bounds: self.bounds.translated(by), shape: self.shape.as_ref().map(|shape| shape.translated(by).into()) }
    }

    /// Flips or rotates the selection about the middle of its bounds.
    pub(crate) fn turned(&self, turn: Turn) -> Self {
        let (shape, bounds) = self.shape().cloned().unwrap_or_default().turned_in(&self.bounds, turn);
        Self { bounds, shape: self.shape.as_ref().map(|_| shape.into()) }
    }

    /// Returns the part that lies in a rectangle.
    pub(crate) fn cropped(&self, rect: &Rect) -> Option<Self> {
        match &self.shape {
            Some(shape) => Self::of_mask(shape.cropped(rect)),
            None => self.bounds.intersection(rect).map(Self::from),
        }
    }

    /// Returns the part that lies on a grid.
    pub(crate) fn clipped(&self, grid: Topology) -> Option<Self> {
        self.cropped(&grid.clip(&self.bounds)?)
    }
}

/// Returns the runs of positions that lie on a closed polygon, or that it winds around. No coordinate is negative.
fn enclosed_runs(corners: &[(i64, i64)]) -> Vec<Area> {
    let width = corners.iter().map(|corner| corner.0).max().unwrap_or(0) + 1;
    let height = corners.iter().map(|corner| corner.1).max().unwrap_or(0) + 1;
    let index = |(x, y): (i64, i64)| (y * width + x) as usize;
    let mut is_on_path = vec![false; (width * height) as usize];
    // Where the path passes between a row and the next, this counts 1 for going down and -1 for going up.
    let mut crossings = vec![0; is_on_path.len()];
    for (&from, &to) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let mut last = from;
        for position in line(from, to) {
            is_on_path[index(position)] = true;
            let upper = if last.1 < position.1 { last } else { position };
            crossings[index(upper)] += (position.1 - last.1) as i32;
            last = position;
        }
    }
    let mut runs: Vec<Area> = Vec::new();
    for y in 0..height {
        let mut winding = 0;
        for x in 0..width {
            winding += crossings[index((x, y))];
            if winding == 0 && !is_on_path[index((x, y))] {
                continue;
            }
            match runs.last_mut().filter(|run| (run.right, run.top) == (x, y)) {
                Some(run) => run.right += 1,
                None => runs.push(Area::sized(x, y, 1, 1)),
            }
        }
    }
    runs
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::pattern;

    fn lasso(corners: &[(i64, i64)], shift: u32) -> Selection {
        let path: Vec<Point> =
            corners.iter().map(|&(x, y)| Point::new(BigInt::from(x) << shift, BigInt::from(y) << shift)).collect();
        Selection::enclosed_by(&path, shift).unwrap()
    }

    #[test]
    fn a_lasso_takes_its_path_and_what_it_winds_around_in_either_direction() {
        let mut diamond = vec![(2, 0), (4, 2), (2, 4), (0, 2)];
        let expected = pattern("2bo$b3o$5o$b3o$2bo!");
        assert_eq!(lasso(&diamond, 0).mask(), expected);
        assert_eq!(lasso(&diamond.repeat(2), 0).mask(), expected);
        diamond.reverse();
        assert_eq!(lasso(&diamond, 0).mask(), expected);
        let notched = [(0, 0), (1, 0), (1, 2), (4, 2), (4, 0), (6, 0), (6, 3), (0, 3)];
        assert_eq!(lasso(&notched, 0).mask(), pattern("2o2b3o$2o2b3o$7o$7o!"));
    }

    #[test]
    fn a_lasso_from_very_far_out_stays_small() {
        let selection = lasso(&[(20, 0), (40, 20), (20, 40), (0, 20)], 90);
        let cell = |x: i64, y: i64| Point::new(BigInt::from(x) << 90, BigInt::from(y) << 90);
        assert!(selection.contains(&cell(20, 20)) && !selection.contains(&cell(3, 3)));
        assert!(selection.mask().bytes() < 1 << 20);
    }

    #[test]
    fn shapes_that_add_up_to_a_rectangle_are_one() {
        let rect = |x: i64, width: i64| Selection::from(Rect::sized(Point::new(x, 0), width, 3));
        assert_eq!(Combination::Add.of(Some(&rect(0, 2)), Some(rect(2, 3))), Some(rect(0, 5)));
        assert_eq!(Combination::Subtract.of(Some(&rect(0, 5)), Some(rect(0, 2))), Some(rect(2, 3)));
        assert_eq!(Combination::Subtract.of(Some(&rect(1, 2)), Some(rect(0, 5))), None);
    }
}
