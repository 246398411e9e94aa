//! Writing an edge list.

use spargo::{Index, Indices, Scalar};

use crate::Result;
use crate::error::refuse;
use crate::write::{Fetched, Lines, push_index, push_value};

/// The comments say all that the reader would otherwise have to assume. A mirrored matrix is written by
/// the triangle that it stores.
pub fn write_edges<T: Scalar, X: Indices>(
    out: Lines,
    a: &Fetched<T, X>,
    separator: u8,
) -> Result<()> {
    if T::DTYPE.is_complex() {
        refuse!("an edge list holds real weights; write complex values as .mtx or .npz");
    }
    let kind = if a.symmetry.is_mirrored() { "undirected" } else { "directed" };
    let names = ["source", "target", "weight"].join(&char::from(separator).to_string());
    let (rows, columns) = a.shape;
    let header =
        format!("# shape: ({rows}, {columns})\n# {kind} graph\n# index base: 0\n{names}\n");
    out.write(&header, a.values.len(), &|range, text| {
        for (row, entries) in a.rows_of(range) {
            for at in entries {
                for node in [row, a.columns[at].to_usize() - a.base] {
                    push_index(text, node);
                    *text.last_mut().expect("an index ends in a space") = separator;
                }
                push_value(text, a.values[at]);
            }
        }
    })
}
