//! A decision diagram over states: each cell of the neighbourhood in turn picks one of a node's entries.

use hashbrown::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// 64 MiB, which any adapter can bind.
pub(super) const MOST_ENTRIES: usize = 1 << 24;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Diagram {
    pub states: u16,
    /// The cells, in the order in which they are asked. The centre is among them.
    pub offsets: Vec<(i64, i64)>,
    /// For each node, an entry for each state: where the next node begins, or after the last cell the
    /// next state. A node comes after those that it leads to, and no two of one depth are equal.
    pub entries: Vec<u32>,
    pub root: u32,
}

impl Diagram {
    pub(crate) fn next_state(&self, state_at: impl Fn(i64, i64) -> u8) -> u8 {
        let step = |node: u32, &(dx, dy): &(i64, i64)| self.entries[node as usize + usize::from(state_at(dx, dy))];
        self.offsets.iter().fold(self.root, step) as u8
    }

    pub(super) fn row(&self, node: u32) -> &[u32] {
        &self.entries[node as usize..][..self.states.into()]
    }

    /// The nodes at each depth.
    pub(super) fn layers(&self) -> Vec<Vec<u32>> {
        let mut layers = vec![vec![self.root]];
        while layers.len() < self.offsets.len() {
            let mut below: Vec<u32> =
                layers[layers.len() - 1].iter().flat_map(|&node| self.row(node)).copied().collect();
            below.sort_unstable();
            below.dedup();
            layers.push(below);
        }
        layers
    }

    pub(super) fn hash_value(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        hasher.finish()
    }

    /// From a function of the centre and of what it sees in each neighbour. `see` is given the centre, the
    /// neighbour's index and its state, and the fewer things it tells apart, the quicker this is.
    pub(super) fn from_fn<Seen: Copy + PartialEq, const N: usize>(
        states: u16,
        neighbours: [(i64, i64); N],
        see: impl Fn(u8, usize, u8) -> Seen,
        next: impl Fn(u8, [Seen; N]) -> u8,
    ) -> Self {
        let mut nodes = Nodes::default();
        let centre_node = |centre: u16| {
            let sights = std::array::from_fn(|index| Sights::new(states, |state| see(centre as u8, index, state)));
            let start = sights.each_ref().map(|sights| sights.distinct[0]);
            node(&mut nodes, &sights, (start, 0), &|seen| next(centre as u8, seen))
        };
        let row: Vec<u32> = (0..states).map(centre_node).collect();
        let root = nodes.add(0, &row);
        nodes.finish(states, [&[(0, 0)], &neighbours[..]].concat(), root)
    }
}

/// What can be seen in one neighbour.
struct Sights<Seen> {
    distinct: Vec<Seen>,
    /// For each state, an index of those.
    by_state: Vec<usize>,
}

impl<Seen: Copy + PartialEq> Sights<Seen> {
    fn new(states: u16, see: impl Fn(u8) -> Seen) -> Self {
        let (mut distinct, mut by_state) = (Vec::new(), Vec::new());
        for sight in (0..states).map(|state| see(state as u8)) {
            by_state.push(distinct.iter().position(|&other| other == sight).unwrap_or_else(|| {
                distinct.push(sight);
                distinct.len() - 1
            }));
        }
        Self { distinct, by_state }
    }
}

/// The node that asks neighbour `index`, given what was seen in those before it.
fn node<Seen: Copy, const N: usize>(
    nodes: &mut Nodes,
    sights: &[Sights<Seen>; N],
    (mut seen, index): ([Seen; N], usize),
    next: &impl Fn([Seen; N]) -> u8,
) -> u32 {
    let (mut targets, mut row) = ([0; 256], [0; 256]);
    for (target, &sight) in targets.iter_mut().zip(&sights[index].distinct) {
        seen[index] = sight;
        *target = if index + 1 == N { next(seen).into() } else { node(nodes, sights, (seen, index + 1), next) };
    }
    row.iter_mut().zip(&sights[index].by_state).for_each(|(entry, &sight)| *entry = targets[sight]);
    nodes.add(index + 1, &row[..sights[index].by_state.len()])
}

/// Collects nodes, sharing equal ones.
#[derive(Default)]
pub(super) struct Nodes {
    entries: Vec<u32>,
    /// For each depth.
    known: [HashMap<Vec<u32>, u32>; 9],
}

impl Nodes {
    pub(super) fn add(&mut self, depth: usize, row: &[u32]) -> u32 {
        *self.known[depth].entry_ref(row).or_insert_with(|| {
            self.entries.extend(row);
            (self.entries.len() - row.len()) as u32
        })
    }

    pub(super) fn is_full(&self) -> bool {
        self.entries.len() > MOST_ENTRIES
    }

    pub(super) fn finish(self, states: u16, offsets: Vec<(i64, i64)>, root: u32) -> Diagram {
        Diagram { states, offsets, entries: self.entries, root }
    }
}
