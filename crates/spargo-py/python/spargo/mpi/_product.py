"""A part's product, which exchanges the ghosts while the inner matrix is multiplied.

Items are picked from x and added to y by products too, so every device runs the same code.
"""

import functools
import math
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from mpi4py import MPI

from .. import _matrix, _native
from .._interop.dense import Host
from .._interop.numbers import Dtype
from .._native import Array, Matrix
from .._ops.convert import cast
from .._ops.multiply import PLAIN, TRANSPOSE
from ._part import Part, Stretch


class Product:
    """The buffers for products in one type, with vectors or with matrices of one width."""

    def __init__(self, part: Part, dtype: Dtype, width: tuple[int, ...]) -> None:
        halo, device = part.halo, part.inner.device
        self.serves, self._part = (dtype, width), part
        self._ranks, self._is_transposed = part.layout.ranks, part.is_transposed
        self._op = part.inner._op
        self._inner = cast(part.inner._multiplied(), dtype)
        self._outer = cast(part.outer._multiplied(), dtype)
        rows, columns = self._inner.shape
        self._border = _selection(halo.border, rows, dtype, device)
        self._wanted = _selection(halo.wanted, columns, dtype, device)

        self._on_border = Array.zeros(device, (len(halo.border), *width), dtype.str)
        is_staged = _is_staged(device, part.layout.cuda_aware)
        allocate = Array.zeros if is_staged else Array.shareable
        boxes = [
            _Box(allocate(device, (len(listed), *width), dtype.str), stretches, is_staged)
            for listed, stretches in ((halo.wanted, halo.targets), (halo.ghosts, halo.sources))
        ]
        self._outbox, self._inbox = boxes[::-1] if part.is_transposed else boxes

    def __call__(self, x: Array, y: Array, alpha: complex = 1, beta: complex = 0) -> None:
        """y ← α·A·x + β·y, for packed arrays that are apart."""
        outbox, inbox, on_border = self._outbox, self._inbox, self._on_border
        if outbox.messages and self._is_transposed:
            self._border.multiply(PLAIN, 1, x, 0, on_border)
            self._outer.multiply(self._op, 1, on_border, 0, outbox.items)
        elif outbox.messages:
            self._wanted.multiply(PLAIN, 1, x, 0, outbox.items)

        with self._exchange():
            self._inner.multiply(self._op, alpha, x, beta, y)

        if inbox.messages and self._is_transposed:
            self._wanted.multiply(TRANSPOSE, alpha, inbox.items, 1, y)
        elif inbox.messages:
            self._outer.multiply(self._op, 1, inbox.items, 0, on_border)
            self._border.multiply(TRANSPOSE, alpha, on_border, 1, y)

    def entries(self, x: Array) -> tuple[Matrix, Matrix, Array]:
        """For a part stored by rows: the inner matrix, the outer one at full height, and ghosts."""
        if self._outbox.messages:
            self._wanted.multiply(PLAIN, 1, x, 0, self._outbox.items)
        with self._exchange():
            return self._inner, self._outer_in_all_rows, self._inbox.items

    @functools.cached_property
    def _outer_in_all_rows(self) -> Matrix:
        rows, ghosts = np.arange(self._inner.shape[0]), self._part.halo.ghosts
        return cast(self._part.outer_among(rows, ghosts)._matrix(), self.serves[0])

    @contextmanager
    def _exchange(self) -> Iterator[None]:
        """Send the outbox and fill the inbox while the block runs."""
        outbox, inbox = self._outbox, self._inbox
        if outbox.messages and outbox.staged is not None:
            outbox.staged.copy_from(outbox.items)
        elif inbox.staged is None and inbox.items.device != "cpu":
            # MPI knows no streams: the outbox must be written, and the last inbox read.
            _native.synchronize(inbox.items.device)
        requests = self._ranks.post(inbox.messages, outbox.messages)
        try:
            yield
        finally:
            MPI.Request.Waitall(requests)
        if inbox.messages and inbox.staged is not None:
            inbox.items.copy_from(inbox.staged)


class _Box:
    """Items on the matrix's device, and the bytes in which MPI sees each rank's stretch of them."""

    def __init__(self, items: Array, stretches: list[Stretch], is_staged: bool) -> None:
        self.items = items
        self.staged = Array.zeros("cpu", items.shape, items.dtype.str) if is_staged else None
        address = (items if self.staged is None else self.staged).export()
        size = math.prod(items.shape[1:]) * items.dtype.itemsize
        self.messages = [
            (rank, MPI.buffer.fromaddress(address + start * size, (stop - start) * size))
            for rank, start, stop in stretches
            if size
        ]


def _is_staged(device: str, cuda_aware: bool) -> bool:
    return device != "cpu" and not cuda_aware


def _selection(listed: Host, length: int, dtype: Dtype, device: str) -> Matrix:
    """The matrix that picks the listed items from a vector. Its transpose adds them to one."""
    count = len(listed)
    arrays = np.ones(count, dtype), listed, np.arange(count + 1)
    return _matrix.csr_array(arrays, (count, length), device)._matrix()
