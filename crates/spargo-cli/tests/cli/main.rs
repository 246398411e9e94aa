//! The `spargo` command, as its users run it.

mod blocks;
mod describing;
mod editing;
mod emulator;
mod manners;
mod product;
mod solving;
mod support;
mod tables;
