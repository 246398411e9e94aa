//! What is peculiar to HIP: its pools, its last error and its limit on grids.

use spargo_emu::StandIn;
use spargo_gpu::{Error, Heap, Platform};

use crate::{HIP_6, HIP_7, HIPRTC_6, HIPRTC_7, ask, launch, with};

const MIB: usize = 1 << 20;

#[test]
fn pools_are_used_only_where_the_runtime_supports_them() {
    let without = (StandIn::Hip, HIP_7.1, &["MAJOR=7", "POOLS=0"][..]);
    let too_old = (StandIn::Hip, HIP_7.1, &["MAJOR=5"][..]);
    let takes_none = || {
        let _buffer = Platform::Hip.open(0).unwrap().allocate::<u8>(9).unwrap();
        assert_eq!(ask(HIP_7, "count_pooled"), 0);
    };
    with(&[without, HIPRTC_7], &[], takes_none);
    with(&[too_old, HIPRTC_7], &[("SPARGO_HIPRTC", HIPRTC_7.1)], takes_none);
}

#[test]
fn the_pool_is_trimmed_only_on_an_idle_card_and_only_when_it_must_be() {
    with(&[HIP_7, HIPRTC_7], &[], || {
        let gpu = Platform::Hip.open(0).unwrap();
        for (bytes, kept) in [(100 * MIB, 100 * MIB), (200 * MIB, 0)] {
            drop(gpu.allocate::<u8>(bytes).unwrap());
            gpu.synchronize().unwrap();
            assert_eq!(ask(HIP_7, "count_spare"), kept as i64);
        }
        drop(gpu.allocate::<u8>(600 * MIB).unwrap());
        let _fits_once_trimmed = gpu.allocate::<u8>(700 * MIB).unwrap();
        assert!(matches!(gpu.allocate::<u8>(700 * MIB), Err(Error::OutOfMemory { .. })));
    });
}

#[test]
fn the_application_sees_its_own_last_error_and_none_of_ours() {
    let leaves_none = |runtime| {
        let gpu = Platform::Hip.open(0).unwrap();
        assert!(gpu.allocate_from::<u8>(Heap::Plain, 1024 * MIB).is_err());
        assert_eq!(ask(runtime, "peek"), 0);
        assert_eq!((gpu.allocation_bytes(50), ask(runtime, "peek")), (None, 0));
        assert!(!gpu.record_untimed().unwrap().has_passed().unwrap());
        assert_eq!(ask(runtime, "peek"), 0);
        gpu
    };
    with(&[HIP_6, HIPRTC_6], &[("SPARGO_HIP", HIP_6.1)], || drop(leaves_none(HIP_6)));
    with(&[HIP_7, HIPRTC_7], &[], || {
        let (gpu, theirs) = (leaves_none(HIP_7), ask(HIP_7, "fail_in_the_application"));
        launch(&gpu, 1).unwrap();
        assert!(!gpu.record_untimed().unwrap().has_passed().unwrap());
        assert_eq!(ask(HIP_7, "peek"), theirs);
    });
}

#[test]
fn a_grid_may_have_more_threads_than_32_bits_count() {
    with(&[HIP_7, HIPRTC_7], &[], || {
        let gpu = Platform::Hip.open(0).unwrap();
        for blocks in [(1 << 24) - 1, 1 << 24, 100_000_007, u32::MAX] {
            launch(&gpu, blocks).unwrap();
            assert!(ask(HIP_7, "count_blocks") >= blocks.into());
        }
    });
}
