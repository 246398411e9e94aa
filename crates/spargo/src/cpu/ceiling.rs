//! How much memory this process may use. Linux grants allocations that it cannot back, and kills the
//! process that then fills them.

use std::sync::LazyLock;

/// The lowest bound on memory in bytes, and what sets it.
pub static CEILING: LazyLock<Option<(u64, &str)>> = LazyLock::new(ceiling);

#[cfg(target_os = "linux")]
#[allow(unsafe_code, clippy::unnecessary_cast)]
fn ceiling() -> Option<(u64, &'static str)> {
    // SAFETY: both structs are plain integers, and each call writes only its own.
    let (machine, addresses) = unsafe {
        let (mut system, mut limit) = (std::mem::zeroed(), std::mem::zeroed());
        (
            (libc::sysinfo(&mut system) == 0).then(|| {
                (system.totalram as u64 + system.totalswap as u64) * u64::from(system.mem_unit)
            }),
            (libc::getrlimit(libc::RLIMIT_AS, &mut limit) == 0).then_some(limit.rlim_cur as u64),
        )
    };
    let group = std::fs::read_to_string("/sys/fs/cgroup/memory.max").ok();
    let bounds = [
        (machine, "all that this machine has"),
        (group.and_then(|text| text.trim().parse().ok()), "set by the container"),
        (addresses, "set by ulimit -v"),
    ];
    bounds.into_iter().filter_map(|(bytes, origin)| Some((bytes?, origin))).min()
}

#[cfg(not(target_os = "linux"))]
fn ceiling() -> Option<(u64, &'static str)> {
    None
}
