//! Writing Matrix Market text.

use spargo::{Dtype, Index, Indices, Scalar};

use crate::Result;
use crate::matrix::Symmetry;
use crate::write::{Fetched, Lines, push_index, push_value};

/// A mirrored matrix is written as such, by its lower triangle, which the format asks for.
pub fn write_coordinate<T: Scalar, X: Indices>(out: Lines, a: &Fetched<T, X>) -> Result<()> {
    let Fetched { shape, symmetry, .. } = *a;
    let banner = banner("coordinate", T::DTYPE, symmetry);
    let header = format!("{banner}{} {} {}\n", shape.0, shape.1, a.values.len());
    out.write(&header, a.values.len(), &|range, text| {
        for (row, entries) in a.rows_of(range) {
            let mut row_digits = itoa::Buffer::new();
            let row_digits = row_digits.format(row + 1).as_bytes();
            for at in entries {
                let (column, mut value) = (a.columns[at].to_usize() - a.base, a.values[at]);
                if symmetry.is_mirrored() && column > row {
                    push_index(text, column + 1);
                    push_index(text, row + 1);
                    value = symmetry.mirror(value);
                } else {
                    text.extend_from_slice(row_digits);
                    text.push(b' ');
                    push_index(text, column + 1);
                }
                push_value(text, value);
            }
        }
    })
}

/// Writes a vector as a matrix of one column, which every reader takes.
pub fn write_array<T: Scalar>(out: Lines, values: &[T]) -> Result<()> {
    let header = format!("{}{} 1\n", banner("array", T::DTYPE, Symmetry::General), values.len());
    out.write_values(&header, values)
}

fn banner(layout: &str, dtype: Dtype, symmetry: Symmetry) -> String {
    let (field, symmetry) = match (dtype.is_complex(), symmetry) {
        (true, _) => ("complex", symmetry),
        (false, Symmetry::Hermitian) => ("real", Symmetry::Symmetric),
        (false, _) => ("real", symmetry),
    };
    format!("%%MatrixMarket matrix {layout} {field} {}\n", symmetry.name())
}
