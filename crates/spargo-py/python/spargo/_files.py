"""Matrix files and test matrices."""

import operator
import warnings
from os import PathLike
from typing import Any

from numpy.typing import DTypeLike

from . import _native
from ._exports import warn_of_padding
from ._formats import as_sparray, csr_array, wrap
from ._numbers import chosen_dtype


def read(
    path: str | PathLike[str], device: object = "cpu", *, dtype: DTypeLike | None = None
) -> csr_array:
    """Read Matrix Market, scipy's ``.npz``, ``.npy`` or an edge list, also compressed or archived.

    A symmetric file gets its other triangle. What had to be assumed comes as a warning.
    """
    matrix, notes = _native.read(path, None if dtype is None else chosen_dtype(dtype).str)
    for note in notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)
    return csr_array(wrap(matrix), device=device)


def write(path: str | PathLike[str], A: Any) -> None:
    """Write ``.mtx``, ``.mtx.gz`` or ``.npz``. The file appears whole or not at all.

    ``.npz`` keeps a matrix's blocks, and pads a shape that they do not divide, with a warning.
    """
    matrix = as_sparray(A)._matrix()
    warn_of_padding(matrix, matrix.write(path), path, stacklevel=2)


def generate(
    name: str,
    entries: int | None = None,
    device: object = "cpu",
    *,
    dtype: DTypeLike | None = None,
) -> csr_array:
    """Make a matrix of the benchmark suite, with about so many entries or else the suite's number.

    The names are stencil7, stencil27, fem3, mesh, road, circuit, rmat, uniform, wide and weights.
    Values are real, and random in (-1, 1).
    """
    if entries is not None and operator.index(entries) < 1:
        raise ValueError(f"entries is {entries}, not 1 or more")
    return csr_array(wrap(_native.generate(name, entries)), device=device, dtype=dtype)
