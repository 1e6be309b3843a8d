//! Turns a speed into generations that are due, and measures the speed really reached.

use crate::text;
use num_bigint::BigInt;
use num_traits::FromPrimitive;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Speed {
    /// Generations a second.
    Steady(f64),
    /// Each frame's step is a growing share of all so far: the generation doubles this often a second.
    Doubling(f64),
    Unlimited,
}

impl Default for Speed {
    fn default() -> Self {
        Self::Steady(30.0)
    }
}

impl Speed {
    /// The stops of the speed slider, slowest first. Doubling is for the infinite plane.
    pub(crate) fn stops(is_infinite: bool) -> Vec<Self> {
        let slow = [0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 30.0, 60.0, 120.0, 300.0, 1e3, 3e3, 1e4, 3e4, 1e5, 1e6]
            .map(Self::Steady);
        let vast = [Self::Steady(1e7), Self::Steady(1e9), Self::Steady(1e12), Self::Doubling(1.0), Self::Doubling(4.0)];
        slow.into_iter().chain(vast.into_iter().filter(|_| is_infinite)).chain([Self::Unlimited]).collect()
    }

    /// The stop that stands for this speed.
    pub(crate) fn position(self, stops: &[Self]) -> usize {
        let rank = |speed| match speed {
            Self::Steady(rate) => (0, rate),
            Self::Doubling(rate) => (1, rate),
            Self::Unlimited => (2, 0.0),
        };
        stops.iter().position(|&stop| rank(stop) >= rank(self)).unwrap_or(0)
    }

    pub(crate) fn nudged(self, by: isize, is_infinite: bool) -> Self {
        let stops = Self::stops(is_infinite);
        stops[self.position(&stops).saturating_add_signed(by).min(stops.len() - 1)]
    }

    pub(crate) fn in_words(self) -> String {
        match self {
            Self::Steady(rate) => format!("{} a second", text::in_words(rate)),
            Self::Doubling(1.0) => "doubles each second".into(),
            Self::Doubling(rate) => format!("doubles {rate} times a second"),
            Self::Unlimited => "unlimited".into(),
        }
    }
}

pub(crate) const FRAME: Duration = Duration::from_micros(16_667);

pub(crate) struct Pacer {
    last: Instant,
    owed: f64,
    /// Generations run since the start, for doubling.
    total: f64,
    sample: (Instant, f64),
    /// Generations a second, lately.
    pub reached: Option<f64>,
}

impl Pacer {
    /// One generation is due at once.
    pub(crate) fn start(now: Instant) -> Self {
        Self { last: now, owed: 1.0, total: 0.0, sample: (now, -1.0), reached: None }
    }

    fn rate(&self, speed: Speed) -> f64 {
        match speed {
            Speed::Steady(rate) => rate,
            Speed::Doubling(rate) => (self.total * rate * std::f64::consts::LN_2).clamp(60.0, 1e280),
            Speed::Unlimited => (self.total * 60.0).clamp(1e9, 1e280),
        }
    }

    pub(crate) fn due(&mut self, speed: Speed, now: Instant) -> BigInt {
        let rate = self.rate(speed);
        // Falling behind is not made up for later.
        self.owed = (self.owed + rate * now.duration_since(self.last).as_secs_f64()).min(rate / 8.0 + 1.0);
        self.last = now;
        // Steps of one length let settled regions sleep, and HashLife reuse its results.
        let unit = (rate * FRAME.as_secs_f64()).max(1.0).log2().floor().exp2();
        let owed = if speed == Speed::Unlimited { unit } else { (self.owed / unit).floor() * unit };
        BigInt::from_f64(owed).unwrap_or_default()
    }

    pub(crate) fn record(&mut self, generations: f64, now: Instant) {
        self.owed = (self.owed - generations).max(0.0);
        self.total += generations;
        self.sample.1 += generations;
        let seconds = now.duration_since(self.sample.0).as_secs_f64();
        if seconds >= 0.5 && generations > 0.0 {
            (self.reached, self.sample) = (Some(self.sample.1 / seconds), (now, 0.0));
        }
    }

    /// When to look again: not before the next frame, nor before a generation is due.
    pub(crate) fn next_due(&self, speed: Speed) -> Instant {
        let wait = Duration::try_from_secs_f64((1.0 - self.owed) / self.rate(speed)).unwrap_or_default();
        self.last + if speed == Speed::Unlimited { Duration::ZERO } else { wait.max(FRAME) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use num_traits::ToPrimitive;

    fn total_after(speed: Speed, seconds: u64) -> f64 {
        let start = Instant::now();
        let (mut pacer, mut now) = (Pacer::start(start), start);
        while now < start + Duration::from_secs(seconds) {
            let due = pacer.due(speed, now).to_f64().unwrap();
            pacer.record(due, now);
            now = pacer.next_due(speed);
        }
        pacer.total
    }

    #[test]
    fn steady_speeds_are_kept() {
        for rate in [0.5, 30.0, 1000.0, 1e9] {
            let total = total_after(Speed::Steady(rate), 100);
            assert!((total / (100.0 * rate) - 1.0).abs() < 0.03, "{rate}: {total}");
        }
    }

    #[test]
    fn doubling_doubles() {
        let growth = total_after(Speed::Doubling(1.0), 20) / total_after(Speed::Doubling(1.0), 10);
        assert!((900.0..1100.0).contains(&growth), "{growth}");
    }
}
