"""Entries that any rank may hold, on their way to the owners of their rows."""

import functools
from typing import NamedTuple

import numpy as np

from .. import _matrix, _native
from .._interop.dense import Host
from .._interop.numbers import Pair
from ._ranks import Ranks


class Entries(NamedTuple):
    """Triplets on the host."""

    rows: Host
    columns: Host
    values: Host

    def matrix(self, shape: Pair) -> _matrix.csr_array:
        return _matrix.csr_array((self.values, (self.rows, self.columns)), shape)


def entries_of(matrix: _matrix.sparray, rows: Host, columns: Host | int) -> Entries:
    """A matrix's entries, renumbered. `columns` lists the new numbers, or gives the first."""
    stored = matrix.to("cpu").tocsr()
    own = stored.indices.astype(np.int64)
    numbered = own + columns if isinstance(columns, int) else columns[own]
    return Entries(np.repeat(rows, np.diff(stored.indptr)), numbered, stored.data)


def joined(first: Entries, second: Entries) -> Entries:
    return Entries(*map(np.concatenate, zip(first, second, strict=True)))


def balanced(ranks: Ranks, rows: Host, length: int) -> list[int]:
    """The bounds that give the ranks equally many entries, from the rows of those that each has."""
    with ranks.together("balancing"):
        ordered = np.sort(rows)

    @functools.cache
    def entries_before(row: int) -> int:
        # A key of a wider type would have numpy copy the whole array.
        return ranks.count(int(ordered.searchsorted(ordered.dtype.type(row))))

    return _native.balance(length, ranks.size, entries_before)


def delivered(ranks: Ranks, held: list[Host], bounds: list[int], width: int) -> _matrix.csr_array:
    """This rank's rows, of the entries that all hold. Repeats are summed in the ranks' order.

    `held` has the three arrays of `Entries`. It is emptied, so that each is freed once it is sent.
    """
    with ranks.together("delivery"):
        owners = np.array(bounds[1:-1], held[0].dtype).searchsorted(held[0], "right")
        counts = np.bincount(owners, minlength=ranks.size)
        # numpy sorts small integers by radix.
        owners = owners.astype(np.min_scalar_type(ranks.size))
        order = owners.argsort(kind="stable")
        for at in range(3):
            held[at] = held[at][order]
        del owners, order
    entries = Entries(*(ranks.all_to_all(held.pop(0), counts)[0] for _ in range(3)))
    with ranks.together("assembly"):
        start, stop = bounds[ranks.rank : ranks.rank + 2]
        np.subtract(entries.rows, start, out=entries.rows)
        return entries.matrix((stop - start, width))
