//! Reads a `@TREE`, which is a decision diagram already.

use super::error::{LineError, TreeError};
use super::file::Section;
use crate::rule::diagram::{Diagram, DiagramBuilder};

/// The order in which a tree of eight neighbours reads the cells. A tree of four neighbours reads only the last five.
const OFFSETS: [(i64, i64); 9] = [(-1, -1), (1, -1), (-1, 1), (1, 1), (0, -1), (-1, 0), (1, 0), (0, 1), (0, 0)];

#[derive(Default)]
struct TreeReader {
    states: usize,
    neighbours: usize,
    declared: Option<usize>,
    /// The level of each node read so far, and its position in `nodes`.
    nodes_read: Vec<(usize, u32)>,
    nodes: DiagramBuilder,
}

pub(super) fn parse(section: &Section) -> Result<Diagram, LineError<TreeError>> {
    let mut reader = TreeReader::default();
    for (number, line) in section.lines() {
        reader.read(line).map_err(|cause| LineError { number, cause })?;
    }
    let cells = reader.neighbours + 1;
    match (reader.nodes_read.last(), reader.declared) {
        (_, Some(declared)) if declared != reader.nodes_read.len() => {
            Err(section.error(TreeError::WrongNodeCount { found: reader.nodes_read.len(), declared }))
        }
        (Some(&(level, root)), _) if level == cells => {
            Ok(reader.nodes.finish(reader.states as u16, OFFSETS[OFFSETS.len() - cells..].into(), root))
        }
        _ => Err(section.error(TreeError::MissingRoot)),
    }
}

impl TreeReader {
    fn read(&mut self, line: &str) -> Result<(), TreeError> {
        if let Some((key, value)) = line.split_once('=') {
            return self.read_setting(key.trim(), value.trim().parse().ok());
        }
        if self.states == 0 || self.neighbours == 0 {
            return Err(TreeError::MissingSettings);
        }
        let numbers: Option<Vec<usize>> = line.split_whitespace().map(|word| word.parse().ok()).collect();
        let Some((&level, entries)) = numbers.as_ref().and_then(|numbers| numbers.split_first()) else {
            return Err(TreeError::InvalidNode(line.into()));
        };
        if entries.len() != self.states {
            return Err(TreeError::WrongEntryCount { needed: self.states, found: entries.len() });
        }
        if !(1..=self.neighbours + 1).contains(&level) {
            return Err(TreeError::InvalidLevel { highest: self.neighbours + 1 });
        }
        let entry = |&entry: &usize| match self.nodes_read.get(entry) {
            _ if level == 1 && entry < self.states => Ok(entry as u32),
            _ if level == 1 => Err(TreeError::NoSuchState { state: entry, states: self.states }),
            Some(&(child_level, node)) if child_level == level - 1 => Ok(node),
            _ => Err(TreeError::NoSuchNode { node: entry, level: level - 1 }),
        };
        let row = entries.iter().map(entry).collect::<Result<Vec<_>, _>>()?;
        self.nodes_read.push((level, self.nodes.add(self.neighbours + 1 - level, &row)));
        Ok(())
    }

    fn read_setting(&mut self, key: &str, value: Option<usize>) -> Result<(), TreeError> {
        match (key, value) {
            _ if !self.nodes_read.is_empty() => return Err(TreeError::LateSetting),
            ("num_states", Some(states @ 2..=256)) => self.states = states,
            ("num_neighbors", Some(neighbours @ (4 | 8))) => self.neighbours = neighbours,
            ("num_nodes", Some(nodes)) => self.declared = Some(nodes),
            _ => return Err(TreeError::InvalidSetting),
        }
        Ok(())
    }
}
