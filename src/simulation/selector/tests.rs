//! Runs the selector against scripted engines. Time passes only in the script.

use super::*;
use EngineKind::{Cpu, Gpu, HashLife};

const GRID: GridSize = GridSize { cells: 1.6e7, planes: 1.0 };
const STEP_SECONDS: f64 = 0.001;
const WHOLE_JOB: RunTraits = RunTraits { is_watched: false, wanted_speed: None, is_whole_job: true };

fn watched(wanted_speed: Option<f64>) -> RunTraits {
    RunTraits { is_watched: true, wanted_speed, is_whole_job: false }
}

/// A world whose costs in seconds per generation, and whose population, are functions of the generation.
#[derive(Clone, Copy)]
struct Script {
    generations: f64,
    run: RunTraits,
    world: WorldTraits,
    first_engine: EngineKind,
    cpu: fn(f64) -> f64,
    hashlife: fn(f64) -> f64,
    /// This is `None` on a machine without a card.
    gpu: Option<f64>,
    population: fn(f64) -> f64,
}

fn grid(generations: f64, cpu: fn(f64) -> f64, gpu: f64) -> Script {
    Script {
        generations,
        run: WHOLE_JOB,
        world: WorldTraits { is_bounded: true, suits_gpu: true, ..WorldTraits::default() },
        first_engine: Cpu,
        cpu,
        hashlife: |_| unreachable!("HashLife cannot run a bounded grid"),
        gpu: Some(gpu),
        population: |_| 1.0,
    }
}

fn plane(generations: f64, cpu: fn(f64) -> f64, hashlife: fn(f64) -> f64) -> Script {
    let world = WorldTraits { suits_gpu: true, suits_hashlife: true, ..WorldTraits::default() };
    Script { world, hashlife, gpu: None, population: |_| 1000.0, ..grid(generations, cpu, 0.0) }
}

struct ScriptedTrial {
    engine: EngineKind,
    start: f64,
    running_start: f64,
    generation: f64,
}

/// Plays the part of the simulation, and records what the selector has it do.
struct Player {
    script: Script,
    selector: Selector,
    engine: EngineKind,
    generation: f64,
    seconds: f64,
    trial: Option<ScriptedTrial>,
    /// The engines that the world has moved to, in order.
    moves: Vec<EngineKind>,
    /// The start and the length of each trial, in seconds.
    trials: Vec<(f64, f64)>,
    probes: u32,
}

impl Player {
    fn play(script: Script) -> Self {
        let mut player = Self {
            script,
            selector: Selector::default(),
            engine: script.first_engine,
            generation: 0.0,
            seconds: 0.0,
            trial: None,
            moves: Vec::new(),
            trials: Vec::new(),
            probes: 0,
        };
        while player.generation < script.generations {
            assert!(player.seconds < 2000.0, "the world is stuck on {}", player.engine);
            let mut next = Some(player.step());
            while let Some(measurement) = next {
                let decision = player.selector.observe(measurement);
                next = player.carry_out(decision);
            }
        }
        player
    }

    fn cost(&self, engine: EngineKind, generation: f64) -> f64 {
        match engine {
            Gpu => self.script.gpu.unwrap(),
            HashLife => (self.script.hashlife)(generation),
            _ => (self.script.cpu)(generation),
        }
    }

    /// Returns the generation that an engine reaches in `seconds`.
    fn advanced(&self, engine: EngineKind, from: f64, seconds: f64) -> f64 {
        (from + seconds / self.cost(engine, from)).min(self.script.generations)
    }

    fn pass_time(&mut self, seconds: f64) -> Option<TrialProgress> {
        self.seconds += seconds;
        let mut trial = self.trial.take()?;
        trial.generation = self.advanced(trial.engine, trial.generation, seconds);
        self.trials.last_mut().unwrap().1 += seconds;
        let progress = TrialProgress {
            engine: trial.engine,
            generations: trial.generation - trial.start,
            running_generations: self.generation - trial.running_start,
            is_ahead: trial.generation > self.generation,
            has_reached_target: trial.generation == self.script.generations,
            can_continue: true,
        };
        self.trial = Some(trial);
        Some(progress)
    }

    fn step(&mut self) -> Measurement {
        let before = self.generation;
        self.generation = self.advanced(self.engine, before, STEP_SECONDS);
        let seconds = (self.generation - before) * self.cost(self.engine, before);
        let trial = self.pass_time(seconds).map_or(TrialState::Absent, TrialState::Running);
        Measurement::Step(StepReport {
            engine: self.engine,
            engine_bytes: 0,
            generations: self.generation - before,
            remaining_generations: self.script.generations - self.generation,
            seconds,
            ended_at: self.seconds,
            run: self.script.run,
            world: self.script.world,
            trial,
            is_probing_gpu: false,
        })
    }

    fn start_trial(&mut self, engine: EngineKind, start: f64) {
        self.trial = Some(ScriptedTrial { engine, start, running_start: self.generation, generation: start });
        self.trials.push((self.seconds, 0.0));
    }

    fn move_to(&mut self, engine: EngineKind) {
        self.engine = engine;
        self.trial = None;
        self.moves.push(engine);
        self.selector.engine_replaced();
    }

    fn carry_out(&mut self, decision: Decision) -> Option<Measurement> {
        match decision {
            Decision::Continue => {}
            Decision::MeasureSize => {
                let population = (self.script.population)(self.generation);
                return Some(Measurement::Size(WorldSize { population, gpu_grid: Some(GRID) }));
            }
            Decision::ProbeGpu => {
                self.probes += 1;
                return Some(match self.script.gpu {
                    Some(seconds) => Measurement::Probe(vec![(Gpu, Cost { seconds, size: GRID.cells })]),
                    None => Measurement::GpuUnavailable(EngineReason::NoGraphicsCard),
                });
            }
            Decision::Switch(engine) => {
                self.move_to(engine);
                self.seconds += 0.03;
            }
            Decision::StartTrial(plan) => {
                self.start_trial(plan.engine, self.generation);
                if !plan.head_start.is_zero() {
                    let seconds = plan.head_start.as_secs_f64();
                    return self.pass_time(seconds).map(|trial| Measurement::HeadStart { seconds, trial });
                }
            }
            Decision::StopTrial => self.trial = None,
            Decision::AdoptTrial { swap } => {
                let trial = self.trial.take().unwrap();
                let replaced = self.engine;
                let replaced_generation = std::mem::replace(&mut self.generation, trial.generation);
                self.move_to(trial.engine);
                if swap {
                    self.start_trial(replaced, replaced_generation);
                }
            }
        }
        None
    }

    fn reason(&self) -> EngineReason {
        self.selector.reason(self.engine)
    }

    fn trial_seconds(&self) -> f64 {
        self.trials.iter().map(|(_, length)| length).sum()
    }
}

#[test]
fn a_fast_card_gets_a_grid() {
    let player = Player::play(grid(1e7, |_| 1e-4, 5e-6));
    assert_eq!((player.engine, player.reason()), (Gpu, EngineReason::FasterThan(Cpu)));
    assert!(player.seconds < 52.0, "{}", player.seconds);
}

#[test]
fn a_card_that_is_nearly_as_fast_gets_a_grid_and_a_slow_one_does_not() {
    let close = Player::play(grid(1e5, |_| 1e-4, 1.1e-4));
    assert_eq!((close.engine, close.reason()), (Gpu, EngineReason::GpuNearlyAsFast));
    let slow = Player::play(grid(1e5, |_| 1e-4, 2e-4));
    assert_eq!((slow.reason(), slow.moves), (EngineReason::FasterThan(Gpu), Vec::new()));
}

#[test]
fn even_a_slow_card_gets_a_grid_whose_speed_it_keeps() {
    let at_speed = |speed| Player::play(Script { run: watched(Some(speed)), ..grid(1e5, |_| 1e-4, 1e-3) });
    let kept = at_speed(30.0);
    assert_eq!((kept.reason(), kept.moves), (EngineReason::GpuKeepsSpeed, vec![Gpu]));
    assert_eq!(at_speed(3000.0).moves, []);
}

#[test]
fn a_short_job_never_opens_the_device_unless_it_is_in_a_window() {
    let script = grid(4000.0, |_| 1e-4, 1e-6);
    assert_eq!(Player::play(script).probes, 0);
    let world = WorldTraits { is_in_window: true, ..script.world };
    assert_eq!(Player::play(Script { world, ..script }).probes, 1);
}

#[test]
fn a_missing_card_is_looked_for_only_once() {
    let player = Player::play(Script { gpu: None, ..grid(1e5, |_| 1e-4, 0.0) });
    assert_eq!((player.probes, player.selector.gpu_obstacle()), (1, Some(EngineReason::NoGraphicsCard)));
    assert_eq!(player.moves, []);
}

#[test]
fn a_grid_that_has_settled_returns_to_the_cpu() {
    let player = Player::play(grid(1e9, |generation| if generation < 1e4 { 1e-4 } else { 1e-9 }, 5e-6));
    assert!(player.seconds < 5.0, "{}", player.seconds);
    assert_eq!((player.reason(), player.moves), (EngineReason::FasterThan(Gpu), vec![Gpu, Cpu]));
}

#[test]
fn a_dense_plane_goes_to_the_gpu_and_returns_when_it_thins_out() {
    fn population(generation: f64) -> f64 {
        if generation < 1e4 { 1e6 } else { 1e3 }
    }
    let script = plane(1e6, |generation| 1e-9 * population(generation), |_| 1.0);
    assert_eq!(Player::play(Script { gpu: Some(5e-6), population, ..script }).moves, [Gpu, Cpu]);
}

#[test]
fn a_sparse_plane_never_opens_the_device() {
    let player = Player::play(Script { gpu: Some(1e-9), ..plane(1e5, |_| 1e-4, |_| 1.0) });
    assert_eq!((player.probes, player.reason()), (0, EngineReason::TooSparseForGpu));
}

#[test]
fn a_huge_soup_goes_to_a_faster_card_before_its_first_step() {
    for (gpu, decision) in [(1e-3, Decision::Switch(Gpu)), (1.0, Decision::Continue)] {
        let mut selector = Selector::default();
        let costs = vec![(Gpu, Cost { seconds: gpu, size: GRID.cells }), (Cpu, Cost { seconds: 0.1, size: 1.0 })];
        selector.observe(Measurement::Probe(costs));
        assert_eq!(selector.observe(Measurement::UnchangedSoup(GRID)), decision);
    }
}

#[test]
fn hashlife_gets_a_small_share_of_a_chaotic_run_from_its_start() {
    for (seconds, max_trial_seconds) in [(0.1, 0.03), (100.0, 10.1), (1000.0, 100.1)] {
        let player = Player::play(plane(1000.0 * seconds, |_| 1e-3, |_| 1e-2));
        let trials = &player.trials;
        let total = player.trial_seconds();
        assert!(trials[0].0 < 0.003 && total > 0.04 * seconds && total < max_trial_seconds, "{trials:?}");
        assert_eq!(player.moves, []);
    }
}

#[test]
fn a_watched_run_tries_hashlife_again_and_again_for_longer() {
    let player = Player::play(Script { run: watched(None), ..plane(6e5, |_| 1e-3, |_| 1e-2) });
    let &(start, length) = player.trials.last().unwrap();
    assert!(start > 200.0 && length > 10.0 && player.trials.len() < 20, "{:?}", player.trials);
}

#[test]
fn hashlife_takes_over_a_watched_gun_and_the_cpu_takes_over_the_chaos_that_follows() {
    let gun = Script { run: watched(Some(1e9)), ..plane(1e6, |_| 1e-5, |_| 1e-7) };
    let player = Player::play(gun);
    assert_eq!((player.reason(), player.moves), (EngineReason::FasterThan(Cpu), vec![HashLife]));

    let hashlife = |generation| if generation < 5e5 { 1e-7 } else { 1e-3 };
    let player = Player::play(Script { hashlife, ..gun });
    assert_eq!((player.reason(), player.moves), (EngineReason::FasterThan(HashLife), vec![HashLife, Cpu]));
}

#[test]
fn hashlife_has_time_to_warm_up_in_a_short_job() {
    // It spends 15 ms on its first generations, which is more than a tenth of the job.
    let player = Player::play(plane(1e4, |_| 1e-5, |generation| if generation < 15.0 { 1e-3 } else { 1e-8 }));
    assert!(player.engine == HashLife && player.seconds < 0.02, "{}", player.seconds);
}

#[test]
fn a_promising_hashlife_keeps_running_in_a_short_job_and_a_hopeless_one_stops() {
    let promising = Player::play(plane(2e4, |_| 1e-5, |generation| if generation < 8e3 { 1.6e-5 } else { 1e-8 }));
    assert!(promising.engine == HashLife && promising.seconds < 0.14, "{}", promising.seconds);
    let hopeless = Player::play(plane(2e4, |_| 1e-5, |_| 1e-4));
    assert!(hopeless.trial_seconds() < 0.025, "{:?}", hopeless.trials);
}

#[test]
fn hashlife_does_not_take_over_when_the_gpu_would_be_faster() {
    // HashLife only becomes faster than the CPU once the GPU has been probed.
    let hashlife = |generation| if generation < 10.0 { 1e-2 } else { 1e-4 };
    let script = Script { gpu: Some(1e-5), population: |_| 1e6, ..plane(1e5, |_| 1e-3, hashlife) };
    let player = Player::play(script);
    assert!(player.engine == Gpu && !player.moves.contains(&HashLife), "{:?}", player.moves);
}

#[test]
fn hashlife_gets_the_world_back_after_a_bad_stretch() {
    let hashlife = |generation| if (1e5..1.01e5).contains(&generation) { 1e-4 } else { 1e-6 };
    let player = Player::play(Script { first_engine: HashLife, population: |_| 1e5, ..plane(1e6, |_| 1e-5, hashlife) });
    assert_eq!(player.moves, [Cpu, HashLife]);
    assert_eq!(player.trials.len(), 2, "HashLife kept its cache, and did not start again");
}

fn step_on(engine: EngineKind, generations: f64, seconds: f64) -> StepReport {
    StepReport {
        engine,
        engine_bytes: 0,
        generations,
        remaining_generations: 1e9,
        seconds,
        ended_at: 0.0,
        run: WHOLE_JOB,
        world: WorldTraits { suits_hashlife: true, ..WorldTraits::default() },
        trial: TrialState::Absent,
        is_probing_gpu: false,
    }
}

/// Returns the decision after a step, in a world that has this population.
fn decide(selector: &mut Selector, step: StepReport, population: f64) -> Decision {
    match selector.observe(Measurement::Step(step)) {
        Decision::MeasureSize => selector.observe(Measurement::Size(WorldSize { population, gpu_grid: None })),
        decision => decision,
    }
}

fn is_trial_of(decision: Decision, engine: EngineKind) -> bool {
    matches!(decision, Decision::StartTrial(plan) if plan.engine == engine)
}

#[test]
fn hashlife_is_not_judged_while_it_accelerates() {
    let mut selector = Selector::default();
    for generations in [1.0, 2.0, 4.0, 8.0] {
        assert_eq!(decide(&mut selector, step_on(HashLife, generations, 0.1), 500.0), Decision::Continue);
    }
    assert!(is_trial_of(decide(&mut selector, step_on(HashLife, 8.0, 0.1), 500.0), Cpu));
}

#[test]
fn hashlife_keeps_a_pattern_that_has_grown_too_large_for_the_cpu() {
    let mut selector = Selector::default();
    for _ in 0..10 {
        assert_eq!(decide(&mut selector, step_on(HashLife, 1000.0, 0.1), 1e9), Decision::Continue);
    }
}

#[test]
fn no_trial_starts_after_the_first_step_for_a_huge_engine_or_while_another_stops() {
    let step = step_on(Cpu, 1000.0, 1e-6);
    let mut selector = Selector::default();
    for step in [step, StepReport { engine_bytes: 1 << 30, ..step }, StepReport { trial: TrialState::Stopping, ..step }]
    {
        assert_eq!(decide(&mut selector, step, 500.0), Decision::Continue);
    }
    assert!(is_trial_of(decide(&mut selector, step, 500.0), HashLife));
}

#[test]
fn a_trial_stops_when_it_cannot_continue_and_a_long_one_does_not_outlive_its_run() {
    let trial = TrialProgress {
        engine: HashLife,
        generations: 1.0,
        running_generations: 2.0,
        is_ahead: false,
        has_reached_target: false,
        can_continue: true,
    };
    let step = |trial| StepReport { trial: TrialState::Running(trial), ..step_on(Cpu, 1.0, 0.06) };
    let mut selector = Selector::default();
    for decision in [Decision::Continue, Decision::StopTrial] {
        assert_eq!(decide(&mut selector, step(trial), 500.0), Decision::Continue);
        assert_eq!(selector.observe(Measurement::TargetReached), decision);
    }
    assert_eq!(decide(&mut selector, step(TrialProgress { can_continue: false, ..trial }), 500.0), Decision::StopTrial);
}
