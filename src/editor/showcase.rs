//! How each well-known rule is best started, from `assets/showcases.toml`.

use super::thumbnail::Thumbnail;
use crate::format::{self, Document, ReadOptions};
use crate::topology::Topology;
use crate::{Pattern, Point, Rect, Rule, Soup, library};
use std::sync::LazyLock;

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Showcase {
    /// The rule's canonical spelling.
    pub rule: String,
    /// A name in the library, or cells. Without a pattern, the showcase is a soup.
    pattern: Option<String>,
    /// The soup's density in percent, and its side if it does not fill the grid.
    density: Option<f64>,
    side: Option<u32>,
    /// The size of a cell on the screen, in points.
    pub(super) cell: f64,
    /// Generations a second, if the rule needs an unusual speed.
    pub(super) speed: Option<f64>,
    #[serde(default)]
    pub is_featured: bool,
}

pub(crate) fn showcases() -> &'static [Showcase] {
    #[derive(serde::Deserialize)]
    struct File {
        showcase: Vec<Showcase>,
    }
    static FILE: LazyLock<File> = LazyLock::new(|| {
        toml::from_str(include_str!("../../assets/showcases.toml")).expect("assets/showcases.toml is valid")
    });
    &FILE.showcase
}

fn square_at_the_origin(side: u32) -> Rect {
    Rect::sized(Point::new(-i64::from(side / 2), -i64::from(side / 2)), side, side)
}

impl Showcase {
    pub(super) fn of(rule: &Rule) -> Option<&'static Self> {
        let spelling = rule.text_without_grid();
        showcases().iter().find(|showcase| showcase.rule == spelling)
    }

    /// Returns the showcase's soup, if it is one that fills the whole grid.
    pub(super) fn soup_for_the_grid(&self, seed: u64) -> Option<Soup> {
        self.soup(seed).filter(|_| self.side.is_none())
    }

    fn soup(&self, seed: u64) -> Option<Soup> {
        self.density.map(|percent| Soup::new(percent / 100.0, seed))
    }

    /// Returns the cells, centred on the origin. A soup that would fill a grid is a square of `side` cells.
    pub(super) fn cells(&self, rule: &Rule, seed: u64, side: u32) -> Pattern {
        let Some(pattern) = &self.pattern else {
            let square = square_at_the_origin(self.side.unwrap_or(side));
            return self
                .soup(seed)
                .and_then(|soup| soup.with_states(rule.soup_states()).pattern(&square))
                .unwrap_or_default();
        };
        let options = ReadOptions { rule: Some(rule.on_the_plane()), ..ReadOptions::default() };
        // A rule file of the same name may lack the pattern's states.
        let document = match library::find(pattern) {
            Some(entry) => Some(entry.document()),
            None => format::read(format!("x = 0, y = 0\n{pattern}").as_bytes(), &options).ok(),
        };
        let Some(mut document) = document else { return Pattern::default() };
        document.centre();
        let cells = crate::simulation::converted(&document.pattern, &document.rule, &rule.on_the_plane());
        cells.translated(&rule.on_the_plane().move_to_blocks_of(rule))
    }

    pub(crate) fn thumbnail(&self) -> Option<Thumbnail> {
        const SEED: u64 = 4;
        let rule: Rule = self.rule.parse().ok()?;
        let side = if rule.reach() == 1 { 42 } else { 84 };
        let rule = rule.on(Topology::torus(side, side)).ok()?;
        Some(Thumbnail::new(Document::new(self.cells(&rule, SEED, side), rule)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Simulation;
    use crate::rule::{RuleSource, names::PRESETS};
    use crate::testing::rule;

    #[test]
    fn every_listed_rule_has_a_showcase_that_is_still_lively_after_a_while() {
        let presets = PRESETS.iter().map(|preset| preset.spelling);
        let mut dull = Vec::new();
        for spelling in presets.chain(RuleSource::BUILT_IN.iter().map(|(name, _)| *name)) {
            let rule = rule(spelling).on(Topology::torus(192, 192)).unwrap();
            let showcase =
                Showcase::of(&rule).unwrap_or_else(|| panic!("{} has no showcase", rule.text_without_grid()));
            let start = Document::new(showcase.cells(&rule, 1, 192), rule);
            let mut world = Simulation::new(&start, &Default::default()).unwrap();
            let [earlier, later] = [9, 1].map(|by| world.advance(by).and_then(|()| world.pattern()).unwrap());
            world.advance(100).unwrap();
            if earlier == later || world.population().unwrap() <= 4_u8.into() {
                dull.push(spelling);
            }
        }
        assert!(dull.is_empty(), "these have stopped or died: {dull:?}");
    }

    #[test]
    fn every_featured_rule_has_a_thumbnail_that_moves() {
        for showcase in showcases().iter().filter(|showcase| showcase.is_featured) {
            let mut thumbnail = showcase.thumbnail().unwrap();
            assert_ne!(thumbnail.next_picture().unwrap(), thumbnail.next_picture().unwrap(), "{}", showcase.rule);
        }
    }
}
