//! The notations of Larger than Life: MCell's, Evans's, HROT lists and Catagolue's.

use super::outline::{RangeShape, hexadecimal};
use super::range::{Intervals, RangedRule};
use crate::rule::error::{SpellingError, number};

/// The two ends of each interval, as they were typed.
type Bounds<'a> = Vec<(&'a str, &'a str)>;

fn radius(text: &str) -> Result<i64, SpellingError<'_>> {
    Ok(number(text, "the range", 1, RangeShape::Square.max_radius() as u32)?.into())
}

fn states(text: &str) -> Result<u16, SpellingError<'_>> {
    Ok(number(text, "the number of states", 0, 256)?.max(2) as u16)
}

impl RangedRule {
    fn new(radius: i64) -> Self {
        Self {
            radius,
            states: 2,
            outline: RangeShape::Square,
            counts_centre: false,
            birth: Vec::new(),
            survival: Vec::new(),
            list_form: true,
            total: 0,
            is_b0_literal: false,
            is_flipped: false,
        }
    }

    pub(in crate::rule) fn spelling(&self) -> String {
        let Self { radius, states, .. } = *self;
        let outline = self.outline.spelling();
        if let (false, [(s0, s1)], [(b0, b1)]) = (self.list_form, &self.survival[..], &self.birth[..]) {
            let states = if states == 2 { 0 } else { states };
            let middle = u8::from(self.counts_centre);
            return format!("R{radius},C{states},M{middle},S{s0}..{s1},B{b0}..{b1},N{outline}");
        }
        let [survival, birth] = [&self.survival, &self.birth].map(|intervals| {
            let spell = |&(low, high): &(i32, i32)| if low == high { low.to_string() } else { format!("{low}-{high}") };
            intervals.iter().map(spell).collect::<Vec<_>>().join(",")
        });
        let outline = if self.outline == RangeShape::Square { String::new() } else { format!(",N{outline}") };
        format!("R{radius},C{states},S{survival},B{birth}{outline}")
    }

    /// Parses a lower-case rule. Returns `None` if it does not look like one of these notations.
    pub(in crate::rule) fn parse(text: &str) -> Option<Result<Self, SpellingError<'_>>> {
        let is_numbered = text.trim_start_matches('r').starts_with(|c: char| c.is_ascii_digit());
        if text.contains(',') && is_numbered {
            return Some(Self::parse_with_commas(text));
        }
        Self::parse_catagolue(text)
    }

    fn parse_with_commas(text: &str) -> Result<Self, SpellingError<'_>> {
        let fields: Vec<&str> = text.split(',').collect();
        let mut range = Self::new(radius(fields[0].trim_start_matches('r'))?);
        let lists = match fields[..] {
            _ if text.starts_with('r') => range.read_fields(&text[fields[0].len()..])?,
            [_, b0, b1, s0, s1] => {
                range.counts_centre = true;
                range.list_form = false;
                [Some(vec![(b0, b1)]), Some(vec![(s0, s1)])]
            }
            _ => return Err(SpellingError::new(text, "expected five numbers, as in 5,34,45,34,58")),
        };
        let [Some(birth), Some(survival)] = lists else {
            return Err(SpellingError::new(text, "expected both an S part and a B part"));
        };
        let max_radius = range.outline.max_radius();
        if range.radius > max_radius {
            return Err(SpellingError::new(
                fields[0],
                format!("this neighbourhood has a range of at most {max_radius}"),
            ));
        }
        range.with_bounds(&birth, &survival)
    }

    /// Reads the comma-separated fields after the range, and returns the bounds for birth and for survival.
    fn read_fields<'a>(&mut self, mut rest: &'a str) -> Result<[Option<Bounds<'a>>; 2], SpellingError<'a>> {
        let mut lists: [Option<Bounds>; 2] = Default::default();
        let mut open_list = None;
        while !rest.is_empty() {
            // A weighted neighbourhood may contain a comma itself, so it takes the rest of the text.
            let (field, tail) =
                if rest.starts_with("nw") { (rest, "") } else { rest.split_once(',').unwrap_or((rest, "")) };
            rest = tail;
            let (key, value) = field.split_at(usize::from(field.starts_with(|c: char| c.is_ascii_alphabetic())));
            open_list = match key {
                "b" => Some(0),
                "s" => Some(1),
                "" => open_list,
                _ => None,
            };
            match (key, open_list) {
                _ if field.is_empty() => {}
                (_, Some(list)) => {
                    let bounds = value.split_once("..").or(value.split_once('-')).unwrap_or((value, value));
                    let list = lists[list].get_or_insert_default();
                    if !value.is_empty() {
                        list.push(bounds);
                    }
                }
                ("c", _) => self.states = states(value)?,
                ("m", _) => {
                    self.counts_centre = number(value, "M", 0, 1)? == 1;
                    self.list_form = false;
                }
                ("n", _) => self.outline = RangeShape::parse(value, self.radius, self.states)?,
                _ => return Err(SpellingError::new(field, "expected a part that starts with C, M, S, B or N")),
            }
        }
        Ok(lists)
    }

    /// `r5b34t45s34t58`, or with hexadecimal masks `r2b0000c0s0001f0z`; either may follow `g` and its states.
    fn parse_catagolue(text: &str) -> Option<Result<Self, SpellingError<'_>>> {
        let (generations, rest) = text.split_once('r')?;
        let (range, rest) = rest.split_once('b')?;
        let (birth, survival) = rest.split_once('s')?;
        let is_number = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
        let generations = if generations.is_empty() { "2" } else { generations.strip_prefix('g')? };
        if !is_number(range) || !is_number(generations) {
            return None;
        }
        let read = || {
            let mut range = Self { states: states(generations)?, ..Self::new(radius(range)?) };
            if let (Some(birth), Some(survival)) = (birth.split_once('t'), survival.split_once('t')) {
                range.counts_centre = true;
                range.list_form = false;
                return range.with_bounds(&[birth], &[survival]);
            }
            let max_count = range.sum_weights();
            let counts = |text| {
                let digits = hexadecimal(text)?;
                let is_set = |count: &i32| {
                    digits
                        .iter()
                        .rev()
                        .nth((count - 1) as usize / 4)
                        .is_some_and(|digit| digit >> ((count - 1) % 4) & 1 == 1)
                };
                let needed = max_count as usize / 4;
                if digits.len() != needed {
                    return Err(SpellingError::new(text, format!("this range needs {needed} hexadecimal digits")));
                }
                Ok((1..=max_count).filter(is_set).map(|count| (count, count)).collect::<Intervals>())
            };
            let zero_count = if survival.ends_with('z') { vec![(0, 0)] } else { Vec::new() };
            range.birth = merged(counts(birth)?);
            range.survival = merged([zero_count, counts(survival.trim_end_matches('z'))?].concat());
            Ok(range)
        };
        Some(read())
    }

    /// Returns the rule on the twelve triangles around a cell. `counts` says for each count whether a cell is born,
    /// and then whether it survives.
    pub(in crate::rule) fn on_triangles(counts: &[Vec<bool>; 2], states: u16) -> Self {
        let [birth, survival] = counts.each_ref().map(|counts| {
            merged((0..).zip(counts).filter(|(_, is_on)| **is_on).map(|(count, _)| (count, count)).collect())
        });
        let mut range = Self { outline: RangeShape::Triangle, birth, survival, states, ..Self::new(1) };
        range.sum_weights();
        range
    }

    /// Returns the rule in which a cell is born with at least `threshold` neighbours, and never survives.
    pub(in crate::rule) fn without_survival(radius: i64, is_diamond: bool, threshold: i32, states: u16) -> Self {
        let outline = if is_diamond { RangeShape::Diamond } else { RangeShape::Square };
        let mut range = Self { outline, states, ..Self::new(radius) };
        range.birth = vec![(threshold, range.sum_weights())];
        range
    }

    /// Stores the sum of the weights in `total`, and returns the highest count that the rule may use.
    fn sum_weights(&mut self) -> i32 {
        let mut total = 0;
        let mut positive = 0;
        for (.., weight) in self.weights() {
            total += weight;
            positive += weight.max(0);
        }
        self.total = total;
        positive * (0..self.states).map(|state| self.state_weight(state as u8)).max().unwrap_or(1)
    }

    fn with_bounds<'a>(
        mut self,
        birth: &[(&'a str, &'a str)],
        survival: &[(&'a str, &'a str)],
    ) -> Result<Self, SpellingError<'a>> {
        let max_count = self.sum_weights();
        self.birth = intervals(birth, max_count)?;
        self.survival = intervals(survival, max_count)?;
        if self.birth.len() != 1 || self.survival.len() != 1 {
            self.make_list_form(max_count);
        }
        Ok(self)
    }

    /// Converts the rule to list notation. That cannot count the centre, so the counts are adjusted to leave it out.
    fn make_list_form(&mut self, max_count: i32) {
        if self.counts_centre && !matches!(self.outline, RangeShape::Weighted { .. }) {
            let survival = self.survival.iter().filter(|&&(_, high)| high > 0);
            self.survival = survival.map(|&(low, high)| ((low - 1).max(0), high - 1)).collect();
            let birth = self.birth.iter().filter(|&&(low, _)| low < max_count);
            self.birth = birth.map(|&(low, high)| (low, high.min(max_count - 1))).collect();
        }
        self.counts_centre = false;
        self.list_form = true;
        self.sum_weights();
    }
}

fn intervals<'a>(bounds: &[(&'a str, &'a str)], max_count: i32) -> Result<Intervals, SpellingError<'a>> {
    let mut read = Vec::new();
    for &(low, high) in bounds {
        let low = number(low, "a count", 0, max_count as u32)?;
        read.push((low as i32, number(high, "the end of this interval", low, max_count as u32)? as i32));
    }
    Ok(merged(read))
}

fn merged(mut intervals: Intervals) -> Intervals {
    intervals.sort_unstable();
    intervals.dedup_by(|next, kept| {
        let touches = next.0 <= kept.1 + 1;
        if touches {
            kept.1 = kept.1.max(next.1);
        }
        touches
    });
    intervals
}
