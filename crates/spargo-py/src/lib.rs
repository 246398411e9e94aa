//! `spargo._native`: the arrays and matrices of `spargo-dyn`, as Python objects.
//!
//! This half owns memory, streams and the GIL. scipy's conventions, and all knowledge of other
//! libraries' matrices, are in the Python half under `python/spargo`.
#![cfg(feature = "python")]

mod array;
mod deferred;
mod error;
mod matrix;
mod pattern;
mod queue;
mod solve;
mod vector;

#[pyo3::pymodule]
mod _native {
    use std::path::PathBuf;

    use pyo3::prelude::*;
    use spargo::Device;
    use spargo_gpu::Platform;

    #[pymodule_export]
    use crate::array::Array;
    #[pymodule_export]
    use crate::deferred::Deferred;
    use crate::error::raise;
    #[pymodule_export]
    use crate::matrix::build::{block_diagonal, from_blocks, from_diagonals, full, kron, reshape};
    #[pymodule_export]
    use crate::matrix::entries::{
        apply, assign, band, coordinates, get, multiply_entries, row_lengths, select,
    };
    #[pymodule_export]
    use crate::matrix::{
        AddPlan, DirectFactors, Frozen, MatmulPlan, Matrix, balance, generate, matmul, percentile,
        read, read_share, split,
    };
    #[pymodule_export]
    use crate::pattern::Pattern;
    use crate::queue;
    #[pymodule_export]
    use crate::solve::{Preconditioner, TriangularPlan, copy_row, solve};
    #[pymodule_export]
    use crate::vector::{axpby, reduce};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        let path = module.py().import("sys")?.getattr("path")?;
        let folders = path.try_iter()?.filter_map(|entry| entry.ok()?.extract::<PathBuf>().ok());
        spargo_gpu::library::set_python_path(folders.collect());
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }

    /// Opens a device, and gives its full name.
    #[pyfunction]
    fn open_device(name: &str) -> PyResult<String> {
        Ok(queue::open(name)?.to_string())
    }

    /// The full name of the device that "auto" stands for, and a warning if a card was passed over.
    #[pyfunction]
    fn best_device() -> (String, Option<String>) {
        let mut warning = None;
        (Device::best_or_warn(|why| warning = Some(why)).to_string(), warning)
    }

    /// The vendor whose cards a name such as "cuda" or "auto" stands for, and how many it has. None is opened.
    #[pyfunction]
    fn cards(name: &str) -> Option<(String, usize)> {
        let mut named =
            Platform::ALL.into_iter().filter(|it| name == "auto" || name == it.to_string());
        named.find_map(|platform| Some((platform.to_string(), platform.probe().ok()?.cards)))
    }

    /// How many cores this process may use.
    #[pyfunction]
    fn cores() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    /// Waits for all work on a device, and lets go of the arrays that it used.
    #[pyfunction]
    fn synchronize(py: Python<'_>, device: &str) -> PyResult<()> {
        let device = queue::open(device)?;
        queue::run(py, &device, || device.synchronize())
    }

    /// Describes the NVRTC that NVIDIA cards would use.
    #[pyfunction]
    fn nvrtc() -> PyResult<String> {
        Ok(Platform::Cuda.compiler().map_err(raise)?.to_string())
    }

    #[pyfunction]
    fn set_num_threads(count: usize) {
        spargo::set_num_threads(count);
    }

    #[pyfunction]
    fn get_num_threads() -> usize {
        spargo::num_threads()
    }
}
