//! The default memory limit, and the bookkeeping of how much of a limit is in use.
//!
//! A [`Budget`] counts the bytes in use. Each engine, history and job holds a [`Claim`], which adds to that count until
//! it is dropped.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

/// The memory that a machine is assumed to have if its system does not report any.
const ASSUMED_MEMORY: u64 = 4 << 30;

/// Returns half of the machine's memory, or half of what the process's control group allows if that is less.
pub(crate) fn default_limit() -> u64 {
    static LIMIT: LazyLock<u64> = LazyLock::new(|| usable_memory().unwrap_or(ASSUMED_MEMORY) / 2);
    *LIMIT
}

fn usable_memory() -> Option<u64> {
    let mut system = System::new().ok()?;
    system.refresh_memory();
    let bytes = control_group_limit(&mut system).unwrap_or(system.total_memory());
    (bytes > 0).then_some(bytes)
}

/// Returns the limit of this process's control group, which sysinfo caps at the machine's memory.
fn control_group_limit(system: &mut System) -> Option<u64> {
    // Only Linux has control groups, and other systems list every process in order to find one.
    if !cfg!(target_os = "linux") {
        return None;
    }
    // `System::cgroup_limits` reads only the root group, and would miss the limit of a systemd unit or a cluster job.
    let pid = sysinfo::get_current_pid().ok()?;
    let no_details = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), false, no_details);
    Some(system.process(pid)?.cgroup_limits()?.total_memory)
}

/// Counts the bytes in use by all the worlds, histories and jobs that share one memory limit.
#[derive(Clone, Debug, Default)]
pub(crate) struct Budget(Arc<AtomicU64>);

impl Budget {
    pub(crate) fn used(&self) -> u64 {
        self.0.load(Relaxed)
    }

    pub(crate) fn empty_claim(&self) -> Claim {
        Claim { budget: self.clone(), bytes: 0 }
    }
}

/// A number of bytes that count towards a budget until the claim is dropped.
#[derive(Debug, Default)]
pub(crate) struct Claim {
    budget: Budget,
    bytes: u64,
}

impl Claim {
    pub(crate) fn bytes(&self) -> u64 {
        self.bytes
    }

    pub(crate) fn set(&mut self, bytes: u64) {
        let before = std::mem::replace(&mut self.bytes, bytes);
        // When the claim shrinks, the wrapped difference subtracts from the total.
        self.budget.0.fetch_add(bytes.wrapping_sub(before), Relaxed);
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.set(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_default_limit_is_at_most_half_of_the_machines_memory() {
        let mut system = System::new().unwrap();
        system.refresh_memory();
        assert!((1..=system.total_memory() / 2).contains(&default_limit()));
    }

    #[test]
    fn a_budget_counts_its_claims_until_they_are_dropped() {
        let budget = Budget::default();
        let mut first = budget.empty_claim();
        let mut second = budget.empty_claim();
        first.set(500);
        second.set(30);
        first.set(100);
        assert_eq!(budget.used(), 130);
        drop(first);
        assert_eq!(budget.used(), 30);
    }
}
