"""What is done to each of a matrix's values, and the shapes that operands broadcast to."""

from typing import Any

from .._interop import dense
from .._interop.libraries import lend, library_of
from .._interop.numbers import Dtype, Pair, held_dtype, named_dtype, value_dtype
from .._interop.owners import borrow
from .._interop.tensors import refuse_gradient
from .._native import Array, Matrix, apply, kron, multiply_entries, select
from .._storage import Storage, Values, flat_values, shaped_values
from .convert import MIRRORED, cast


def with_data(storage: Storage, data: Any) -> tuple[Matrix, Values]:
    """The pattern with other values, which are shared if they are packed and of a value type."""
    matrix, (given, owner) = storage.unchecked, borrow(data, "data", may_track=True)
    dense.check_device("data", given.device, storage.device)
    if given.shape != (shape := shaped_values(matrix).shape):
        raise ValueError(f"data has shape {given.shape}, not {shape}")
    flat = flat_values(given, value_dtype(given.dtype), storage.device, storage.is_column_major)
    if owner is None or not flat.overlaps(given):
        refuse_gradient(data, "data that cannot be shared")
    return matrix.with_values(flat), Values(flat, owner if flat.overlaps(given) else None)


def scale(storage: Storage, factor: complex) -> None:
    """Multiply the values by a number, in place."""
    if isinstance(factor, complex) and storage.dtype.kind != "c":
        raise TypeError(f"{storage.dtype} values cannot be scaled in place by {factor}; use A * c")
    if factor.imag and storage.unchecked.structure == "hermitian":
        raise ValueError(f"a Hermitian matrix times {factor} is not Hermitian; use A * c")
    values = storage.prepare_write().values
    # A card's kernel reads one array and writes another.
    dense.assign(values, values if storage.device == "cpu" else dense.copied(values), factor)


def scale_along(storage: Storage, of_rows: bool, factors: Any) -> None:
    """Multiply each row, or else each column, by its factor, in place."""
    given = lend(factors, "factors")
    if len(given.shape) != 1:
        raise ValueError(f"factors has shape {given.shape}, not one dimension")
    dense.check_device("factors", given.device, storage.device)
    items = dense.packed(given, storage.dtype)
    storage.prepare_write().scale(of_rows, items)
    library_of(factors).settle(storage.device)


def hold_booleans(*storages: Storage) -> bool:
    """Whether all came from booleans, and were not given weights through `data` since."""
    if not all(storage.is_boolean for storage in storages):
        return False
    each = (_flat(storage.matrix()) for storage in storages)
    return all(_count_equal(it, 0) + _count_equal(it, 1) == it.values.shape[0] for it in each)


def _count_equal(matrix: Matrix, number: int) -> int:
    return without_zeros(apply("equal", matrix, number)).values.shape[0]


def without_zeros(matrix: Matrix) -> Matrix:
    return matrix.pruned(0, False, None)


def _flat(matrix: Matrix) -> Matrix:
    """General CSR with exactly the stored values, in their order."""
    if not matrix.blocks and matrix.structure not in MIRRORED:
        return matrix
    return on_diagonal(matrix.values)


def on_diagonal(values: Array) -> Matrix:
    """The diagonal matrix that shares these packed values."""
    return Matrix.identity(values.device, values.shape[0], values.dtype.str).with_values(values)


def truths(matrix: Matrix) -> Matrix:
    """The matrix of counts with 1 for each that is not 0."""
    return matrix.with_values(apply("not_equal", _flat(matrix), 0).values)


def held_as(matrix: Matrix, dtype: Any) -> Matrix:
    """The matrix in the type that holds the named one, with only values that the named one has."""
    kind = named_dtype(dtype).kind
    if kind == "b":
        return cast(
            matrix.with_values(apply("real", _flat(truths(matrix))).values), held_dtype(dtype)
        )
    matrix = cast(matrix, held_dtype(dtype))
    return matrix.with_values(apply("trunc", _flat(matrix)).values) if kind in "iu" else matrix


def ones(shape: Pair, dtype: Dtype, device: str) -> Matrix:
    """The matrix that stores 1 at every place."""
    one = Matrix.identity(device, 1, dtype.str)
    return kron(select(one, (0, 0, shape[0]), (0, 1, 1)), select(one, (0, 1, 1), (0, 0, shape[1])))


def filled(matrix: Matrix) -> Matrix:
    """The matrix with its zeros stored too."""
    return matrix.add(1, 0, ones(matrix.shape, matrix.values.dtype, matrix.values.device))


def repeated(matrix: Matrix, shape: Pair) -> Matrix:
    """The matrix with a side of 1 repeated to the length that the shape has."""
    if matrix.shape == shape:
        return matrix
    rows, columns = (
        (0, int(own != 1), side) for own, side in zip(matrix.shape, shape, strict=True)
    )
    return select(matrix, rows, columns)


def broadcast_shape(first: tuple[int, ...], second: tuple[int, ...]) -> Pair:
    """The shape that a matrix's and an operand's broadcast to."""
    sides = list(zip(first, (1, 1, *second)[-2:], strict=True))
    if len(second) > 2 or any(own != other and 1 not in (own, other) for own, other in sides):
        raise ValueError(f"inconsistent shapes: {first} and {second}")
    rows, columns = (other if own == 1 else own for own, other in sides)
    return rows, columns


def product(a: Matrix, b: Matrix) -> Matrix:
    """The elementwise product of two matrices of one type, which broadcast."""
    shape = broadcast_shape(a.shape, b.shape)
    if shape in (a.shape, b.shape):
        return multiply_entries(a, b) if a.shape == shape else multiply_entries(b, a)
    return kron(a, b)  # One is a row and the other a column.
