//! `cargo bench` times each engine on the work that it is meant for, and times reading and writing files.

use criterion::{BatchSize, Criterion, Throughput};
use lifeloom::format::{self, Document, Format, ReadOptions};
use lifeloom::{EngineKind, Options, Simulation, Soup};
use std::error::Error;

const SIDE: u64 = 2048;
const GENERATIONS: u64 = 64;

fn options_for(engine: EngineKind) -> Options {
    let mut options = Options::default();
    options.engine = Some(engine);
    options
}

fn soup(rule: &str, engine: EngineKind) -> Result<Simulation, Box<dyn Error>> {
    Ok(Simulation::from_soup(Soup::new(0.5, 1), &format!("{rule}:T{SIDE}").parse()?, &options_for(engine))?)
}

fn dense(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("dense");
    group.throughput(Throughput::Elements(SIDE * SIDE * GENERATIONS));
    for (engine, rule) in [EngineKind::Gpu, EngineKind::Cpu]
        .into_iter()
        .flat_map(|engine| ["Life", "Just Friends", "Star Wars", "Bosco"].map(|rule| (engine, rule)))
    {
        if let Err(error) = soup(rule, engine) {
            eprintln!("skipping {rule} on {engine}: {error}");
            continue;
        }
        let fresh = || soup(rule, engine).expect("the same soup was just created");
        group.bench_function(format!("{rule} on {engine}"), |bencher| {
            bencher.iter_batched_ref(
                fresh,
                |world| world.advance(GENERATIONS).expect("the soup fits in memory"),
                BatchSize::PerIteration,
            );
        });
    }
}

fn plane(criterion: &mut Criterion) {
    let acorn = format::read("bo$3bo$2o2b3o!".as_bytes(), &ReadOptions::default()).expect("it is RLE");
    for (engine, generations) in [(EngineKind::Cpu, 5206_u64), (EngineKind::HashLife, 1 << 40)] {
        let run = || {
            Simulation::new(&acorn, &options_for(engine))
                .and_then(|mut world| world.advance(generations))
                .expect("the acorn fits in memory")
        };
        criterion.bench_function(&format!("acorn on {engine}"), |bencher| bencher.iter(run));
    }
}

fn files(criterion: &mut Criterion) {
    let document: Document =
        soup("Life", EngineKind::Cpu).and_then(|mut world| Ok(world.document()?)).expect("the soup fits in memory");
    for kind in [Format::Rle, Format::Macrocell] {
        let write = || {
            let mut bytes = Vec::new();
            format::write(&document, kind, &mut bytes).expect("writing to memory cannot fail");
            bytes
        };
        let bytes = write();
        criterion.bench_function(&format!("write {kind:?}"), |bencher| bencher.iter(write));
        criterion.bench_function(&format!("read {kind:?}"), |bencher| {
            bencher.iter(|| format::read(&bytes[..], &ReadOptions::default()).expect("the writer's output is valid"))
        });
    }
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    for benchmark in [dense, plane, files] {
        benchmark(&mut criterion);
    }
    criterion.final_summary();
}
