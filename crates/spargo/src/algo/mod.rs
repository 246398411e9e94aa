//! Parallel algorithms on plain arrays, from which operations are composed. They know no matrices.

pub mod gather;
pub mod group;
pub mod percentile;
pub mod rank;
pub mod reduce;
pub mod row_teams;
pub mod scan;
pub mod sort;
