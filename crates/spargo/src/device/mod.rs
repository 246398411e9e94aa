//! Where data lives and work runs, and the arrays that live there.

mod coefficient;
mod handle;
mod hazards;
mod scratch;
mod slice;
mod vector;

pub use coefficient::Coefficient;
pub(crate) use handle::CPU;
pub use handle::Device;
pub use scratch::{Scratch, Temporary};
pub use slice::{Slice, SliceMut};
pub use spargo_gpu::Allocator;
pub use vector::{Vector, adopt};
