//! Mirror and rotational symmetry, for drawing and for soups.

use crate::pattern::{PatternBuilder, Turn};
use crate::{BigInt, Pattern, Point, Rect, Soup};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Symmetry {
    #[default]
    None,
    LeftRight,
    TopBottom,
    FourMirrors,
    HalfTurn,
    QuarterTurn,
    Kaleidoscope,
}

impl Symmetry {
    pub(crate) const ALL: [(Self, &str); 7] = [
        (Self::None, "No symmetry"),
        (Self::LeftRight, "Left and right"),
        (Self::TopBottom, "Top and bottom"),
        (Self::FourMirrors, "Both mirrors"),
        (Self::HalfTurn, "Half turn"),
        (Self::QuarterTurn, "Quarter turn"),
        (Self::Kaleidoscope, "Kaleidoscope"),
    ];

    /// The part of `frame` whose middle is the centre: a square, where columns turn into rows.
    pub(crate) fn frame(self, frame: &Rect) -> Rect {
        if !matches!(self, Self::QuarterTurn | Self::Kaleidoscope) {
            return frame.clone();
        }
        let side = frame.width().min(frame.height());
        Rect::sized(&frame.centre() - &Point::new(&side / 2, &side / 2), side.clone(), side)
    }

    /// The cells together with all their images.
    pub(crate) fn spread(self, cells: &Pattern, frame: &Rect) -> Pattern {
        use Turn::{Clockwise, FlipX, FlipY, Transpose};
        let doublings: &[&[Turn]] = match self {
            Self::None => &[],
            Self::LeftRight => &[&[FlipX]],
            Self::TopBottom => &[&[FlipY]],
            Self::FourMirrors => &[&[FlipX], &[FlipY]],
            Self::HalfTurn => &[&[FlipX, FlipY]],
            Self::QuarterTurn => &[&[Clockwise], &[FlipX, FlipY]],
            Self::Kaleidoscope => &[&[Transpose], &[FlipX], &[FlipY]],
        };
        let frame = self.frame(frame);
        doublings.iter().fold(cells.clone(), |cells, turns| {
            cells.overlaid(&turns.iter().fold(cells.clone(), |image, &turn| image.turned_in(&frame, turn).0))
        })
    }

    /// A symmetric soup of the same density. `None` if `rect` is too large for one.
    pub(crate) fn soup(self, soup: Soup, rect: &Rect) -> Option<Pattern> {
        let frame = self.frame(rect);
        let half = |cells: BigInt| (cells + 1) / 2;
        let (width, height) = match self {
            Self::None => (frame.width(), frame.height()),
            Self::LeftRight => (half(frame.width()), frame.height()),
            Self::TopBottom | Self::HalfTurn => (frame.width(), half(frame.height())),
            _ => (half(frame.width()), half(frame.height())),
        };
        let mut part = soup.pattern(&Rect::sized(frame.min.clone(), width, height.clone()))?;
        if self == Self::Kaleidoscope {
            let mut triangle = PatternBuilder::default();
            (0..i64::try_from(height).ok()?).for_each(|row| triangle.add_run(0, row, row + 1, 1));
            part = part.within(&triangle.finish(&frame.min));
        }
        Some(self.spread(&part, &frame))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symmetric_soups_are_symmetric_and_keep_their_density() {
        for ((symmetry, name), side) in
            Symmetry::ALL.into_iter().flat_map(|symmetry| [(symmetry, 200), (symmetry, 201)])
        {
            let rect = Rect::sized(Point::new(-70, 13), side, side);
            let cells = symmetry.soup(Soup::new(0.3, 5), &rect).unwrap();
            assert_eq!((cells.bounds(), symmetry.spread(&cells, &rect)), (Some(rect), cells.clone()), "{name}");
            assert!((11_000..13_200).contains(&u32::try_from(cells.population()).unwrap()), "{name}");
        }
    }
}
