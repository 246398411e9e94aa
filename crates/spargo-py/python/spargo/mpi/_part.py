"""One rank's part of a matrix, and the operations that make new ones."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from .. import _matrix, _native
from .._interop.dense import Host, to_numpy
from .._interop.numbers import Pair
from .._matrix import combine, sparray, wrap
from .._native import Array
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
        ranks = layout.ranks
        with ranks.together("splitting"):
            own, others, border, ghosts, sources = _native.split(
                rows._matrix().general(), layout.column_bounds, ranks.rank
            )
            inner = wrap(own).to(device) if inner is None else inner
            outer, counts = wrap(others).to(device), np.zeros(ranks.size, np.int64)
            for rank, start, stop in sources:
                counts[rank] = stop - start
        wanted, counts = ranks.all_to_all(to_numpy(ghosts), counts)
        ends = counts.cumsum()
        targets = [(rank, ends[rank] - counts[rank], ends[rank]) for rank in counts.nonzero()[0]]
        halo = Halo(
            to_numpy(border),
            to_numpy(ghosts),
            [Stretch(*source) for source in sources],
            wanted - layout.columns.start,
            [Stretch(*map(int, target)) for target in targets],
        )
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
            held = list(self._entries(self.layout.rows.start))
        rows = delivered(layout.ranks, held, layout.row_bounds, layout.shape[1])
        return Part.of(layout, rows, self.inner.device)

    # The methods below are those of a part that is `stored`.

    def rows(self) -> _matrix.csr_array:
        """This rank's rows, with all the columns, on the host."""
        return self._wide(self._entries(0))

    def add(self, alpha: complex, beta: complex, other: "Part") -> "Part":
        with self.layout.ranks.together("add"):
            inner = combine(alpha, self.inner, beta, other.inner)
            first, second = (self._wide(it._outer_entries(0)) for it in (self, other))
            outer = combine(alpha, first, beta, second)
        return Part.of(self.layout, outer, inner.device, inner)

    def prune(self, threshold: float) -> "Part":
        with self.layout.ranks.together("prune"):
            inner = self.inner.prune(threshold)
            outer = self._wide(self._outer_entries(0)).prune(threshold)
        return Part.of(self.layout, outer, inner.device, inner)

    def percentile(self, percent: float) -> float:
        """The threshold that prunes this percentage of all ranks' entries."""
        ranks = self.layout.ranks
        with ranks.together("prune"):
            values = [to_numpy(it._storage.matrix().values) for it in (self.inner, self.outer)]
            own = Array.from_buffer(np.concatenate(values))
        return _native.percentile(own, percent, lambda counts: ranks.sum(to_numpy(counts)).tolist())

    def _wide(self, entries: Entries) -> _matrix.csr_array:
        return entries.matrix((len(self.layout.rows), self.layout.shape[1]))

    def _entries(self, first_row: int) -> Entries:
        rows = np.arange(len(self.layout.rows)) + first_row
        inner = entries_of(self.inner, rows, self.layout.columns.start)
        return joined(inner, self._outer_entries(first_row))

    def _outer_entries(self, first_row: int) -> Entries:
        halo = self.halo
        if self.is_transposed:
            return entries_of(self.outer, halo.ghosts, halo.border + self.layout.columns.start)
        return entries_of(self.outer, halo.border + first_row, halo.ghosts)
