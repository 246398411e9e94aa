"""The product with a dense operand of any library, type and strides."""

from typing import Any

import numpy as np

from .._interop import dense
from .._interop.libraries import library_of
from .._interop.numbers import Dtype, Pair, promoted
from .._native import Array, Frozen, Matrix
from .convert import cast, scaled

# The native half's numbers for what is applied to the matrix.
PLAIN, TRANSPOSE, ADJOINT = range(3)


def op_of(transposed: bool, conjugated: bool) -> int:
    return (ADJOINT if conjugated else TRANSPOSE) if transposed else PLAIN


def factor_of(matrix: Matrix, transposed: bool, conjugated: bool) -> Matrix:
    """What a view's op applies to. The native product has no op for the conjugate alone."""
    needs_copy = conjugated and not transposed and matrix.values.dtype.kind == "c"
    return scaled(matrix, conjugate=True) if needs_copy else matrix


def multiply(matrix: Matrix, op: int, alpha: complex, x: Any, beta: complex, out: Any) -> Any:
    """α·op(A)·x + β·out, for a vector x or for each of its columns."""
    shape, values = matrix.shape if op == PLAIN else matrix.shape[::-1], matrix.values
    own, device = values.dtype, values.device
    source, result, target, dtype = operands(shape, own, device, alpha, x, beta, out)
    is_usable = all(it.dtype == own and (it.is_packed or it.is_matrix) for it in (source, target))
    if is_usable and own == dtype and (out is None or not target.overlaps(source)):
        matrix.multiply(op, alpha, source, beta, target, library_of(x).stream(x))
    else:
        multiply_strided(cast(matrix, dtype), dtype, op, alpha, source, beta, target)
    return finish(x, out, result, device)


def operands(
    size: Pair, own: Dtype, device: str, alpha: complex, x: Any, beta: complex, out: Any
) -> tuple[Array, Any, Array, Dtype]:
    """For such a matrix: the items of x, the result and its items, and the product's type."""
    library = library_of(x)
    source = library.lend(x, "x")
    check_shape(size, given := source.shape)
    dense.check_device("x", source.device, device)
    shape, dtype = (size[0], *given[1:]), promoted(own, source.dtype, alpha, beta)
    if out is not None:
        result, target = out, lend_output(out, shape, dtype, device)
        # What out has gathered must not be rounded to a narrower product's type.
        dtype = promoted(dtype, target.dtype) if beta else dtype
    elif beta == 0:
        result, target = library.allocate(x, device, shape, dtype)
    else:
        raise ValueError(f"beta is {beta}, but there is no out for it to scale")
    return source, result, target, dtype


def check_shape(size: Pair, given: tuple[int, ...]) -> None:
    """Refuse an x of the given shape, unless a matrix of this size can multiply it."""
    rows, columns = size
    if not given:
        raise ValueError("x is a scalar; use '*' to scale a matrix")
    if len(given) > 2 or given[0] != columns:
        raise ValueError(
            f"dimension mismatch: x has shape {given}, but a {rows}×{columns} matrix needs "
            f"({columns},) or ({columns}, k)"
        )


def finish(x: Any, out: Any, result: Any, device: str) -> Any:
    """The result as the caller gets it, once the product is queued."""
    library = library_of(x)
    library.settle(device)
    if out is None:
        return library.present(x, result)
    library_of(out).settle(device)
    return out


def multiply_strided(
    matrix: Matrix | Frozen,
    dtype: Dtype,
    op: int,
    alpha: complex,
    x: Array,
    beta: complex,
    y: Array,
) -> None:
    """The native half takes x and y in the matrix's type, by rows or by columns, and apart."""
    x = dense.usable(x, dtype)
    if (y.is_packed or y.is_matrix) and y.dtype == dtype and not y.overlaps(x):
        matrix.multiply(op, alpha, x, beta, y)
        return
    sums = scratch(y, dtype, beta)
    matrix.multiply(op, alpha, x, beta, sums)
    dense.assign(y, sums)


def scratch(y: Array, dtype: Dtype, beta: complex) -> Array:
    """A packed stand-in for y, whose items are read only if β will scale them."""
    return dense.copied(y, dtype) if beta else Array.zeros(y.device, y.shape, dtype.str)


def lend_output(out: Any, shape: tuple[int, ...], dtype: Dtype, device: str) -> Array:
    target = library_of(out).lend_output(out, "out")
    dense.check_device("out", target.device, device)
    if target.shape != shape:
        raise ValueError(f"dimension mismatch: out has shape {target.shape}, not {shape}")
    if target.dtype.char not in "fdFD" or not np.can_cast(dtype, target.dtype, "same_kind"):
        raise TypeError(f"out holds {target.dtype}, but the product is {dtype}")
    if not target.writable:
        raise ValueError("out is read-only")
    axes = zip(target.shape, target.strides, strict=True)
    if not target.is_packed and any(length > 1 and step == 0 for length, step in axes):
        raise ValueError("out is broadcast, so its items share memory")
    return target
