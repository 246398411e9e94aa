//! The functions of `cuda_runtime_api.h` that the C library's cases call.

use std::ffi::{c_int, c_uint};
use std::slice;

use spargo_gpu::driver::Handle;
use spargo_gpu::{Address, Driver, Heap};

use super::exports;

exports! { |card|
    fn cudaStreamCreateWithFlags(stream: *mut usize, _: c_uint) { *stream = card.create_stream()?.0 }
    fn cudaStreamDestroy(_: usize) {}
    fn cudaStreamSynchronize(stream: usize) { card.synchronize(Handle(stream))? }

    fn cudaMalloc(address: *mut Address, bytes: usize) { *address = card.allocate(bytes, Heap::Plain, Handle(0))? }
    fn cudaFree(address: Address) { card.free(address, 0, Heap::Plain, Handle(0))? }
    fn cudaMemsetAsync(to: Address, byte: c_int, bytes: usize, stream: usize) { card.fill(to, byte as u8, bytes, Handle(stream))? }
    fn cudaMemcpyAsync(to: *mut u8, from: *const u8, bytes: usize, _: c_int, stream: usize) {
        let ([target, source], stream) = ([to.addr(), from.addr()].map(|address| address as Address), Handle(stream));
        match [target, source].map(|address| card.allocation_bytes(address).is_some()) {
            _ if bytes == 0 => {}
            [true, true] => card.copy(target, source, bytes, stream)?,
            [true, false] => card.upload(target, slice::from_raw_parts(from, bytes), stream)?,
            [false, _] => card.download(slice::from_raw_parts_mut(to, bytes), source, stream)?,
        }
    }
}
