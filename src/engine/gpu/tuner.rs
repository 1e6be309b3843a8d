//! Chooses the kernel's shape by a short measurement on the adapter, and remembers the choice.

use super::shape::Shape;
use super::{GpuEngine, chunks::Plan, passes};
use crate::engine::reference::Reference;
use crate::engine::{Engine, Options, Result, SimulationError, Step};
use crate::gpu::{Gpu, lock};
use crate::topology::Topology;
use crate::{Progress, Rule, Soup, folders, format};
use num_bigint::BigUint;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, LazyLock, Mutex};
use std::time::{Duration, Instant};

/// Smaller grids are fast in any shape.
pub(super) const WORTHY_CELLS: u64 = 1 << 20;

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub(super) struct Choice {
    pub shape: Shape,
    /// Cell updates of Life a second.
    pub rate: f64,
    /// Whether it was measured beside a running world, which took a share of the adapter.
    pub is_rough: bool,
}

/// The file is only a cache: whatever cannot be read is measured again.
static CHOICES: LazyLock<Mutex<BTreeMap<String, Choice>>> = LazyLock::new(|| {
    let text = folders::kernel_cache().and_then(|path| std::fs::read_to_string(path).ok());
    Mutex::new(text.and_then(|text| toml::from_str(&text).ok()).unwrap_or_default())
});

fn candidates(gpu: &Gpu, rule: &Rule) -> Vec<Shape> {
    Shape::candidates(rule, gpu.is_software(), gpu.has_subgroups())
}

/// Rules that are offered the same shapes share a choice.
fn key(gpu: &Gpu, rule: &Rule) -> String {
    let (version, last) =
        (env!("CARGO_PKG_VERSION"), candidates(gpu, rule).pop().map(Shape::file_name).unwrap_or_default());
    format!("{version}; {}; {}; {} planes; {last}", gpu.describe(), gpu.info.driver_info, rule.planes())
}

pub(super) fn known(gpu: &Gpu, rule: &Rule) -> Option<Choice> {
    lock(&CHOICES).get(&key(gpu, rule)).copied().filter(|choice| candidates(gpu, rule).contains(&choice.shape))
}

/// Tunes on another thread, at most once for each kind of rule.
pub(super) fn tune_in_background(gpu: &Arc<Gpu>, rule: &Rule) {
    static STARTED: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    if lock(&STARTED).insert(key(gpu, rule)) {
        let (gpu, rule) = (gpu.clone(), rule.clone());
        std::thread::spawn(move || tune(&gpu, &rule, true).inspect_err(|error| log::warn!("tuning failed: {error}")));
    }
}

pub(super) fn tune(gpu: &Arc<Gpu>, rule: &Rule, is_rough: bool) -> Result<()> {
    let on_torus = |width, height| rule.on(Topology::torus(width, height)).map_err(SimulationError::Unsupported);
    let side = if gpu.is_software() { 4096 } else { 8192 };
    let (small, large) = (on_torus(397, 45)?, on_torus(side, side)?);
    let mut reference = Reference::new(&small, &Options::default())?;
    let expected = run(&mut reference, &small, true, 19).and_then(|_| reference.read(None))?;

    let mut best: Option<Choice> = None;
    for shape in candidates(gpu, rule) {
        let engine = |rule| GpuEngine::with_plan(rule, gpu.clone(), Plan::new(rule, gpu), Some(shape), false);
        let mut checked = engine(&small)?;
        if run(&mut checked, &small, true, 19).and_then(|_| checked.read(None))? != expected {
            log::warn!("this adapter gives wrong cells with {shape}");
            continue;
        }
        let mut timed = engine(&large)?;
        run(&mut timed, &large, true, 32)?;
        let (start, mut fastest) = (Instant::now(), Duration::MAX);
        while start.elapsed() < Duration::from_millis(100) {
            fastest = fastest.min(run(&mut timed, &large, false, 64)?);
        }
        let rate = 64.0 * large.topology().cell_count() as f64 * passes::relative_cost(rule) / fastest.as_secs_f64();
        log::info!("{shape}: {rate:.3e} cell updates a second");
        best = best.filter(|best| best.rate >= rate).or(Some(Choice { shape, rate, is_rough }));
    }
    let best = best
        .ok_or_else(|| SimulationError::Unsupported(format!("the adapter {} computes wrong cells", gpu.describe())))?;
    let mut choices = lock(&CHOICES);
    let kept = choices.entry(key(gpu, rule)).or_insert(best);
    if kept.is_rough || !is_rough || !candidates(gpu, rule).contains(&kept.shape) {
        *kept = best;
    }
    if let (Some(path), Ok(text)) = (folders::kernel_cache(), toml::to_string(&*choices)) {
        let saved = folders::create_parent(&path)
            .and_then(|()| format::write_atomically(&path, |file| file.write_all(text.as_bytes())));
        saved.unwrap_or_else(|error| log::warn!("cannot keep the choice of kernel: {error}"));
    }
    Ok(())
}

/// Advances from an even generation, and times that.
fn run(engine: &mut dyn Engine, rule: &Rule, fills: bool, generations: u32) -> Result<Duration> {
    if let Some(rect) = rule.topology().rect().filter(|_| fills) {
        engine.fill(Soup::new(0.5, 1), &rect)?;
    }
    let (start, mut done) = (Instant::now(), BigUint::ZERO);
    while done < generations.into() {
        done += engine.step(Step {
            at_most: &(generations - &done),
            odd: done.bit(0),
            smooth: false,
            cancel: &Progress::default(),
        })?;
    }
    engine.finish().map(|()| start.elapsed())
}
