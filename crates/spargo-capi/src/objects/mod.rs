//! The opaque objects, each with the functions that create, change and destroy it.

mod descr;
mod dnmat;
mod dnvec;
mod formats;
mod handle;
mod info;
mod spmat;
mod spvec;
pub mod triangles;

pub use descr::Descr;
pub use dnmat::DnMat;
pub use dnvec::DnVec;
pub use handle::Handle;
pub use info::{Info, Scalars, Subject};
pub use spmat::SpMat;
pub use spvec::SpVec;
