//! Work on dense vectors and matrices.

pub mod cast;
pub mod indexed;
pub mod layout;
pub mod vector;
