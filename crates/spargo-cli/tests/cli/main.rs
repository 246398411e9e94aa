//! The `spargo` command, as its users run it.

mod blocks;
mod converting;
mod describing;
mod editing;
mod emulator;
mod manners;
mod matmul;
mod product;
mod solving;
mod support;
mod tables;
