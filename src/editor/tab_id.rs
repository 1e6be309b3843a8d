//! The identity of a tab.

/// A tab keeps its identity when it is moved, and no other tab ever gets the same one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct TabId(u64);

impl TabId {
    pub(super) fn next(self) -> Self {
        Self(self.0 + 1)
    }
}
