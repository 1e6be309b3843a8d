//! Runs thousands of soups at once. Each soup runs in an arena of 256x256 cells, which one workgroup holds in its
//! registers. The shader is `shaders/arena.wgsl`.

use super::formulas::Gates;
use super::generate;
use super::shape::AdapterProfile;
use crate::Rule;
use crate::engine::error::{EngineError, EngineResult};
use crate::engine::options::Options;
use crate::geometry::Area;
use crate::gpu::{Batch, Binding, Download, Gpu, Shader};
use crate::pattern::Cell;
use bytemuck::{Pod, Zeroable};
use std::collections::BTreeMap;
use std::sync::Arc;

pub(crate) const MAX_SPECIES: usize = 32;
const MAX_ESCAPED: usize = 14;
const SIDE: i64 = 256;
/// A soup is uploaded as this many words, in rows of 32, 64 or 128 cells.
const SOUP_WORDS: usize = 32;
/// The memory for a batch's snapshots, which hold two generations of each arena.
const MAX_SNAPSHOT_BYTES: usize = 64 << 20;

/// A known object in one phase and orientation, for the shader to recognise.
pub(crate) struct Template {
    pub species: usize,
    /// The cells of two consecutive generations. For a spaceship, both are the first generation.
    pub phases: [Vec<Cell>; 2],
    /// The area that the object covers during `window` generations.
    pub envelope: Area,
    /// How far the object moves in `window` generations.
    pub displacement: (i64, i64),
    pub window: u64,
}

impl Template {
    /// Returns the object's first cell in reading order.
    pub(crate) fn anchor(&self) -> (i64, i64) {
        self.phases.iter().flatten().map(|&(x, y, _)| (y, x)).min().map_or((0, 0), |(y, x)| (x, y))
    }

    /// Lists the object's cells and the empty cells around them. Each probe packs an offset from the anchor and the
    /// expected state in both generations.
    fn probes(&self) -> Vec<u32> {
        let mut states = BTreeMap::<(i64, i64), u32>::new();
        let (left, top) = self.anchor();
        for (phase, cells) in self.phases.iter().enumerate() {
            for &(x, y, state) in cells {
                for (x, y) in Area::sized(x, y, 1, 1).grown(1).points() {
                    states.entry((y, x)).or_default();
                }
                *states.entry((y, x)).or_default() |= u32::from(state) << (8 * phase);
            }
        }
        let packed = |((y, x), states): ((i64, i64), u32)| {
            states << 16 | ((y - top) as u32 & 255) << 8 | (x - left) as u32 & 255
        };
        let mut probes: Vec<u32> = states.into_iter().map(packed).collect();
        // Occupied cells far from the anchor are tested first, because they rule out a wrong template soonest.
        probes.sort_unstable_by_key(|&probe| std::cmp::Reverse(probe));
        probes
    }
}

/// The layout must match `Template` in the shader.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PackedTemplate {
    first_probe: u32,
    probes: u32,
    species: u32,
    cells: u32,
    guard: [i32; 4],
    displacement: [i32; 2],
    window: u32,
    padding: u32,
}

/// The outcome of one soup. The layout must match `Record` in the shader.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    /// A generation by which the soup had settled, or 0 if the CPU must run it.
    pub age: u32,
    /// The initial population, which proves that the device has run the soup.
    soup_cells: u32,
    escaped_count: u32,
    escaped: [[u32; 2]; MAX_ESCAPED],
    pub counts: [u32; MAX_SPECIES],
}

impl Record {
    /// Lists the spaceships that left the arena, each as its template, its anchor's x and y, and the generation.
    pub(crate) fn escaped(&self) -> impl Iterator<Item = (usize, i64, i64, u64)> {
        self.escaped.iter().take(self.escaped_count as usize).map(|&[place, generation]| {
            ((place >> 16) as usize, (place & 255).into(), (place >> 8 & 255).into(), generation.into())
        })
    }
}

pub(crate) struct Arenas {
    gpu: Arc<Gpu>,
    shader: Shader,
    ship_count: usize,
    template_count: usize,
    templates: wgpu::Buffer,
    probes: wgpu::Buffer,
    snapshots: wgpu::Buffer,
    capacity: usize,
    is_interactive: bool,
}

/// Soups that have been given to the device.
pub(crate) struct RunningSoups {
    records: Download,
    populations: Vec<u32>,
}

/// The lanes of a workgroup read each other's snapshots. Only a coherent buffer guarantees that they see them.
pub(super) fn shader(rule: &Rule, gates: Gates, has_coherent_buffers: bool) -> Shader {
    let coherent = if has_coherent_buffers { "@coherent " } else { "" };
    let arena = super::shaders::wgsl!("arena").replace("@binding(4) ", &format!("@binding(4) {coherent}"));
    let sizes = format!("const MAX_SPECIES = {MAX_SPECIES};\nconst MAX_ESCAPED = {MAX_ESCAPED};\n");
    Shader::new(&[
        &generate::arena(rule, gates),
        &sizes,
        super::shaders::wgsl!("masks"),
        &arena,
        super::shaders::wgsl!("rows_shared"),
    ])
}

impl Arenas {
    /// The spaceships must come first in `templates`.
    pub(crate) fn new(rule: &Rule, templates: &[Template], options: &Options) -> EngineResult<Self> {
        let gpu = options.gpu.get()?;
        let mut packed = Vec::new();
        let mut probes = Vec::new();
        for template in templates {
            let own = template.probes();
            let (x, y) = template.anchor();
            let (dx, dy) = template.displacement;
            // Nothing outside the guard area can reach a spaceship before the next check, eight generations later.
            let windows = 1 + 8_u64.div_ceil(template.window) as i64;
            let guard = template
                .envelope
                .union(template.envelope.shifted(windows * dx, windows * dy))
                .shifted(-x, -y)
                .grown(10);
            packed.push(PackedTemplate {
                first_probe: probes.len() as u32,
                probes: own.len() as u32,
                species: template.species as u32,
                cells: template.phases[0].len() as u32,
                guard: [guard.left, guard.top, guard.right, guard.bottom].map(|edge| edge as i32),
                displacement: [dx as i32, dy as i32],
                window: template.window as u32,
                padding: 0,
            });
            probes.extend(own);
        }
        // A binding cannot be empty.
        packed.push(PackedTemplate::zeroed());
        let snapshot_words = 2 * rule.planes() * (SIDE * SIDE / 32) as usize;
        let capacity = if gpu.is_software() { 64 } else { MAX_SNAPSHOT_BYTES / (4 * snapshot_words) };
        Ok(Self {
            shader: shader(
                rule,
                AdapterProfile::of(&gpu).gates,
                gpu.device.features().contains(wgpu::Features::MEMORY_DECORATION_COHERENT),
            ),
            ship_count: templates.partition_point(|template| template.displacement != (0, 0)),
            template_count: templates.len(),
            templates: gpu.buffer_of(bytemuck::cast_slice(&packed), wgpu::BufferUsages::STORAGE)?,
            probes: gpu.buffer_of(bytemuck::cast_slice(&probes), wgpu::BufferUsages::STORAGE)?,
            snapshots: gpu.storage(capacity * snapshot_words)?,
            capacity,
            is_interactive: options.is_interactive,
            gpu,
        })
    }

    /// Returns the maximum number of soups in one run.
    pub(crate) fn capacity(&self) -> usize {
        self.capacity
    }

    /// Starts `count` soups. `write_soup` supplies the live cells of each one, centred on the origin.
    pub(crate) fn start(
        &self,
        count: usize,
        mut write_soup: impl FnMut(usize, &mut Vec<(i64, i64)>),
    ) -> EngineResult<RunningSoups> {
        let mut soups = vec![[0_u32; 1 + SOUP_WORDS]; count];
        let mut cells = Vec::new();
        for (index, [width, words @ ..]) in soups.iter_mut().enumerate() {
            write_soup(index, &mut cells);
            let extent = cells.iter().fold(Area::NOTHING, |area, &(x, y)| area.union(Area::sized(x, y, 1, 1)));
            let mut frames =
                [32, 64, 128].into_iter().map(|width| Area::sized(-width / 2, -512 / width, width, 1024 / width));
            // A soup that fits no frame stays empty, and the shader leaves it to the CPU.
            let Some(frame) = frames.find(|frame| frame.union(extent) == *frame) else { continue };
            *width = frame.width() as u32;
            for bit in cells.iter().map(|(x, y)| (y - frame.top) * frame.width() + x - frame.left) {
                words[bit as usize / 32] |= 1 << (bit % 32);
            }
        }
        let sent = self.gpu.buffer_of(bytemuck::cast_slice(soups.as_flattened()), wgpu::BufferUsages::STORAGE)?;
        let records = self.gpu.storage(count.max(1) * size_of::<Record>() / 4)?;
        let bindings = [&sent, &self.templates, &self.probes, &self.snapshots, &records].map(Binding::Buffer);
        let job = [("ships", self.ship_count as i64), ("templates", self.template_count as i64)];
        let task = self.gpu.task(&self.shader, &job, &bindings, 64 * count as i64, 0)?;
        let mut batch = Batch::new(self.gpu.clone(), self.is_interactive);
        batch.push(task)?;
        batch.flush()?;
        let populations = soups.iter().map(|soup| soup[1..].iter().map(|word| word.count_ones()).sum()).collect();
        Ok(RunningSoups { records: self.gpu.begin_download(&records)?, populations })
    }

    pub(crate) fn has_finished(&self, soups: &RunningSoups) -> EngineResult<bool> {
        Ok(soups.records.is_ready(&self.gpu)?)
    }

    /// Waits for the outcome of each soup.
    pub(crate) fn finish(&self, soups: RunningSoups) -> EngineResult<Vec<Record>> {
        let records: Vec<Record> = soups.records.finish(&self.gpu)?;
        if records.iter().zip(soups.populations).any(|(record, population)| record.soup_cells != population) {
            return Err(EngineError::WrongGpuResult("the graphics driver did not run the soups".into()));
        }
        Ok(records)
    }
}
