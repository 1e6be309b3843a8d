//! What tells one tab from another.

/// It stays the same wherever the tab is moved, and is never given to another.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TabId(u64);

impl TabId {
    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}
