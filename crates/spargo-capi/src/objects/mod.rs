//! The opaque objects, each with the functions that create, change and destroy it.

mod descr;
mod dnvec;
mod handle;
mod info;
mod spmat;
pub mod triangles;

pub use descr::Descr;
pub use dnvec::DnVec;
pub use handle::Handle;
pub use info::{Info, Scalars, Subject};
pub use spmat::SpMat;
