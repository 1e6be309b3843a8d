//! Moves texels and words between the device and memory.

use super::{Gpu, GpuError, Submission};
use crate::pattern::raster::{Raster, View};
use bytemuck::Pod;
use std::sync::{Arc, mpsc};
use std::time::Duration;

/// A copy from the device that has been submitted.
pub(crate) struct Download {
    /// It holds the data, and then the device's count of completed work.
    buffer: wgpu::Buffer,
    bytes: usize,
    has_count: bool,
    submission: Submission,
}

impl Gpu {
    /// Writes a whole texture. The caller holds [`Self::hold_memory`].
    pub(crate) fn upload(&self, texture: &wgpu::Texture, bytes: &[u8]) {
        let bytes_per_row = Some(bytes.len() as u32 / texture.height());
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None };
        self.queue.write_texture(texture.as_image_copy(), bytes, layout, texture.size());
    }

    /// Reads a rectangle of texels, `[x, y, width, height]`, row after row.
    pub(crate) fn download<T: Pod>(
        &self,
        texture: &wgpu::Texture,
        [x, y, width, height]: [u32; 4],
    ) -> Result<Vec<T>, GpuError> {
        let row_bytes = width * texture.format().block_copy_size(None).unwrap_or(4);
        let pitch = row_bytes.next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let download = self.begin_copy(u64::from(pitch) * u64::from(height), |encoder, buffer| {
            let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch), rows_per_image: None };
            encoder.copy_texture_to_buffer(
                place(texture, x, y),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                extent(width, height),
            );
        })?;
        let padded: Vec<T> = download.finish(self)?;
        let rows = padded.chunks_exact(pitch as usize / size_of::<T>());
        Ok(rows.map(|row| &row[..row_bytes as usize / size_of::<T>()]).collect::<Vec<_>>().concat())
    }

    pub(crate) fn download_buffer<T: Pod>(&self, source: &wgpu::Buffer) -> Result<Vec<T>, GpuError> {
        self.begin_download(source)?.finish(self)
    }

    /// Starts to read a buffer. Work that is submitted afterwards does not delay the result.
    pub(crate) fn begin_download(&self, source: &wgpu::Buffer) -> Result<Download, GpuError> {
        self.begin_copy(source.size(), |encoder, buffer| {
            encoder.copy_buffer_to_buffer(source, 0, buffer, 0, source.size())
        })
    }

    fn begin_copy(
        &self,
        bytes: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Result<Download, GpuError> {
        log::trace!(target: "readbacks", "reading {bytes} bytes back");
        let buffer = self.buffer(bytes + 4, wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST)?;
        let mut encoder = self.encoder();
        copy(&mut encoder, &buffer);
        // The count is copied last, so it is also wrong if the copy itself fails.
        let counter = self.work_counter.get();
        if let Some(counter) = counter {
            encoder.copy_buffer_to_buffer(&counter.completed, 0, &buffer, bytes, 4);
        }
        let submission = self.submit([encoder.finish()])?;
        Ok(Download { buffer, bytes: bytes as usize, has_count: counter.is_some(), submission })
    }
}

impl Download {
    pub(crate) fn is_ready(&self, gpu: &Gpu) -> Result<bool, GpuError> {
        gpu.is_done(&self.submission)
    }

    /// Waits for the data. If any earlier work has not been done, the device is given up instead.
    pub(crate) fn finish<T: Pod>(self, gpu: &Gpu) -> Result<Vec<T>, GpuError> {
        let (sender, mapped) = mpsc::channel();
        self.buffer.map_async(wgpu::MapMode::Read, .., move |outcome| drop(sender.send(outcome)));
        // Another thread's poll may be the one that runs the callback.
        let is_mapped = loop {
            gpu.wait(&self.submission)?;
            match mapped.recv_timeout(Duration::from_micros(200)) {
                Err(mpsc::RecvTimeoutError::Timeout) => {}
                other => break other.is_ok_and(|outcome| outcome.is_ok()),
            }
        };
        let view = if is_mapped { self.buffer.get_mapped_range(..).ok() } else { None };
        let view = view.ok_or_else(|| gpu.give_up("its memory cannot be read"))?;
        let (data, count) = view.split_at(self.bytes);
        if self.has_count && count[..4] != self.submission.expected_marks.to_le_bytes() {
            return Err(gpu.give_up("it left out some of its work"));
        }
        Ok(bytemuck::pod_collect_to_vec(data))
    }
}

pub(crate) fn extent(width: u32, height: u32) -> wgpu::Extent3d {
    wgpu::Extent3d { width, height, depth_or_array_layers: 1 }
}

pub(crate) fn place(texture: &wgpu::Texture, x: u32, y: u32) -> wgpu::TexelCopyTextureInfo<'_> {
    wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() }
}

/// A raster that was made on the device and can be drawn from there.
#[derive(Clone)]
pub(crate) struct GpuRaster {
    pub view: View,
    /// The engine reuses the texture once nothing else refers to it.
    pub texture: Arc<wgpu::Texture>,
    pub gpu: Arc<Gpu>,
}

impl GpuRaster {
    pub(crate) fn download(&self) -> Result<Raster, GpuError> {
        let values = self.gpu.download(&self.texture, [0, 0, self.view.width, self.view.height])?;
        Ok(Raster { view: self.view.clone(), values })
    }
}
