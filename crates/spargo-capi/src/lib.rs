//! spargo behind the C interface of rocSPARSE, as of ROCm 5 or of ROCm 6 and 7. This project is not AMD's.
//!
//! A routine checks its arguments in the order that the interface fixes, views the caller's arrays,
//! and calls the phases or the plan that spargo's own methods call. Every quirk of the interface
//! stays in this crate. `include/rocsparse/rocsparse.h` declares what it implements, and `missing.rs`
//! lists the rest.
//!
//! # Safety
//!
//! The unsafe functions share one contract, *the caller's promise*. A pointer that is not null, and
//! that a call gets as far as using, is valid for what the header says of it. Arrays are on the
//! handle's device and hold a valid matrix; an output's offsets are what the matching `_nnz` call
//! wrote. A handle's stream is live while calls use it, and no object is changed while another
//! thread uses it.
#![allow(unsafe_code)]

mod argument;
mod arrays;
mod call;
mod enums;
mod export;
mod frame;
mod log;
mod missing;
mod objects;
mod routines;
mod status;
mod stored;

/// Whether this is `librocsparse.so.1`, which follows ROCm 6 wherever that differs from ROCm 5.
const ROCM_6: bool = cfg!(rocm6);
