//! [`spargo`] with value and index types chosen at run time.
//!
//! The command line, Python and C all stand on this crate, whose interface may change in any release.
//! It has no generic function, so each operation is compiled here, once. It also makes the choices that
//! a typed caller makes for itself: it widens indices that a result outgrows, and keeps plans.
//!
//! ```
//! use spargo::{Device, Dtype, Op};
//! use spargo_dyn::{Matrix, Vector};
//!
//! let (cpu, dtype) = (&Device::cpu(), Dtype::F32);
//! let a = Matrix::identity(cpu, dtype, 2)?;
//! let (x, mut y) = (Vector::filled(cpu, dtype, 2, 3.0.into())?, Vector::zeros(cpu, dtype, 2)?);
//! a.multiply(Op::None, 2.0.into(), x.as_slice(), 0.0.into(), y.as_mut_slice())?;
//! assert_eq!(y.as_slice().numbers()?, [6.0.into(); 2]);
//! # Ok::<(), spargo::Error>(())
//! ```

mod add;
mod array;
mod build;
mod dense;
mod direct;
mod dispatch;
mod entries;
#[cfg(feature = "files")]
pub mod files;
pub mod foreign;
mod frozen;
pub mod graph;
mod host;
mod matmul;
mod matrix;
mod operations;
mod origin;
mod pattern;
pub mod phases;
mod precond;
mod product;
mod solve;
mod streams;
mod triangular;
mod view;

pub use add::AddPlan;
pub use array::{Coefficient, Number, Slice, SliceMut, Vector};
pub use dense::{Dense, DenseView, DenseViewMut, axpby, dot_into, norm_into};
pub use direct::DirectFactors;
pub use dispatch::Width;
pub use entries::Pick;
pub use frozen::{Facts, Frozen};
pub use graph::sddmm;
pub use host::HostRows;
pub use matmul::MatmulPlan;
pub use matrix::Matrix;
pub use operations::{Axis, Cut, Split};
pub use pattern::{Pattern, PatternView};
pub use precond::{Inverse, Levels, Preconditioner, Recipe};
pub use product::{SpmvPlan, spmm, spmv};
pub use solve::{Operator, solve_with};
pub use triangular::{Substitution, TriangularPlan};
pub use view::{Format, MatrixView};
