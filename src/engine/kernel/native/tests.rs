use super::allocator::{self, Allocation, MachineInstruction, Operand};
use super::architecture::Architecture;
use super::code::assert_addresses_in_bounds;
use super::error::CompileError;
use super::listing::{self, Address, Binary, Instruction};
use super::planes::plane_bytes;
use super::validate::ValidCircuit;
use super::{Processor, encode};
use crate::Rule;
use crate::engine::kernel::{Kernel, Layout, Line, RunOptions, Scratch, Walls};
use crate::engine::simd;
use crate::rule::circuit::{Circuit, Effort, Gate, Logic};
use crate::testing::{self, rule};
use fearless_simd::{Level, dispatch};
use hashbrown::HashMap;
use proptest::prelude::*;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

/// One rule of each family that has a circuit.
const RULES: [&str; 8] =
    ["B3/S23", "B36/S125", "B013/S23", "B2-a/S12", "B2/S34H", "345/2/4", "LifeHistory", "WireWorld"];
const LAYOUTS: [Layout; 2] = [Layout::Wide, Layout::Square];
const PLAIN: Architecture =
    Architecture { vector_bytes: 32, registers: 16, has_memory_operands: true, has_gate: |_| false };

fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// Returns AVX2, or the best that the processor has if it lacks that.
fn avx2_level() -> Level {
    simd::capped("avx2").unwrap()
}

fn is_native(rule: &Rule, layout: Layout, level: Level, effort: Effort) -> bool {
    matches!(Kernel::new(rule, layout, level, effort), Kernel::Native(_))
}

#[test]
fn every_family_is_compiled_exactly_when_the_processor_has_avx2_or_neon() {
    let is_supported = Processor::of(Level::new()).is_some();
    for text in RULES {
        for layout in LAYOUTS {
            for effort in [Effort::Quick, Effort::Thorough] {
                assert_eq!(is_native(&rule(text), layout, avx2_level(), effort), is_supported, "{text}");
            }
        }
    }
    // With AVX-512, only Life has no generated code.
    assert_eq!(is_native(&rule("B36/S23"), Layout::Wide, Level::new(), Effort::Quick), is_supported);
}

/// Returns the planes of a block in which only some rows are occupied, with states that the rule has.
fn random_block(rule: &Rule, row_words: usize, rows: usize, seed: u64) -> Vec<Line> {
    let plane_words = row_words * rows;
    let mut block = vec![Line::default(); rule.planes() * plane_words / 8];
    let words: &mut [u64] = bytemuck::cast_slice_mut(&mut block);
    let first_row = hash((seed, "first")) as usize % (rows / 2);
    let end_row = rows - hash((seed, "end")) as usize % (rows / 2);
    for cell in first_row * row_words * 64..end_row * row_words * 64 {
        let state = hash((seed, cell)) % u64::from(rule.states());
        for plane in 0..rule.planes() {
            words[plane * plane_words + cell / 64] |= (state >> plane & 1) << (cell % 64);
        }
    }
    block
}

/// Runs both kernels on the same block from generation `start`, and compares the cells that are still valid.
fn assert_equals_portable(rule: &Rule, layout: Layout, generations: usize, start: u64, wall: Option<u8>, seed: u64) {
    let (row_words, rows) = if layout == Layout::Wide { (8, 40) } else { (1, 64) };
    // A wall of live cells makes a rule stop keeping empty space empty, which the kernel must be told.
    let rule = &match wall {
        Some(1) => rule.on_unchecked("A99,99".parse().unwrap()),
        _ => rule.clone(),
    };
    let open = vec![Line([0x00ff_ffff; 16]); row_words * rows / 8];
    let run = |kernel: Kernel| {
        let mut block = random_block(rule, row_words, rows, seed);
        if wall.is_some() {
            // The engines fill the walls before the first generation.
            for (index, word) in bytemuck::cast_slice_mut::<_, u32>(&mut block).iter_mut().enumerate() {
                let is_alive = wall == Some(1) && index < 2 * row_words * rows;
                *word = *word & 0x00ff_ffff | if is_alive { 0xff00_0000 } else { 0 };
            }
        }
        let walls = wall.map(|state| Walls { open: &open, state });
        let options = RunOptions {
            layout,
            generations,
            phase: rule.period().phase_after(0, start),
            corner_phase: 0,
            walls,
            prefetch: None,
        };
        dispatch!(avx2_level(), simd => kernel.run(simd, &mut block, options, &mut Scratch::default()));
        let mut valid = Vec::new();
        for plane in bytemuck::cast_slice::<_, u64>(&block).chunks(row_words * rows) {
            for row in plane.chunks(row_words).take(rows - generations).skip(generations) {
                let mut row = row.to_vec();
                row[0] &= u64::MAX << generations;
                row[row_words - 1] &= u64::MAX >> generations;
                valid.push(row);
            }
        }
        valid
    };
    let expected = run(Kernel::portable(rule, Effort::Quick));
    for (level, effort) in
        [(avx2_level(), Effort::Quick), (Level::new(), Effort::Quick), (Level::new(), Effort::ThreeInput)]
    {
        let compiled = run(Kernel::new(rule, layout, level, effort));
        assert!(compiled == expected, "{rule}, {row_words} words in a row, {level:?}");
    }
}

#[test]
fn every_family_equals_the_portable_code() {
    for text in RULES {
        for layout in LAYOUTS {
            for (generations, start, wall) in [(1, 0, None), (8, 1, None), (5, 0, Some(0)), (3, 1, Some(1))] {
                assert_equals_portable(&rule(text), layout, generations, start, wall, 1);
            }
        }
    }
}

proptest! {
    #![proptest_config(testing::seeded(60))]

    #[test]
    fn any_3x3_rule_is_compiled_and_equals_the_portable_code(
        text in testing::three_by_three_text(), is_wide: bool, generations in 1..16_usize, start in 0..2_u64, seed: u64,
    ) {
        let rule = rule(&text);
        let layout = if is_wide { Layout::Wide } else { Layout::Square };
        prop_assert_eq!(is_native(&rule, layout, avx2_level(), Effort::Quick), Processor::of(Level::new()).is_some());
        assert_equals_portable(&rule, layout, generations, start, None, seed);
    }
}

#[test]
fn a_malformed_circuit_is_refused() {
    let error = |gates: &[Gate], outputs: &[usize]| {
        ValidCircuit::new(&Circuit { gates: gates.to_vec(), outputs: outputs.to_vec() }, 1).err()
    };
    let cell = Gate::Plane(0);
    assert!(error(&[cell, Gate::West(0), Gate::North(1)], &[2]).is_none());
    assert!(matches!(error(&[cell, Gate::West(0), Gate::West(1)], &[2]), Some(CompileError::ReachesTooFar(2))));
    let through_logic = [cell, Gate::South(0), Gate::Logic(Logic::And, [0, 1, 0]), Gate::South(2)];
    assert!(matches!(error(&through_logic, &[3]), Some(CompileError::ReachesTooFar(3))));
    assert!(matches!(error(&[Gate::Plane(1)], &[0]), Some(CompileError::UnknownPlane(0))));
    assert!(matches!(error(&[cell, Gate::East(1)], &[1]), Some(CompileError::UndefinedInput(1))));
    assert!(matches!(error(&[cell], &[1]), Some(CompileError::WrongOutputs)));
    assert!(matches!(error(&[cell], &[0, 0]), Some(CompileError::WrongOutputs)));
}

#[test]
fn an_address_outside_the_guaranteed_memory_is_refused() {
    let is_accepted = |address| {
        let instructions = vec![MachineInstruction::Load { result: 0, address }];
        let allocation = Allocation { instructions, spill_bytes: 32 };
        std::panic::catch_unwind(|| assert_addresses_in_bounds(&allocation, 1, Layout::Square, PLAIN)).is_ok()
    };
    for address in [Address::Cells(16), Address::Constants(224), Address::Spills(0)] {
        assert!(is_accepted(address), "{address:?}");
    }
    let second_plane = Address::Cells(plane_bytes(Layout::Square));
    for address in [Address::Cells(24), second_plane, Address::Constants(232), Address::Spills(32)] {
        assert!(!is_accepted(address), "{address:?}");
    }
}

/// Stands in for a binary instruction, with a result that identifies the whole expression.
fn symbolic_binary(kind: Binary, first: u64, second: u64) -> u64 {
    match kind {
        Binary::And | Binary::Or | Binary::Xor => hash((kind, first.min(second), first.max(second))),
        _ => hash((kind, first, second)),
    }
}

/// Returns the expression that a listing stores at each address.
fn stores_of_listing(listing: &[Instruction]) -> HashMap<Address, u64> {
    let mut values = Vec::new();
    let mut stores = HashMap::new();
    for &instruction in listing {
        values.push(match instruction {
            Instruction::Load(address) => hash(address),
            Instruction::Unary(kind, input) => hash((kind, values[input])),
            Instruction::Binary(kind, first, second) => symbolic_binary(kind, values[first], values[second]),
            Instruction::Ternary(logic, inputs) => hash((logic, inputs.map(|input| values[input]))),
            Instruction::Store(address, input) => *stores.entry(address).or_insert(values[input]),
        });
    }
    stores
}

/// Returns the expression that allocated instructions store in each cell address.
fn stores_of_allocation(allocation: &Allocation, architecture: Architecture) -> HashMap<Address, u64> {
    let mut registers = vec![0; architecture.registers.into()];
    let mut memory = HashMap::new();
    for &instruction in &allocation.instructions {
        let read = |address| memory.get(&address).copied().unwrap_or(hash(address));
        match instruction {
            MachineInstruction::Load { result, address } => registers[usize::from(result)] = read(address),
            MachineInstruction::Store { address, source } => {
                memory.insert(address, registers[usize::from(source)]);
            }
            MachineInstruction::Unary { kind, result, source } => {
                registers[usize::from(result)] = hash((kind, registers[usize::from(source)]));
            }
            MachineInstruction::Ternary { logic, result, inputs } => {
                registers[usize::from(result)] = hash((logic, inputs.map(|input| registers[usize::from(input)])));
            }
            MachineInstruction::Binary { kind, result, first, second } => {
                let second = match second {
                    Operand::Register(register) => registers[usize::from(register)],
                    Operand::Memory(address) => {
                        assert!(architecture.has_memory_operands);
                        read(address)
                    }
                };
                registers[usize::from(result)] = symbolic_binary(kind, registers[usize::from(first)], second);
            }
        }
    }
    memory.retain(|address, _| matches!(address, Address::Cells(_)));
    memory
}

#[test]
fn the_allocator_keeps_the_meaning_of_a_listing_for_any_architecture() {
    for rule in RULES.map(rule) {
        for layout in LAYOUTS {
            let circuit = ValidCircuit::new(&rule.circuits_with(Effort::Quick)[0], rule.planes()).unwrap();
            for architecture in [
                PLAIN,
                Architecture { registers: 2, ..PLAIN },
                Architecture { registers: 2, has_memory_operands: false, ..PLAIN },
                Architecture { registers: 3, has_gate: |logic| logic == Logic::Select, ..PLAIN },
                Architecture { vector_bytes: 16, registers: 32, has_memory_operands: false, ..PLAIN },
                Architecture { vector_bytes: 64, registers: 5, has_gate: |_| true, ..PLAIN },
            ] {
                let registers = architecture.registers;
                let listing = listing::build(circuit, layout, architecture);
                let allocation = allocator::allocate(&listing, architecture);
                assert_addresses_in_bounds(&allocation, rule.planes(), layout, architecture);
                let stores = stores_of_allocation(&allocation, architecture);
                assert!(stores == stores_of_listing(&listing), "{rule} with {registers} registers");
            }
        }
    }
}

#[test]
#[should_panic(expected = "an offset fits in")]
fn the_encoder_refuses_an_offset_that_does_not_fit() {
    encode(&[MachineInstruction::Load { result: 0, address: Address::Cells(1 << 31) }], 64, PLAIN);
}
