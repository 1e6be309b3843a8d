//! What a search has found. Hauls add up to the same whatever the order of their soups.

use super::catalogue::Species;
use crate::analysis::{Search, fate};
use crate::format::Document;
use crate::format::hashsoup::SoupForm;
use crate::{EngineKind, Options, Rule, Soup, text};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

const SAMPLES: usize = 5;
const LONGEST_LIVED: usize = 10;
/// How many soups wait to have their lifespans measured.
const CONTENDERS: usize = 200;
const LONGEST_ROOT: usize = 100;

/// The soups to search: number i has the ID root + i.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plan {
    pub rule: Rule,
    pub form: SoupForm,
    pub root: String,
}

impl Plan {
    pub(crate) fn new(rule: &Rule, form: SoupForm, root: Option<String>) -> Result<Self, String> {
        let rule = rule.unmarked(|_| false).map_or_else(|| rule.clone(), |plain| plain.rule);
        if !rule.topology().is_plane() {
            return Err(format!("soups are searched on the infinite plane, and {rule} has a grid"));
        }
        if !rule.is_two_state_or_generations() {
            return Err(format!("a search takes two-state 3x3 rules and Generations, and {rule} is neither"));
        }
        let root = root.unwrap_or_else(|| format!("l_{:08x}{:08x}_", Soup::fresh_seed() as u32, std::process::id()));
        if root.len() > LONGEST_ROOT || root.contains(|c: char| c == '/' || c.is_whitespace() || c.is_control()) {
            return Err(format!("a root has at most {LONGEST_ROOT} bytes, and no spaces or slashes"));
        }
        Ok(Self { rule, form, root })
    }

    pub(crate) fn id(&self, soup: u64) -> String {
        format!("{}{soup}", self.root)
    }

    pub(crate) fn document(&self, soup: u64) -> Document {
        let mut document = Document::new(self.form.soup(&self.id(soup)), self.rule.clone());
        document.notes.name = Some(format!("{} soup {}", self.form, self.id(soup)));
        document.notes.comments = vec![self.form.address(&self.id(soup))];
        document
    }

    /// How it differs from another, if it does.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        let differs = |what, own: String, others: String| {
            (own != others).then(|| format!("the {what} {}, not {}", text::quoted(&own), text::quoted(&others)))
        };
        differs("rule", self.rule.to_string(), other.rule.to_string())
            .or_else(|| differs("symmetry", self.form.to_string(), other.form.to_string()))
            .or_else(|| differs("root", self.root.clone(), other.root.clone()))
    }
}

pub(super) fn for_one_soup(options: &Options) -> Options {
    Options { threads: Some(1), ..options.with_engine(Some(EngineKind::Cpu)) }
}

#[derive(Clone)]
pub(crate) struct Find {
    pub species: Arc<Species>,
    pub count: u64,
    /// The first soups that made it.
    pub samples: Vec<u64>,
}

impl Find {
    pub(super) fn add_sample(&mut self, soup: u64) {
        if let Err(place @ ..SAMPLES) = self.samples.binary_search(&soup) {
            self.samples.insert(place, soup);
            self.samples.truncate(SAMPLES);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Life {
    pub soup: u64,
    pub lifespan: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Growth {
    pub cells: u64,
    pub period: u64,
}

/// For a soup that did not settle.
pub(crate) fn fate_in_words(growth: Option<Growth>) -> String {
    growth.map_or("explodes, or lasts too long".into(), |Growth { cells, period }| {
        format!("grows by {} every {period} generations", text::counted(cells, "cell"))
    })
}

#[derive(Clone)]
pub(crate) struct Haul {
    pub plan: Plan,
    /// The soups that are done, in order and with gaps between them.
    pub done: Vec<Range<u64>>,
    pub seconds: f64,
    pub(super) finds: BTreeMap<String, Find>,
    /// The soups that did not settle, and how they grow if they do so steadily.
    pub unresolved: BTreeMap<u64, Option<Growth>>,
    /// The longest first.
    pub longest: Vec<Life>,
    /// With a generation by which each had settled.
    pub(super) contenders: Vec<Life>,
}

fn keep_longest(lives: &mut Vec<Life>, most: usize) {
    lives.sort_unstable_by_key(|life| (std::cmp::Reverse(life.lifespan), life.soup));
    lives.dedup();
    lives.truncate(most);
}

impl Haul {
    pub(crate) fn new(plan: Plan) -> Self {
        let (finds, unresolved) = Default::default();
        Self { plan, done: Vec::new(), seconds: 0.0, finds, unresolved, longest: Vec::new(), contenders: Vec::new() }
    }

    pub(crate) fn soups(&self) -> u64 {
        self.done.iter().map(|range| range.end - range.start).sum()
    }

    pub(crate) fn objects(&self) -> u64 {
        self.finds.values().fold(0, |sum, find| sum.saturating_add(find.count))
    }

    pub(crate) fn soups_a_second(&self) -> f64 {
        self.soups() as f64 / self.seconds.max(1e-6)
    }

    /// The commonest first.
    pub(crate) fn finds(&self) -> Vec<&Find> {
        let mut finds: Vec<&Find> = self.finds.values().collect();
        finds.sort_by_key(|find| std::cmp::Reverse(find.count));
        finds
    }

    /// The parts of `wanted` that are not done.
    pub(crate) fn missing(&self, mut wanted: Range<u64>) -> Vec<Range<u64>> {
        let mut missing = Vec::new();
        for done in &self.done {
            missing.push(wanted.start..done.start.min(wanted.end));
            wanted.start = wanted.start.max(done.end);
        }
        missing.push(wanted);
        missing.retain(|range| !range.is_empty());
        missing
    }

    /// Refuses another rule, symmetry or root, and soups that it has already.
    pub(crate) fn merge(&mut self, other: Self) -> Result<(), String> {
        if let Some(difference) = other.plan.difference(&self.plan) {
            return Err(format!("it has {difference}"));
        }
        let shared = |range: &Range<u64>| {
            self.done.iter().map(|own| own.start.max(range.start)..own.end.min(range.end)).find(|both| !both.is_empty())
        };
        if let Some(Range { start, end }) = other.done.iter().find_map(shared) {
            return Err(format!("soups {start} to {} would be counted twice", end - 1));
        }
        self.add(other);
        Ok(())
    }

    pub(super) fn add(&mut self, other: Self) {
        self.done.extend(other.done.into_iter().filter(|range| !range.is_empty()));
        self.done.sort_unstable_by_key(|range| range.start);
        self.done.dedup_by(|next, before| {
            let joins = next.start == before.end;
            before.end = if joins { next.end } else { before.end };
            joins
        });
        self.seconds += other.seconds;
        for (apgcode, find) in other.finds {
            let own = self.finds.entry(apgcode).or_insert_with(|| Find { count: 0, ..find.clone() });
            own.count = own.count.saturating_add(find.count);
            find.samples.into_iter().for_each(|soup| own.add_sample(soup));
        }
        self.unresolved.extend(other.unresolved);
        self.longest.extend(other.longest);
        keep_longest(&mut self.longest, LONGEST_LIVED);
        self.contenders.extend(other.contenders);
        keep_longest(&mut self.contenders, CONTENDERS);
    }

    /// A soup that has settled before this generation is not among the longest-lived.
    pub(super) fn shortest_of_interest(&self) -> u64 {
        let last = |lives: &[Life], most: usize| lives.get(most - 1).map_or(0, |life| life.lifespan);
        last(&self.longest, LONGEST_LIVED).max(last(&self.contenders, CONTENDERS))
    }

    /// The next soup whose lifespan is worth measuring.
    pub(super) fn take_contender(&mut self) -> Option<u64> {
        let least = self.longest.get(LONGEST_LIVED - 1).map_or(0, |life| life.lifespan);
        self.contenders.retain(|life| life.lifespan >= least);
        (!self.contenders.is_empty()).then(|| self.contenders.remove(0).soup)
    }

    pub(super) fn add_life(&mut self, life: Life) {
        self.longest.push(life);
        keep_longest(&mut self.longest, LONGEST_LIVED);
    }
}

/// As `census` gives it. It is not cancelled, since the soup is known to settle.
pub(super) fn life_of(plan: &Plan, soup: u64, options: &Options) -> Option<Life> {
    let document = plan.document(soup);
    let fate = fate::find(&document, &Search::patient(&document, &for_one_soup(options), &Default::default())).ok()?;
    Some(Life { soup, lifespan: fate.ending(&0.into())?.generation.try_into().ok()? })
}
