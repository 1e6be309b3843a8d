//! Makes the tests' adapter act as a card, and fail as real ones do.

use super::{Gpu, GpuError, GpuProvider, Setup};
use crate::Options;
use std::sync::{Arc, RwLock};

#[derive(Clone, Debug, Default)]
pub(crate) struct Faults {
    pub poses_as_card: bool,
    /// A minimum subgroup size to report, which is smaller than the adapter's real one.
    pub fewest_lanes: Option<u32>,
    /// The video memory that all grids together may take.
    pub video_bytes: Option<u64>,
    /// A piece of shader source, and the wrong text that is compiled in its place.
    pub miscompiles: Option<(&'static str, &'static str)>,
    /// A piece of shader source. Compiling a shader that has it loses the device.
    pub fatal_source: Option<&'static str>,
    /// Nothing compiles while this is locked for writing.
    pub compiler: Arc<RwLock<()>>,
}

impl Faults {
    pub(crate) fn card() -> Self {
        Self { poses_as_card: true, ..Self::default() }
    }

    /// Returns options with a device of their own that has these faults.
    pub(crate) fn options(self) -> Options {
        Options { gpu: GpuProvider::new(Setup { faults: self, ..Setup::default() }), ..Options::default() }
    }

    pub(super) fn disguise(&self, mut info: wgpu::AdapterInfo) -> wgpu::AdapterInfo {
        if self.poses_as_card {
            info.device_type = wgpu::DeviceType::DiscreteGpu;
        }
        info.subgroup_min_size = self.fewest_lanes.unwrap_or(info.subgroup_min_size);
        info
    }

    pub(super) fn allocate(&self, held: u64) -> Result<(), GpuError> {
        if self.video_bytes.is_some_and(|limit| held > limit) { Err(GpuError::Full(String::new())) } else { Ok(()) }
    }

    pub(super) fn compile(&self, gpu: &Gpu, source: &str) -> String {
        drop(self.compiler.read());
        if self.fatal_source.is_some_and(|fatal| source.contains(fatal)) {
            gpu.give_up("its compiler failed");
        }
        self.miscompiles.map_or_else(|| source.into(), |(right, wrong)| source.replace(right, wrong))
    }
}
