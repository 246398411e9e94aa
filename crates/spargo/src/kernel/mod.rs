//! What every operation needs to specialise and launch its kernels. `include/` has the shared headers.

mod coefficient;
mod defines;
mod flags;
mod grid;
mod program;
mod stored;

pub use coefficient::CoefficientArg;
pub use defines::{IndexTypes, ValueType, flag, integer, load_words};
pub use flags::{RunIf, counters};
pub use grid::{grid_of_threads, grid_of_tiles, grid_of_warps, grid_striding, helpers, is_brief};
pub(crate) use program::program;
pub use stored::StoredType;
