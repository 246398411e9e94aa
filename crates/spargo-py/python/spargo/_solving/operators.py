"""The caller's own operators, and the arrays that pass between them and the native half."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .. import _native
from .._frozen import frozen_array
from .._interop import dense
from .._interop.libraries import lend, library_of
from .._interop.numbers import Dtype
from .._matrix import sparray
from .._native import Array


def is_operator(given: Any) -> bool:
    """Whether this is known only by its products."""
    is_matrix = isinstance(given, sparray | frozen_array)
    return not is_matrix and (hasattr(given, "matvec") or callable(given))


def shown(items: Array, like: Any) -> Any:
    """A copy of the items, as the kind of array that `like` is."""
    library = library_of(like)
    result, target = library.allocate(like, items.device, items.shape, items.dtype)
    dense.assign(target, items)
    library.settle(items.device)
    return library.present(like, result)


def product_of(given: Any, name: str, like: Any, rows: int) -> Callable[[Array, Array], None]:
    """``apply(x, y)`` for an operator, function or matrix that takes arrays of `like`'s kind."""
    if tuple(shape := getattr(given, "shape", (rows, rows))) != (rows, rows):
        raise ValueError(f"dimension mismatch: {name} has shape {shape}, not ({rows}, {rows})")
    if not (is_operator(given) or hasattr(given, "__matmul__")):
        raise TypeError(f"{name} is a {type(given).__name__}, not a matrix, operator or function")
    multiply = getattr(given, "matvec", given) if is_operator(given) else lambda x: given @ x

    def apply(x: Array, y: Array) -> None:
        product = lend(multiply(shown(x, like)), f"{name}'s product")
        dense.assign(y, as_vector(product, f"{name}'s product", rows, y.device))

    return apply


def as_vector(items: Array, name: str, rows: int, device: str) -> Array:
    if items.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"dimension mismatch: {name} has shape {items.shape}, not ({rows},)")
    dense.check_device(name, items.device, device)
    return items if len(items.shape) == 1 else dense.packed(items, items.dtype).reshaped((rows,))


def columns_of(matrix: Array, dtype: Dtype) -> Iterator[Array]:
    """A packed copy of each column in turn."""
    lines = dense.packed(matrix.transposed(), dtype)
    for at in range(matrix.shape[1]):
        column = Array.zeros(matrix.device, matrix.shape[:1], dtype.str)
        _native.copy_row(column, 0, lines, at)
        yield column


def assign_columns(matrix: Array, columns: Iterable[Array]) -> None:
    lines = Array.zeros(matrix.device, matrix.shape[::-1], matrix.dtype.str)
    for at, column in enumerate(columns):
        _native.copy_row(lines, at, column, 0)
    dense.assign(matrix, lines.transposed())
