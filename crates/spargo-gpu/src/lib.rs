//! The GPU layer of spargo: drivers, memory, streams and run-time compilation. It knows no matrices.
//!
//! This crate is an internal part of `spargo`, and its interface may change in any release.
//!
//! A [`Gpu`] is one stream on one card. It hands out [`Buffer`]s, and launches the kernels of a
//! [`Program`], which it compiles on first use. Behind it stands a [`Driver`]: CUDA, HIP or, in
//! tests, an emulator. Vendor libraries are loaded at run time, so nothing here needs a toolkit
//! to build.

mod allocator;
mod args;
mod card;
pub mod compiler;
mod cuda;
pub mod driver;
mod error;
mod event;
mod gpu;
mod hip;
pub mod library;
mod platform;
mod program;

pub use allocator::Allocator;
pub use args::{KernelArg, declare_fields};
pub use cuda::cuda_card_holding;
pub use driver::{Address, Driver, Grid, Heap, Info};
pub use error::{Error, Result};
pub use event::{Event, UntimedEvent};
pub use gpu::{Buffer, Gpu, Kernel};
pub use platform::Platform;
pub use program::{Define, Program, Source};
