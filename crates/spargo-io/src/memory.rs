//! How much memory this process may use, so that a job too large is refused instead of killed.

use std::sync::LazyLock;

use bytemuck::Pod;
use spargo::internal::zeroed;

use crate::{Error, ErrorKind, Result};

static CEILING: LazyLock<Option<(u64, &str)>> = LazyLock::new(ceiling);

/// Checks that the process could hold `bytes`, which `what` needs.
pub fn check(bytes: f64, what: impl FnOnce() -> String) -> Result<()> {
    if CEILING.is_some_and(|(most, _)| bytes > most as f64) {
        let cause = format!("{} would take {:.1} GB, past {}", what(), bytes / 1e9, limit());
        return Err(Error::new(ErrorKind::OutOfMemory, cause));
    }
    Ok(())
}

/// Makes room for `more` items.
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    // Near the limit there is no room to double, but may be room for the job.
    let grown =
        items.try_reserve(more).or_else(|_| items.try_reserve_exact(more + items.len() / 8));
    grown.map_err(|_| exhausted(more.saturating_mul(size_of::<T>())))
}

/// An empty array, in huge pages if it is large.
pub fn with_capacity<T: Pod>(capacity: usize) -> Result<Vec<T>> {
    let mut items = zeroed(capacity)?;
    items.clear();
    Ok(items)
}

/// The error for an allocation that failed.
pub fn exhausted(bytes: usize) -> Error {
    let cause = format!("out of memory: no room for {bytes} more bytes within {}", limit());
    Error::new(ErrorKind::OutOfMemory, cause)
}

fn limit() -> String {
    CEILING.map_or("the machine's limit".into(), |(most, origin)| {
        format!("the memory limit of {:.1} GB ({origin})", most as f64 / 1e9)
    })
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
