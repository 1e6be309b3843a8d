//! Races a second engine against the world's own, and gives the world to whichever is ahead.

use super::engines::{self, Built};
use super::history::Origin;
use super::race_budget::Standing;
use super::rival::Rival;
use super::{Lap, Limits, Seed, Simulation, as_float};
use crate::engine::{Engine, EngineKind, Result, choice};
use crate::{BigInt, Progress};
use num_bigint::BigUint;
use std::time::{Duration, Instant};

/// A rival that has lost a race of this length holds enough memory to be let go.
const LONG_RACE_SECONDS: f64 = 0.1;
/// In times the leader's pace.
const CLEAR_LEAD: f64 = 2.0;

pub(super) struct Race {
    rival: Rival,
    start: BigInt,
    /// Where the leader was then, and the seconds for which it has waited since.
    leader_start: BigInt,
    head_start: f64,
    /// What the leader may take of the memory limit. The rival has the rest.
    leader_room: u64,
}

impl Simulation {
    /// Lets any rival run to `target` too. Gives the handle that stops the leader's next step.
    pub(super) fn signal_race(&mut self, target: &BigInt, progress: &Progress) -> Progress {
        self.engine.iter_mut().for_each(|engine| engine.leave_core(self.race.is_some()));
        let Some(race) = &self.race else { return progress.clone() };
        let finish_line = progress.child();
        race.rival.race_to(target, &finish_line);
        // The GPU's steps are short, unless it is being restored, which must not be cut off.
        if self.kind == EngineKind::Gpu { progress.clone() } else { finish_line }
    }

    pub(super) fn pause_race(&mut self, has_arrived: bool) {
        self.race.take_if(|_| has_arrived && self.race_budget.race_seconds() > LONG_RACE_SECONDS);
        self.race.iter().for_each(|race| race.rival.pause());
    }

    pub(super) fn rival_bytes(&self) -> u64 {
        self.race.as_ref().map_or(0, |race| race.rival.bytes())
    }

    /// After each step towards `target`. The world may end up at a later generation, up to that.
    pub(super) fn referee(&mut self, lap: Lap, target: &BigInt, limits: Limits) -> Result<()> {
        if self.options.engine.is_some() || choice::objection(EngineKind::HashLife, self.rule()).is_some() {
            return Ok(());
        }
        let standing = Standing { lap, is_watched: limits.smooth, leader_bytes: self.engine_bytes() };
        self.race_budget.add(lap, self.race.as_ref().is_some_and(|race| race.rival.kind == EngineKind::HashLife));
        match self.race.take() {
            Some(race) => self.judge(race, standing, target),
            None if self.kind == EngineKind::HashLife => self.question_hashlife(lap),
            None if self.race_budget.invites_hashlife(standing) => self.invite_hashlife(standing, target),
            None => Ok(()),
        }
    }

    fn judge(&mut self, race: Race, standing: Standing, target: &BigInt) -> Result<()> {
        let (reached, is_hashlife) = (race.rival.generation(), race.rival.kind == EngineKind::HashLife);
        let done = as_float((&reached - &race.start).magnitude());
        let is_outdone = is_hashlife && reached != *target && self.race_budget.gpu_would_lead(done);
        let leader_done = as_float((self.generation() - &race.leader_start).magnitude());
        let lead = self.race_budget.lead(done, leader_done, race.head_start);
        let is_dismissed = match is_hashlife {
            true => self.race_budget.dismisses_hashlife(standing, lead),
            false => self.race_budget.dismisses_steady(),
        };
        // HashLife's pace can fall at any time, so only a clear lead ends the race early.
        let has_won = reached == *target || !is_hashlife || lead > if is_dismissed { 1.0 } else { CLEAR_LEAD };
        if reached > *self.generation() && has_won && !is_outdone {
            return self.promote(race.rival, standing.lap, target);
        }
        let is_void = race.rival.has_failed() || race.rival.kind == self.kind;
        if !is_dismissed && !is_void && standing.leader_bytes <= race.leader_room {
            self.race = Some(race);
        } else {
            let seconds = self.race_budget.race_seconds();
            log::debug!("{} leaves the race after {seconds:.3} s, at {lead:.2} times the pace", race.rival.kind);
        }
        Ok(())
    }

    fn promote(&mut self, rival: Rival, lap: Lap, target: &BigInt) -> Result<()> {
        let kind = rival.kind;
        // It may have passed the target on its way to that of an earlier run.
        let Some((mut engine, reached)) = rival.finish().filter(|(_, reached)| reached <= target) else {
            return Ok(());
        };
        if self.kind == EngineKind::Cpu && reached != *target {
            let population = as_float(&self.population()?);
            self.race_budget.note_cpu(lap, population);
        }
        engine.set_memory_limit(self.own_options().memory_limit);
        let (overtaken, left_at) = (self.engine.take(), self.generation().clone());
        self.history.advance(&(&reached - &left_at), Duration::ZERO);
        self.put_in_place(Built { kind, engine, audition: None });
        log::info!("on {kind} from generation {reached}");
        // HashLife may only have had a bad stretch, and what it has learnt took long.
        if let Some(hashlife) = overtaken.filter(|_| kind == EngineKind::Cpu && reached != *target) {
            self.start_race(EngineKind::HashLife, left_at, || Ok(hashlife));
        }
        Ok(())
    }

    fn question_hashlife(&mut self, lap: Lap) -> Result<()> {
        if !self.race_budget.doubts_hashlife(lap) {
            return Ok(());
        }
        let population = as_float(&self.population()?);
        if !self.race_budget.invites_steady(lap, population) {
            return Ok(());
        }
        if !self.race_budget.prefers_gpu() {
            return self.invite(EngineKind::Cpu);
        }
        // The way to the GPU leads over the CPU. If that has no room, staying is right.
        self.race_budget.begin_race();
        self.move_to(EngineKind::Cpu).unwrap_or_else(|error| log::info!("staying on {}: {error}", self.kind));
        Ok(())
    }

    fn invite_hashlife(&mut self, standing: Standing, target: &BigInt) -> Result<()> {
        let head_start = self.race_budget.head_start(standing);
        self.invite(EngineKind::HashLife)?;
        let Some(mut race) = self.race.take_if(|_| !head_start.is_zero()) else { return Ok(()) };
        let start = Instant::now();
        race.rival.race_to(target, &Progress::default());
        race.rival.wait_for(target, head_start);
        // That ends its leap, so that from now on its pace can be seen.
        race.rival.pause();
        race.head_start = start.elapsed().as_secs_f64();
        self.race_budget.add(Lap { done: 0.0, seconds: race.head_start, ..standing.lap }, true);
        self.judge(race, standing, target)
    }

    fn invite(&mut self, kind: EngineKind) -> Result<()> {
        let (seed, start) = match self.recent_seed().filter(|_| kind == EngineKind::HashLife) {
            Some(origin) => origin,
            None => (Seed::Cells(self.pattern()?), self.generation().clone()),
        };
        let (rule, mut options) = (self.rule().clone(), self.own_options());
        options.memory_limit = options.memory_limit.saturating_sub(self.leader_room());
        let build = move || Ok(engines::build(&[kind], &rule, &seed, &options)?.engine);
        self.start_race(kind, start, build);
        Ok(())
    }

    /// The cells that the world has only just begun from, and their generation. They keep their shared parts, and
    /// leave a round number of generations to go.
    fn recent_seed(&self) -> Option<(Seed, BigInt)> {
        let epoch = self.history.epoch(self.history.now().epoch);
        let Origin::Seed(seed) = &epoch.origin else { return None };
        let age = BigUint::try_from(self.generation() - &epoch.start).ok()?;
        self.race_budget.has_just_begun(as_float(&age)).then(|| (seed.clone(), epoch.start.clone()))
    }

    fn leader_room(&self) -> u64 {
        let (limit, held) = (self.own_options().memory_limit, self.engine_bytes());
        held.saturating_mul(2).min(held.midpoint(limit)).max(limit / 4)
    }

    fn start_race(
        &mut self,
        kind: EngineKind,
        start: BigInt,
        build: impl FnOnce() -> Result<Box<dyn Engine>> + Send + 'static,
    ) {
        let leader_room = self.leader_room();
        let rival_room = self.own_options().memory_limit.saturating_sub(leader_room);
        let limited = move || {
            let mut engine = build()?;
            engine.set_memory_limit(rival_room);
            Ok(engine)
        };
        self.race_budget.begin_race();
        let (rival, leader_start) = (Rival::start(kind, start.clone(), limited), self.generation().clone());
        self.race = rival.map(|rival| Race { rival, start, leader_start, head_start: 0.0, leader_room });
    }
}
