//! The product on the CPU: Gustavson's algorithm, in which a thread has a sum for every column.
//!
//! A row's columns are marked in a bitmap, from which they come out in order; `flat` has a way
//! for short lists. Every entry sums its terms
//! in the order of the lists, so the bits do not depend on the number of threads.

mod flat;
mod layout;
mod marks;
mod numeric;
mod packed;
mod symbolic;
mod terms;

pub use layout::Layout;
pub use numeric::{fill, sum, sum_masked};
pub use symbolic::Symbolic;
pub use terms::Mode;
