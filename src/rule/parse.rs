//! Reads a rule in any usual spelling.

use super::definition::{Definition, Rule};
use super::error::{Fault, RuleError, number};
use super::family::{Family, SUFFIXES};
use super::neighbourhood::{CENTRE, Neighbourhood};
use super::ranged::Range;
use super::source::RuleSource;
use super::tabled::error::RuleFileError;
use super::tabled::{self, Tabled};
use super::three_by_three::ThreeByThree;
use super::{hensel, names};
use crate::topology::Topology;
use std::str::FromStr;
use std::sync::Arc;

const MAX_LENGTH: usize = 16_384;

/// Reads a spelling, or the name of a well-known or built-in rule. It looks for no file.
impl FromStr for Rule {
    type Err = RuleError;

    fn from_str(typed: &str) -> Result<Self, RuleError> {
        Self::find(typed, &RuleSource::default())
    }
}

impl Rule {
    /// Reads the text of a `.rule` file: `@RULE` and a name, then a `@TABLE` or a `@TREE`.
    pub fn from_table(text: &str) -> Result<Self, RuleError> {
        let file = tabled::file::RuleFile::from_text(text, 1).map_err(|error| RuleError {
            text: "@RULE".into(),
            span: 0..0,
            cause: error.to_string(),
        })?;
        Self::find(&file.name.clone(), &RuleSource::default().with_first(vec![file]))
    }

    /// Like parsing, but a name may also be that of a rule file in `source`.
    pub(crate) fn find(typed: &str, source: &RuleSource) -> Result<Self, RuleError> {
        let text: String = typed.split_whitespace().collect();
        // ASCII case folding keeps byte offsets, so a fault in `lower` is a span of `text`.
        let lower = text.to_ascii_lowercase();
        rule(&lower, &text, source).map_err(|fault| {
            let start = fault.part.as_ptr().addr() - lower.as_ptr().addr();
            RuleError { span: start..start + fault.part.len(), text, cause: fault.cause }
        })
    }

    /// Whether a rule file could give this spelling its meaning.
    pub(crate) fn may_need_file(typed: &str) -> bool {
        let law: String = typed.split(':').next().unwrap_or("").split_whitespace().collect();
        tabled::file::is_name(&law) && spelled(&law.to_ascii_lowercase(), &law, names::of_preset).is_err()
    }
}

impl RuleSource {
    /// Of the tables that can be had by their names, sorted.
    pub(crate) fn names(&self) -> Vec<String> {
        self.all_names().into_iter().filter(|name| Rule::may_need_file(name)).collect()
    }
}

fn rule<'a>(lower: &'a str, typed: &str, source: &RuleSource) -> Result<Rule, Fault<'a>> {
    if lower.len() > MAX_LENGTH {
        return Err(Fault::new(lower, format!("it is longer than {MAX_LENGTH} characters")));
    }
    let (law, grid) = lower.split_once(':').unwrap_or((lower, &lower[lower.len()..]));
    let definition = definition(law, &typed[..law.len()], source)?;
    let rule = Rule::on_plane(definition);
    if grid.is_empty() {
        return rule.on_grid(Topology::PLANE).map_err(|cause| Fault::new(law, cause));
    }
    let topology: Topology = grid.parse().map_err(|cause| Fault::new(grid, cause))?;
    rule.on_grid(topology).map_err(|cause| Fault::new(grid, cause))
}

/// Spellings and the presets' names come first, then the user's files, then what is built in, then Golly's.
fn definition<'a>(law: &'a str, typed: &str, source: &RuleSource) -> Result<Definition, Fault<'a>> {
    let fault = match spelled(law, typed, names::of_preset) {
        Ok(definition) => return Ok(definition),
        Err(fault) => fault,
    };
    let found = |found: Result<Option<Tabled>, RuleFileError>| {
        found.map(|tabled| tabled.map(Arc::new).map(Definition::Tabled)).map_err(|cause| Fault::new(&law[..0], cause))
    };
    if let Some(definition) = found(source.own_or_built_in(typed))? {
        return Ok(definition);
    }
    if let Ok(definition) = spelled(law, typed, names::any) {
        return Ok(definition);
    }
    if let Some(definition) = found(source.gollys(typed))? {
        return Ok(definition);
    }
    if !looks_like_name(law) {
        return Err(fault);
    }
    let known = source.names();
    let suggestion = names::nearest(typed, &known).map(|name| format!(". Did you mean {name}?")).unwrap_or_default();
    let file =
        if tabled::file::is_name(typed) { format!(", and no file {typed}.rule was found") } else { String::new() };
    Err(Fault::new(law, format!("no rule has this name{file}{suggestion}")))
}

fn looks_like_name(law: &str) -> bool {
    let has_word = law.split(|c: char| !c.is_ascii_alphabetic()).next().is_some_and(|word| word.len() > 1);
    has_word && !law.contains('/') && !law.starts_with("map") && names::unsupported_family(law).is_none()
}

/// Gives the spelling that a name stands for.
type Lookup = fn(&str) -> Option<&'static str>;

fn spelled<'a>(law: &'a str, typed: &str, lookup: Lookup) -> Result<Definition, Fault<'a>> {
    if let Some(spelling) = lookup(law).filter(|spelling| !spelling.eq_ignore_ascii_case(law)) {
        return spelled(&spelling.to_ascii_lowercase(), spelling, lookup).map_err(|fault| Fault::new(law, fault.cause));
    }
    let stem_of = |(suffix, family): &(&str, Family)| Some((law.strip_suffix(&suffix.to_ascii_lowercase())?, *family));
    let Some((stem, family)) = SUFFIXES.iter().find_map(stem_of) else { return base(law, typed) };
    let two_state = match lookup(if stem.is_empty() && family.sees_states() { "life" } else { stem }) {
        Some(spelling) => {
            base(&spelling.to_ascii_lowercase(), spelling).map_err(|fault| Fault::new(stem, fault.cause))?
        }
        None => base(stem, typed)?,
    };
    match two_state {
        // Where the background stays alive, the cells are simply stored as its complement.
        Definition::ThreeByThree(near, Family::TwoState)
            if near.table().get(0) && (!family.sees_states() || near.applied(false) != near.applied(true)) =>
        {
            Err(Fault::new(law, "only a two-state rule can have B0 with a background that blinks"))
        }
        Definition::ThreeByThree(near, Family::TwoState) => Ok(Definition::ThreeByThree(near, family)),
        _ => Err(Fault::new(&law[stem.len()..], "this form needs a two-state 3x3 rule")),
    }
}

fn base<'a>(law: &'a str, typed: &str) -> Result<Definition, Fault<'a>> {
    if law.is_empty() {
        return Err(Fault::new(law, "it is empty; try B3/S23"));
    }
    if let Some(family) = names::unsupported_family(law) {
        return Err(Fault::new(law, format!("{family} are not supported")));
    }
    let (near, family) = if law.starts_with("map") {
        map(law, typed)?
    } else if let Some(range) = Range::parse(law) {
        return range.map(Definition::Ranged);
    } else if let Some(digits) = law.strip_prefix('w').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit())) {
        match number(digits, "a Wolfram rule", 0, 254)? {
            odd if odd % 2 == 1 => return Err(Fault::new(digits, "an odd Wolfram rule would fill the empty plane")),
            even => (ThreeByThree::wolfram(even), Family::TwoState),
        }
    } else if law.trim_start_matches(['b', 's', 'g']).starts_with(|c: char| !c.is_ascii_digit() && !"/_".contains(c)) {
        return Err(Fault::new(law, "no rule has this name"));
    } else {
        counts(law)?
    };
    if family != Family::TwoState && near.table().get(0) {
        return Err(Fault::new(law, "only a two-state rule can have B0"));
    }
    Ok(Definition::ThreeByThree(near, family))
}

fn generations(part: &str) -> Result<Family, Fault<'_>> {
    Ok(Family::Generations(number(part, "the number of states", 2, 256)? as u16))
}

fn map<'a>(law: &'a str, typed: &str) -> Result<(ThreeByThree, Family), Fault<'a>> {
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
    Ok((near.map_err(|cause| Fault::new(digits, cause))?, family))
}

/// `B3/S23`, `23/3`, `345/2/4`, `B2/S345/C4`, `g4b2s345` and the like.
fn counts(law: &str) -> Result<(ThreeByThree, Family), Fault<'_>> {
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
    Ok((ThreeByThree::new(shape, table), family))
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
