//! Works out how many generations are due at a [`Speed`], and measures the speed that is really reached.
//!
//! A [`Pacer`] is created when a run starts. The caller asks it what is due, runs that, and records what was done.

use crate::text;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, ToPrimitive};
use std::time::{Duration, Instant};

const SLOW_STOPS: [f64; 17] =
    [0.2, 0.5, 1.0, 2.0, 5.0, 10.0, 20.0, 30.0, 60.0, 120.0, 300.0, 1e3, 3e3, 1e4, 3e4, 1e5, 1e6];
/// These faster stops are offered only on the infinite plane.
const VAST_STOPS: [f64; 5] = [1e7, 1e8, 1e9, 1e10, 1e12];
/// Limits on the time for which generations can be owed.
const MIN_OWED_SECONDS: f64 = 0.125;
const MAX_OWED_SECONDS: f64 = 1.0;
const SLOWEST: f64 = 0.01;
const FASTEST: f64 = 1e280;
/// The first rates of a doubling run and of an unlimited run, in generations a second.
const FIRST_DOUBLING: f64 = 60.0;
const FIRST_UNLIMITED: f64 = 2e12;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Speed {
    /// This many generations a second.
    Steady(f64),
    /// Each frame shows the next multiple of this many generations.
    PerFrame(u64),
    /// The generation count doubles this many times a second.
    Doubling(f64),
    Unlimited,
}

impl Default for Speed {
    fn default() -> Self {
        Self::Steady(30.0)
    }
}

impl std::str::FromStr for Speed {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        if typed.eq_ignore_ascii_case("unlimited") {
            return Ok(Self::Unlimited);
        }
        if let Some(count) = typed.strip_suffix("/frame") {
            return Self::per_frame(count);
        }
        let whole = || text::parse_count(typed).ok()?.to_f64();
        match typed.parse().ok().or_else(whole) {
            Some(rate) if (SLOWEST..=FASTEST).contains(&rate) => Ok(Self::Steady(rate)),
            Some(_) => Err(format!("a speed is from {SLOWEST} to {FASTEST:e} generations a second")),
            None => Err("expected a speed such as 60, 1e7, 35328/frame or unlimited".into()),
        }
    }
}

impl Speed {
    pub(crate) fn per_frame(typed: &str) -> Result<Self, String> {
        let count = text::parse_positive(typed)?.try_into();
        count.map(Self::PerFrame).map_err(|_| "a frame takes less than 2^64 generations".into())
    }

    /// Returns a text that parses as this speed. A doubling speed has none, and gives the rate that it starts with.
    pub(crate) fn spelling(self) -> String {
        match self {
            Self::Steady(rate) => rate.to_string(),
            Self::PerFrame(count) => format!("{count}/frame"),
            Self::Doubling(_) => FIRST_DOUBLING.to_string(),
            Self::Unlimited => "unlimited".into(),
        }
    }

    /// Returns the stops of the speed slider, slowest first.
    pub(crate) fn stops(is_infinite: bool) -> Vec<Self> {
        let rates = SLOW_STOPS.into_iter().chain(VAST_STOPS.into_iter().filter(|_| is_infinite));
        rates.map(Self::Steady).chain([Self::Unlimited]).collect()
    }

    /// Returns the generations a second, unless the speed has no fixed rate.
    pub(crate) fn pace(self) -> Option<f64> {
        match self {
            Self::Steady(rate) => Some(rate),
            Self::PerFrame(count) => Some(count as f64 / FRAME.as_secs_f64()),
            Self::Doubling(_) | Self::Unlimited => None,
        }
    }

    /// Replaces a doubling speed with the steady speed that it has `reached`.
    pub(crate) fn at_present(self, reached: Option<f64>) -> Self {
        if let Self::Doubling(_) = self { Self::Steady(reached.unwrap_or(FIRST_DOUBLING)) } else { self }
    }

    fn rank(self) -> f64 {
        self.pace().unwrap_or(f64::INFINITY)
    }

    /// Returns the index of the first stop that is at least this fast.
    pub(crate) fn position(self, stops: &[Self]) -> usize {
        stops.iter().position(|stop| stop.rank() >= self.rank()).unwrap_or(0)
    }

    /// Returns the next faster stop if `by` is positive, and otherwise the next slower one.
    pub(crate) fn nudged(self, by: isize, is_infinite: bool) -> Self {
        let mut stops = Self::stops(is_infinite).into_iter();
        match by > 0 {
            true => stops.find(|stop| stop.rank() > self.rank()),
            false => stops.rfind(|stop| stop.rank() < self.rank()),
        }
        .unwrap_or(self)
    }

    pub(crate) fn in_words(self) -> String {
        match self {
            Self::Steady(rate) if (1e3..1e6).contains(&rate) => format!("{} gen/s", text::grouped(rate.round())),
            Self::Steady(rate) => format!("{} gen/s", text::in_words(rate)),
            Self::PerFrame(count) => format!("{} gen/frame", text::grouped(count)),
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
    /// The generations that remain in the present frame, at a speed of a set number for each frame.
    frame_rest: f64,
    /// The generations that have been run since the start.
    total: f64,
    sample: (Instant, f64),
    /// The generations a second that were measured over the last half second or more.
    pub reached: Option<f64>,
}

impl Pacer {
    /// Starts a run. One generation is due at once.
    pub(crate) fn start(now: Instant) -> Self {
        Self { last: now, owed: 1.0, frame_rest: 0.0, total: 0.0, sample: (now, -1.0), reached: None }
    }

    /// Forgets what was owed and measured at the last speed.
    pub(crate) fn change_speed(&mut self, now: Instant) {
        *self = Self { owed: 0.0, sample: (now, 0.0), ..Self::start(now) };
    }

    fn rate(&self, speed: Speed) -> f64 {
        match speed {
            Speed::Doubling(rate) => (self.total * rate * std::f64::consts::LN_2).clamp(FIRST_DOUBLING, FASTEST),
            _ => speed.pace().unwrap_or((self.total * 60.0).clamp(FIRST_UNLIMITED, FASTEST)),
        }
    }

    /// Returns whether the world is on its way to the generation that the next frame is to show.
    pub(crate) fn is_between_frames(&self) -> bool {
        self.frame_rest > 0.0
    }

    /// Returns the generations to run now. `generation` is the world's, negated if the world runs backwards.
    pub(crate) fn due(&mut self, speed: Speed, now: Instant, generation: &BigInt) -> BigInt {
        if let Speed::PerFrame(count) = speed {
            if self.next_due(speed) > now {
                return BigInt::ZERO;
            }
            let rest = count - generation.mod_floor(&count.into());
            self.last = if self.is_between_frames() { self.last } else { now };
            self.frame_rest = rest.to_f64().unwrap_or(0.0);
            return rest;
        }
        self.frame_rest = 0.0;
        let rate = self.rate(speed);
        // A world that falls behind does not catch up later. But if one step takes long, the next may cover as much
        // time.
        let seconds = now.duration_since(self.last).as_secs_f64();
        let most_owed = rate * (2.0 * seconds).clamp(MIN_OWED_SECONDS, MAX_OWED_SECONDS) + 1.0;
        self.owed = (self.owed + rate * seconds).min(most_owed);
        self.last = now;
        // Steps of equal length let the CPU engine skip settled regions, and let HashLife reuse its results.
        let unit = (rate * FRAME.as_secs_f64()).max(1.0).log2().floor().exp2();
        let owed = if speed == Speed::Unlimited { unit } else { (self.owed / unit).floor() * unit };
        BigInt::from_f64(owed).unwrap_or_default()
    }

    pub(crate) fn record(&mut self, generations: f64, now: Instant) {
        self.owed = (self.owed - generations).max(0.0);
        self.frame_rest = (self.frame_rest - generations).max(0.0);
        self.total += generations;
        self.sample.1 += generations;
        let seconds = now.duration_since(self.sample.0).as_secs_f64();
        if seconds >= 0.5 && generations > 0.0 {
            self.reached = Some(self.sample.1 / seconds);
            self.sample = (now, 0.0);
        }
    }

    /// Returns when to ask again, which is neither before the next frame nor before a generation is due.
    pub(crate) fn next_due(&self, speed: Speed) -> Instant {
        let wait = Duration::try_from_secs_f64((1.0 - self.owed) / self.rate(speed)).unwrap_or_default();
        self.last + if speed == Speed::Unlimited || self.is_between_frames() { Duration::ZERO } else { wait.max(FRAME) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn total_after(speed: Speed, seconds: u64) -> f64 {
        let start = Instant::now();
        let mut pacer = Pacer::start(start);
        let mut now = start;
        while now < start + Duration::from_secs(seconds) {
            let due = pacer.due(speed, now, &BigInt::ZERO).to_f64().unwrap();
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
    fn each_stop_of_the_slider_is_faster_from_its_first_second() {
        let totals: Vec<f64> =
            Speed::stops(true).split_last().unwrap().1.iter().map(|&stop| total_after(stop, 10)).collect();
        assert!(totals.is_sorted_by(|slower, faster| slower < faster), "{totals:?}");
        let pacer = Pacer::start(Instant::now());
        assert!(pacer.rate(Speed::Unlimited) > VAST_STOPS[VAST_STOPS.len() - 1]);
        assert_eq!([1, -1].map(|by| Speed::Steady(45.0).nudged(by, true)), [60.0, 30.0].map(Speed::Steady));
    }

    #[test]
    fn frames_of_a_set_length_end_at_its_multiples() {
        let start = Instant::now();
        let speed = Speed::PerFrame(35_328);
        let mut pacer = Pacer::start(start);
        assert_eq!(pacer.due(speed, start + FRAME, &328.into()), 35_000.into());
        pacer.record(5000.0, start + FRAME);
        assert!(pacer.is_between_frames());
        assert_eq!(pacer.due(speed, start + FRAME, &5328.into()), 30_000.into());
        pacer.record(30_000.0, start + FRAME);
        assert_eq!(pacer.due(speed, start + FRAME, &35_328.into()), BigInt::ZERO);
        assert_eq!(pacer.due(speed, start + 2 * FRAME, &35_328.into()), 35_328.into());
    }

    #[test]
    fn speeds_are_read_in_every_form() {
        let speeds = [Speed::Steady(0.5), Speed::Steady(1024.0), Speed::PerFrame(35_328), Speed::Unlimited];
        assert_eq!(["0.5", "2^10", "35,328/frame", "Unlimited"].map(|typed| typed.parse::<Speed>().unwrap()), speeds);
        for typed in ["", "0", "-1", "NaN", "inf", "1e999", "0/frame", "2^64/frame", "fast"] {
            assert!(typed.parse::<Speed>().is_err(), "{typed}");
        }
    }

    #[test]
    fn a_speed_is_kept_even_if_every_step_takes_long() {
        let start = Instant::now();
        let mut pacer = Pacer::start(start);
        for step in 0..100 {
            let now = start + step * Duration::from_millis(300);
            let due = pacer.due(Speed::Steady(30.0), now, &BigInt::ZERO).to_f64().unwrap();
            pacer.record(due, now);
        }
        assert!((880.0..900.0).contains(&pacer.total), "{}", pacer.total);
    }

    #[test]
    fn doubling_doubles() {
        let growth = total_after(Speed::Doubling(1.0), 20) / total_after(Speed::Doubling(1.0), 10);
        assert!((900.0..1100.0).contains(&growth), "{growth}");
    }
}
