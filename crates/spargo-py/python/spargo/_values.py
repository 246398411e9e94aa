"""What a matrix of any format does with its values, while its pattern stays."""

from typing import Any, Self

import numpy as np
from numpy.typing import DTypeLike

from . import _dense
from ._devices import device_name
from ._libraries import lend
from ._native import Matrix
from ._numbers import chosen_dtype, is_scalar, promoted, scalar, value_dtype
from ._operator import Operator
from ._storage import Storage, blocks_of, flat_values, moved, scaled, shaped_values


class Values(Operator):
    """An operator whose values can be edited, copied, cast, moved and scaled."""

    @property
    def data(self) -> Any:
        """The stored values, to read or edit in place. A view shows those of its matrix.

        On the CPU they are a numpy array. On a GPU they are an array of the library that the matrix
        came from, or else of CuPy or PyTorch if one is imported, or else a `DeviceArray`. Assigning
        an array of the same shape replaces them, and keeps the pattern's plans.
        """
        return self._storage.data()

    @data.setter
    def data(self, values: Any) -> None:
        storage = self._storage
        if values is storage.shown is not None:  # As after `A.data *= 2`.
            return
        matrix, given = storage.unchecked, lend(values, "data")
        _dense.check_device("data", given.device, self.device)
        if given.shape != (shape := shaped_values(matrix).shape):
            raise ValueError(f"data has shape {given.shape}, not {shape}")
        _, column_major = blocks_of(matrix)
        flat = flat_values(given, value_dtype(given.dtype), self.device, column_major)
        storage.replace(matrix.with_values(flat), values)

    def conj(self) -> Self:
        """The conjugate, as a new matrix."""
        return self._scaled(conjugate=True)

    conjugate = conj

    def copy(self) -> Self:
        """A matrix with its own values. It shares the pattern, and so the plans."""
        return self._scaled()

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Self:
        """The matrix with values of another type. Imaginary parts are never dropped."""
        wanted = chosen_dtype(dtype)
        return self._scaled(wanted) if copy or wanted != self.dtype else self

    def to(self, device: object) -> Self:
        """The matrix itself if it is on the device, and else a copy there."""
        name = device_name(device)
        return self if name == self.device else self._holding(moved(self._storage.matrix(), name))

    def _scaled(self, dtype: Any = None, factor: complex = 1, conjugate: bool = False) -> Self:
        factor = factor.conjugate() if self._conjugated else factor
        return self._holding(scaled(self._storage.matrix(), dtype, factor, conjugate))

    def _holding(self, matrix: Matrix) -> Self:
        """The same kind of matrix or view, of other storage."""
        result = type(self).__new__(type(self))
        result._bind(Storage(matrix, self._storage.origin), self._transposed, self._conjugated)
        return result

    def __mul__(self, factor: Any) -> Self:
        if not is_scalar(factor):
            return NotImplemented
        number = scalar(factor, "the factor")
        # As in scipy, one of numpy's scalars can raise the precision and one of Python's cannot.
        own = factor.dtype if isinstance(factor, np.generic | np.ndarray) else self.dtype
        return self._scaled(value_dtype(promoted(self.dtype, own, number)), number)

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> Self:
        return self * (1 / divisor) if is_scalar(divisor) else NotImplemented

    def __neg__(self) -> Self:
        return self * -1
