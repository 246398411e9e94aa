"""Matrices from their diagonals."""

import operator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _native
from .._interop import dense
from .._interop.devices import device_name
from .._interop.libraries import lend, library_of
from .._interop.numbers import Pair, held_dtype, is_scalar, pair, value_dtype
from .._matrix import csr_array
from .._native import Matrix
from .._ops import elementwise
from .._storage import Storage
from .finish import finished


def _length(shape: Pair, k: int) -> int:
    return max(min(shape[0] + min(k, 0), shape[1] - max(k, 0)), 0)


def diags_array(
    diagonals: Any,
    /,
    *,
    offsets: Any = 0,
    shape: Pair | None = None,
    format: str | None = None,
    dtype: DTypeLike | None = None,
    device: object = None,
) -> Any:
    """The matrix with each of these diagonals at its offset, or with one at a single offset.

    A diagonal is an array, or one number for its whole length. Zeros are not stored. By default the
    matrix is CSR, is as small a square as holds the first diagonal, and is where that is.

    >>> import spargo
    >>> spargo.diags_array([-1.0, 2.0], offsets=[-1, 0], shape=(2, 3)).toarray()
    array([[ 2.,  0.,  0.],
           [-1.,  2.,  0.]])
    """
    if is_scalar(offsets):
        is_wrapped = (
            isinstance(diagonals, list | tuple) and diagonals and not is_scalar(diagonals[0])
        )
        is_wrapped = is_wrapped or getattr(diagonals, "ndim", 1) == 2
        diagonals, offsets = diagonals if is_wrapped else [diagonals], [offsets]
    offsets = [operator.index(k) for k in offsets]
    count = diagonals.shape[0] if hasattr(diagonals, "shape") else len(diagonals)
    if count != len(offsets) or len(set(offsets)) != count or not count:
        raise ValueError(f"{count} diagonals need as many different offsets, not {offsets}")
    sources = [diagonals[at] for at in range(count)]
    given = [lend(source, "a diagonal") for source in sources]
    if any(len(items.shape) > 1 for items in given):
        raise ValueError("a diagonal has more than one dimension")
    side = (*given[0].shape, 1)[0] + abs(offsets[0])
    size = (side, side) if shape is None else pair(shape, "shape")
    place = given[0].device if device is None else device_name(device)
    common = np.result_type(*(items.dtype for items in given))
    held = value_dtype(common) if dtype is None else held_dtype(dtype)

    lines = []
    for k, source, items in zip(offsets, sources, given, strict=True):
        length, found = _length(size, k), (*items.shape, 1)[0]
        if not -size[0] <= k <= size[1] or (found < length and found != 1):
            raise ValueError(f"diagonal {k} of shape {size} has {length} items, not {found}")
        if found == 1:
            items = _native.full(
                place, length, held.str, dense.to_numpy(dense.packed(items, held)).item()
            )
        elif found > length:
            items = lend(source[:length], "a diagonal")
        lines.append((k, dense.moved(dense.packed(items, held), place)))
    matrix = elementwise.without_zeros(_native.from_diagonals(size, lines))
    for source, items in zip(sources, given, strict=True):
        library_of(source).settle(items.device)
    storage = Storage(matrix, library_of(sources[0]), is_boolean=common.kind == "b")
    return finished(storage, format, dtype)


def eye_array(
    m: int,
    n: int | None = None,
    *,
    k: int = 0,
    dtype: DTypeLike = float,
    format: str | None = None,
    device: object = "cpu",
) -> Any:
    """The m×n matrix with ones on its k-th diagonal. By default it is the identity, as CSR."""
    shape, k = pair((m, m if n is None else n), "the shape"), operator.index(k)
    matrix = Matrix.identity(device_name(device), _length(shape, k), held_dtype(dtype).str)
    if matrix.shape != shape:
        matrix = _native.from_diagonals(shape, [(k, matrix.values)])
    return finished(Storage(matrix), format, dtype)


def diags(
    diagonals: Any,
    offsets: Any = 0,
    shape: Pair | None = None,
    format: str | None = None,
    dtype: DTypeLike | None = None,
    *,
    device: object = None,
) -> Any:
    """`diags_array`, as an `spmatrix`."""
    matrix = diags_array(diagonals, offsets=offsets, shape=shape, dtype=dtype, device=device)
    return finished(matrix._storage, format, old=True)


def spdiags(
    data: Any,
    diags: Any,
    m: int | Pair | None = None,
    n: int | None = None,
    format: str | None = None,
    *,
    device: object = None,
) -> Any:
    """An `spmatrix` from rows of `data` whose items are lined up with the matrix's columns."""
    data = np.atleast_2d(data) if isinstance(data, list | tuple | np.ndarray) else data
    data = data.reshape(1, -1) if data.ndim == 1 else data
    width, offsets = data.shape[1], np.atleast_1d(diags).tolist()
    shape = pair((width, width) if m is None else m if n is None else (m, n), "the shape")
    if data.shape[0] != len(offsets):
        raise ValueError(f"{data.shape[0]} diagonals need as many offsets, not {offsets}")
    # Columns past the end of the data hold nothing, and so do diagonals outside the matrix.
    inner = shape[0], min(shape[1], width)
    kept = [(at, k) for at, k in enumerate(offsets) if _length(inner, k)]
    lines = [data[at, max(k, 0) :][: _length(inner, k)] for at, k in kept] or [data[0, :0]]
    ks = [k for _, k in kept] or [inner[1]]
    matrix = diags_array(lines, offsets=ks, shape=inner, device=device)
    if inner != shape:
        matrix.resize(shape)
    return finished(matrix._storage, format, old=True)


def dia_array(
    source: Any, shape: Pair | None = None, device: object = None, *, dtype: DTypeLike | None = None
) -> Any:
    """CSR from ``(data, offsets)`` as `spdiags` reads them, or from a source of `csr_array`."""
    if not isinstance(source, tuple) or is_scalar(source[0]):
        return csr_array(source, shape, device, dtype=dtype)
    if shape is None:
        raise ValueError("(data, offsets) need a shape")
    data, offsets = source
    return finished(spdiags(data, offsets, shape, device=device)._storage, None, dtype)


def dia_matrix(
    source: Any, shape: Pair | None = None, device: object = None, *, dtype: DTypeLike | None = None
) -> Any:
    """`dia_array`, as an `spmatrix`."""
    return finished(dia_array(source, shape, device, dtype=dtype)._storage, None, old=True)


def eye(
    m: int,
    n: int | None = None,
    k: int = 0,
    dtype: DTypeLike = float,
    format: str | None = None,
    *,
    device: object = "cpu",
) -> Any:
    """`eye_array`, as an `spmatrix`."""
    return finished(eye_array(m, n, k=k, dtype=dtype, device=device)._storage, format, old=True)


def identity(
    n: int, dtype: DTypeLike = float, format: str | None = None, *, device: object = "cpu"
) -> Any:
    """The n×n identity, as an `spmatrix`."""
    return eye(n, n, 0, dtype, format, device=device)
