//! Decides when to change between `cpu` and `hashlife` on the infinite plane.
//!
//! The `cpu` engine's cost is steady and so predictable; HashLife's is not. Whenever much work is
//! left, HashLife gets a trial, which ends once it has lost a tenth of the time that `cpu` would
//! need for the rest. Generations computed in a trial are kept.

use super::Lap;
use crate::engine::EngineKind;

/// The share of the remaining time that a trial may lose.
const TOLERANCE: f64 = 0.1;
/// A guess, until the `cpu` engine has run: seconds for one generation of one live cell.
const CPU_SECONDS_A_CELL: f64 = 3e-10;

#[derive(Default)]
pub(super) struct HashLifeTrials {
    /// Whether someone is watching.
    pub is_watched: bool,
    /// Seconds for a generation on `gpu`, if that is known. HashLife has to beat it too.
    pub gpu_cost: Option<f64>,
    spent: f64,
    next_trial: f64,
    /// Seconds for a generation on `cpu`, and the population that this holds for.
    cpu_cost: f64,
    cpu_population: f64,
    /// How far HashLife has fallen behind `cpu` since it was last ahead.
    loss: f64,
}

impl HashLifeTrials {
    fn steady_cost(&self) -> f64 {
        self.gpu_cost.map_or(self.cpu_cost, |gpu_cost| gpu_cost.min(self.cpu_cost))
    }

    /// The time that `cpu` would need for the rest. A watched run has no end, so assume that it
    /// goes on for about as long again.
    fn horizon(&self, lap: Lap) -> f64 {
        if self.is_watched { 3.0 + self.spent.min(30.0) } else { lap.remaining * self.steady_cost() }
    }

    /// Whether the other engine is worth a closer look.
    pub(super) fn doubts(&mut self, engine: EngineKind, lap: Lap) -> bool {
        self.spent += lap.seconds;
        if engine == EngineKind::HashLife {
            self.loss = (self.loss + lap.seconds - lap.done * self.steady_cost()).max(0.0);
            return self.is_losing(lap);
        }
        self.cpu_cost = lap.seconds / lap.done;
        let worthwhile = if self.is_watched { 0.03 } else { 0.2 };
        self.spent >= self.next_trial.max(0.002) && lap.remaining * self.steady_cost() > worthwhile
    }

    fn is_losing(&self, lap: Lap) -> bool {
        let saving = lap.remaining * (lap.seconds / lap.done - self.steady_cost());
        self.loss > (TOLERANCE * self.horizon(lap)).max(0.005) && (self.is_watched || saving > 0.02)
    }

    /// Whether to change, now that the population is known.
    pub(super) fn confirms(&mut self, engine: EngineKind, lap: Lap, population: f64) -> bool {
        if engine == EngineKind::HashLife {
            // The pattern may have grown a great deal since `cpu` last ran it.
            let (measured, before) = (self.cpu_cost, self.steady_cost());
            self.cpu_cost =
                if measured > 0.0 { measured / self.cpu_population } else { CPU_SECONDS_A_CELL } * population.max(1.0);
            self.loss = (self.loss - lap.done * (self.steady_cost() - before)).max(0.0);
        }
        self.cpu_population = population.max(1.0);
        let changes = engine != EngineKind::HashLife || self.is_losing(lap);
        if changes {
            (self.loss, self.next_trial) = (0.0, 3.0 * self.spent);
        }
        changes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The seconds and the last engine of a run, given each engine's cost at a generation.
    fn run(generations: f64, cost: impl Fn(EngineKind, f64) -> f64) -> (f64, EngineKind) {
        let (mut hashlife_trials, mut engine, mut at) = (HashLifeTrials::default(), EngineKind::Cpu, 0.0);
        while at < generations {
            let done = (0.001 / cost(engine, at)).min(generations - at);
            let lap = Lap { done, remaining: generations - at - done, seconds: done * cost(engine, at) };
            at += done;
            if hashlife_trials.doubts(engine, lap) && hashlife_trials.confirms(engine, lap, 1000.0) {
                engine = if engine == EngineKind::Cpu { EngineKind::HashLife } else { EngineKind::Cpu };
            }
        }
        (hashlife_trials.spent, engine)
    }

    #[test]
    fn chaos_stays_on_the_cpu_at_little_cost() {
        let (seconds, engine) = run(1e6, |engine, _| if engine == EngineKind::Cpu { 1e-5 } else { 2e-4 });
        assert!(seconds < 13.0 && engine == EngineKind::Cpu, "{seconds} s on {engine}");
    }

    #[test]
    fn a_pattern_that_turns_regular_goes_to_hashlife() {
        let cost = |engine, at: f64| match engine {
            EngineKind::Cpu => 1e-5,
            _ if at < 2e5 => 2e-4,
            _ => 1e-9,
        };
        let (seconds, engine) = run(5e6, cost);
        assert!(seconds < 20.0 && engine == EngineKind::HashLife, "{seconds} s on {engine}");
    }
}
