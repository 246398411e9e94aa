"""Matrices whose rows are spread over the ranks of an MPI communicator.

Each rank holds some consecutive rows, and the same stretch of each vector as an ordinary array.
`spargo.add`, `spargo.cg` and `spargo.bicgstab` take these matrices as they take any other.

Every rank must make the same calls in the same order. If the arguments of one are bad, all raise.
"""

try:
    import mpi4py  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "spargo.mpi needs mpi4py; install spargo[mpi]", name=error.name
    ) from error

from ._files import read
from ._matrix import csr_array

__all__ = ["csr_array", "read"]

csr_array.__module__ = __name__
