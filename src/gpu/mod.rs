//! The graphics device: opening it, submitting to it, reading from it, and noticing its loss.

mod provider;
mod task;

pub(crate) use provider::GpuProvider;
pub(crate) use task::{Batch, Binding, Shader, Task};

use crate::pattern::raster::{Raster, View};
use hashbrown::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, mpsc};
use std::time::{Duration, Instant};
use wgpu::util::DeviceExt;

#[derive(Clone, Debug, thiserror::Error)]
pub enum GpuError {
    #[error("{0}")]
    Missing(String),
    #[error("{0}")]
    Lost(String),
}

/// What to do about a missing adapter.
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
    failure: Arc<OnceLock<String>>,
    submitting: Mutex<()>,
    pipelines: Mutex<HashMap<String, wgpu::ComputePipeline>>,
}

/// Set once the device has done the work.
#[derive(Default)]
pub(crate) struct Submission(Arc<OnceLock<()>>);

/// A poisoned lock here guards nothing that a panic could have left half done.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Gpu {
    pub(crate) fn open(adapter: &wgpu::Adapter) -> Result<Arc<Self>, GpuError> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: adapter.features() & wgpu::Features::SUBGROUP,
            required_limits: adapter.limits(),
            memory_hints: wgpu::MemoryHints::MemoryUsage,
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| GpuError::Missing(format!("cannot open the graphics adapter: {error}")))?;
        let failure = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (failure.clone(), failure.clone());
        device.set_device_lost_callback(move |_, message| {
            drop(on_loss.set(format!("it was lost. {message}").trim().into()))
        });
        // After a failed allocation nothing made since can be trusted, so it counts as a loss.
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        let has_compute = adapter.get_downlevel_capabilities().flags.contains(wgpu::DownlevelFlags::COMPUTE_SHADERS)
            && adapter.limits().max_storage_textures_per_shader_stage > 0;
        let info = adapter.get_info();
        Ok(Arc::new(Self {
            device,
            queue,
            info,
            has_compute,
            failure,
            submitting: Mutex::default(),
            pipelines: Mutex::default(),
        }))
    }

    pub(crate) fn is_software(&self) -> bool {
        self.info.device_type == wgpu::DeviceType::Cpu
    }

    pub(crate) fn has_subgroups(&self) -> bool {
        self.device.features().contains(wgpu::Features::SUBGROUP) && self.info.subgroup_min_size >= 4
    }

    pub(crate) fn describe(&self) -> String {
        describe(&self.info)
    }

    pub(crate) fn check(&self) -> Result<(), GpuError> {
        self.failure.get().map_or(Ok(()), |cause| Err(GpuError::Lost(cause.clone())))
    }

    /// Marks the device as failed, unless it has failed already, and gives the first cause.
    pub(crate) fn give_up(&self, cause: impl ToString) -> GpuError {
        GpuError::Lost(self.failure.get_or_init(|| cause.to_string()).clone())
    }

    /// Held to keep submissions out while a surface is configured.
    pub(crate) fn exclusive(&self) -> MutexGuard<'_, ()> {
        lock(&self.submitting)
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub(crate) fn submit(
        &self,
        commands: impl IntoIterator<Item = wgpu::CommandBuffer>,
    ) -> Result<Submission, GpuError> {
        let _exclusive = self.exclusive();
        let submission = Submission::default();
        let done = submission.0.clone();
        self.guarded(|| {
            self.queue.submit(commands);
            self.queue.on_submitted_work_done(move || done.set(()).unwrap_or_default());
        })?;
        Ok(submission)
    }

    /// wgpu panics in some calls once the device is gone.
    fn guarded<T>(&self, call: impl FnOnce() -> T) -> Result<T, GpuError> {
        self.check()?;
        let outcome = catch_unwind(AssertUnwindSafe(call));
        let outcome = outcome.map_err(|_| self.give_up("it stopped answering"));
        self.check().and(outcome)
    }

    /// It polls, because wgpu's own waiting holds a lock that presenting needs, and its waiting with a
    /// timeout can panic when another thread submits at the same moment.
    pub(crate) fn wait(&self, submission: &Submission) -> Result<(), GpuError> {
        let start = Instant::now();
        loop {
            self.guarded(|| self.device.poll(wgpu::PollType::Poll))?.map_err(|error| self.give_up(error))?;
            if submission.0.get().is_some() {
                return Ok(());
            }
            std::thread::sleep((start.elapsed() / 8).clamp(Duration::from_micros(20), Duration::from_millis(1)));
        }
    }

    pub(crate) fn buffer(&self, bytes: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size: bytes.max(16),
            usage,
            mapped_at_creation: false,
        })
    }

    /// Zeroed words that shaders read and write.
    pub(crate) fn storage(&self, words: usize) -> wgpu::Buffer {
        self.buffer(4 * words as u64, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC)
    }

    pub(crate) fn buffer_of(&self, contents: &[u8], usage: wgpu::BufferUsages) -> Result<wgpu::Buffer, GpuError> {
        self.guarded(|| {
            self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        })
    }

    /// A texture that can be read by shaders and copied both ways, and used as `usage` says.
    pub(crate) fn texture(
        &self,
        width: u32,
        height: u32,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> wgpu::Texture {
        self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: extent(width, height),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage
                | wgpu::TextureUsages::TEXTURE_BINDING
                | wgpu::TextureUsages::COPY_SRC
                | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
        })
    }

    /// Writes a rectangle of texels, `[x, y, width, height]`, from rows that are `row_bytes` apart.
    pub(crate) fn upload(
        &self,
        texture: &wgpu::Texture,
        [x, y, width, height]: [u32; 4],
        bytes: &[u8],
        row_bytes: u32,
    ) {
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(row_bytes), rows_per_image: None };
        self.queue.write_texture(place(texture, x, y), bytes, layout, extent(width, height));
    }

    /// The words of a rectangle of texels, `[x, y, width, height]`, row after row.
    pub(crate) fn download(
        &self,
        texture: &wgpu::Texture,
        [x, y, width, height]: [u32; 4],
    ) -> Result<Vec<u32>, GpuError> {
        let row_bytes = width * texture.format().block_copy_size(None).unwrap_or(4);
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let padded = self.read_back(u64::from(pitch) * u64::from(height), |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
            encoder.copy_texture_to_buffer(
                place(texture, x, y),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                extent(width, height),
            );
        })?;
        Ok(padded
            .chunks_exact(pitch as usize / 4)
            .map(|row| &row[..row_bytes as usize / 4])
            .collect::<Vec<_>>()
            .concat())
    }

    pub(crate) fn download_buffer(&self, source: &wgpu::Buffer) -> Result<Vec<u32>, GpuError> {
        self.read_back(source.size(), |encoder, buffer| {
            encoder.copy_buffer_to_buffer(source, 0, buffer, 0, source.size())
        })
    }

    fn read_back(
        &self,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Vec<u32>, GpuError> {
        let buffer = self.buffer(bytes, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST);
        let mut encoder = self.encoder();
        copy(&mut encoder, &buffer);
        let submission = self.submit([encoder.finish()])?;
        let (sender, mapped) = mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        // Another thread's poll may be the one that runs the callback.
        let outcome = loop {
            self.wait(&submission)?;
            match mapped.recv_timeout(Duration::from_micros(200)) {
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                other => break other.is_ok_and(|outcome| outcome.is_ok()),
            }
        };
        let view = outcome.then(|| buffer.get_mapped_range(..).ok()).flatten();
        let view = view.ok_or_else(|| self.give_up("its memory cannot be read"))?;
        Ok(bytemuck::pod_collect_to_vec(&view))
    }
}

pub(crate) fn describe(info: &wgpu::AdapterInfo) -> String {
    let software = if info.device_type == wgpu::DeviceType::Cpu { ", software" } else { "" };
    format!("{}, {}{software}", crate::text::printable(&info.name), info.backend)
}

/// A render pass that starts from black.
pub(crate) fn clearing_pass(encoder: &mut wgpu::CommandEncoder, target: &wgpu::Texture) -> wgpu::RenderPass<'static> {
    let view = target.create_view(&Default::default());
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
    let attachment = wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops };
    encoder
        .begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments: &[Some(attachment)], ..Default::default() })
        .forget_lifetime()
}

fn extent(width: u32, height: u32) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

fn place(texture: &wgpu::Texture, x: u32, y: u32) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() }
}

/// A raster that was made on the device and can be drawn from there.
#[derive(Clone)]
pub(crate) struct GpuRaster {
    pub view: View,
    pub texture: wgpu::Texture,
    pub gpu: Arc<Gpu>,
}

impl GpuRaster {
    pub(crate) fn download(&self) -> Result<Raster, GpuError> {
        let values = self.gpu.download(&self.texture, [0, 0, self.view.width, self.view.height])?;
        Ok(Raster { view: self.view.clone(), values: values.into_iter().map(|value| value as u8).collect() })
    }
}
