//! What a search has found. The result is the same in whatever order soups are added or hauls are merged.

use super::catalogue::Species;
use super::error::{MergeError, PlanError};
use crate::analysis::{Search, fate};
use crate::format::Document;
use crate::format::hashsoup::SoupForm;
use crate::{EngineKind, Options, Rule, Soup, text};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

const MAX_SAMPLES: usize = 5;
const MAX_LONGEST_LIVED: usize = 10;
/// The number of soups that may wait to have their lifespans measured.
const MAX_UNMEASURED: usize = 200;
const MAX_ROOT_BYTES: usize = 100;

/// The soups to search. A soup's ID is the root followed by the soup's number.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Plan {
    pub rule: Rule,
    pub form: SoupForm,
    pub root: String,
}

impl Plan {
    pub(crate) fn new(rule: &Rule, form: SoupForm, root: Option<String>) -> Result<Self, PlanError> {
        let rule = rule.unmarked(|_| false).map_or_else(|| rule.clone(), |plain| plain.rule);
        if !rule.topology().is_plane() {
            return Err(PlanError::BoundedGrid(rule));
        }
        if !rule.is_two_state_or_generations() {
            return Err(PlanError::UnsuitableRule(rule));
        }
        let root = root.unwrap_or_else(|| format!("l_{:08x}{:08x}_", Soup::fresh_seed() as u32, std::process::id()));
        if root.len() > MAX_ROOT_BYTES || root.contains(|c: char| c == '/' || c.is_whitespace() || c.is_control()) {
            return Err(PlanError::InvalidRoot { max_bytes: MAX_ROOT_BYTES });
        }
        Ok(Self { rule, form, root })
    }

    pub(crate) fn id(&self, soup: u64) -> String {
        format!("{}{soup}", self.root)
    }

    pub(crate) fn document(&self, soup: u64) -> Document {
        let mut document = Document::new(self.form.soup(&self.id(soup), &self.rule), self.rule.clone());
        document.notes.name = Some(format!("{} soup {}", self.form, self.id(soup)));
        document.notes.comments = vec![self.form.address(&self.id(soup))];
        document
    }

    /// Describes how this plan differs from another, if it does.
    pub(crate) fn difference(&self, other: &Self) -> Option<String> {
        let differs = |what, own: String, others: String| {
            (own != others).then(|| format!("the {what} {}, not {}", text::quoted(&own), text::quoted(&others)))
        };
        differs("rule", self.rule.to_string(), other.rule.to_string())
            .or_else(|| differs("symmetry", self.form.to_string(), other.form.to_string()))
            .or_else(|| differs("root", self.root.clone(), other.root.clone()))
    }
}

/// Returns the options for analysing a single soup on one of the search's threads.
pub(super) fn for_one_soup(options: &Options) -> Options {
    Options { threads: Some(1), ..options.with_engine(Some(EngineKind::Cpu)) }
}

/// All objects of one species that a search has found.
#[derive(Clone)]
pub(crate) struct Find {
    pub species: Arc<Species>,
    pub count: u64,
    /// The lowest numbers of the soups that produced it.
    pub samples: Vec<u64>,
}

impl Find {
    pub(super) fn add_sample(&mut self, soup: u64) {
        if let Err(index @ ..MAX_SAMPLES) = self.samples.binary_search(&soup) {
            self.samples.insert(index, soup);
            self.samples.truncate(MAX_SAMPLES);
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct SoupLifespan {
    pub soup: u64,
    pub lifespan: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) struct Growth {
    pub cells: u64,
    pub period: u64,
}

/// Describes what became of a soup that did not settle.
pub(crate) fn describe_fate(growth: Option<Growth>) -> String {
    growth.map_or("explodes, or lasts too long".into(), |Growth { cells, period }| {
        format!("grows by {} every {period} generations", text::counted(cells, "cell"))
    })
}

#[derive(Clone)]
pub(crate) struct Haul {
    pub plan: Plan,
    /// The soups that have been searched, as sorted ranges that do not touch each other.
    pub done: Vec<Range<u64>>,
    pub seconds: f64,
    pub(super) finds: BTreeMap<String, Find>,
    /// The soups that did not settle, and how they grow if they do so steadily.
    pub unresolved: BTreeMap<u64, Option<Growth>>,
    /// The longest-lived soups, with the longest first.
    pub longest: Vec<SoupLifespan>,
    /// Soups that may be among the longest-lived. Each lifespan here is only an upper bound.
    pub(super) unmeasured: Vec<SoupLifespan>,
}

fn keep_longest(lives: &mut Vec<SoupLifespan>, max_count: usize) {
    lives.sort_unstable_by_key(|life| (std::cmp::Reverse(life.lifespan), life.soup));
    lives.dedup();
    lives.truncate(max_count);
}

impl Haul {
    pub(crate) fn new(plan: Plan) -> Self {
        Self {
            plan,
            done: Vec::new(),
            seconds: 0.0,
            finds: BTreeMap::new(),
            unresolved: BTreeMap::new(),
            longest: Vec::new(),
            unmeasured: Vec::new(),
        }
    }

    pub(crate) fn soups(&self) -> u64 {
        self.done.iter().map(|range| range.end - range.start).sum()
    }

    pub(crate) fn objects(&self) -> u64 {
        self.finds.values().fold(0, |sum, find| sum.saturating_add(find.count))
    }

    pub(crate) fn soups_per_second(&self) -> f64 {
        self.soups() as f64 / self.seconds.max(1e-6)
    }

    /// Returns the finds, with the commonest first.
    pub(crate) fn finds(&self) -> Vec<&Find> {
        let mut finds: Vec<&Find> = self.finds.values().collect();
        finds.sort_by_key(|find| std::cmp::Reverse(find.count));
        finds
    }

    /// Returns the parts of `wanted` that have not been searched.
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

    /// Adds another haul. It refuses one with another rule, symmetry or root, or with soups that are already counted.
    pub(crate) fn merge(&mut self, other: Self) -> Result<(), MergeError> {
        if let Some(difference) = other.plan.difference(&self.plan) {
            return Err(MergeError::DifferentPlan { difference });
        }
        let shared = |range: &Range<u64>| {
            self.done.iter().map(|own| own.start.max(range.start)..own.end.min(range.end)).find(|both| !both.is_empty())
        };
        if let Some(Range { start, end }) = other.done.iter().find_map(shared) {
            return Err(MergeError::Overlap { first: start, last: end - 1 });
        }
        self.add(other);
        Ok(())
    }

    pub(super) fn add(&mut self, other: Self) {
        self.done.extend(other.done.into_iter().filter(|range| !range.is_empty()));
        self.done.sort_unstable_by_key(|range| range.start);
        self.done.dedup_by(|next, before| {
            let joins = next.start == before.end;
            if joins {
                before.end = next.end;
            }
            joins
        });
        self.seconds += other.seconds;
        for (apgcode, find) in other.finds {
            let own = self.finds.entry(apgcode).or_insert_with(|| Find { count: 0, ..find.clone() });
            own.count = own.count.saturating_add(find.count);
            for soup in find.samples {
                own.add_sample(soup);
            }
        }
        self.unresolved.extend(other.unresolved);
        self.longest.extend(other.longest);
        keep_longest(&mut self.longest, MAX_LONGEST_LIVED);
        self.unmeasured.extend(other.unmeasured);
        keep_longest(&mut self.unmeasured, MAX_UNMEASURED);
    }

    /// Returns the generation before which a soup that settles cannot be among the longest-lived.
    pub(super) fn min_notable_age(&self) -> u64 {
        let last = |lives: &[SoupLifespan], max_count: usize| lives.get(max_count - 1).map_or(0, |life| life.lifespan);
        last(&self.longest, MAX_LONGEST_LIVED).max(last(&self.unmeasured, MAX_UNMEASURED))
    }

    /// Takes the next soup whose lifespan is worth measuring.
    pub(super) fn take_unmeasured(&mut self) -> Option<u64> {
        let least = self.longest.get(MAX_LONGEST_LIVED - 1).map_or(0, |life| life.lifespan);
        self.unmeasured.retain(|life| life.lifespan >= least);
        (!self.unmeasured.is_empty()).then(|| self.unmeasured.remove(0).soup)
    }

    pub(super) fn add_lifespan(&mut self, life: SoupLifespan) {
        self.longest.push(life);
        keep_longest(&mut self.longest, MAX_LONGEST_LIVED);
    }
}

/// Measures the lifespan as `census` does. This need not be cancellable, because the soup is known to settle.
pub(super) fn measure_lifespan(plan: &Plan, soup: u64, options: &Options) -> Option<SoupLifespan> {
    let document = plan.document(soup);
    let fate = fate::find(&document, &Search::for_soup(&document, &for_one_soup(options), &Default::default())).ok()?;
    Some(SoupLifespan { soup, lifespan: fate.ending(&0.into())?.generation.try_into().ok()? })
}
