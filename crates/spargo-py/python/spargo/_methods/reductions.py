"""Sums, extremes and counts, of a whole matrix or along an axis."""

import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _native
from .._interop import dense
from .._interop.libraries import NUMPY
from .._interop.numbers import chosen_dtype, promoted
from .._native import Array, Matrix
from .._ops import convert, elementwise, extract
from .arithmetic import Arithmetic


def is_by_row(axis: Any) -> bool | None:
    """Whether numpy's `axis` reduces each row, or each column. None is for all."""
    if axis not in (None, 0, 1, -1, -2, (0, 1), (1, 0)):
        raise ValueError(f"axis is {axis!r}, not 0, 1 or None")
    return bool(axis in (1, -1)) if axis in (0, 1, -1, -2) else None


def _wide(indices: Array) -> Array:
    return dense.packed(indices, np.dtype(np.int64))


class Reductions(Arithmetic):
    def diagonal(self, k: int = 0) -> Any:
        """The k-th diagonal: a numpy array on the CPU, and on a GPU of the kind that `data` is."""
        items = self._diagonal(k)
        return self._shown(dense.copied(items, conjugate=True) if self._conjugated else items)

    def _diagonal(self, k: int) -> Array:
        matrix, k = self._storage.matrix(), -k if self._transposed else k
        if k:
            rows, columns = (
                range(side)[max(skip, 0) :]
                for side, skip in zip(matrix.shape, (-k, k), strict=True)
            )
            band = _native.band(matrix, k, k) if rows and columns else matrix
            matrix = _native.select(
                band, (rows.start, 1, len(rows)), (columns.start, 1, len(columns))
            )
        return matrix.diagonal()

    def trace(self, offset: int = 0) -> Any:
        """The sum of a diagonal, as numpy's scalar."""
        items = self._diagonal(offset)
        total = self.dtype.type(extract.total(Matrix.from_dense(items.reshaped((1, *items.shape)))))
        return total.conjugate() if self._conjugated else total

    def sum(self, axis: Any = None, dtype: DTypeLike | None = None, out: Any = None) -> Any:
        """The sum of each column for axis 0, or of each row for 1, as `diagonal` returns it.

        With no axis it is the sum of all, as numpy's scalar. `dtype` is the result's type, and
        `out` an array for it, as in scipy.
        """
        return self._total(is_by_row(axis), dtype, out, 1)

    def mean(self, axis: Any = None, dtype: DTypeLike | None = None, out: Any = None) -> Any:
        """The mean, with the arguments and results of `sum`. Zeros that are not stored count."""
        by_row = is_by_row(axis)
        count = math.prod(self.shape) if by_row is None else self.shape[by_row]
        return self._total(by_row, dtype, out, 1 / count if count else math.nan)

    def _total(self, by_row: bool | None, dtype: Any, out: Any, factor: float) -> Any:
        if dtype is None and out is None and self._storage.needs_torch():
            from ..torch._matrices import total

            return total(self, by_row, factor)
        wanted = self.dtype if dtype is None else chosen_dtype(dtype)
        matrix, is_conjugated = self._storage.matrix(), self._conjugated
        if by_row is not None:
            matrix = convert.cast(matrix, promoted(self.dtype, wanted))
            sums = matrix.sums(by_row != self._transposed)
        else:
            sums = NUMPY.lend(extract.total(matrix), "the sum")
        if is_conjugated or sums.dtype != wanted or factor != 1:
            sums = dense.copied(sums, wanted, factor, is_conjugated)
        if out is not None:
            return extract.written(sums, out)
        return dense.to_numpy(sums)[()] if by_row is None else self._dense_line(sums, by_row)

    def max(self, axis: Any = None, out: None = None, *, explicit: bool = False) -> Any:
        """The largest item of each column for axis 0, or of each row for 1, as a sparse vector.

        With no axis it is the largest of all. NaN wins. Zeros that are not stored count, unless
        `explicit`.

        >>> import spargo
        >>> spargo.csr_array([[-1.0, -3.0], [-2.0, 0.0]]).max(axis=1).toarray()
        array([-1.,  0.])
        """
        return self._extreme(True, axis, out, explicit)

    def min(self, axis: Any = None, out: None = None, *, explicit: bool = False) -> Any:
        """The smallest items, as `max` gives the largest."""
        return self._extreme(False, axis, out, explicit)

    def nanmax(self, axis: Any = None, out: None = None, *, explicit: bool = False) -> Any:
        """As `max`, but NaN wins only where there is nothing else."""
        return self._extreme(True, axis, out, explicit, skips_nan=True)

    def nanmin(self, axis: Any = None, out: None = None, *, explicit: bool = False) -> Any:
        """As `min`, but NaN wins only where there is nothing else."""
        return self._extreme(False, axis, out, explicit, skips_nan=True)

    def argmax(self, axis: Any = None, out: None = None, *, explicit: bool = False) -> Any:
        """Where `max` first finds each item, as dense integers. With no axis it counts by rows."""
        return self._place(True, axis, out, explicit)

    def argmin(self, axis: Any = None, out: None = None, *, explicit: bool = False) -> Any:
        """Where `min` first finds each item, as in `argmax`."""
        return self._place(False, axis, out, explicit)

    def _lines(self, by_row: bool | None, out: None) -> Matrix:
        """The matrix whose rows are reduced."""
        if out is not None:
            raise ValueError("a sparse matrix's extremes cannot be written to out")
        if 0 in (self.shape if by_row is None else [self.shape[by_row]]):
            raise ValueError(f"a matrix of shape {self.shape} has no items to take an extreme over")
        return self._general(transposed=by_row is False)

    def _extreme(
        self, largest: bool, axis: Any, out: None, explicit: bool, skips_nan: bool = False
    ) -> Any:
        by_row = is_by_row(axis)
        lines = self._lines(by_row, out)
        items = (
            _without_nan(lines, largest, explicit)
            if skips_nan
            else lines.extremes(largest, explicit)[0]
        )
        if by_row is not None:
            row = Matrix.from_dense(items.reshaped((1, *items.shape)))
            return self._sparse_line(self._storage.derived(row), by_row)
        function = [[np.minimum, np.maximum], [np.fmin, np.fmax]][skips_nan][largest]
        return function.reduce(dense.to_numpy(items)[_competing(lines, explicit)])

    def _place(self, largest: bool, axis: Any, out: None, explicit: bool) -> Any:
        lines = self._lines(by_row := is_by_row(axis), out)
        items, columns = lines.extremes(largest, explicit)
        if by_row is not None:
            return self._dense_line(_wide(columns), by_row)
        rows = np.arange(self.shape[0])[_competing(lines, explicit)]
        row = int(rows[(np.argmax if largest else np.argmin)(dense.to_numpy(items)[rows])])
        return row * self.shape[1] + int(dense.to_numpy(columns)[row])

    def getnnz(self, axis: Any = None) -> Any:
        """The number of entries, zeros included: in all, by column for axis 0, or by row."""
        if (by_row := is_by_row(axis)) is None:
            return self.nnz
        return self._shown(_wide(_native.row_lengths(self._general(transposed=not by_row))))

    def count_nonzero(self, axis: Any = None) -> Any:
        """As `getnnz`, of the entries that are not zero."""
        return self._result(elementwise.without_zeros(self._stored())).getnnz(axis)

    def nonzero(self) -> tuple[Any, Any]:
        """The rows and the columns of the entries that are not zero, by rows."""
        rows, columns = _native.coordinates(elementwise.without_zeros(self._general()))
        return self._shown(rows), self._shown(columns)


def _competing(lines: Matrix, explicit: bool) -> Any:
    """The index of the rows that have an item to compete."""
    return dense.to_numpy(_native.row_lengths(lines)) > 0 if explicit else slice(None)


def _without_nan(lines: Matrix, largest: bool, explicit: bool) -> Array:
    """Each row's extreme among its numbers, or NaN if it has none."""
    name, worst = ("fmax", -math.inf) if largest else ("fmin", math.inf)
    items = _native.apply(name, lines, worst).extremes(largest, explicit)[0]
    has_none = _native.apply("not_equal", lines, lines).extremes(False, explicit)[0]
    rows = [Matrix.from_dense(it.reshaped((1, *it.shape))) for it in (items, has_none)]
    return rows[0].add(1, math.nan, rows[1]).dense()
