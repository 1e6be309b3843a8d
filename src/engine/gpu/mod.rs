//! The `gpu` engine: compute shaders over ping-pong pairs of bit-packed textures.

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
use grid::GpuGrid;
use plane::GpuPlane;
use shape::{Shape, Target};

/// Beyond this one invocation would loop for longer than some drivers allow.
pub(super) const MAX_RANGE: i64 = 100;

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
    let card = Shape::all(rule, &Target { is_software: false, lanes: Some(32..=64) });
    let software = Shape::all(rule, &Target { is_software: true, lanes: Some(8..=8) });
    let source = |shape: Shape| match rule.near() {
        Some(_) => shape.shader(rule).source,
        None => format!("// {shape}\n\n{}", shape.shader(rule).source),
    };
    let mut files = vec![("default.wgsl".into(), source(card[0]))];
    files.extend(card.into_iter().map(|shape| (format!("{}.wgsl", shape.name()), source(shape))));
    files.extend(software.into_iter().map(|shape| (format!("software-{}.wgsl", shape.name()), source(shape))));
    files
}
