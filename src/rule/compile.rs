//! Compiles a 3x3 rule of any family to a circuit.

use super::circuit::{Circuit, CircuitBuilder, Effort, Logic, Wire};
use super::family::Family;
use super::gates::{self, Planes};
use super::super_states::WALL;
use super::three_by_three::ThreeByThree;
use super::{investigator, super_states};

pub(super) fn circuit(base_rule: &ThreeByThree, phase: usize, family: Family, effort: Effort) -> Circuit {
    let builder = &mut CircuitBuilder::new(effort);
    let planes = Planes::new(builder, family.states());
    let table = base_rule.applied(phase);
    if family == Family::Investigator {
        let outputs = investigator::outputs(builder, &planes, table, base_rule.shape);
        return builder.finish(&outputs);
    }
    let alive = match family {
        Family::Generations(_) => planes.is_state(builder, 1),
        _ => planes.wires[0],
    };
    let mut fires = gates::fires(builder, alive, table, base_rule.shape);
    if family == Family::History {
        let wall = planes.is_state(builder, WALL.into());
        let walls = gates::any_neighbour(builder, wall, base_rule.shape);
        let killed = builder.logic(Logic::And, &[walls, alive]);
        fires = builder.logic(Logic::AndNot, &[fires, killed]);
    }
    let outputs = match family {
        Family::TwoState | Family::Generations(_) => generations(builder, &planes, fires, family.states()),
        Family::Super => super_states::outputs(builder, &planes, fires, base_rule.shape),
        _ => planes.next(builder, &[fires], |state, fires| Some(family.after(state, fires == 1))),
    };
    builder.finish(&outputs)
}

/// Builds the next state of a Generations rule. `fires` is true where a cell would be born or would survive.
pub(super) fn generations(builder: &mut CircuitBuilder, planes: &Planes, fires: Wire, states: u16) -> Vec<Wire> {
    match states {
        2 => vec![fires],
        17.. => decay_counter(builder, planes, fires, states),
        _ => planes.next(builder, &[fires], |state, fires| Some(Family::Generations(states).after(state, fires == 1))),
    }
}

/// Builds the decay of a Generations rule as a binary counter. For many states, that is smaller than what the minimiser
/// finds.
fn decay_counter(builder: &mut CircuitBuilder, planes: &Planes, fires: Wire, states: u16) -> Vec<Wire> {
    let alive = planes.is_state(builder, 1);
    let occupied = builder.reduce(Logic::Or, &planes.wires);
    let survives = builder.logic(Logic::And, &[alive, fires]);
    let last = planes.is_state(builder, states - 1);
    let mut carry = builder.logic(Logic::AndNot, &[occupied, survives]);
    let mut outputs = Vec::new();
    for &plane in &planes.wires {
        let [bit, next_carry] = builder.sum(&[plane, carry]);
        outputs.push(builder.logic(Logic::AndNot, &[bit, last]));
        carry = next_carry;
    }
    let born = builder.logic(Logic::AndNot, &[fires, occupied]);
    outputs[0] = builder.logic(Logic::Or, &[outputs[0], born]);
    outputs
}
