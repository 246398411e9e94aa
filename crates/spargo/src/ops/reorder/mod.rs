//! Operations that sort entries.

pub mod assemble;
pub mod transpose;
