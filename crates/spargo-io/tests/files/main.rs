//! Files, through the public interface.

mod archives;
mod fuzz;
mod limits;
mod market;
mod numpy;
mod round_trip;
mod scipy;
mod shared;
mod shares;
mod support;
mod tables;
mod writing;
