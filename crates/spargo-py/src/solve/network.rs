//! The ranks of `spargo.mpi`, as the library's network. Its methods run on the calling thread.

use std::sync::Arc;

use pyo3::prelude::*;
use pyo3::types::PyTuple;
use spargo::{Error, Halo, Network, Partition, Result};

use crate::matrix::Matrix;

/// The attributes of `OwnRows` in `_solving/system.py`.
#[derive(FromPyObject)]
pub struct OwnRows {
    pub matrix: Matrix,
    #[pyo3(from_py_with = shared)]
    network: Arc<Ranks>,
    bounds: Vec<usize>,
    ghosts: Vec<usize>,
}

fn shared(network: &Bound<'_, PyAny>) -> PyResult<Arc<Ranks>> {
    network.extract().map(Arc::new)
}

impl OwnRows {
    pub fn halo(&self) -> Result<Halo> {
        let (columns, device) = (Partition::new(&self.bounds[..])?, self.matrix.inner.device());
        Halo::new(self.network.clone(), columns, self.ghosts.clone(), device)
    }
}

/// The attributes of `Network` in `mpi/_network.py`. Its functions take each buffer as its address and
/// its length in bytes, and keep none.
#[derive(FromPyObject)]
struct Ranks {
    rank: usize,
    size: usize,
    sum: Py<PyAny>,
    all_to_all: Py<PyAny>,
    exchange: Py<PyAny>,
}

fn call<A>(function: &Py<PyAny>, arguments: A) -> Result<()>
where
    A: for<'py> IntoPyObject<'py, Target = PyTuple, Output = Bound<'py, PyTuple>, Error = PyErr>,
{
    Python::attach(|py| function.call1(py, arguments.into_pyobject(py)?).map(drop))
        .map_err(Error::callback)
}

fn writable<T>(items: &mut [T]) -> (usize, usize) {
    (items.as_mut_ptr().expose_provenance(), size_of_val(items))
}

impl Network for Ranks {
    fn rank(&self) -> usize {
        self.rank
    }

    fn size(&self) -> usize {
        self.size
    }

    fn sum(&self, numbers: &mut [f64]) -> Result<()> {
        call(&self.sum, writable(numbers))
    }

    fn all_to_all(&self, items: &mut [u64]) -> Result<()> {
        call(&self.all_to_all, writable(items))
    }

    fn exchange(&self, going: &[(usize, &[u8])], coming: &mut [(usize, &mut [u8])]) -> Result<()> {
        let going = going
            .iter()
            .map(|(rank, bytes)| (*rank, (bytes.as_ptr().expose_provenance(), bytes.len())));
        let coming = coming.iter_mut().map(|(rank, bytes)| (*rank, writable(bytes)));
        call(&self.exchange, (going.collect::<Vec<_>>(), coming.collect::<Vec<_>>()))
    }
}
