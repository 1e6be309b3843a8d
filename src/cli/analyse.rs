//! The `lifeloom identify` and `lifeloom census` commands.

use super::console;
use super::run::begin;
use super::world::WorldSource;
use crate::analysis::{self, Search};
use crate::format::Document;
use crate::{BigInt, text};
use anyhow::Result;

#[derive(clap::Args)]
pub(super) struct Analyse {
    /// Report as JSON
    #[arg(long)]
    json: bool,
    /// Limit the work, measured as live cells times generations, such as 1e11 [default: 5e8, more for a large census]
    #[arg(long, value_name = "N", value_parser = text::parse_positive)]
    effort: Option<BigInt>,
    #[command(flatten)]
    source: WorldSource,
}

impl Analyse {
    /// Without `--effort`, `scales_effort` allows more work for a larger pattern.
    fn prepare(&self, scales_effort: bool) -> Result<(Document, Search)> {
        let world = begin(&self.source.start()?, &self.source)?;
        let rule = world.rule().clone();
        let generation = world.generation().clone();
        let document = Document { generation, ..Document::new(world.into_pattern()?, rule) };
        let mut search = Search::for_soup(&document, &self.source.world.options(), console::catch_interrupts());
        search.effort = match &self.effort {
            Some(effort) => effort.try_into().unwrap_or(u64::MAX),
            None if scales_effort => search.effort,
            None => Search::default().effort,
        };
        Ok((document, search))
    }

    pub(super) fn identify(self) -> Result<()> {
        let (document, search) = self.prepare(false)?;
        let identity = console::with_bar("searching", &search.progress, || analysis::identify(&document, &search))?;
        if self.json {
            return console::print(identity.as_json());
        }
        console::print(identity.name.map_or(identity.to_string(), |name| format!("{name}: {identity}")))?;
        if let Some(code) = &identity.apgcode {
            console::print(format_args!("apgcode {code}"))?;
        }
        for (label, value) in identity.details() {
            console::print(format_args!("{label} {value}"))?;
        }
        Ok(())
    }

    pub(super) fn census(self) -> Result<()> {
        let (document, search) = self.prepare(true)?;
        let census = console::with_bar("searching", &search.progress, || analysis::census(&document, &search))?;
        if census.lifespan.is_none() || census.unresolved > 0 {
            console::warn(census.summary());
        }
        if self.json {
            return console::print(census.as_json());
        }
        if census.lifespan.is_some() && census.unresolved == 0 {
            console::print(census.summary())?;
        }
        let width = census.objects.iter().filter_map(|tally| tally.name).map(str::len).max().unwrap_or(0);
        for object in &census.objects {
            let count = text::grouped(object.count);
            let name = object.name.unwrap_or("");
            console::print(format_args!("{count:>7}  {name:width$}  {}", object.apgcode))?;
        }
        Ok(())
    }
}
