//! Decides which engines can run a world and which to start with, and creates them.

use super::cpu::{self, Dense, RangedPlane, Sparse};
use super::error::{EngineError, EngineResult};
use super::gpu;
use super::hashlife::{self, HashLife};
use super::interface::Engine;
use super::options::{EngineKind, Options};
use super::reference::Reference;
use super::transposed::{self, Transposed};
use crate::rule::Transition;
use crate::{Pattern, Rule};

/// Under a rule table, a pattern of more tiles than this is nearly always an engineered construction. HashLife suits
/// those, and copying one to `cpu` and back is expensive.
const LARGE_TABLE_PATTERN_TILES: u64 = 100;

/// Returns the reason why an engine cannot run a rule on its grid, or `None` if it can.
pub(crate) fn objection(kind: EngineKind, rule: &Rule) -> Option<String> {
    let grid = rule.topology();
    let cause: String = match kind {
        EngineKind::Reference if !grid.is_bounded() => "needs a bounded grid".into(),
        EngineKind::Gpu => gpu::objection(rule)?,
        EngineKind::HashLife => hashlife::objection(rule)?,
        _ => return None,
    };
    Some(format!("the {kind} engine {cause}"))
}

/// Returns the engines to try for a world, best first. The GPU is left out, since it is only chosen after a
/// measurement.
pub(crate) fn candidates(rule: &Rule, cells: &Pattern, options: &Options) -> Vec<EngineKind> {
    if let Some(named) = options.engine {
        return vec![named];
    }
    if objection(EngineKind::HashLife, rule).is_some() {
        vec![EngineKind::Cpu]
    } else if suits_hashlife(rule, cells) {
        vec![EngineKind::HashLife, EngineKind::Cpu]
    } else {
        vec![EngineKind::Cpu, EngineKind::HashLife]
    }
}

/// Returns whether HashLife is likely to be the faster engine for a pattern.
fn suits_hashlife(rule: &Rule, cells: &Pattern) -> bool {
    let is_large_under_a_table = rule.diagram().is_some() && cells.tile_count() > LARGE_TABLE_PATTERN_TILES;
    is_large_under_a_table || cells.looks_engineered() || cells.is_repetitive()
}

/// Creates an empty engine.
pub(crate) fn create(kind: EngineKind, rule: &Rule, options: &Options) -> EngineResult<Box<dyn Engine>> {
    if let Some(objection) = objection(kind, rule) {
        return Err(EngineError::UnsuitableEngine(objection));
    }
    let resources = || cpu::CpuResources::new(options);
    Ok(match kind {
        EngineKind::Gpu | EngineKind::Cpu
            if transposed::suits(rule.topology())
                && let Some(turned) = rule.transposed() =>
        {
            Box::new(Transposed(create(kind, &turned, options)?))
        }
        EngineKind::Gpu => gpu::create(rule, options)?,
        EngineKind::Reference => Box::new(Reference::new(rule, options)?),
        EngineKind::HashLife => Box::new(HashLife::new(rule, options)),
        EngineKind::Cpu if rule.topology().is_bounded() => Box::new(Dense::new(rule, resources())?),
        EngineKind::Cpu => match rule.transition() {
            Transition::Circuit | Transition::Diagram(_) => Box::new(Sparse::new(rule, resources())),
            Transition::Count(_) | Transition::RangedCircuit(_) => Box::new(RangedPlane::new(rule, resources())),
        },
    })
}
