//! Writes a gate as a WGSL expression.
//!
//! NVIDIA's cards run any function of three inputs as one instruction. WGSL has no such operation, and whether the
//! compiler finds it depends on how the gate is written. NVIDIA's CUDA compiler takes selections and sums of products
//! apart, but keeps the form `f ^ (~pivot & g)` whole, where `f` and `g` are functions of the other two inputs.

use crate::Rule;
use crate::rule::circuit::{Circuit, Effort, Logic};

/// Which circuit a kernel uses, and how its gates are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Gates {
    /// The circuit with the fewest operations of two inputs.
    TwoInput,
    /// The circuit with the fewest gates of three inputs. `pivot` is the input that each gate is expanded by.
    ThreeInput { pivot: usize },
}

/// The expression for each truth table of `x` and `y`.
const TWO_INPUT_FORMULAS: [&str; 16] = [
    "0u", "~(x | y)", "(x & ~y)", "~y", "(~x & y)", "~x", "(x ^ y)", "~(x & y)", "(x & y)", "~(x ^ y)", "x",
    "(x | ~y)", "y", "(~x | y)", "(x | y)", "~0u",
];

impl Gates {
    /// The three-input gates that NVIDIA's CUDA compiler fuses best. A card starts with these.
    pub(super) const BEST_FUSED: Self = Self::ThreeInput { pivot: 2 };
    /// Every choice that the tuner tries.
    pub(super) const ALL: [Self; 4] =
        [Self::TwoInput, Self::ThreeInput { pivot: 0 }, Self::ThreeInput { pivot: 1 }, Self::ThreeInput { pivot: 2 }];

    pub(super) fn circuits(self, rule: &Rule) -> &[Circuit] {
        rule.circuits_with(if self == Self::TwoInput { Effort::Thorough } else { Effort::ThreeInput })
    }

    pub(super) fn formula(self, logic: Logic, inputs: [String; 3]) -> String {
        let [a, b, c] = &inputs;
        match (logic, self) {
            (Logic::Not, _) => format!("~{a}"),
            (Logic::And, _) => format!("{a} & {b}"),
            (Logic::Or, _) => format!("{a} | {b}"),
            (Logic::Xor, _) => format!("{a} ^ {b}"),
            (Logic::AndNot, _) => format!("{a} & ~{b}"),
            (_, Self::ThreeInput { pivot }) => expanded(logic, &inputs, pivot),
            (Logic::Xor3, _) => format!("{a} ^ {b} ^ {c}"),
            (Logic::Majority, _) => format!("({a} & {b}) | ({c} & ({a} ^ {b}))"),
            (Logic::Select, _) => format!("({a} & {b}) | (~{a} & {c})"),
            (Logic::Table(_), _) => expanded(logic, &inputs, 0),
        }
    }
}

fn expanded(logic: Logic, inputs: &[String; 3], pivot: usize) -> String {
    let [x, y] = [(pivot + 1) % 3, (pivot + 2) % 3];
    let table_where_pivot_is = |value: usize| -> usize {
        let entry = |row: usize| logic.table() >> (value << pivot | (row & 1) << x | (row >> 1) << y) & 1;
        (0..4).map(|row| usize::from(entry(row)) << row).sum()
    };
    let written = |table: usize| -> String {
        let part = |character| match character {
            'x' => inputs[x].clone(),
            'y' => inputs[y].clone(),
            _ => String::from(character),
        };
        TWO_INPUT_FORMULAS[table].chars().map(part).collect()
    };
    let [when_clear, when_set] = [0, 1].map(table_where_pivot_is);
    format!("{} ^ (~{} & {})", written(when_set), inputs[pivot], written(when_set ^ when_clear))
}
