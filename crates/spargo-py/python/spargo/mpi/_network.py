"""The messages that the library itself sends, for multigrid and `solve`."""

from mpi4py import MPI

from ._ranks import Ranks

# The address of some bytes on the host, and their number.
Memory = tuple[int, int]


class Network:
    """The library's `Network`. Its buffers are valid only during a call."""

    def __init__(self, ranks: Ranks) -> None:
        self._ranks, self.rank, self.size = ranks, ranks.rank, ranks.size

    def sum(self, address: int, size: int) -> None:
        numbers = MPI.buffer.fromaddress(address, size)
        self._ranks.comm.Allreduce(MPI.IN_PLACE, (numbers, MPI.DOUBLE))

    def all_to_all(self, address: int, size: int) -> None:
        items = MPI.buffer.fromaddress(address, size)
        self._ranks.comm.Alltoall((items.tobytes(), MPI.UINT64_T), (items, MPI.UINT64_T))

    def exchange(self, going: list[tuple[int, Memory]], coming: list[tuple[int, Memory]]) -> None:
        receives = [(rank, MPI.buffer.fromaddress(*memory)) for rank, memory in coming]
        sends = [(rank, MPI.buffer.fromaddress(*memory, readonly=True)) for rank, memory in going]
        MPI.Request.Waitall(self._ranks.post(receives, sends))
