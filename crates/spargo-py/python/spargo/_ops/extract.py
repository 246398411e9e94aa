"""Dense arrays and sums that are read out of a native matrix."""

from typing import Any

import numpy as np

from .._interop import dense
from .._interop.libraries import library_of
from .._native import Array, Matrix
from .convert import cast, moved
from .multiply import lend_output


def to_array(matrix: Matrix, out: Any) -> Any:
    """The matrix as a dense numpy array, or in `out` on its own device."""
    if out is None:
        return dense.to_numpy(moved(matrix, "cpu").dense().reshaped(matrix.shape))
    return written(matrix.dense().reshaped(matrix.shape), out)


def written(items: Array, out: Any) -> Any:
    """`out`, with these items in it."""
    dense.assign(lend_output(out, items.shape, items.dtype, items.device), items)
    library_of(out).settle(items.device)
    return out


def total(matrix: Matrix) -> Any:
    """The sum of all entries, as numpy's scalar in double precision."""
    # The stored values alone would leave out a mirrored triangle, and count a block's padding.
    matrix = matrix.general()
    terms, wide = matrix.values, np.promote_types(matrix.values.dtype, np.float64)
    if terms.device != "cpu" and max(matrix.shape) < terms.shape[0]:
        terms = cast(matrix, wide).sums(True)  # Fewer numbers then leave the card.
    return dense.to_numpy(terms).sum(dtype=wide)
