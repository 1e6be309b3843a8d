//! Points and rectangles. `y` grows downward.
//!
//! [`Point`] and [`Rect`] use big integers, because a pattern can be at any distance from the origin. Inner loops use
//! an [`Area`] instead, which holds machine integers relative to a nearby point, called the anchor.

use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};
use std::ops::{Add, Sub};

/// How far the glider and the lightweight spaceship move in four generations. The second half reverses the first.
pub(crate) const SPACESHIP_MOVES: [(i32, i32); 8] =
    [(2, 0), (0, 2), (1, 1), (1, -1), (-2, 0), (0, -2), (-1, -1), (-1, 1)];

/// The position of a cell, at any distance from the origin.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Point {
    /// The column.
    pub x: BigInt,
    /// The row; it grows downward.
    pub y: BigInt,
}

impl Point {
    /// The cell in column `x` and row `y`.
    pub fn new(x: impl Into<BigInt>, y: impl Into<BigInt>) -> Self {
        Self { x: x.into(), y: y.into() }
    }

    pub(crate) fn offset(&self, dx: i64, dy: i64) -> Self {
        Self::new(&self.x + dx, &self.y + dy)
    }

    /// Whether x + y is odd.
    pub(crate) fn is_odd(&self) -> bool {
        self.x.bit(0) != self.y.bit(0)
    }

    /// The offset from `anchor` in machine integers. Returns `None` from 2^61 on, so that sums of offsets cannot
    /// overflow.
    pub(crate) fn relative_to(&self, anchor: &Self) -> Option<(i64, i64)> {
        let near = |value: BigInt| value.to_i64().filter(|value| value.unsigned_abs() < 1 << 61);
        Some((near(&self.x - &anchor.x)?, near(&self.y - &anchor.y)?))
    }
}

impl Add for &Point {
    type Output = Point;
    fn add(self, other: Self) -> Point {
        Point::new(&self.x + &other.x, &self.y + &other.y)
    }
}

impl Sub for &Point {
    type Output = Point;
    fn sub(self, other: Self) -> Point {
        Point::new(&self.x - &other.x, &self.y - &other.y)
    }
}

/// A rectangle of at least one cell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Rect {
    pub(crate) min: Point,
    /// One past the last column and row.
    pub(crate) end: Point,
}

impl Rect {
    /// The rectangle that has these two cells at opposite corners.
    pub fn spanning(a: &Point, b: &Point) -> Self {
        Self::sized(a.clone(), 1, 1).union(&Self::sized(b.clone(), 1, 1))
    }

    /// The top-left cell.
    pub fn top_left(&self) -> &Point {
        &self.min
    }

    /// The number of columns.
    pub fn width(&self) -> BigInt {
        &self.end.x - &self.min.x
    }

    /// The number of rows.
    pub fn height(&self) -> BigInt {
        &self.end.y - &self.min.y
    }

    pub(crate) fn sized(min: Point, width: impl Into<BigInt>, height: impl Into<BigInt>) -> Self {
        Self { end: &min + &Point::new(width, height), min }
    }

    pub(crate) fn longest_side(&self) -> BigInt {
        self.width().max(self.height())
    }

    pub(crate) fn centre(&self) -> Point {
        &self.min + &Point::new(self.width() / 2, self.height() / 2)
    }

    pub(crate) fn translated(&self, by: &Point) -> Self {
        Self { min: &self.min + by, end: &self.end + by }
    }

    pub(crate) fn contains(&self, point: &Point) -> bool {
        (&self.min.x..&self.end.x).contains(&&point.x) && (&self.min.y..&self.end.y).contains(&&point.y)
    }

    pub(crate) fn covers(&self, other: &Self) -> bool {
        self.union(other) == *self
    }

    pub(crate) fn union(&self, other: &Self) -> Self {
        Self {
            min: combine_coordinates(&self.min, &other.min, Ord::min),
            end: combine_coordinates(&self.end, &other.end, Ord::max),
        }
    }

    pub(crate) fn intersection(&self, other: &Self) -> Option<Self> {
        let shared = Self {
            min: combine_coordinates(&self.min, &other.min, Ord::max),
            end: combine_coordinates(&self.end, &other.end, Ord::min),
        };
        (shared.width().is_positive() && shared.height().is_positive()).then_some(shared)
    }

    pub(crate) fn relative_to(&self, anchor: &Point) -> Option<Area> {
        let (left, top) = self.min.relative_to(anchor)?;
        let (right, bottom) = self.end.relative_to(anchor)?;
        Some(Area { left, top, right, bottom })
    }
}

fn combine_coordinates(a: &Point, b: &Point, choose: fn(BigInt, BigInt) -> BigInt) -> Point {
    Point::new(choose(a.x.clone(), b.x.clone()), choose(a.y.clone(), b.y.clone()))
}

/// A half-open rectangle in machine integers, relative to some anchor. It may be empty.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Area {
    pub left: i64,
    pub top: i64,
    pub right: i64,
    pub bottom: i64,
}

impl Area {
    /// An empty area whose [`Self::union`] with any other is that other area.
    pub(crate) const NOTHING: Self = Self { left: i64::MAX, top: i64::MAX, right: i64::MIN, bottom: i64::MIN };

    pub(crate) fn sized(left: i64, top: i64, width: i64, height: i64) -> Self {
        Self { left, top, right: left + width, bottom: top + height }
    }

    pub(crate) fn width(self) -> i64 {
        self.right - self.left
    }

    pub(crate) fn height(self) -> i64 {
        self.bottom - self.top
    }

    pub(crate) fn is_empty(self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }

    pub(crate) fn contains(self, x: i64, y: i64) -> bool {
        (self.left..self.right).contains(&x) && (self.top..self.bottom).contains(&y)
    }

    pub(crate) fn shifted(self, dx: i64, dy: i64) -> Self {
        Self::sized(self.left + dx, self.top + dy, self.width(), self.height())
    }

    pub(crate) fn grown(self, by: i64) -> Self {
        Self { left: self.left - by, top: self.top - by, right: self.right + by, bottom: self.bottom + by }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }

    pub(crate) fn intersection(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    /// The indices of the `width` by `height` blocks that this area touches.
    pub(crate) fn blocks(self, width: i64, height: i64) -> Self {
        Self {
            left: self.left.div_euclid(width),
            top: self.top.div_euclid(height),
            right: (self.right - 1).div_euclid(width) + 1,
            bottom: (self.bottom - 1).div_euclid(height) + 1,
        }
    }

    /// Every position, row by row.
    pub(crate) fn points(self) -> impl Iterator<Item = (i64, i64)> {
        (self.top..self.bottom).flat_map(move |y| (self.left..self.right).map(move |x| (x, y)))
    }

    /// A bit mask of those of the 64 columns from `x` on that lie within this area.
    pub(crate) fn column_mask(self, x: i64) -> u64 {
        let below = |edge: i64| low_bits(edge.saturating_sub(x).clamp(0, 64) as u32);
        below(self.right) & !below(self.left)
    }

    /// Converts the area to absolute coordinates. Returns `None` if it is empty.
    pub(crate) fn anchored(self, anchor: &Point) -> Option<Rect> {
        (!self.is_empty()).then(|| Rect::sized(anchor.offset(self.left, self.top), self.width(), self.height()))
    }
}

/// A word whose lowest `count` bits are set, for `count` up to 64.
#[inline]
pub(crate) fn low_bits(count: u32) -> u64 {
    !u64::MAX.unbounded_shl(count)
}

/// The positions of a word's set bits, lowest first.
#[inline]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(bit)
    })
}
