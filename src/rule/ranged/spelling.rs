//! The notations of Larger than Life: MCell's, Evans's, HROT lists, Catagolue's, and LifeViewer's triangles.

use super::outline::{Outline, hexadecimal};
use super::range::{Intervals, Range};
use crate::rule::error::{Fault, number};

/// The two ends of each interval, as they were typed.
type Bounds<'a> = Vec<(&'a str, &'a str)>;

fn radius(text: &str) -> Result<i64, Fault<'_>> {
    Ok(number(text, "the range", 1, Outline::Square.longest_radius() as u32)?.into())
}

fn states(text: &str) -> Result<u16, Fault<'_>> {
    Ok(number(text, "the number of states", 0, 256)?.max(2) as u16)
}

impl Range {
    fn new(radius: i64) -> Self {
        Self {
            radius,
            states: 2,
            outline: Outline::Square,
            counts_centre: false,
            birth: Vec::new(),
            survival: Vec::new(),
            list_form: true,
            total: 0,
            is_b0_literal: false,
            is_upturned: false,
        }
    }

    pub(in crate::rule) fn spelling(&self) -> String {
        let Self { radius, states, .. } = *self;
        let outline = self.outline.spelling();
        if let (false, [(s0, s1)], [(b0, b1)]) = (self.list_form, &self.survival[..], &self.birth[..]) {
            let (states, middle) = (if states == 2 { 0 } else { states }, u8::from(self.counts_centre));
            return format!("R{radius},C{states},M{middle},S{s0}..{s1},B{b0}..{b1},N{outline}");
        }
        let [survival, birth] = [&self.survival, &self.birth].map(|intervals| {
            let spell = |&(low, high): &(i32, i32)| if low == high { low.to_string() } else { format!("{low}-{high}") };
            intervals.iter().map(spell).collect::<Vec<_>>().join(",")
        });
        let outline = if self.outline == Outline::Square { String::new() } else { format!(",N{outline}") };
        format!("R{radius},C{states},S{survival},B{birth}{outline}")
    }

    /// Reads a lower-case rule, if it has the look of one of these notations.
    pub(in crate::rule) fn parse(text: &str) -> Option<Result<Self, Fault<'_>>> {
        let is_numbered = text.trim_start_matches('r').starts_with(|c: char| c.is_ascii_digit());
        if text.contains(',') && is_numbered {
            return Some(Self::with_commas(text));
        }
        Self::catagolue(text).or_else(|| Self::triangles(text))
    }

    fn with_commas(text: &str) -> Result<Self, Fault<'_>> {
        let fields: Vec<&str> = text.split(',').collect();
        let mut range = Self::new(radius(fields[0].trim_start_matches('r'))?);
        let lists = match fields[..] {
            _ if text.starts_with('r') => range.read_fields(&text[fields[0].len()..])?,
            [_, b0, b1, s0, s1] => {
                (range.counts_centre, range.list_form) = (true, false);
                [Some(vec![(b0, b1)]), Some(vec![(s0, s1)])]
            }
            _ => return Err(Fault::new(text, "expected five numbers, as in 5,34,45,34,58")),
        };
        let [Some(birth), Some(survival)] = lists else {
            return Err(Fault::new(text, "expected both an S part and a B part"));
        };
        let longest = range.outline.longest_radius();
        if range.radius > longest {
            return Err(Fault::new(fields[0], format!("this neighbourhood has a range of at most {longest}")));
        }
        range.with_bounds(&birth, &survival)
    }

    /// Gives the bounds for birth and for survival.
    fn read_fields<'a>(&mut self, mut rest: &'a str) -> Result<[Option<Bounds<'a>>; 2], Fault<'a>> {
        let (mut lists, mut open_list): ([Option<Bounds>; 2], _) = (Default::default(), None);
        while !rest.is_empty() {
            // The weights of the states follow those of the cells after a comma.
            let (field, tail) = rest.split_once(',').filter(|_| !rest.starts_with("nw")).unwrap_or((rest, ""));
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
                    lists[list].get_or_insert_default().extend((!value.is_empty()).then_some(bounds));
                }
                ("c", _) => self.states = states(value)?,
                ("m", _) => (self.counts_centre, self.list_form) = (number(value, "M", 0, 1)? == 1, false),
                ("n", _) => self.outline = Outline::parse(value, self.radius, self.states)?,
                _ => return Err(Fault::new(field, "expected a part that starts with C, M, S, B or N")),
            }
        }
        Ok(lists)
    }

    /// `r5b34t45s34t58`, or with hexadecimal masks `r2b0000c0s0001f0z`; either may follow `g` and its states.
    fn catagolue(text: &str) -> Option<Result<Self, Fault<'_>>> {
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
                (range.counts_centre, range.list_form) = (true, false);
                return range.with_bounds(&[birth], &[survival]);
            }
            let most = range.measure();
            let counts = |text| {
                let digits = hexadecimal(text)?;
                let is_set = |count: &i32| {
                    digits
                        .iter()
                        .rev()
                        .nth((count - 1) as usize / 4)
                        .is_some_and(|digit| digit >> ((count - 1) % 4) & 1 == 1)
                };
                match digits.len() == most as usize / 4 {
                    true => Ok((1..=most).filter(is_set).map(|count| (count, count)).collect::<Intervals>()),
                    false => Err(Fault::new(text, format!("this range needs {} hexadecimal digits", most / 4))),
                }
            };
            let alone = if survival.ends_with('z') { vec![(0, 0)] } else { Vec::new() };
            range.birth = merged(counts(birth)?);
            range.survival = merged([alone, counts(survival.trim_end_matches('z'))?].concat());
            Ok(range)
        };
        Some(read())
    }

    /// `B4/S345L`, where X, Y and Z are 10, 11 and 12.
    fn triangles(text: &str) -> Option<Result<Self, Fault<'_>>> {
        let (birth, survival) = text.strip_prefix('b')?.strip_suffix('l')?.split_once('s')?;
        let counts = |list: &str| -> Option<Intervals> {
            let count = |digit| "0123456789xyz".find(digit).map(|count| (count as i32, count as i32));
            list.trim_end_matches('/').chars().map(count).collect::<Option<_>>().map(merged)
        };
        let mut range =
            Self { outline: Outline::Triangle, birth: counts(birth)?, survival: counts(survival)?, ..Self::new(1) };
        range.measure();
        Some(Ok(range))
    }

    /// Adds up the weights, and gives the highest count that a rule may name.
    fn measure(&mut self) -> i32 {
        let (mut total, mut positive) = (0, 0);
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
    ) -> Result<Self, Fault<'a>> {
        let most = self.measure();
        (self.birth, self.survival) = (intervals(birth, most)?, intervals(survival, most)?);
        if self.birth.len() != 1 || self.survival.len() != 1 {
            self.make_list_form(most);
        }
        Ok(self)
    }

    /// The list form cannot count the centre.
    fn make_list_form(&mut self, most: i32) {
        if self.counts_centre && !matches!(self.outline, Outline::Weighted { .. }) {
            let survival = self.survival.iter().filter(|&&(_, high)| high > 0);
            self.survival = survival.map(|&(low, high)| ((low - 1).max(0), high - 1)).collect();
            let birth = self.birth.iter().filter(|&&(low, _)| low < most);
            self.birth = birth.map(|&(low, high)| (low, high.min(most - 1))).collect();
        }
        (self.counts_centre, self.list_form) = (false, true);
        self.measure();
    }
}

fn intervals<'a>(bounds: &[(&'a str, &'a str)], most: i32) -> Result<Intervals, Fault<'a>> {
    let mut read = Vec::new();
    for &(low, high) in bounds {
        let low = number(low, "a count", 0, most as u32)?;
        read.push((low as i32, number(high, "the end of this interval", low, most as u32)? as i32));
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
