//! Host arrays that fail with an error instead of aborting the process.

use std::ops::Range;

use bytemuck::Pod;

use super::split;
use crate::base::{Error, Result};

/// `len` zeros. Large arrays cost nothing until they are touched, so threads share that work.
pub fn zeroed<T: Pod>(len: usize) -> Result<Vec<T>> {
    let array = bytemuck::try_zeroed_vec(len).map_err(|()| no_room::<T>(len))?;
    prefer_huge_pages(bytemuck::cast_slice(&array));
    Ok(array)
}

/// Makes room for `more` items.
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<()> {
    items.try_reserve(more).map_err(|_| no_room::<T>(more))
}

fn no_room<T>(len: usize) -> Error {
    Error::OutOfMemory { device: "cpu".into(), bytes: len.saturating_mul(size_of::<T>()) }
}

/// A copy of `items`.
pub fn copied<T: Pod>(items: &[T]) -> Result<Vec<T>> {
    let mut array = zeroed(items.len())?;
    array.copy_from_slice(items);
    Ok(array)
}

/// The parts in one array, which streams faster than many short ones since it gets huge pages.
pub fn concatenated<T: Pod + Send + Sync>(parts: &[&[T]]) -> Result<Vec<T>> {
    let mut whole = zeroed(parts.iter().map(|part| part.len()).sum())?;
    let mut rest = &mut whole[..];
    let pairs = parts.iter().map(|&from| (split::take(&mut rest, from.len()), from));
    split::map(pairs, |(to, from)| to.copy_from_slice(from));
    Ok(whole)
}

/// The first `len` items, with the rest given back.
pub fn shrunk<T>(mut items: Vec<T>, len: usize) -> Vec<T> {
    items.truncate(len);
    items.shrink_to_fit();
    items
}

const HUGE_PAGE: usize = 2 << 20;

/// Fresh memory fills several times faster in huge pages, which Linux often gives only on request.
fn prefer_huge_pages(bytes: &[u8]) {
    if bytes.len() >= 2 * HUGE_PAGE {
        let addresses = bytes.as_ptr_range();
        let pages = addresses.start.addr().next_multiple_of(HUGE_PAGE)
            ..addresses.end.addr() / HUGE_PAGE * HUGE_PAGE;
        advise(pages, Advice::HugePages);
    }
}

/// For threads that fill one array in turns, which ends at the address `end`. If two of them touch a
/// fresh huge page, both clear one. So the thread whose `stretch` enters a page fetches a later one.
pub fn fetch_pages_after<T>(stretch: &[T], end: usize) {
    let addresses = stretch.as_ptr_range();
    let later = |address: *const T| address.addr().next_multiple_of(HUGE_PAGE) + HUGE_PAGE;
    advise(
        later(addresses.start)..later(addresses.end).min(end / HUGE_PAGE * HUGE_PAGE),
        Advice::Fetch,
    );
}

enum Advice {
    HugePages,
    Fetch,
}

/// The system is free to ignore it.
#[allow(unsafe_code)]
fn advise(pages: Range<usize>, advice: Advice) {
    #[cfg(target_os = "linux")]
    if !pages.is_empty() {
        let advice = match advice {
            Advice::HugePages => libc::MADV_HUGEPAGE,
            Advice::Fetch => libc::MADV_POPULATE_WRITE,
        };
        // SAFETY: neither advice changes a byte, whatever the addresses.
        unsafe {
            libc::madvise(std::ptr::without_provenance_mut(pages.start), pages.len(), advice)
        };
    }
    #[cfg(not(target_os = "linux"))]
    let _ = (pages, advice);
}
