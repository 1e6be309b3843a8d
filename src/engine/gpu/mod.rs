//! The `gpu` engine, which runs compute shaders over ping-pong pairs of bit-packed textures.
//!
//! [`grid::GpuGrid`] is a bounded grid, divided into [`chunks`]. Its step kernel has a [`Shape`], which says how many
//! generations a pass computes and how the rows are divided among invocations. The modules [`cells`], [`halo`],
//! [`measure`], [`passes`], [`stepping`] and [`timing`] implement its operations.
//!
//! [`TunedGrid`] wraps a grid. It uses only shapes that [`check`] has verified on the device, and it times them to find
//! the fastest. [`GpuPlane`] runs the infinite plane on such a grid, and replaces the grid as the pattern moves and
//! grows.
//!
//! [`trials`] measures the device for engine selection and benchmarks, and [`arenas`] runs soups for a search.

pub(crate) mod arenas;
mod cells;
mod check;
mod chunks;
mod formulas;
mod generate;
mod grid;
mod halo;
mod measure;
mod passes;
mod plane;
mod ranged_circuit;
mod raster_buffers;
mod shaders;
mod shape;
mod shape_cache;
mod shared_rows;
mod slices;
mod stepping;
#[cfg(test)]
mod tests;
mod timing;
pub(crate) mod trials;
mod tuner;

pub(crate) use plane::grid_rule;

use super::error::EngineResult;
use super::interface::Engine;
use super::options::Options;
use crate::Rule;
use crate::rule::Transition;
use crate::rule::circuit::Effort;
use formulas::Gates;
use plane::GpuPlane;
use shape::{AdapterProfile, Shape};
use tuner::TunedGrid;

/// Beyond either of these limits, one invocation would loop for longer than some drivers allow.
const MAX_REACH: i64 = 100;
const MAX_SPAN_VISITS: usize = 600;

/// Returns the reason why this engine cannot run a rule, or `None` if it can.
pub(super) fn objection(rule: &Rule) -> Option<String> {
    match rule.transition() {
        Transition::Count(count) if count.reach > MAX_REACH => Some(format!("runs ranges up to {MAX_REACH}")),
        Transition::Count(count) if count.span_visits() > MAX_SPAN_VISITS => {
            Some(format!("runs neighbourhoods of up to {MAX_SPAN_VISITS} stretches of equal weight"))
        }
        Transition::Circuit | Transition::Diagram(_) | Transition::Count(_) | Transition::RangedCircuit(_) => None,
    }
}

pub(super) fn create(rule: &Rule, options: &Options) -> EngineResult<Box<dyn Engine>> {
    if rule.topology().is_bounded() {
        Ok(Box::new(TunedGrid::new(rule, options)?))
    } else {
        Ok(Box::new(GpuPlane::new(rule, options)?))
    }
}

/// Returns whether the adapter is real hardware, and opens the device if necessary. A device error means that the
/// device was lost, and that a later call may get a new one.
pub(crate) fn is_hardware(options: &Options) -> EngineResult<bool> {
    Ok(!options.gpu.get()?.is_software())
}

/// Returns whether there is a working graphics card. It opens no device on a machine that certainly has none.
pub(crate) fn has_card(options: &Options) -> bool {
    options.gpu.may_have_card() && is_hardware(options) == Ok(true)
}

/// Allows one more attempt to open a device, even if it has been lost too often.
pub(crate) fn allow_another_device(options: &Options) {
    options.gpu.allow_another_device();
}

/// Returns the file name and source of every step kernel that a hardware or software adapter may get for a rule.
pub(crate) fn step_shaders(rule: &Rule) -> Vec<(String, String)> {
    let card = |gates| Shape::all(rule, &AdapterProfile { is_software: false, lanes: Some(32..=64), gates });
    let nvidia = card(Gates::BEST_FUSED);
    let other = card(Gates::TwoInput);
    let software = Shape::all(rule, &AdapterProfile { is_software: true, lanes: Some(8..=8), gates: Gates::TwoInput });
    let source = |shape: Shape| match rule.fastest_transition(Effort::Thorough) {
        Transition::Circuit => shape.shader(rule).source,
        _ => format!("// {shape}\n\n{}", shape.shader(rule).source),
    };
    let mut files =
        vec![("default.wgsl".into(), source(nvidia[0])), ("default-two-input.wgsl".into(), source(other[0]))];
    let cards = nvidia.iter().chain(other.iter().filter(|shape| !nvidia.contains(shape)));
    files.extend(cards.copied().map(|shape| (format!("{}.wgsl", shape.name()), source(shape))));
    files.extend(software.into_iter().map(|shape| (format!("software-{}.wgsl", shape.name()), source(shape))));
    files
}

/// Returns the source of the soup search kernel, if the rule can be searched.
pub(crate) fn search_shader(rule: &Rule) -> Option<String> {
    rule.is_two_state_or_generations().then(|| arenas::shader(&rule.on_the_plane(), Gates::TwoInput, false).source)
}
