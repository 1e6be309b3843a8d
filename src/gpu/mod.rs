//! Opens the graphics device, submits work to it, and notices when it is lost.
//!
//! A [`Gpu`] wraps one wgpu device and its queue. Its methods return a [`GpuError`] where wgpu would panic, and once
//! the device has failed, every later call fails too. The [`GpuProvider`] opens a device as its [`Setup`] says when
//! one is first needed, and opens another after a loss.
//!
//! To compute something, a caller combines a [`Shader`] with its parameters and its [`Binding`]s into a [`Task`], and
//! pushes tasks to a [`Batch`]. The batch submits them in short pieces, so that the window can draw in between.
//! [`GridMemory`] owns the textures of a grid, and a [`GpuRaster`] is a picture that stays on the device.
//!
//! This module knows nothing about cellular automata. The kernels are in `engine::gpu`.

pub(crate) mod adapters;
mod batch;
#[cfg(test)]
pub(crate) mod faults;
mod memory;
mod pipelines;
mod provider;
mod task;
mod transfer;
#[cfg(test)]
pub(crate) mod translation;
mod work_counter;

pub(crate) use adapters::Setup;
pub(crate) use batch::Batch;
pub(crate) use memory::GridMemory;
pub(crate) use provider::{GpuProvider, Obstacle};
pub(crate) use task::{Binding, Shader, Task};
pub(crate) use transfer::{Download, GpuRaster, extent, place};
#[cfg(test)]
pub(crate) use work_counter::mark_shader;

use crate::sync::lock;
use std::cell::Cell;
use std::ops::RangeInclusive;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::time::{Duration, Instant};

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    /// No usable adapter was found.
    #[error("{0}")]
    Missing(String),
    /// The device has stopped working. Another one may be opened.
    #[error("{0}")]
    Lost(String),
    /// Video memory ran out. The device still works.
    #[error("{0}")]
    Full(String),
    /// The driver cannot compile a shader. The device still works.
    #[error("{0}")]
    NotCompiled(String),
    /// A shader runs, but gives wrong cells.
    #[error("{0}")]
    WrongCells(String),
}

/// Tells the user what to do about a missing adapter.
pub(crate) const DRIVER_ADVICE: &str = if cfg!(target_os = "linux") {
    "install your card's Vulkan or OpenGL driver, or Mesa's (on Debian and Ubuntu: mesa-vulkan-drivers)"
} else {
    "install or update your graphics card's driver"
};

pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub info: wgpu::AdapterInfo,
    pub has_compute: bool,
    pub setup: Setup,
    failure: Arc<OnceLock<String>>,
    submitting: Mutex<()>,
    submission_lock: Mutex<()>,
    last_computed: Mutex<Option<Instant>>,
    memory_use: memory::MemoryUse,
    pipelines: pipelines::Pipelines,
    work_counter: OnceLock<work_counter::WorkCounter>,
    creating_work_counter: Mutex<()>,
}

/// A handle to submitted work.
pub(crate) struct Submission {
    /// This is set once the device has finished the work.
    done: Arc<OnceLock<()>>,
    /// The value that the device's count of completed work should then have.
    expected_marks: u32,
}

thread_local! {
    /// The queue that this thread is submitting to. No other thread uses that queue meanwhile.
    static SUBMITTING_TO: Cell<Option<wgpu::Queue>> = const { Cell::new(None) };
}

/// Waits until the queue is idle. Under Vulkan a submission that reports a lost device may still run, but wgpu frees
/// its resources as soon as the callback for the loss returns. So that callback has to wait here.
fn drain(queue: &wgpu::Queue) {
    #[cfg(any(target_os = "linux", windows))]
    #[expect(unsafe_code, reason = "wgpu waits only for submissions that succeeded")]
    // SAFETY: nothing is destroyed, and this thread is within a submission, which keeps others off the queue.
    unsafe {
        use wgpu::hal::{Queue, api::Vulkan};
        if let Some(queue) = queue.as_hal::<Vulkan>() {
            drop(queue.wait_for_idle());
        }
    }
    #[cfg(not(any(target_os = "linux", windows)))]
    let _ = queue;
}

impl Gpu {
    pub(crate) fn open(adapter: &wgpu::Adapter, setup: &Setup) -> Result<Arc<Self>, GpuError> {
        let wanted = wgpu::Features::SUBGROUP
            | wgpu::Features::TIMESTAMP_QUERY
            | wgpu::Features::PIPELINE_CACHE
            | wgpu::Features::MEMORY_DECORATION_COHERENT;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wanted,
            required_limits: adapter.limits(),
            memory_hints: memory::HINTS,
            ..Default::default()
        };
        let info = adapter.get_info();
        #[cfg(test)]
        let info = setup.faults.disguise(info);
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| GpuError::Missing(format!("cannot open the adapter {}: {error}", describe(&info))))?;
        let failure = Arc::new(OnceLock::new());
        let on_loss = failure.clone();
        let on_error = failure.clone();
        device.set_device_lost_callback(move |_, message| {
            if let Some(queue) = SUBMITTING_TO.take() {
                drain(&queue);
            }
            log::warn!("the device was lost: {message}");
            drop(on_loss.set("it was lost".into()));
        });
        // After an unexpected error no later result can be trusted, so the device counts as failed.
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        let has_compute = adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
            && adapter.limits().max_storage_textures_per_shader_stage > 0;
        let gpu = Arc::new(Self {
            pipelines: pipelines::Pipelines::new(&device, &info, setup),
            device,
            queue,
            info,
            has_compute,
            setup: setup.clone(),
            failure,
            submitting: Mutex::default(),
            submission_lock: Mutex::default(),
            last_computed: Mutex::default(),
            memory_use: Default::default(),
            work_counter: OnceLock::new(),
            creating_work_counter: Mutex::default(),
        });
        // Direct3D's compiler is no part of the driver, and may be missing or unusable, as it is under Wine.
        if gpu.info.backend == wgpu::Backend::Dx12 {
            gpu.compile_all(&[Shader::new(&["@compute @workgroup_size(64) fn main() {}"])])?;
        }
        Ok(gpu)
    }

    pub(crate) fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    /// Returns the sizes that a subgroup may have, if shaders can use subgroups.
    pub(crate) fn subgroup_lanes(&self) -> Option<RangeInclusive<u32>> {
        let wgpu::AdapterInfo { subgroup_min_size: min, subgroup_max_size: max, .. } = self.info;
        if !self.device.features().contains(wgpu::Features::SUBGROUP) || min < 4 {
            return None;
        }
        // wgpu gives one range for all of Metal, but Apple's own GPUs always run 32 lanes.
        let is_apple = self.info.backend == wgpu::Backend::Metal && self.info.name.starts_with("Apple");
        Some(if is_apple { 32..=32 } else { min..=max.max(min) })
    }

    /// Whether an engine has submitted work within the last few frames.
    pub(crate) fn is_computing(&self) -> bool {
        lock(&self.last_computed).is_some_and(|time| time.elapsed() < Duration::from_millis(200))
    }

    pub(crate) fn describe(&self) -> String {
        describe(&self.info)
    }

    pub(crate) fn check(&self) -> Result<(), GpuError> {
        self.failure.get().map_or(Ok(()), |cause| Err(GpuError::Lost(cause.clone())))
    }

    pub(crate) fn computes_wrongly(&self) -> GpuError {
        GpuError::WrongCells(format!("the adapter {} computes wrong cells; try another driver", self.describe()))
    }

    /// Marks the device as failed, unless it has failed already, and gives the first cause.
    pub(crate) fn give_up(&self, cause: impl ToString) -> GpuError {
        GpuError::Lost(self.failure.get_or_init(|| cause.to_string()).clone())
    }

    /// Blocks all submissions while the guard is held. The window needs this to configure its surface.
    pub(crate) fn exclusive(&self) -> MutexGuard<'_, ()> {
        lock(&self.submitting)
    }

    /// Engines submit nothing new while the window holds this guard. Some drivers block a submission until the
    /// previous one has run, and an engine that never pauses would then stop the window from ever drawing.
    pub(crate) fn submission_lock(&self) -> MutexGuard<'_, ()> {
        lock(&self.submission_lock)
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub(crate) fn submit(
        &self,
        commands: impl IntoIterator<Item = wgpu::CommandBuffer>,
    ) -> Result<Submission, GpuError> {
        self.submit_marked(commands, 0)
    }

    /// Submits commands that hold this many marks of the work counter.
    fn submit_marked(
        &self,
        commands: impl IntoIterator<Item = wgpu::CommandBuffer>,
        marks: u32,
    ) -> Result<Submission, GpuError> {
        let _exclusive = self.exclusive();
        let expected_marks = self.work_counter.get().map_or(0, |counter| counter.add_submitted(marks));
        let submission = Submission { done: Arc::default(), expected_marks };
        let done = submission.done.clone();
        SUBMITTING_TO.set(Some(self.queue.clone()));
        let outcome = self.guarded(|| {
            self.queue.submit(commands);
            self.queue.on_submitted_work_done(move || done.set(()).unwrap_or_default());
        });
        SUBMITTING_TO.set(None);
        outcome.map(|()| submission)
    }

    /// Makes a call to wgpu, and turns a panic into an error. Some calls panic once the device is lost.
    fn guarded<T>(&self, call: impl FnOnce() -> T) -> Result<T, GpuError> {
        self.check()?;
        let outcome = catch_unwind(AssertUnwindSafe(call));
        let outcome = outcome.map_err(|_| self.give_up("it stopped answering"));
        self.check().and(outcome)
    }

    fn is_done(&self, submission: &Submission) -> Result<bool, GpuError> {
        self.guarded(|| self.device.poll(wgpu::PollType::Poll))?.map_err(|error| self.give_up(error))?;
        Ok(submission.done.get().is_some())
    }

    /// Waits for a submission by polling. wgpu's own wait holds a lock that presenting needs, and its wait with a
    /// timeout can panic when another thread submits at the same moment.
    pub(crate) fn wait(&self, submission: &Submission) -> Result<(), GpuError> {
        let start = Instant::now();
        while !self.is_done(submission)? {
            // Sleeping for an eighth of the time so far makes the wait at most an eighth too long.
            let pause = (start.elapsed() / 8).clamp(Duration::from_micros(20), Duration::from_millis(1));
            std::thread::sleep(pause);
        }
        Ok(())
    }
}

pub(crate) fn describe(info: &wgpu::AdapterInfo) -> String {
    let software = if info.device_type == wgpu::DeviceType::Cpu { ", software" } else { "" };
    format!("{}, {}{software}", crate::text::printable(&info.name), info.backend)
}

/// Begins a render pass that first clears the target to black.
pub(crate) fn clearing_pass(encoder: &mut wgpu::CommandEncoder, target: &wgpu::Texture) -> wgpu::RenderPass<'static> {
    let view = target.create_view(&Default::default());
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() })
        .forget_lifetime()
}
