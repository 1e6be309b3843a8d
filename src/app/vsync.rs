//! Some drivers block inside a present until the display's next refresh. This finds that out, and
//! says how long to sleep so that the present comes just before the refresh instead.

use std::time::{Duration, Instant};

/// A present that takes longer than this has waited for something.
const BLOCKED: Duration = Duration::from_millis(4);
/// A present that is quicker than this has not waited.
const PROMPT: Duration = Duration::from_micros(200);
/// The present begins at least this long before the refresh, because sleeping is no more exact than that.
const LEAST_MARGIN: Duration = Duration::from_micros(1500);
const USUAL_MILLIHERTZ: u32 = 60_000;

#[derive(Default)]
pub(super) struct Vsync {
    /// When the last present returned. This is `None` unless presents are seen to block.
    last_refresh: Option<Instant>,
    period: Option<Duration>,
    /// How much earlier than `LEAST_MARGIN` the present must begin to catch the refresh.
    extra_margin: Duration,
}

impl Vsync {
    pub(super) fn delay(&mut self, now: Instant, millihertz: impl FnOnce() -> Option<u32>) -> Duration {
        let Some(last_refresh) = self.last_refresh else { return Duration::ZERO };
        let period = *self.period.get_or_insert_with(|| {
            Duration::from_secs(1000) / millihertz().filter(|&rate| rate >= 20_000).unwrap_or(USUAL_MILLIHERTZ)
        });
        let into_period = now.duration_since(last_refresh).as_secs_f64() % period.as_secs_f64();
        let left = period.saturating_sub(Duration::from_secs_f64(into_period));
        let margin = (LEAST_MARGIN + self.extra_margin).min(period / 2);
        // If it is too late for this refresh, the present would block until the next one, so the sleep lasts until
        // then.
        if left < margin { left + period - margin } else { left - margin }
    }

    pub(super) fn note_present(&mut self, start: Instant, end: Instant) {
        let took = end - start;
        let was_blocking = self.last_refresh.is_some();
        if was_blocking && took > LEAST_MARGIN + self.extra_margin + BLOCKED {
            // The present missed its refresh. The period is read again, in case the window has moved to another
            // display.
            self.extra_margin = (self.extra_margin + LEAST_MARGIN / 2).min(BLOCKED);
            self.period = None;
        } else {
            self.extra_margin = self.extra_margin.mul_f64(0.99);
        }
        let blocks = took > BLOCKED || was_blocking && took > PROMPT.max((LEAST_MARGIN + self.extra_margin) / 2);
        self.last_refresh = blocks.then_some(end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns the shares of the time that are spent in presents and asleep, with frames that take 3 ms to draw.
    fn shares(present: impl Fn(Duration) -> Duration) -> (f64, f64) {
        let origin = Instant::now();
        let mut vsync = Vsync::default();
        let mut now = Duration::ZERO;
        let mut presenting = Duration::ZERO;
        let mut asleep = Duration::ZERO;
        for _ in 0..1000 {
            now += Duration::from_millis(3);
            let delay = vsync.delay(origin + now, || Some(60_000));
            let end = present(now + delay);
            vsync.note_present(origin + now + delay, origin + end);
            presenting += end - now - delay;
            asleep += delay;
            now = end;
        }
        (presenting.div_duration_f64(now), asleep.div_duration_f64(now))
    }

    #[test]
    fn a_blocking_present_holds_the_queue_only_briefly() {
        for (copying, most) in [(0.0, 0.11), (0.002, 0.2)] {
            let next_refresh = |start: Duration| ((start.as_secs_f64() + copying) * 60.0 + 1e-6).ceil() / 60.0;
            let (presenting, _) = shares(|start| Duration::from_secs_f64(next_refresh(start)));
            assert!(presenting < most, "{presenting}");
        }
    }

    #[test]
    fn a_prompt_present_is_not_delayed() {
        let hiccup = |start: Duration| if start.as_millis() < 5 { 9000 } else { 100 };
        assert!(shares(|start| start + Duration::from_micros(hiccup(start))).1 < 0.01);
    }
}
