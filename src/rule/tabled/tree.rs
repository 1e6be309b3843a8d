//! Reads a `@TREE`, which is a decision diagram already.

use super::error::{LineError, TreeError};
use super::file::Section;
use crate::rule::diagram::{Diagram, Nodes};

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

pub(super) fn parse(section: &Section) -> Result<Diagram, LineError<TreeError>> {
    let mut reader = Reader::default();
    for (number, line) in section.lines() {
        reader.read(line).map_err(|cause| LineError { number, cause })?;
    }
    let cells = reader.neighbours + 1;
    match (reader.read.last(), reader.promised) {
        (_, Some(promised)) if promised != reader.read.len() => {
            Err(section.error(TreeError::WrongNodeCount { found: reader.read.len(), declared: promised }))
        }
        (Some(&(height, root)), _) if height == cells => {
            Ok(reader.nodes.finish(reader.states as u16, OFFSETS[OFFSETS.len() - cells..].into(), root))
        }
        _ => Err(section.error(TreeError::MissingRoot)),
    }
}

impl Reader {
    fn read(&mut self, line: &str) -> Result<(), TreeError> {
        if let Some((key, value)) = line.split_once('=') {
            return self.describe(key.trim(), value.trim().parse().ok());
        }
        if self.states == 0 || self.neighbours == 0 {
            return Err(TreeError::MissingSettings);
        }
        let numbers: Option<Vec<usize>> = line.split_whitespace().map(|word| word.parse().ok()).collect();
        let Some((&height, entries)) = numbers.as_ref().and_then(|numbers| numbers.split_first()) else {
            return Err(TreeError::InvalidNode(line.into()));
        };
        if entries.len() != self.states {
            return Err(TreeError::WrongEntryCount { needed: self.states, found: entries.len() });
        }
        if !(1..=self.neighbours + 1).contains(&height) {
            return Err(TreeError::InvalidLevel { highest: self.neighbours + 1 });
        }
        let entry = |&entry: &usize| match self.read.get(entry) {
            _ if height == 1 && entry < self.states => Ok(entry as u32),
            _ if height == 1 => Err(TreeError::NoSuchState { state: entry, states: self.states }),
            Some(&(below, node)) if below == height - 1 => Ok(node),
            _ => Err(TreeError::NoSuchNode { node: entry, level: height - 1 }),
        };
        let row = entries.iter().map(entry).collect::<Result<Vec<_>, _>>()?;
        self.read.push((height, self.nodes.add(self.neighbours + 1 - height, &row)));
        Ok(())
    }

    fn describe(&mut self, key: &str, value: Option<usize>) -> Result<(), TreeError> {
        match (key, value) {
            _ if !self.read.is_empty() => return Err(TreeError::LateSetting),
            ("num_states", Some(states @ 2..=256)) => self.states = states,
            ("num_neighbors", Some(neighbours @ (4 | 8))) => self.neighbours = neighbours,
            ("num_nodes", Some(nodes)) => self.promised = Some(nodes),
            _ => return Err(TreeError::InvalidSetting),
        }
        Ok(())
    }
}
