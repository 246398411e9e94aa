//! Assembly: from entries in any order to rows that are sorted and summed.

mod cpu;

use crate::index::check_fit;
use crate::{Base, Csr, Error, Indices, Result, Scalar, Slice};

impl<T: Scalar, X: Indices> Csr<T, X> {
    /// Assembles a matrix from (row, column, value) triplets in any order, counted from 0.
    /// Triplets at one place are summed in the order given.
    ///
    /// ```
    /// let a: spargo::Csr<f64> = spargo::Csr::from_triplets((2, 2), &[1, 0, 1], &[0, 1, 0], &[1.0, 2.0, 4.0])?;
    /// assert_eq!(a.values().to_vec()?, [2.0, 5.0]);
    /// # Ok::<(), spargo::Error>(())
    /// ```
    pub fn from_triplets<'a>(
        shape: (usize, usize),
        rows: impl Into<Slice<'a, X::Column>>,
        columns: impl Into<Slice<'a, X::Column>>,
        values: impl Into<Slice<'a, T>>,
    ) -> Result<Self> {
        let (rows, columns, values) = (rows.into(), columns.into(), values.into());
        if rows.len() != values.len() || columns.len() != values.len() {
            let lengths = (rows.len(), columns.len(), values.len());
            return Err(Error::invalid_matrix(format!(
                "the rows, columns and values have unequal lengths {lengths:?}"
            )));
        }
        let device = values.device();
        device.check_holds(
            "assembly",
            "the value array",
            &[("the row array", rows.device()), ("the column array", columns.device())],
        )?;
        check_fit::<X>(shape, values.len(), Base::Zero)?;
        cpu::assemble(shape, &rows.to_host()?, &columns.to_host()?, &values.to_host()?)?
            .into_device(device)
    }
}
