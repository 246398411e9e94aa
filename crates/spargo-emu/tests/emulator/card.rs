//! The driver around the kernels: memory, counters and loading.

use std::sync::Mutex;
use std::thread;

use spargo_emu::{Emulator, Order};
use spargo_gpu::{Error, Program};

use crate::intrinsics::kernel;
use crate::{Args, assert_fails, grid, open};

fn emulator() -> Emulator {
    Emulator::new(32, Order::Forward)
}

#[test]
fn a_full_card_recovers() {
    let Some(gpu) = open(emulator().with_memory(1000)) else { return };
    let first = gpu.allocate::<u8>(600).unwrap();
    assert!(matches!(gpu.allocate::<u8>(401), Err(Error::OutOfMemory { bytes: 401, .. })));
    drop(first);
    assert_eq!(gpu.allocate::<u8>(1000).unwrap().address() % 256, 0);
}

#[test]
fn work_is_counted() {
    let emulator = emulator();
    let counters = emulator.counters();
    let Some(gpu) = open(emulator) else { return };
    let _kept = gpu.allocate::<u8>(10).unwrap();
    let start = gpu.record().unwrap();
    kernel("turns").run::<2>(&gpu, grid(1, 1), 0).unwrap();
    assert_eq!((counters.allocations(), counters.launches(), counters.waits()), (2, 1, 1));
    assert_eq!((counters.live_bytes(), counters.peak_bytes()), (10, 26));
    assert!(gpu.record().unwrap().seconds_since(&start).unwrap() > 0.0);
    assert_eq!(counters.waits(), 2);
}

#[test]
fn copies_and_fills_have_bounds() {
    let Some(gpu) = open(emulator()) else { return };
    let buffer = gpu.zeroed::<u8>(4).unwrap();
    let start = buffer.address();
    // SAFETY: the emulator checks each range.
    unsafe {
        assert_fails(gpu.upload(start, &[1_u8; 5]), &["upload", "4-byte allocation"]);
        assert_fails(gpu.download(&mut [0_u8; 2], start + 3), &["download", "offset 3"]);
        assert_fails(gpu.fill(start - 1, 1, 2), &["fill", "offset -1"]);
        assert_fails(gpu.copy(start + 3, start, 2), &["copy", "offset 3"]);
        assert_fails(gpu.copy(start, start + 3, 2), &["copy", "offset 3"]);
        assert_fails(gpu.copy(start, start + 1, 2), &["overlap"]);
        gpu.fill(start, 7, 1).unwrap();
        gpu.copy(start + 2, start, 2).unwrap();
    }
    assert_eq!(buffer.read::<u8, 4>().unwrap(), [7, 0, 7, 0]);
}

#[test]
fn loading_calls_the_hook_and_reports_mistakes() {
    static LOADED: Mutex<Vec<&str>> = Mutex::new(Vec::new());
    let hooked = emulator().on_load(|source| LOADED.lock().unwrap().push(source.name));
    let Some(gpu) = open(hooked) else { return };
    static BROKEN: Program<[u64; 2]> =
        Program::<Args>::new("broken", &[("broken.cu", "\nnonsense;")]);
    assert_fails(gpu.kernel(&BROKEN, &[], "any"), &["did not compile", "broken.cu:2"]);
    assert_fails(kernel("absent").run::<1>(&gpu, grid(1, 1), 0), &["no kernel absent"]);
    assert_eq!(*LOADED.lock().unwrap(), ["broken", "intrinsics.cu"]);
}

#[test]
fn threads_share_a_card_or_have_their_own() {
    let Some(common) = open(emulator()) else { return };
    let run = |gpu| kernel("collectives").run::<1024>(&gpu, grid(20, 256), 0).unwrap();
    let expected = run(common.clone());
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| assert_eq!(run(common.clone()), expected));
            scope.spawn(|| assert_eq!(run(emulator().open().unwrap()), expected));
        }
    });
}
