//! Assigns registers to the values of a listing, for any architecture.
//!
//! The listing has no branches, so the allocator knows when each value is used next. When no register is free, it
//! spills the value whose next use is furthest away, which is Belady's algorithm.

use super::architecture::Architecture;
use super::listing::{Address, Binary, Instruction, Unary, Value};
use crate::rule::circuit::Logic;

pub(super) type Register = u8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operand {
    Register(Register),
    Memory(Address),
}

/// An instruction on registers, ready for an encoder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum MachineInstruction {
    Load { result: Register, address: Address },
    Store { address: Address, source: Register },
    Unary { kind: Unary, result: Register, source: Register },
    Binary { kind: Binary, result: Register, first: Register, second: Operand },
    Ternary { logic: Logic, result: Register, inputs: [Register; 3] },
}

impl MachineInstruction {
    /// Returns the address of the vector that the instruction reads or writes in memory, if there is one.
    pub(super) fn address(self) -> Option<Address> {
        match self {
            Self::Load { address, .. }
            | Self::Store { address, .. }
            | Self::Binary { second: Operand::Memory(address), .. } => Some(address),
            Self::Unary { .. } | Self::Ternary { .. } | Self::Binary { second: Operand::Register(_), .. } => None,
        }
    }
}

#[derive(Default)]
pub(super) struct Allocation {
    pub instructions: Vec<MachineInstruction>,
    /// How much memory the instructions need for spilled values.
    pub spill_bytes: usize,
}

pub(super) fn allocate(listing: &[Instruction], architecture: Architecture) -> Allocation {
    let mut allocator = Allocator {
        architecture,
        output: Allocation::default(),
        uses: vec![Vec::new(); listing.len()],
        addresses: vec![None; listing.len()],
        registers: vec![None; architecture.registers.into()],
        free_spills: Vec::new(),
    };
    for (index, instruction) in listing.iter().enumerate().rev() {
        for input in instruction.inputs() {
            allocator.uses[input].push(index);
        }
    }
    for (value, &instruction) in listing.iter().enumerate() {
        allocator.add(value, instruction);
    }
    allocator.output
}

struct Allocator {
    architecture: Architecture,
    output: Allocation,
    /// For each value, the instructions that have yet to use it. The next one is at the end.
    uses: Vec<Vec<usize>>,
    /// For each value, the address of its copy in memory, if it has one.
    addresses: Vec<Option<Address>>,
    /// The value that each register holds.
    registers: Vec<Option<Value>>,
    free_spills: Vec<Address>,
}

impl Allocator {
    fn add(&mut self, value: Value, instruction: Instruction) {
        match instruction {
            Instruction::Load(address) => self.addresses[value] = Some(address),
            Instruction::Store(address, input) => {
                let source = self.load(input, &[]);
                self.emit(MachineInstruction::Store { address, source });
                self.finish_use(input);
            }
            Instruction::Unary(kind, input) => {
                let source = self.load(input, &[]);
                self.finish_use(input);
                let result = self.take_register(value, &[]);
                self.emit(MachineInstruction::Unary { kind, result, source });
            }
            Instruction::Binary(kind, first, second) => self.add_binary(value, kind, first, second),
            Instruction::Ternary(logic, inputs) => self.add_ternary(value, logic, inputs),
        }
    }

    fn add_ternary(&mut self, value: Value, logic: Logic, values: [Value; 3]) {
        let inputs = values.map(|input| self.load(input, &values));
        for input in values {
            self.finish_use(input);
        }
        // These instructions overwrite an input, so a result in any other register costs a copy.
        let result = match inputs.into_iter().find(|&input| self.registers[usize::from(input)].is_none()) {
            Some(freed) => {
                self.registers[usize::from(freed)] = Some(value);
                freed
            }
            None => self.take_register(value, &[]),
        };
        self.emit(MachineInstruction::Ternary { logic, result, inputs });
    }

    fn add_binary(&mut self, value: Value, kind: Binary, mut first: Value, mut second: Value) {
        // Only the second operand can be in memory, so exchanging the operands may save a load.
        if matches!(kind, Binary::And | Binary::Or | Binary::Xor) && self.register_of(first).is_none() {
            std::mem::swap(&mut first, &mut second);
        }
        let first_register = self.load(first, &[second]);
        // Loading the second operand pays only if it is used again and no other value has to be spilled for it.
        let is_worth_loading = self.registers.contains(&None) && self.uses[second].len() > 1;
        let second_operand = match (self.register_of(second), self.addresses[second]) {
            (None, Some(address)) if self.architecture.has_memory_operands && !is_worth_loading => {
                Operand::Memory(address)
            }
            _ => Operand::Register(self.load(second, &[first])),
        };
        self.finish_use(first);
        // Taking a register for the result may spill a value, which must not overwrite an operand in memory.
        let is_in_memory = matches!(second_operand, Operand::Memory(_));
        if !is_in_memory {
            self.finish_use(second);
        }
        let result = self.take_register(value, &[]);
        self.emit(MachineInstruction::Binary { kind, result, first: first_register, second: second_operand });
        if is_in_memory {
            self.finish_use(second);
        }
    }

    fn emit(&mut self, instruction: MachineInstruction) {
        self.output.instructions.push(instruction);
    }

    fn register_of(&self, value: Value) -> Option<Register> {
        self.registers.iter().position(|&held| held == Some(value)).map(|register| register as Register)
    }

    /// Returns the register that holds a value, and loads the value first if necessary. `kept` are not spilled.
    fn load(&mut self, value: Value, kept: &[Value]) -> Register {
        if let Some(register) = self.register_of(value) {
            return register;
        }
        let address = self.addresses[value].expect("a value that is in no register is in memory");
        let result = self.take_register(value, kept);
        self.emit(MachineInstruction::Load { result, address });
        result
    }

    /// Gives a value the lowest free register, or else the register of the value that is needed last. `kept` are not
    /// spilled.
    fn take_register(&mut self, value: Value, kept: &[Value]) -> Register {
        let next_use = |&register: &usize| match self.registers[register] {
            None => usize::MAX,
            Some(held) if kept.contains(&held) => 0,
            Some(held) => self.uses[held].last().copied().unwrap_or(usize::MAX),
        };
        let register = (0..self.registers.len()).rev().max_by_key(next_use).expect("there are registers");
        if let Some(evicted) = self.registers[register].replace(value)
            && self.addresses[evicted].is_none()
        {
            let address = self.take_spill_slot();
            self.addresses[evicted] = Some(address);
            self.emit(MachineInstruction::Store { address, source: register as Register });
        }
        register as Register
    }

    fn take_spill_slot(&mut self) -> Address {
        self.free_spills.pop().unwrap_or_else(|| {
            let address = Address::Spills(self.output.spill_bytes);
            self.output.spill_bytes += self.architecture.vector_bytes;
            address
        })
    }

    /// Records one use of a value. After the last use, its register and its spill slot are free again.
    fn finish_use(&mut self, value: Value) {
        self.uses[value].pop();
        if !self.uses[value].is_empty() {
            return;
        }
        if let Some(register) = self.register_of(value) {
            self.registers[usize::from(register)] = None;
        }
        if let Some(address @ Address::Spills(_)) = self.addresses[value] {
            self.free_spills.push(address);
        }
    }
}
