//! The built-in patterns of `assets/library.toml`.

use crate::Rule;
use crate::format::{self, Document, ReadOptions};
use std::sync::LazyLock;

#[derive(serde::Deserialize)]
pub(crate) struct Entry {
    pub name: String,
    pub category: String,
    pub about: String,
    #[serde(default)]
    rule: String,
    /// An apgcode, or run-length encoded cells.
    cells: String,
    /// For an eater, run-length encoded pictures of it with each spaceship that it eats on the way in.
    #[serde(default)]
    inputs: Vec<String>,
    /// The behaviour that the tests expect of the pattern.
    #[cfg(test)]
    behaviour: String,
}

impl Entry {
    pub(crate) fn rule(&self) -> Rule {
        if self.rule.is_empty() { Rule::default() } else { self.rule.parse().expect("the tests parse every rule") }
    }

    /// Whether `rule` is the pattern's own rule, ignoring the grid.
    pub(crate) fn suits(&self, rule: &Rule) -> bool {
        self.rule.is_empty() && rule.is_life() || self.rule().text_without_grid() == rule.text_without_grid()
    }

    /// Returns the period of a still life, an oscillator or a spaceship, and `None` for any other pattern.
    pub(crate) fn period(&self) -> Option<u32> {
        let (prefix, _) = self.cells.strip_prefix('x')?.split_once('_')?;
        if prefix.starts_with('s') { Some(1) } else { prefix[1..].parse().ok() }
    }

    /// Returns a picture of each input of an eater or a reflector: the pattern, and one spaceship on its way in.
    pub(crate) fn inputs(&self) -> Vec<Document> {
        let options = ReadOptions { rule: Some(self.rule()), ..ReadOptions::default() };
        let own = (self.category == "reflector").then_some(&self.cells);
        let read = |cells: &String| format::read(cells.as_bytes(), &options).expect("the tests read every input");
        own.into_iter().chain(&self.inputs).map(read).collect()
    }

    /// Returns the pattern, centred on the origin.
    pub(crate) fn document(&self) -> Document {
        let options = ReadOptions { rule: Some(self.rule()), ..ReadOptions::default() };
        let mut document = format::read(self.cells.as_bytes(), &options).expect("the tests read every entry");
        document.centre();
        document.notes.name = Some(self.name.clone());
        document.notes.comments = vec![self.about.clone()];
        document
    }
}

pub(crate) fn entries() -> &'static [Entry] {
    #[derive(serde::Deserialize)]
    struct File {
        pattern: Vec<Entry>,
    }
    static FILE: LazyLock<File> =
        LazyLock::new(|| toml::from_str(include_str!("../assets/library.toml")).expect("the tests read the library"));
    &FILE.pattern
}

/// Finds a pattern by its name, ignoring case, spaces and punctuation.
pub(crate) fn find(name: &str) -> Option<&'static Entry> {
    let folded = |name: &str| name.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    entries().iter().find(|entry| folded(&entry.name) == folded(name))
}

/// Returns the apgcodes and names of the Life objects that have a name but no entry in the library.
fn extra_names() -> impl Iterator<Item = (&'static str, &'static str)> {
    let lines = include_str!("../assets/object-names.txt").lines();
    lines.filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(' '))
}

/// Returns the common name of an object under a rule.
pub(crate) fn name_of(apgcode: &str, rule: &Rule) -> Option<&'static str> {
    let entry = entries().iter().find(|entry| entry.cells == apgcode && entry.suits(rule));
    let extra = || extra_names().find(|(code, _)| *code == apgcode && rule.is_life()).map(|(_, name)| name);
    entry.map(|entry| entry.name.as_str()).or_else(extra)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::{Search, identify};
    use crate::{Options, Pattern, Point, Rect, Simulation};

    /// Measures how many cells the pattern gains in each period once it has settled, as `adds 5 cells every 30`.
    fn growth(document: &Document, period: u32) -> String {
        let mut world = Simulation::new(document, &Options::default()).unwrap();
        world.advance(10_000).unwrap();
        let populations = [(); 5].map(|()| world.advance(period).and_then(|()| world.population()).unwrap());
        let gains: Vec<_> = populations
            .windows(2)
            .map(|pair| crate::BigInt::from(pair[1].clone()) - crate::BigInt::from(pair[0].clone()))
            .collect();
        if gains.iter().all(|gain| *gain == gains[0]) {
            format!("adds {} cells every {period}", gains[0])
        } else {
            format!("adds {gains:?}")
        }
    }

    fn after(cells: &Pattern, generations: u32) -> Pattern {
        let mut world = Simulation::new(&Document::new(cells.clone(), Rule::default()), &Options::default()).unwrap();
        world.advance(generations).and_then(|()| world.pattern()).unwrap()
    }

    /// Returns the direction of the pattern's only glider. Every reflector's period divides 1,380.
    fn heading(cells: &Pattern) -> String {
        let glider = cells.without(&after(cells, 1380));
        let identity = identify(&Document::new(glider, Rule::default()), &Search::default()).unwrap();
        assert_eq!(identity.name, Some("glider"), "only a glider should be moving");
        let (dx, dy) = identity.displacement.unwrap();
        format!("{}-{}", if dy < 0 { "north" } else { "south" }, if dx < 0 { "west" } else { "east" })
    }

    fn observed(entry: &Entry) -> String {
        let document = entry.document();
        let last_number = || entry.behaviour.rsplit(' ').next().unwrap().parse::<u32>().unwrap();
        if entry.behaviour.starts_with("adds") {
            return growth(&document, last_number());
        }
        if entry.behaviour.starts_with("turns") {
            return format!(
                "turns a glider from {} to {}",
                heading(&document.pattern),
                heading(&after(&document.pattern, 1380))
            );
        }
        if entry.behaviour.contains("cells at") {
            let mut world = Simulation::new(&document, &Options::default()).unwrap();
            world.advance(last_number()).unwrap();
            return format!("{} cells at {}", world.population().unwrap(), last_number());
        }
        let identity = identify(&document, &Search::default()).unwrap();
        match &identity.apgcode {
            Some(code) if *code != entry.cells => format!("{identity}; list it as {code}"),
            _ => identity.to_string(),
        }
    }

    #[test]
    fn every_pattern_behaves_as_described() {
        assert!(entries().len() >= 60);
        let wrong =
            entries().iter().map(|entry| (entry, observed(entry))).filter(|(entry, seen)| *seen != entry.behaviour);
        let wrong: Vec<String> = wrong.map(|(entry, seen)| format!("{}: {seen}", entry.name)).collect();
        assert!(wrong.is_empty(), "{wrong:#?}");
    }

    #[test]
    fn the_gates_follow_their_truth_tables() {
        let (west, east) = (-400, 200);
        for (name, erased_guns, side, flows) in [
            ("NOT gate", &[][..], west, false),
            ("NOT gate", &[(0, 3)], west, true),
            ("AND gate", &[], east, true),
            ("AND gate", &[(0, 33)], east, false),
            ("AND gate", &[(30, 3)], east, false),
            ("AND gate", &[(0, 33), (30, 3)], east, false),
        ] {
            let gate = crate::testing::pattern(&find(name).unwrap().cells);
            let cells = erased_guns
                .iter()
                .fold(gate, |cells, &(x, y)| cells.without(&Pattern::solid(&Rect::sized(Point::new(x, y), 36, 9))));
            assert_eq!(
                !after(&cells, 3000).cropped(&Rect::sized(Point::new(side, 0), 200, 600)).is_empty(),
                flows,
                "{name} without {erased_guns:?}"
            );
        }
    }

    #[test]
    fn every_extra_name_belongs_to_an_object_with_that_code() {
        for (code, name) in extra_names() {
            let identity =
                identify(&format::read(code.as_bytes(), &ReadOptions::default()).unwrap(), &Search::default());
            assert_eq!(identity.unwrap().name, Some(name), "{code}");
        }
        assert!(extra_names().count() > 200);
    }

    #[test]
    fn names_are_distinct() {
        assert!(entries().iter().all(|entry| std::ptr::eq(find(&entry.name.to_uppercase()).unwrap(), entry)));
    }
}
