//! Reads a rule in any usual spelling.

use super::definition::{Definition, Rule};
use super::error::{RuleError, SpellingError, number};
use super::family::{Family, SUFFIXES};
use super::neighbourhood::{CENTRE, Neighbourhood};
use super::parts::sort_parts;
use super::ranged::RangedRule;
use super::source::RuleSource;
use super::tabled::error::RuleFileError;
use super::tabled::{self, Tabled};
use super::three_by_three::ThreeByThree;
use super::{circuit_rules, hensel, mcell, names};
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
        // Converting ASCII to lower case keeps byte offsets, so a slice of `lower` identifies the same span of `text`.
        let lower = text.to_ascii_lowercase();
        parse_rule(&lower, &text, without_grid(typed), source).map_err(|error| {
            let start = error.part.as_ptr().addr() - lower.as_ptr().addr();
            RuleError { span: start..start + error.part.len(), text, cause: error.cause }
        })
    }

    /// Returns whether this text could be the name of a rule file, because it is not a spelling.
    pub(crate) fn may_need_file(typed: &str) -> bool {
        let spelling: String = without_grid(typed).split_whitespace().collect();
        tabled::file::is_name(&spelling) && parse_spelling(&spelling.to_ascii_lowercase(), &spelling).is_err()
    }

    /// Returns the well-known rule with this name, which applies unless a rule file has the same name.
    pub(crate) fn of_known_name(typed: &str) -> Option<Self> {
        expanded_name(without_grid(typed)).and_then(|_| typed.parse().ok())
    }

    /// Returns what the user should know about this rule, which was found by the text `typed`.
    pub(crate) fn warnings(&self, typed: &str) -> Vec<String> {
        match self.definition() {
            Definition::Tabled(tabled) => tabled.warning.iter().cloned().collect(),
            _ => names::ambiguity(typed).into_iter().collect(),
        }
    }
}

impl RuleSource {
    /// The sorted names of the available tables, without those that would be parsed as a spelling.
    pub(crate) fn names(&self) -> Vec<String> {
        self.all_names().into_iter().filter(|name| Rule::may_need_file(name)).collect()
    }
}

/// Returns the part of a rule's text before its grid.
fn without_grid(typed: &str) -> &str {
    // A grid begins with a letter, and one name has a colon before a digit.
    let is_in_name = |colon: usize| typed[colon + 1..].starts_with(|c: char| c.is_ascii_digit());
    let first = typed.find(':').unwrap_or(typed.len());
    if first == typed.len() || !is_in_name(first) {
        return &typed[..first];
    }
    let second = typed[first + 1..].find(':').map_or(typed.len(), |offset| first + 1 + offset);
    &typed[..if names::spelling_of(&typed[..second]).is_some() { second } else { first }]
}

/// `typed` is the text without its spaces, and `lower` the same in lower case. `name` is the part before the grid, with
/// its spaces.
fn parse_rule<'a>(lower: &'a str, typed: &str, name: &str, source: &RuleSource) -> Result<Rule, SpellingError<'a>> {
    if lower.len() > MAX_LENGTH {
        return Err(SpellingError::new(lower, format!("the rule is longer than {MAX_LENGTH} characters")));
    }
    let (spelling, rest) = lower.split_at(name.split_whitespace().map(str::len).sum());
    let grid = rest.strip_prefix(':').unwrap_or(rest);
    let definition = find_definition(spelling, &typed[..spelling.len()], name, source)?;
    let rule = Rule::from_definition(definition);
    if grid.is_empty() {
        return rule.on(Topology::PLANE).map_err(|cause| SpellingError::new(spelling, cause));
    }
    let topology: Topology = grid.parse().map_err(|cause| SpellingError::new(grid, cause))?;
    rule.on(topology).map_err(|cause| SpellingError::new(grid, cause))
}

/// Tries, in order: spellings, the user's files, built-in tables, well-known names, and Golly's files.
fn find_definition<'a>(
    spelling: &'a str,
    typed: &str,
    name: &str,
    source: &RuleSource,
) -> Result<Definition, SpellingError<'a>> {
    let error = match parse_spelling(spelling, typed) {
        Ok(definition) => return Ok(definition),
        Err(error) => error,
    };
    let found = |found: Result<Option<Tabled>, RuleFileError>| {
        found
            .map(|tabled| tabled.map(Arc::new).map(Definition::Tabled))
            .map_err(|cause| SpellingError::new(&spelling[..0], cause))
    };
    if let Some(definition) = found(source.find_own_or_built_in(typed))? {
        return Ok(definition);
    }
    if let Some(expanded) = expanded_name(name) {
        return parse_spelling(&expanded.to_ascii_lowercase(), &expanded)
            .map_err(|error| SpellingError::new(spelling, error.cause));
    }
    if let Some(definition) = found(source.find_including_golly(typed))? {
        return Ok(definition);
    }
    if let Some(cause) = source.file_without_transition(typed) {
        return Err(SpellingError::new(&spelling[..0], cause));
    }
    if !looks_like_name(spelling) {
        return Err(error);
    }
    let known = source.names();
    let suggestion = names::nearest(typed, &known).map(|name| format!(". Did you mean {name}?")).unwrap_or_default();
    let file =
        if tabled::file::is_name(typed) { format!(", and no file {typed}.rule was found") } else { String::new() };
    Err(SpellingError::new(spelling, format!("no rule has this name{file}{suggestion}")))
}

fn looks_like_name(spelling: &str) -> bool {
    let has_word = spelling.split(|c: char| !c.is_ascii_alphabetic()).next().is_some_and(|word| word.len() > 1);
    let is_notation = spelling.contains(['/', '|']) || spelling.starts_with("map") || names::is_partitioned(spelling);
    has_word && !is_notation && circuit_rules::parse(spelling).is_none() && mcell::parse(spelling).is_none()
}

/// Returns the spelling for a well-known name, which may be followed by a suffix such as `History`.
fn expanded_name(name: &str) -> Option<String> {
    let name = name.trim();
    let with_suffix = |(suffix, _): &(&str, Family)| {
        let (stem, ending) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
        let base = ending.eq_ignore_ascii_case(suffix).then(|| names::spelling_of(stem))??;
        Some(format!("{base}{suffix}"))
    };
    names::spelling_of(name).map(String::from).or_else(|| SUFFIXES.iter().find_map(with_suffix))
}

fn parse_spelling<'a>(spelling: &'a str, typed: &str) -> Result<Definition, SpellingError<'a>> {
    let stem_of =
        |(suffix, family): &(&str, Family)| Some((spelling.strip_suffix(&suffix.to_ascii_lowercase())?, *family));
    let Some((stem, family)) = SUFFIXES.iter().find_map(stem_of) else { return parse_without_suffix(spelling, typed) };
    // `LifeHistory` and its like are canonical spellings, so no file may give them another meaning.
    let is_life = matches!(stem, "" | "life") && family.depends_on_neighbour_states();
    let two_state =
        if is_life { parse_without_suffix("b3/s23", "B3/S23")? } else { parse_without_suffix(stem, typed)? };
    match two_state {
        // With B0, a background that stays alive is stored complemented, which History, Super and Investigator allow. A
        // background that blinks needs a plain two-state rule.
        Definition::ThreeByThree(base_rule, Family::TwoState)
            if base_rule.table().get(0) && (!family.depends_on_neighbour_states() || base_rule.phases() > 1) =>
        {
            Err(SpellingError::new(spelling, "only a two-state rule can have B0 with a background that blinks"))
        }
        Definition::ThreeByThree(base_rule, Family::TwoState) => Ok(Definition::ThreeByThree(base_rule, family)),
        _ => Err(SpellingError::new(&spelling[stem.len()..], "this suffix can only follow a two-state 3x3 rule")),
    }
}

fn parse_without_suffix<'a>(spelling: &'a str, typed: &str) -> Result<Definition, SpellingError<'a>> {
    if spelling.is_empty() {
        return Err(SpellingError::new(spelling, "the rule is empty; try B3/S23"));
    }
    if names::is_partitioned(spelling) {
        return Err(SpellingError::new(spelling, "partitioned cellular automata (PCA) are not supported"));
    }
    if let Some(bar) = spelling.find('|') {
        return parse_alternating(spelling, typed, bar);
    }
    if let Some(definition) = circuit_rules::parse(spelling).or_else(|| mcell::parse(spelling)) {
        return definition;
    }
    let (base_rule, family) = if spelling.starts_with("map") {
        parse_map(spelling, typed)?
    } else if let Some(range) = RangedRule::parse(spelling) {
        return range.map(Definition::Ranged);
    } else if let Some(digits) =
        spelling.strip_prefix('w').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    {
        match number(digits, "a Wolfram rule", 0, 254)? {
            odd if odd % 2 == 1 => {
                return Err(SpellingError::new(digits, "an odd Wolfram rule would fill the empty plane"));
            }
            even => (ThreeByThree::wolfram(even), Family::TwoState),
        }
    } else if spelling
        .trim_start_matches(['b', 's', 'g'])
        .starts_with(|c: char| !c.is_ascii_digit() && !"/_".contains(c))
    {
        return Err(SpellingError::new(spelling, "no rule has this name"));
    } else {
        parse_counts(spelling)?
    };
    if family != Family::TwoState && base_rule.table().get(0) {
        return Err(SpellingError::new(spelling, "only a two-state rule can have B0"));
    }
    Ok(Definition::ThreeByThree(base_rule, family))
}

/// Reads two rules with a `|` at index `bar`. The first advances the even generations, and the second the odd ones.
fn parse_alternating<'a>(spelling: &'a str, typed: &str, bar: usize) -> Result<Definition, SpellingError<'a>> {
    let read = |part: &'a str, typed: &str| {
        if part.contains('|') {
            return Err(SpellingError::new(part, "only two rules can alternate"));
        }
        let definition = match names::spelling_of(typed).filter(|named| !named.contains('|')) {
            Some(named) => parse_spelling(&named.to_ascii_lowercase(), named)
                .map_err(|error| SpellingError::new(part, error.cause))?,
            None => parse_without_suffix(part, typed)?,
        };
        match definition {
            Definition::ThreeByThree(rule, _) if rule.table().get(0) => {
                Err(SpellingError::new(part, "a rule with B0 cannot alternate"))
            }
            Definition::ThreeByThree(rule, family @ (Family::TwoState | Family::Generations(_))) => Ok((rule, family)),
            _ => Err(SpellingError::new(part, "only two-state and Generations rules on 3x3 cells can alternate")),
        }
    };
    let (first, family) = read(&spelling[..bar], &typed[..bar])?;
    let (second, second_family) = read(&spelling[bar + 1..], &typed[bar + 1..])?;
    if family.states() != second_family.states() || first.shape != second.shape {
        return Err(SpellingError::new(spelling, "alternating rules need the same neighbourhood and number of states"));
    }
    Ok(Definition::ThreeByThree(first.alternating_with(second), family))
}

fn generations(part: &str) -> Result<Family, SpellingError<'_>> {
    Ok(Family::Generations(number(part, "the number of states", 2, 256)? as u16))
}

fn parse_map<'a>(spelling: &'a str, typed: &str) -> Result<(ThreeByThree, Family), SpellingError<'a>> {
    let body = &spelling["map".len()..];
    let is_whole = |text: &str| [86, 22, 6].contains(&text.trim_end_matches('=').len());
    // A slash is a base64 digit too, so the length decides whether a number of states follows.
    let (digits, family) = match body.rsplit_once('/') {
        Some((digits, states)) if !is_whole(body) && is_whole(digits) => {
            (digits, generations(states.trim_start_matches(['c', 'g']))?)
        }
        _ => (body, Family::TwoState),
    };
    let base_rule = ThreeByThree::from_map(&typed["map".len()..][..digits.len()], family != Family::TwoState);
    Ok((base_rule.map_err(|cause| SpellingError::new(digits, cause))?, family))
}

/// `B3/S23`, `23/3`, `345/2/4`, `B2/S345/C4`, `g4b2s345` and the like.
fn parse_counts(spelling: &str) -> Result<(ThreeByThree, Family), SpellingError<'_>> {
    let mut shape = Neighbourhood::Moore;
    let mut parts: Vec<&str> = spelling.split(['/', '_']).collect();
    for part in &mut parts {
        for (letter, named) in [('h', Neighbourhood::Hexagonal), ('v', Neighbourhood::VonNeumann)] {
            if let Some(stem) = part.strip_suffix(letter) {
                *part = stem;
                shape = named;
            }
        }
    }
    let [survival, birth, states] = sort_parts(&parts)?;
    if birth.is_none() && !spelling.contains('s') {
        return Err(SpellingError::new(spelling, "expected birth and survival counts, as in B3/S23"));
    }
    let [birth, survival] = [birth, survival].map(|list| list.unwrap_or(&spelling[..0]));
    let table = hensel::parse(birth, shape, 0)? | hensel::parse(survival, shape, CENTRE)?;
    let family = states.map_or(Ok(Family::TwoState), generations)?;
    Ok((ThreeByThree::new(shape, table), family))
}
