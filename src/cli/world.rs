//! The options that describe the starting world, and the code that builds it from them.

use super::console;
use super::error::Usage;
use super::machine::Machine;
use crate::files::FileStamp;
use crate::format::{self, Document, FormatError, ReadOptions, apgcode, hashsoup};
use crate::rule::RuleSource;
use crate::simulation::{Seed, Start};
use crate::topology::{Boundary, MAX_SIDE, Topology};
use crate::{EngineKind, Options, Rule, Soup, folders, golly, library, text};
use anyhow::{Context, Result, anyhow, bail};
use std::io;
use std::path::{Path, PathBuf};

/// The size of the soup that is shown when the user names no pattern and no size.
const OPENING_SIZE: (u32, u32) = (1024, 1024);

#[derive(clap::Args)]
#[command(next_help_heading = "World")]
pub(super) struct WorldArguments {
    /// The rule in any spelling or by name, with or without a grid such as :T640,480; it replaces the file's
    #[arg(long)]
    rule: Option<String>,
    /// Another folder to search for .rule files; it can be given several times
    #[arg(long, value_name = "FOLDER", value_parser = parse_folder)]
    rules: Vec<PathBuf>,
    /// A bounded grid, which wraps unless --boundary says otherwise
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<(u32, u32)>,
    /// What lies beyond the edges
    #[arg(long, ignore_case = true)]
    boundary: Option<Boundary>,
    /// Fill the grid at random, with this percentage of live cells
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    soup: Option<f64>,
    /// The soup's random seed; a seed gives the same cells on every engine and in every release [default: 1]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    #[command(flatten)]
    pub machine: Machine,
}

#[derive(clap::Args)]
pub(super) struct WorldSource {
    /// A file, - for standard input, a name from the built-in library, an apgcode, or hashsoup/SYMMETRY/ID
    #[arg(conflicts_with = "soup")]
    pub pattern: Option<PathBuf>,
    /// Choose one of several patterns in a zip archive or a text file, by its number or its name
    #[arg(long, value_name = "PATTERN", requires = "pattern")]
    pub pick: Option<String>,
    #[command(flatten)]
    pub world: WorldArguments,
}

pub(super) fn parse_size(typed: &str) -> Result<(u32, u32), String> {
    let side =
        |side: &str| side.trim().replace([',', '_'], "").parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let (width, height) = typed.split_once(['x', 'X', '×']).unwrap_or((typed, typed));
    side(width).zip(side(height)).ok_or_else(|| format!("write it like 640x480, with sides from 1 to {MAX_SIDE}"))
}

fn parse_folder(typed: &str) -> Result<PathBuf, String> {
    Some(PathBuf::from(typed)).filter(|folder| folder.is_dir()).ok_or_else(|| "there is no such folder".into())
}

fn parse_percent(typed: &str) -> Result<f64, String> {
    let percent = typed.trim().trim_end_matches('%').parse().ok().filter(|percent| (0.0..=100.0).contains(percent));
    percent.ok_or_else(|| "give a number from 0 to 100".into())
}

impl WorldArguments {
    pub(super) fn options(&self) -> Options {
        self.machine.options()
    }

    pub(super) fn rule(&self) -> Result<Option<Rule>> {
        Ok(self.rule.as_deref().map(|typed| Rule::find(typed, &self.rule_source())).transpose()?)
    }

    pub(super) fn rule_source(&self) -> RuleSource {
        RuleSource::new(self.rules.iter().cloned().chain(folders::rules()).collect(), golly::folders("Rules").next())
            .with_memory_limit(self.options().memory_limit)
    }

    fn empty_document(&self, rule: Rule) -> Document {
        let warnings = self.rule.as_deref().map(|typed| rule.warnings(typed)).unwrap_or_default();
        Document { warnings, ..Document::new(Default::default(), rule) }
    }

    pub(super) fn soup(&self, default_percent: f64, default_seed: u64) -> Soup {
        Soup::new(self.soup.unwrap_or(default_percent) / 100.0, self.seed.unwrap_or(default_seed))
    }

    /// Returns the size given by `--size`, or else by the rule's own grid.
    pub(super) fn size(&self, rule: &Rule) -> Option<(u32, u32)> {
        let grid = rule.topology();
        self.size.or(grid.is_bounded().then_some((grid.width, grid.height)))
    }

    /// Returns the rule on the grid that the options ask for. `fallback` is the size to use if none is given.
    pub(super) fn regridded(&self, rule: &Rule, fallback: Option<(u32, u32)>) -> Result<Rule> {
        let own = rule.topology();
        let size = self.size.or((!own.is_plane()).then_some((own.width, own.height))).or(fallback);
        let grid = match (self.boundary, size) {
            (Some(Boundary::Infinite), _) => Ok(Topology::PLANE),
            (None, _) if self.size.is_none() && (!own.is_plane() || fallback.is_none()) => Ok(own),
            (boundary, Some((width, height))) => {
                Topology::with_boundary(boundary.unwrap_or(Boundary::Wrap), width, height)
            }
            (_, None) => return Err(Usage("this --boundary needs a --size").into()),
        };
        grid.and_then(|grid| rule.on(grid)).map_err(|cause| anyhow!("cannot use this grid: {cause}"))
    }
}

impl WorldSource {
    pub(super) fn file(&self) -> Option<&PathBuf> {
        self.pattern.as_ref().filter(|path| path.is_file())
    }

    /// Builds the starting world for a command that shows nothing. It needs a pattern or a size.
    pub(super) fn start(&self) -> Result<Start> {
        let world = &self.world;
        if let Some(pattern) = &self.pattern {
            return self.open(pattern);
        }
        let rule = world.rule()?.unwrap_or_default();
        match (world.size(&rule), world.soup.is_some() || world.seed.is_some()) {
            (Some(size), true) => self.soup(&rule, size, world.soup(50.0, 1)),
            (Some(_), false) => Ok(world.empty_document(world.regridded(&rule, None)?).into()),
            (None, true) => Err(Usage("a soup needs a --size").into()),
            (None, false) => Err(Usage("name a pattern, or ask for a soup with --size and --soup").into()),
        }
    }

    /// Like [`Self::start`], but gives an empty plane if there is no pattern and no size.
    pub(super) fn start_or_blank(&self) -> Result<Start> {
        let WorldArguments { size, soup, seed, .. } = self.world;
        if self.pattern.is_some() || size.is_some() || soup.is_some() || seed.is_some() {
            return self.start();
        }
        let rule = self.world.regridded(&self.world.rule()?.unwrap_or_default(), None)?;
        Ok(self.world.empty_document(rule).into())
    }

    /// Builds the starting world for the window or `--watch`. Without a pattern, it is a new soup.
    pub(super) fn start_to_watch(&self) -> Result<Start> {
        self.pattern.as_ref().map_or_else(|| self.fresh_soup(), |pattern| self.open(pattern))
    }

    pub(super) fn fresh_soup(&self) -> Result<Start> {
        let rule = self.world.rule()?.unwrap_or_default();
        let seed = if self.world.soup.is_some() { 1 } else { Soup::fresh_seed() };
        self.soup(&rule, self.world.size(&rule).unwrap_or(OPENING_SIZE), self.world.soup(35.0, seed))
    }

    /// Whether [`Self::start_to_watch`] gives a soup of the default size.
    pub(super) fn is_opening(&self) -> bool {
        self.pattern.is_none()
            && self.world.rule().is_ok_and(|rule| self.world.size(&rule.unwrap_or_default()).is_none())
    }

    fn soup(&self, rule: &Rule, size: (u32, u32), soup: Soup) -> Result<Start> {
        // HashLife runs only on the plane, so for it the size applies to the soup and not to the grid.
        let is_plane = self.world.options().engine == Some(EngineKind::HashLife) && self.world.size.is_none();
        let rule = self.world.regridded(rule, if is_plane { None } else { Some(size) })?;
        let rect = Topology::torus(size.0, size.1).rect().context("a soup needs a size")?;
        Ok(Start { seed: Seed::Soup(soup, rect), ..self.world.empty_document(rule).into() })
    }

    pub(super) fn open(&self, pattern: &Path) -> Result<Start> {
        let memory_limit = self.world.options().memory_limit;
        let rule_name = self.world.rule.clone();
        let rules = self.world.rule_source();
        let pick = self.pick.clone();
        if !rule_name.as_deref().is_some_and(Rule::may_need_file) {
            // An invalid --rule is reported here, so that the message does not blame the pattern file.
            self.world.rule()?;
        }
        let options =
            ReadOptions { rule_name, rules, pick, memory_limit, keep_outside_cells: true, ..ReadOptions::default() };
        // The stamp is taken before reading, so that a change made during the reading is noticed later.
        let stamp = FileStamp::of(pattern);
        let (mut document, path) = read(pattern, &options)?;
        let rule = self.world.regridded(&document.rule, None)?;
        if rule != document.rule && !rule.topology().is_plane() {
            document.centre();
        }
        document.change_grid(rule);
        document.clip_to_grid();
        Ok(Start::of_file(document, path.map(|path| (path, stamp))))
    }
}

/// The error for an archive that holds several patterns when `--pick` is not given.
#[derive(Debug, thiserror::Error)]
#[error("{file} holds {} patterns; choose one with --pick:{}", names.len(), numbered(names))]
pub(super) struct PickNeeded {
    file: String,
    names: Vec<String>,
}

fn numbered(names: &[String]) -> String {
    (1..).zip(names).map(|(number, name)| format!("\n{number:4}  {name}")).collect()
}

/// Returns the document, and the path of its file if it came from one.
pub(super) fn read(pattern: &Path, options: &ReadOptions) -> Result<(Document, Option<PathBuf>)> {
    let name = pattern.to_string_lossy();
    if name == "-" {
        return Ok((format::read(io::stdin().lock(), options).context("cannot read standard input")?, None));
    }
    if !pattern.is_file() {
        if let Some(entry) = library::find(&name) {
            let mut document = entry.document();
            if let Some(typed) = &options.rule_name {
                document.rule = Rule::find(typed, &options.rules)?;
                document.warnings.extend(document.rule.warnings(typed));
            }
            return Ok((document, None));
        }
        if apgcode::in_name_or_link(name.as_bytes()).or(hashsoup::body(name.as_bytes())).is_some() {
            return Ok((
                format::read(name.as_bytes(), options)
                    .with_context(|| format!("cannot read {}", text::quoted(&name)))?,
                None,
            ));
        }
        if !pattern.try_exists().unwrap_or(true) && !name.contains(['.', '/', '\\']) {
            bail!(
                "{} is not a file, a command, an apgcode or a built-in pattern; `lifeloom library` lists the patterns",
                text::quoted(&name)
            );
        }
    }
    let mut document = console::with_bar("reading", &options.progress, || format::open(pattern, options));
    match &mut document {
        Err(FormatError::Several { names }) => {
            return Err(PickNeeded { file: text::printable(&name), names: std::mem::take(names) }.into());
        }
        Ok(document) if document.choices.len() > 1 && options.pick.is_none() => {
            document.warnings.push("use --pick to read another pattern, by its number or its name".into());
        }
        _ => {}
    }
    Ok((
        document.with_context(|| format!("cannot open {}", text::printable(&name)))?,
        pattern.is_file().then(|| pattern.into()),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn grid_sizes_are_parsed_in_any_spelling() {
        assert_eq!(
            ["640x480", "640 X 480", "1,024×2", "64"].map(parse_size),
            [(640, 480), (640, 480), (1024, 2), (64, 64)].map(Ok)
        );
        assert!(["0x5", "x", "-1x4", "3x4x5"].iter().all(|wrong| parse_size(wrong).is_err()));
    }
}
