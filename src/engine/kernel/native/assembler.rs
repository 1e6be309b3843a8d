//! Gives a listing's values registers, and encodes it as an x86-64 loop.

use super::listing::{Address, Binary, Instruction, Unary, Value};

const REGISTERS: usize = 16;
/// The numbers of the registers that hold the arguments.
const RDI: u8 = 7;
const RDX: u8 = 2;
const RCX: u8 = 1;

#[derive(Clone, Copy)]
enum Operand {
    Register(u8),
    Memory(Address),
}

/// An AVX instruction on 256 bits, as Intel's manual lists it.
#[derive(Clone, Copy)]
struct Opcode {
    /// 1 for 66, 2 for F3.
    prefix: u8,
    /// 1 for 0F, 2 for 0F38, 3 for 0F3A.
    map: u8,
    is_wide: bool,
    byte: u8,
}

const fn plain(byte: u8) -> Opcode {
    Opcode { prefix: 1, map: 1, is_wide: false, byte }
}

const LOAD: Opcode = Opcode { prefix: 2, ..plain(0x6f) };
const STORE: Opcode = Opcode { prefix: 2, ..plain(0x7f) };
const SHIFT_BY_NUMBER: Opcode = plain(0x73);
const PERMUTE: Opcode = Opcode { map: 3, is_wide: true, ..plain(0x00) };

fn opcode(kind: Binary) -> Opcode {
    match kind {
        Binary::And => plain(0xdb),
        Binary::Or => plain(0xeb),
        Binary::Xor => plain(0xef),
        Binary::NotAnd => plain(0xdf),
        Binary::Add => plain(0xd4),
        Binary::ShiftLeft => Opcode { map: 2, is_wide: true, ..plain(0x47) },
        Binary::ShiftRight => Opcode { map: 2, is_wide: true, ..plain(0x45) },
    }
}

#[derive(Default)]
struct Assembler {
    code: Vec<u8>,
    /// For each value, the instructions that have still to use it, the last one first.
    uses: Vec<Vec<usize>>,
    /// For each value, where it is in memory, if it is.
    homes: Vec<Option<Address>>,
    held: [Option<Value>; REGISTERS],
    spills: usize,
    free_spills: Vec<Address>,
}

/// A function that repeats the listing, `step` bytes further on each time, and the 32-byte spills that it needs.
pub(super) fn assemble(listing: &[Instruction], step: usize) -> (Vec<u8>, usize) {
    const BRANCH_TARGET: [u8; 4] = [0xf3, 0x0f, 0x1e, 0xfa];
    const ADD_TO_RDI: [u8; 3] = [0x48, 0x83, 0xc7];
    const COMPARE_RDI_WITH_RSI: [u8; 3] = [0x48, 0x39, 0xf7];
    const JUMP_IF_BELOW: [u8; 2] = [0x0f, 0x82];
    const CLEAR_UPPER_HALVES_AND_RETURN: [u8; 4] = [0xc5, 0xf8, 0x77, 0xc3];

    let (uses, homes) = (vec![Vec::new(); listing.len()], vec![None; listing.len()]);
    let mut assembler = Assembler { code: BRANCH_TARGET.into(), uses, homes, ..Assembler::default() };
    for (index, instruction) in listing.iter().enumerate().rev() {
        instruction.inputs().for_each(|input| assembler.uses[input].push(index));
    }
    listing.iter().enumerate().for_each(|(value, &instruction)| assembler.add(value, instruction));
    let mut code = assembler.code;
    code.extend([&ADD_TO_RDI[..], &[step as u8], &COMPARE_RDI_WITH_RSI, &JUMP_IF_BELOW].concat());
    code.extend((BRANCH_TARGET.len() as i32 - code.len() as i32 - 4).to_le_bytes());
    code.extend(CLEAR_UPPER_HALVES_AND_RETURN);
    (code, assembler.spills)
}

impl Assembler {
    fn add(&mut self, value: Value, instruction: Instruction) {
        match instruction {
            Instruction::Load(address) => self.homes[value] = Some(address),
            Instruction::Store(address, source) => {
                let register = self.loaded(source, source);
                self.encode(STORE, register, 0, Operand::Memory(address));
                self.release(source);
            }
            Instruction::Unary(kind, source) => {
                let source_register = Operand::Register(self.loaded(source, source));
                self.release(source);
                let result = self.claim(value, value);
                match kind {
                    // The first field says which shift it is.
                    Unary::Halve => self.encode(SHIFT_BY_NUMBER, 2, result, source_register),
                    Unary::RotateUp | Unary::RotateDown => self.encode(PERMUTE, result, 0, source_register),
                }
                self.code.push(match kind {
                    Unary::Halve => 1,
                    Unary::RotateUp => 0b10_01_00_11,
                    Unary::RotateDown => 0b00_11_10_01,
                });
            }
            Instruction::Binary(kind, mut first, mut second) => {
                // Only the second can come straight from memory.
                if matches!(kind, Binary::And | Binary::Or | Binary::Xor) && self.register_of(first).is_none() {
                    std::mem::swap(&mut first, &mut second);
                }
                let first_register = self.loaded(first, second);
                let has_room = self.held.contains(&None);
                let second_operand = match (self.register_of(second), self.homes[second]) {
                    (None, Some(home)) if !has_room || self.uses[second].len() == 1 => Operand::Memory(home),
                    _ => Operand::Register(self.loaded(second, first)),
                };
                self.release(first);
                // Its place in memory must outlast any spill that the result brings about.
                let is_in_memory = matches!(second_operand, Operand::Memory(_));
                if !is_in_memory {
                    self.release(second);
                }
                let result = self.claim(value, value);
                self.encode(opcode(kind), result, first_register, second_operand);
                if is_in_memory {
                    self.release(second);
                }
            }
        }
    }

    fn register_of(&self, value: Value) -> Option<u8> {
        self.held.iter().position(|&held| held == Some(value)).map(|register| register as u8)
    }

    /// The register that holds a value, loading it if need be, without taking that of `kept`.
    fn loaded(&mut self, value: Value, kept: Value) -> u8 {
        self.register_of(value).unwrap_or_else(|| {
            let register = self.claim(value, kept);
            self.encode(LOAD, register, 0, Operand::Memory(self.homes[value].expect("a value is somewhere")));
            register
        })
    }

    /// A free register, or else that of the value which is needed last.
    fn claim(&mut self, value: Value, kept: Value) -> u8 {
        let next_use = |register: &usize| match self.held[*register] {
            None => usize::MAX,
            Some(held) if held == kept => 0,
            Some(held) => self.uses[held].last().copied().unwrap_or(usize::MAX),
        };
        let register = (0..REGISTERS).rev().max_by_key(next_use).unwrap_or(0);
        if let Some(evicted) = self.held[register].replace(value).filter(|&evicted| self.homes[evicted].is_none()) {
            let home = self.free_spills.pop().unwrap_or_else(|| {
                self.spills += 1;
                Address::Spills(32 * (self.spills as i32 - 1))
            });
            self.homes[evicted] = Some(home);
            self.encode(STORE, register as u8, 0, Operand::Memory(home));
        }
        register as u8
    }

    /// Counts one use, and after the last frees what the value took.
    fn release(&mut self, value: Value) {
        self.uses[value].pop();
        if self.uses[value].is_empty() {
            self.held.iter_mut().for_each(|held| *held = held.filter(|&held| held != value));
            self.free_spills.extend(self.homes[value].filter(|home| matches!(home, Address::Spills(_))));
        }
    }

    /// With a VEX prefix. `extra` is the register that the prefix names, or 0 for none.
    fn encode(&mut self, opcode: Opcode, register: u8, extra: u8, operand: Operand) {
        let (base, offset) = match operand {
            Operand::Register(other) => (other, None),
            Operand::Memory(Address::Cells(offset)) => (RDI, Some(offset)),
            Operand::Memory(Address::Spills(offset)) => (RDX, Some(offset)),
            Operand::Memory(Address::Constants(offset)) => (RCX, Some(offset)),
        };
        let (high_register, high_base) = (!register >> 3 & 1, !base >> 3 & 1);
        let tail = (!extra & 15) << 3 | 1 << 2 | opcode.prefix;
        if opcode.map == 1 && !opcode.is_wide && base < 8 {
            self.code.extend([0xc5, high_register << 7 | tail]);
        } else {
            self.code.extend([
                0xc4,
                high_register << 7 | 1 << 6 | high_base << 5 | opcode.map,
                u8::from(opcode.is_wide) << 7 | tail,
            ]);
        }
        let fields = (register & 7) << 3 | base & 7;
        match offset {
            None => self.code.extend([opcode.byte, 0xc0 | fields]),
            Some(offset @ ..=127) => self.code.extend([opcode.byte, 0x40 | fields, offset as u8]),
            Some(offset) => self.code.extend([&[opcode.byte, 0x80 | fields][..], &offset.to_le_bytes()].concat()),
        }
    }
}
