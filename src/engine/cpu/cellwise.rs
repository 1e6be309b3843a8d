//! Runs a rule table on the plane one cell at a time. That is fastest while few cells change, as with a turmite.
//!
//! [`Cellwise`] keeps a byte for each cell of each patch, and for a border of one cell around the patch. It updates the
//! patches after every run, so it can be dropped at any time.

use super::patches::{self, Id, Patches, RIM, SIDE};
use crate::engine::interface::Step;
use crate::geometry::set_bits;
use crate::rule::diagram::Diagram;

/// The number of bytes in a row. A cell's column here equals its bit number in a row of its patch.
const STRIDE: usize = 64;
const PATCH_CELLS: usize = STRIDE * (SIDE as usize + 2);
const COLUMNS: std::ops::Range<usize> = RIM as usize..(RIM + SIDE) as usize;
const ROWS: std::ops::Range<usize> = 1..SIDE as usize + 1;
/// Unpacking more patches than this would take too long for one step.
const MAX_PATCHES: usize = 4096;
/// If each changing patch has more cells than this to compute, it is cheaper to compute whole patches.
const BUSY_CELLS: usize = 160;
/// Compiling the rule for whole patches costs about as much as computing this many cells.
const COMPILING_CELLS: u64 = 1 << 19;

#[derive(Default)]
pub(super) struct Cellwise {
    states: Vec<u8>,
    /// Whether each cell is in `pending`. It is always set for border cells, so that they are never added.
    is_listed: Vec<bool>,
    /// The first `pending_count` entries are the cells whose neighbourhood has changed. The rest is spare space, which
    /// lets an entry be added without a branch.
    pending: Vec<u32>,
    pending_count: usize,
    changes: Vec<(u32, u8)>,
    /// Whether each patch is behind its bytes. `outdated` lists the same patches.
    is_outdated: Vec<bool>,
    outdated: Vec<Id>,
    first_patch_count: usize,
    /// The number of cells computed so far.
    computed: u64,
    /// Whether the last run would have been faster on whole patches.
    pub is_busy: bool,
}

fn index(id: Id, x: usize, y: usize) -> usize {
    id as usize * PATCH_CELLS + y * STRIDE + x
}

impl Cellwise {
    /// Returns the memory needed for this many patches in the worst case, when every cell changes.
    pub(super) fn max_bytes(patches: usize) -> u64 {
        patches as u64 * PATCH_CELLS as u64 * 16
    }

    pub(super) fn bytes(&self) -> u64 {
        (2 * self.states.len() + size_of_val(&self.pending[..]) + size_of_val(&self.changes[..])) as u64
    }

    pub(super) fn new(diagram: &Diagram, patches: &mut Patches) -> Option<Self> {
        if patches.count() > MAX_PATCHES {
            return None;
        }
        let mut cellwise = Self::default();
        let ids: Vec<Id> = patches.ids().collect();
        cellwise.allocate_through(ids.iter().copied().max().unwrap_or(0));
        for id in ids {
            let planes = patches.words(id);
            let mut changes = Vec::new();
            for (row, y) in ROWS.enumerate() {
                for x in set_bits(planes.iter().fold(0, |any, plane| any | plane[row])) {
                    let state = planes.iter().rev().fold(0, |state, plane| state << 1 | (plane[row] >> x & 1) as u8);
                    changes.push((index(id, x, y) as u32, state));
                }
            }
            cellwise.apply::<9>(&changes, &distances(diagram), patches);
        }
        cellwise.outdated.clear();
        cellwise.is_outdated.fill(false);
        cellwise.first_patch_count = patches.count();
        Some(cellwise)
    }

    /// Returns whether to start again with a new `Cellwise`. Empty patches are not freed while this one exists, so a
    /// travelling pattern would collect more and more of them.
    pub(super) fn has_outgrown(&self, patches: &Patches) -> bool {
        patches.count() > 2 * self.first_patch_count + 64
    }

    pub(super) fn is_still(&self) -> bool {
        self.pending_count == 0
    }

    /// Runs until about `max_cells` cells have been computed. Returns the number of generations, which is at least
    /// one.
    pub(super) fn run(&mut self, diagram: &Diagram, patches: &mut Patches, step: Step, max_cells: u64) -> u64 {
        let mut done = 0;
        let most = step.capped(u64::MAX);
        let distances = distances(diagram);
        let last_cell = self.computed + max_cells;
        while done == 0 || done < most && self.computed < last_cell && !self.is_still() {
            self.computed += self.pending_count as u64;
            match diagram.offsets.len() {
                3 => self.advance::<3>(diagram, &distances, patches),
                5 => self.advance::<5>(diagram, &distances, patches),
                7 => self.advance::<7>(diagram, &distances, patches),
                _ => self.advance::<9>(diagram, &distances, patches),
            }
            done += 1;
        }
        self.is_busy = self.computed >= COMPILING_CELLS && self.pending_count > BUSY_CELLS * self.outdated.len();
        self.update(patches);
        done
    }

    /// Advances one generation. `CELLS` is the size of the neighbourhood.
    fn advance<const CELLS: usize>(&mut self, diagram: &Diagram, distances: &[usize; 9], patches: &mut Patches) {
        let mut changes = std::mem::take(&mut self.changes);
        let mut count = 0;
        if changes.len() < self.pending_count {
            changes.resize(self.pending_count, (0, 0));
        }
        let neighbours = &distances[..CELLS];
        for &cell in &self.pending[..self.pending_count] {
            let around = &self.states[cell as usize - STRIDE - 1..][..=u8::MAX.into()];
            let step = |node: u32, &distance: &usize| {
                diagram.entries[node as usize + usize::from(around[usize::from(distance as u8)])]
            };
            let next = neighbours.iter().fold(diagram.root, step) as u8;
            // This has no branch, so the processor can overlap the walks of many cells.
            changes[count] = (cell, next);
            count += usize::from(next != around[STRIDE + 1]);
            self.is_listed[cell as usize] = false;
        }
        self.pending_count = 0;
        self.apply::<CELLS>(&changes[..count], distances, patches);
        self.changes = changes;
    }

    #[inline(always)]
    fn apply<const CELLS: usize>(&mut self, changes: &[(u32, u8)], distances: &[usize; 9], patches: &mut Patches) {
        for &(cell, state) in changes {
            let id = cell / PATCH_CELLS as u32;
            let cell = cell as usize;
            self.set::<CELLS>(cell, state, distances);
            if !std::mem::replace(&mut self.is_outdated[id as usize], true) {
                self.outdated.push(id);
            }
            let (x, y) = (cell % STRIDE, cell % PATCH_CELLS / STRIDE);
            let side = |position: usize, own: std::ops::Range<usize>| {
                isize::from(position + 1 == own.end) - isize::from(position == own.start)
            };
            let (dx, dy) = (side(x, COLUMNS), side(y, ROWS));
            if (dx, dy) == (0, 0) {
                continue;
            }
            for (dx, dy) in [(dx, 0), (0, dy), (dx, dy)].into_iter().filter(|&step| step != (0, 0)) {
                let neighbour = self.neighbour(id, (4 + 3 * dy + dx) as usize, patches);
                let across = |position: usize, step: isize| position.wrapping_add_signed(-step * SIDE as isize);
                self.set::<CELLS>(index(neighbour, across(x, dx), across(y, dy)), state, distances);
            }
        }
    }

    /// Sets a cell's state, and lists the cells that have it in their neighbourhood.
    #[inline(always)]
    fn set<const CELLS: usize>(&mut self, cell: usize, state: u8, distances: &[usize; 9]) {
        self.states[cell] = state;
        if self.pending.len() < self.pending_count + CELLS {
            self.pending.resize(2 * (self.pending_count + CELLS), 0);
        }
        let pending = &mut self.pending[self.pending_count..][..CELLS];
        let mut count = 0;
        for distance in &distances[..CELLS] {
            let seeing = cell + STRIDE + 1 - distance;
            pending[count] = seeing as u32;
            count += usize::from(!std::mem::replace(&mut self.is_listed[seeing], true));
        }
        self.pending_count += count;
    }

    fn neighbour(&mut self, id: Id, direction: usize, patches: &mut Patches) -> Id {
        let patch = patches.patch(id);
        if patch.around[direction] != 0 {
            return patch.around[direction];
        }
        let neighbour = patches.find_or_add(patches::neighbour_position(patch.position, direction));
        self.allocate_through(neighbour);
        neighbour
    }

    /// Allocates the bytes of all patches up to `id`, and of one spare patch for reads that go past the end.
    fn allocate_through(&mut self, id: Id) {
        while self.is_outdated.len() <= id as usize + 1 {
            self.is_outdated.push(false);
            self.states.extend([0; PATCH_CELLS]);
            let start = self.is_listed.len();
            self.is_listed.extend([true; PATCH_CELLS]);
            for y in ROWS {
                self.is_listed[start + y * STRIDE..][COLUMNS].fill(false);
            }
        }
    }

    /// Packs the bytes of each outdated patch back into its bit planes.
    fn update(&mut self, patches: &mut Patches) {
        const LOWEST_BITS: u64 = u64::from_le_bytes([1; 8]);
        const GATHER: u64 = u64::from_be_bytes([1, 2, 4, 8, 16, 32, 64, 128]);
        for id in self.outdated.drain(..) {
            self.is_outdated[id as usize] = false;
            for (plane, lines) in patches.cells_mut(id).iter_mut().enumerate() {
                for (y, row) in ROWS.zip(bytemuck::cast_slice_mut::<_, u64>(lines)) {
                    let eights = self.states[index(id, 0, y)..][COLUMNS].as_chunks().0.iter();
                    let bits = |eight| (u64::from_le_bytes(eight) >> plane & LOWEST_BITS).wrapping_mul(GATHER) >> 56;
                    *row = eights.rev().fold(0, |row, &eight| row << 8 | bits(eight)) << RIM;
                }
            }
        }
    }
}

/// Returns, for each cell that the diagram reads, its distance in bytes from the north-west neighbour. Unused entries
/// hold the distance of the centre.
fn distances(diagram: &Diagram) -> [usize; 9] {
    std::array::from_fn(|cell| {
        let (dx, dy) = diagram.offsets.get(cell).copied().unwrap_or((0, 0));
        (dy + 1) as usize * STRIDE + (dx + 1) as usize
    })
}
