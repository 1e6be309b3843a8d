//! Compiles each compute shader once, and keeps the driver's work between runs where wgpu can.

use super::{Gpu, GpuError, Setup, Shader, lock};
use crate::sync::thread_with_large_stack;
use hashbrown::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

const MAX_PIPELINES: usize = 128;
/// A cache file that is larger than this is ignored, and then replaced.
const MAX_CACHE_BYTES: u64 = 64 << 20;

type Compiled = Result<wgpu::ComputePipeline, GpuError>;

pub(super) struct Pipelines {
    /// The key is the shader's source. A thread that needs a shader that is being compiled waits for that one alone.
    compiled: Mutex<HashMap<String, Arc<OnceLock<Compiled>>>>,
    /// Whether each kernel that has been checked on this device gave the right cells.
    verdicts: Mutex<HashMap<String, bool>>,
    stored: Option<StoredCache>,
}

struct StoredCache {
    cache: wgpu::PipelineCache,
    path: PathBuf,
    /// The length of the data in the file. The cache is saved again only when its length changes.
    length: Mutex<usize>,
}

fn checksum(data: &[u8]) -> [u8; 4] {
    let mut sum = flate2::Crc::new();
    sum.update(data);
    sum.sum().to_le_bytes()
}

fn read_cache(path: &Path) -> Option<Vec<u8>> {
    std::fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= MAX_CACHE_BYTES)?;
    let file = std::fs::read(path).ok()?;
    let (sum, data) = file.split_first_chunk()?;
    (*sum == checksum(data)).then(|| data.to_vec())
}

fn write_cache(path: &Path, data: &[u8]) -> std::io::Result<()> {
    crate::files::create_parent(path)?;
    crate::files::write_atomically(path, |file| file.write_all(&checksum(data)).and_then(|()| file.write_all(data)))
}

impl StoredCache {
    fn open(device: &wgpu::Device, path: PathBuf) -> Self {
        let data = read_cache(&path);
        let descriptor = wgpu::PipelineCacheDescriptor { label: None, data: data.as_deref(), fallback: true };
        #[expect(unsafe_code, reason = "wgpu has no safe way to give a driver its cache")]
        // SAFETY: the data is what `get_data` gave, as its checksum shows. wgpu itself rejects data from
        // another adapter or driver.
        let cache = unsafe { device.create_pipeline_cache(&descriptor) };
        Self { cache, path, length: Mutex::new(data.map_or(0, |data| data.len())) }
    }

    fn save(&self) {
        let mut length = lock(&self.length);
        if let Some(data) = self.cache.get_data().filter(|data| data.len() != *length) {
            *length = data.len();
            if let Err(error) = write_cache(&self.path, &data) {
                log::warn!("cannot save the pipeline cache: {error}");
            }
        }
    }
}

impl Pipelines {
    pub(super) fn new(device: &wgpu::Device, info: &wgpu::AdapterInfo, setup: &Setup) -> Self {
        let mut stored = None;
        if device.features().contains(wgpu::Features::PIPELINE_CACHE)
            && let Some(folder) = &setup.cache_folder
            && let Some(name) = wgpu::util::pipeline_cache_key(info)
        {
            stored = Some(StoredCache::open(device, folder.join(name)));
        }
        Self { compiled: Mutex::default(), verdicts: Mutex::default(), stored }
    }
}

impl Gpu {
    pub(super) fn pipeline(&self, shader: &Shader) -> Result<wgpu::ComputePipeline, GpuError> {
        let slot = {
            let mut compiled = lock(&self.pipelines.compiled);
            if compiled.len() >= MAX_PIPELINES && !compiled.contains_key(&shader.source) {
                compiled.clear();
                lock(&self.pipelines.verdicts).retain(|_, is_right| !*is_right);
            }
            compiled.entry_ref(&shader.source).or_default().clone()
        };
        self.guarded(|| slot.get_or_init(|| self.compile(&shader.source)).clone())?
    }

    /// Compiles a shader, and keeps any error from reaching the handler that gives the whole device up.
    fn compile(&self, source: &str) -> Compiled {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Internal, OutOfMemory, Validation].map(|filter| self.device.push_error_scope(filter));
        let pipeline = catch_unwind(AssertUnwindSafe(|| self.create_pipeline(source)));
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| pollster::block_on(scope.pop())).collect();
        for error in &errors {
            log::warn!("a shader does not compile: {error}");
        }
        pipeline.ok().filter(|_| errors.is_empty()).ok_or_else(|| self.cannot_compile())
    }

    pub(crate) fn cannot_compile(&self) -> GpuError {
        GpuError::NotCompiled(format!("the adapter {} cannot compile a kernel; try another driver", self.describe()))
    }

    fn create_pipeline(&self, source: &str) -> wgpu::ComputePipeline {
        #[cfg(test)]
        let source = self.setup.faults.compile(self, source);
        let source = wgpu::ShaderSource::Wgsl(source.into());
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: None,
            module: &self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            // Every kernel writes its workgroup memory before it reads it.
            compilation_options: wgpu::PipelineCompilationOptions {
                zero_initialize_workgroup_memory: false,
                ..Default::default()
            },
            cache: self.pipelines.stored.as_ref().map(|stored| &stored.cache),
        })
    }

    /// Compiles the shaders in parallel, and saves the pipeline cache.
    pub(crate) fn compile_all(&self, shaders: &[Shader]) -> Result<(), GpuError> {
        // OpenGL has one context, and wgpu panics if it waits long for it.
        if self.info.backend != wgpu::Backend::Gl {
            std::thread::scope(|scope| {
                for shader in shaders {
                    // If a thread fails, the loop below compiles its shader or reports the error.
                    thread_with_large_stack("compiler").spawn_scoped(scope, || self.pipeline(shader)).ok();
                }
            });
        }
        for shader in shaders {
            self.pipeline(shader)?;
        }
        self.guarded(|| {
            if let Some(stored) = &self.pipelines.stored {
                stored.save();
            }
        })
    }

    /// Whether a kernel gave the right cells, if it has been checked on this device.
    pub(crate) fn verdict(&self, kernel: &str) -> Option<bool> {
        lock(&self.pipelines.verdicts).get(kernel).copied()
    }

    pub(crate) fn record_verdict(&self, kernel: String, is_right: bool) {
        lock(&self.pipelines.verdicts).insert(kernel, is_right);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_cache_never_reaches_the_driver() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("new/cache");
        write_cache(&path, b"pipelines").unwrap();
        assert_eq!(read_cache(&path).unwrap(), b"pipelines");
        let whole = std::fs::read(&path).unwrap();
        for length in 0..whole.len() {
            std::fs::write(&path, &whole[..length]).unwrap();
            assert_eq!(read_cache(&path), None);
        }
    }
}
