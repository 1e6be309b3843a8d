//! The device memory in which rasters are made.

use crate::gpu::{Gpu, GpuError};
use crate::pattern::raster::View;
use std::sync::Arc;

/// The buffers and textures that rasters are made in. They are reused from frame to frame.
#[derive(Default)]
pub(super) struct RasterBuffers {
    /// The sum for each texel. All sums are zero between rasters.
    pub sums: Option<wgpu::Buffer>,
    pub bytes: Option<wgpu::Buffer>,
    textures: Vec<Arc<wgpu::Texture>>,
}

/// Returns the kept buffer if it is large enough, and otherwise a new one.
pub(super) fn reused(kept: Option<wgpu::Buffer>, gpu: &Gpu, words: usize) -> Result<wgpu::Buffer, GpuError> {
    kept.filter(|buffer| buffer.size() >= 4 * words as u64).map_or_else(|| gpu.storage(words), Ok)
}

impl RasterBuffers {
    /// Returns a texture that no frame is still showing.
    pub(super) fn texture(&mut self, gpu: &Gpu, view: &View) -> Result<Arc<wgpu::Texture>, GpuError> {
        self.textures.retain(|texture| (texture.width(), texture.height()) == (view.width, view.height));
        if let Some(free) = self.textures.iter().find(|texture| Arc::strong_count(texture) == 1) {
            return Ok(free.clone());
        }
        let texture =
            gpu.texture(view.width, view.height, wgpu::TextureFormat::R8Uint, wgpu::TextureUsages::empty())?;
        let texture = Arc::new(texture);
        self.textures.push(texture.clone());
        Ok(texture)
    }
}
