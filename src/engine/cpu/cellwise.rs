//! Runs a table on the plane a cell at a time, which is quickest while few cells change, as under a turmite.
//!
//! It keeps a byte for each cell of each patch, and of a rim of one cell. The patches are brought up to date after
//! every run, so the bytes can be dropped at any time.

use super::patches::{self, Id, Patches, RIM, SIDE};
use crate::engine::Step;
use crate::geometry::set_bits;
use crate::rule::diagram::Diagram;

/// A cell's column is its bit in a row of its patch.
const STRIDE: usize = 64;
const PATCH_CELLS: usize = STRIDE * (SIDE as usize + 2);
const COLUMNS: std::ops::Range<usize> = RIM as usize..(RIM + SIDE) as usize;
const ROWS: std::ops::Range<usize> = 1..SIDE as usize + 1;
/// Copying more would take too long for one step.
const MAX_PATCHES: usize = 4096;
/// With more cells than this to compute in each changing patch, whole patches are cheaper.
const BUSY_CELLS: usize = 160;
/// Compiling the rule for whole patches costs about as much as computing so many cells.
const COMPILING_CELLS: u64 = 1 << 19;

#[derive(Default)]
pub(super) struct Cellwise {
    states: Vec<u8>,
    /// Always set outside a patch's own cells, so that those are never due.
    is_listed: Vec<bool>,
    /// The first `pending_count` are the cells that can see a change. The rest is room to write without a branch.
    pending: Vec<u32>,
    pending_count: usize,
    changes: Vec<(u32, u8)>,
    is_outdated: Vec<bool>,
    outdated: Vec<Id>,
    first_patch_count: usize,
    /// Cells, so far.
    computed: u64,
    /// Whether the last run would have been quicker on whole patches.
    pub is_busy: bool,
}

fn index(id: Id, x: usize, y: usize) -> usize {
    id as usize * PATCH_CELLS + y * STRIDE + x
}

impl Cellwise {
    /// For so many patches, with the lists of a generation in which every cell changes.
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
            let (planes, mut changes) = (patches.words(id), Vec::new());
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

    /// Patches that have emptied are not freed meanwhile, so a pattern that travels has to begin again.
    pub(super) fn has_outgrown(&self, patches: &Patches) -> bool {
        patches.count() > 2 * self.first_patch_count + 64
    }

    pub(super) fn is_still(&self) -> bool {
        self.pending_count == 0
    }

    /// Runs until it has computed about `max_cells`. Says how many generations that was: at least one.
    pub(super) fn run(&mut self, diagram: &Diagram, patches: &mut Patches, step: Step, max_cells: u64) -> u64 {
        let (mut done, most, distances) = (0, step.capped(u64::MAX), distances(diagram));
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

    /// `CELLS` is the size of the neighbourhood.
    fn advance<const CELLS: usize>(&mut self, diagram: &Diagram, distances: &[usize; 9], patches: &mut Patches) {
        let (mut changes, mut count) = (std::mem::take(&mut self.changes), 0);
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
            // Without a branch, so that the walks of many cells overlap.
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
            let (id, cell) = (cell / PATCH_CELLS as u32, cell as usize);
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

    /// Also lists the cells that can see it.
    #[inline(always)]
    fn set<const CELLS: usize>(&mut self, cell: usize, state: u8, distances: &[usize; 9]) {
        self.states[cell] = state;
        if self.pending.len() < self.pending_count + CELLS {
            self.pending.resize(2 * (self.pending_count + CELLS), 0);
        }
        let (pending, mut count) = (&mut self.pending[self.pending_count..][..CELLS], 0);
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

    /// With a spare patch after it, for the reads that go beyond.
    fn allocate_through(&mut self, id: Id) {
        while self.is_outdated.len() <= id as usize + 1 {
            self.is_outdated.push(false);
            self.states.extend([0; PATCH_CELLS]);
            let start = self.is_listed.len();
            self.is_listed.extend([true; PATCH_CELLS]);
            ROWS.for_each(|y| self.is_listed[start + y * STRIDE..][COLUMNS].fill(false));
        }
    }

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

/// From the cell above and to the left, to each that is asked. Any places left over have the centre's.
fn distances(diagram: &Diagram) -> [usize; 9] {
    std::array::from_fn(|cell| {
        let (dx, dy) = diagram.offsets.get(cell).copied().unwrap_or((0, 0));
        (dy + 1) as usize * STRIDE + (dx + 1) as usize
    })
}
