//! How much memory this process may use, so that a job too large is refused instead of killed.

use bytemuck::Pod;
use spargo::internal::{CEILING, zeroed};

use crate::{Error, ErrorKind, Result};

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
