"""Reading one file on all ranks."""

import warnings
from collections.abc import Sequence
from os import PathLike
from typing import Literal

from mpi4py import MPI
from numpy.typing import DTypeLike

from .. import _native
from .._interop.dense import to_numpy
from .._interop.numbers import chosen_dtype
from .._reading import Reading
from ._entries import balanced, delivered
from ._matrix import csr_array, wrap
from ._part import Layout, Part
from ._ranks import Ranks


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
    comm: MPI.Intracomm | None = None,
    cuda_aware: bool = False,
) -> csr_array:
    """Read a file that every rank can open, into rows of equally many entries for each.

    No rank holds more than its share of the entries. It takes coordinate Matrix Market, edge lists
    and scipy's csr, csc and coo, packed in any way that `spargo.read` takes, and gives the same
    matrix. Only rank 0 warns of what had to be assumed.

    The options are those of `spargo.read` and of `csr_array`. Limits apply to the whole file, and
    the defaults of `max_dimension` and `max_entries` are multiplied by the number of ranks.
    """
    ranks = Ranks.of(comm)
    with ranks.together("read") as facts:
        name = ranks.device(device)
        typestr = None if dtype is None else chosen_dtype(dtype).str
        limits = max_dimension, max_entries, max_line, max_expansion
        reading = Reading(typestr, columns, shape, symmetric, index_base, *limits)
        shape, arrays, notes = _native.read_share(path, reading, ranks.rank, ranks.size)
        held = [to_numpy(arrays.pop(0)) for _ in range(3)]
        for option in "columns", "symmetric", "index_base":
            facts[option] = getattr(reading, option)
        facts.update({"the file's shape": shape, "the type": held[2].dtype.name})
        for note in notes if ranks.rank == 0 else []:
            warnings.warn(f"{path}: {note}", stacklevel=2)
    bounds = balanced(ranks, held[0], shape[0])
    rows = delivered(ranks, held, bounds, shape[1])
    return wrap(Part.of(Layout.of(ranks, bounds, shape[1], cuda_aware), rows, name))
