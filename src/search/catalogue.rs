//! Remembers the pieces of settled soups, so that each is taken apart and named only once.

use crate::analysis::objects::{self, Object};
use crate::engine::Trace;
use crate::format::Document;
use crate::geometry::Area;
use crate::pattern::Cell;
use crate::{Pattern, Progress, Rule};
use hashbrown::HashMap;
use std::sync::Arc;

/// It forgets them all when they have this many traces, which take 24 bytes each.
const MOST_TRACES: usize = 1 << 20;

/// A kind of object.
pub(crate) struct Species {
    pub apgcode: String,
    pub name: Option<&'static str>,
    /// One that was found. A file keeps none.
    pub object: Option<Object>,
}

/// Cells that behave alone as they did among others.
pub(super) struct Piece {
    /// Indices of species.
    pub objects: Vec<usize>,
    pub envelope: Area,
    /// In the generations for which it was traced.
    pub displacement: (i64, i64),
    pub window: u64,
    pub sightings: u64,
}

pub(super) struct Catalogue {
    rule: Rule,
    pub species: Vec<Arc<Species>>,
    indices: HashMap<String, usize>,
    /// By their traces, from the first cell. `None` for those that need their neighbours.
    pub pieces: HashMap<Box<[Trace]>, Option<Piece>>,
    traces: usize,
}

/// The cells in one generation, by rows.
pub(super) fn phase(traces: &[Trace], generation: u64) -> Vec<Cell> {
    let cells = traces.iter().filter(|trace| u64::from(trace.stride) == generation / 8);
    let cells = cells.map(|trace| (trace.x.into(), trace.y.into(), (trace.states >> (generation % 8 * 8)) as u8));
    cells.filter(|cell| cell.2 != 0).collect()
}

impl Catalogue {
    pub(super) fn new(rule: &Rule) -> Self {
        Self { rule: rule.clone(), species: Vec::new(), indices: HashMap::new(), pieces: HashMap::new(), traces: 0 }
    }

    pub(super) fn index_of(&mut self, object: Object) -> usize {
        let apgcode = object.code(&self.rule);
        *self.indices.entry(apgcode.clone()).or_insert_with(|| {
            let name = crate::library::name_of(&apgcode, &self.rule);
            self.species.push(Arc::new(Species { apgcode, name, object: Some(object) }));
            self.species.len() - 1
        })
    }

    /// For the traces of generations 0 to `window`. A piece that repeats has its last generation among them, so
    /// they tell the window too.
    pub(super) fn with_piece<T>(
        &mut self,
        traces: &[Trace],
        window: u64,
        progress: &Progress,
        read: impl FnOnce(&Piece) -> T,
    ) -> Option<T> {
        let piece = match self.pieces.get_mut(traces) {
            Some(known) => known,
            None => {
                let (first, last) = (phase(traces, 0), phase(traces, window));
                let displacement = objects::displacement(&first, &last).filter(|_| !first.is_empty())?;
                let piece = self.study(traces, window, displacement, progress);
                self.traces += traces.len();
                if self.traces > MOST_TRACES {
                    (self.pieces, self.traces) = Default::default();
                }
                self.pieces.entry(traces.into()).or_insert(piece)
            }
        };
        let piece = piece.as_mut().filter(|piece| piece.window == window)?;
        piece.sightings += 1;
        Some(read(piece))
    }

    fn study(&mut self, traces: &[Trace], window: u64, displacement: (i64, i64), progress: &Progress) -> Option<Piece> {
        let cells = |generation: u64| Pattern::from_cells(phase(traces, generation));
        let alone = objects::separate(&Document::new(cells(0), self.rule.clone()), window, progress).ok()?;
        if alone.unresolved > 0 || (0..=window).any(|generation| alone.at(generation as i64) != cells(generation)) {
            return None;
        }
        let places = traces.iter().map(|trace| Area::sized(trace.x.into(), trace.y.into(), 1, 1));
        let envelope = places.fold(Area::NOTHING, Area::union);
        let objects = alone.objects.into_iter().map(|object| self.index_of(object)).collect();
        Some(Piece { objects, envelope, displacement, window, sightings: 0 })
    }
}
