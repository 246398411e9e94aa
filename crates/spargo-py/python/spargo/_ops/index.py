"""From what stands between a matrix's brackets to the rows and columns that it names."""

import operator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from .._interop import dense
from .._interop.libraries import FOREIGN, NUMPY, library_of
from .._interop.numbers import Pair, holds_bool
from .._native import Array, Matrix, coordinates

# A start, a step and a length, or an array of int64 on the matrix's device.
Pick: TypeAlias = tuple[int, int, int] | Array

_INT64 = np.dtype(np.int64)


@dataclass(frozen=True)
class Key:
    """Some places: each row with its column if they are `paired`, and else each with each.

    `shape` is that of the same selection from a numpy array.
    """

    rows: Pick
    columns: Pick
    shape: tuple[int, ...]
    paired: bool
    # Whether one integer picks the column, so that a result of one dimension stands upright.
    is_column: bool = False

    def picks(self, transposed: bool) -> tuple[Pick, Pick]:
        return (self.columns, self.rows) if transposed else (self.rows, self.columns)


def length(pick: Pick) -> int:
    return pick.shape[0] if isinstance(pick, Array) else pick[2]


def of_entries(mask: Matrix, shape: Pair, device: str) -> Key:
    """The places of a mask's entries."""
    if mask.shape != shape:
        raise IndexError(f"the mask has shape {mask.shape}, but the matrix has {shape}")
    rows, columns = (_listed(indices, device) for indices in coordinates(mask))
    return Key(rows, columns, rows.shape, paired=True)


def parse(key: Any, shape: Pair, device: str) -> Key:
    """The places that a key names, by numpy's rules. Arrays are checked when they are used."""
    parts = [_part(part) for part in (key if isinstance(key, tuple) else (key,))]
    if len(parts) == 1 and isinstance(mask := parts[0], Array) and _is_mask(mask, 2):
        return of_entries(_entries_of(mask), shape, device)
    gaps = [at for at, part in enumerate(parts) if part is Ellipsis]
    if len(gaps) > 1 or len(parts) - len(gaps) > 2:
        raise IndexError(f"too many indices for a matrix: {len(parts)}")
    at = gaps[0] if gaps else len(parts)
    parts[at : at + 1] = [slice(None)] * (2 - len(parts) + len(gaps))
    first, second = map(_axis, parts, ("row", "column"), shape)

    if isinstance(first, Array) and isinstance(second, Array):
        return _of_arrays(first, second, device)
    picks, sides = [], []
    for part in first, second:
        if isinstance(part, Array) and len(part.shape) > 1:
            raise IndexError(
                f"an index array of shape {part.shape} needs another beside it; convert with "
                "A.to_scipy() for results of more dimensions"
            )
        picks.append(_listed(part, device) if isinstance(part, Array) else _steps(part))
        sides += [] if isinstance(part, int) else [length(picks[-1])]
    return Key(picks[0], picks[1], tuple(sides), not sides, isinstance(second, int))


def _part(part: Any) -> Any:
    """An integer, a slice, the ellipsis, or an array of integers or booleans."""
    if type(part) is int or part is Ellipsis or isinstance(part, slice):
        return part
    if part is None or isinstance(part, bool):
        raise IndexError(f"{part} would add a dimension; use reshape, or convert with A.to_scipy()")
    library = library_of(part)
    if library is NUMPY:
        part = np.asarray(
            part, _INT64 if isinstance(part, list | tuple | range) and not part else None
        )
        if part.dtype.kind not in "biu":
            raise IndexError(f"an index holds {part.dtype}, not integers or booleans")
    items = library.lend(part, "the index")
    if items.dtype.kind not in "biu" or (holds_bool(items) and not items.shape):
        raise IndexError(f"an index holds {items.dtype}, not integers or an array of booleans")
    if not items.shape:
        return int(dense.to_numpy(items))
    if library is FOREIGN:
        # The copy is ours, so its library need not wait for our later work.
        items = dense.copied(items)
        library.settle(items.device)
    return items


def _is_mask(items: Array, dimensions: int) -> bool:
    return holds_bool(items) and len(items.shape) == dimensions


def _entries_of(mask: Array) -> Matrix:
    shape = (1, *mask.shape)[-2:]
    return Matrix.from_dense(dense.copied(mask, np.dtype(np.float32)).reshaped(shape))


def _axis(part: Any, what: str, count: int) -> int | range | Array:
    if isinstance(part, slice):
        return range(count)[part]
    if not isinstance(part, Array):
        if not -count <= part < count:
            raise IndexError(f"{what} {part} is outside the {count} {what}s")
        return operator.index(part) % count
    if not holds_bool(part):
        return part
    if part.shape != (count,):
        raise IndexError(f"a mask of shape {part.shape} does not fit the {count} {what}s")
    if part.device == "cpu":
        return Array.from_buffer(np.flatnonzero(dense.to_numpy(part)))
    return _entries_of(part).indices(True, part.device)


def _steps(part: int | range) -> Pick:
    if isinstance(part, int) or len(part) < 2:
        return (part, 1, 1) if isinstance(part, int) else (max(part.start, 0), 1, len(part))
    return part.start, part.step, len(part)


def _listed(indices: Array, device: str) -> Array:
    if indices.dtype.kind == "u":
        # An index too large for int64 must stay outside the matrix, and not wrap.
        wide = dense.to_numpy(indices).astype(np.uint64)
        indices = Array.from_buffer(np.minimum(wide, np.uint64(2**63 - 1)).astype(_INT64))
    packed = dense.packed(dense.moved(indices, device), _INT64)
    return packed.reshaped((int(np.prod(indices.shape)),))


def _of_arrays(rows: Array, columns: Array, device: str) -> Key:
    try:
        shape = np.broadcast_shapes(rows.shape, columns.shape)
    except ValueError:
        raise IndexError(
            f"index arrays of shapes {rows.shape} and {columns.shape} do not broadcast"
        ) from None
    if len(shape) > 2:
        raise IndexError(f"the result would have shape {shape}; convert with A.to_scipy()")
    # This is what numpy's ix_ makes.
    is_grid = rows.shape[1:] == (1,) and columns.shape[:-1] in ((), (1,))
    if not is_grid:
        rows, columns = (spread(indices, shape) for indices in (rows, columns))
    return Key(_listed(rows, device), _listed(columns, device), shape, paired=not is_grid)


def spread(items: Array, shape: tuple[int, ...]) -> Array:
    """The items broadcast to a shape. If they must be repeated, that is done on the host."""
    if items.shape == shape:
        return items
    return NUMPY.lend(np.broadcast_to(dense.to_numpy(items), shape), "the array")
