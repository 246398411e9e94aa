"""What is done to a matrix's values, while its pattern stays."""

from typing import Any

from .._interop import dense
from .._interop.libraries import lend, library_of
from .._interop.numbers import value_dtype
from .._interop.owners import borrow
from .._native import Array, Matrix
from .._storage import Storage, Values, flat_values, shaped_values


def with_data(storage: Storage, data: Any) -> tuple[Matrix, Values]:
    """The pattern with other values, which are shared if they are packed and of a value type."""
    matrix, (given, owner) = storage.unchecked, borrow(data, "data")
    dense.check_device("data", given.device, storage.device)
    if given.shape != (shape := shaped_values(matrix).shape):
        raise ValueError(f"data has shape {given.shape}, not {shape}")
    flat = flat_values(given, value_dtype(given.dtype), storage.device, storage.is_column_major)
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
    each = (dense.to_numpy(storage.matrix().values) for storage in storages)
    return all(((values == 0) | (values == 1)).all() for values in each)


def truths(matrix: Matrix) -> Matrix:
    """The matrix of counts with 1 for each that is not 0."""
    ones = Array.from_buffer((dense.to_numpy(matrix.values) != 0).astype(matrix.values.dtype))
    return matrix.with_values(dense.moved(ones, matrix.values.device))
