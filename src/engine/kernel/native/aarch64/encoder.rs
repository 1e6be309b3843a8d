//! The encoder for 64-bit ARM. It uses all 32 NEON registers, which hold 128 bits each.

use crate::engine::kernel::block::Line;
use crate::engine::kernel::native::allocator::{MachineInstruction, Operand, Register};
use crate::engine::kernel::native::architecture::Architecture;
use crate::engine::kernel::native::listing::{Address, Binary, Constants, Unary};
use crate::rule::circuit::Logic;

pub(super) const NEON: Architecture = Architecture {
    vector_bytes: 16,
    registers: 32,
    has_memory_operands: false,
    has_gate: |logic| logic == Logic::Select,
};
/// The SHA3 extension, which all of Apple's processors for the Mac have, adds `eor3`.
pub(super) const NEON_SHA3: Architecture =
    Architecture { has_gate: |logic| matches!(logic, Logic::Select | Logic::Xor3), ..NEON };

/// The type of a generated function. It computes one generation of the cells from `first` up to `end`, and always
/// runs at least one iteration.
pub(in crate::engine::kernel::native) type Function =
    unsafe extern "C" fn(first: *mut u64, end: *const u64, spills: *mut Line, constants: *const Constants);

// These are the general registers in which the arguments arrive, and one that a function may overwrite.
const FIRST: u32 = 0;
const END: u32 = 1;
const SPILLS: u32 = 2;
const CONSTANTS: u32 = 3;
const TEMPORARY: u32 = 9;

// These are the instructions of Arm's manual, with zeros in their register and offset fields.
const AND: u32 = 0x4e20_1c00;
const BIC: u32 = 0x4e60_1c00;
const ORR: u32 = 0x4ea0_1c00;
const EOR: u32 = 0x6e20_1c00;
const BSL: u32 = 0x6e60_1c00;
const BIT: u32 = 0x6ea0_1c00;
const BIF: u32 = 0x6ee0_1c00;
const EOR3: u32 = 0xce00_0000;
const ADD_LANES: u32 = 0x4ee0_8400;
const USHL: u32 = 0x6ee0_4400;
const USHR_BY_ONE: u32 = 0x6f7f_0400;
const EXT_BY_ONE_LANE: u32 = 0x6e00_4000;
const ADD_IMMEDIATE: u32 = 0x9100_0000;
const IMMEDIATE_TIMES_4096: u32 = 1 << 22;
const LOAD: Transfer = Transfer { aligned: 0x3dc0_0000, unaligned: 0x3cc0_0000 };
const STORE: Transfer = Transfer { aligned: 0x3d80_0000, unaligned: 0x3c80_0000 };

/// The two forms of a load or a store.
struct Transfer {
    /// This form takes a multiple of 16 below 65,536 as its offset.
    aligned: u32,
    /// This form takes any offset below 256.
    unaligned: u32,
}

/// Returns a [`Function`] that repeats the instructions, and moves on by `step_bytes` after each iteration.
pub(in crate::engine::kernel::native) fn encode(
    instructions: &[MachineInstruction],
    step_bytes: usize,
    _: Architecture,
) -> Vec<u8> {
    /// A function must keep d8 to d15, so these store them on the stack and load them again.
    const SAVE_REGISTERS: [u32; 4] = [0x6dbc_27e8, 0x6d01_2fea, 0x6d02_37ec, 0x6d03_3fee];
    const RESTORE_REGISTERS: [u32; 4] = [0x6d43_3fee, 0x6d42_37ec, 0x6d41_2fea, 0x6cc4_27e8];
    const COMPARE: u32 = 0xeb00_001f;
    const BRANCH_IF_LOWER: u32 = 0x5400_0003;
    const RETURN: u32 = 0xd65f_03c0;

    let mut encoder = Encoder { code: SAVE_REGISTERS.into(), temporary: None };
    for &instruction in instructions {
        encoder.instruction(instruction);
    }
    encoder.add_offset(FIRST, FIRST, step_bytes);
    let mut code = encoder.code;
    code.push(COMPARE | END << 16 | FIRST << 5);
    // A branch's distance counts instructions from the branch itself, in 19 bits.
    let distance = code.len() - SAVE_REGISTERS.len();
    assert!(distance < 1 << 18, "the branch fits in 19 bits");
    code.push(BRANCH_IF_LOWER | ((1 << 19) - distance as u32) << 5);
    code.extend(RESTORE_REGISTERS);
    code.push(RETURN);
    code.into_iter().flat_map(u32::to_le_bytes).collect()
}

fn field(register: Register) -> u32 {
    assert!(register < NEON.registers, "NEON has 32 registers");
    register.into()
}

struct Encoder {
    code: Vec<u32>,
    /// The base register and the offset whose sum is in [`TEMPORARY`].
    temporary: Option<(u32, usize)>,
}

impl Encoder {
    fn instruction(&mut self, instruction: MachineInstruction) {
        match instruction {
            MachineInstruction::Load { result, address } => self.transfer(LOAD, result, address),
            MachineInstruction::Store { address, source } => self.transfer(STORE, source, address),
            MachineInstruction::Unary { kind, result, source } => match kind {
                Unary::Halve => self.emit(USHR_BY_ONE, result, &[source]),
                Unary::RotateUp | Unary::RotateDown => self.emit(EXT_BY_ONE_LANE, result, &[source, source]),
            },
            MachineInstruction::Binary { kind, result, first, second: Operand::Register(second) } => match kind {
                Binary::And => self.emit(AND, result, &[first, second]),
                Binary::Or => self.emit(ORR, result, &[first, second]),
                Binary::Xor => self.emit(EOR, result, &[first, second]),
                Binary::NotAnd => self.emit(BIC, result, &[second, first]),
                Binary::Add => self.emit(ADD_LANES, result, &[first, second]),
                Binary::ShiftLeft | Binary::ShiftRight => self.emit(USHL, result, &[first, second]),
            },
            MachineInstruction::Binary { .. } => unreachable!("NEON has no operands in memory"),
            MachineInstruction::Ternary { logic: Logic::Xor3, result, inputs } => self.emit(EOR3, result, &inputs),
            MachineInstruction::Ternary { logic: Logic::Select, result, inputs } => self.select(result, inputs),
            MachineInstruction::Ternary { logic, .. } => unreachable!("NEON has no instruction for {logic:?}"),
        }
    }

    fn emit(&mut self, opcode: u32, result: Register, inputs: &[Register]) {
        const INPUT_POSITIONS: [u32; 3] = [5, 16, 10];
        let mut word = opcode | field(result);
        for (&input, position) in inputs.iter().zip(INPUT_POSITIONS) {
            word |= field(input) << position;
        }
        self.code.push(word);
    }

    /// A selection overwrites one of its inputs, and there is an instruction for each of the three.
    fn select(&mut self, result: Register, [condition, if_set, if_clear]: [Register; 3]) {
        if result == if_clear {
            self.emit(BIT, result, &[if_set, condition]);
        } else if result == if_set {
            self.emit(BIF, result, &[if_clear, condition]);
        } else {
            if result != condition {
                self.emit(ORR, result, &[condition, condition]);
            }
            self.emit(BSL, result, &[if_set, if_clear]);
        }
    }

    fn transfer(&mut self, forms: Transfer, register: Register, address: Address) {
        let (mut base, mut offset) = match address {
            Address::Cells(offset) => (FIRST, offset),
            Address::Spills(offset) => (SPILLS, offset),
            Address::Constants(offset) => (CONSTANTS, offset),
        };
        let is_aligned = offset.is_multiple_of(16);
        let reach = if is_aligned { 1 << 16 } else { 1 << 8 };
        if offset >= reach {
            let start = offset - offset % reach;
            if self.temporary != Some((base, start)) {
                self.add_offset(TEMPORARY, base, start);
                self.temporary = Some((base, start));
            }
            base = TEMPORARY;
            offset -= start;
        }
        let offset = offset as u32;
        let opcode = if is_aligned { forms.aligned | (offset / 16) << 10 } else { forms.unaligned | offset << 12 };
        self.code.push(opcode | base << 5 | field(register));
    }

    /// Adds a positive number to a general register. One instruction adds 12 bits of it.
    fn add_offset(&mut self, result: u32, mut source: u32, offset: usize) {
        assert!((1..1 << 24).contains(&offset), "an offset fits in 24 bits");
        for (bits, scale) in [(offset as u32 / 4096, IMMEDIATE_TIMES_4096), (offset as u32 % 4096, 0)] {
            if bits > 0 {
                self.code.push(ADD_IMMEDIATE | scale | bits << 10 | source << 5 | result);
                source = result;
            }
        }
    }
}
