//! The encoder for x86-64. With AVX-512 there are twice as many registers of twice the size, and any gate of three
//! inputs is one instruction.

use crate::engine::kernel::block::Line;
use crate::engine::kernel::native::allocator::{MachineInstruction, Operand, Register};
use crate::engine::kernel::native::architecture::Architecture;
use crate::engine::kernel::native::listing::{Address, Binary, Constants, Unary};
use crate::rule::circuit::Logic;

pub(super) const AVX2: Architecture =
    Architecture { vector_bytes: 32, registers: 16, has_memory_operands: true, has_gate: |_| false };
pub(super) const AVX512: Architecture =
    Architecture { vector_bytes: 64, registers: 32, has_memory_operands: true, has_gate: |_| true };

/// The type of a generated function. It computes one generation of the cells from `first` up to `end`, and always
/// runs at least one iteration.
pub(in crate::engine::kernel::native) type Function =
    unsafe extern "sysv64" fn(first: *mut u64, end: *const u64, spills: *mut Line, constants: *const Constants);

// These are the numbers of the registers in which `first`, `spills` and `constants` arrive. `end` is in RSI.
const RDI: u8 = 7;
const RDX: u8 = 2;
const RCX: u8 = 1;

/// A 256-bit AVX instruction, in the terms of Intel's manual.
#[derive(Clone, Copy)]
struct Opcode {
    /// The implied prefix: 1 means 66, and 2 means F3.
    prefix: u8,
    /// The opcode map: 1 means 0F, 2 means 0F38, and 3 means 0F3A.
    map: u8,
    /// The W bit.
    is_wide: bool,
    byte: u8,
}

const fn opcode_66_0f(byte: u8) -> Opcode {
    Opcode { prefix: 1, map: 1, is_wide: false, byte }
}

const VMOVDQU_LOAD: Opcode = Opcode { prefix: 2, ..opcode_66_0f(0x6f) };
const VMOVDQU_STORE: Opcode = Opcode { prefix: 2, ..opcode_66_0f(0x7f) };
const VPSRLQ: Opcode = opcode_66_0f(0x73);
/// Several shifts share an opcode. This number in the register field selects `vpsrlq`.
const VPSRLQ_EXTENSION: u8 = 2;
const VPERMQ: Opcode = Opcode { map: 3, is_wide: true, ..opcode_66_0f(0x00) };
const VALIGNQ: Opcode = Opcode { map: 3, is_wide: true, ..opcode_66_0f(0x03) };
const VPTERNLOGQ: Opcode = Opcode { map: 3, is_wide: true, ..opcode_66_0f(0x25) };
const MODE_8_BIT_OFFSET: u8 = 0x40;
const MODE_32_BIT_OFFSET: u8 = 0x80;
const MODE_REGISTER: u8 = 0xc0;
/// The value of the VEX prefix's register field in an instruction that does not use it.
const UNUSED: Register = 0;

fn binary_opcode(kind: Binary) -> Opcode {
    match kind {
        Binary::And => opcode_66_0f(0xdb),
        Binary::Or => opcode_66_0f(0xeb),
        Binary::Xor => opcode_66_0f(0xef),
        Binary::NotAnd => opcode_66_0f(0xdf),
        Binary::Add => opcode_66_0f(0xd4),
        Binary::ShiftLeft => Opcode { map: 2, is_wide: true, ..opcode_66_0f(0x47) },
        Binary::ShiftRight => Opcode { map: 2, is_wide: true, ..opcode_66_0f(0x45) },
    }
}

/// Returns a [`Function`] that repeats the instructions, and moves on by `step_bytes` after each iteration.
pub(in crate::engine::kernel::native) fn encode(
    instructions: &[MachineInstruction],
    step_bytes: usize,
    architecture: Architecture,
) -> Vec<u8> {
    const ENDBR64: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfa];
    const ADD_TO_RDI: [u8; 3] = [0x48, 0x83, 0xc7];
    const COMPARE_RDI_WITH_RSI: [u8; 3] = [0x48, 0x39, 0xf7];
    const JUMP_IF_BELOW: [u8; 2] = [0x0f, 0x82];
    const VZEROUPPER: [u8; 3] = [0xc5, 0xf8, 0x77];
    const RETURN: u8 = 0xc3;

    let mut code = ENDBR64.to_vec();
    let loop_start = code.len();
    for &instruction in instructions {
        encode_instruction(&mut code, instruction, architecture);
    }
    code.extend(ADD_TO_RDI);
    code.extend(i8::try_from(step_bytes).expect("the step fits in a signed byte").to_le_bytes());
    code.extend(COMPARE_RDI_WITH_RSI);
    code.extend(JUMP_IF_BELOW);
    // A jump's distance counts from the end of the jump instruction.
    let distance = i32::try_from(code.len() + size_of::<i32>() - loop_start).expect("the jump fits in 32 bits");
    code.extend((-distance).to_le_bytes());
    code.extend(VZEROUPPER);
    code.push(RETURN);
    code
}

fn encode_instruction(code: &mut Vec<u8>, instruction: MachineInstruction, architecture: Architecture) {
    let is_avx512 = architecture.vector_bytes == AVX512.vector_bytes;
    let append = if is_avx512 { encode_evex } else { encode_vex };
    match instruction {
        MachineInstruction::Load { result, address } => {
            append(code, VMOVDQU_LOAD, result, UNUSED, Operand::Memory(address));
        }
        MachineInstruction::Store { address, source } => {
            append(code, VMOVDQU_STORE, source, UNUSED, Operand::Memory(address));
        }
        MachineInstruction::Unary { kind, result, source } => {
            let (opcode, register, vex_register, immediate) = match kind {
                Unary::Halve => (VPSRLQ, VPSRLQ_EXTENSION, result, 1),
                Unary::RotateUp if is_avx512 => (VALIGNQ, result, source, 7),
                Unary::RotateDown if is_avx512 => (VALIGNQ, result, source, 1),
                Unary::RotateUp => (VPERMQ, result, UNUSED, 0b10_01_00_11),
                Unary::RotateDown => (VPERMQ, result, UNUSED, 0b00_11_10_01),
            };
            append(code, opcode, register, vex_register, Operand::Register(source));
            code.push(immediate);
        }
        MachineInstruction::Binary { kind, result, first, second } => {
            append(code, binary_opcode(kind), result, first, second);
        }
        MachineInstruction::Ternary { logic, result, mut inputs } => {
            // The instruction reads its result's register as one of the inputs.
            let overwritten = inputs.iter().position(|&input| input == result).unwrap_or_else(|| {
                encode_evex(code, VMOVDQU_LOAD, result, UNUSED, Operand::Register(inputs[0]));
                0
            });
            // Its truth table has the highest index bit for that input, and the lowest for the last operand.
            let mut tables = Logic::INPUT_TABLES;
            tables.reverse();
            tables.swap(0, overwritten);
            inputs.swap(0, overwritten);
            encode_evex(code, VPTERNLOGQ, result, inputs[1], Operand::Register(inputs[2]));
            code.push(logic.apply(tables[0], tables[1], tables[2]));
        }
    }
}

/// Appends a VEX prefix, the opcode, the ModRM byte and any displacement. The prefix names `vex_register`, and the
/// ModRM byte names `register` and `operand`.
fn encode_vex(code: &mut Vec<u8>, opcode: Opcode, register: Register, vex_register: Register, operand: Operand) {
    const LENGTH_256: u8 = 1 << 2;
    const NO_INDEX_REGISTER: u8 = 1 << 6;

    let (base, offset) = base_and_offset(operand);
    assert!(register.max(vex_register).max(base) < AVX2.registers, "AVX2 has 16 registers");

    // The prefix holds its register, and the fourth bit of each of the other two, in inverted form.
    let high_register = !register >> 3 & 1;
    let high_base = !base >> 3 & 1;
    let last_byte = (!vex_register & 15) << 3 | LENGTH_256 | opcode.prefix;
    let has_short_prefix = opcode.map == 1 && !opcode.is_wide && base < 8;
    if has_short_prefix {
        code.extend([0xc5, high_register << 7 | last_byte]);
    } else {
        let middle_byte = high_register << 7 | NO_INDEX_REGISTER | high_base << 5 | opcode.map;
        code.extend([0xc4, middle_byte, u8::from(opcode.is_wide) << 7 | last_byte]);
    }
    code.push(opcode.byte);
    encode_operands(code, register, base, offset, 1);
}

/// Works like [`encode_vex`], with the EVEX prefix of AVX-512. Every instruction is in its form for 64-bit lanes.
fn encode_evex(code: &mut Vec<u8>, opcode: Opcode, register: Register, vex_register: Register, operand: Operand) {
    const WIDE_LANES: u8 = 1 << 7;
    const ALWAYS_SET: u8 = 1 << 2;
    const LENGTH_512: u8 = 1 << 6;

    let (base, offset) = base_and_offset(operand);
    assert!(register.max(vex_register).max(base) < AVX512.registers, "AVX-512 has 32 registers");
    let inverted = |register: Register, bit: u8| !register >> bit & 1;
    let high_bits =
        inverted(register, 3) << 3 | inverted(base, 4) << 2 | inverted(base, 3) << 1 | inverted(register, 4);
    code.push(0x62);
    code.push(high_bits << 4 | opcode.map);
    code.push(WIDE_LANES | (!vex_register & 15) << 3 | ALWAYS_SET | opcode.prefix);
    code.push(LENGTH_512 | inverted(vex_register, 4) << 3);
    code.push(opcode.byte);
    encode_operands(code, register, base, offset, AVX512.vector_bytes);
}

fn base_and_offset(operand: Operand) -> (Register, Option<usize>) {
    match operand {
        Operand::Register(other) => (other, None),
        Operand::Memory(Address::Cells(offset)) => (RDI, Some(offset)),
        Operand::Memory(Address::Spills(offset)) => (RDX, Some(offset)),
        Operand::Memory(Address::Constants(offset)) => (RCX, Some(offset)),
    }
}

/// Appends the ModRM byte and any displacement. A displacement of one byte counts in units of `short_unit`.
fn encode_operands(code: &mut Vec<u8>, register: Register, base: Register, offset: Option<usize>, short_unit: usize) {
    let registers = (register & 7) << 3 | base & 7;
    let Some(offset) = offset else {
        code.push(MODE_REGISTER | registers);
        return;
    };
    if offset.is_multiple_of(short_unit)
        && let Ok(units) = i8::try_from(offset / short_unit)
    {
        code.push(MODE_8_BIT_OFFSET | registers);
        code.extend(units.to_le_bytes());
    } else {
        code.push(MODE_32_BIT_OFFSET | registers);
        code.extend(i32::try_from(offset).expect("an offset fits in 32 bits").to_le_bytes());
    }
}
