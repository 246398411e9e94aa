"""What a matrix and its views share, and what the classes ask of a native matrix."""

import math
from typing import Any, Literal

from . import _dense
from ._gradients import is_tensor, note_change, refuse_gradient
from ._libraries import NUMPY, Library, library_for
from ._native import Array, Matrix
from ._numbers import Dtype, Pair, pair

Order = Literal["C", "F"]


class Storage:
    """A native matrix, with what Python knows of its values."""

    def __init__(self, matrix: Matrix, origin: Library = NUMPY, tensor: Any = None) -> None:
        self.origin = origin
        self.device = matrix.values.device
        self.replace(matrix, tensor)

    def replace(self, matrix: Matrix, tensor: Any) -> None:
        """Take new values, which came from `tensor` if that is PyTorch's."""
        self.unchecked = matrix
        self.dtype = matrix.values.dtype
        # A gradient can be asked of these at any later time.
        self.tensors = [tensor] if is_tensor(tensor) else []
        self.shown: Any = None

    def matrix(self) -> Matrix:
        """The matrix, for an operation that gives its values no gradient."""
        for tensor in self.tensors:
            refuse_gradient(tensor, "the matrix's values")
        return self.unchecked

    def note_change(self) -> None:
        """Tell PyTorch that the values were overwritten."""
        for tensor in self.tensors:
            note_change(tensor)

    def data(self) -> Any:
        """The values as another library's array."""
        if self.shown is None:
            self.shown = library_for(self.device, self.origin).wrap(shaped_values(self.unchecked))
            if is_tensor(self.shown):
                self.tensors.append(self.shown)
        return self.shown


def shaped_values(matrix: Matrix) -> Array:
    """The values, which for a block matrix are indexed by block, row and column."""
    if matrix.blocks is None:
        return matrix.values
    (height, width), column_major = matrix.blocks
    count = matrix.values.shape[0] // (height * width)
    if column_major:
        return matrix.values.reshaped((count, width, height)).transposed()
    return matrix.values.reshaped((count, height, width))


def flat_values(values: Array, dtype: Dtype, device: str, column_major: bool = False) -> Array:
    """The inverse of `shaped_values`. It copies only what it must."""
    stored = values.transposed() if column_major else values
    return _dense.moved(_dense.packed(stored, dtype), device).reshaped((math.prod(values.shape),))


def cast(matrix: Matrix, dtype: Dtype) -> Matrix:
    """The matrix, or one with the same pattern if its type is another."""
    return matrix if matrix.values.dtype == dtype else scaled(matrix, dtype)


def scaled(
    matrix: Matrix, dtype: Dtype | None = None, factor: complex = 1, conjugate: bool = False
) -> Matrix:
    """A multiple of the matrix or of its conjugate, with values of its own."""
    if matrix.structure == "hermitian" and factor.imag:
        matrix = matrix.general()
    return matrix.with_values(_dense.copied(matrix.values, dtype, factor, conjugate))


def moved(matrix: Matrix, device: str) -> Matrix:
    return matrix.with_values(_dense.moved(matrix.values, device))


def blocks_of(matrix: Matrix) -> tuple[Pair, bool]:
    """The shape of a block, and whether it is column-major."""
    return matrix.blocks or ((1, 1), False)


def blocked(matrix: Matrix, blocksize: Pair | None, order: Order | None) -> Matrix:
    if order not in (None, "C", "F"):
        raise ValueError(f"order is {order!r}, not 'C' or 'F'")
    block, column_major = blocks_of(matrix)
    block = block if blocksize is None else pair(blocksize, "blocksize")
    blocks = block, column_major if order is None else order == "F"
    return matrix if blocks == matrix.blocks else matrix.blocked(*blocks)
