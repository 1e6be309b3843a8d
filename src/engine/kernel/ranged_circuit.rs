//! An interpreter for a circuit that reads beyond the 3x3 cells. It applies one gate at a time to a few thousand cells.

use crate::engine::bitmap::Bitmap;
use crate::geometry::Area;
use crate::rule::Period;
use crate::rule::circuit::{Circuit, Gate, Logic};
use crate::rule::ranged_circuit::{Input, RangedCircuit};
use fearless_simd::Level;

/// The number of words that go through the circuit together.
const CHUNK: usize = 256;
type Slot = [u32; CHUNK];

/// Working memory for one thread.
#[derive(Default)]
pub(super) struct CircuitScratch {
    /// The planes of the area and of the cells around it, each as one run of words.
    window: Vec<u32>,
    slots: Vec<Slot>,
}

pub(super) struct CircuitKernel<'a> {
    pub ranged: &'a RangedCircuit,
    pub reach: i64,
    pub period: Period,
    /// The phase in space of the cell `(0, 0)`.
    pub corner_phase: usize,
}

impl CircuitKernel<'_> {
    /// Returns the next generation of `area`, whose left and right edges must be multiples of 32. Cells outside
    /// `source` count as empty.
    pub(super) fn run(&self, level: Level, source: &Bitmap, area: Area, scratch: &mut CircuitScratch) -> Bitmap {
        let RangedCircuit { inputs, circuit } = self.ranged;
        let CircuitScratch { window, slots } = scratch;
        let mut next = Bitmap::new(area, source.planes.len());
        // Each row has an extra word at both ends. Those words are computed like the others, and then dropped.
        let stride = next.stride + 2;
        let margin = self.reach as usize * stride + 1;
        let length = next.rows * stride;
        let plane_length = length + CHUNK + 2 * margin;
        window.clear();
        for plane in 0..source.planes.len() {
            window.push(0);
            for y in area.top - self.reach..area.bottom + self.reach {
                window.extend((area.left - 32..area.right + 32).step_by(32).map(|x| source.word(plane, x, y)));
            }
            window.resize((plane + 1) * plane_length, 0);
        }
        let slot_of = assign_slots(circuit);
        slots.resize(slot_of.iter().max().map_or(0, |last| last + 1), [0; CHUNK]);
        fearless_simd::dispatch!(level, _ => for start in (0..length).step_by(CHUNK) {
            for (gate, &output) in circuit.gates.iter().zip(&slot_of) {
                match *gate {
                    Gate::Logic(logic, wires) => apply(logic, slots, wires.map(|wire| slot_of[wire]), output),
                    Gate::Plane(input) => match inputs[input] {
                        Input::Cell { plane, dx, dy } => {
                            let offset = dy * stride as i64 + dx.div_euclid(32);
                            let first = (plane * plane_length + margin + start).wrapping_add_signed(offset as isize);
                            shift(&window[first..], dx.rem_euclid(32) as u32, &mut slots[output]);
                        }
                        Input::Phase { bit } => {
                            let rows = [0, 1].map(|row| self.period.phase_word(self.corner_phase, bit, area.top + row));
                            for (index, word) in (start..).zip(&mut slots[output]) {
                                *word = rows[index / stride % 2];
                            }
                        }
                    },
                    _ => slots[output].fill(0),
                }
            }
            for (plane, &wire) in next.planes.iter_mut().zip(&circuit.outputs) {
                store(&slots[slot_of[wire]][..CHUNK.min(length - start)], start, stride, plane);
            }
        });
        next
    }
}

/// Gives each wire a slot, which is used again once no gate needs the wire.
fn assign_slots(circuit: &Circuit) -> Vec<usize> {
    let mut last_use = vec![0; circuit.gates.len()];
    for (wire, gate) in circuit.gates.iter().enumerate() {
        for &input in gate.inputs() {
            last_use[input] = wire;
        }
    }
    for &wire in &circuit.outputs {
        last_use[wire] = usize::MAX;
    }
    let mut slot_of = Vec::with_capacity(circuit.gates.len());
    let mut free = Vec::new();
    let mut used = 0;
    for (wire, gate) in circuit.gates.iter().enumerate() {
        let slot = free.pop().unwrap_or(used);
        used = used.max(slot + 1);
        slot_of.push(slot);
        for &input in gate.inputs() {
            if last_use[input] == wire && !free.contains(&slot_of[input]) {
                free.push(slot_of[input]);
            }
        }
    }
    slot_of
}

/// Fills a slot with the cells that begin `by` cells into `words`.
#[inline(always)]
fn shift(words: &[u32], by: u32, slot: &mut Slot) {
    for (word, (own, after)) in slot.iter_mut().zip(words[..CHUNK].iter().zip(&words[1..=CHUNK])) {
        *word = own >> by | after << 1 << (31 - by);
    }
}

#[inline(always)]
fn apply(logic: Logic, slots: &mut [Slot], inputs: [usize; 3], output: usize) {
    let (before, rest) = slots.split_at_mut(output);
    let (result, after) = rest.split_at_mut(1);
    let result = &mut result[0];
    let [a, b, c] = inputs.map(|slot| if slot < output { &before[slot] } else { &after[slot - output - 1] });
    // Each kind of gate has its own loop, so that the compiler can vectorise it.
    macro_rules! each_logic {
        ($($name:ident)*) => {
            match logic {
                $(Logic::$name => for word in 0..CHUNK {
                    result[word] = Logic::$name.apply(a[word], b[word], c[word]);
                },)*
                Logic::Table(_) => unreachable!("a ranged circuit is never fused"),
            }
        };
    }
    each_logic!(Not And Or Xor AndNot Xor3 Majority Select);
}

/// Copies the words that begin at index `start` of the rows to a plane, without the extra word at each end of a row.
#[inline(always)]
fn store(words: &[u32], start: usize, stride: usize, plane: &mut [u32]) {
    let end = start + words.len();
    for row in start / stride..end.div_ceil(stride) {
        let first = start.max(row * stride + 1);
        let last = end.min((row + 1) * stride - 1);
        if first < last {
            plane[first - 2 * row - 1..][..last - first].copy_from_slice(&words[first - start..last - start]);
        }
    }
}
