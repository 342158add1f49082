//! The limits that a container or service manager has put on this process.

use std::fs;
use std::path::{Path, PathBuf};

/// The control groups of a process, in version 1 or 2.
pub struct Cgroups {
    /// The text of `/proc/self/cgroup`.
    membership: String,
    mount: PathBuf,
}

impl Cgroups {
    pub fn of_process() -> Self {
        let membership = fs::read_to_string("/proc/self/cgroup").unwrap_or_default();
        Self { membership, mount: "/sys/fs/cgroup".into() }
    }

    /// The CPU quota in cores. A part of a core counts, since a thread can use it.
    pub fn cores(&self) -> Option<u64> {
        self.tightest("cpu", |folder| {
            let (quota, period) = match read(folder, "cpu.max") {
                Some(text) => text.split_once(' ').map(|(a, b)| (a.to_owned(), b.to_owned()))?,
                None => (read(folder, "cpu.cfs_quota_us")?, read(folder, "cpu.cfs_period_us")?),
            };
            // "max" and "-1" mean no limit, and fail to parse.
            let (quota, period): (u64, u64) = (quota.parse().ok()?, period.parse().ok()?);
            Some(quota.div_ceil(period.max(1)).max(1))
        })
    }

    /// The memory limit in bytes.
    pub fn memory_bytes(&self) -> Option<u64> {
        self.tightest("memory", |folder| {
            let text = read(folder, "memory.max").or_else(|| read(folder, "memory.limit_in_bytes"));
            text?.parse().ok()
        })
    }

    /// The lowest limit on our group or any above it. A container often sees its own group at the
    /// mount point while still being told the full path; going up finds that too.
    fn tightest(&self, controller: &str, limit: impl Fn(&Path) -> Option<u64>) -> Option<u64> {
        let limits = self.membership.lines().filter_map(|line| {
            let (controllers, group) = line.split_once(':')?.1.split_once(':')?;
            if !controllers.is_empty() && !controllers.split(',').any(|name| name == controller) {
                return None;
            }
            let hierarchy = self.mount.join(controllers);
            let groups = Path::new(group.trim_start_matches('/')).ancestors();
            groups.filter_map(|group| limit(&hierarchy.join(group))).min()
        });
        limits.min()
    }
}

fn read(folder: &Path, name: &str) -> Option<String> {
    Some(fs::read_to_string(folder.join(name)).ok()?.trim().to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn limits(membership: &str, files: &[(&str, &str)]) -> (Option<u64>, Option<u64>) {
        let mount = tempfile::tempdir().unwrap();
        for (name, text) in files {
            let path = mount.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, format!("{text}\n")).unwrap();
        }
        let groups = Cgroups { membership: membership.into(), mount: mount.path().into() };
        (groups.cores(), groups.memory_bytes())
    }

    #[test]
    fn version_2_takes_the_tightest_ancestor_and_rounds_up() {
        let files = [
            ("a/cpu.max", "250000 100000"),
            ("a/b/cpu.max", "max 100000"),
            ("a/memory.max", "max"),
            ("a/b/memory.max", "4096"),
        ];
        assert_eq!(limits("0::/a/b\n", &files), (Some(3), Some(4096)));
    }

    #[test]
    fn version_1_in_a_container_that_sees_only_its_own_group() {
        let files = [
            ("cpu,cpuacct/cpu.cfs_quota_us", "50000"),
            ("cpu,cpuacct/cpu.cfs_period_us", "100000"),
            ("memory/memory.limit_in_bytes", "8192"),
        ];
        let membership = "5:cpuset:/x\n4:cpu,cpuacct:/docker/1\n3:memory:/docker/1\n";
        assert_eq!(limits(membership, &files), (Some(1), Some(8192)));
    }

    #[test]
    fn no_limit() {
        let files = [("cpu/cpu.cfs_quota_us", "-1"), ("cpu/cpu.cfs_period_us", "100000")];
        assert_eq!(limits("1:cpu:/\n0::/\n", &files), (None, None));
        assert_eq!(limits("", &[]), (None, None));
    }
}
