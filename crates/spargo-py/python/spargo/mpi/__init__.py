"""Matrices whose rows are spread over the ranks of an MPI communicator.

Each rank holds some consecutive rows, and the same stretch of each vector as an ordinary array.
`spargo.add`, the solvers and the preconditioners take these matrices as they take any other.

Every rank must make the same calls in the same order. If the arguments of one are bad, all raise.
Once this module is imported, an exception that no code catches ends the whole job.
"""

try:
    import mpi4py as _mpi4py  # noqa: F401
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "spargo.mpi needs mpi4py; install spargo[mpi]", name=error.name
    ) from error

from . import _ranks
from ._files import read
from ._matrix import csr_array
from ._vectors import norm, vdot

__all__ = ["csr_array", "norm", "read", "vdot"]

csr_array.__module__ = __name__
_ranks.end_job_on_exception()
