//! Replaces `gpu_counter` when the crate is built without the feature `gpu`. No value of these types can be made.

use super::catalogue::Species;
use super::haul::Plan;
use super::soup_runner::SoupRunner;
use crate::Options;
use crate::engine::{Result, gpu};
use crate::runner::CandidateQueue;
use std::convert::Infallible;
use std::ops::Range;
use std::sync::Arc;

pub(super) struct GpuCounter(Infallible);

pub(super) struct GpuBatch {
    pub species: Arc<[Arc<Species>]>,
}

impl GpuBatch {
    pub(super) fn soups(&self) -> impl Iterator<Item = Option<(u64, &[u32])>> {
        std::iter::empty()
    }
}

impl GpuCounter {
    pub(super) fn new(_: &Plan, _: &Options, _: &mut SoupRunner) -> Result<Self> {
        Ok(gpu::refusal()?)
    }

    pub(super) fn next_batch(
        &mut self,
        _: &Plan,
        _: &CandidateQueue,
        _: &mut SoupRunner,
    ) -> Result<Option<(Range<u64>, GpuBatch)>> {
        match self.0 {}
    }
}
