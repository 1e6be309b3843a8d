//! Lists the adapters, best first, and opens the first that works.

use super::{DRIVER_ADVICE, GpuError, describe};
use crate::text;
use std::path::PathBuf;

/// How to open a device.
#[derive(Clone, Debug, Default)]
pub(crate) struct Setup {
    /// The adapter that the user asked for: its number in the list of adapters, or a part of its name.
    pub adapter: Option<String>,
    /// Where compiled pipelines and tunings are kept between runs.
    pub cache_folder: Option<PathBuf>,
    #[cfg(test)]
    pub faults: super::faults::Faults,
}

pub(crate) fn instance(mut descriptor: wgpu::InstanceDescriptor) -> wgpu::Instance {
    // Some systems page video memory out instead of refusing an allocation, which makes everything very slow.
    // Under Vulkan, however, wgpu applies the threshold to each upload and to the first heap that the processor can
    // write. Without Resizable BAR that heap is small and shared with the desktop, and a refusal loses the device.
    if !(descriptor.backends & wgpu::Instance::enabled_backend_features()).contains(wgpu::Backends::VULKAN) {
        descriptor.memory_budget_thresholds.for_resource_creation = Some(95);
    }
    // Nothing is dispatched indirectly, and this validation would compile two shaders before the device opens.
    descriptor.flags.remove(wgpu::InstanceFlags::VALIDATION_INDIRECT_CALL);
    wgpu::Instance::new(descriptor)
}

/// Calls `open` on the adapter that the user asked for, or else on each adapter, best first, until one opens.
pub(crate) fn open_best<T>(
    instance: &wgpu::Instance,
    surface: Option<&wgpu::Surface>,
    setup: &Setup,
    mut open: impl FnMut(&wgpu::Adapter) -> Result<T, GpuError>,
) -> Result<T, GpuError> {
    use wgpu::DeviceType::{Cpu, DiscreteGpu, IntegratedGpu};
    let mut adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
    adapters.retain(|adapter| surface.is_none_or(|surface| adapter.is_surface_supported(surface)));
    adapters.sort_by_key(|adapter| {
        let info = adapter.get_info();
        let kind = info.device_type;
        (kind == Cpu, info.backend == wgpu::Backend::Gl, kind != DiscreteGpu, kind != IntegratedGpu)
    });
    let names: Vec<String> = adapters.iter().map(|adapter| describe(&adapter.get_info())).collect();
    first_that_opens(&names, setup.adapter.as_deref(), |index| open(&adapters[index]))
}

fn first_that_opens<T>(
    names: &[String],
    wanted: Option<&str>,
    mut open: impl FnMut(usize) -> Result<T, GpuError>,
) -> Result<T, GpuError> {
    if let Some(wanted) = wanted
        && !names.is_empty()
    {
        return open(find(names, wanted)?);
    }
    let mut first_error = None;
    for (index, name) in names.iter().enumerate() {
        match open(index) {
            Ok(opened) => return Ok(opened),
            Err(error) => {
                log::warn!("passing over {name}: {error}");
                first_error.get_or_insert(error);
            }
        }
    }
    Err(first_error.unwrap_or_else(|| GpuError::Missing(format!("no graphics adapter was found; {DRIVER_ADVICE}"))))
}

fn find(names: &[String], wanted: &str) -> Result<usize, GpuError> {
    let by_number = wanted.parse().ok().filter(|&index| index < names.len());
    let by_name = names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase()));
    // A single character would match almost any name.
    let found = if wanted.len() > 1 { by_number.or(by_name) } else { by_number };
    found.ok_or_else(|| {
        let list: String = names.iter().enumerate().map(|(index, name)| format!("\n  {index}: {name}")).collect();
        GpuError::Missing(format!("no adapter matches {}; there are:{list}", text::quoted(wanted)))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn opened(wanted: Option<&str>, broken: usize) -> Result<usize, String> {
        let names = ["Big card", "Small card", "Software"].map(String::from);
        let open =
            |index| if index < broken { Err(GpuError::Missing(format!("{index} is broken"))) } else { Ok(index) };
        first_that_opens(&names, wanted, open).map_err(|error| error.to_string())
    }

    #[test]
    fn the_next_adapter_is_tried_when_one_does_not_open() {
        assert_eq!([opened(None, 0), opened(None, 2)], [Ok(0), Ok(2)]);
        assert_eq!(opened(None, 3), Err("0 is broken".into()));
    }

    #[test]
    fn a_named_adapter_is_never_swapped() {
        assert_eq!([opened(Some("small"), 0), opened(Some("2"), 0)], [Ok(1), Ok(2)]);
        assert_eq!(opened(Some("big"), 1), Err("0 is broken".into()));
        assert!(opened(Some("7"), 0).unwrap_err().contains("1: Small card"));
    }
}
