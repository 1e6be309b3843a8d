//! Notices that a world at unlimited speed has settled, before its generation count runs away.
//!
//! The world is examined each time that the run has doubled in length, which costs a small and falling share of it.

use crate::analysis::Search;
use crate::analysis::fate::{self, Fate};
use crate::engine::Result;
use crate::simulation::history::Moment;
use crate::{BigInt, BigUint, Progress, Simulation, text};

const FIRST_CHECK: u32 = 1024;
/// Beyond this many bits the run's length is squared between checks, rather than doubled.
const DOUBLING_BITS: u64 = 32;
/// No engine can step through 2 to the power of this many generations. A grid gets so far only by skipping whole
/// periods.
const SKIPPED_BITS: u64 = 48;
/// Examining a larger world would hold the run up noticeably.
const MAX_CELLS_ON_A_GRID: u64 = 1_000_000;
const MAX_CELLS_ON_THE_PLANE: u64 = 200_000;
/// This many generations are enough to find the periods that soups leave.
const EXAMINED_GENERATIONS: u64 = 70;

#[derive(Default)]
pub(super) struct SettlingCheck {
    /// Where the run began, and its length at the next check.
    schedule: Option<(Moment, BigInt)>,
    settled_at: Option<Moment>,
}

impl SettlingCheck {
    pub(super) fn has_settled(&self, world: &Simulation) -> bool {
        self.settled_at.as_ref() == Some(world.history().now())
    }

    pub(super) fn suits(world: &Simulation, population: &BigUint) -> bool {
        let is_bounded = world.rule().topology().is_bounded();
        *population <= if is_bounded { MAX_CELLS_ON_A_GRID } else { MAX_CELLS_ON_THE_PLANE }.into()
    }

    pub(super) fn forget_schedule(&mut self) {
        self.schedule = None;
    }

    /// Returns the generation of the next check. An edit starts the schedule again.
    pub(super) fn next_check(&mut self, world: &Simulation) -> BigInt {
        let now = world.history().now();
        self.schedule
            .take_if(|(start, length)| start.epoch != now.epoch || &start.generation + &*length < now.generation);
        let (start, length) = self.schedule.get_or_insert_with(|| (now.clone(), FIRST_CHECK.into()));
        &start.generation + &*length
    }

    /// Examines the world if that is due. If it has settled, this returns a sentence that says how.
    pub(super) fn check(&mut self, world: &mut Simulation, progress: &Progress) -> Result<Option<String>> {
        if self.next_check(world) > *world.generation() {
            return Ok(None);
        }
        let Some((_, length)) = &mut self.schedule else { return Ok(None) };
        let document = world.document()?;
        let grid = document.rule.topology();
        let population = u64::try_from(document.pattern.population()).unwrap_or(u64::MAX);
        let fate = if Self::suits(world, &population.into()) {
            let effort = EXAMINED_GENERATIONS * (population + grid.cell_count() / 256 + 256);
            let options = world.options().with_engine(Some(crate::EngineKind::Cpu));
            // A world that cannot be examined just runs on.
            fate::find(&document, &Search { effort, options, progress: progress.clone(), ..Search::default() }).ok()
        } else {
            None
        };
        let has_skipped_periods = grid.is_bounded() && length.bits() > SKIPPED_BITS;
        *length <<= if length.bits() <= DOUBLING_BITS { 1 } else { length.bits() };
        let how = match fate {
            Some(Fate::Dies { .. }) => "every cell has died".to_owned(),
            Some(Fate::Repeats { period: 1, displacement: (0, 0), .. }) => "nothing changes any more".into(),
            Some(Fate::Repeats { period, displacement: (0, 0), .. }) => format!("it repeats with period {period}"),
            Some(Fate::Repeats { period, .. }) => format!("it repeats with period {period} as it moves"),
            Some(Fate::Scatters { period, .. }) => format!("it repeats with period {period} while spaceships fly off"),
            _ if has_skipped_periods => "it repeats with a long period".into(),
            _ => return Ok(None),
        };
        self.schedule = None;
        self.settled_at = Some(world.history().now().clone());
        Ok(Some(format!("the world has settled: {how}. Paused at generation {}", text::grouped(world.generation()))))
    }
}
