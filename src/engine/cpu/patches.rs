//! Stores the occupied parts of an unbounded grid as patches of 48x48 cells. Each patch is linked to its neighbours,
//! and can be queued for the next pass.

use crate::engine::kernel::Line;
use crate::geometry::Area;
use hashbrown::HashMap;

/// A patch and a rim of cells from its neighbours make a square of 64x64.
pub(super) const SIDE: i64 = 48;
pub(super) const RIM: i64 = 8;
/// The bits of a row that hold the patch's own cells. The others are zero.
pub(super) const OWN: u64 = ((1 << SIDE) - 1) << RIM;

/// One plane of a patch, which has 48 rows.
pub(super) type Rows = [Line; 6];
/// The index of a patch. Index 0 is an empty patch that stands in for every missing one.
pub(super) type Id = u32;

#[derive(Clone, Default)]
pub(super) struct Patch {
    pub position: (i64, i64),
    /// The 3x3 patches centred on this one, row by row.
    pub around: [Id; 9],
    is_queued: bool,
}

pub(super) struct Patches {
    planes: usize,
    patches: Vec<Patch>,
    cells: Vec<Rows>,
    ids: HashMap<(i64, i64), Id>,
    free: Vec<Id>,
    queue: Vec<Id>,
    /// Empty patches are next freed when the total number of patches reaches this.
    sweep_at: usize,
}

/// Returns the area that the patch at a position covers.
pub(super) fn area((column, row): (i64, i64)) -> Area {
    Area::sized(column * SIDE, row * SIDE, SIDE, SIDE)
}

pub(super) fn neighbour_position((column, row): (i64, i64), direction: usize) -> (i64, i64) {
    (column + direction as i64 % 3 - 1, row + direction as i64 / 3 - 1)
}

impl Patches {
    pub(super) fn new(planes: usize) -> Self {
        let patches = vec![Patch::default()];
        let cells = vec![Rows::default(); planes];
        Self { planes, patches, cells, ids: HashMap::new(), free: Vec::new(), queue: Vec::new(), sweep_at: 0 }
    }

    /// Returns the memory needed for `count` patches and for their results during a pass.
    pub(super) fn bytes(&self, count: u64) -> u64 {
        count.saturating_mul((2 * self.planes * size_of::<Rows>() + 2 * size_of::<Patch>()) as u64)
    }

    pub(super) fn count(&self) -> usize {
        self.ids.len()
    }

    pub(super) fn queued(&self) -> usize {
        self.queue.len()
    }

    pub(super) fn ids(&self) -> impl Iterator<Item = Id> {
        self.ids.values().copied()
    }

    #[inline(always)]
    pub(super) fn patch(&self, id: Id) -> &Patch {
        &self.patches[id as usize]
    }

    #[inline(always)]
    pub(super) fn cells(&self, id: Id) -> &[Rows] {
        &self.cells[id as usize * self.planes..][..self.planes]
    }

    #[inline(always)]
    pub(super) fn cells_mut(&mut self, id: Id) -> &mut [Rows] {
        &mut self.cells[id as usize * self.planes..][..self.planes]
    }

    pub(super) fn words(&self, id: Id) -> &[[u64; SIDE as usize]] {
        bytemuck::cast_slice(self.cells(id))
    }

    pub(super) fn find(&self, position: (i64, i64)) -> Id {
        self.ids.get(&position).copied().unwrap_or(0)
    }

    pub(super) fn find_or_add(&mut self, position: (i64, i64)) -> Id {
        if let Some(&id) = self.ids.get(&position) {
            return id;
        }
        let id = self.free.pop().unwrap_or_else(|| {
            self.patches.push(Patch::default());
            self.cells.resize(self.patches.len() * self.planes, Rows::default());
            self.patches.len() as Id - 1
        });
        self.ids.insert(position, id);
        let around = std::array::from_fn(|direction| self.find(neighbour_position(position, direction)));
        self.patches[id as usize] = Patch { position, around, is_queued: false };
        self.link_neighbours(around, id);
        id
    }

    /// Points the patches around a position at the patch `id`, which now lies there.
    fn link_neighbours(&mut self, around: [Id; 9], id: Id) {
        for (direction, neighbour) in around.into_iter().enumerate().filter(|(_, neighbour)| *neighbour != 0) {
            self.patches[neighbour as usize].around[8 - direction] = id;
        }
    }

    #[inline(always)]
    pub(super) fn enqueue(&mut self, id: Id) {
        // A branch on `was_queued` would be unpredictable, so the patch is always pushed and then removed if necessary.
        let was_queued = std::mem::replace(&mut self.patches[id as usize].is_queued, true);
        self.queue.push(id);
        self.queue.truncate(self.queue.len() - usize::from(was_queued));
    }

    /// Moves the queue into `into`.
    pub(super) fn take_queue(&mut self, into: &mut Vec<Id>) {
        into.clear();
        std::mem::swap(into, &mut self.queue);
        for &id in into.iter() {
            self.patches[id as usize].is_queued = false;
        }
    }

    /// Frees the patches that are empty and not queued, if enough have been added since the last time.
    pub(super) fn sweep(&mut self) {
        if self.count() < self.sweep_at {
            return;
        }
        let is_idle =
            |&id: &Id| !self.patch(id).is_queued && self.cells(id).iter().all(|rows| *rows == Rows::default());
        for id in self.ids().filter(is_idle).collect::<Vec<_>>() {
            let Patch { position, around, .. } = self.patches[id as usize];
            self.link_neighbours(around, 0);
            self.ids.remove(&position);
            self.free.push(id);
        }
        self.sweep_at = self.count() * 3 / 2 + 64;
    }
}
