//! Finds a device when one is first needed, and another after it is lost.

use super::{DRIVER_ADVICE, Gpu, GpuError, Setup, adapters, lock};
use std::fmt;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// After this many losses no engine is given a device, until the user asks for one.
const MOST_LOSSES: u32 = 3;

#[derive(Default)]
pub(crate) struct GpuProvider {
    current: Mutex<Option<Result<Arc<Gpu>, GpuError>>>,
    instance: OnceLock<wgpu::Instance>,
    pub setup: Setup,
    /// The window draws with the same device, so only the window may replace it.
    is_supplied: bool,
    losses: AtomicU32,
}

impl GpuProvider {
    /// The process's device for work without a window. It closes when its last user has gone.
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
        Arc::new(Self { current: Mutex::new(Some(Ok(gpu))), setup, is_supplied: true, ..Self::default() })
    }

    /// Takes the place of a supplied device that was lost.
    pub(crate) fn replace(&self, gpu: Arc<Gpu>) {
        self.losses.fetch_add(1, Relaxed);
        *lock(&self.current) = Some(Ok(gpu));
    }

    /// A working device that has compute shaders. [`GpuError::Lost`] means that another may come.
    pub(crate) fn get(&self) -> Result<Arc<Gpu>, GpuError> {
        let mut current = lock(&self.current);
        if !self.is_supplied && current.take_if(|gpu| gpu.as_ref().is_ok_and(|gpu| gpu.check().is_err())).is_some() {
            self.losses.fetch_add(1, Relaxed);
        }
        if self.losses.load(Relaxed) >= MOST_LOSSES {
            return Err(GpuError::Missing(format!("the graphics device has failed {MOST_LOSSES} times")));
        }
        let gpu = current.get_or_insert_with(|| self.open()).clone()?;
        gpu.check()?;
        with_compute(gpu)
    }

    fn open(&self) -> Result<Arc<Gpu>, GpuError> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env;
        let instance = self.instance.get_or_init(|| adapters::instance(descriptor()));
        adapters::open_best(instance, None, &self.setup, |adapter| with_compute(Gpu::open(adapter, &self.setup)?))
    }

    pub(crate) fn has_lost_a_device(&self) -> bool {
        self.losses.load(Relaxed) > 0
    }

    /// Gives a device that kept failing one more chance.
    pub(crate) fn forgive(&self) {
        self.losses.fetch_min(MOST_LOSSES - 1, Relaxed);
    }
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
