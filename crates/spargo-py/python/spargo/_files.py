"""Matrix files and test matrices."""

import operator
import warnings
from collections.abc import Sequence
from os import PathLike
from typing import Any, Literal

from numpy.typing import DTypeLike

from . import _native
from ._interop.libraries import NUMPY
from ._interop.numbers import chosen_dtype
from ._matrix import as_sparray, csr_array, stored_in, wrap
from ._ops.elementwise import truths
from ._ops.export import warn_of_padding
from ._reading import Reading
from ._storage import Storage


def read(
    path: str | PathLike[str],
    device: object = "cpu",
    *,
    dtype: DTypeLike | None = None,
    columns: Sequence[str | int | None] | None = None,
    shape: tuple[int, int] | None = None,
    symmetric: bool | None = None,
    index_base: Literal[0, 1] | None = None,
    max_dimension: int | None = None,
    max_entries: int | None = None,
    max_line: int | None = None,
    max_expansion: int | None = None,
) -> csr_array:
    """Read Matrix Market, scipy's ``.npz``, ``.npy`` or an edge list, also compressed or archived.

    A symmetric file gets its other triangle. What had to be assumed comes as a warning.

    Parameters
    ----------
    columns
        An edge list's source, target and weight, by their names in its header or by their
        positions from 0. Leave out the third, or give None, and every edge weighs 1.
    shape
        An edge list's shape. By default that of its comments, or square up to its highest node.
    symmetric
        Whether each edge of a list also runs the other way. By default only if its comments say so.
    index_base
        What a text file's indices count from. By default 1, or 0 in an edge list that uses it.
    max_dimension, max_entries
        The most rows or columns, by default 2**28, and the most entries, by default 2**34.
    max_line
        The longest line in bytes. The default is 2**20, and 2**17 are always allowed.
    max_expansion
        How many times its size compressed data may expand to, once past 32 MiB. By default 200.

    >>> import pathlib, tempfile, spargo
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "a.mtx.gz")
    ...     spargo.write(path, spargo.eye_array(3))
    ...     spargo.read(path, dtype="float32")
    <csr_array of float32 with shape (3, 3) and 3 stored values, on cpu>
    """
    typestr = None if dtype is None else chosen_dtype(dtype).str
    limits = max_dimension, max_entries, max_line, max_expansion
    reading = Reading(typestr, columns, shape, symmetric, index_base, *limits)
    matrix, notes, is_boolean = _native.read(path, reading)
    for note in notes:
        warnings.warn(f"{path}: {note}", stacklevel=2)
    matrix = truths(matrix) if is_boolean else matrix
    storage = Storage(matrix, NUMPY, is_boolean=is_boolean and dtype is None)
    return csr_array(stored_in(storage), device=device)


def write(path: str | PathLike[str], A: Any) -> None:
    """Write ``.mtx``, ``.mtx.gz`` or ``.npz``. The file appears whole or not at all.

    ``.npz`` keeps a matrix's blocks. If they do not divide its shape, `read` gives the true shape
    back, and scipy sees a padded one, of which this warns.
    """
    matrix = as_sparray(A)._matrix()
    warn_of_padding(matrix, matrix.write(path), f"to load {path}, scipy", stacklevel=2)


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

    >>> import spargo
    >>> spargo.generate("stencil7", 6400).shape
    (1000, 1000)
    """
    if entries is not None and operator.index(entries) < 1:
        raise ValueError(f"entries is {entries}, not 1 or more")
    return csr_array(wrap(_native.generate(name, entries)), device=device, dtype=dtype)
