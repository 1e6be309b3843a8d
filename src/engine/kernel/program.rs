//! An interpreter for any circuit. Each instruction applies one gate to a few thousand cells in the first-level cache,
//! so the cost of dispatching an instruction is negligible.

use super::block::{Layout, Line};
use crate::rule::circuit::{Circuit, Gate, Logic};
use fearless_simd::{Simd, prelude::*, u32x16};
use std::ops::Range;

/// The number of lines that go through the circuit together.
const CHUNK: usize = 32;
/// A slot holds one chunk, and a line on either side of it that reading a neighbour may touch.
const SLOT: usize = CHUNK + 2;

/// A slot to read, with an offset of -1, 0 or 1 rows.
#[derive(Clone, Copy)]
struct Operand {
    slot: usize,
    dy: isize,
}

enum Operation {
    Zero,
    West,
    East,
    Logic(Logic),
}

/// What a gate compiles to.
enum CompiledGate {
    /// The gate only reads a slot that is already filled, so it needs no instruction.
    Alias(Operand),
    Computed(Operation),
}

struct Instruction {
    operation: Operation,
    inputs: [Operand; 3],
    output: usize,
}

/// A compiled circuit. The first slots hold the input planes.
pub(super) struct Program {
    instructions: Vec<Instruction>,
    outputs: Vec<Operand>,
    slots: usize,
}

impl Program {
    pub(super) fn new(circuit: &Circuit) -> Self {
        let planes = circuit.outputs.len();
        // A north or south gate only reads its source's slot at an offset, so that slot must stay allocated.
        let held = |wire: usize| match circuit.gates[wire] {
            Gate::North(source) | Gate::South(source) => source,
            _ => wire,
        };
        let mut last_use = vec![0; circuit.gates.len()];
        for (wire, gate) in circuit.gates.iter().enumerate() {
            for &input in gate.inputs() {
                last_use[held(input)] = wire;
            }
        }
        for &wire in &circuit.outputs {
            last_use[held(wire)] = usize::MAX;
        }

        let mut program = Self { instructions: Vec::new(), outputs: Vec::new(), slots: planes };
        let mut operands = Vec::<Operand>::new();
        let mut free = Vec::new();
        for (wire, gate) in circuit.gates.iter().enumerate() {
            let compiled = match *gate {
                Gate::Plane(slot) => CompiledGate::Alias(Operand { slot, dy: 0 }),
                Gate::North(source) => CompiledGate::Alias(Operand { dy: -1, ..operands[source] }),
                Gate::South(source) => CompiledGate::Alias(Operand { dy: 1, ..operands[source] }),
                Gate::Zero => CompiledGate::Computed(Operation::Zero),
                Gate::West(_) => CompiledGate::Computed(Operation::West),
                Gate::East(_) => CompiledGate::Computed(Operation::East),
                Gate::Logic(logic, _) => CompiledGate::Computed(Operation::Logic(logic)),
            };
            let operand = match compiled {
                CompiledGate::Alias(operand) => operand,
                CompiledGate::Computed(operation) => {
                    let output = free.pop().unwrap_or(program.slots);
                    program.slots = program.slots.max(output + 1);
                    let input = |index: usize| {
                        gate.inputs().get(index).map_or(Operand { slot: 0, dy: 0 }, |&input| operands[input])
                    };
                    program.instructions.push(Instruction { operation, inputs: std::array::from_fn(input), output });
                    for &input in gate.inputs() {
                        let slot = operands[input].slot;
                        if last_use[held(input)] == wire && slot >= planes && !free.contains(&slot) {
                            free.push(slot);
                        }
                    }
                    Operand { slot: output, dy: 0 }
                }
            };
            operands.push(operand);
        }
        program.outputs = circuit.outputs.iter().map(|&wire| operands[wire]).collect();
        program
    }

    /// Advances the given lines of each plane by one generation. In a wide block, the first and last of them are only
    /// read.
    #[inline(always)]
    pub(super) fn run<S: Simd>(
        &self,
        simd: S,
        block: &mut [Line],
        layout: Layout,
        lines: Range<usize>,
        scratch: &mut Vec<Line>,
    ) {
        if scratch.len() < self.slots * SLOT {
            scratch.resize(self.slots * SLOT, Line::default());
        }
        let plane_lines = block.len() / self.outputs.len();
        let (row_words, rim) = if layout == Layout::Wide { (16, 1) } else { (2, 0) };
        let mut start = lines.start;
        while start + 2 * rim < lines.end {
            let count = CHUNK.min(lines.end - start);
            for (plane, slot) in scratch.chunks_exact_mut(SLOT).take(self.outputs.len()).enumerate() {
                // The previous chunk has overwritten this chunk's first row in the block, so take that row from the
                // slot.
                let kept = usize::from(start > lines.start);
                slot[1] = slot[CHUNK - 1];
                slot[1 + kept..1 + count].copy_from_slice(&block[plane * plane_lines + start..][kept..count]);
            }
            let words: &mut [u32] = bytemuck::cast_slice_mut(scratch);
            let first_word =
                |operand: Operand| (operand.slot * SLOT * 16 + 16).wrapping_add_signed(operand.dy * row_words);
            for instruction in &self.instructions {
                let inputs = [0, 1, 2].map(|input| first_word(instruction.inputs[input]));
                execute(
                    simd,
                    &instruction.operation,
                    words,
                    inputs,
                    first_word(Operand { slot: instruction.output, dy: 0 }),
                    count * 16,
                );
            }
            for (plane, &output) in self.outputs.iter().enumerate() {
                let result = &words[first_word(output)..][rim * 16..(count - rim) * 16];
                bytemuck::cast_slice_mut(&mut block[plane * plane_lines + start..][rim..count - rim])
                    .copy_from_slice(result);
            }
            start += count - 2 * rim;
        }
    }
}

#[inline(always)]
fn execute<S: Simd>(
    simd: S,
    operation: &Operation,
    words: &mut [u32],
    [a, b, c]: [usize; 3],
    output: usize,
    length: usize,
) {
    let (before, rest) = words.split_at_mut(output);
    let (results, after) = rest.split_at_mut(length);
    let input = |start: usize| {
        if start < output { &before[start..][..length] } else { &after[start - output - length..][..length] }
    };
    macro_rules! each {
        ($first:expr, $second:expr, |$a:ident, $b:ident, $c:pat_param| $result:expr) => {{
            let inputs = input($first)
                .as_chunks::<16>()
                .0
                .iter()
                .zip(input($second).as_chunks::<16>().0)
                .zip(input(c).as_chunks::<16>().0);
            for (result, ((first, second), third)) in results.as_chunks_mut::<16>().0.iter_mut().zip(inputs) {
                let $a = u32x16::load_array_ref(simd, first);
                let $b = u32x16::load_array_ref(simd, second);
                let $c = u32x16::load_array_ref(simd, third);
                *result = ($result).to_array();
            }
        }};
    }
    macro_rules! each_logic {
        ($logic:expr; $($name:ident)*) => {
            match $logic {
                $(Logic::$name => each!(a, b, |a, b, c| Logic::$name.apply(a, b, c)),)*
                Logic::Table(_) => unreachable!("the interpreter is given no fused circuit"),
            }
        };
    }
    match operation {
        Operation::Zero => results.fill(0),
        Operation::West => each!(a, a - 1, |word, before, _| word << 1 | before >> 31),
        Operation::East => each!(a, a + 1, |word, after, _| word >> 1 | after << 31),
        Operation::Logic(logic) => each_logic!(logic; Not And Or Xor AndNot Xor3 Majority Select),
    }
}
