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

    /// From a function of the centre and of what it sees in each neighbour. `see` is given the
    /// neighbour's index and its state, and the fewer things it tells apart, the quicker this is.
    pub(super) fn from_fn<Seen: Copy + PartialEq, const N: usize>(
        states: u16,
        neighbours: [(i64, i64); N],
        see: impl Fn(usize, u8) -> Seen,
        next: impl Fn(u8, [Seen; N]) -> u8,
    ) -> Self {
        fn node<Seen: Copy + PartialEq, const N: usize>(
            nodes: &mut Nodes,
            sights: &[Vec<Seen>; N],
            (mut seen, index): ([Seen; N], usize),
            next: &impl Fn([Seen; N]) -> u8,
        ) -> u32 {
            let Some(by_state) = sights.get(index) else { return next(seen).into() };
            let mut row: Vec<u32> = Vec::new();
            for (state, &sight) in by_state.iter().enumerate() {
                seen[index] = sight;
                let earlier = by_state[..state].iter().position(|&other| other == sight);
                row.push(earlier.map_or_else(|| node(nodes, sights, (seen, index + 1), next), |earlier| row[earlier]));
            }
            nodes.add(index + 1, row)
        }
        let sights = std::array::from_fn(|index| (0..states).map(|state| see(index, state as u8)).collect());
        let (mut nodes, start) = (Nodes::default(), std::array::from_fn(|index| see(index, 0)));
        let row = (0..states).map(|centre| node(&mut nodes, &sights, (start, 0), &|seen| next(centre as u8, seen)));
        let row = row.collect();
        let root = nodes.add(0, row);
        nodes.finish(states, [&[(0, 0)], &neighbours[..]].concat(), root)
    }
}

/// Collects nodes, sharing equal ones.
#[derive(Default)]
pub(super) struct Nodes {
    entries: Vec<u32>,
    known: HashMap<(usize, Vec<u32>), u32>,
}

impl Nodes {
    pub(super) fn add(&mut self, depth: usize, row: Vec<u32>) -> u32 {
        *self.known.entry((depth, row)).or_insert_with_key(|(_, row)| {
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
