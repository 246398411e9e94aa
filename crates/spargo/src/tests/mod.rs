//! Rules that hold across operations.

mod plans;
mod streams;
