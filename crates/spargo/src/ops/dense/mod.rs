//! Work on dense vectors and matrices.

pub mod cast;
pub mod layout;
pub mod vector;
