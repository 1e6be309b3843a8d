//! `lifeloom render`

use super::output::cannot_write;
use super::run::begin;
use super::world::WorldSource;
use super::{Usage, console};
use crate::render::afterglow::Afterglow;
use crate::render::effects::Effects;
use crate::render::export::{self, CellSize, Export};
use crate::render::overlay::Extras;
use crate::render::theme::Theme;
use crate::{BigInt, text};
use anyhow::{Context, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub(super) struct Render {
    /// Generations to advance by before the first frame
    #[arg(short, long, value_name = "N", default_value = "0", allow_hyphen_values = true, value_parser = text::parse_count)]
    generations: BigInt,
    /// A .png or .gif file
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Pixels for a cell, or 1/2, 1/4, 1/8 and so on [default: what gives a handy size]
    #[arg(long, value_name = "PX")]
    cell_size: Option<CellSize>,
    /// The colours
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    theme: Theme,
    /// Let cells that die fade out, over any theme
    #[arg(long)]
    trails: bool,
    /// Add a soft glow around the cells, over any theme
    #[arg(long)]
    glow: bool,
    /// The frames of a GIF [default: 60]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    frames: Option<u32>,
    /// Generations between frames
    #[arg(long, value_name = "N", default_value = "1", value_parser = text::parse_positive)]
    every: BigInt,
    /// Frames a second
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..=50))]
    fps: u32,
    #[command(flatten)]
    source: WorldSource,
}

impl Render {
    pub(super) fn perform(self) -> Result<()> {
        let path = &self.output;
        let is_animated = export::is_animated(path).with_context(|| cannot_write(path))?;
        if !is_animated && self.frames.is_some_and(|frames| frames > 1) {
            return Err(Usage("--frames needs a .gif file").into());
        }
        crate::files::check_writable(path).with_context(|| cannot_write(path))?;
        let effects = Effects { trails: self.trails, glow: self.glow };
        let warm_up = export::warm_up(self.theme, effects);
        let lead_in = u32::try_from(self.generations.clone().min(warm_up.into())).unwrap_or(0);
        let export = Export {
            path: path.clone(),
            theme: self.theme,
            cell_size: self.cell_size,
            region: None,
            frames: self.frames.unwrap_or(60),
            every: self.every,
            rate: self.fps,
            lead_in,
            afterglow: Afterglow::default(),
            extras: Extras { effects, always_fits_contrast: self.trails || self.glow, ..Extras::default() },
            drift: (0, 0),
        };
        let start = self.source.start()?;
        if let Some(grid) = start.rule.topology().rect() {
            export.size_for(&grid, start.rule.look().lattice).context("cannot use this --cell-size")?;
        }
        let mut world = begin(&start, &self.source)?;
        let progress = console::catch_interrupts();
        console::with_bar("running", progress, || world.advance_with(&self.generations - lead_in, progress))?;
        let (width, height) = console::with_bar("drawing", progress, || export.write(&mut world, progress))
            .with_context(|| cannot_write(path))?;
        console::say(format_args!("wrote {}, {width} by {height} pixels", path.display()));
        Ok(())
    }
}
