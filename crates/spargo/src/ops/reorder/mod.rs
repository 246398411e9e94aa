//! Operations that sort entries.

pub mod assemble;
pub mod coordinates;
pub mod transpose;
