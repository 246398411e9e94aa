//! The library as its users meet it: installed under a prefix, from C programs in `tests/c`.
#![cfg(target_os = "linux")]

mod cases;
mod header;
mod logs;
mod packaging;
mod support;
