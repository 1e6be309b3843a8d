//! Runs a rule by walking its decision diagram. The block is unpacked to one byte for each cell, and a cell is computed
//! only if its neighbourhood has just changed.

use super::block::{Layout, Line, RunOptions};
use crate::geometry::{low_bits, set_bits};
use crate::rule::diagram::Diagram;

/// Working memory for one thread.
#[derive(Default)]
pub(super) struct DiagramScratch {
    states: Vec<u8>,
    /// A mask of the cells that changed in the last generation, laid out like a bit plane.
    changed: Vec<u64>,
    /// The index and the new state of each cell that is about to change.
    next_changes: Vec<(u32, u8)>,
}

/// Maps a byte to group bytes, each of which holds one of its bits as 0 or 1.
pub(in crate::engine) const SPREAD: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        table[byte] = table[byte / 2] << 8 | (byte as u64 & 1);
        byte += 1;
    }
    table
};

pub(super) fn run(diagram: &Diagram, block: &mut [Line], run_options: &RunOptions, scratch: &mut DiagramScratch) {
    match diagram.offsets.len() {
        3 => Walker::<3>::new(diagram, run_options.layout).run(block, run_options, scratch),
        5 => Walker::<5>::new(diagram, run_options.layout).run(block, run_options, scratch),
        7 => Walker::<7>::new(diagram, run_options.layout).run(block, run_options, scratch),
        _ => Walker::<9>::new(diagram, run_options.layout).run(block, run_options, scratch),
    }
}

/// `CELLS` is the number of cells in the neighbourhood, including the middle one.
struct Walker<'a, const CELLS: usize> {
    diagram: &'a Diagram,
    planes: usize,
    /// The number of words in a row.
    stride: usize,
    /// For each cell that the diagram reads, its distance in bytes from the north-west neighbour.
    distances: [usize; CELLS],
}

impl<'a, const CELLS: usize> Walker<'a, CELLS> {
    fn new(diagram: &'a Diagram, layout: Layout) -> Self {
        let stride = if layout == Layout::Wide { 8 } else { 1 };
        let distance = |(dx, dy): (i64, i64)| (dy + 1) as usize * stride * 64 + (dx + 1) as usize;
        let distances = std::array::from_fn(|cell| distance(diagram.offsets[cell]));
        Self { diagram, planes: (diagram.states - 1).ilog2() as usize + 1, stride, distances }
    }

    fn run(&self, block: &mut [Line], run_options: &RunOptions, scratch: &mut DiagramScratch) {
        let words: &mut [u64] = bytemuck::cast_slice_mut(block);
        let plane_words = words.len() / self.planes;
        self.spread(words, scratch);
        // If empty space comes alive under this rule, every cell has to be computed.
        if self.diagram.next_state(|_, _| 0) != 0 {
            scratch.changed.fill(u64::MAX);
        }
        let not_walls = run_options.walls.as_ref().map(|walls| bytemuck::cast_slice::<_, u64>(walls.open));
        for generation in 0..run_options.generations {
            let count = self.find_changes(scratch, generation + 1, not_walls);
            if count == 0 {
                return;
            }
            scratch.changed.fill(0);
            for &(index, state) in &scratch.next_changes[..count] {
                let word = index as usize / 64;
                let bit = 1 << (index % 64);
                let flipped = std::mem::replace(&mut scratch.states[index as usize], state) ^ state;
                set_bits(flipped.into()).for_each(|plane| words[plane * plane_words + word] ^= bit);
                scratch.changed[word] |= bit;
            }
        }
    }

    /// Unpacks the bit planes to one byte for each cell, and marks every occupied cell as changed.
    fn spread(&self, words: &[u64], scratch: &mut DiagramScratch) {
        let plane_words = words.len() / self.planes;
        scratch.states.resize(plane_words * 64, 0);
        scratch.next_changes.resize(plane_words * 64, (0, 0));
        scratch.changed.clear();
        for (word, states) in scratch.states.as_chunks_mut::<64>().0.iter_mut().enumerate() {
            let mut bytes = [0_u64; 8];
            let mut occupied = 0;
            for plane in 0..self.planes {
                let bits = words[plane * plane_words + word];
                if bits != 0 {
                    occupied |= bits;
                    for (group, byte) in bytes.iter_mut().zip(bits.to_le_bytes()) {
                        *group |= SPREAD[usize::from(byte)] << plane;
                    }
                }
            }
            *states = bytemuck::cast(bytes);
            scratch.changed.push(occupied);
        }
    }

    /// Lists the cells that change, and returns their number. It skips the cells within `rim` of the block's edge.
    /// They are the part of the halo that is used up, since their neighbours beyond the block were not advanced.
    fn find_changes(&self, scratch: &mut DiagramScratch, rim: usize, not_walls: Option<&[u64]>) -> usize {
        let DiagramScratch { states, changed, next_changes } = scratch;
        let stride = self.stride;
        let entries = &self.diagram.entries[..];
        let mut count = 0;
        let changed_vertically = |word: usize| changed[word - stride] | changed[word] | changed[word + stride];
        // Only neighbourhoods of more than five cells include diagonal neighbours.
        let changed_diagonally = |word: usize| if CELLS > 5 { changed_vertically(word) } else { changed[word] };
        for word in rim * stride..changed.len() - rim * stride {
            let mut pending = changed_vertically(word) | changed_diagonally(word) << 1 | changed_diagonally(word) >> 1;
            let is_first = word & (stride - 1) == 0;
            let is_last = (word + 1) & (stride - 1) == 0;
            pending |= if is_first { 0 } else { changed_diagonally(word - 1) >> 63 }
                | if is_last { 0 } else { changed_diagonally(word + 1) << 63 };
            pending &= if is_first { !low_bits(rim as u32) } else { u64::MAX };
            pending &= if is_last { u64::MAX >> rim } else { u64::MAX };
            for bit in set_bits(not_walls.map_or(pending, |not_walls| pending & not_walls[word])) {
                let index = word * 64 + bit;
                let around = &states[index - stride * 64 - 1..=index + stride * 64 + 1];
                let step = |node: u32, &distance: &usize| entries[node as usize + usize::from(around[distance])];
                let next = self.distances.iter().fold(self.diagram.root, step) as u8;
                // The entry is always written, and counted only if the cell changes. Without a branch, the processor
                // can overlap the walks of many cells.
                next_changes[count] = (index as u32, next);
                count += usize::from(next != states[index]);
            }
        }
        count
    }
}
