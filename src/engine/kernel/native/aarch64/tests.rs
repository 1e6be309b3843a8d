use super::encoder::{self, encode};
use crate::engine::kernel::native::allocator::MachineInstruction::{self, Load, Store, Ternary};
use crate::engine::kernel::native::allocator::Operand::{self, Register};
use crate::engine::kernel::native::listing::Address::{Cells, Constants, Spills};
use crate::engine::kernel::native::listing::{Binary, Unary};
use crate::rule::circuit::Logic;

fn binary(kind: Binary, result: u8, first: u8, second: Operand) -> MachineInstruction {
    MachineInstruction::Binary { kind, result, first, second }
}

fn unary(kind: Unary, result: u8, source: u8) -> MachineInstruction {
    MachineInstruction::Unary { kind, result, source }
}

#[test]
fn encodings_match_the_gnu_assembler() {
    let cases: [(MachineInstruction, &[u32]); _] = [
        (Load { result: 0, address: Cells(8) }, &[0x3cc0_8000]),
        (Load { result: 31, address: Constants(240) }, &[0x3dc0_3c7f]),
        (Store { address: Spills(4096), source: 9 }, &[0x3d84_0049]),
        (Store { address: Cells(65920), source: 9 }, &[0x9140_4009, 0x3d80_6129]),
        (Load { result: 1, address: Cells(4616) }, &[0x9140_0409, 0x9108_0129, 0x3cc0_8121]),
        (Load { result: 1, address: Cells(4632) }, &[0x3cc1_8121]),
        (binary(Binary::And, 1, 2, Register(3)), &[0x4e23_1c41]),
        (binary(Binary::Or, 8, 19, Register(30)), &[0x4ebe_1e68]),
        (binary(Binary::Xor, 1, 14, Register(2)), &[0x6e22_1dc1]),
        (binary(Binary::NotAnd, 4, 5, Register(6)), &[0x4e65_1cc4]),
        (binary(Binary::Add, 7, 6, Register(6)), &[0x4ee6_84c7]),
        (binary(Binary::ShiftLeft, 1, 2, Register(3)), &[0x6ee3_4441]),
        (unary(Unary::Halve, 10, 3), &[0x6f7f_046a]),
        (unary(Unary::RotateUp, 2, 9), &[0x6e09_4122]),
        (Ternary { logic: Logic::Xor3, result: 4, inputs: [1, 2, 23] }, &[0xce02_5c24]),
        (Ternary { logic: Logic::Select, result: 1, inputs: [1, 2, 3] }, &[0x6e63_1c41]),
        (Ternary { logic: Logic::Select, result: 2, inputs: [1, 2, 3] }, &[0x6ee1_1c62]),
        (Ternary { logic: Logic::Select, result: 3, inputs: [1, 2, 3] }, &[0x6ea1_1c43]),
        (Ternary { logic: Logic::Select, result: 4, inputs: [1, 2, 3] }, &[0x4ea1_1c24, 0x6e63_1c44]),
    ];
    let save_registers: &[u32] = &[0x6dbc_27e8, 0x6d01_2fea, 0x6d02_37ec, 0x6d03_3fee];
    let repeat: &[u32] = &[0x9101_0000, 0xeb01_001f, 0x54ff_fce3];
    let restore_and_return: &[u32] = &[0x6d43_3fee, 0x6d42_37ec, 0x6d41_2fea, 0x6cc4_27e8, 0xd65f_03c0];
    let body = cases.map(|(_, words)| words).concat();
    let code = encode(&cases.map(|(instruction, _)| instruction), 64, encoder::NEON_SHA3);
    let words: Vec<u32> = bytemuck::pod_collect_to_vec(&code);
    assert_eq!(words, [save_registers, &body, repeat, restore_and_return].concat());
}
