//! Reads a rule in any usual spelling.

use super::definition::{Neighbours, Rule};
use super::error::{Fault, RuleError, number};
use super::family::Family;
use super::neighbourhood::{CENTRE, Neighbourhood};
use super::range::Range;
use super::three_by_three::ThreeByThree;
use super::{hensel, names};
use crate::topology::Topology;
use std::str::FromStr;

const MAX_LENGTH: usize = 16_384;

impl FromStr for Rule {
    type Err = RuleError;

    fn from_str(typed: &str) -> Result<Self, RuleError> {
        let text: String = typed.split_whitespace().collect();
        // ASCII case folding keeps byte offsets, so a fault in `lower` is a span of `text`.
        let lower = text.to_ascii_lowercase();
        rule(&lower, &text).map_err(|fault| {
            let start = fault.part.as_ptr().addr() - lower.as_ptr().addr();
            RuleError { span: start..start + fault.part.len(), text, cause: fault.cause }
        })
    }
}

fn rule<'a>(lower: &'a str, typed: &str) -> Result<Rule, Fault<'a>> {
    if lower.len() > MAX_LENGTH {
        return Err(Fault::new(lower, format!("it is longer than {MAX_LENGTH} characters")));
    }
    let (law, grid) = lower.split_once(':').unwrap_or((lower, &lower[lower.len()..]));
    let (neighbours, family) = with_family(law, typed)?;
    let topology = if grid.is_empty() { Ok(Topology::PLANE) } else { grid.parse() };
    let at_fault = if grid.is_empty() { law } else { grid };
    topology
        .and_then(|topology| Rule::from_parts(neighbours, family).on(topology))
        .map_err(|cause| Fault::new(at_fault, cause))
}

fn with_family<'a>(law: &'a str, typed: &str) -> Result<(Neighbours, Family), Fault<'a>> {
    if let Some(spelling) = names::lookup(law).filter(|spelling| !spelling.eq_ignore_ascii_case(law)) {
        return with_family(&spelling.to_ascii_lowercase(), spelling).map_err(|fault| Fault::new(law, fault.cause));
    }
    let suffixed = [("history", Family::History), ("secondorder", Family::SecondOrder)]
        .into_iter()
        .find_map(|(suffix, family)| Some((law.strip_suffix(suffix)?, family)));
    let (neighbours, family) = match suffixed {
        None => base(law, typed)?,
        Some((stem, family)) => match two_state_stem(stem, typed)? {
            (near @ Neighbours::ThreeByThree(_), Family::TwoState) => (near, family),
            _ => return Err(Fault::new(&law[stem.len()..], "this form needs a two-state 3x3 rule")),
        },
    };
    if family != Family::TwoState && matches!(&neighbours, Neighbours::ThreeByThree(near) if near.table().get(0)) {
        return Err(Fault::new(law, "only a two-state rule can have B0"));
    }
    Ok((neighbours, family))
}

/// The part before `History` or `SecondOrder`, which may be a name.
fn two_state_stem<'a>(stem: &'a str, typed: &str) -> Result<(Neighbours, Family), Fault<'a>> {
    match names::lookup(stem) {
        Some(spelling) => base(&spelling.to_ascii_lowercase(), spelling).map_err(|fault| Fault::new(stem, fault.cause)),
        None => base(stem, typed),
    }
}

fn base<'a>(law: &'a str, typed: &str) -> Result<(Neighbours, Family), Fault<'a>> {
    if law.is_empty() {
        return Err(Fault::new(law, "it is empty; try B3/S23"));
    }
    if let Some(family) = names::unsupported_family(law) {
        return Err(Fault::new(law, format!("{family} are not supported")));
    }
    if law.starts_with("map") {
        return map(law, typed);
    }
    if law.contains(',') && law.trim_start_matches('r').starts_with(|c: char| c.is_ascii_digit()) {
        let (range, states) = Range::parse(law)?;
        let family = if states == 2 { Family::TwoState } else { Family::Generations(states) };
        return Ok((Neighbours::Ranged(range), family));
    }
    if law.trim_start_matches(['b', 's', 'g']).starts_with(|c: char| !c.is_ascii_digit() && !"/_".contains(c)) {
        return Err(Fault::new(law, "no rule has this name, and rule tables (.rule files) are not supported"));
    }
    counts(law)
}

fn generations(part: &str) -> Result<Family, Fault<'_>> {
    Ok(Family::Generations(number(part, "the number of states", 2, 256)? as u16))
}

fn map<'a>(law: &'a str, typed: &str) -> Result<(Neighbours, Family), Fault<'a>> {
    let body = &law["map".len()..];
    let is_whole = |text: &str| [86, 22, 6].contains(&text.trim_end_matches('=').len());
    // A slash is a base64 digit too, so the length decides whether a number of states follows.
    let (digits, family) = match body.rsplit_once('/') {
        Some((digits, states)) if !is_whole(body) && is_whole(digits) => {
            (digits, generations(states.trim_start_matches(['c', 'g']))?)
        }
        _ => (body, Family::TwoState),
    };
    let near = ThreeByThree::from_map(&typed["map".len()..][..digits.len()], family != Family::TwoState);
    Ok((Neighbours::ThreeByThree(near.map_err(|cause| Fault::new(digits, cause))?), family))
}

/// `B3/S23`, `23/3`, `345/2/4`, `B2/S345/C4`, `g4b2s345` and the like.
fn counts(law: &str) -> Result<(Neighbours, Family), Fault<'_>> {
    let mut shape = Neighbourhood::Moore;
    let mut parts: Vec<&str> = law.split(['/', '_']).collect();
    for part in &mut parts {
        for (letter, named) in [('h', Neighbourhood::Hexagonal), ('v', Neighbourhood::VonNeumann)] {
            if let Some(stem) = part.strip_suffix(letter) {
                (*part, shape) = (stem, named);
            }
        }
    }
    let [survival, birth, states] = assign(&parts)?;
    if birth.is_none() && !law.contains('s') {
        return Err(Fault::new(law, "expected birth and survival counts, as in B3/S23"));
    }
    let [birth, survival] = [birth, survival].map(|list| list.unwrap_or(&law[..0]));
    let table = hensel::parse(birth, shape, 0)? | hensel::parse(survival, shape, CENTRE)?;
    let family = states.map_or(Ok(Family::TwoState), generations)?;
    Ok((Neighbours::ThreeByThree(ThreeByThree::new(shape, table)), family))
}

/// Sorts the parts into survival, birth and states: by their letter, or else in that order.
fn assign<'a>(parts: &[&'a str]) -> Result<[Option<&'a str>; 3], Fault<'a>> {
    let mut slots = [None; 3];
    let mut unlabelled = Vec::new();
    for &part in parts {
        let mut rest = part;
        if !part.starts_with(['s', 'b', 'g', 'c']) {
            let (list, tail) = part.split_at(part.find(['s', 'b', 'g']).unwrap_or(part.len()));
            unlabelled.push(list);
            rest = tail;
        }
        while !rest.is_empty() {
            let (key, tail) = rest.split_at(1);
            let (list, tail) = tail.split_at(tail.find(['s', 'b', 'g']).unwrap_or(tail.len()));
            if slots["sb".find(key).unwrap_or(2)].replace(list).is_some() {
                return Err(Fault::new(key, "this part is given twice"));
            }
            rest = tail;
        }
    }
    for list in unlabelled {
        let free = slots.iter_mut().find(|slot| slot.is_none());
        *free.ok_or_else(|| Fault::new(list, "a rule has at most three parts"))? = Some(list);
    }
    Ok(slots)
}
