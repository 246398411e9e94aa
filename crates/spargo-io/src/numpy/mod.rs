//! numpy's `.npy` arrays, and the `.npz` archives of them in which scipy keeps sparse matrices.

mod array;
mod element;
mod header;
mod sparse;
mod write;

use std::io::Read;

use self::array::Array;
pub use self::header::MAGIC;
pub use self::sparse::read_sparse;
pub use self::write::{write_bsr, write_csr, write_dense};
use crate::Result;
use crate::error::refuse;
use crate::input::{Contents, Job};
use crate::matrix::{Dense, Matrix, Order, Symmetry};

/// Our own member, which scipy passes over: the shape of a block matrix without its padding.
const TRUE_SHAPE: &str = "true_shape";

/// Reads a vector or a dense matrix.
pub fn read_dense(job: &Job, input: &mut dyn Read) -> Result<Contents> {
    job.share().check_whole("a dense array")?;
    let array = Array::open(job, input)?;
    let (rows, columns) = match array.header.shape[..] {
        [] => (1, 1),
        [len] => (len, 1),
        [rows, columns] => (rows, columns),
        ref shape => refuse!("the array has {} dimensions, and a matrix has 2", shape.len()),
    };
    let shape = job.options.limits.check_shape(rows, columns)?;
    let order = if array.header.fortran { Order::Columns(Symmetry::General) } else { Order::Rows };
    let is_boolean = array.header.element.is_boolean();
    let dense = Dense { shape, order, values: array.values()? };
    Ok(Contents::new(Matrix::Dense(dense), "numpy array".into(), Vec::new())
        .of_booleans(is_boolean))
}
