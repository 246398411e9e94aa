"""The ranks of a communicator: how they fail together, and how they share a machine."""

import itertools
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from mpi4py import MPI

from .. import _native
from .._interop.dense import Host
from .._interop.devices import device_name, limit_default_threads

# What another rank's exception can become. A subclass comes before its base.
_KINDS = (
    *(FileNotFoundError, PermissionError, OSError),
    *(MemoryError, NotImplementedError, OverflowError, TypeError, ValueError, ZeroDivisionError),
)
# A communicator keeps its `Ranks`, since MPI allows only a few thousand duplicates.
_KEY = MPI.Comm.Create_keyval(delete_fn=lambda comm, key, ranks: ranks.comm.Free())


class Ranks:
    """The processes of the caller's communicator, `given`. Our messages never meet the caller's."""

    def __init__(self, given: MPI.Intracomm) -> None:
        self.given, self.comm = given, given.Dup()
        self.rank, self.size = given.rank, given.size
        self.serials = itertools.count(1)
        machine = self.comm.Split_type(MPI.COMM_TYPE_SHARED)
        self._local_rank = machine.rank
        # A launcher may have bound each rank to its own cores, to a socket, or to nothing.
        cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else {0}
        sharers = sum(bool(cores & others) for others in machine.allgather(cores))
        machine.Free()
        limit_default_threads(max(_native.cores() // sharers, 1))

    @staticmethod
    def of(comm: MPI.Intracomm | None) -> "Ranks":
        comm = MPI.COMM_WORLD if comm is None else comm
        if not isinstance(comm, MPI.Intracomm):
            raise TypeError(f"comm is a {type(comm).__name__}, not mpi4py's Intracomm")
        ranks = comm.Get_attr(_KEY)
        if not isinstance(ranks, Ranks):
            comm.Set_attr(_KEY, ranks := Ranks(comm))
        return ranks

    def device(self, device: object) -> str:
        """The device's full name. If it names no card, a machine's ranks take them in turn."""
        cards = _native.cards(device) if isinstance(device, str) else None
        if cards is None:
            return device_name(device)
        vendor, count = cards
        try:
            return device_name(f"{vendor}:{self._local_rank % count}")
        except RuntimeError:
            if device != "auto":
                raise
            return "cpu"

    @contextmanager
    def together(self, operation: str, matrix: str = "") -> Iterator[dict[str, object]]:
        """Run a block that sends no message, and raise on every rank if it failed on any.

        The block may note facts, by name, which must then be the same on all.
        """
        facts: dict[str, object] = {"the operation": operation, "the matrix": matrix}
        error = None
        try:
            yield facts
        except Exception as raised:
            error = raised
        # One small reduction settles the usual case: the greatest digest is also the least.
        digest = zlib.crc32(repr(facts).encode())
        marks = np.array([error is not None, digest, -digest], np.int64)
        self.comm.Allreduce(MPI.IN_PLACE, marks, MPI.MAX)
        if marks[0]:
            raise self._first_failure(error) from error
        if marks[1] != -marks[2]:
            raise self._disagreement(facts)

    def _first_failure(self, error: Exception | None) -> Exception:
        kind = next((kind for kind in _KINDS if isinstance(error, kind)), RuntimeError)
        own = None if error is None else kind(f"rank {self.rank}: {error}")
        failures: list[Exception | None] = self.comm.allgather(own)
        return next(failure for failure in failures if failure is not None)

    def _disagreement(self, facts: dict[str, object]) -> Exception:
        first, *others = self.comm.allgather({name: repr(fact) for name, fact in facts.items()})
        return next(
            ValueError(f"{name} is {fact} on rank 0, but {theirs.get(name)} on rank {rank}")
            for rank, theirs in enumerate(others, 1)
            for name, fact in first.items()
            if theirs.get(name) != fact
        )

    def sum(self, items: Host) -> Host:
        """Replace the items by their sums over all ranks."""
        self.comm.Allreduce(MPI.IN_PLACE, items)
        return items

    def count(self, own: int) -> int:
        """The sum of one integer from each rank."""
        return int(self.sum(np.array([own], np.int64))[0])

    def deal(self, items: Host, counts: Host) -> tuple[Host, Host]:
        """Send each rank in turn so many of the items. Gives what came, and how many from each."""
        sent, arriving = counts.astype(np.int64), np.empty(self.size, np.int64)
        self.comm.Alltoall(sent, arriving)
        with self.together("an exchange"):
            arrived = np.empty(arriving.sum(), items.dtype)
        self.comm.Alltoallv([items, sent], [arrived, arriving])
        return arrived, arriving
