"""Index arrays of any library and type, made ready for the native half to copy and validate."""

from typing import Any

import numpy as np

from .._native import Array
from .dense import Host, packed, to_numpy
from .libraries import lend
from .numbers import Pair

_NARROW = np.iinfo(np.int32)


def host_indices(array: Any, name: str, offsets: Host | None = None) -> Host:
    """The integers of an array. With the `offsets` of its rows, an error names the row too."""
    indices = to_numpy(lend(array, name))
    if indices.ndim != 1:
        raise ValueError(f"{name} has shape {indices.shape}, not one dimension")
    if indices.dtype.kind in "bc":
        raise TypeError(f"{name} holds {indices.dtype}, not integers")
    if np.can_cast(indices.dtype, np.int64):
        return indices
    with np.errstate(invalid="ignore"):
        whole = indices.astype(np.int64)
    wrong = np.flatnonzero(whole != indices if indices.dtype.kind == "f" else whole < 0)
    if wrong.size:
        at = wrong[0]
        row = "" if offsets is None else f"row {np.searchsorted(offsets, at, 'right') - 1}, "
        raise ValueError(
            f"invalid matrix at {row}position {at}: {name} holds {indices[at]}, which is not a "
            "64-bit integer"
        )
    return whole


def card_indices(shape: Pair | None, device: str, **arrays: Any) -> tuple[Array, Array] | None:
    """Two arrays in one width, if both are signed integers that need not leave a matrix's card."""
    if shape is None or device == "cpu":
        return None
    lent = [lend(array, name) for name, array in arrays.items()]
    if any((it.device, len(it.shape), it.dtype.kind) != (device, 1, "i") for it in lent):
        return None
    sizes = [*shape, *(it.shape[0] for it in lent)]
    is_narrow = max(sizes) <= _NARROW.max and all(it.dtype.itemsize <= 4 for it in lent)
    first, second = (packed(it, np.dtype(np.int32 if is_narrow else np.int64)) for it in lent)
    return first, second


def extent(indices: Host) -> int:
    """The fewest rows or columns that hold these indices."""
    if indices.size == 0:
        raise ValueError("a matrix with no entries needs its shape")
    return max(int(indices.max()) + 1, 0)


def of_one_width(shape: Pair, first: Host, second: Host) -> tuple[Array, Array]:
    """Both arrays in 32 bits if those hold the matrix and every index, wrong ones too."""
    sizes = [*shape, first.size, second.size]
    for indices in first, second:
        if indices.size and not np.can_cast(indices.dtype, np.int32):
            sizes += int(indices.max()), -int(indices.min())
    dtype = np.int32 if max(sizes) <= _NARROW.max else np.int64
    first, second = (np.require(indices, dtype, ["C", "A"]) for indices in (first, second))
    return Array.from_buffer(first), Array.from_buffer(second)
