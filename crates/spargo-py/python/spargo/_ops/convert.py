"""A native matrix in another type, format or structure, or on another device."""

from typing import Literal

from .._interop import dense
from .._interop.numbers import Dtype, Pair, pair
from .._native import Matrix

Order = Literal["C", "F"]

# The structures that store one triangle, and stand for both.
MIRRORED = "symmetric", "hermitian"


def cast(matrix: Matrix, dtype: Dtype) -> Matrix:
    """The matrix, or one with the same pattern if its type is another."""
    return matrix if matrix.values.dtype == dtype else scaled(matrix, dtype)


def scaled(
    matrix: Matrix, dtype: Dtype | None = None, factor: complex = 1, conjugate: bool = False
) -> Matrix:
    """A multiple of the matrix or of its conjugate, with values of its own."""
    if matrix.structure == "hermitian" and factor.imag:
        matrix = matrix.general()
    return matrix.with_values(dense.copied(matrix.values, dtype, factor, conjugate))


def moved(matrix: Matrix, device: str) -> Matrix:
    return matrix.with_values(dense.moved(matrix.values, device))


def viewed(matrix: Matrix, transposed: bool, conjugated: bool) -> Matrix:
    """The matrix that a view of this one stands for, in the same format."""
    if transposed:
        blocks, matrix = matrix.blocks, matrix.transposed()
        matrix = matrix.blocked(blocks[0][::-1], blocks[1]) if blocks else matrix
    needs_copy = conjugated and matrix.values.dtype.kind == "c"
    return scaled(matrix, conjugate=True) if needs_copy else matrix


def as_csr(matrix: Matrix, structure: str | None = None) -> Matrix:
    """The matrix as CSR, declared to have a structure. One stored triangle keeps its meaning."""
    matrix = matrix.general() if matrix.blocks else matrix
    if structure is None or structure == matrix.structure:
        return matrix
    means_the_same = structure in MIRRORED and matrix.values.dtype.kind != "c"
    if matrix.structure in MIRRORED and not means_the_same:
        matrix = matrix.general()
    return matrix.declared(structure)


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
