//! The operations, in families. Each has a folder with its checks and plan, its CPU loops, its kernels
//! and its tests.

pub mod build;
pub mod convert;
pub mod dense;
pub mod elementwise;
pub mod product;
pub mod reorder;
pub mod select;
pub mod triangular;
