//! Work on dense vectors and matrices.

pub mod layout;
pub mod vector;
