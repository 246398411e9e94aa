//! Uses of memory on two streams fail unless something orders them.

use spargo_emu::{Emulator, Order};
use spargo_gpu::{Buffer, Gpu, Result};

use crate::{assert_fails, open};

fn write(gpu: &Gpu, buffer: &Buffer, half: u64) -> Result<()> {
    // SAFETY: the emulator checks the range.
    unsafe { gpu.fill(buffer.address() + 8 * half, 1, 8) }
}

#[test]
fn an_event_or_a_wait_orders_two_streams_and_nothing_else_does() {
    let Some(first) = open(Emulator::new(32, Order::Forward)) else { return };
    let (second, buffer) = (first.with_next_stream().unwrap(), first.allocate::<u64>(2).unwrap());
    assert_fails(write(&second, &buffer, 0), &["unordered", "write on stream"]);
    second.follow(&first).unwrap();
    write(&second, &buffer, 0).unwrap();
    write(&first, &buffer, 1).unwrap();
    assert_fails(buffer.read::<u64, 1>(), &["unordered", "this read"]);
    second.synchronize().unwrap();
    assert_eq!(buffer.read::<u8, 16>().unwrap(), [1; 16]);
}

#[test]
fn a_free_that_might_come_too_early_fails_the_next_wait() {
    let Some(first) = open(Emulator::new(32, Order::Forward)) else { return };
    let (second, buffer) = (first.with_next_stream().unwrap(), first.allocate::<u64>(2).unwrap());
    second.follow(&first).and_then(|()| write(&second, &buffer, 0)).unwrap();
    drop(buffer);
    assert_fails(first.synchronize(), &["free failed: unordered"]);
}
