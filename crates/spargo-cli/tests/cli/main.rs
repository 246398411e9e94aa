//! The `spargo` command, as its users run it.

mod describing;
mod editing;
mod manners;
mod product;
mod support;
