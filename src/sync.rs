//! Locking.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// A poisoned lock in this crate guards nothing that a panic could have left half done.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
