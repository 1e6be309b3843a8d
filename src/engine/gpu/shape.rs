//! The shapes that a step kernel can have, and which of them suit a rule, an adapter and a grid.
//!
//! Under a rule with a circuit, each invocation, or lane, holds a few rows of one texel, and a column of lanes forms a
//! tile. Under other rules, each invocation computes a strip of rows that is one word wide.

use super::chunks::{ChunkPlan, TEXEL_CELLS};
use super::formulas::Gates;
use super::shared_rows::{WORDS, most_shared_wires};
use super::slices::WORKGROUPS_TO_FILL_GPU;
use crate::Rule;
use crate::geometry::Area;
use crate::gpu::Gpu;
use crate::rule::Transition;
use crate::rule::circuit::Effort;
use crate::rule::ranged::Figure;
use std::fmt;
use std::ops::RangeInclusive;

/// From 4096² cells up, a hardware adapter only gets shapes with enough workgroups to keep it busy.
pub(super) const LARGE_GRID_CELLS: u64 = 1 << 24;
/// Below this size, a software adapter takes longer to compile a fast kernel than to run a simple one.
const MIN_SOFTWARE_CELLS: u64 = 1 << 20;
/// Every adapter has at least this much workgroup memory.
const WORKGROUP_BYTES: usize = 16 << 10;

/// The properties of an adapter that decide which shapes suit it.
#[derive(Clone)]
pub(super) struct AdapterProfile {
    pub is_software: bool,
    /// The sizes that a subgroup may have, or `None` if the adapter has no subgroups.
    pub lanes: Option<RangeInclusive<u32>>,
    /// The gates that probably suit the adapter best.
    pub gates: Gates,
}

impl AdapterProfile {
    pub(super) fn of(gpu: &Gpu) -> Self {
        const NVIDIA: u32 = 0x10de;
        let gates = if gpu.info.vendor == NVIDIA { Gates::BEST_FUSED } else { Gates::TwoInput };
        Self { is_software: gpu.is_software(), lanes: gpu.subgroup_lanes(), gates }
    }
}

/// How an invocation gets the rows above and below its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Exchange {
    Shuffles,
    SharedMemory,
    /// The invocation loads every row that it needs. Rules without a circuit use this.
    Loads,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    /// The maximum number of generations in one pass. It is at most 16.
    pub generations: u32,
    /// The number of rows that one invocation holds.
    pub rows: u32,
    pub workgroup: u32,
    pub exchange: Exchange,
    /// Whether cells are interleaved across the words of a row, which saves most shifts in a long pass.
    pub is_interleaved: bool,
    pub gates: Gates,
}

impl Shape {
    /// Returns each number of lanes that a tile may have.
    pub(super) fn tile_lanes(self, target: &AdapterProfile) -> Vec<u32> {
        match (self.exchange, &target.lanes) {
            (Exchange::Shuffles, Some(lanes)) => (2..8).map(|power| 1 << power).filter(|n| lanes.contains(n)).collect(),
            _ => vec![self.workgroup],
        }
    }

    /// Returns how many valid rows a strip, or a tile of this many lanes, produces.
    pub(super) fn kept_rows(self, lanes: u32) -> i64 {
        match self.exchange {
            Exchange::Loads => self.rows.into(),
            _ => i64::from(lanes * self.rows) - 2 * i64::from(self.generations),
        }
    }

    /// Returns the maximum number of valid rows that a tile or strip produces.
    pub(super) fn band_rows(self, target: &AdapterProfile) -> i64 {
        self.kept_rows(self.tile_lanes(target).pop().unwrap_or(self.workgroup))
    }

    /// Returns the cells that a pass computes in a chunk, in the grid's coordinates.
    pub(super) fn computed(self, plan: ChunkPlan, own: Area) -> Area {
        if self.exchange == Exchange::Loads { own } else { plan.covered(own) }
    }

    /// Returns how many invocations `area` needs, for each size that a subgroup may have.
    pub(super) fn invocations(self, target: &AdapterProfile, area: Area) -> impl Iterator<Item = i64> {
        let columns = area.blocks(TEXEL_CELLS, 1).width();
        self.tile_lanes(target).into_iter().map(move |lanes| {
            let bands = (area.height() as u64).div_ceil(self.kept_rows(lanes) as u64) as i64;
            bands * columns * if self.exchange == Exchange::Loads { 4 } else { i64::from(lanes) }
        })
    }

    /// Returns the smallest number of workgroups that `area` may need.
    pub(super) fn workgroups(self, target: &AdapterProfile, area: Area) -> f64 {
        self.invocations(target, area).min().unwrap_or(0) as f64 / f64::from(self.workgroup)
    }

    /// Returns every shape that an adapter may get for a rule, on a grid of any size.
    pub(super) fn all(rule: &Rule, target: &AdapterProfile) -> Vec<Self> {
        let mut listed = match rule.fastest_transition(Effort::Thorough) {
            Transition::Count(count) if count.figure == Figure::Square => square_strips(count.reach as u32, target),
            Transition::Count(_) | Transition::Diagram(_) | Transition::RangedCircuit(_) => single_rows(target),
            Transition::Circuit if target.is_software => software_tiles(rule, target),
            Transition::Circuit => hardware_tiles(rule, target),
        };
        listed.retain(|shape| shape.exchange != Exchange::Shuffles || target.lanes.is_some());
        let is_tile_in_memory = |shape: &Self| shape.exchange == Exchange::SharedMemory;
        if listed.iter().any(is_tile_in_memory)
            && !listed.iter().any(|s| is_tile_in_memory(s) && s.is_usable(rule, target))
        {
            // With many planes, only a small workgroup has enough memory for the rows that it shares.
            let generations = 8;
            let exchange = Exchange::SharedMemory;
            listed.insert(
                0,
                Self { generations, rows: 1, workgroup: 32, exchange, is_interleaved: false, gates: target.gates },
            );
        }
        let mut shapes = Vec::new();
        for mut shape in listed {
            if !rule.allows_deep_halo() {
                shape.generations = 1;
                shape.is_interleaved = false;
            }
            if shape.is_usable(rule, target) && !shapes.contains(&shape) {
                shapes.push(shape);
            }
        }
        shapes
    }

    fn is_usable(self, rule: &Rule, target: &AdapterProfile) -> bool {
        let keeps_half = |&lanes: &u32| 2 * self.kept_rows(lanes) >= i64::from(lanes * self.rows);
        match self.exchange {
            Exchange::Loads => true,
            Exchange::Shuffles => self.workgroup <= 128 && self.tile_lanes(target).iter().all(keeps_half),
            Exchange::SharedMemory => {
                let fits = |wires: usize| 16 * WORDS * wires * self.workgroup as usize <= WORKGROUP_BYTES;
                // Lanes never share more wires than there are planes, which often saves searching for the circuit.
                let has_room = fits(rule.planes()) || fits(most_shared_wires(self.gates.circuits(rule)));
                has_room && keeps_half(&self.workgroup)
            }
        }
    }

    /// Returns the shapes that are worth timing on a grid. The first one is used until they have been timed.
    pub(super) fn candidates(rule: &Rule, target: &AdapterProfile, plan: ChunkPlan) -> Vec<Self> {
        let mut shapes = Self::all(rule, target);
        let cells = rule.topology().cell_count();
        if target.is_software && cells < MIN_SOFTWARE_CELLS {
            return shapes.into_iter().min_by_key(|shape| shape.rows).into_iter().collect();
        }
        if !target.is_software && cells >= LARGE_GRID_CELLS {
            let places = plan.places();
            let smallest = plan.own((places.right - 1, places.bottom - 1));
            let workgroups = |shape: &Self| shape.workgroups(target, shape.computed(plan, smallest));
            let enough = shapes.iter().map(workgroups).fold(0.0, f64::max).min(WORKGROUPS_TO_FILL_GPU);
            shapes.retain(|shape| workgroups(shape) >= enough);
            // A tile with twice the lanes throws half as many rows away, and takes no longer to compile.
            let taller = Self { workgroup: 2 * shapes[0].workgroup, ..shapes[0] };
            if taller.exchange == Exchange::SharedMemory
                && let Some(index) = shapes.iter().position(|&shape| shape == taller)
            {
                shapes[..=index].rotate_right(1);
            }
        }
        shapes
    }

    /// Returns the shape's name for files and reports.
    pub(super) fn name(self) -> String {
        let exchange = match self.exchange {
            Exchange::Shuffles => "shuffled",
            Exchange::SharedMemory => "shared",
            Exchange::Loads => "strip",
        };
        let woven = if self.is_interleaved { "-woven" } else { "" };
        let fused = match self.gates {
            Gates::TwoInput => String::new(),
            Gates::ThreeInput { pivot } => format!("-fused{pivot}"),
        };
        format!("{exchange}-depth{}-rows{}-group{}{woven}{fused}", self.generations, self.rows, self.workgroup)
    }
}

/// Returns the largest power of two of rows that an invocation should hold. `rings` limits the rows times the planes,
/// and `gates` limits the rows times the cost of the circuits.
fn fitting_rows(rule: &Rule, rings: usize, gates: usize) -> u32 {
    let cost = rule.circuits().iter().map(|circuit| circuit.cost()).sum::<usize>().max(1);
    1 << (rings / rule.planes()).min(gates / cost).max(1).ilog2()
}

fn hardware_tiles(rule: &Rule, target: &AdapterProfile) -> Vec<Shape> {
    // Eight rings and their sums fit in 128 registers, which keeps a GPU's occupancy high. A large circuit gets fewer
    // rows, because it is limited by arithmetic anyway, and is slow to compile once for each row.
    let most = fitting_rows(rule, 8, 400);
    let shared = |generations, rows: u32, workgroup| Shape {
        generations,
        rows: rows.max(1),
        workgroup,
        exchange: Exchange::SharedMemory,
        is_interleaved: true,
        gates: target.gates,
    };
    // A workgroup must hold whole subgroups.
    let workgroup = target.lanes.as_ref().map_or(64, |lanes| *lanes.end()).max(32);
    let shuffled = |generations, rows| Shape { exchange: Exchange::Shuffles, ..shared(generations, rows, workgroup) };
    // Tiles of 256 rows keep a GPU busy at 4096². Taller tiles waste less on overlap, and shorter ones suit small
    // grids.
    let medium_rows = most.min(4);
    let mut shapes = vec![
        shared(16, medium_rows, (256 / medium_rows).min(128)),
        shared(16, most, 64),
        shared(16, medium_rows, 128),
        shared(16, most, 32),
        shared(16, most * 3 / 2, 128),
        shared(8, most, 64),
        shared(16, most.min(2), 64),
        shared(8, 1, 64),
        shuffled(16, most),
        shuffled(16, most * 3 / 2),
        shuffled(8, most),
        shuffled(8, most / 2),
    ];
    // Only timing can tell how a driver fuses gates, so the first two shapes are also offered with other gates. A card
    // that probably has no gates of three inputs tries only one of their forms.
    let other_gates: &[Gates] = if target.gates == Gates::TwoInput { &[Gates::BEST_FUSED] } else { &Gates::ALL };
    let main_shapes = [shapes[0], shapes[1]];
    for &gates in other_gates {
        shapes.extend(main_shapes.map(|shape| Shape { gates, ..shape }));
    }
    shapes
}

/// On a software adapter, loads, stores and barriers cost far more than spills and shifts, so its shapes have many
/// rows.
fn software_tiles(rule: &Rule, target: &AdapterProfile) -> Vec<Shape> {
    let most = fitting_rows(rule, 32, 600);
    let lanes = target.lanes.as_ref().map_or(8, |lanes| *lanes.end());
    let shuffled = |generations, rows| Shape {
        generations,
        rows,
        workgroup: lanes,
        exchange: Exchange::Shuffles,
        is_interleaved: false,
        gates: Gates::TwoInput,
    };
    let shared = |generations, rows, workgroup| Shape {
        workgroup,
        exchange: Exchange::SharedMemory,
        ..shuffled(generations, rows)
    };
    let depth_for = |rows: u32| (lanes * rows / 8).clamp(1, 16);
    match target.lanes {
        Some(_) => [most, 2 * most, most.min(2)].map(|rows| shuffled(depth_for(rows), rows)).into(),
        None => vec![shared(16, most, (256 / most).clamp(16, 64)), shared(8, most.min(2), 32)],
    }
}

fn strip((rows, workgroup): (u32, u32)) -> Shape {
    Shape { generations: 1, rows, workgroup, exchange: Exchange::Loads, is_interleaved: false, gates: Gates::TwoInput }
}

fn square_strips(radius: u32, target: &AdapterProfile) -> Vec<Shape> {
    // A long strip spreads out the cost of its first row. Some drivers cut a loop short if a strip is longer than this.
    let long = (4 * radius).next_power_of_two().clamp(32, 128);
    if target.is_software {
        [(long, 8), (long / 2, 8)].map(strip).into()
    } else {
        [(long / 2, 64), (16, 64), (32, 32), (long, 64), (8, 32), (2, 64)].map(strip).into()
    }
}

fn single_rows(target: &AdapterProfile) -> Vec<Shape> {
    let workgroups: &[u32] = if target.is_software { &[8, 32] } else { &[64, 32, 128] };
    workgroups.iter().map(|&workgroup| strip((1, workgroup))).collect()
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let exchange = match self.exchange {
            Exchange::Shuffles => "edges by subgroup shuffles",
            Exchange::SharedMemory => "edges through workgroup memory",
            Exchange::Loads => "in a strip",
        };
        let Self { generations, rows, workgroup, .. } = self;
        write!(
            f,
            "{generations} generations a pass, {rows} rows an invocation, {exchange}, {workgroup} invocations a workgroup"
        )?;
        match self.gates {
            Gates::TwoInput => Ok(()),
            Gates::ThreeInput { pivot } => write!(f, ", three-input gates in form {pivot}"),
        }
    }
}
