//! Where data lives and work runs, and the arrays that live there.

mod coefficient;
mod handle;
mod slice;
mod vector;

pub use coefficient::Coefficient;
pub(crate) use handle::CPU;
pub use handle::Device;
pub use slice::{Slice, SliceMut};
pub use vector::{Vector, adopt};
