//! Remembers the clusters of cells in settled soups, so that each is split into objects and named only once.
//!
//! A cluster is looked up by its traces. A [`Trace`] holds the states of one cell in eight consecutive generations.

use crate::analysis::objects::{self, Object};
use crate::engine::Trace;
use crate::format::Document;
use crate::geometry::Area;
use crate::pattern::Cell;
use crate::{Pattern, Progress, Rule};
use hashbrown::HashMap;
use std::sync::Arc;

/// The catalogue forgets all clusters when they hold this many traces, which take 24 bytes each.
const MAX_TRACES: usize = 1 << 20;

/// A kind of object.
pub(crate) struct Species {
    pub apgcode: String,
    pub name: Option<&'static str>,
    /// An example that was found. A haul that was read from a file has no examples.
    pub object: Option<Object>,
}

/// A group of cells that evolves on its own exactly as it did in the soup.
pub(super) struct Cluster {
    /// The index in the catalogue of each object's species.
    pub objects: Vec<usize>,
    pub envelope: Area,
    /// How far the cluster moved in the `window` generations for which it was traced.
    pub displacement: (i64, i64),
    pub window: u64,
    pub sightings: u64,
}

pub(super) struct Catalogue {
    rule: Rule,
    pub species: Vec<Arc<Species>>,
    indices: HashMap<String, usize>,
    /// The key is the traces, relative to the first cell. The value is `None` if the cells depend on their neighbours.
    pub clusters: HashMap<Box<[Trace]>, Option<Cluster>>,
    traces: usize,
}

/// Returns the live cells of one generation, in the order of the traces.
pub(super) fn phase(traces: &[Trace], generation: u64) -> Vec<Cell> {
    let cells = traces.iter().filter(|trace| u64::from(trace.stride) == generation / 8);
    let cells = cells.map(|trace| (trace.x.into(), trace.y.into(), (trace.states >> (generation % 8 * 8)) as u8));
    cells.filter(|cell| cell.2 != 0).collect()
}

impl Catalogue {
    pub(super) fn new(rule: &Rule) -> Self {
        Self { rule: rule.clone(), species: Vec::new(), indices: HashMap::new(), clusters: HashMap::new(), traces: 0 }
    }

    pub(super) fn index_of(&mut self, object: Object) -> usize {
        let apgcode = object.code(&self.rule);
        *self.indices.entry(apgcode.clone()).or_insert_with(|| {
            let name = crate::library::name_of(&apgcode, &self.rule);
            self.species.push(Arc::new(Species { apgcode, name, object: Some(object) }));
            self.species.len() - 1
        })
    }

    /// Calls `read` with the cluster that has these traces in generations 0 to `window`. Returns `None` if the cells do
    /// not repeat in that time, or depend on their neighbours.
    ///
    /// The window need not be part of the key, because a cluster that repeats has live cells in its last generation.
    pub(super) fn with_cluster<T>(
        &mut self,
        traces: &[Trace],
        window: u64,
        progress: &Progress,
        read: impl FnOnce(&Cluster) -> T,
    ) -> Option<T> {
        let cluster = match self.clusters.get_mut(traces) {
            Some(known) => known,
            None => {
                let first = phase(traces, 0);
                let last = phase(traces, window);
                if first.is_empty() {
                    return None;
                }
                let displacement = objects::displacement(&first, &last)?;
                let cluster = self.identify(traces, window, displacement, progress);
                self.traces += traces.len();
                if self.traces > MAX_TRACES {
                    self.clusters = HashMap::new();
                    self.traces = 0;
                }
                self.clusters.entry(traces.into()).or_insert(cluster)
            }
        };
        let cluster = cluster.as_mut().filter(|cluster| cluster.window == window)?;
        cluster.sightings += 1;
        Some(read(cluster))
    }

    /// Runs the cells on their own, and splits them into objects if they evolve as the traces say.
    fn identify(
        &mut self,
        traces: &[Trace],
        window: u64,
        displacement: (i64, i64),
        progress: &Progress,
    ) -> Option<Cluster> {
        let cells = |generation: u64| Pattern::from_cells(phase(traces, generation));
        let alone = objects::separate(&Document::new(cells(0), self.rule.clone()), window, progress).ok()?;
        if alone.unresolved > 0 || (0..=window).any(|generation| alone.at(generation as i64) != cells(generation)) {
            return None;
        }
        let positions = traces.iter().map(|trace| Area::sized(trace.x.into(), trace.y.into(), 1, 1));
        let envelope = positions.fold(Area::NOTHING, Area::union);
        let objects = alone.objects.into_iter().map(|object| self.index_of(object)).collect();
        Some(Cluster { objects, envelope, displacement, window, sightings: 0 })
    }
}
