//! How much memory this process may use, so that a job too large is refused instead of killed.

use std::sync::LazyLock;

use crate::{Error, ErrorKind, Result};

/// Checks that the process could hold `bytes`, which `what` needs.
pub fn check(bytes: f64, what: impl FnOnce() -> String) -> Result<()> {
    static CEILING: LazyLock<Option<(u64, &str)>> = LazyLock::new(ceiling);
    match *CEILING {
        Some((most, origin)) if bytes > most as f64 => {
            let (needed, most) = (bytes / 1e9, most as f64 / 1e9);
            let cause = format!(
                "{} would take {needed:.1} GB, past the memory limit of {most:.1} GB ({origin})",
                what()
            );
            Err(Error::new(ErrorKind::OutOfMemory, cause))
        }
        _ => Ok(()),
    }
}

/// The lowest bound on memory, and what sets it. Linux grants allocations that it cannot back.
#[cfg(target_os = "linux")]
fn ceiling() -> Option<(u64, &'static str)> {
    use rustix::process::{Resource, getrlimit};

    let system = rustix::system::sysinfo();
    let machine = (system.totalram + system.totalswap) as f64 * f64::from(system.mem_unit);
    let group = std::fs::read_to_string("/sys/fs/cgroup/memory.max").ok();
    let bounds = [
        (Some(machine as u64), "all that this machine has"),
        (group.and_then(|text| text.trim().parse().ok()), "set by the container"),
        (getrlimit(Resource::As).current, "set by ulimit -v"),
    ];
    bounds.into_iter().filter_map(|(bytes, origin)| Some((bytes?, origin))).min()
}

#[cfg(not(target_os = "linux"))]
fn ceiling() -> Option<(u64, &'static str)> {
    None
}
