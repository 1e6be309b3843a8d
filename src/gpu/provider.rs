//! Finds a device when one is first needed, and another after it is lost.

use super::{DRIVER_ADVICE, Gpu, GpuError, describe, lock};
use crate::text;
use std::fmt;
use std::sync::{Arc, LazyLock, Mutex};

#[derive(Default)]
pub(crate) struct GpuProvider {
    current: Mutex<Option<Result<Arc<Gpu>, GpuError>>>,
    /// A number in the list of adapters, or part of a name.
    wanted: Option<String>,
    /// The window draws with the same device, so only the window may replace it.
    is_supplied: bool,
}

impl GpuProvider {
    /// The process's device for work without a window.
    pub(crate) fn shared() -> Arc<Self> {
        static SHARED: LazyLock<Arc<GpuProvider>> = LazyLock::new(Arc::default);
        SHARED.clone()
    }

    pub(crate) fn for_adapter(wanted: Option<String>) -> Arc<Self> {
        Arc::new(Self { wanted, ..Self::default() })
    }

    pub(crate) fn supplied(gpu: Arc<Gpu>) -> Arc<Self> {
        Arc::new(Self { current: Mutex::new(Some(Ok(gpu))), wanted: None, is_supplied: true })
    }

    pub(crate) fn replace(&self, gpu: Arc<Gpu>) {
        *lock(&self.current) = Some(Ok(gpu));
    }

    /// A working device that has compute shaders.
    pub(crate) fn get(&self) -> Result<Arc<Gpu>, GpuError> {
        let mut current = lock(&self.current);
        if !self.is_supplied {
            current.take_if(|gpu| gpu.as_ref().is_ok_and(|gpu| gpu.check().is_err()));
        }
        let open = || {
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
            Gpu::open(&Self::choose(&instance, None, self.wanted.as_deref())?)
        };
        let gpu = current.get_or_insert_with(open).clone()?;
        gpu.check()?;
        if !gpu.has_compute {
            return Err(GpuError::Missing(format!(
                "the adapter {} has no compute shaders; {DRIVER_ADVICE}",
                gpu.describe()
            )));
        }
        Ok(gpu)
    }

    pub(crate) fn has_hardware(&self) -> bool {
        self.get().is_ok_and(|gpu| !gpu.is_software())
    }

    /// The wanted adapter, or else the most capable.
    pub(crate) fn choose(
        instance: &wgpu::Instance,
        surface: Option<&wgpu::Surface>,
        wanted: Option<&str>,
    ) -> Result<wgpu::Adapter, GpuError> {
        let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
        adapters.sort_by_key(|adapter| {
            use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu};
            let info = adapter.get_info();
            let kind = info.device_type;
            (kind == Cpu, info.backend == wgpu::Backend::Gl, kind != DiscreteGpu, kind != IntegratedGpu)
        });
        let names: Vec<String> = adapters.iter().map(|adapter| describe(&adapter.get_info())).collect();
        let index = match wanted {
            None => Some(0),
            Some(wanted) => (wanted.parse().ok().filter(|&index| index < names.len())).or_else(|| {
                names
                    .iter()
                    .position(|name| name.to_lowercase().contains(&wanted.to_lowercase()))
                    .filter(|_| wanted.len() > 1)
            }),
        };
        index.and_then(|index| adapters.get(index).cloned()).ok_or_else(|| {
            let list: String = names.iter().enumerate().map(|(index, name)| format!("\n  {index}: {name}")).collect();
            GpuError::Missing(match wanted {
                Some(wanted) if !names.is_empty() => {
                    format!("no adapter matches {}; there are:{list}", text::quoted(wanted))
                }
                _ => format!("no graphics adapter was found; {DRIVER_ADVICE}"),
            })
        })
    }
}

impl fmt::Debug for GpuProvider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GpuProvider").field("wanted", &self.wanted).finish_non_exhaustive()
    }
}
