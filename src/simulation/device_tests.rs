//! Tests worlds on a card that has little memory, compiles slowly, gives wrong cells, or is lost.

use super::pacing::Speed;
use super::selector::Decision;
use super::tests::{field, state, world};
use super::*;
use crate::engine::gpu::trials;
use crate::engine::{EngineKind, Options, Result, SimulationError};
use crate::gpu::GpuProvider;
use crate::gpu::faults::Faults;
use crate::testing::{noise, rule};
use crate::{BigInt, Pattern, Progress, Rect, Rule, Soup};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const GPU: Option<EngineKind> = Some(EngineKind::Gpu);
const SMALL: &str = "B3/S23:T90,70";

fn in_a_window(options: Options) -> Options {
    Options { is_interactive: true, works_in_background: true, ..options }
}

fn soup(text: &str, options: &Options) -> Result<Simulation> {
    Simulation::from_soup(Soup::new(0.4, 1), &rule(text), options)
}

/// A world that has run, been painted on and run again.
fn edited(options: &Options) -> Simulation {
    let mut world = world(noise(&field(), 2, 1), SMALL, options);
    world.advance(41).unwrap();
    world.edit(&Edit { cells: noise(&field(), 2, 7), ..Edit::default() }).unwrap();
    world.advance(9).unwrap();
    world
}

fn expected_at(generation: &BigInt) -> (Pattern, Rule, BigInt) {
    let mut world = edited(&Options::default().with_engine(Some(EngineKind::Cpu)));
    world.rewind(generation, &Progress::default()).unwrap();
    state(&mut world)
}

fn assert_is_right(world: &mut Simulation) {
    let reached = state(world);
    assert_eq!(reached, expected_at(&reached.2));
}

/// Runs as a window does, but without the pauses. The chosen speed is so low that every adapter keeps it.
fn watch_until(world: &mut Simulation, is_done: impl Fn(&Simulation) -> bool) {
    // The deadline only turns a hang into a failure.
    let deadline = Instant::now() + Duration::from_secs(600);
    while !is_done(world) {
        assert!(Instant::now() < deadline, "still on {}: {:?}", world.engine(), world.notices);
        world.run(&1.into(), Limits::watched(&Progress::default(), Speed::Steady(1e-6))).unwrap();
        std::thread::sleep(Duration::from_millis(5));
    }
}

fn lose_device(options: &Options) {
    options.gpu.get().unwrap().device.destroy();
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_card_gets_a_watched_grid_and_a_software_adapter_does_not() {
    for (faults, engine) in [(Faults::card(), EngineKind::Gpu), (Faults::default(), EngineKind::Cpu)] {
        let options = Options { is_interactive: true, ..faults.options() };
        let engine = if options.gpu.get().unwrap().is_software() { engine } else { EngineKind::Gpu };
        let mut world = edited(&options);
        watch_until(&mut world, |world| *world.generation() > 60.into());
        assert_eq!((world.engine(), world.take_notices()), (engine, Vec::new()));
        assert_is_right(&mut world);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_card_without_room_is_not_lost() {
    let options = Faults { video_bytes: Some(1 << 20), ..Faults::card() }.options();
    let refusal = soup("B3/S23:T4096", &options.with_engine(GPU)).err().unwrap();
    assert!(matches!(&refusal, SimulationError::OutOfMemory(why) if why.contains("MiB of video memory")), "{refusal}");

    let mut world = soup("B3/S23:T4096", &in_a_window(options.clone())).unwrap();
    watch_until(&mut world, |world| !world.notices.is_empty());
    assert_eq!((world.engine(), world.take_notices()), (EngineKind::Cpu, vec![format!("using the CPU: {refusal}")]));
    assert!(!options.gpu.has_lost_a_device());
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_grid_that_fits_once_fits_for_a_soup_a_rewind_and_another_rule() {
    let options = Faults { video_bytes: Some(6 << 20), ..Faults::default() }.options().with_engine(GPU);
    let worlds = [options, Options::default()].map(|options| {
        let mut world = soup("B3/S23:T4096", &options).unwrap();
        let whole = world.rule().topology().rect().unwrap();
        world.load(Seed::Soup(Soup::new(0.3, 2), whole.clone()), &world.rule().clone(), BigInt::ZERO).unwrap();
        world.advance(5).unwrap();
        world.rewind(&2.into(), &Progress::default()).unwrap();
        world.set_rule(&rule("B36/S23:T4096")).unwrap();
        world.advance(2).unwrap();
        if options.engine == GPU {
            assert!(world.set_rule(&rule("345/2/4:T4096")).is_err());
            assert!(world.load(Seed::Soup(Soup::new(0.3, 2), whole), &rule("B3/S23:T8192"), BigInt::ZERO).is_err());
            assert!(world.slot.has_engine() && world.engine() == EngineKind::Gpu && world.notices.is_empty());
        }
        state(&mut world)
    });
    assert!(worlds[0] == worlds[1]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_wrong_driver_gives_no_result() {
    let options = Faults { miscompiles: Some(("job.generations", "0u")), ..Faults::card() }.options();
    assert!(soup(SMALL, &options.with_engine(GPU)).err().unwrap().to_string().contains("wrong cells"));
    let mut world = edited(&in_a_window(options));
    watch_until(&mut world, |world| !world.notices.is_empty());
    assert!(world.engine() == EngineKind::Cpu && world.notices[0].contains("wrong cells"));
    assert_is_right(&mut world);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn work_that_fails_without_an_error_is_done_again() {
    let options = Faults::default().options().with_engine(GPU);
    let mut world = edited(&options);
    options.gpu.get().unwrap().skip_work();
    world.advance(20).unwrap();
    assert_is_right(&mut world);
    let notice = world.take_notices().remove(0);
    assert!(notice.contains("left out some of its work") && notice.contains("was restored"), "{notice}");
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_cpu_runs_while_the_compiler_is_busy() {
    for named in [None, GPU] {
        let faults = Faults::card();
        let compiler = faults.compiler.clone();
        let busy = compiler.write().unwrap();
        let mut world = edited(&in_a_window(faults.options().with_engine(named)));
        watch_until(&mut world, |world| *world.generation() > 60.into());
        assert_eq!((world.engine(), world.engine_reason()), (EngineKind::Cpu, EngineReason::GpuBeingPrepared));
        drop(busy);
        watch_until(&mut world, |world| world.engine() == EngineKind::Gpu);
        assert_eq!(world.options.engine, named);
        assert_is_right(&mut world);
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_failed_device_is_replaced_and_the_cells_survive_three_failures() {
    let options = Faults::default().options().with_engine(GPU);
    let mut world = edited(&options);
    lose_device(&options);
    world.advance(20).unwrap();
    assert!(world.engine() == EngineKind::Gpu && world.take_notices()[0].contains("was restored"));
    assert!(options.gpu.get().unwrap().buffer(u64::MAX / 2, wgpu::BufferUsages::STORAGE).is_err());
    world.advance(20).unwrap();
    assert!(world.engine() == EngineKind::Gpu && world.take_notices()[0].contains("was restored"));

    lose_device(&options);
    assert!(matches!(world.advance(2000), Err(SimulationError::Device(why)) if why.contains("3 times")));
    assert_is_right(&mut world);
    // A named engine is never swapped, until the user says so.
    assert!(world.advance(1).is_err());
    world.set_engine(Some(EngineKind::Cpu)).unwrap();
    world.advance(7).unwrap();
    world.set_engine(GPU).unwrap();
    world.advance(7).unwrap();
    assert_is_right(&mut world);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn recovery_waits_for_the_window_to_replace_its_device() {
    for is_replaced in [true, false] {
        let new_device = || GpuProvider::new(Default::default()).get().unwrap();
        let gpu = GpuProvider::supplied(new_device());
        let spare = new_device();
        let options = Options { gpu: gpu.clone(), is_interactive: true, ..Options::default().with_engine(GPU) };
        let mut world = edited(&options);
        world.slot.recovery.device_timeout = Duration::from_secs(if is_replaced { 3600 } else { 0 });
        let announce = move |is_restoring| {
            let gpu = gpu.clone();
            let spare = spare.clone();
            if is_restoring && is_replaced {
                std::thread::spawn(move || {
                    std::thread::sleep(Duration::from_millis(50));
                    gpu.replace(spare);
                });
            }
        };
        world.watch_recovery(RecoveryWatcher { progress: Progress::default(), announce: Box::new(announce) });
        lose_device(&options);
        world.advance(20).unwrap();
        assert_eq!(world.options.engine, if is_replaced { GPU } else { None });
        assert_eq!(world.engine(), if is_replaced { EngineKind::Gpu } else { EngineKind::Cpu });
        assert_eq!(state(&mut world), expected_at(&70.into()));
    }
}

#[test]
fn a_cancelled_recovery_loses_nothing() {
    let mut world = edited(&Options::default());
    let progress = Progress::default();
    let announced = Arc::new(Mutex::new(Vec::new()));
    let heard = announced.clone();
    let announce = Box::new(move |is_restoring| heard.lock().unwrap().push(is_restoring));
    world.watch_recovery(RecoveryWatcher { progress: progress.clone(), announce });
    world.history.drop_checkpoints();
    progress.cancel();
    assert_eq!(world.rebuild(), Err(SimulationError::Cancelled));
    assert_eq!(*announced.lock().unwrap(), [true, false]);
    assert_eq!(world.take_notices(), ["restoring generation 50 stopped at generation 0"]);
    assert_eq!(state(&mut world), expected_at(&BigInt::ZERO));
    world.undo(&Progress::default()).unwrap();
    assert_eq!(state(&mut world), expected_at(&50.into()));
}

#[test]
fn a_grid_too_large_for_the_history_has_its_checkpoints_on_disk() {
    let mut world = soup("345/2/4:T9000,8000", &Options::default()).unwrap();
    world.history.set_budget(1 << 20);
    world.advance(1).unwrap();
    world.history.advance(&BigInt::ZERO, Duration::from_secs(60));
    world.advance(1).unwrap();
    world.advance(1).unwrap();
    let before = state(&mut world);
    let epoch = world.history.now().epoch;
    let Some((at, Seed::Stored(stored))) = world.history.epoch(epoch).checkpoint(&3.into()) else { panic!("none") };
    assert_eq!((at, world.history.bytes()), (&2.into(), 0));
    world.rebuild().unwrap();
    assert!(state(&mut world) == before);

    stored.truncate();
    world.rebuild().unwrap();
    assert!(state(&mut world) == before);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_plane_returns_to_the_cpu_when_it_outgrows_the_card() {
    let start = noise(&Rect::sized(Default::default(), 500, 500), 2, 1);
    let options = Faults { video_bytes: Some(600 << 10), ..Faults::card() }.options();
    let mut on_cpu = world(start.clone(), "B2/S", &Options::default().with_engine(Some(EngineKind::Cpu)));
    let mut world = world(start, "B2/S", &options);
    trials::make_ready(&rule("B2/S:T1024"), &options).unwrap();
    world.carry_out(Decision::Switch(EngineKind::Gpu), &BigInt::ZERO).unwrap();
    assert_eq!(world.engine(), EngineKind::Gpu);
    // These steps bypass the selector, so that only the lack of memory can move the world.
    while *world.generation() < 500.into() {
        world.step_once(&16_u8.into(), false, &Progress::default()).unwrap();
    }
    assert_eq!(world.engine_reason(), EngineReason::GpuOutOfMemory);
    assert!(world.engine() != EngineKind::Gpu && world.take_notices()[0].contains("video memory"));
    on_cpu.advance(world.generation().clone()).unwrap();
    assert!(state(&mut world) == state(&mut on_cpu));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_window_knows_before_the_first_step_whether_it_has_a_card() {
    for faults in [Faults::card(), Faults::default()] {
        let device = faults.options().gpu.get().unwrap();
        let expected = if device.is_software() { EngineReason::NoGraphicsCard } else { EngineReason::NothingElseTried };
        let options = in_a_window(Options { gpu: GpuProvider::supplied(device), ..Options::default() });
        assert_eq!(soup(SMALL, &options).unwrap().engine_reason(), expected);
    }
}
