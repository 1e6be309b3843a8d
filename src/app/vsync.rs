//! To *present* is to hand a finished picture to the display. Some drivers block in that call until the display's next
//! refresh, while the window holds a lock that the `gpu` engine needs. [`Vsync`] detects this, and says how long to
//! sleep first, so that the call begins just before the refresh.

use std::time::{Duration, Instant};

/// A present that takes longer than this has waited for something.
const CERTAIN_WAITING_TIME: Duration = Duration::from_millis(4);
/// A present that is quicker than this has not waited.
const MIN_WAITING_TIME: Duration = Duration::from_micros(200);
/// The present begins at least this long before the refresh, because sleeping is no more exact than that.
const LEAST_MARGIN: Duration = Duration::from_micros(1500);
const USUAL_MILLIHERTZ: u32 = 60_000;

#[derive(Default)]
pub(super) struct Vsync {
    /// When the last present returned. This is `None` unless presents are seen to block.
    last_refresh: Option<Instant>,
    period: Option<Duration>,
    /// This is added to `LEAST_MARGIN`. It grows when a present misses its refresh, and otherwise shrinks slowly.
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
        // If it is too late for this refresh, the sleep ends one margin before the next refresh.
        if left < margin { left + period - margin } else { left - margin }
    }

    pub(super) fn note_present(&mut self, start: Instant, end: Instant) {
        let took = end - start;
        let was_blocking = self.last_refresh.is_some();
        if was_blocking && took > LEAST_MARGIN + self.extra_margin + CERTAIN_WAITING_TIME {
            // The present missed its refresh. The period is read again, in case the window has moved to another
            // display.
            self.extra_margin = (self.extra_margin + LEAST_MARGIN / 2).min(CERTAIN_WAITING_TIME);
            self.period = None;
        } else {
            self.extra_margin = self.extra_margin.mul_f64(0.99);
        }
        // After the sleep, a driver that blocks waits only for about the margin, so a shorter wait is enough evidence.
        let is_blocking = took > CERTAIN_WAITING_TIME
            || was_blocking && took > MIN_WAITING_TIME.max((LEAST_MARGIN + self.extra_margin) / 2);
        self.last_refresh = is_blocking.then_some(end);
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
        for (driver_seconds, max_share) in [(0.0, 0.11), (0.002, 0.2)] {
            let next_refresh = |start: Duration| ((start.as_secs_f64() + driver_seconds) * 60.0 + 1e-6).ceil() / 60.0;
            let (presenting, _) = shares(|start| Duration::from_secs_f64(next_refresh(start)));
            assert!(presenting < max_share, "{presenting}");
        }
    }

    #[test]
    fn a_prompt_present_is_not_delayed() {
        let present_micros = |start: Duration| if start.as_millis() < 5 { 9000 } else { 100 };
        assert!(shares(|start| start + Duration::from_micros(present_micros(start))).1 < 0.01);
    }
}
