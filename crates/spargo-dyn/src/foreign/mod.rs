//! Work on arrays that a caller of the C interface owns, whose indices have 32 or 64 bits. Each
//! function has the contract of the library's, which has the same name.
#![allow(unsafe_code, clippy::missing_safety_doc, clippy::undocumented_unsafe_blocks)]

mod copies;
mod indices;
mod matmul;

pub use copies::{clear, converted, copy, packed, store_whole, unwritten};
pub use indices::{
    Places, count_out, lengths_into, offsets_into, rebase, rows_into, sort_entries, sort_rows,
};
pub use matmul::{Columns, Room, matmul_columns, matmul_count, matmul_fill};
