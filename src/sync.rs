//! Helpers for starting a thread and locking a mutex.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Returns a builder for a thread that may run HashLife or compile a shader, both of which recurse deeply.
pub(crate) fn thread_with_large_stack(name: &str) -> std::thread::Builder {
    std::thread::Builder::new().name(name.into()).stack_size(16 << 20)
}

/// Locks a mutex even if it is poisoned. No mutex in this crate guards data that a panic could leave inconsistent.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
