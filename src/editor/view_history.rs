//! The history of the camera's views, for going back and forward.

use crate::format::viewer::Viewpoint;
use std::time::{Duration, Instant};

const MAX_VIEWS: usize = 100;
/// Two moves count as one if the pause between them is shorter than this.
const REST: Duration = Duration::from_millis(700);

#[derive(Default)]
pub(crate) struct ViewHistory {
    behind: Vec<Viewpoint>,
    ahead: Vec<Viewpoint>,
    present: Option<Viewpoint>,
    /// The time of the last move, or `None` if the next move must count as a separate one.
    moved_at: Option<Instant>,
}

impl ViewHistory {
    pub(super) fn observe(&mut self, view: Viewpoint, now: Instant) {
        if self.present.as_ref() == Some(&view) {
            return;
        }
        let left = self.present.replace(view);
        if self.moved_at.is_none_or(|moved_at| now > moved_at + REST) && left.is_some() {
            self.behind.extend(left.clone());
            self.behind.drain(..self.behind.len().saturating_sub(MAX_VIEWS));
            self.ahead.clear();
        }
        self.moved_at = left.map(|_| now);
    }

    pub(super) fn expect_jump(&mut self) {
        self.moved_at = None;
    }

    pub(crate) fn can_go(&self, is_forward: bool) -> bool {
        !if is_forward { &self.ahead } else { &self.behind }.is_empty()
    }

    /// Returns the next or the previous view. The caller moves the camera there.
    pub(super) fn go(&mut self, is_forward: bool) -> Option<Viewpoint> {
        let (from, to) =
            if is_forward { (&mut self.ahead, &mut self.behind) } else { (&mut self.behind, &mut self.ahead) };
        from.pop().inspect(|_| to.extend(self.present.take()))
    }
}
