//! Host arrays that fail with an error instead of aborting the process.

use bytemuck::Pod;

use crate::{Error, Result};

/// `len` zeros. Large arrays cost nothing until they are touched, so threads share that work.
pub fn zeroed<T: Pod>(len: usize) -> Result<Vec<T>> {
    let mut array = bytemuck::try_zeroed_vec(len).map_err(|()| Error::OutOfMemory {
        device: "cpu".into(),
        bytes: len.saturating_mul(size_of::<T>()),
    })?;
    prefer_huge_pages(bytemuck::cast_slice_mut(&mut array));
    Ok(array)
}

/// A copy of `items`.
pub fn copied<T: Pod>(items: &[T]) -> Result<Vec<T>> {
    let mut array = zeroed(items.len())?;
    array.copy_from_slice(items);
    Ok(array)
}

/// The first `len` items, with the rest given back.
pub fn shrunk<T>(mut items: Vec<T>, len: usize) -> Vec<T> {
    items.truncate(len);
    items.shrink_to_fit();
    items
}

/// Fresh memory fills several times faster in huge pages, which Linux often gives only on request.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn prefer_huge_pages(bytes: &mut [u8]) {
    const HUGE_PAGE: usize = 2 << 20;
    if bytes.len() >= 2 * HUGE_PAGE {
        let skipped = bytes.as_ptr().align_offset(HUGE_PAGE);
        let pages = &mut bytes[skipped..];
        // SAFETY: the range is ours, and the advice changes no byte of it.
        unsafe {
            libc::madvise(
                pages.as_mut_ptr().cast(),
                pages.len() / HUGE_PAGE * HUGE_PAGE,
                libc::MADV_HUGEPAGE,
            )
        };
    }
}

#[cfg(not(target_os = "linux"))]
fn prefer_huge_pages(_: &mut [u8]) {}
