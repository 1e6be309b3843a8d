//! Runs a decision diagram. The block is spread out to a byte a cell, and a cell takes the walk only if
//! something that it sees has just changed.

use super::{Layout, Line, Terms};
use crate::geometry::{low_bits, set_bits};
use crate::rule::diagram::Diagram;

#[derive(Default)]
pub(super) struct Room {
    states: Vec<u8>,
    /// Like a plane: the cells that changed in the last generation.
    stirred: Vec<u64>,
    /// Each with its index and its new state.
    changes: Vec<(u32, u8)>,
}

/// Each bit of a byte, as the lowest bit of a byte of its own.
pub(in crate::engine) const SPREAD: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        table[byte] = table[byte / 2] << 8 | (byte as u64 & 1);
        byte += 1;
    }
    table
};

pub(super) fn run(diagram: &Diagram, block: &mut [Line], terms: &Terms, room: &mut Room) {
    match diagram.offsets.len() {
        3 => Walker::<3>::new(diagram, terms.layout).run(block, terms, room),
        5 => Walker::<5>::new(diagram, terms.layout).run(block, terms, room),
        7 => Walker::<7>::new(diagram, terms.layout).run(block, terms, room),
        _ => Walker::<9>::new(diagram, terms.layout).run(block, terms, room),
    }
}

struct Walker<'a, const CELLS: usize> {
    diagram: &'a Diagram,
    planes: usize,
    /// Words in a row.
    stride: usize,
    /// From the cell above and to the left.
    distances: [usize; CELLS],
}

impl<'a, const CELLS: usize> Walker<'a, CELLS> {
    fn new(diagram: &'a Diagram, layout: Layout) -> Self {
        let stride = if layout == Layout::Wide { 8 } else { 1 };
        let distance = |(dx, dy): (i64, i64)| (dy + 1) as usize * stride * 64 + (dx + 1) as usize;
        let distances = std::array::from_fn(|cell| distance(diagram.offsets[cell]));
        Self { diagram, planes: (diagram.states - 1).ilog2() as usize + 1, stride, distances }
    }

    fn run(&self, block: &mut [Line], terms: &Terms, room: &mut Room) {
        let words: &mut [u64] = bytemuck::cast_slice_mut(block);
        let plane_words = words.len() / self.planes;
        self.spread(words, room);
        if self.diagram.next_state(|_, _| 0) != 0 {
            room.stirred.fill(u64::MAX);
        }
        let open = terms.walls.as_ref().map(|walls| bytemuck::cast_slice::<_, u64>(walls.open));
        for generation in 0..terms.generations {
            let count = self.find_changes(room, generation + 1, open);
            if count == 0 {
                return;
            }
            room.stirred.fill(0);
            for &(index, state) in &room.changes[..count] {
                let (word, bit) = (index as usize / 64, 1 << (index % 64));
                let flipped = std::mem::replace(&mut room.states[index as usize], state) ^ state;
                set_bits(flipped.into()).for_each(|plane| words[plane * plane_words + word] ^= bit);
                room.stirred[word] |= bit;
            }
        }
    }

    /// Also marks every occupied cell as stirred.
    fn spread(&self, words: &[u64], room: &mut Room) {
        let plane_words = words.len() / self.planes;
        room.states.resize(plane_words * 64, 0);
        room.changes.resize(plane_words * 64, (0, 0));
        room.stirred.clear();
        for (word, states) in room.states.as_chunks_mut::<64>().0.iter_mut().enumerate() {
            let (mut eights, mut occupied) = ([0_u64; 8], 0);
            for plane in 0..self.planes {
                let bits = words[plane * plane_words + word];
                if bits != 0 {
                    occupied |= bits;
                    for (eight, byte) in eights.iter_mut().zip(bits.to_le_bytes()) {
                        *eight |= SPREAD[usize::from(byte)] << plane;
                    }
                }
            }
            *states = bytemuck::cast(eights);
            room.stirred.push(occupied);
        }
    }

    /// Says how many there are. The cells within `rim` of the block's edge are stale.
    fn find_changes(&self, room: &mut Room, rim: usize, open: Option<&[u64]>) -> usize {
        let (Room { states, stirred, changes }, stride) = (room, self.stride);
        let (entries, mut count) = (&self.diagram.entries[..], 0);
        let column = |word: usize| stirred[word - stride] | stirred[word] | stirred[word + stride];
        // Only the larger neighbourhoods have corners.
        let beside = |word: usize| if CELLS > 5 { column(word) } else { stirred[word] };
        for word in rim * stride..stirred.len() - rim * stride {
            let mut due = column(word) | beside(word) << 1 | beside(word) >> 1;
            let (is_first, is_last) = (word & (stride - 1) == 0, (word + 1) & (stride - 1) == 0);
            due |= if is_first { 0 } else { beside(word - 1) >> 63 } | if is_last { 0 } else { beside(word + 1) << 63 };
            due &= if is_first { !low_bits(rim as u32) } else { u64::MAX };
            due &= if is_last { u64::MAX >> rim } else { u64::MAX };
            for bit in set_bits(open.map_or(due, |open| due & open[word])) {
                let index = word * 64 + bit;
                let around = &states[index - stride * 64 - 1..=index + stride * 64 + 1];
                let step = |node: u32, &distance: &usize| entries[node as usize + usize::from(around[distance])];
                let next = self.distances.iter().fold(self.diagram.root, step) as u8;
                // Without a branch, so that the walks of many cells overlap.
                changes[count] = (index as u32, next);
                count += usize::from(next != states[index]);
            }
        }
        count
    }
}
