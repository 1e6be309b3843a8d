//! The `gpu` engine: compute shaders over ping-pong pairs of bit-packed textures.

pub(crate) mod arenas;
mod cells;
mod check;
mod chunks;
mod generate;
mod grid;
mod halo;
mod measure;
mod passes;
mod plane;
mod shaders;
mod shape;
mod slices;
#[cfg(test)]
mod tests;
pub(crate) mod trials;
mod tuner;

pub(crate) use plane::grid_rule;

use super::{Engine, Options, Result};
use crate::Rule;
use crate::rule::Transition;
use grid::GpuGrid;
use plane::GpuPlane;
use shape::{AdapterProfile, Shape};

/// Beyond either of these, one invocation would loop for longer than some drivers allow.
const MAX_REACH: i64 = 100;
const MAX_SPAN_VISITS: usize = 600;

/// Why the engine cannot run a rule, if it cannot.
pub(super) fn objection(rule: &Rule) -> Option<String> {
    // Asking a table for its transition would compile it.
    if rule.is_three_by_three() {
        return None;
    }
    match rule.transition() {
        _ if rule.reach() > MAX_REACH => Some(format!("runs ranges up to {MAX_REACH}")),
        Transition::Count(count) if count.span_visits() > MAX_SPAN_VISITS => {
            Some(format!("runs neighbourhoods of up to {MAX_SPAN_VISITS} stretches of equal weight"))
        }
        _ => None,
    }
}

pub(super) fn create(rule: &Rule, options: &Options) -> Result<Box<dyn Engine>> {
    Ok(match rule.topology().is_bounded() {
        true => Box::new(GpuGrid::new(rule, options)?),
        false => Box::new(GpuPlane::new(rule, options)?),
    })
}

/// Opens the device if need be. A device error means that it is lost, and that another may come.
pub(crate) fn is_hardware(options: &Options) -> Result<bool> {
    Ok(!options.gpu.get()?.is_software())
}

pub(crate) fn forgive_losses(options: &Options) {
    options.gpu.forgive();
}

/// Every step kernel that a card or a software adapter may get for a rule, by file name.
pub(crate) fn step_shaders(rule: &Rule) -> Vec<(String, String)> {
    let card = Shape::all(rule, &AdapterProfile { is_software: false, lanes: Some(32..=64) });
    let software = Shape::all(rule, &AdapterProfile { is_software: true, lanes: Some(8..=8) });
    let source = |shape: Shape| match rule.transition() {
        Transition::Circuit => shape.shader(rule).source,
        _ => format!("// {shape}\n\n{}", shape.shader(rule).source),
    };
    let mut files = vec![("default.wgsl".into(), source(card[0]))];
    files.extend(card.into_iter().map(|shape| (format!("{}.wgsl", shape.name()), source(shape))));
    files.extend(software.into_iter().map(|shape| (format!("software-{}.wgsl", shape.name()), source(shape))));
    files
}

/// The kernel of a search, if the rule can be searched.
pub(crate) fn search_shader(rule: &Rule) -> Option<String> {
    rule.is_two_state_or_generations().then(|| arenas::shader(&rule.on_the_plane()).source)
}
