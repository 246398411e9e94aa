//! The processor's vector instructions, chosen at run time.
//!
//! Loops stay plain Rust and are compiled once for each set of instructions. The compiler neither
//! reorders a sum nor fuses a multiplication, so every set gives the same bits.
#![allow(unsafe_code)]

/// The bytes that a cache fetches together.
pub const LINE: usize = 64;

/// Runs `work` with AVX2 and FMA, if the processor has them. That reaches only what is inlined, so mark the
/// closure, and all that it calls, `#[inline(always)]`.
#[inline(always)]
pub fn vectorised<R>(work: impl FnOnce() -> R) -> R {
    match if_vectorised(work) {
        Ok(result) => result,
        Err(work) => work(),
    }
}

/// As [`vectorised`], but an x86 processor without those instructions gives `work` back. The caller can then
/// take a simpler loop, so that a long unrolled one is not compiled twice for the sake of such processors.
#[inline(always)]
pub fn if_vectorised<R, Work: FnOnce() -> R>(work: Work) -> Result<R, Work> {
    #[cfg(target_arch = "x86_64")]
    {
        #[target_feature(enable = "avx2,fma")]
        fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        if !(is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma")) {
            return Err(work);
        }
        // SAFETY: the processor has these instructions.
        Ok(unsafe { with_avx2(work) })
    }
    #[cfg(not(target_arch = "x86_64"))]
    Ok(work())
}

/// As [`vectorised`], with AVX-512 if the processor has it. Each use is compiled once more, so it is for
/// the loops that were measured to gain.
#[inline(always)]
pub fn widely_vectorised<R>(work: impl FnOnce() -> R) -> R {
    #[cfg(target_arch = "x86_64")]
    // Processors older than those with VBMI2 lower their clocks for wide vectors.
    if is_x86_feature_detected!("avx512vbmi2")
        && is_x86_feature_detected!("avx512vl")
        && is_x86_feature_detected!("avx512dq")
    {
        #[target_feature(enable = "avx512vbmi2,avx512vl,avx512dq")]
        fn with_avx512<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: the processor has these instructions.
        return unsafe { with_avx512(work) };
    }
    vectorised(work)
}

/// Starts to fetch the line at `address`, which need not be valid.
#[inline(always)]
pub fn prefetch<T>(address: *const T) {
    prefetch_to::<3, T>(address);
}

/// As [`prefetch`], for a line that is wanted much later, and so should not crowd the nearest cache.
#[inline(always)]
pub fn prefetch_far<T>(address: *const T) {
    prefetch_to::<2, T>(address);
}

#[inline(always)]
fn prefetch_to<const LOCALITY: i32, T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch faults at no address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<LOCALITY>(address.cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = address;
}

/// Starts to fetch what follows a few items of a stream, some way ahead. The processor's own
/// prefetcher stops at each page.
#[inline(always)]
pub fn prefetch_after<T>(items: &[T]) {
    const AHEAD: usize = 2048;
    for line in 0..size_of_val(items).div_ceil(LINE).min(8) {
        prefetch(items.as_ptr().wrapping_byte_add(AHEAD + LINE * line));
    }
}
