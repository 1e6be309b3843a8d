//! Remembers the fastest shape for each adapter, kind of rule and size of grid, in memory and in a file.

use super::chunks::ChunkPlan;
use super::passes::relative_cost;
use super::shape::{AdapterProfile, Shape};
use crate::Rule;
use crate::gpu::Gpu;
use crate::sync::lock;
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;

/// Grids of at least this size fit in no GPU's cache, so they all share one choice.
const UNCACHED_CELLS: u64 = 1 << 30;
const MAX_FILE_BYTES: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub(super) struct ShapeChoice {
    pub shape: Shape,
    /// The speed, as the equivalent number of cell updates per second under Life.
    pub rate: f64,
}

#[derive(Clone, serde::Serialize, serde::Deserialize)]
struct SavedChoice {
    shape: String,
    rate: f64,
}

type SavedChoices = BTreeMap<String, SavedChoice>;

static SAVED_CHOICES: Mutex<SavedChoices> = Mutex::new(SavedChoices::new());

fn file(gpu: &Gpu) -> Option<PathBuf> {
    Some(gpu.setup.cache_folder.as_ref()?.join("kernels.toml"))
}

/// The file is only a cache, so anything that cannot be read from it is simply measured again.
fn read_file(gpu: &Gpu) -> Option<SavedChoices> {
    let path =
        file(gpu).filter(|path| path.metadata().is_ok_and(|file| file.is_file() && file.len() < MAX_FILE_BYTES))?;
    toml::from_str(&std::fs::read_to_string(path).ok()?).ok()
}

pub(super) fn candidates(gpu: &Gpu, rule: &Rule) -> Vec<Shape> {
    Shape::candidates(rule, &AdapterProfile::of(gpu), ChunkPlan::new(rule, gpu))
}

/// Rules of about the same cost share a choice, on grids whose sides are within a factor of two.
fn key(gpu: &Gpu, rule: &Rule) -> String {
    let side = 1_u64 << (rule.topology().cell_count().min(UNCACHED_CELLS).ilog2() / 2);
    let version = env!("CARGO_PKG_VERSION");
    let adapter = gpu.describe();
    let driver = &gpu.info.driver_info;
    let planes = rule.planes();
    let cost = relative_cost(rule).log2().round();
    let shapes = candidates(gpu, rule);
    format!(
        "{version}; {adapter}; {driver}; side {side}; {planes} planes; cost 2^{cost}; {} shapes from {}",
        shapes.len(),
        shapes[0].name()
    )
}

pub(super) fn recorded(gpu: &Gpu, rule: &Rule) -> Option<ShapeChoice> {
    let key = key(gpu, rule);
    let known = lock(&SAVED_CHOICES).get(&key).cloned();
    let record = known.or_else(|| read_file(gpu)?.remove(&key)).filter(|record| record.rate.is_finite())?;
    let shape = candidates(gpu, rule).into_iter().find(|shape| shape.name() == record.shape)?;
    Some(ShapeChoice { shape, rate: record.rate })
}

pub(super) fn record(gpu: &Gpu, rule: &Rule, choice: ShapeChoice) {
    let key = key(gpu, rule);
    let record = SavedChoice { shape: choice.shape.name(), rate: choice.rate };
    lock(&SAVED_CHOICES).insert(key.clone(), record.clone());
    let mut records = read_file(gpu).unwrap_or_default();
    records.insert(key, record);
    if let (Some(path), Ok(text)) = (file(gpu), toml::to_string(&records)) {
        let saved = crate::files::create_parent(&path)
            .and_then(|()| crate::files::write_atomically(&path, |file| file.write_all(text.as_bytes())));
        if let Err(error) = saved {
            log::warn!("cannot save the choice of kernel: {error}");
        }
    }
}
