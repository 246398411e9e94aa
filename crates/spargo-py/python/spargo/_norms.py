"""The norms of vectors and of matrices."""

import math
from typing import Any

import numpy as np

from . import _native
from ._interop import dense
from ._interop.device_array import DeviceArray
from ._matrix import sparray
from ._methods.base import sparse_operand
from ._methods.reductions import is_by_row
from ._native import Array, Matrix
from ._ops import convert, elementwise, vectors


def norm(x: Any, ord: Any = None, axis: Any = None) -> Any:
    """The Euclidean norm of a dense vector, or scipy's norm of a sparse matrix.

    A vector's squares never overflow, and its result is as `vdot`'s. A matrix's norm is numpy's
    scalar: Frobenius's by default, or for an `ord` of ±1 and ±inf an extreme of the magnitudes'
    sums by column or by row. With an axis it is a vector of each row's or column's `ord`-norm.

    >>> import spargo
    >>> A = spargo.csr_array([[3.0, -4.0], [0.0, 2.0]])
    >>> float(spargo.norm(A, 1)), spargo.norm(A, axis=1)
    (6.0, array([5., 2.]))
    """
    if (matrix := sparse_operand(x)) is None:
        if ord not in (None, 2) or axis is not None:
            raise ValueError("a dense vector has only its Euclidean norm here, with no axis")
        return vectors.norm(x)
    if x.ndim == 1:
        return dense.to_numpy(_of_rows(abs(matrix)._general(), ord))[0]
    if (by_row := is_by_row(axis)) is not None:
        return matrix._shown(_of_rows(abs(matrix)._general(transposed=not by_row), ord))
    return _of_matrix(matrix.T if axis == (1, 0) else matrix, ord)


def _of_matrix(matrix: sparray, ord: Any) -> Any:
    if ord in (None, "fro", "f"):
        total = vectors.norm(DeviceArray(matrix._stored().values))
        return total.to_numpy()[()] if isinstance(total, DeviceArray) else total[()]
    if ord not in (1, -1, math.inf, -math.inf):
        raise NotImplementedError(f"ord is {ord!r}, not ±1, ±inf or 'fro'; convert with to_scipy()")
    sums = dense.to_numpy(abs(matrix)._general(transposed=abs(ord) == 1).sums(True))
    return sums.max(initial=0) if ord > 0 else sums.min()


def _of_rows(sizes: Matrix, ord: Any) -> Array:
    """The norm of each row of magnitudes."""
    if isinstance(ord, str):
        raise ValueError(f"ord is {ord!r}, which is no norm of a vector")
    ord = 2 if ord is None else ord
    if abs(ord) == math.inf:
        return sizes.extremes(ord > 0, False)[0]
    if ord in (0, 1):
        return (sizes if ord else elementwise.truths(sizes)).sums(True)
    if ord < 0:
        raise NotImplementedError(f"ord is {ord}, which is negative; convert with to_scipy()")
    sums = _native.apply("power", convert.cast(sizes, np.dtype(np.float64)), ord).sums(True)
    roots = _native.apply("power", elementwise.on_diagonal(sums), 1 / ord).values
    return dense.packed(roots, sizes.values.dtype)
