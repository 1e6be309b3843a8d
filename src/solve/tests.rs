//! Compares the searches with brute force and with each other, and checks the refusals.

use super::backtracking::{Backtracker, Event};
use super::collisions::{self, Pair};
use super::limits::Stop;
use super::periodic_box::Equivalence;
use super::sat::SatSearch;
use super::*;
use crate::format::Document;
use crate::geometry::Area;
use crate::pattern::Orientation;
use crate::rule::Phase;
use crate::testing::{GLIDER, R_PENTOMINO, pattern, rule, seeded};
use crate::{Options, Pattern, Point, Rule};
use proptest::prelude::*;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

type Cells = BTreeMap<(i64, i64), u8>;

fn step(rule: &Rule, cells: &Cells, generation: usize) -> Cells {
    let phase = Phase { time: generation % rule.period().time, cell: 0 };
    let near: BTreeSet<_> = cells.keys().flat_map(|&(x, y)| Area::sized(x - 1, y - 1, 3, 3).points()).collect();
    let next =
        |(x, y): (i64, i64)| rule.defined_state(phase, |dx, dy| cells.get(&(x + dx, y + dy)).copied().unwrap_or(0));
    near.into_iter().map(|cell| (cell, next(cell))).filter(|&(_, state)| state != 0).collect()
}

fn every_pattern(area: Area, states: u16) -> impl Iterator<Item = Cells> {
    let states = u64::from(states);
    (0..states.pow((area.width() * area.height()) as u32)).map(move |number| {
        let cells = area.points().zip(0..).map(|(cell, digit)| (cell, (number / states.pow(digit) % states) as u8));
        cells.filter(|&(_, state)| state != 0).collect()
    })
}

fn moved(cells: &Cells, (dx, dy): (i64, i64)) -> Cells {
    cells.iter().map(|(&(x, y), &state)| ((x + dx, y + dy), state)).collect()
}

fn live_cells(cells: &Cells) -> usize {
    cells.values().filter(|&&state| state == 1).count()
}

fn cells_of(document: &Document) -> Cells {
    document.pattern.cells_from(&Point::default()).into_iter().map(|(x, y, state)| ((x, y), state)).collect()
}

fn brute_force(question: &Periodic) -> Vec<Cells> {
    let area = Area::sized(0, 0, question.size.0.into(), question.size.1.into());
    let orientations = question.symmetry.orientations();
    let shape = |cells: &Cells| cells.keys().next().map(|&(x, y)| moved(cells, (-x, -y)));
    let is_solution = |first: &Cells| {
        let mut cells = first.clone();
        for generation in 0..question.period as usize {
            let fits = |(&(x, y), state): (&(i64, i64), &u8)| {
                area.contains(x, y)
                    && orientations.iter().all(|turn| cells.get(&turn.within(area, (x, y))) == Some(state))
            };
            let may_repeat = generation > 0 && generation % question.rule.period().time == 0;
            if !cells.iter().all(fits) || may_repeat && shape(&cells) == shape(first) {
                return false;
            }
            cells = step(&question.rule, &cells, generation);
        }
        let is_alive = |(x, y): (u32, u32)| first.get(&(x.into(), y.into())) == Some(&1);
        cells == moved(first, (question.shift.0.into(), question.shift.1.into()))
            && question.given.iter().all(|&(cell, wanted)| is_alive(cell) == wanted)
    };
    every_pattern(area, question.rule.states()).skip(1).filter(is_solution).collect()
}

/// Rules in which tiny boxes hold many periodic patterns, of every kind of neighbourhood.
fn lively_rule() -> impl Strategy<Value = String> {
    prop_oneof![
        3 => "B2?3?4?5?6?/S0?1?2?3?4?5?",
        3 => "B(1[ce])?2[aceikn]{1,3}3[aceijkqry]{1,4}/S0?1[ce]2[aceikn]{1,4}3?",
        1 => "B2?3?4?/S0?1?2?3?[HV]",
        1 => "B01?2?3?4?/S0?1?2?3?4?(5|678)?",
        1 => "MAPA[AQg]{2}[A-Za-z0-9]A[AQg][A-Za-z0-9]{2}[A-Za-z0-9+]{14}",
    ]
}

fn tiny_question() -> impl Strategy<Value = Periodic> {
    let two_states = (lively_rule(), proptest::sample::select(vec![(3, 3), (4, 3), (2, 6), (6, 2), (1, 9)]));
    let generations = ("[0-4]{0,3}/2?3?4?/3", proptest::sample::select(vec![(4, 2), (2, 4), (3, 2)]));
    let shift = prop_oneof![3 => Just((0, 0)), 2 => (-1..2_i64, -1..2_i64)];
    let symmetry = prop_oneof![2 => Just(Symmetry::None), 1 => proptest::sample::select(Symmetry::ALL.to_vec())];
    let given =
        prop_oneof![3 => Just(Vec::new()), 1 => proptest::collection::vec(((0..9_u32, 0..9_u32), any::<bool>()), 1..3)];
    (prop_oneof![4 => two_states, 1 => generations], 1..5_u32, shift, symmetry, given).prop_map(
        |((text, size), period, shift, symmetry, given)| {
            let rule = rule(&text);
            let period = period.next_multiple_of(rule.period().time as u32);
            let size = if symmetry.needs_square() { (3, 3) } else { size };
            let keeps_shift = symmetry.orientations().iter().all(|turn| turn.of((shift.0, shift.1)) == shift);
            let shift = if keeps_shift { (shift.0 as i32, shift.1 as i32) } else { (0, 0) };
            let given = given.into_iter().map(|((x, y), is_alive)| ((x % size.0, y % size.1), is_alive)).collect();
            Periodic { shift, symmetry, given, ..Periodic::new(rule, size, period) }
        },
    )
}

fn on_threads(threads: usize) -> Limits {
    Limits { options: Options { threads: Some(threads), ..Options::default() }, ..Limits::default() }
}

fn ask(question: &Periodic, goal: Goal) -> Answer {
    Periodic { goal, ..question.clone() }.solve(&on_threads(2)).unwrap()
}

fn count_with_sat(question: &Periodic) -> usize {
    let whole = question.whole_box();
    let constraints = whole.constraints(&whole.layout(), Equivalence::None);
    let mut sat = SatSearch::new(&constraints, &Stop::new(&Limits::default()), u64::MAX);
    std::iter::repeat_with(|| sat.resume(u64::MAX)).take_while(|event| *event != Event::Exhausted).count()
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn counts_and_minima_equal_brute_force(question in tiny_question()) {
        let all = brute_force(&question);
        let counted = ask(&question, Goal::Count);
        prop_assert_eq!(counted.count, Some(all.len() as u128));
        prop_assert_eq!(count_with_sat(&question), all.len());
        prop_assert!(counted.solutions.iter().all(|solution| all.contains(&cells_of(&solution.document))));
        let fewest = ask(&question, Goal::Fewest).solutions.first().map(|solution| live_cells(&cells_of(&solution.document)));
        prop_assert_eq!(fewest, all.iter().map(live_cells).min());
    }

    /// These boxes are long enough for the memo, the gaps and the requirements on the first line to matter.
    #[test]
    fn the_shortcuts_lose_no_solution(
        text in prop_oneof![3 => lively_rule(), 1 => "[0-5]{0,3}/2?3?4?/[34]"],
        size in proptest::sample::select(vec![(3, 9), (9, 3), (4, 6), (6, 4)]),
        period in 1..5_u32,
        shift in prop_oneof![1 => Just((0, 0)), 2 => (-2..3, -2..3), 2 => (Just(0), -2..3)],
    ) {
        let rule = rule(&text);
        let period = period.next_multiple_of(rule.period().time as u32);
        let question = Periodic { shift, ..Periodic::new(rule, size, period) };
        let whole = question.whole_box();
        let constraints = whole.constraints(&whole.layout(), Equivalence::None);
        // Without a memo and without equivalences, backtracking takes no shortcut.
        let mut plain = Backtracker::new(&constraints, 0);
        plain.start(Vec::new(), Some(u32::MAX));
        let mut fewest = None;
        while let Event::Found(solution) = plain.resume(u64::MAX) {
            let population = constraints.population(&solution);
            fewest = Some(fewest.map_or(population, |fewest: u32| fewest.min(population)));
            plain.limit_population(population - 1);
        }
        prop_assert_eq!(ask(&question, Goal::One).outcome == Outcome::Found, fewest.is_some());
        let found = ask(&question, Goal::Fewest).solutions.first().map(|solution| live_cells(&cells_of(&solution.document)) as u32);
        prop_assert_eq!(found, fewest);
    }

    #[test]
    fn parents_equal_brute_force(text in lively_rule(), bits in 1..512_u32, generations in 1..3_u32) {
        let rule = rule(&text);
        let target: Cells = Area::sized(0, 0, 3, 3).points().zip(0..).filter(|(_, bit)| bits >> bit & 1 == 1).map(|(cell, _)| (cell, 1)).collect();
        let document = Document::new(Pattern::from_cells(target.keys().map(|&(x, y)| (x, y, 1))), rule.clone());
        let area = document.pattern.bounds().unwrap().relative_to(&Point::default()).unwrap();
        let becomes_target = |parent: &Cells| {
            let first = generations as usize;
            (first..2 * first).fold(parent.clone(), |cells, generation| step(&rule, &cells, generation)) == target
        };
        let fewest = every_pattern(area, 2).filter(becomes_target).map(|parent| parent.len()).min();
        let question = Parent { generations, surroundings: Surroundings::Margin(0), fewest: true, target: document };
        let answer = question.solve(&on_threads(1)).unwrap();
        prop_assert_eq!(answer.solutions.first().map(|solution| cells_of(&solution.document).len()), fewest);
        prop_assert_eq!(answer.outcome == Outcome::None, fewest.is_none());
    }
}

fn life(size: (u32, u32), period: u32, shift: (i32, i32)) -> Periodic {
    Periodic { shift, ..Periodic::new(Rule::default(), size, period) }
}

fn in_life(rle: &str) -> Document {
    Document::new(pattern(rle), Rule::default())
}

#[test]
fn counts_in_life_are_the_known_ones() {
    for (side, period, count) in [(5, 1, 416), (6, 1, 3927), (5, 2, 86), (5, 3, 0)] {
        assert_eq!(ask(&life((side, side), period, (0, 0)), Goal::Count).count, Some(count));
    }
}

#[test]
fn a_rule_under_which_everything_dies_has_no_periodic_pattern() {
    for text in ["B/S", "//3"] {
        assert_eq!(ask(&Periodic::new(rule(text), (4, 2), 1), Goal::Count).count, Some(0));
    }
}

#[test]
fn answers_do_not_depend_on_the_threads_or_the_memo() {
    let mut small_memory = on_threads(1);
    small_memory.options.memory_limit = 4 << 20;
    for (question, goal) in [
        (life((12, 6), 3, (0, 0)), Goal::One),
        (life((7, 6), 3, (0, 0)), Goal::Fewest),
        (life((18, 5), 3, (0, 1)), Goal::Fewest),
        (life((7, 6), 2, (0, 0)), Goal::Count),
        (life((8, 12), 3, (0, 1)), Goal::One),
    ] {
        let question = Periodic { goal, ..question };
        let result = |limits: &Limits| {
            question.solve(limits).map(|answer| (answer.outcome, answer.solutions, answer.count)).unwrap()
        };
        let alone = result(&on_threads(1));
        assert_eq!(result(&on_threads(7)), alone, "{question:?}");
        assert_eq!(result(&small_memory), alone, "{question:?}");
    }
}

#[test]
fn a_large_box_gives_a_small_pattern_and_a_list_gives_different_objects() {
    let population = |answer: Answer| answer.solutions[0].document.pattern.population();
    assert_eq!(population(ask(&life((100, 100), 2, (0, 0)), Goal::One)), 3_u8.into());
    assert_eq!(population(ask(&life((40, 40), 4, (-1, 1)), Goal::One)), 5_u8.into());
    let names: BTreeSet<_> = (ask(&life((4, 4), 2, (0, 0)), Goal::Several(20)).solutions.iter())
        .map(|solution| crate::analysis::identify(&solution.document, &Default::default()).unwrap().name.unwrap())
        .collect();
    assert_eq!(names, ["beacon", "blinker", "clock", "toad"].into());
}

#[test]
fn given_cells_are_completed_with_the_fewest_others() {
    let given = [(2, 2), (3, 2), (2, 3)].map(|cell| (cell, true));
    let mut question = Periodic { given: given.into(), ..life((7, 7), 1, (0, 0)) };
    assert_eq!(cells_of(&ask(&question, Goal::Fewest).solutions[0].document).len(), 4);
    question.given.push(((3, 3), false));
    assert_eq!(cells_of(&ask(&question, Goal::Fewest).solutions[0].document).len(), 5);
}

#[test]
fn a_parent_is_in_its_place_however_far_away() {
    let far = Point::new(crate::BigInt::from(1) << 80, -7);
    let target = Document::new(pattern(R_PENTOMINO).translated(&far), Rule::default());
    let answer = Parent { generations: 3, ..Parent::new(target.clone()) }.solve(&Limits::default()).unwrap();
    assert_eq!(reference::advance(&answer.solutions[0].document, 3).unwrap().pattern, target.pattern);
}

#[test]
fn a_garden_of_eden_is_proved() {
    // Under Seeds, a cell that is born had two live neighbours and was dead itself, so a solid square has no parent.
    let target = Document::new(pattern("6o$6o$6o$6o$6o$6o!"), rule("B2/S"));
    let question = Parent { surroundings: Surroundings::Ignored, ..Parent::new(target) };
    assert_eq!(question.solve(&Limits::default()).unwrap().outcome, Outcome::None);
}

#[test]
fn a_stopped_search_is_unknown() {
    let out_of_time = Limits { time_limit: Some(Duration::ZERO), ..Limits::default() };
    let cancelled = Limits::default();
    cancelled.progress.cancel();
    for limits in [out_of_time, cancelled] {
        let answers = [
            life((30, 30), 7, (0, 2)).solve(&limits),
            Periodic { goal: Goal::Count, ..life((30, 30), 7, (0, 0)) }.solve(&limits),
            Parent::new(in_life(GLIDER)).solve(&limits),
            Synthesis::new(in_life("bo$obo$bo!"), 3).solve(&limits),
        ];
        for answer in answers.map(Result::unwrap) {
            assert_eq!((answer.outcome, answer.count), (Outcome::Unknown, None));
        }
    }
}

#[test]
fn the_pairs_of_gliders_give_the_71_known_collisions() {
    let life = Rule::default();
    let orientations: Vec<_> = Orientation::all().collect();
    // A collision is identified by the last generation in which its gliders are undisturbed.
    let last_undisturbed = |Pair(gliders): &Pair| {
        let phases =
            (0..40).map(|generation| [generation, generation + 1].map(|time| collisions::cells_of(gliders, time)));
        phases.into_iter().find(|[now, next]| collisions::step(&life, now) != *next).map(|[now, _]| now)
    };
    let pairs = Pair::all(&orientations);
    let collisions: BTreeSet<_> = pairs
        .iter()
        .filter_map(last_undisturbed)
        .map(|cells| collisions::canonical_shape(&cells, &orientations))
        .collect();
    assert_eq!(collisions.len(), 71);
}

#[test]
fn two_gliders_make_a_block_in_six_ways_and_no_tub() {
    let recipes =
        |rle: &str| Synthesis { recipes: 100, ..Synthesis::new(in_life(rle), 2) }.solve(&Limits::default()).unwrap();
    let blocks = recipes("2o$2o!").solutions;
    assert_eq!(blocks.len(), 6);
    for Solution { document, generations } in blocks {
        assert_eq!(document.pattern.population(), 10_u8.into());
        assert_eq!(reference::advance(&document, generations).unwrap().pattern.population(), 4_u8.into());
    }
    assert_eq!(recipes("bo$obo$bo!").outcome, Outcome::None);
}

#[test]
fn questions_beyond_the_solver_are_refused_with_the_reason() {
    let limits = Limits::default();
    let under = |text: &str| Periodic::new(rule(text), (5, 5), 3).solve(&limits);
    let symmetric = |symmetry, size| Periodic { symmetry, ..life(size, 4, (0, 2)) }.solve(&limits);
    let glider_under = |text: &str| Document::new(pattern(GLIDER), rule(text));
    let mut no_memory = Limits::default();
    no_memory.options.memory_limit = 1000;
    for (answer, reason) in [
        (under("WireWorld"), "is neither"),
        (under("LifeHistory"), "is neither"),
        (under("B3/S23:T20,20"), "infinite plane"),
        (under("B01/S2"), "must be even"),
        (life((0, 5), 1, (0, 0)).solve(&limits), "width must be at least 1"),
        (life((5, 5), u32::MAX, (0, 0)).solve(&limits), "at most 1,024"),
        (life((200, 200), 2, (0, 0)).solve(&limits), "limit is 65,536"),
        (life((5, 5), 2, (0, 0)).solve(&no_memory), "memory"),
        (symmetric(Symmetry::QuarterTurn, (5, 6)), "square"),
        (symmetric(Symmetry::TopBottom, (5, 6)), "cannot move"),
        (Periodic { given: vec![((5, 0), true)], ..life((5, 5), 1, (0, 0)) }.solve(&limits), "outside"),
        (Parent::new(Document::default()).solve(&limits), "empty"),
        (Parent::new(glider_under("23/3/3")).solve(&limits), "two states"),
        (Parent { generations: 1000, ..Parent::new(in_life(GLIDER)) }.solve(&limits), "limit is 65,536"),
        (Synthesis::new(in_life(GLIDER), 4).solve(&limits), "1, 2 or 3"),
        (Synthesis::new(glider_under("B2/S"), 2).solve(&limits), "does not fly"),
        (Synthesis::new(in_life("o!"), 2).solve(&limits), "none of those"),
    ] {
        let message = answer.unwrap_err().to_string();
        assert!(message.contains(reason), "{message}");
    }
}
