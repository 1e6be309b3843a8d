//! How much memory there is.

use std::sync::LazyLock;

/// Half of the machine's memory, or of the container's where that is less.
pub(crate) fn default_limit() -> u64 {
    static LIMIT: LazyLock<u64> = LazyLock::new(|| {
        let total = sysinfo::System::new().ok().map(|mut system| {
            system.refresh_memory();
            system.total_memory().min(system.cgroup_limits().map_or(u64::MAX, |limits| limits.total_memory))
        });
        // Some systems do not say.
        total.filter(|&total| total > 0).unwrap_or(4 << 30) / 2
    });
    *LIMIT
}
