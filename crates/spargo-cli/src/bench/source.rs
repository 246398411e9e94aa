//! The matrices that a benchmark takes.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Context, Result};
use spargo::internal::zeroed;
use spargo::{Csr, Scalar};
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
        Recipe::ALL.iter().copied().map(Self::Generated).collect()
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
    pub fn load<T: Scalar>(&self, reading: &Reading, entries: Option<usize>) -> Result<Csr<T>> {
        match self {
            Self::Generated(recipe) => Ok(spargo_io::generate(*recipe, entries)?),
            Self::File(path) => {
                let renamed = |error| {
                    anyhow::anyhow!(format!("{error:#}").replace("--columns", "--edge-columns"))
                };
                let a: Csr<T> =
                    reading.matrix(path, Some(T::DTYPE)).map_err(renamed)?.into_csr()?;
                let copies = entries.unwrap_or(0).div_ceil(a.nnz().max(a.shape().0).max(1));
                if copies > 1 { along_diagonal(&a, copies) } else { Ok(a) }
            }
        }
    }
}

/// The block-diagonal matrix of this many copies of `a`.
fn along_diagonal<T: Scalar>(a: &Csr<T>, copies: usize) -> Result<Csr<T>> {
    let times = |count: usize| {
        i32::try_from(count.saturating_mul(copies)).context("the copies pass 32-bit indices")
    };
    let (rows, cols, nnz) = (times(a.shape().0)?, times(a.shape().1)?, times(a.nnz())?);
    let repeated = |indices: &[i32], stride: usize, len: i32| -> Result<Vec<i32>> {
        let mut all = zeroed(len as usize)?;
        let shifted = (0..=copies)
            .flat_map(|copy| indices.iter().map(move |index| index + (copy * stride) as i32));
        all.iter_mut().zip(shifted).for_each(|(to, index)| *to = index);
        Ok(all)
    };
    let offsets = repeated(
        &a.pattern().offsets().slice(0..a.shape().0).to_vec()?,
        a.nnz(),
        rows.saturating_add(1),
    )?;
    let columns = repeated(&a.pattern().columns().to_vec()?, a.shape().1, nnz)?;
    let mut values = zeroed(nnz as usize)?;
    values.iter_mut().zip(a.values().to_vec()?.iter().cycle()).for_each(|(to, &value)| *to = value);
    Ok(Csr::new((rows as usize, cols as usize), offsets, columns, values)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn copies_stand_along_the_diagonal() {
        let a = Csr::<f32>::new((2, 3), vec![0, 0, 2], vec![0, 2], vec![1.0, 2.0]).unwrap();
        let twice = along_diagonal(&a, 2).unwrap();
        assert_eq!(twice.shape(), (4, 6));
        assert_eq!(twice.pattern().offsets().to_vec().unwrap(), [0, 0, 2, 2, 4]);
        assert_eq!(twice.pattern().columns().to_vec().unwrap(), [0, 2, 3, 5]);
    }
}
