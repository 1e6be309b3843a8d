//! How much memory there is, and how much of the limit is spoken for.

use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, LazyLock};

/// Half of the machine's memory, or of what the process's control group allows where that is less.
pub(crate) fn default_limit() -> u64 {
    static LIMIT: LazyLock<u64> = LazyLock::new(|| {
        let total = sysinfo::System::new().ok().map(|mut system| {
            system.refresh_memory();
            system.total_memory()
        });
        let groups = std::fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        let allowed = group_limit(&groups, Path::new("/sys/fs/cgroup")).unwrap_or(u64::MAX);
        // Some systems do not say.
        total.filter(|&total| total > 0).unwrap_or(4 << 30).min(allowed) / 2
    });
    *LIMIT
}

/// The tightest limit of a process's control groups and of those above them, in either version.
fn group_limit(groups: &str, root: &Path) -> Option<u64> {
    let mut files = Vec::new();
    for line in groups.lines() {
        let [_, controllers, group] = line.splitn(3, ':').collect::<Vec<_>>()[..] else { continue };
        let (folder, names): (_, &[&str]) = match controllers {
            "" => (root.to_owned(), &["memory.max", "memory.high"]),
            _ if controllers.split(',').any(|name| name == "memory") => {
                (root.join("memory"), &["memory.limit_in_bytes"])
            }
            _ => continue,
        };
        for above in Path::new(group.trim_start_matches('/')).ancestors() {
            files.extend(names.iter().map(|name| folder.join(above).join(name)));
        }
    }
    files.iter().filter_map(|file| std::fs::read_to_string(file).ok()?.trim().parse().ok()).min()
}

/// What the worlds, histories and jobs that share one limit hold between them.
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

/// A part of a budget, until it is dropped.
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
        self.budget.0.fetch_add(bytes.wrapping_sub(before), Relaxed);
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.set(0);
    }
}

#[cfg(test)]
#[test]
fn the_limit_is_that_of_the_own_group_or_one_above_it() {
    let root = tempfile::tempdir().unwrap();
    let limits = [
        ("user/memory.max", "5000\n"),
        ("user/app/memory.max", "max\n"),
        ("user/tight/memory.high", "300\n"),
        ("memory/old/memory.limit_in_bytes", "70\n"),
    ];
    for (file, limit) in limits {
        crate::files::create_parent(&root.path().join(file)).unwrap();
        std::fs::write(root.path().join(file), limit).unwrap();
    }
    let groups = ["0::/user/app", "0::/user/tight", "3:cpu:/user\n4:memory:/old/job", "0::/", "nonsense"];
    assert_eq!(groups.map(|groups| group_limit(groups, root.path())), [Some(5000), Some(300), Some(70), None, None]);
}
