"""The product of two matrices. Each rank fetches the rows of B that its ghosts name."""

from dataclasses import replace

import numpy as np

from .. import _native
from .._matrix import wrap
from ._entries import Entries, entries_of
from ._part import Layout, Part


def matmul(a: Part, b: Part) -> Part:
    """A is stored by rows, and the product has its rows."""
    ranks, device = a.layout.ranks, a.inner.device
    layout = Layout.of(ranks, a.layout.row_bounds, b.layout.shape[1], a.layout.cuda_aware)
    b, own = b.stored(replace(layout, row_bounds=a.layout.column_bounds)), layout.columns
    fetched = _ghost_rows(a, b)
    with ranks.together("matmul"):
        is_own = (own.start <= fetched.columns) & (fetched.columns < own.stop)
        ghosts = np.union1d(b.halo.ghosts, fetched.columns[~is_own])
        places = len(own) + ghosts.searchsorted(fetched.columns)
        columns = np.where(is_own, fetched.columns - own.start, places)
        shape = len(a.halo.ghosts), len(own) + len(ghosts)
        parts = b.joined(ghosts), fetched._replace(columns=columns).matrix(shape).to(device)
        product = a.joined() @ wrap(_native.from_blocks([[it._matrix()] for it in parts]))
        inner, outer = product[:, : len(own)], product[:, len(own) :]
    return Part.trimmed(layout, inner, outer, np.arange(len(layout.rows)), ghosts)


def _ghost_rows(a: Part, b: Part) -> Entries:
    """B's entries in the rows of A's ghosts, which count from the first of those."""
    ranks, wanted = a.layout.ranks, a.halo.wanted
    with ranks.together("matmul"):
        columns = b.layout.columns
        numbers = np.append(np.arange(columns.start, columns.stop), b.halo.ghosts)
        going = entries_of(b.joined()[wanted], np.arange(len(wanted)), numbers)
        counts = np.zeros(ranks.size, np.int64)
        for rank, start, stop in a.halo.targets:
            counts[rank] = np.diff(going.rows.searchsorted([start, stop]))[0]
        going = going._replace(rows=wanted[going.rows] + b.layout.rows.start)
    came = Entries(*(ranks.all_to_all(items, counts)[0] for items in going))
    return came._replace(rows=a.halo.ghosts.searchsorted(came.rows))
