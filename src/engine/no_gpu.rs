//! Replaces the `gpu` engine when the crate is built without that feature. Every attempt to use it gives an error.

use super::error::{EngineError, EngineResult};
use super::interface::Engine;
use super::options::Options;
use crate::{Rect, Rule};

pub(super) fn objection(_: &Rule) -> Option<String> {
    None
}

pub(crate) fn refusal<T>() -> EngineResult<T> {
    Err(EngineError::UnsuitableEngine("this build has no gpu engine; it needs the feature `gpu`".into()))
}

pub(super) fn create(_: &Rule, _: &Options) -> EngineResult<Box<dyn Engine>> {
    refusal()
}

pub(crate) fn grid_rule(_: &Rule, _: &Rect) -> EngineResult<Rule> {
    refusal()
}

pub(crate) fn is_hardware(_: &Options) -> EngineResult<bool> {
    refusal()
}

pub(crate) fn has_card(_: &Options) -> bool {
    false
}

pub(crate) fn allow_another_device(_: &Options) {}

pub(crate) mod trials {
    use super::{EngineResult, Options, Rule, refusal};
    use crate::EngineKind;

    pub(crate) fn is_ready(_: &Rule, _: &Options) -> bool {
        false
    }

    pub(crate) fn make_ready(_: &Rule, _: &Options) -> EngineResult<()> {
        refusal()
    }

    pub(crate) fn generation_seconds(_: EngineKind, _: &Rule, _: u64, _: &Options) -> EngineResult<f64> {
        refusal()
    }
}
