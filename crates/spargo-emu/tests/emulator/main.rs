//! Tiny kernels that show what the emulator computes and what it catches.
#![allow(unsafe_code)]

mod card;
mod faults;
mod intrinsics;
mod streams;
mod waits;

use spargo_emu::{Emulator, Order, skip};
use spargo_gpu::{Address, Gpu, Grid, Program, Result};

/// The kernels' `Args`: the address of their data, and a number that picks a variant.
type Args = [u64; 2];

/// A program of one file beside this one, with the library's portability header.
macro_rules! program {
    ($file:literal) => {
        spargo_gpu::Program::new(
            $file,
            &[
                ("portable.cuh", include_str!("../../../spargo/src/kernel/include/portable.cuh")),
                ("args", "struct Args { u64* data; u64 variant; };"),
                ($file, include_str!($file)),
            ],
        )
    };
}
use program;

fn open(emulator: Emulator) -> Option<Gpu> {
    emulator.open().inspect_err(|error| skip("emulator", &error.to_string())).ok()
}

/// A card of each width in each order.
fn cards() -> impl Iterator<Item = Gpu> {
    let orders = |width| [Order::Forward, Order::Reverse].map(|order| Emulator::new(width, order));
    [32, 64].into_iter().flat_map(orders).filter_map(open)
}

fn grid(blocks: u32, threads: u32) -> Grid {
    Grid { blocks, threads, shared_bytes: 0 }
}

/// A kernel of a program.
#[derive(Clone, Copy)]
struct Entry(&'static Program<Args>, &'static str);

impl Entry {
    fn launch(self, gpu: &Gpu, grid: Grid, data: Address, variant: u64) -> Result<()> {
        let kernel = gpu.kernel(self.0, &[], self.1)?;
        // SAFETY: the emulator stops a kernel before any access that it may not make.
        unsafe { gpu.launch(kernel, grid, &[data, variant]) }
    }

    /// Launches on `N` zeros, and gives what became of them.
    fn run<const N: usize>(self, gpu: &Gpu, grid: Grid, variant: u64) -> Result<[u64; N]> {
        let data = gpu.zeroed::<u64>(N)?;
        self.launch(gpu, grid, data.address(), variant)?;
        data.read()
    }
}

#[track_caller]
fn assert_fails<T>(result: Result<T>, phrases: &[&str]) {
    let Err(error) = result else { panic!("no error, where {phrases:?} was expected") };
    let message = error.to_string();
    assert!(phrases.iter().all(|phrase| message.contains(phrase)), "no {phrases:?} in: {message}");
}
