//! `cargo bench`: each engine on the work that it is meant for, and reading and writing.

use criterion::{BatchSize, Criterion, Throughput};
use lifeloom::format::{self, Document, Format, ReadOptions};
use lifeloom::{EngineKind, Options, Simulation, Soup};
use std::error::Error;

const SIDE: u64 = 2048;
const GENERATIONS: u64 = 64;

fn on(engine: EngineKind) -> Options {
    let mut options = Options::default();
    options.engine = Some(engine);
    options
}

fn soup(law: &str, engine: EngineKind) -> Result<Simulation, Box<dyn Error>> {
    Ok(Simulation::from_soup(Soup::new(0.5, 1), &format!("{law}:T{SIDE}").parse()?, &on(engine))?)
}

fn dense(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("dense");
    group.throughput(Throughput::Elements(SIDE * SIDE * GENERATIONS));
    for (engine, law) in [EngineKind::Gpu, EngineKind::Cpu]
        .into_iter()
        .flat_map(|engine| ["Life", "Just Friends", "Star Wars", "Bosco"].map(|law| (engine, law)))
    {
        if let Err(error) = soup(law, engine) {
            eprintln!("skipping {law} on {engine}: {error}");
            continue;
        }
        let fresh = || soup(law, engine).expect("it was just made");
        group.bench_function(format!("{law} on {engine}"), |bencher| {
            bencher.iter_batched_ref(
                fresh,
                |world| world.advance(GENERATIONS).expect("it fits"),
                BatchSize::PerIteration,
            );
        });
    }
}

fn plane(criterion: &mut Criterion) {
    let acorn = format::read("bo$3bo$2o2b3o!".as_bytes(), &ReadOptions::default()).expect("it is RLE");
    for (engine, generations) in [(EngineKind::Cpu, 5206_u64), (EngineKind::HashLife, 1 << 40)] {
        let run =
            || Simulation::new(&acorn, &on(engine)).and_then(|mut world| world.advance(generations)).expect("it fits");
        criterion.bench_function(&format!("acorn on {engine}"), |bencher| bencher.iter(run));
    }
}

fn files(criterion: &mut Criterion) {
    let document: Document =
        soup("Life", EngineKind::Cpu).and_then(|mut world| Ok(world.document()?)).expect("it fits");
    for kind in [Format::Rle, Format::Macrocell] {
        let write = || {
            let mut bytes = Vec::new();
            format::write(&document, kind, &mut bytes).expect("it is in memory");
            bytes
        };
        let bytes = write();
        criterion.bench_function(&format!("write {kind:?}"), |bencher| bencher.iter(write));
        criterion.bench_function(&format!("read {kind:?}"), |bencher| {
            bencher.iter(|| format::read(&bytes[..], &ReadOptions::default()).expect("we wrote it"))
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
