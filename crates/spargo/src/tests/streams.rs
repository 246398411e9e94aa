//! Arrays on several streams, captures, and memory from another library. The emulator fails any two
//! uses of an array that nothing orders.
#![allow(unsafe_code)]

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::{Arc, Mutex};

use spargo_emu::{Emulator, Order};
use spargo_gpu::Buffer;

use crate::testing::{Emulated, emulator, on_devices};
use crate::{Allocator, Csr, Device, Error, Vector, axpby, norm};

#[test]
fn each_use_of_an_array_follows_those_that_it_conflicts_with() {
    on_devices("f64", Emulated::At(32), |device| {
        let [first, second] = [(); 2].map(|()| device.with_new_stream().unwrap());
        let mut x = Vector::filled(device, 1 << 14, 1.0).unwrap();
        let mut sums = [&first, &second].map(|stream| Vector::zeros(stream, x.len()).unwrap());
        for writer in [device, &first, &second, &second, device] {
            for (sum, reader) in sums.iter_mut().zip([&first, &second]) {
                axpby(1.0, x.as_slice().on(reader).unwrap(), 1.0, sum).unwrap();
            }
            let ones = Vector::filled(writer, x.len(), 1.0).unwrap();
            axpby(1.0, &ones, 1.0, x.as_mut_slice().on(writer).unwrap()).unwrap();
        }
        axpby(1.0, x.as_slice().on(&first).unwrap(), 1.0, &mut sums[0]).unwrap();
        drop(x);
        assert_eq!(sums.map(|sum| norm(&sum).unwrap() / 128.0), [21.0, 15.0]);
        device.synchronize().unwrap();
    });
}

#[test]
fn an_array_is_not_lent_to_other_memory() {
    let Some(device) = emulator(Emulator::new(32, Order::Forward)) else { return };
    let x = Vector::from(vec![1.0]);
    assert!(matches!(x.as_slice().on(&device), Err(Error::DeviceMismatch { .. })));
}

#[test]
fn a_wait_during_a_capture_is_an_error() {
    let description = Emulator::new(32, Order::Forward);
    let capture = description.capture();
    let Some(device) = emulator(description) else { return };
    let a = Csr::<f64>::identity(&device, 3).unwrap();
    capture.set(true);
    for result in [device.synchronize(), a.values().to_vec().map(drop), a.prune(0.5).map(drop)] {
        assert!(result.unwrap_err().to_string().contains("being captured"));
    }
    capture.set(false);
    assert_eq!(a.values().to_vec().unwrap(), [1.0; 3]);
}

/// Hands out the buffers of a plain device, up to a number.
struct Lender(Device, Mutex<Vec<Buffer>>, usize);

// SAFETY: each buffer is fresh memory of the one stream that the test uses.
unsafe impl Allocator for Lender {
    fn allocate(&self, bytes: usize, _: *mut c_void) -> Option<NonNull<c_void>> {
        let mut lent = self.1.lock().ok().filter(|lent| lent.len() < self.2)?;
        lent.push(self.0.as_gpu()?.allocate::<u8>(bytes).ok()?);
        NonNull::new(ptr::without_provenance_mut(lent.last()?.address() as usize))
    }

    unsafe fn free(&self, memory: NonNull<c_void>, bytes: usize, _: *mut c_void) {
        let is_it = |buffer: &Buffer| {
            (buffer.address() as usize, buffer.bytes()) == (memory.addr().get(), bytes)
        };
        self.1.lock().unwrap().retain(|buffer| !is_it(buffer));
    }
}

#[test]
fn results_come_from_the_allocator_and_go_back_to_it() {
    let Some(device) = emulator(Emulator::new(32, Order::Forward)) else { return };
    let lender = Arc::new(Lender(device.clone(), Mutex::default(), 20));
    let (hooked, lent) = (device.with_allocator(lender.clone()), || lender.1.lock().unwrap().len());
    let sum =
        Csr::<f64>::identity(&hooked, 3).unwrap().add(&Csr::identity(&device, 3).unwrap()).unwrap();
    assert_eq!((sum.values().to_vec().unwrap(), lent()), (vec![2.0; 3], 3));
    let greedy: Result<Vec<_>, _> = (0..20).map(|_| Vector::<f64>::zeros(&hooked, 1)).collect();
    assert!(matches!(greedy, Err(Error::OutOfMemory { .. })));
    drop(sum);
    assert_eq!(lent(), 0);
}
