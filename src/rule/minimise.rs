//! Finds a small circuit for a truth table in which some entries do not matter.
//!
//! The minimiser splits the table on one variable after another. Before each split, it looks for an existing wire, or
//! one gate on existing wires, that already gives the answer. It tries many orders of the variables, and keeps the
//! smallest circuit.

use super::circuit::{CircuitBuilder, Effort, Gate, Logic, Wire};
use super::truth_table::TruthTable;

const THOROUGH_ORDERS: usize = 96;
const QUICK_ORDERS: usize = 6;
/// Each order takes longer when gates of three inputs are tried too.
const THREE_INPUT_ORDERS: usize = 32;
/// With at most this many variables, the minimiser starts with every two-input gate on them.
const FEW_VARIABLES: usize = 5;

/// Adds gates that give `value(index)` wherever that is `Some`. Bit `i` of the index is
/// `variables[i]`.
pub(super) fn minimise(
    builder: &mut CircuitBuilder,
    variables: &[Wire],
    value: impl Fn(usize) -> Option<bool>,
) -> Wire {
    let entries = 1 << variables.len();
    let [on, off] =
        [true, false].map(|wanted| TruthTable::from_fn(|index| index < entries && value(index) == Some(wanted)));
    let mut start = Minimiser::new(builder.clone(), variables);
    // If at most one new gate gives the answer, no order of variables can do better.
    if !on.is_empty()
        && !off.is_empty()
        && let Some((wire, _)) = start.reuse(on, off)
    {
        *builder = start.builder;
        return wire;
    }
    let mut order: Vec<usize> = (0..variables.len()).collect();
    let mut best: Option<(usize, Vec<usize>, CircuitBuilder, Wire)> = None;
    let mut random = 1_usize;
    let tries = match builder.effort {
        Effort::Quick => QUICK_ORDERS,
        Effort::Thorough => THOROUGH_ORDERS,
        Effort::ThreeInput => THREE_INPUT_ORDERS,
    };
    for _ in 0..tries {
        let mut minimiser = start.clone();
        let (wire, _) = minimiser.solve(on, off, &order);
        let circuit = minimiser.builder.finish(&[wire]);
        let cost = if builder.effort == Effort::ThreeInput { circuit.fused().logic_gates() } else { circuit.cost() };
        // Go back to the best order after a clearly worse one, but continue from one that is almost as good.
        match &best {
            Some((least, best_order, ..)) if cost > *least + 1 => order.clone_from(best_order),
            Some((least, ..)) if cost > *least => {}
            _ => best = Some((cost, order.clone(), minimiser.builder, wire)),
        }
        // The pseudo-random sequence is fixed, so that a rule always gives the same circuit.
        random = (random * 75 + 74) % 65_537;
        order.swap(random % variables.len(), random / 16 % variables.len());
    }
    let (_, _, smallest, wire) = best.expect("at least one order is tried");
    *builder = smallest;
    wire
}

/// A wire, and its truth table over the variables.
type WireFunction = (Wire, TruthTable);

#[derive(Clone)]
struct Minimiser {
    builder: CircuitBuilder,
    /// The variables, followed by every gate that has been built from them.
    signals: Vec<WireFunction>,
}

impl Minimiser {
    fn new(builder: CircuitBuilder, variables: &[Wire]) -> Self {
        let signal = |(bit, &wire)| (wire, TruthTable::from_fn(|index| index >> bit & 1 == 1));
        let mut minimiser = Self { builder, signals: variables.iter().enumerate().map(signal).collect() };
        if variables.len() <= FEW_VARIABLES && minimiser.builder.effort != Effort::ThreeInput {
            let inputs = minimiser.signals.clone();
            for (first, &a) in inputs.iter().enumerate() {
                for &b in &inputs[..first] {
                    for logic in [Logic::Xor, Logic::And, Logic::Or, Logic::AndNot] {
                        minimiser.gate(logic, &[a, b]);
                    }
                    minimiser.gate(Logic::AndNot, &[b, a]);
                }
            }
        }
        minimiser
    }

    fn gate(&mut self, logic: Logic, inputs: &[WireFunction]) -> WireFunction {
        let wires: Vec<Wire> = inputs.iter().map(|input| input.0).collect();
        let table = |input: usize| inputs[input % inputs.len()].1;
        let signal = (self.builder.logic(logic, &wires), logic.apply(table(0), table(1), table(2)));
        self.signals.push(signal);
        signal
    }

    /// A signal that is true on all of `on` and false on all of `off`.
    fn solve(&mut self, on: TruthTable, off: TruthTable, order: &[usize]) -> WireFunction {
        if on.is_empty() || off.is_empty() {
            let zero = (self.builder.add(Gate::Zero), TruthTable::default());
            return if on.is_empty() { zero } else { self.gate(Logic::Not, &[zero]) };
        }
        if let Some(found) = self.reuse(on, off) {
            return found;
        }
        let (&bit, rest) = order.split_first().expect("with every variable fixed, a table is constant");
        let variable = self.signals[bit];
        let (set, clear) = (variable.1, !variable.1);
        // The halves of the table, each made independent of the variable.
        let half = |table: TruthTable, side: TruthTable| (table & side) | (table & side).flipped(bit);
        let on_set = half(on, set);
        let off_set = half(off, set);
        let on_clear = half(on, clear);
        let off_clear = half(off, clear);
        if ((on_set | on_clear) & (off_set | off_clear)).is_empty() {
            self.solve(on_set | on_clear, off_set | off_clear, rest)
        } else if on_clear.is_empty() {
            let when_set = self.solve(on_set, off_set, rest);
            self.gate(Logic::And, &[when_set, variable])
        } else if on_set.is_empty() {
            let when_clear = self.solve(on_clear, off_clear, rest);
            self.gate(Logic::AndNot, &[when_clear, variable])
        } else if off_set.is_empty() {
            let when_clear = self.solve(on_clear, off_clear, rest);
            self.gate(Logic::Or, &[when_clear, variable])
        } else if ((on_clear | off_set) & (off_clear | on_set)).is_empty() {
            let when_clear = self.solve(on_clear | off_set, off_clear | on_set, rest);
            self.gate(Logic::Xor, &[when_clear, variable])
        } else {
            let when_set = self.solve(on_set, off_set, rest);
            let when_clear = self.solve(on_clear, off_clear, rest);
            self.gate(Logic::Select, &[variable, when_set, when_clear])
        }
    }

    /// An existing signal that fits, or one new gate on existing signals.
    fn reuse(&mut self, on: TruthTable, off: TruthTable) -> Option<WireFunction> {
        let fits = |table: TruthTable| (on & !table).is_empty() && (off & table).is_empty();
        let signals_where = |test: &dyn Fn(TruthTable) -> bool| -> Vec<WireFunction> {
            self.signals.iter().copied().filter(|signal| test(signal.1)).collect()
        };
        let covering = signals_where(&|table| (on & !table).is_empty());
        if let Some(&found) = covering.iter().find(|signal| fits(signal.1)) {
            return Some(found);
        }
        let within = signals_where(&|table| (off & table).is_empty());
        let disjoint = signals_where(&|table| (on & table).is_empty());
        if let Some(&opposite) = disjoint.iter().find(|signal| fits(!signal.1)) {
            return Some(self.gate(Logic::Not, &[opposite]));
        }
        let pairings =
            [(Logic::And, &covering, &covering), (Logic::Or, &within, &within), (Logic::AndNot, &covering, &disjoint)];
        for (logic, firsts, seconds) in pairings {
            for &a in firsts {
                if let Some(&b) = seconds.iter().find(|b| fits(logic.apply(a.1, b.1, a.1))) {
                    return Some(self.gate(logic, &[a, b]));
                }
            }
        }
        if self.builder.effort == Effort::ThreeInput { self.gate_of_three(on, off) } else { None }
    }

    /// A new gate of any kind on three existing signals, if one fits.
    fn gate_of_three(&mut self, on: TruthTable, off: TruthTable) -> Option<WireFunction> {
        for (first, &a) in self.signals.iter().enumerate() {
            for (second, &b) in self.signals[..first].iter().enumerate() {
                let cases = [!a.1 & !b.1, a.1 & !b.1, !a.1 & b.1, a.1 & b.1].map(|case| (on & case, off & case));
                let undecided: Vec<_> = cases.iter().filter(|(on, off)| !on.is_empty() && !off.is_empty()).collect();
                let separates = |c: TruthTable| {
                    undecided
                        .iter()
                        .all(|&&(on, off)| ((on & c) | (off & !c)).is_empty() || ((on & !c) | (off & c)).is_empty())
                };
                if let Some(&c) = self.signals[..second].iter().find(|c| separates(c.1)) {
                    let is_on = |row: &usize| !(cases[row % 4].0 & if *row < 4 { !c.1 } else { c.1 }).is_empty();
                    let table = (0..8).filter(is_on).map(|row| 1 << row).sum();
                    return Some(self.gate(Logic::Table(table), &[a, b, c]));
                }
            }
        }
        None
    }
}
