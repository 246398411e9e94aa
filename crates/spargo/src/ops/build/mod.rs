//! Operations that make a large matrix of smaller ones.

pub mod kron;
pub mod stack;
