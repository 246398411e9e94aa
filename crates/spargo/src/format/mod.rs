//! Vectors and matrices: what they own, what they lend, and what makes them valid.

mod blocking;
mod bsr;
mod bsr_view;
mod coefficient;
mod csr;
mod dense;
mod pattern;
mod slice;
#[cfg(test)]
mod tests;
mod validate;
mod vector;
mod view;

pub use blocking::{Blocking, Layout};
pub use bsr::Bsr;
pub use bsr_view::BsrView;
pub use coefficient::Coefficient;
pub use csr::Csr;
pub use dense::{Dense, DenseView, DenseViewMut};
pub use pattern::Pattern;
pub use slice::{Slice, SliceMut};
pub use vector::{Vector, adopt};
pub use view::{CsrView, PatternView, Structure};
pub(crate) use view::{Identity, Rows};
