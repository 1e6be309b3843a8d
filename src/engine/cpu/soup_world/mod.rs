//! A small, reusable world on the plane, for searching through soups.
//!
//! [`SoupWorld`] advances in strides of eight generations. It keeps its cells on a [`Board`], and computes squares of 64x64
//! cells that [`cover`] places wherever something has changed. A small reaction therefore needs one square, where the
//! fixed patches of the `cpu` engine would need three or four.
//!
//! A spaceship that is far from everything else is taken off the board, and becomes a [`DistantShip`] that is only
//! moved. The search reads the cells as a list of [`Trace`]s.

mod board;
mod cover;
mod ship;

use crate::Rule;
use crate::engine::kernel::{Kernel, Layout, Line, RunOptions, Scratch};
use crate::engine::options::Options;
use crate::geometry::{Area, set_bits};
use crate::rule::circuit::Effort;
use board::{Board, Corner, MIDDLE, RIM};
use fearless_simd::{Level, Simd, dispatch};
use ship::DistantShip;

/// The states of one cell in up to eight generations. Each state takes a byte, and the first is in the lowest byte.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Trace {
    pub y: i32,
    pub x: i32,
    /// The number of the stride that these generations belong to.
    pub stride: u32,
    pub states: u64,
}

impl std::hash::Hash for Trace {
    fn hash<H: std::hash::Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.states.rotate_left(16) ^ (self.y << 8 ^ self.x) as u64);
    }
}

pub(crate) struct SoupWorld {
    kernel: Kernel,
    /// The rule's period in time. It divides the length of a stride, so every stride starts in phase 0.
    rule_phases: usize,
    scratch: Scratch,
    level: Level,
    /// The number of lines in one square.
    lines: usize,
    board: Board,
    /// The bounding box of everything that has ever been on the board.
    extent: Area,
    /// Like `extent`, but without lone spaceships.
    core_bounds: Area,
    /// The bounding boxes of the cells that the last stride changed.
    changes: Vec<Area>,
    /// The bounding boxes of the spaceships that are on the board but not counted in `core_bounds`, now and one stride
    /// earlier.
    ships: [Vec<Area>; 2],
    distant_ships: Vec<DistantShip>,
    corners: Vec<Corner>,
    squares: Vec<Line>,
    /// The squares as they were before the stride.
    originals: Vec<Line>,
    population: u32,
    visits: u64,
}

#[inline(always)]
fn run_options(generations: usize, phase: usize) -> RunOptions<'static> {
    RunOptions { layout: Layout::Square, generations, phase, corner_phase: 0, walls: None, prefetch: None }
}

impl SoupWorld {
    /// The number of generations that [`Self::advance`] computes.
    pub(crate) const STRIDE: u64 = RIM as u64;

    pub(crate) fn new(rule: &Rule, options: &Options) -> Self {
        Self {
            kernel: Kernel::new(rule, Layout::Square, options.simd, Effort::ThreeInput),
            rule_phases: rule.period().time,
            scratch: Scratch::default(),
            level: options.simd,
            lines: 8 * rule.planes(),
            board: Board::new(rule.planes()),
            extent: Area::sized(0, 0, 1, 1),
            core_bounds: Area::NOTHING,
            changes: Vec::new(),
            ships: Default::default(),
            distant_ships: Vec::new(),
            corners: Vec::new(),
            squares: Vec::new(),
            originals: Vec::new(),
            population: 0,
            visits: 0,
        }
    }

    /// Starts again from these live cells, which must lie within 1,000 cells of the origin.
    pub(crate) fn fill(&mut self, cells: &[(i64, i64)]) {
        self.board.clear(self.extent.intersection(Board::USABLE_AREA.grown(2 * RIM)));
        self.population = 0;
        self.visits = 0;
        self.core_bounds = Area::sized(0, 0, 1, 1);
        for &(x, y) in cells {
            self.population += u32::from(self.board.set((x, y)));
            self.core_bounds = self.core_bounds.union(Area::sized(x, y, 1, 1));
        }
        self.extent = self.core_bounds;
        self.distant_ships.clear();
        self.ships[0].clear();
        self.changes.clear();
        self.changes.push(self.core_bounds);
    }

    pub(crate) fn population(&self) -> u32 {
        self.population
    }

    /// Returns a measure of the work done since the last call of [`Self::fill`].
    pub(crate) fn visits(&self) -> u64 {
        self.visits
    }

    /// Returns whether the last stride changed nothing, apart from distant spaceships.
    pub(crate) fn is_asleep(&self) -> bool {
        self.changes.is_empty()
    }

    /// Returns whether cells that must be computed have reached the edge of the board. After that, [`Self::advance`]
    /// and [`Self::trace`] do nothing.
    pub(crate) fn has_overflowed(&self) -> bool {
        self.extent.union(Board::USABLE_AREA) != Board::USABLE_AREA
    }

    pub(crate) fn advance(&mut self) {
        if self.has_overflowed() {
            return;
        }
        // The usual case of one plane is faster with a constant size.
        dispatch!(self.level, simd => match self.lines {
            8 => self.advance_squares(simd, 8),
            lines => self.advance_squares(simd, lines),
        });
        self.restore_near_ships();
    }

    #[inline(always)]
    fn advance_squares<S: Simd>(&mut self, simd: S, lines: usize) {
        cover::cover(&mut self.changes, &mut self.corners);
        let size = lines * self.corners.len();
        if self.squares.len() < size {
            self.squares.resize(size, Line::default());
        }
        self.originals.resize(self.squares.len(), Line::default());
        self.visits += (1 + self.corners.len() + self.distant_ships.len()) as u64;
        for (index, &corner) in self.corners.iter().enumerate() {
            let square = &mut self.squares[index * lines..][..lines];
            self.board.cut(corner, square);
            self.originals[index * lines..][..lines].copy_from_slice(square);
            self.kernel.run(simd, square, run_options(RIM as usize, 0), &mut self.scratch);
        }
        for ship in &mut self.distant_ships {
            ship.advance();
        }
        self.ships.swap(0, 1);
        let already_distant = self.distant_ships.len();
        for (index, &corner) in self.corners.iter().enumerate() {
            let square = &self.squares[index * lines..][..lines];
            let (changed, gain) = self.board.paste(corner, square);
            self.population = self.population.wrapping_add_signed(gain);
            if changed.is_empty() {
                continue;
            }
            self.extent = self.extent.union(changed);
            let may_be_ship = gain == 0 && changed.intersection(self.core_bounds) != changed;
            let original = &self.originals[index * lines..][..lines];
            let ship = if may_be_ship { DistantShip::between(original, square, corner) } else { None };
            match ship {
                Some(ship) => {
                    self.ships[1].retain(|&earlier| earlier != ship.earlier_area());
                    if ship.is_near(self.core_bounds) {
                        self.ships[0].push(ship.area);
                        self.changes.push(changed);
                    } else {
                        self.distant_ships.push(ship);
                    }
                }
                None => {
                    self.core_bounds = self.core_bounds.union(changed);
                    self.changes.push(changed);
                }
            }
        }
        // A spaceship that was not found again may have left cells behind that did not change.
        self.core_bounds = self.ships[1].drain(..).fold(self.core_bounds, Area::union);
        // Squares can overlap, so the new distant ships are erased only after all squares have been pasted. Each ship
        // is alone in the middle of its square.
        for ship in &self.distant_ships[already_distant..] {
            self.squares[..lines].fill(Line::default());
            self.board.paste(ship.corner, &self.squares[..lines]);
        }
    }

    /// Puts distant ships back on the board if they have come near anything.
    fn restore_near_ships(&mut self) {
        let mut index = 0;
        while let Some(ship) = self.distant_ships.get(index) {
            let others = self.distant_ships[..index].iter().map(|other| &other.area);
            if !ship.is_near(self.core_bounds) && !self.changes.iter().chain(others).any(|&area| ship.is_near(area)) {
                index += 1;
                continue;
            }
            let DistantShip { mut square, corner, area, .. } = self.distant_ships.swap_remove(index);
            self.extent = self.extent.union(area);
            if self.has_overflowed() {
                return;
            }
            let around = &mut self.squares[..self.lines];
            self.board.cut(corner, around);
            let around: &[u64] = bytemuck::cast_slice(around);
            bytemuck::cast_slice_mut::<_, u64>(&mut square)
                .iter_mut()
                .zip(around)
                .for_each(|(own, other)| *own |= other);
            self.board.paste(corner, &square);
            self.changes.push(area);
            self.ships[0].push(area);
            index = 0;
        }
    }

    /// Adds a trace for each cell that is occupied in any of `phases` generations, starting with the current one. The
    /// world does not advance.
    pub(crate) fn trace(&mut self, phases: usize, stride: u32, traces: &mut Vec<Trace>) {
        if self.has_overflowed() {
            return;
        }
        self.corners.clear();
        let on_the_board = self.ships[0].iter().fold(self.core_bounds, |all, &ship| all.union(ship));
        cover::tile(on_the_board.grown(phases as i64 - 1), &mut self.corners);
        let lines = self.lines;
        let tiles = self.corners.len();
        self.corners.extend(self.distant_ships.iter().map(|ship| ship.corner));
        self.squares.resize(self.squares.len().max(phases * lines), Line::default());
        dispatch!(self.level, simd => for (index, &corner) in self.corners.iter().enumerate() {
            let squares = &mut self.squares[..phases * lines];
            let mut corner = corner;
            match index.checked_sub(tiles) {
                None => self.board.cut(corner, &mut squares[..lines]),
                Some(ship) => corner = self.distant_ships[ship].centred(&mut squares[..lines]),
            }
            let mut ever = board::occupied(&squares[..lines]);
            if ever.iter().fold(0, |any, row| any | row) == 0 {
                continue;
            }
            for phase in 1..phases {
                squares.copy_within((phase - 1) * lines..phase * lines, phase * lines);
                let square = &mut squares[phase * lines..][..lines];
                self.kernel.run(simd, square, run_options(1, (phase - 1) % self.rule_phases), &mut self.scratch);
                ever.iter_mut().zip(board::occupied(square)).for_each(|(ever, row)| *ever |= row);
            }
            add_traces(corner, &ever, board::planes(squares), lines / 8, stride, traces);
        });
        self.visits += self.corners.len() as u64;
    }
}

/// `phase_planes` holds all planes of the first phase, then those of the second, and so on.
#[inline(always)]
fn add_traces(
    (left, top): Corner,
    ever: &[u64; 64],
    phase_planes: &[[u64; 64]],
    planes: usize,
    stride: u32,
    traces: &mut Vec<Trace>,
) {
    let middle = ((1 << MIDDLE) - 1) << RIM;
    let rows = (0..64).fold(0, |rows, y| rows | u64::from(ever[y] & middle != 0) << y);
    for y in set_bits(rows & middle) {
        for x in set_bits(ever[y] & middle) {
            let mut states = 0;
            let mut position = 0;
            for plane in phase_planes {
                states |= (plane[y] >> x & 1) << position;
                // The planes of a phase fill the low bits of a byte, and the next phase starts a new byte.
                position += if position % 8 + 1 == planes { 9 - planes } else { 1 };
            }
            traces.push(Trace { y: top as i32 + y as i32, x: left as i32 + x as i32, stride, states });
        }
    }
}
