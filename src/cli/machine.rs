//! The options that choose the engine, and the threads, memory and adapter that it may use.

use crate::gpu::{GpuProvider, Setup};
use crate::{EngineKind, Options, folders};
use std::sync::OnceLock;

#[derive(Clone, Copy, clap::ValueEnum)]
enum EngineChoice {
    Auto,
    Gpu,
    Cpu,
    Hashlife,
    Reference,
}

#[derive(clap::Args)]
pub(super) struct Machine {
    /// The engine to use; any choice but auto is kept for the whole run, and fails if it cannot run the world
    #[arg(long, default_value = "auto", ignore_case = true)]
    engine: EngineChoice,
    /// Threads for the cpu and hashlife engines [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// The most memory to use, such as 500M or 4G [default: half of the machine's memory]
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes)]
    memory_limit: Option<u64>,
    /// The graphics adapter, by its number or by part of its name [default: the most capable]
    #[arg(long, value_name = "NAME")]
    pub adapter: Option<String>,
    #[arg(skip)]
    options: OnceLock<Options>,
}

pub(super) fn parse_bytes(typed: &str) -> Result<u64, String> {
    let upper = typed.trim().to_uppercase();
    let scaled = upper.trim_end_matches('B').trim_end_matches('I');
    let power = scaled.chars().last().and_then(|unit| "KMGT".find(unit)).map_or(0, |index| index as i32 + 1);
    let number = scaled[..scaled.len() - usize::from(power > 0)].trim().parse::<f64>().ok();
    let bytes = number.map(|number| number * 1024_f64.powi(power)).filter(|bytes| bytes.is_finite() && *bytes >= 1.0);
    bytes.map(|bytes| bytes as u64).ok_or_else(|| "write it like 500M or 4G".into())
}

impl Machine {
    pub(super) fn options(&self) -> Options {
        self.options.get_or_init(|| self.make_options()).clone()
    }

    fn make_options(&self) -> Options {
        let defaults = Options::default();
        Options {
            engine: match self.engine {
                EngineChoice::Auto => None,
                EngineChoice::Gpu => Some(EngineKind::Gpu),
                EngineChoice::Cpu => Some(EngineKind::Cpu),
                EngineChoice::Hashlife => Some(EngineKind::HashLife),
                EngineChoice::Reference => Some(EngineKind::Reference),
            },
            threads: self.threads.map(usize::from),
            memory_limit: self.memory_limit.unwrap_or(defaults.memory_limit),
            gpu: GpuProvider::new(self.gpu_setup()),
            budget: Some(Default::default()),
            checkpoint_folder: folders::cache(),
            works_in_background: true,
            ..defaults
        }
    }

    fn gpu_setup(&self) -> Setup {
        let mut setup = Setup::default();
        setup.adapter.clone_from(&self.adapter);
        setup.cache_folder = folders::cache();
        setup
    }
}

#[cfg(test)]
#[test]
fn byte_sizes_are_parsed_with_any_unit() {
    assert_eq!(
        ["500M", "4g", "1.5GiB", "20 kB", "77"].map(parse_bytes),
        [500 << 20, 4 << 30, 3 << 29, 20 << 10, 77].map(Ok)
    );
    assert!(["", "G", "-1G", "0", "nan", "5é"].iter().all(|wrong| parse_bytes(wrong).is_err()));
}
