//! Compares a kernel with the reference engine on the actual device, before any of its results are used.

use super::chunks::ChunkPlan;
use super::grid::GpuGrid;
use super::shape::{AdapterProfile, Exchange, Shape};
use super::{shaders, shape_cache};
use crate::engine::cpu::{CpuResources, Dense};
use crate::engine::error::EngineResult;
use crate::engine::interface::{Engine, advance};
use crate::engine::options::Options;
use crate::engine::reference::Reference;
use crate::gpu::{Gpu, GpuError};
use crate::pattern::raster::View;
use crate::topology::{Edges, Topology};
use crate::{Pattern, Rect, Rule, Soup};
use std::sync::Arc;

/// If the reference would read more neighbours than this, it would delay the start, so the `cpu` engine is used
/// instead.
const MAX_REFERENCE_WORK: u64 = 20_000_000;

/// Returns the edges to check a rule with. They are the rule's own, changed where necessary to suit a grid of any size.
fn edges(rule: &Rule) -> Edges {
    match rule.topology().edges {
        Edges::Sphere => Edges::Cross,
        Edges::Torus { .. } => Topology::torus(1, 1).edges,
        Edges::Klein { flips_x, .. } => Edges::Klein { flips_x, shifted: false },
        edges => edges,
    }
}

fn kernel_name(rule: &Rule, shape: Shape, options: &Options) -> String {
    format!("{} {:?} {} {}", rule.fingerprint(), edges(rule), shape.name(), options.is_interactive)
}

/// Returns the shapes to start with, best first.
fn first_shapes(gpu: &Gpu, rule: &Rule) -> Vec<Shape> {
    let candidates = Shape::candidates(rule, &AdapterProfile::of(gpu), ChunkPlan::new(rule, gpu));
    // A driver that gets one way of exchanging rows wrong may get the other right.
    let other = candidates.iter().find(|shape| shape.exchange != candidates[0].exchange);
    let recorded = shape_cache::recorded(gpu, rule).map(|choice| choice.shape);
    recorded.into_iter().chain([candidates[0]]).chain(other.copied()).collect()
}

/// Returns the best shape that is already verified, and so can be used without waiting for the compiler.
pub(super) fn verified_shape(gpu: &Gpu, rule: &Rule, options: &Options) -> Option<Shape> {
    let mut shapes = first_shapes(gpu, rule).into_iter().chain(Shape::all(rule, &AdapterProfile::of(gpu)));
    shapes.find(|&shape| gpu.verdict(&kernel_name(rule, shape, options)) == Some(true))
}

pub(super) fn verify_first_shape(gpu: &Arc<Gpu>, rule: &Rule, options: &Options) -> EngineResult<Shape> {
    let mut refusal = gpu.cannot_compile();
    for shape in first_shapes(gpu, rule) {
        if is_right(gpu, rule, shape, options)? {
            return Ok(shape);
        }
        if gpu.verdict(&kernel_name(rule, shape, options)).is_some() {
            refusal = gpu.computes_wrongly();
        }
    }
    Err(refusal.into())
}

/// Compiles a kernel and all its helper shaders, and returns whether that worked.
fn compiles(gpu: &Gpu, rule: &Rule, shape: Shape, options: &Options) -> Result<bool, GpuError> {
    let name = kernel_name(rule, shape, options);
    if options.gpu.is_suspect(&name) {
        return Ok(false);
    }
    gpu.check()?;
    match gpu.compile_all(&[vec![shape.shader(rule)], shaders::helpers(options.is_interactive)].concat()) {
        Ok(()) => Ok(true),
        Err(GpuError::NotCompiled(_)) => Ok(false),
        Err(error) => {
            // wgpu closes the device if a Vulkan driver's compiler returns an error code.
            options.gpu.suspect(name);
            Err(error)
        }
    }
}

/// Returns whether a kernel and all its helper shaders compile and give the right cells. Each device remembers the
/// answer.
pub(super) fn is_right(gpu: &Arc<Gpu>, rule: &Rule, shape: Shape, options: &Options) -> EngineResult<bool> {
    let name = kernel_name(rule, shape, options);
    if let Some(verdict) = gpu.verdict(&name) {
        return Ok(verdict);
    }
    if !compiles(gpu, rule, shape, options)? {
        return Ok(false);
    }
    // One grid crosses the boundary between texels, and the other crosses the boundary between tiles.
    let thin = 11.max(2 * rule.reach() as u32);
    let tall = shape.band_rows(&AdapterProfile::of(gpu)) as u32 + 9;
    let mut verdict = true;
    for (width, height) in [(thin + 140, thin), (thin, tall)] {
        // A rule that varies in space needs even sides to wrap.
        let multiple = if rule.period().varies_in_space() { 2 } else { 1 };
        let [width, height] = [width, height].map(|side| side.next_multiple_of(multiple));
        let sample = rule.on_unchecked(Topology { width, height, edges: edges(rule) });
        verdict = verdict && agrees(gpu, &sample, shape, options)?;
    }
    if !verdict {
        log::warn!("{} gives wrong cells under {rule} with {shape}", gpu.describe());
    }
    gpu.record_verdict(name, verdict);
    Ok(verdict)
}

/// Returns test cells that use every plane. They lie in stripes from sparse to dense, so that even a rule with narrow
/// birth and survival ranges is active somewhere.
fn sample_cells(rule: &Rule, rect: &Rect) -> Pattern {
    const STRIPES: u32 = 8;
    let soup = |density, seed: u32, rect: &Rect| Soup::new(density, seed.into()).pattern(rect).unwrap_or_default();
    let mut cells = Pattern::default();
    for stripe in 0..STRIPES {
        let mut part = rect.clone();
        if rect.width() > rect.height() {
            part.min.x += rect.width() * stripe / STRIPES;
        } else {
            part.min.y += rect.height() * stripe / STRIPES;
        }
        let density = 0.15 + 0.6 * f64::from(stripe) / f64::from(STRIPES);
        cells = cells.without(&Pattern::solid(&part)).overlaid(&soup(density, stripe, &part));
    }
    let states = (2..rule.states().min(32)).chain([rule.states() - 1]);
    states.fold(cells, |cells, state| cells.overlaid(&soup(0.01, state.into(), rect).map_states(|_| state as u8)))
}

fn agrees(gpu: &Arc<Gpu>, rule: &Rule, shape: Shape, options: &Options) -> EngineResult<bool> {
    // Compare at the start, after a partial pass, and after a whole pass that starts in the next phase.
    let stages = if shape.exchange == Exchange::Loads { vec![0, 1] } else { vec![0, 1, shape.generations.into()] };
    let work = rule.topology().cell_count() * rule.definition_work() * stages.iter().sum::<u64>();
    let unlimited = Options { memory_limit: u64::MAX, ..options.clone() };
    let mut oracle: Box<dyn Engine> = if work <= MAX_REFERENCE_WORK {
        Box::new(Reference::new(rule, &unlimited)?)
    } else {
        Box::new(Dense::new(rule, CpuResources::new(&unlimited))?)
    };
    let mut grid = GpuGrid::with_shape(rule, options, gpu.clone(), ChunkPlan::new(rule, gpu), shape)?;

    let rect = grid.rect();
    let soup = Soup::new(0.4, 1);
    oracle.fill(soup, &rect)?;
    grid.fill(soup, &rect)?;
    let change = oracle.read(None)?.toggled(&sample_cells(rule, &rect));
    oracle.toggle(&change)?;
    grid.toggle(&change)?;
    let mut generation = 0;
    for generations in stages {
        advance(&mut *oracle, rule.period(), generation, generations)?;
        advance(&mut grid, rule.period(), generation, generations)?;
        generation += generations;
        if grid.read(None)? != oracle.read(None)? || grid.survey()? != oracle.survey()? {
            return Ok(false);
        }
    }
    if !options.is_interactive {
        return Ok(true);
    }
    let view = View { origin: rect.min, shift: 0, width: 150, height: 11 };
    Ok(grid.rasterise(&view)?.into_memory()? == oracle.rasterise(&view)?.into_memory()?)
}
