use super::encoder::{self, encode};
use crate::engine::kernel::native::allocator::MachineInstruction::{self, Load, Store, Ternary};
use crate::engine::kernel::native::allocator::Operand::{self, Memory, Register};
use crate::engine::kernel::native::listing::Address::{Cells, Constants, Spills};
use crate::engine::kernel::native::listing::{Binary, Unary};
use crate::rule::circuit::Logic;

fn binary(kind: Binary, result: u8, first: u8, second: Operand) -> MachineInstruction {
    MachineInstruction::Binary { kind, result, first, second }
}

fn unary(kind: Unary, result: u8, source: u8) -> MachineInstruction {
    MachineInstruction::Unary { kind, result, source }
}

fn hexadecimal(code: &[u8]) -> String {
    code.iter().map(|byte| format!("{byte:02x}")).collect()
}

#[test]
fn avx2_encodings_match_the_gnu_assembler() {
    let cases = [
        (Load { result: 0, address: Cells(8) }, "c5fe6f4708"),
        (Load { result: 15, address: Constants(96) }, "c57e6f7960"),
        (Store { address: Spills(128), source: 9 }, "c57e7f8a80000000"),
        (binary(Binary::And, 1, 2, Register(3)), "c5eddbcb"),
        (binary(Binary::Or, 8, 9, Register(10)), "c44135ebc2"),
        (binary(Binary::Xor, 1, 14, Memory(Cells(32960))), "c58def8fc0800000"),
        (binary(Binary::NotAnd, 4, 5, Memory(Spills(32))), "c5d5df6220"),
        (binary(Binary::Add, 7, 6, Register(6)), "c5cdd4fe"),
        (binary(Binary::ShiftLeft, 1, 2, Memory(Constants(64))), "c4e2ed474940"),
        (binary(Binary::ShiftRight, 11, 12, Register(13)), "c4429d45dd"),
        (unary(Unary::Halve, 10, 3), "c5ad73d301"),
        (unary(Unary::RotateUp, 2, 9), "c4c3fd00d193"),
        (unary(Unary::RotateDown, 12, 1), "c463fd00e139"),
    ];
    let code = encode(&cases.map(|(instruction, _)| instruction), 64, encoder::AVX2);
    // The loop starts after `endbr64`, and ends with `add rdi, 64; cmp rdi, rsi; jb; vzeroupper; ret`.
    let body = cases.map(|(_, bytes)| bytes).concat();
    assert_eq!(hexadecimal(&code), ["f30f1efa", &body, "4883c740", "4839f7", "0f82abffffff", "c5f877", "c3"].concat());
}

#[test]
fn avx512_encodings_match_the_gnu_assembler() {
    for (instruction, bytes) in [
        (Load { result: 17, address: Cells(8) }, "62e1fe486f8f08000000"),
        (Store { address: Spills(128), source: 9 }, "6271fe487f4a02"),
        (binary(Binary::And, 1, 31, Register(19)), "62b18540dbcb"),
        (binary(Binary::Xor, 24, 14, Memory(Cells(32960))), "62618d48ef87c0800000"),
        (binary(Binary::ShiftRight, 11, 12, Memory(Constants(192))), "62729d48455903"),
        (unary(Unary::Halve, 26, 3), "62f1ad4073d301"),
        (unary(Unary::RotateUp, 2, 25), "6293b54003d107"),
        (unary(Unary::RotateDown, 12, 1), "6273f54803e101"),
        (Ternary { logic: Logic::Select, result: 1, inputs: [1, 2, 30] }, "6293ed4825ceca"),
        (Ternary { logic: Logic::Select, result: 3, inputs: [1, 2, 3] }, "62f3ed4825d9d8"),
        (Ternary { logic: Logic::Xor3, result: 4, inputs: [1, 2, 3] }, "62f1fe486fe162f3ed4825e396"),
    ] {
        let code = hexadecimal(&encode(&[instruction], 64, encoder::AVX512));
        assert!(code.starts_with(&["f30f1efa", bytes, "4883c740"].concat()), "{code} does not have {bytes}");
    }
}
