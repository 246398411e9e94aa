"""One rank's part of a matrix, and the operations that make new ones."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from .. import _matrix, _native
from .._interop.dense import Host, to_numpy
from .._interop.numbers import Pair
from .._matrix import combine, sparray, wrap
from .._native import Array, Matrix
from ._entries import Entries, delivered, entries_of, joined
from ._ranks import Ranks


class Stretch(NamedTuple):
    """The items of a list that come from one rank, or go to it."""

    rank: int
    start: int
    stop: int


@dataclass(frozen=True)
class Layout:
    """Who owns what. Bounds are where each rank's rows or items of x start, and the last end."""

    ranks: Ranks
    row_bounds: list[int]
    column_bounds: list[int]
    cuda_aware: bool = field(compare=False)

    @staticmethod
    def of(ranks: Ranks, row_bounds: list[int], width: int, cuda_aware: bool) -> "Layout":
        """A square matrix's x lies as its rows do, and any other's evenly."""
        is_square = width == row_bounds[-1]
        columns = row_bounds if is_square else _native.balance(width, ranks.size, lambda at: at)
        return Layout(ranks, row_bounds, columns, bool(cuda_aware))

    @property
    def shape(self) -> Pair:
        return self.row_bounds[-1], self.column_bounds[-1]

    @property
    def rows(self) -> range:
        return range(*self.row_bounds[self.ranks.rank : self.ranks.rank + 2])

    @property
    def columns(self) -> range:
        return range(*self.column_bounds[self.ranks.rank : self.ranks.rank + 2])

    def transposed(self) -> "Layout":
        return replace(self, row_bounds=self.column_bounds, column_bounds=self.row_bounds)


@dataclass(frozen=True)
class Halo:
    """What a product exchanges. `border`, `ghosts` and `sources` are as in the library's `Split`.

    `wanted` lists this rank's columns that are others' ghosts, and `targets` says whose.
    """

    border: Host
    ghosts: Host
    sources: list[Stretch]
    wanted: Host
    targets: list[Stretch]


@dataclass(frozen=True)
class Part:
    """A rank's rows, split by who owns their columns.

    A transposed part has the transposed layout and views of both matrices, but the same halo.
    """

    layout: Layout
    inner: sparray
    outer: sparray
    halo: Halo
    nnz: int
    serial: int
    is_transposed: bool = False

    @staticmethod
    def of(layout: Layout, rows: sparray, device: str, inner: sparray | None = None) -> "Part":
        """Split this rank's rows. If their `inner` is given, they hold only the other entries."""
        with layout.ranks.together("splitting"):
            own, others, border, ghosts = _native.split(
                rows._matrix().general(), layout.column_bounds, layout.ranks.rank
            )
            inner, outer = wrap(own).to(device) if inner is None else inner, wrap(others).to(device)
        return Part._connected(layout, inner, outer, to_numpy(border), to_numpy(ghosts))

    @staticmethod
    def trimmed(
        layout: Layout, inner: sparray, outer: sparray, border: Host, ghosts: Host
    ) -> "Part":
        """From an outer matrix in which some of the border and of the ghosts may have no entry."""
        with layout.ranks.together("splitting"):
            offsets, columns = _indices(outer)
            rows, (used, columns) = (
                np.diff(offsets).nonzero()[0],
                np.unique(columns, return_inverse=True),
            )
            outer = _rearranged(outer, np.append(offsets[rows], offsets[-1]), columns, len(used))
        return Part._connected(layout, inner, outer, border[rows], ghosts[used])

    @staticmethod
    def _connected(
        layout: Layout, inner: sparray, outer: sparray, border: Host, ghosts: Host
    ) -> "Part":
        """Tell the owners of the ghosts that they are wanted here."""
        ranks, asked = layout.ranks, np.diff(ghosts.searchsorted(layout.column_bounds))
        wanted, counts = ranks.all_to_all(ghosts, asked)
        wanted -= layout.columns.start
        halo = Halo(border, ghosts, _stretches(asked), wanted, _stretches(counts))
        nnz = ranks.count(inner.nnz + outer.nnz)
        return Part(layout, inner, outer, halo, nnz, next(ranks.serials))

    @property
    def name(self) -> str:
        """The same on all ranks only if their parts exchange the same messages."""
        return f"no. {self.serial}{', transposed' if self.is_transposed else ''}"

    def transposed(self, conjugate: bool) -> "Part":
        inner, outer = (it.H if conjugate else it.T for it in (self.inner, self.outer))
        layout, is_transposed = self.layout.transposed(), not self.is_transposed
        return replace(self, layout=layout, inner=inner, outer=outer, is_transposed=is_transposed)

    def stored(self, layout: Layout | None = None) -> "Part":
        """The matrix by rows, in this layout or else its own. Entries move only if they must."""
        layout = layout or self.layout
        if not self.is_transposed and layout == self.layout:
            return self
        with layout.ranks.together("listing entries"):
            inner = self.inner.tocsr() if layout == self.layout else None
            listed = self._entries if inner is None else self._outer_entries
            held = list(listed(self.layout.rows.start))
        rows = delivered(layout.ranks, held, layout.row_bounds, layout.shape[1])
        return Part.of(layout, rows, self.inner.device, inner)

    # The methods below are those of a part that is `stored`.

    def rows(self) -> _matrix.csr_array:
        """This rank's rows, with all the columns, on the host."""
        return self._entries(0).matrix((len(self.layout.rows), self.layout.shape[1]))

    def outer_among(self, border: Host, ghosts: Host) -> sparray:
        """The outer matrix, with a row and a column for each of these, which include its own."""
        offsets, columns = _indices(self.outer)
        starts = np.append(offsets[self.halo.border.searchsorted(border)], offsets[-1])
        places = ghosts.searchsorted(self.halo.ghosts)
        return _rearranged(self.outer, starts, places[columns], len(ghosts))

    def joined(self, ghosts: Host | None = None) -> sparray:
        """The rows as one matrix, with columns for the ghosts, or for these, after the own ones."""
        ghosts = self.halo.ghosts if ghosts is None else ghosts
        if not len(ghosts):
            return self.inner
        outer = self.outer_among(np.arange(len(self.layout.rows)), ghosts)
        return wrap(_native.from_blocks([[self.inner._matrix(), outer._matrix()]]))

    def add(self, alpha: complex, beta: complex, other: "Part") -> "Part":
        with self.layout.ranks.together("add"):
            border = np.union1d(self.halo.border, other.halo.border)
            ghosts = np.union1d(self.halo.ghosts, other.halo.ghosts)
            first, second = (it.outer_among(border, ghosts) for it in (self, other))
            inner = combine(alpha, self.inner, beta, other.inner)
            outer = combine(alpha, first, beta, second)
        return Part.trimmed(self.layout, inner, outer, border, ghosts)

    def prune(self, threshold: float) -> "Part":
        with self.layout.ranks.together("prune"):
            inner, outer = self.inner.prune(threshold), self.outer.prune(threshold)
        return Part.trimmed(self.layout, inner, outer, self.halo.border, self.halo.ghosts)

    def percentile(self, percent: float) -> float:
        """The threshold that prunes this percentage of all ranks' entries."""
        ranks, own = self.layout.ranks, [it._storage.matrix() for it in (self.inner, self.outer)]
        return _native.percentile(own, percent, lambda counts: ranks.sum(to_numpy(counts)).tolist())

    def _entries(self, first_row: int) -> Entries:
        rows = np.arange(len(self.layout.rows)) + first_row
        inner = entries_of(self.inner, rows, self.layout.columns.start)
        return joined(inner, self._outer_entries(first_row))

    def _outer_entries(self, first_row: int) -> Entries:
        halo = self.halo
        if self.is_transposed:
            return entries_of(self.outer, halo.ghosts, halo.border + self.layout.columns.start)
        return entries_of(self.outer, halo.border + first_row, halo.ghosts)


def _stretches(counts: Host) -> list[Stretch]:
    ends = counts.cumsum().tolist()
    return [
        Stretch(rank, ends[rank] - int(counts[rank]), ends[rank])
        for rank in counts.nonzero()[0].tolist()
    ]


def _indices(matrix: sparray) -> list[Host]:
    """The row offsets and the columns, on the host."""
    return [to_numpy(matrix._storage.matrix().indices(which, "cpu")) for which in (False, True)]


def _rearranged(matrix: sparray, offsets: Host, columns: Host, width: int) -> sparray:
    """A matrix with the same values, which stay on their device, in these places."""
    indices = (Array.from_buffer(it.astype(offsets.dtype)) for it in (offsets, columns))
    shape, values = (len(offsets) - 1, width), matrix._matrix().values
    return wrap(Matrix.compressed(shape, next(indices), next(indices), values, None))
