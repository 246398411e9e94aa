//! Matrices: what they own, what they lend, what makes them valid, and how new ones are built.

mod args;
mod blocking;
mod blocks;
mod bsr;
mod bsr_view;
mod csr;
mod dense;
pub mod one_pass;
mod pattern;
pub mod phases;
mod rows;
#[cfg(test)]
mod tests;
mod validate;
mod view;
mod walk;

pub use args::{BlocksArg, PatternArg, address};
pub use blocking::{Blocking, Layout};
pub use blocks::Blocks;
pub use bsr::Bsr;
pub use bsr_view::BsrView;
pub use csr::Csr;
pub use dense::{Dense, DenseView, DenseViewMut};
pub use pattern::Pattern;
pub(crate) use rows::Rows;
pub(crate) use view::Identity;
pub use view::{CsrView, PatternView, Structure};
pub use walk::Walk;
