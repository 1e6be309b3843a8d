use super::error::SearchError;
use super::gpu_counter::GpuCounter;
use super::soup_runner::{SoupOutcome, SoupRunner};
use super::*;
use crate::analysis::{Search, census};
use crate::gpu::faults::Faults;
use crate::testing::{self, GLIDER, pattern, positions, rule};
use crate::{EngineKind, Options, Pattern, Point, Progress};
use proptest::prelude::*;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Mutex;

const SAMPLE: &str = include_str!("../../tests/samples/search-v1.json");

fn plan(rule_text: &str, form: &str) -> Plan {
    Plan::new(&rule(rule_text), form.parse().unwrap(), Some("k_test".into())).unwrap()
}

fn on(engine: EngineKind, threads: usize) -> Options {
    Options { engine: Some(engine), threads: Some(threads), ..Options::default() }
}

fn searched(plan: &Plan, soups: Range<u64>, options: &Options) -> Result<Haul, SearchError> {
    let haul = Mutex::new(Haul::new(plan.clone()));
    run(&haul, soups, options, &Progress::default(), || {}).map(|()| haul.into_inner().unwrap())
}

/// Returns the count and the samples for each apgcode.
fn totals(haul: &Haul) -> BTreeMap<String, (u64, Vec<u64>)> {
    haul.finds().iter().map(|find| (find.species.apgcode.clone(), (find.count, find.samples.clone()))).collect()
}

fn run_soup(cells: &Pattern) -> (SoupOutcome, Vec<&'static str>) {
    let mut runner = SoupRunner::new(&rule("Life"), &Options::default(), &Progress::default());
    let outcome = runner.run(&positions(cells)).unwrap();
    let mut names: Vec<_> = runner.objects.iter().map(|&index| runner.catalogue.species[index].name.unwrap()).collect();
    names.sort_unstable();
    (outcome, names)
}

#[test]
fn the_totals_samples_and_lifespans_are_those_of_a_census_of_each_soup() {
    for (rule_text, form) in
        [("Life", "C1"), ("Life", "D8_1"), ("B3/S2-i34q", "C2_2"), ("12/34/3", "C1"), ("B2/S34H", "8x32")]
    {
        let plan = plan(rule_text, form);
        let mut expected = BTreeMap::<_, (u64, Vec<u64>)>::new();
        let mut lifespans = Vec::new();
        for soup in 3..15 {
            let census = census(&plan.document(soup), &Search::default()).unwrap();
            lifespans.push(census.lifespan.unwrap());
            for tally in census.objects {
                let (count, samples) = expected.entry(tally.apgcode).or_default();
                *count += tally.count;
                if samples.len() < 5 {
                    samples.push(soup);
                }
            }
        }
        let haul = searched(&plan, 3..15, &on(EngineKind::Cpu, 3)).unwrap();
        assert_eq!(totals(&haul), expected, "{rule_text} {form}");
        lifespans.sort_by_key(|&life| std::cmp::Reverse(life));
        assert_eq!(
            haul.longest.iter().map(|life| life.lifespan).collect::<Vec<_>>(),
            lifespans[..10],
            "{rule_text} {form}"
        );
    }
}

#[test]
fn censuses_are_the_same_across_runs_orientations_and_thread_counts() {
    for rule_text in ["B2-a/S12", "B3/S2-i34q", "B2in3/S2-in3", "B2n3/S23-q", "B2ce3ai/S23"] {
        let plan = plan(rule_text, "C1");
        let hauls = [1, 1, 2, 5].map(|threads| searched(&plan, 0..150, &on(EngineKind::Cpu, threads)).unwrap());
        for haul in &hauls[1..] {
            assert_eq!((totals(haul), &haul.longest), (totals(&hauls[0]), &hauls[0].longest), "{rule_text}");
        }
        // Every hash map has a seed of its own, so each census visits the cells in another order.
        for find in hauls[0].finds() {
            let name = format!("{}/{rule_text}", find.species.apgcode);
            let mut object = crate::format::read(name.as_bytes(), &Default::default()).unwrap();
            let counts = [(); 4].map(|()| {
                object.pattern = object.pattern.turned(crate::Turn::Clockwise);
                let tallies = census(&object, &Search::default()).unwrap().objects;
                tallies.into_iter().map(|tally| (tally.apgcode, tally.count)).collect::<Vec<_>>()
            });
            assert!(counts.iter().all(|other| *other == counts[0]), "{name}: {counts:?}");
        }
    }
}

#[test]
fn a_distant_collision_is_waited_for_and_objects_of_several_parts_are_not_split() {
    let block_far_off = pattern("2o$2o!").translated(&Point::new(500, 500));
    let (SoupOutcome::Settled(age), names) = run_soup(&pattern(GLIDER).overlaid(&block_far_off)) else { panic!() };
    assert!(age > 1900 && names != ["block", "glider"], "{age} {names:?}");
    for name in ["aircraft carrier", "pulsar", "pentadecathlon", "twin bees shuttle", "loafer", "tumbler"] {
        assert_eq!(run_soup(&crate::library::find(name).unwrap().document().pattern).1, [name]);
    }
}

#[test]
fn what_grows_for_ever_is_listed_and_an_explosive_rule_ends_early() {
    let engine = crate::library::find("block-laying switch engine").unwrap().document().pattern;
    assert!(matches!(run_soup(&engine).0, SoupOutcome::Grows { cells: 16, period: 144 }));
    let outcome = searched(&plan("B12/S123", "C1"), 0..u64::MAX, &on(EngineKind::Cpu, 2));
    assert!(outcome.err().unwrap().to_string().contains("soups exploded or never settled"));
}

#[test]
fn parts_add_up_to_the_whole_and_overlaps_are_refused() {
    let life = plan("Life", "C1");
    let options = on(EngineKind::Cpu, 1);
    let [whole, first, mut second] = [0..60, 0..25, 25..60].map(|soups| searched(&life, soups, &options).unwrap());
    second.merge(first.clone()).unwrap();
    assert_eq!((totals(&second), &second.longest, &second.done), (totals(&whole), &whole.longest, &whole.done));
    assert_eq!(second.merge(first).unwrap_err().to_string(), "soups 0 to 24 would be counted twice");
    assert!(second.merge(Haul::new(plan("HighLife", "C1"))).unwrap_err().to_string().contains("B36/S23"));
    assert!(second.merge(Haul::new(plan("Life", "C2_1"))).unwrap_err().to_string().contains("symmetry"));
}

fn saved(haul: &Haul, wanted: Range<u64>) -> String {
    let folder = tempfile::tempdir().unwrap();
    haul.save(wanted, &folder.path().join("haul.json")).unwrap();
    std::fs::read_to_string(folder.path().join("haul.json")).unwrap()
}

#[test]
fn version_1_opens_whole_and_version_2_is_written_back_the_same() {
    let (haul, wanted) = Haul::read(SAMPLE.as_bytes()).unwrap();
    assert_eq!((haul.plan.form.to_string(), haul.soups(), haul.unresolved.len()), ("C1".into(), 40, 1));
    let upgraded = SAMPLE.replace("search\":1", "search\":2").replace("]}\n", "],\"unmeasured\":[]}\n");
    assert_eq!(saved(&haul, wanted), upgraded);

    let sample = include_str!("../../tests/samples/search-v2.json");
    let (haul, wanted) = Haul::read(sample.as_bytes()).unwrap();
    assert_eq!(saved(&haul, wanted.clone()), sample);
    assert_eq!(totals(&haul), totals(&searched(&haul.plan, wanted, &on(EngineKind::Cpu, 1)).unwrap()));
    let later = sample.replace("search\":2", "search\":3");
    assert!(Haul::read(later.as_bytes()).err().unwrap().to_string().contains("version 3"));
}

#[test]
fn version_1_keeps_the_soups_that_were_run_and_is_not_merged_with_corrected_ones() {
    for (sample, name) in [
        (include_str!("../../tests/samples/search-v1-c2_2.json"), "C2_2_v1"),
        (include_str!("../../tests/samples/search-v1-hexagonal.json"), "C1_v1"),
    ] {
        let (first, wanted) = Haul::read(sample.as_bytes()).unwrap();
        let (mut haul, _) = Haul::read(saved(&first, wanted.clone()).as_bytes()).unwrap();
        let plan = haul.plan.clone();
        let options = on(EngineKind::Cpu, 1);
        assert_eq!(plan.form.to_string(), name);
        assert_eq!(totals(&haul), totals(&searched(&plan, wanted.clone(), &options).unwrap()));
        let address = format!("{}/{}", plan.form.address(&plan.id(3)), plan.rule);
        assert_eq!(
            crate::format::read(address.as_bytes(), &Default::default()).unwrap().pattern,
            plan.document(3).pattern
        );

        let corrected = Plan { form: plan.form.corrected(), ..plan };
        assert_ne!(totals(&haul), totals(&searched(&corrected, wanted, &options).unwrap()));
        assert!(haul.merge(Haul::new(corrected)).unwrap_err().to_string().contains(name));
    }
}

#[test]
fn a_search_with_many_small_gaps_ends() {
    let options = on(EngineKind::Cpu, 1);
    let mut haul = Haul::new(plan("B3/S", "C1"));
    haul.done = (0..200).map(|gap| 2 * gap..2 * gap + 1).collect();
    let haul = Mutex::new(haul);
    run(&haul, 0..1000, &options, &Progress::default(), || {}).unwrap();
    assert_eq!(haul.into_inner().unwrap().soups(), 1000);
}

proptest! {
    #![proptest_config(testing::seeded(testing::fuzz_cases(300)))]

    #[test]
    fn a_damaged_haul_is_read_or_refused(damage in testing::damage()) {
        match Haul::read(&damage.applied_to(SAMPLE.into())[..]) {
            Ok((haul, _)) => prop_assert_eq!(haul.missing(0..u64::MAX).len() as u64 <= haul.soups() + 1, true),
            Err(cause) => prop_assert!(!cause.to_string().is_empty() && !cause.to_string().contains(char::is_control)),
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn the_gpu_finds_what_the_cpu_does_and_counts_most_of_it_itself() {
    for (rule_text, form, soups) in
        [("Life", "C1", 60), ("Life", "2x128", 8), ("12/34/3", "C2_4", 16), ("Life", "1x256", 4)]
    {
        let plan = plan(rule_text, form);
        let [cpu, gpu] =
            [EngineKind::Cpu, EngineKind::Gpu].map(|engine| searched(&plan, 0..soups, &on(engine, 2)).unwrap());
        assert_eq!((totals(&gpu), &gpu.longest), (totals(&cpu), &cpu.longest), "{rule_text} {form}");
    }
    let life = plan("Life", "C1");
    let options = Options::default();
    let mut runner = SoupRunner::new(&life.rule, &options, &Progress::default());
    let mut counter = GpuCounter::new(&life, &options, &mut runner).unwrap();
    let candidates = crate::runner::CandidateQueue::new(vec![0..50, 50..60]);
    let batches = std::iter::from_fn(|| counter.next_batch(&life, &candidates, &mut runner).unwrap());
    assert!(batches.map(|(_, batch)| batch.soups().flatten().count()).sum::<usize>() > 30);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn wrong_counts_are_noticed_after_the_first_soups_too() {
    let life = plan("Life", "C1");
    let options = Options::default();
    let mut counter =
        GpuCounter::new(&life, &options, &mut SoupRunner::new(&life.rule, &options, &Progress::default())).unwrap();
    // The CPU now runs another rule, so it disagrees with the device.
    let mut runner = SoupRunner::new(&plan("B36/S125", "C1").rule, &options, &Progress::default());
    let candidates = crate::runner::CandidateQueue::new(vec![0..12, 12..24]);
    let error = counter.next_batch(&life, &candidates, &mut runner).err().unwrap();
    assert!(error.to_string().contains("counts objects wrongly"));
    assert_eq!([candidates.take(99), candidates.take(99)], [Some(12..24), Some(0..12)]);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_driver_that_counts_wrongly_gives_no_result() {
    let faults = Faults { miscompiles: Some((".species], 1u)", ".species], 2u)")), ..Faults::card() };
    let options = Options { engine: Some(EngineKind::Gpu), ..faults.options() };
    assert!(
        searched(&plan("Life", "C1"), 0..10, &options).err().unwrap().to_string().contains("counts objects wrongly")
    );
}
