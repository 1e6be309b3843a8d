use super::pacing::Speed;
use super::selector::{Decision, Measurement, TrialPlan};
use super::*;
use crate::engine::{EngineKind, Options, Result, SimulationError};
use crate::format::Document;
use crate::testing::{self, GLIDER, R_PENTOMINO, noise, pattern, rule};
use crate::{BigInt, Pattern, Point, Progress, Rect, Rule, Soup};
use proptest::prelude::*;
use std::time::Duration;

pub(super) fn world(cells: Pattern, text: &str, options: &Options) -> Simulation {
    let mut world = Simulation::new(&Document::new(cells, rule(text)), options).unwrap();
    world.history.set_budget(1 << 20);
    world
}

pub(super) fn state(world: &mut Simulation) -> (Pattern, Rule, BigInt) {
    (world.pattern().unwrap(), world.rule().clone(), world.generation().clone())
}

pub(super) fn field() -> Rect {
    Rect::sized(Point::new(-20, -15), 40, 30)
}

#[derive(Clone, Debug)]
enum Action {
    Advance(u32),
    Paint(u64, bool),
    Rule(&'static str),
    Soup(u64),
    Rewind(u32),
    Checkpoint,
}

fn action() -> impl Strategy<Value = Action> {
    let rules = [
        "B3/S23",
        "B36/S23:T50,40",
        "345/2/4:K30*,20",
        "LifeHistory:P40,30",
        "B013/S23:T40,40",
        "B3/S23SecondOrder:T33,33",
    ];
    prop_oneof![
        3 => (1..60_u32).prop_map(Action::Advance),
        3 => any::<(u64, bool)>().prop_map(|(seed, cancels)| Action::Paint(seed, cancels)),
        1 => prop::sample::select(rules.to_vec()).prop_map(Action::Rule),
        1 => any::<u64>().prop_map(Action::Soup),
        1 => (0..90_u32).prop_map(Action::Rewind),
        1 => Just(Action::Checkpoint),
    ]
}

fn perform(world: &mut Simulation, action: &Action) {
    let outcome = match *action {
        Action::Advance(generations) => world.advance(generations),
        Action::Paint(seed, cancels) => {
            let cleared = Soup::new(0.1, !seed).pattern(&field()).unwrap();
            world.edit(&Edit { cleared, cells: noise(&field(), 4, seed), cancels })
        }
        Action::Rule(text) => world.set_rule(&rule(text)),
        Action::Soup(seed) => {
            world.load(Seed::Soup(Soup::new(0.4, seed), field()), &world.rule().clone(), BigInt::ZERO)
        }
        Action::Rewind(generation) => world.rewind(&generation.into(), &Progress::default()),
        Action::Checkpoint => world.pattern().map(|cells| world.history.add_checkpoint(cells, Duration::ZERO)),
    };
    outcome.unwrap();
}

proptest! {
    #![proptest_config(testing::seeded(60))]

    #[test]
    fn any_sequence_is_undone_and_redone_exactly(actions in proptest::collection::vec(action(), 1..14)) {
        let mut world = world(pattern(R_PENTOMINO), "B3/S23", &Options::default());
        let mut states = vec![state(&mut world)];
        for action in &actions {
            world.undoably(|world| perform(world, action));
            if world.history.undo_count() == states.len() {
                states.push(state(&mut world));
            }
        }
        for expected in states.iter().rev().skip(1) {
            world.undo(&Progress::default()).unwrap();
            prop_assert_eq!(&state(&mut world), expected);
        }
        for expected in &states[1..] {
            world.redo(&Progress::default()).unwrap();
            prop_assert_eq!(&state(&mut world), expected);
        }
    }

    #[test]
    fn a_rewind_equals_a_fresh_run(actions in proptest::collection::vec(action(), 1..10), targets: [prop::sample::Index; 4]) {
        let actions = actions.iter().filter(|action| !matches!(action, Action::Soup(_) | Action::Rewind(_)));
        let [mut rewound, mut fresh] = [(); 2].map(|()| world(pattern(R_PENTOMINO), "B3/S23", &Options::default()));
        let mut by_generation = vec![state(&mut fresh)];
        for action in actions {
            perform(&mut rewound, action);
            if let Action::Advance(generations) = *action {
                for _ in 0..generations {
                    fresh.advance(1).unwrap();
                    by_generation.push(state(&mut fresh));
                }
            } else {
                perform(&mut fresh, action);
                *by_generation.last_mut().unwrap() = state(&mut fresh);
            }
        }
        for target in targets.map(|target| target.index(by_generation.len())) {
            rewound.rewind(&target.into(), &Progress::default()).unwrap();
            prop_assert_eq!(&state(&mut rewound), &by_generation[target]);
        }
    }
}

#[test]
fn running_through_the_past_repeats_its_edits() {
    let mut world = world(pattern(R_PENTOMINO), "B3/S23", &Options::default());
    let actions =
        [Action::Paint(1, false), Action::Advance(2), Action::Paint(2, false), Action::Rule("B36/S23:T50,40")];
    for action in actions.iter().chain(&[Action::Advance(5), Action::Paint(3, true), Action::Advance(3)]) {
        perform(&mut world, action);
    }
    let end = state(&mut world);
    for stride in [1, 5, 10] {
        world.rewind(&(-1).into(), &Progress::default()).unwrap();
        assert_eq!(
            (world.history.edits_ahead(), world.history.edit_generations()),
            (3, [0, 2, 7].map(BigInt::from).into())
        );
        for _ in 0..10 / stride {
            world.advance(stride).unwrap();
        }
        assert_eq!(state(&mut world), end);
    }
}

#[test]
fn a_resting_world_holds_no_engine_and_wakes_as_it_was() {
    for text in ["B3/S23:T4096", "B3/S23:T12000"] {
        let options = Options { budget: Some(Default::default()), ..Options::default() };
        let mut world = Simulation::from_soup(Soup::new(0.5, 1), &rule(text), &options).unwrap();
        world.advance(2).unwrap();
        let before = world.survey().unwrap();
        let available = options.available();
        world.suspend().unwrap();
        assert!(!world.slot.has_engine() && options.available() > available);
        assert_eq!([world.duplicate().unwrap().survey().unwrap(), world.survey().unwrap()], [before.clone(), before]);
    }
}

#[test]
fn checkpoints_stay_within_the_budget() {
    let mut world = world(noise(&field(), 2, 1), "B3/S23:T200,200", &Options::default());
    world.history.set_budget(40_000);
    for _ in 0..100 {
        world.advance(5).unwrap();
        perform(&mut world, &Action::Checkpoint);
        assert!(world.history.bytes() <= 40_000);
    }
}

#[test]
fn a_small_edit_on_a_large_grid_takes_little_history() {
    let mut world = Simulation::from_soup(
        Soup::new(0.5, 1),
        &rule("B3/S23:T4096"),
        &Options::default().with_engine(Some(EngineKind::Cpu)),
    )
    .unwrap();
    let line = Pattern::from_cells([(-2000, -2000, 1), (2000, 2000, 1)]);
    world.edit(&Edit { cells: line, cancels: true, ..Edit::default() }).unwrap();
    assert!(world.history.bytes() < 5000, "{}", world.history.bytes());
}

#[test]
fn a_program_can_edit_for_ever_in_little_memory() {
    let mut world =
        Simulation::new(&Document::new(pattern(GLIDER), rule("B3/S23:T40,30")), &Options::default()).unwrap();
    for turn in 0..5001 {
        world.set_cell(&Point::new(10, 10), (turn % 2 == 0).into()).unwrap();
        assert!(world.history.bytes() < 2 << 20);
    }
    world.paste(&pattern("3o!").translated(&Point::new(9, 10)), PasteMode::Xor).unwrap();
    world.clear(&Rect::spanning(&Point::new(0, 0), &Point::new(2, 1))).unwrap();
    world.set_rule(&rule("B36/S23")).unwrap();
    world.rebuild().unwrap();
    assert_eq!(world.cells_in(&field()).unwrap(), pattern("2$3o8$9bobo!"));
}

#[test]
fn worlds_and_jobs_share_one_limit_only_under_a_budget() {
    let alone = Options { memory_limit: 8 << 20, ..Options::default() };
    let shared = Options { budget: Some(Default::default()), ..alone.clone() };
    let soup = |options| Simulation::from_soup(Soup::new(0.5, 1), &rule("B3/S23:T4096"), options);
    let _unshared = [soup(&alone).unwrap(), soup(&alone).unwrap()];
    let mut first = soup(&shared).unwrap();
    assert!(matches!(soup(&shared), Err(SimulationError::OutOfMemory(_))));
    first.set_rule(&rule("B36/S23:T4096")).unwrap();
    let search = crate::analysis::Search { options: shared.clone(), ..Default::default() };
    let refusal = crate::analysis::identify(&first.document().unwrap(), &search).unwrap_err();
    assert!(refusal.to_string().contains("the search needs"), "{refusal}");
    drop(first);
    assert_eq!(shared.available(), 8 << 20);
}

#[test]
fn second_order_rules_run_backwards_exactly() {
    for text in ["B3/S23SecondOrder:K41*,30", "B36/S23SecondOrder"] {
        let start = noise(&field(), 4, 3);
        let mut world = world(start.clone(), text, &Options::default());
        world.advance(-37).unwrap();
        assert_ne!(world.pattern().unwrap(), start);
        world.advance(90).unwrap();
        world.advance(-53).unwrap();
        assert_eq!(state(&mut world), (start, rule(text), BigInt::ZERO));
    }
    assert!(world(pattern(GLIDER), "B3/S23", &Options::default()).advance(-1).is_err());
}

#[test]
fn a_cell_beyond_the_cpu_engines_range_moves_the_world_to_hashlife() {
    let mut world = world(pattern(GLIDER), "B3/S23", &Options::default());
    let far = Point::new(BigInt::from(1) << 90, 0);
    world.edit(&Edit { cells: pattern("2o$2o!").translated(&far), ..Edit::default() }).unwrap();
    world.advance(BigInt::from(1) << 70).unwrap();
    assert_eq!((world.engine(), world.population().unwrap()), (EngineKind::HashLife, 9_u8.into()));
}

#[test]
fn a_refused_grid_leaves_the_world_as_it_was() {
    let mut world = world(
        pattern(GLIDER),
        "B3/S23",
        &Options { memory_limit: 1 << 24, ..Options::default().with_engine(Some(EngineKind::Cpu)) },
    );
    let before = state(&mut world);
    assert!(matches!(world.set_rule(&rule("B3/S23:T100000")), Err(SimulationError::OutOfMemory(_))));
    assert_eq!(state(&mut world), before);
}

proptest! {
    #![proptest_config(testing::seeded(12))]

    #[test]
    fn the_automatic_choice_gives_the_same_cells_as_a_named_engine(
        stages in proptest::collection::vec((1..3000_u32, any::<bool>(), any::<u64>()), 2..6),
        text in "B3/S23(History)?|B2-a/S12|B013468/S02|Langtons-Ant",
    ) {
        let run = |engine| {
            let mut world = world(noise(&field(), 2, 1), &text, &Options::default().with_engine(engine));
            for &(generations, is_watched, seed) in &stages {
                let target = world.generation() + generations;
                let progress = Progress::default();
                while *world.generation() < target {
                    let watched = Limits::watched(&progress, Speed::Unlimited);
                    let limits = if is_watched { watched } else { Limits::part_of(&progress) };
                    world.run(&(&target - world.generation()), limits).unwrap();
                }
                let action = if seed % 3 == 0 { Action::Rewind(seed as u32 % 90) } else { Action::Paint(seed, true) };
                perform(&mut world, &action);
            }
            state(&mut world)
        };
        prop_assert_eq!(run(None), run(Some(EngineKind::Cpu)));
    }
}

#[test]
fn a_trial_engine_takes_over_with_the_right_cells() {
    let mut world = world(pattern(R_PENTOMINO), "B3/S23", &Options::default());
    let mut expected =
        self::world(pattern(R_PENTOMINO), "B3/S23", &Options::default().with_engine(Some(EngineKind::Cpu)));
    for engine in [EngineKind::HashLife, EngineKind::Cpu] {
        let target = world.generation() + 300;
        // The head start ends as soon as the trial reaches the target.
        let plan = TrialPlan { engine, head_start: Duration::from_secs(3600), max_seed_age: None };
        let measurement = world.carry_out(Decision::StartTrial(plan), &target).unwrap();
        assert!(matches!(measurement, Some(Measurement::HeadStart { trial, .. }) if trial.has_reached_target));
        world.carry_out(Decision::AdoptTrial { swap: true }, &target).unwrap();
        expected.advance(300).unwrap();
        assert_eq!((world.engine(), state(&mut world)), (engine, state(&mut expected)));
    }
}

#[test]
fn every_change_to_the_world_ends_the_trial() {
    let changes: [fn(&mut Simulation) -> Result<()>; 5] = [
        |world| world.set_cell(&Point::new(50, 50), 1),
        |world| world.set_rule(&rule("B36/S23")),
        |world| world.set_engine(Some(EngineKind::Cpu)),
        Simulation::suspend,
        Simulation::rebuild,
    ];
    for change in changes {
        let mut world = world(pattern(R_PENTOMINO), "B3/S23", &Options::default());
        let plan =
            TrialPlan { engine: EngineKind::HashLife, head_start: Duration::from_secs(3600), max_seed_age: None };
        world.carry_out(Decision::StartTrial(plan), &100.into()).unwrap();
        assert!(world.slot.bytes() > world.engine_bytes());
        change(&mut world).unwrap();
        assert_eq!(world.slot.bytes(), world.engine_bytes());
    }
}

#[test]
fn a_world_that_has_not_run_gives_the_reason_for_its_engine() {
    let named = world(pattern(GLIDER), "B3/S23", &Options::default().with_engine(Some(EngineKind::Cpu)));
    assert_eq!(named.engine_reason().to_string(), "you chose it");
    let square = Pattern::solid(&Rect::sized(Point::default(), 1 << 20, 1 << 20));
    let repetitive = world(square, "B3/S23", &Options::default());
    assert_eq!((repetitive.engine(), repetitive.engine_reason()), (EngineKind::HashLife, EngineReason::RepeatedParts));
}
