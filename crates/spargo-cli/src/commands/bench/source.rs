//! The matrices that a benchmark takes.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, anyhow, ensure};
use spargo::Dtype;
use spargo_bench::along_diagonal;
use spargo_dyn::{Matrix, Width, files};
use spargo_io::Recipe;

use crate::files::Reading;

#[derive(Clone)]
pub enum Source {
    Generated(Recipe),
    File(PathBuf),
}

impl From<OsString> for Source {
    fn from(word: OsString) -> Self {
        word.to_str()
            .and_then(|name| name.parse().ok())
            .map_or_else(|| Self::File(word.into()), Self::Generated)
    }
}

impl Source {
    pub fn suite() -> Vec<Self> {
        Recipe::SUITE.iter().copied().map(Self::Generated).collect()
    }

    pub fn name(&self) -> String {
        match self {
            Self::Generated(recipe) => recipe.name().into(),
            Self::File(path) => {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                name.trim_end_matches(".gz").trim_end_matches(".mtx").into()
            }
        }
    }

    /// The matrix, on the CPU.
    pub fn load(&self, reading: &Reading, dtype: Dtype, entries: Option<usize>) -> Result<Matrix> {
        let a = match self {
            Self::Generated(recipe) => files::generate(*recipe, dtype, entries)?,
            Self::File(path) => {
                let renamed =
                    |error| anyhow!(format!("{error:#}").replace("--columns", "--edge-columns"));
                let a = files::matrix(reading.matrix(path, Some(dtype)).map_err(renamed)?, dtype)?;
                let copies = entries.unwrap_or(0).div_ceil(a.nnz().max(a.shape().0).max(1));
                if copies > 1 { along_diagonal(&a, copies)? } else { a }
            }
        };
        ensure!(
            a.width() == Width::I32,
            "{}: a benchmark's matrix must fit 32-bit indices",
            self.name()
        );
        Ok(a)
    }
}
