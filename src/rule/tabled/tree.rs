//! Reads a `@TREE`, which is a decision diagram already.

use super::file::{LineFault, Section};
use crate::rule::diagram::{Diagram, Nodes};
use crate::text;

/// The cells in the order of a tree of eight neighbours. One of four has the last five.
const OFFSETS: [(i64, i64); 9] = [(-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1), (0, 0)];

#[derive(Default)]
struct Reader {
    states: usize,
    neighbours: usize,
    promised: Option<usize>,
    /// The height of each node so far, and its place among `nodes`.
    read: Vec<(usize, u32)>,
    nodes: Nodes,
}

pub(super) fn parse(section: &Section) -> Result<Diagram, LineFault> {
    let mut reader = Reader::default();
    for (number, line) in section.lines() {
        reader.read(line).map_err(|cause| LineFault { number, cause })?;
    }
    let cells = reader.neighbours + 1;
    match (reader.read.last(), reader.promised) {
        (_, Some(promised)) if promised != reader.read.len() => {
            Err(section.fault(format!("the tree has {} nodes, but num_nodes is {promised}", reader.read.len())))
        }
        (Some(&(height, root)), _) if height == cells => {
            Ok(reader.nodes.finish(reader.states as u16, OFFSETS[OFFSETS.len() - cells..].into(), root))
        }
        _ => Err(section.fault("the tree must end with its root, whose level is one more than num_neighbors")),
    }
}

impl Reader {
    fn read(&mut self, line: &str) -> Result<(), String> {
        if let Some((key, value)) = line.split_once('=') {
            return self.describe(key.trim(), value.trim().parse().ok());
        }
        if self.states == 0 || self.neighbours == 0 {
            return Err("the tree needs num_states and num_neighbors before its nodes".into());
        }
        let numbers: Option<Vec<usize>> = line.split_whitespace().map(|word| word.parse().ok()).collect();
        let Some((&height, entries)) = numbers.as_ref().and_then(|numbers| numbers.split_first()) else {
            return Err(format!("expected a node of whole numbers, not {}", text::quoted(line)));
        };
        if entries.len() != self.states {
            return Err(format!("a node needs its level and {} entries, not {}", self.states, entries.len()));
        }
        if !(1..=self.neighbours + 1).contains(&height) {
            return Err(format!("a node's level must be from 1 to {}", self.neighbours + 1));
        }
        let entry = |&entry: &usize| match self.read.get(entry) {
            _ if height == 1 && entry < self.states => Ok(entry as u32),
            _ if height == 1 => Err(format!("there is no state {entry} among {} states", self.states)),
            Some(&(below, node)) if below == height - 1 => Ok(node),
            _ => Err(format!("node {entry} is not an earlier node of level {}", height - 1)),
        };
        let row = entries.iter().map(entry).collect::<Result<Vec<_>, _>>()?;
        self.read.push((height, self.nodes.add(self.neighbours + 1 - height, &row)));
        Ok(())
    }

    fn describe(&mut self, key: &str, value: Option<usize>) -> Result<(), String> {
        match (key, value) {
            _ if !self.read.is_empty() => return Err("the tree's sizes must come before its nodes".into()),
            ("num_states", Some(states @ 2..=256)) => self.states = states,
            ("num_neighbors", Some(neighbours @ (4 | 8))) => self.neighbours = neighbours,
            ("num_nodes", Some(nodes)) => self.promised = Some(nodes),
            _ => return Err("expected num_states from 2 to 256, num_neighbors of 4 or 8, or num_nodes".into()),
        }
        Ok(())
    }
}
