//! Larger than Life, and its list form HROT.

use super::error::{Fault, number};
use crate::topology::Topology;

pub(crate) const MAX_RADIUS: u32 = 500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Outline {
    Square,
    Diamond,
    Circle,
}

/// Inclusive intervals of counts, sorted and apart.
pub(crate) type Intervals = Vec<(u32, u32)>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Range {
    pub radius: u32,
    pub outline: Outline,
    counts_centre: bool,
    birth: Intervals,
    survival: Intervals,
    list_form: bool,
}

impl Range {
    /// How far the neighbourhood reaches to each side, `dy` rows from its centre.
    pub(crate) fn half_width(&self, dy: i64) -> i64 {
        let radius = i64::from(self.radius);
        match self.outline {
            Outline::Square => radius,
            Outline::Diamond => radius - dy.abs(),
            Outline::Circle => (radius * radius + radius - dy * dy).isqrt(),
        }
    }

    /// The cells that are counted.
    pub(crate) fn offsets(&self) -> impl Iterator<Item = (i64, i64)> {
        let radius = i64::from(self.radius);
        (-radius..=radius)
            .flat_map(|dy| (-self.half_width(dy)..=self.half_width(dy)).map(move |dx| (dx, dy)))
            .filter(|&offset| self.counts_centre || offset != (0, 0))
    }

    pub(crate) fn fires(&self, alive: bool, count: u32) -> bool {
        let intervals = if alive { &self.survival } else { &self.birth };
        intervals.iter().any(|&(low, high)| (low..=high).contains(&count))
    }

    /// The counts that fire when the centre is counted too, as the kernels count it.
    pub(crate) fn with_centre(&self, alive: bool) -> Intervals {
        let extra = u32::from(alive && !self.counts_centre);
        let intervals = if alive { &self.survival } else { &self.birth };
        intervals.iter().map(|(low, high)| (low + extra, high + extra)).collect()
    }

    /// The grid that Golly would use in place of `grid`.
    pub(crate) fn fit_grid(&self, grid: Topology) -> Result<Topology, String> {
        if grid.is_plane() {
            return if self.fires(false, 0) {
                Err("a Larger than Life rule with B0 needs a bounded grid".into())
            } else {
                Ok(grid)
            };
        }
        if !grid.is_plain() {
            return Err(
                "Larger than Life runs on the infinite plane, with dead edges, or on a torus with no shift".into()
            );
        }
        Ok(Topology { width: grid.width.max(2 * self.radius), height: grid.height.max(2 * self.radius), ..grid })
    }

    pub(crate) fn spelling(&self, states: u16) -> String {
        let radius = self.radius;
        let letter = match self.outline {
            Outline::Square => 'M',
            Outline::Diamond => 'N',
            Outline::Circle => 'C',
        };
        if let (false, [(s0, s1)], [(b0, b1)]) = (self.list_form, &self.survival[..], &self.birth[..]) {
            let (states, middle) = (if states == 2 { 0 } else { states }, u8::from(self.counts_centre));
            return format!("R{radius},C{states},M{middle},S{s0}..{s1},B{b0}..{b1},N{letter}");
        }
        let [survival, birth] = [&self.survival, &self.birth].map(|intervals| {
            let spell = |&(low, high): &(u32, u32)| if low == high { low.to_string() } else { format!("{low}-{high}") };
            intervals.iter().map(spell).collect::<Vec<_>>().join(",")
        });
        let outline = if letter == 'M' { String::new() } else { format!(",N{letter}") };
        format!("R{radius},C{states},S{survival},B{birth}{outline}")
    }

    /// Reads a lower-case rule, and its number of states.
    pub(crate) fn parse(text: &str) -> Result<(Self, u16), Fault<'_>> {
        let fields: Vec<&str> = text.split(',').collect();
        let mut range = Self {
            radius: number(fields[0].trim_start_matches('r'), "the range", 1, MAX_RADIUS)?,
            outline: Outline::Square,
            counts_centre: false,
            birth: Vec::new(),
            survival: Vec::new(),
            list_form: true,
        };
        let mut states = 2;
        let mut lists: [Option<Vec<(&str, &str)>>; 2] = [None, None];
        match fields[..] {
            [_, b0, b1, s0, s1] if !text.starts_with('r') => {
                (range.counts_centre, range.list_form) = (true, false);
                lists = [Some(vec![(b0, b1)]), Some(vec![(s0, s1)])];
            }
            _ if !text.starts_with('r') => return Err(Fault::new(text, "expected five numbers, as in 5,34,45,34,58")),
            _ => range.read_fields(&fields[1..], &mut states, &mut lists)?,
        }
        let [Some(birth), Some(survival)] = lists else {
            return Err(Fault::new(text, "expected both an S part and a B part"));
        };
        let most = range.offsets().count() as u32;
        (range.birth, range.survival) = (intervals(&birth, most)?, intervals(&survival, most)?);
        if range.birth.len() != 1 || range.survival.len() != 1 {
            range.make_list_form(most);
        }
        Ok((range, states))
    }

    fn read_fields<'a>(
        &mut self,
        fields: &[&'a str],
        states: &mut u16,
        lists: &mut [Option<Vec<(&'a str, &'a str)>>; 2],
    ) -> Result<(), Fault<'a>> {
        let mut open_list = None;
        for &field in fields.iter().filter(|field| !field.is_empty()) {
            let (key, value) = field.split_at(usize::from(field.starts_with(|c: char| c.is_ascii_alphabetic())));
            open_list = match key {
                "b" => Some(0),
                "s" => Some(1),
                "" => open_list,
                _ => None,
            };
            match (key, value, open_list) {
                (.., Some(list)) => {
                    let bounds = value.split_once("..").or(value.split_once('-')).unwrap_or((value, value));
                    lists[list].get_or_insert_default().extend((!value.is_empty()).then_some(bounds));
                }
                ("c", ..) => *states = number(value, "the number of states", 0, 256)?.max(2) as u16,
                ("m", ..) => (self.counts_centre, self.list_form) = (number(value, "M", 0, 1)? == 1, false),
                ("n", "m", _) => self.outline = Outline::Square,
                ("n", "n", _) => self.outline = Outline::Diamond,
                ("n", "c", _) => self.outline = Outline::Circle,
                ("n", ..) => return Err(Fault::new(field, "the supported neighbourhoods are NM, NN and NC")),
                _ => return Err(Fault::new(field, "expected a part that starts with C, M, S, B or N")),
            }
        }
        Ok(())
    }

    /// The list form cannot count the centre.
    fn make_list_form(&mut self, most: u32) {
        if self.counts_centre {
            let survival = self.survival.iter().filter(|&&(_, high)| high > 0);
            self.survival = survival.map(|&(low, high)| (low.saturating_sub(1), high - 1)).collect();
            self.birth = self
                .birth
                .iter()
                .filter(|&&(low, _)| low < most)
                .map(|&(low, high)| (low, high.min(most - 1)))
                .collect();
        }
        (self.counts_centre, self.list_form) = (false, true);
    }
}

fn intervals<'a>(bounds: &[(&'a str, &'a str)], most: u32) -> Result<Intervals, Fault<'a>> {
    let mut read = Vec::new();
    for &(low, high) in bounds {
        let low = number(low, "a count", 0, most)?;
        read.push((low, number(high, "the end of this interval", low, most)?));
    }
    read.sort_unstable();
    read.dedup_by(|next, kept| {
        let touches = next.0 <= kept.1 + 1;
        if touches {
            kept.1 = kept.1.max(next.1);
        }
        touches
    });
    Ok(read)
}
