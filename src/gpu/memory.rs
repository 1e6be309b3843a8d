//! Allocates video memory in such a way that running out of it does not lose the device.
//!
//! wgpu survives when a buffer or a texture does not fit, but loses the device when an upload's staging memory does
//! not fit. So a grid has to leave some memory free, and nothing is uploaded while a grid is being allocated.

use super::{Gpu, GpuError, extent, lock};
use crate::text;
use std::fmt::Display;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

/// Anything larger than a block has an allocation of its own, so freeing it returns all of its memory.
const BLOCK_BYTES: u64 = 8 << 20;
pub(super) const HINTS: wgpu::MemoryHints =
    wgpu::MemoryHints::Manual { suballocated_device_memory_block_size: BLOCK_BYTES..BLOCK_BYTES };
/// The memory that a grid leaves free for uploads, downloads, halos and rasters.
const SPARE_BYTES: u64 = 3 * BLOCK_BYTES;

#[derive(Default)]
pub(super) struct MemoryUse {
    allocating: Mutex<()>,
    /// The bytes that all grids hold now.
    held: AtomicU64,
    /// The most bytes that they have ever held.
    peak: AtomicU64,
}

/// The textures of a grid. Dropping this frees them, even if a bind group still refers to them.
pub(crate) struct GridMemory {
    pub textures: Vec<wgpu::Texture>,
    bytes: u64,
    gpu: Arc<Gpu>,
}

impl Drop for GridMemory {
    fn drop(&mut self) {
        for texture in &self.textures {
            texture.destroy();
        }
        self.gpu.memory_use.held.fetch_sub(self.bytes, Relaxed);
    }
}

impl Gpu {
    /// Keeps grids from being allocated while the guard is held. A caller that uploads through wgpu must hold it.
    pub(crate) fn hold_memory(&self) -> MutexGuard<'_, ()> {
        lock(&self.memory_use.allocating)
    }

    fn allocate<T>(&self, bytes: u64, create: impl FnOnce() -> T) -> Result<T, GpuError> {
        let (created, refusal) = self.guarded(|| {
            let scope = self.device.push_error_scope(wgpu::ErrorFilter::OutOfMemory);
            let created = create();
            (created, pollster::block_on(scope.pop()))
        })?;
        match refusal {
            None => Ok(created),
            Some(_) => Err(GpuError::Full(format!("{} has no room for {} more", self.describe(), text::bytes(bytes)))),
        }
    }

    /// Lets the device free what has been dropped.
    pub(crate) fn settle(&self) -> Result<(), GpuError> {
        self.wait(&self.submit([])?)
    }

    /// Allocates a texture with 16 bytes per texel for each width and height in `sizes`.
    pub(crate) fn allocate_grid(
        self: &Arc<Self>,
        name: impl Display,
        sizes: &[(u32, u32)],
    ) -> Result<GridMemory, GpuError> {
        let bytes_of = |&(width, height): &(u32, u32)| 16 * u64::from(width) * u64::from(height);
        let bytes: u64 = sizes.iter().map(bytes_of).sum();
        self.settle()?;
        let _allocating = self.hold_memory();
        let held = self.memory_use.held.fetch_add(bytes, Relaxed) + bytes;
        let mut memory = GridMemory { textures: Vec::new(), bytes, gpu: self.clone() };
        // Once a grid has run, the spare room is in use, and asking for it again would count it twice.
        let is_known_to_fit = held <= self.memory_use.peak.load(Relaxed).max(BLOCK_BYTES);
        let spare = if is_known_to_fit { 0 } else { SPARE_BYTES };
        let mut fill = || {
            let _spare = self.buffer(spare, wgpu::BufferUsages::STORAGE)?;
            #[cfg(test)]
            self.setup.faults.allocate(held)?;
            for &(width, height) in sizes {
                let format = wgpu::TextureFormat::Rgba32Uint;
                memory.textures.push(self.texture(width, height, format, wgpu::TextureUsages::STORAGE_BINDING)?);
            }
            Ok(())
        };
        match fill() {
            Ok(()) => {
                self.memory_use.peak.fetch_max(held, Relaxed);
                Ok(memory)
            }
            Err(GpuError::Full(_)) => {
                let asked: u64 = sizes.iter().take(memory.textures.len() + 1).map(bytes_of).sum();
                drop(memory);
                self.settle()?;
                Err(GpuError::Full(format!(
                    "{name} needs {} of video memory, and {} has less than {} available",
                    text::bytes(spare + bytes),
                    self.describe(),
                    text::bytes(spare + asked)
                )))
            }
            Err(error) => Err(error),
        }
    }

    pub(crate) fn buffer(&self, bytes: u64, usage: wgpu::BufferUsages) -> Result<wgpu::Buffer, GpuError> {
        let descriptor = wgpu::BufferDescriptor { label: None, size: bytes.max(16), usage, mapped_at_creation: false };
        self.allocate(bytes, || self.device.create_buffer(&descriptor))
    }

    /// Allocates a buffer of zeroed words that shaders read and write.
    pub(crate) fn storage(&self, words: usize) -> Result<wgpu::Buffer, GpuError> {
        self.buffer(4 * words as u64, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC)
    }

    pub(crate) fn buffer_of(&self, contents: &[u8], usage: wgpu::BufferUsages) -> Result<wgpu::Buffer, GpuError> {
        let buffer = self.buffer(contents.len() as u64, usage | wgpu::BufferUsages::COPY_DST)?;
        let _allocating = self.hold_memory();
        self.guarded(|| self.queue.write_buffer(&buffer, 0, contents))?;
        Ok(buffer)
    }

    /// Allocates a texture that shaders can read and that can be copied both ways, with any further `usage`.
    pub(crate) fn texture(
        &self,
        width: u32,
        height: u32,
        format: wgpu::TextureFormat,
        usage: wgpu::TextureUsages,
    ) -> Result<wgpu::Texture, GpuError> {
        use wgpu::TextureUsages;
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: extent(width, height),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: usage | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
            view_formats: &[],
        };
        self.allocate(format.theoretical_memory_footprint(descriptor.size), || self.device.create_texture(&descriptor))
    }
}
