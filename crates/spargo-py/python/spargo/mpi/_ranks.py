"""The ranks of a communicator: how they fail together, and how they share a machine."""

import itertools
import os
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
from mpi4py import MPI

from .. import _native
from .._interop.dense import Host
from .._interop.devices import device_name, limit_default_threads, warn_of_card

# What another rank's exception can become. A subclass comes before its base.
_KINDS = (
    *(FileNotFoundError, PermissionError, OSError),
    np.linalg.LinAlgError,
    *(MemoryError, NotImplementedError, OverflowError, TypeError, ValueError, ZeroDivisionError),
)
# A communicator keeps its `Ranks`, since MPI allows only a few thousand duplicates.
_KEY = MPI.Comm.Create_keyval(delete_fn=lambda comm, key, ranks: ranks.comm.Free())
# MPI 3.1 counts in C's int, so more bytes than this go as several messages.
LONGEST_MESSAGE = 1 << 30
# On an abort, the launcher drops the output that it has not yet forwarded, such as the traceback.
_SECONDS_TO_FORWARD = 1

# A rank, and the bytes that go to it or come from it.
Message = tuple[int, MPI.buffer]


class _EndJob:
    """A `sys.excepthook` that aborts the job, whose other ranks would wait for ever."""

    def __init__(self) -> None:
        self._show = sys.excepthook

    def __call__(self, *exception: Any) -> None:
        try:
            self._show(*exception)
        finally:
            # An interactive session goes on after an exception.
            goes_on = hasattr(sys, "ps1") and sys.stdin is not None and sys.stdin.isatty()
            is_running = MPI.Is_initialized() and not MPI.Is_finalized()
            if is_running and MPI.COMM_WORLD.size > 1 and not goes_on:
                for stream in sys.stdout, sys.stderr:
                    with suppress(Exception):
                        stream.flush()
                time.sleep(_SECONDS_TO_FORWARD)
                MPI.COMM_WORLD.Abort(1)


def end_job_on_exception() -> None:
    """Have an uncaught exception end all ranks, once the present hook has shown it."""
    if not isinstance(sys.excepthook, _EndJob):
        sys.excepthook = _EndJob()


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
        # The program may have set a hook of its own since the import.
        end_job_on_exception()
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
        except RuntimeError as error:
            if device != "auto":
                raise
            warn_of_card(
                f"rank {self.rank} is using the CPU, since its GPU cannot be used: {error}"
            )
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

    def post(self, coming: list[Message], going: list[Message]) -> list[MPI.Request]:
        """Start to receive and to send. Pieces between two ranks arrive in the order of posting."""
        return [
            start(memory[at : at + LONGEST_MESSAGE], rank, 0)
            for start, messages in ((self.comm.Irecv, coming), (self.comm.Isend, going))
            for rank, memory in messages
            for at in range(0, len(memory), LONGEST_MESSAGE)
        ]

    def all_to_all(self, items: Host, counts: Host) -> tuple[Host, Host]:
        """Send each rank in turn so many of the items. Gives what came, and how many from each."""
        sent, arriving = counts.astype(np.int64), np.empty(self.size, np.int64)
        self.comm.Alltoall(sent, arriving)
        with self.together("an exchange"):
            arrived = np.empty(arriving.sum(), items.dtype)
            coming, going = _by_rank(arrived, arriving), _by_rank(np.ascontiguousarray(items), sent)
        # Alltoallv would need each count, and each sum of counts, to fit an int.
        MPI.Request.Waitall(self.post(coming, going))
        return arrived, arriving


def _by_rank(items: Host, counts: Host) -> list[Message]:
    """The items, cut into so many for each rank in turn."""
    return list(enumerate(map(MPI.buffer, np.split(items, counts.cumsum()[:-1]))))
