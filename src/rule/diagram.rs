//! A decision diagram over states. Starting at the root, the state of each cell in the neighbourhood selects the next
//! node, and the last cell selects the next state.

use hashbrown::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

/// This many entries take 64 MiB, which any GPU can bind as one buffer.
pub(super) const MAX_ENTRIES: usize = 1 << 24;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Diagram {
    pub states: u16,
    /// The cells, including the centre, in the order in which the diagram reads them.
    pub offsets: Vec<(i64, i64)>,
    /// Each node has one entry for each state. An entry is the index at which the next node begins, or for the last
    /// cell the next state. A node comes after its children, and no two nodes of the same depth are equal.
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

    /// Builds a diagram from a function. `classify` receives the centre's state, a neighbour's index and that
    /// neighbour's state, and returns a class. `next` receives the centre's state and each neighbour's class. The fewer
    /// classes there are, the faster this is.
    pub(super) fn from_fn<Class: Copy + PartialEq, const N: usize>(
        states: u16,
        neighbours: [(i64, i64); N],
        classify: impl Fn(u8, usize, u8) -> Class,
        next: impl Fn(u8, [Class; N]) -> u8,
    ) -> Self {
        let mut nodes = DiagramBuilder::default();
        let centre_node = |centre: u16| {
            let classes = std::array::from_fn(|index| {
                NeighbourClasses::new(states, |state| classify(centre as u8, index, state))
            });
            let start = classes.each_ref().map(|classes| classes.distinct[0]);
            node(&mut nodes, &classes, (start, 0), &|chosen| next(centre as u8, chosen))
        };
        let row: Vec<u32> = (0..states).map(centre_node).collect();
        let root = nodes.add(0, &row);
        nodes.finish(states, [&[(0, 0)], &neighbours[..]].concat(), root)
    }
}

/// The classes that one neighbour can be in.
struct NeighbourClasses<Class> {
    distinct: Vec<Class>,
    /// For each state, the index of its class in `distinct`.
    by_state: Vec<usize>,
}

impl<Class: Copy + PartialEq> NeighbourClasses<Class> {
    fn new(states: u16, classify: impl Fn(u8) -> Class) -> Self {
        let mut distinct = Vec::new();
        let mut by_state = Vec::new();
        for class in (0..states).map(|state| classify(state as u8)) {
            by_state.push(distinct.iter().position(|&other| other == class).unwrap_or_else(|| {
                distinct.push(class);
                distinct.len() - 1
            }));
        }
        Self { distinct, by_state }
    }
}

/// Builds the node that reads neighbour `index`, given the classes chosen for the neighbours before it.
fn node<Class: Copy, const N: usize>(
    nodes: &mut DiagramBuilder,
    classes: &[NeighbourClasses<Class>; N],
    (mut chosen, index): ([Class; N], usize),
    next: &impl Fn([Class; N]) -> u8,
) -> u32 {
    let mut targets = [0; 256];
    let mut row = [0; 256];
    for (target, &class) in targets.iter_mut().zip(&classes[index].distinct) {
        chosen[index] = class;
        *target = if index + 1 == N { next(chosen).into() } else { node(nodes, classes, (chosen, index + 1), next) };
    }
    for (entry, &class) in row.iter_mut().zip(&classes[index].by_state) {
        *entry = targets[class];
    }
    nodes.add(index + 1, &row[..classes[index].by_state.len()])
}

/// Collects nodes, sharing equal ones.
#[derive(Default)]
pub(super) struct DiagramBuilder {
    entries: Vec<u32>,
    /// For each depth, the index of every distinct node so far.
    known: [HashMap<Vec<u32>, u32>; 9],
    node_count: usize,
}

impl DiagramBuilder {
    pub(super) fn add(&mut self, depth: usize, row: &[u32]) -> u32 {
        *self.known[depth].entry_ref(row).or_insert_with(|| {
            self.entries.extend(row);
            self.node_count += 1;
            (self.entries.len() - row.len()) as u32
        })
    }

    /// Estimates the memory in use. Each node is stored twice, once as the key of a hash map.
    pub(super) fn bytes(&self) -> usize {
        const MAP_ENTRY_BYTES: usize = 80;
        2 * size_of_val(&self.entries[..]) + self.node_count * MAP_ENTRY_BYTES
    }

    pub(super) fn is_full(&self) -> bool {
        self.entries.len() > MAX_ENTRIES
    }

    pub(super) fn finish(self, states: u16, offsets: Vec<(i64, i64)>, root: u32) -> Diagram {
        Diagram { states, offsets, entries: self.entries, root }
    }
}
