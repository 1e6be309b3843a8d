//! The messages that are shown over the canvas.

use crate::text;
use std::time::{Duration, Instant};

const MAX_NOTICES: usize = 3;
const MAX_TEXT_LENGTH: usize = 600;
const SHOWN_FOR: Duration = Duration::from_secs(7);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NoticeKind {
    /// A notice that disappears at this time, or when the next one is shown.
    Passing { until: Instant },
    /// A notice that stays until it is dismissed.
    Failure,
    /// A notice that stays until it is dismissed or a save succeeds.
    FailedSave,
}

pub(crate) struct Notice {
    pub text: String,
    pub kind: NoticeKind,
}

impl Notice {
    fn until(&self) -> Option<Instant> {
        if let NoticeKind::Passing { until } = self.kind { Some(until) } else { None }
    }

    pub(crate) fn is_failure(&self) -> bool {
        self.until().is_none()
    }
}

#[derive(Default)]
pub(crate) struct Notices(Vec<Notice>);

impl Notices {
    pub(crate) fn all(&self) -> &[Notice] {
        &self.0
    }

    pub(crate) fn show(&mut self, text: impl ToString) {
        self.0.retain(Notice::is_failure);
        self.add(text, NoticeKind::Passing { until: Instant::now() + SHOWN_FOR });
    }

    pub(crate) fn show_error(&mut self, text: impl ToString) {
        self.add(text, NoticeKind::Failure);
    }

    pub(super) fn add(&mut self, text: impl ToString, kind: NoticeKind) {
        let text =
            text::capitalised(&text::printable(&text.to_string()).chars().take(MAX_TEXT_LENGTH).collect::<String>());
        self.0.retain(|notice| notice.text != text);
        self.0.push(Notice { text, kind });
        self.0.drain(..self.0.len().saturating_sub(MAX_NOTICES));
    }

    pub(super) fn remove(&mut self, is_unwanted: impl Fn(&Notice) -> bool) {
        self.0.retain(|notice| !is_unwanted(notice));
    }

    /// Removes the notices that have expired, and returns the time at which the next one will.
    pub(super) fn expire(&mut self, now: Instant) -> Option<Instant> {
        self.remove(|notice| notice.until().is_some_and(|until| until <= now));
        self.0.iter().filter_map(Notice::until).min()
    }
}
