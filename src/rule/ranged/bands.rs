//! An editable form of a Larger than Life rule that has a named neighbourhood.

use super::outline::LETTERS;
use super::range::{Intervals, RangedRule};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Bands {
    pub radius: i64,
    pub states: u16,
    /// The letter of the neighbourhood.
    pub outline: char,
    /// Whether a cell counts itself.
    pub counts_centre: bool,
    /// The intervals for birth, and those for survival.
    pub intervals: [Intervals; 2],
    /// The highest count.
    pub total: i32,
}

#[derive(Debug, thiserror::Error)]
#[error("this neighbourhood cannot have a range of {radius}")]
pub(crate) struct UnsupportedRadius {
    radius: i64,
}

impl RangedRule {
    pub(in crate::rule) fn bands(&self) -> Option<Bands> {
        let &(outline, _) = LETTERS.iter().find(|(_, outline)| *outline == self.outline)?;
        let &Self { radius, states, counts_centre, total, .. } = self;
        let intervals = [self.birth.clone(), self.survival.clone()];
        Some(Bands { radius, states, outline, counts_centre, intervals, total })
    }
}

impl Bands {
    pub(crate) const OUTLINES: [(char, &str); 15] = [
        ('M', "Square"),
        ('N', "Diamond"),
        ('C', "Circle"),
        ('2', "Euclidean"),
        ('B', "Odd squares"),
        ('D', "Even squares"),
        ('+', "Cross"),
        ('X', "Saltire"),
        ('*', "Star"),
        ('#', "Hash"),
        ('H', "Hexagon"),
        ('A', "Asterisk"),
        ('3', "Tripod"),
        ('L', "Triangles"),
        ('G', "Gaussian"),
    ];

    pub(crate) fn spelling(&self) -> String {
        let Self { radius, states, outline, .. } = self;
        let [birth, survival] = self.intervals.each_ref().map(|intervals| {
            intervals.iter().map(|(low, high)| format!("{low}..{}", high.max(low))).collect::<Vec<_>>().join(",")
        });
        format!("R{radius},C{states},M{},S{survival},B{birth},N{outline}", u8::from(self.counts_centre))
    }

    /// Changes the neighbourhood, and scales the intervals to cover the same fractions of it.
    pub(crate) fn resized(&self, radius: i64, outline: char) -> Result<Self, UnsupportedRadius> {
        let resized = Self { radius, outline, intervals: [vec![(1, 1)], vec![(1, 1)]], ..self.clone() };
        let spelling = resized.spelling().to_lowercase();
        let range = RangedRule::parse(&spelling).and_then(Result::ok).ok_or(UnsupportedRadius { radius })?;
        let scaled = |count: i32| {
            let fraction = f64::from(count) / f64::from(self.total.max(1));
            ((fraction * f64::from(range.total)).round() as i32).max(count.min(1))
        };
        let intervals = self
            .intervals
            .each_ref()
            .map(|bands| bands.iter().map(|&(low, high)| (scaled(low), scaled(high))).collect());
        Ok(Self { intervals, total: range.total, ..resized })
    }
}
