//! Opens a device when one is first needed, and another one after it is lost.

use super::{DRIVER_ADVICE, Gpu, GpuError, Setup, adapters, lock};
use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// After this many losses no engine is given a device, until the user asks for one.
const MAX_LOSSES: u32 = 3;

/// A reason why the automatic choice cannot use the GPU for any world.
#[derive(Clone, Copy)]
pub(crate) enum Obstacle {
    /// There is no adapter, or only a software one.
    NoCard,
    NoComputeShaders,
    RepeatedFailures,
}

impl Obstacle {
    fn of(device: Option<&Arc<Gpu>>) -> Option<Self> {
        match device {
            None => Some(Self::NoCard),
            Some(gpu) if gpu.is_software() => Some(Self::NoCard),
            Some(gpu) if !gpu.has_compute => Some(Self::NoComputeShaders),
            Some(_) => None,
        }
    }
}

#[derive(Default)]
pub(crate) struct GpuProvider {
    current: Mutex<Option<Result<Arc<Gpu>, GpuError>>>,
    /// This has a lock of its own, because `current` stays locked while a device is opened.
    obstacle: Mutex<Option<Obstacle>>,
    instance: OnceLock<wgpu::Instance>,
    pub setup: Setup,
    /// Whether the window supplied the device. The window draws with it, so only the window may replace it.
    is_supplied: bool,
    losses: AtomicU32,
    /// The kernels that were being compiled when a device was lost. Later devices are not given them.
    suspect_kernels: Mutex<Vec<String>>,
}

impl GpuProvider {
    /// Returns the process's provider for work without a window. Its device closes when the last user drops it.
    pub(crate) fn shared() -> Arc<Self> {
        static SHARED: Mutex<Weak<GpuProvider>> = Mutex::new(Weak::new());
        let mut shared = lock(&SHARED);
        let provider = shared.upgrade().unwrap_or_default();
        *shared = Arc::downgrade(&provider);
        provider
    }

    pub(crate) fn new(setup: Setup) -> Arc<Self> {
        Arc::new(Self { setup, ..Self::default() })
    }

    pub(crate) fn supplied(gpu: Arc<Gpu>) -> Arc<Self> {
        let setup = gpu.setup.clone();
        let obstacle = Mutex::new(Obstacle::of(Some(&gpu)));
        Arc::new(Self { current: Mutex::new(Some(Ok(gpu))), obstacle, setup, is_supplied: true, ..Self::default() })
    }

    /// Replaces a supplied device that was lost.
    pub(crate) fn replace(&self, gpu: Arc<Gpu>) {
        self.losses.fetch_add(1, Relaxed);
        *lock(&self.obstacle) = Obstacle::of(Some(&gpu));
        *lock(&self.current) = Some(Ok(gpu));
    }

    /// Returns a working device that has compute shaders. After [`GpuError::Lost`], a later call may succeed.
    pub(crate) fn get(&self) -> Result<Arc<Gpu>, GpuError> {
        let mut current = lock(&self.current);
        if !self.is_supplied && current.take_if(|gpu| gpu.as_ref().is_ok_and(|gpu| gpu.check().is_err())).is_some() {
            self.losses.fetch_add(1, Relaxed);
        }
        if self.losses.load(Relaxed) >= MAX_LOSSES {
            return Err(GpuError::Missing(format!("the graphics device has failed {MAX_LOSSES} times")));
        }
        let gpu = current.get_or_insert_with(|| self.open()).clone()?;
        gpu.check()?;
        with_compute(gpu)
    }

    fn open(&self) -> Result<Arc<Gpu>, GpuError> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env;
        let instance = self.instance.get_or_init(|| adapters::instance(descriptor()));
        let opened =
            adapters::open_best(instance, None, &self.setup, |adapter| with_compute(Gpu::open(adapter, &self.setup)?));
        *lock(&self.obstacle) = Obstacle::of(opened.as_ref().ok());
        opened
    }

    /// Returns false if the machine certainly has no graphics card. It loads no driver, because the software driver
    /// that it would find takes tens of megabytes.
    pub(crate) fn may_have_card(&self) -> bool {
        #[cfg(test)]
        if self.setup.faults.poses_as_card {
            return true;
        }
        let may_have_card = self.is_supplied || self.setup.adapter.is_some() || system_may_have_card();
        if !may_have_card {
            *lock(&self.obstacle) = Some(Obstacle::NoCard);
        }
        may_have_card
    }

    /// Returns what is already known to rule the GPU out. It never opens a device, or waits for one.
    pub(crate) fn known_obstacle(&self) -> Option<Obstacle> {
        if self.losses.load(Relaxed) >= MAX_LOSSES { Some(Obstacle::RepeatedFailures) } else { *lock(&self.obstacle) }
    }

    pub(crate) fn has_lost_a_device(&self) -> bool {
        self.losses.load(Relaxed) > 0
    }

    pub(crate) fn suspect(&self, kernel: String) {
        lock(&self.suspect_kernels).push(kernel);
    }

    pub(crate) fn is_suspect(&self, kernel: &str) -> bool {
        lock(&self.suspect_kernels).iter().any(|suspect| suspect == kernel)
    }

    /// Gives a device that kept failing one more chance.
    pub(crate) fn allow_another_device(&self) {
        lock(&self.suspect_kernels).clear();
        self.losses.fetch_min(MAX_LOSSES - 1, Relaxed);
    }
}

/// On Linux a driver reaches its card through a device file. A driver that the user has named may work without one.
fn system_may_have_card() -> bool {
    const DRIVER_VARIABLES: [&str; 3] = ["VK_DRIVER_FILES", "VK_ADD_DRIVER_FILES", "VK_ICD_FILENAMES"];
    /// NVIDIA's own driver, Windows Subsystem for Linux, and the drivers of some ARM boards do not use `/dev/dri`.
    const OTHER_DEVICES: [&str; 6] = ["nvidia", "nvhost", "nvgpu", "dxg", "kgsl", "mali"];
    let has_file = |folder: &str, prefixes: &[&str]| {
        let mut names = std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
        names.any(|name| prefixes.iter().any(|prefix| name.to_string_lossy().starts_with(prefix)))
    };
    !cfg!(target_os = "linux")
        || DRIVER_VARIABLES.iter().any(|name| std::env::var_os(name).is_some())
        || has_file("/dev/dri", &["renderD"])
        || has_file("/dev", &OTHER_DEVICES)
}

fn with_compute(gpu: Arc<Gpu>) -> Result<Arc<Gpu>, GpuError> {
    if gpu.has_compute {
        return Ok(gpu);
    }
    Err(GpuError::Missing(format!("the adapter {} has no compute shaders; {DRIVER_ADVICE}", gpu.describe())))
}

impl fmt::Debug for GpuProvider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GpuProvider").field("adapter", &self.setup.adapter).finish_non_exhaustive()
    }
}
