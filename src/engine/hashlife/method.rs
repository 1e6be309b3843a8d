//! Chooses between plain HashLife and StreamLife, from measurements alone.
//!
//! While plain HashLife runs, it takes a [`Sample`] of its work now and then. If most samples are streams of spaceships
//! that pass each other, and enough work is left, StreamLife gets a trial. It stays if it is the faster. At growing
//! intervals plain HashLife is then measured again briefly, because the pattern may have changed.

/// The samples are this many seconds apart at first, and later this share of the time since plain HashLife took over.
const MIN_SAMPLE_INTERVAL: f64 = 0.0005;
const SAMPLE_INTERVAL_SHARE: f64 = 0.005;
/// StreamLife takes about three times as long on everything but streams, so this many of the last 32 samples must be
/// streams.
const MIN_STREAM_SAMPLES: u32 = 24;
/// Plain HashLife copes well with streams in one direction, so this many must have spaceships that fly both ways.
const MIN_TWO_WAY_SAMPLES: u32 = 8;
/// Sorting the cells into layers takes about this long for each byte that the pattern takes in the store.
const SORTING_SECONDS_PER_BYTE: f64 = 3e-7;
/// Plain HashLife starts slowly, so it runs for this share of the time that sorting takes before it is judged.
const MIN_PLAIN_SHARE: f64 = 0.15;
/// When it is measured again, it runs for this share of the time so far, up to a pause that a viewer can bear.
const CHECK_SHARE: f64 = 0.03;
const MAX_CHECK_SECONDS: f64 = 0.25;
/// StreamLife's trial lasts for the sorting, and for this share of the time that plain HashLife would still need.
const TRIAL_SHARE: f64 = 0.2;
const MAX_TRIAL_SECONDS: f64 = 2.0;
/// After a successful trial, StreamLife runs until the total time has grown by this factor.
const CHECK_FACTOR: f64 = 8.0;

/// The contents of one square, picked at random from those that plain HashLife is computing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Sample {
    /// Only spaceships, which all fly in one direction.
    OneWay,
    /// Only spaceships, which fly in two opposite directions.
    TwoWay,
    Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Method {
    #[default]
    Plain,
    Streams,
}

/// Some work that has been done. The generations include the finished fraction of a step.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    pub generations: f64,
    pub seconds: f64,
}

impl Work {
    fn speed(self) -> f64 {
        self.generations / self.seconds
    }
}

#[derive(Default)]
pub(super) struct MethodChooser {
    method: Method,
    sorting_seconds: f64,
    total_seconds: f64,
    /// The work since the method was chosen.
    recent: Work,
    /// The generations per second that StreamLife reached when it last ran.
    stream_speed: Option<f64>,
    /// The generations per second that StreamLife must reach, during its trial.
    speed_to_beat: Option<f64>,
    /// The last 32 samples, with a bit set for each that was streams, and for each that flew both ways.
    stream_samples: u32,
    two_way_samples: u32,
    /// The values of `total_seconds` from which another sample is wanted, and at which StreamLife is judged.
    next_sample: f64,
    next_check: f64,
}

impl MethodChooser {
    pub(super) fn new(pattern_bytes: u64) -> Self {
        Self { sorting_seconds: pattern_bytes as f64 * SORTING_SECONDS_PER_BYTE, ..Self::default() }
    }

    /// Returns a chooser that keeps to one method, however long it takes.
    #[cfg(test)]
    pub(super) fn always(method: Method) -> Self {
        Self { method, next_sample: f64::INFINITY, next_check: f64::INFINITY, ..Self::default() }
    }

    pub(super) fn method(&self) -> Method {
        self.method
    }

    pub(super) fn wants_sample(&self) -> bool {
        self.method == Method::Plain && self.total_seconds >= self.next_sample
    }

    pub(super) fn add_work(&mut self, work: Work) {
        self.total_seconds += work.seconds;
        self.recent.generations += work.generations;
        self.recent.seconds += work.seconds;
        if self.method == Method::Plain || self.total_seconds <= self.next_check {
            return;
        }
        if self.speed_to_beat.take().is_some_and(|speed| self.recent.speed() > speed) {
            self.next_check = CHECK_FACTOR * self.total_seconds;
        } else {
            self.stream_speed = Some(self.recent.speed());
            self.change_to(Method::Plain);
        }
    }

    /// `generations_left` is infinite while the user is watching.
    pub(super) fn add_sample(&mut self, sample: Sample, generations_left: f64) {
        self.stream_samples = self.stream_samples << 1 | u32::from(sample != Sample::Other);
        self.two_way_samples = self.two_way_samples << 1 | u32::from(sample == Sample::TwoWay);
        self.next_sample = self.total_seconds + MIN_SAMPLE_INTERVAL.max(SAMPLE_INTERVAL_SHARE * self.recent.seconds);
        let check_seconds = MAX_CHECK_SECONDS.min(CHECK_SHARE * self.total_seconds);
        let is_measured = self.recent.seconds > check_seconds.max(MIN_PLAIN_SHARE * self.sorting_seconds);
        let seconds_left = generations_left / self.recent.speed();
        let may_be_slower = self.stream_speed.is_none_or(|stream_speed| self.recent.speed() < stream_speed);
        let has_streams = self.stream_samples.count_ones() >= MIN_STREAM_SAMPLES
            && self.two_way_samples.count_ones() >= MIN_TWO_WAY_SAMPLES;
        if has_streams && is_measured && seconds_left > self.sorting_seconds && may_be_slower {
            let trial_seconds = self.sorting_seconds + MAX_TRIAL_SECONDS.min(TRIAL_SHARE * seconds_left);
            self.next_check = self.total_seconds + trial_seconds;
            self.speed_to_beat = Some(self.recent.speed());
            self.change_to(Method::Streams);
        }
    }

    /// Keeps to plain HashLife from now on.
    pub(super) fn give_up_streams(&mut self) {
        self.change_to(Method::Plain);
        self.next_sample = f64::INFINITY;
    }

    fn change_to(&mut self, method: Method) {
        self.method = method;
        self.recent = Work::default();
        self.stream_samples = 0;
        self.two_way_samples = 0;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Script {
        plain_speed: f64,
        stream_speed: f64,
        /// Of every ten samples, this many are streams of this kind.
        stream_samples: u32,
        kind: Sample,
        generations: f64,
    }

    const DEMONOID: Script =
        Script { plain_speed: 1e4, stream_speed: 1e5, stream_samples: 9, kind: Sample::TwoWay, generations: 1e7 };

    /// Returns the share of the time for which StreamLife ran.
    fn stream_share(script: Script) -> f64 {
        let mut chooser = MethodChooser::new(1 << 20);
        let mut left = script.generations;
        let mut samples = 0;
        let mut stream_seconds = 0.0;
        while left > 0.0 {
            let seconds = 0.001;
            let uses_streams = chooser.method() == Method::Streams;
            let generations = seconds * if uses_streams { script.stream_speed } else { script.plain_speed };
            stream_seconds += if uses_streams { seconds } else { 0.0 };
            left -= generations;
            chooser.add_work(Work { generations, seconds });
            if chooser.wants_sample() {
                samples += 1;
                chooser
                    .add_sample(if samples % 10 < script.stream_samples { script.kind } else { Sample::Other }, left);
            }
        }
        stream_seconds / chooser.total_seconds
    }

    #[test]
    fn streamlife_runs_nearly_all_of_a_long_job_that_is_mostly_streams() {
        assert!(stream_share(DEMONOID) > 0.98);
    }

    #[test]
    fn streamlife_is_not_tried_for_few_streams_for_one_way_streams_or_for_a_short_job() {
        assert_eq!(stream_share(Script { kind: Sample::OneWay, generations: 1e6, ..DEMONOID }), 0.0);
        assert_eq!(stream_share(Script { stream_samples: 5, generations: 1e6, ..DEMONOID }), 0.0);
        assert_eq!(stream_share(Script { generations: 3000.0, ..DEMONOID }), 0.0);
    }

    #[test]
    fn plain_hashlife_takes_over_again_if_it_is_faster() {
        let share = stream_share(Script { stream_speed: 3e3, generations: 1e6, ..DEMONOID });
        assert!(share > 0.0 && share < 0.05, "{share}");
        let share_of_short_job = stream_share(Script { stream_speed: 3e3, generations: 3e4, ..DEMONOID });
        assert!(share_of_short_job < 0.3, "{share_of_short_job}");
    }
}
