"""Sparse linear algebra for GPUs and CPUs.

>>> import numpy as np
>>> import spargo
>>> A = spargo.csr_array([[1.0, 2.0], [0.0, 3.0]])
>>> A @ np.ones(2)
array([3., 3.])
"""

import importlib as _importlib
import typing as _typing

from ._add import AddPlan, add
from ._building.blocks import (
    block_array,
    block_diag,
    bmat,
    find,
    hstack,
    kron,
    kronsum,
    tril,
    triu,
    vstack,
)
from ._building.chance import rand, random, random_array
from ._building.diagonals import (
    dia_array,
    dia_matrix,
    diags,
    diags_array,
    eye,
    eye_array,
    identity,
    spdiags,
)
from ._building.incremental import dok_array, dok_matrix, lil_array, lil_matrix
from ._direct import DirectFactors, splu, spsolve
from ._files import generate, read, write
from ._formats import (
    bsr_matrix,
    coo_array,
    coo_matrix,
    csc_array,
    csc_matrix,
    csr_matrix,
    issparse,
    isspmatrix,
    isspmatrix_bsr,
    isspmatrix_coo,
    isspmatrix_csc,
    isspmatrix_csr,
    spmatrix,
)
from ._frozen import frozen_array
from ._interop.device_array import DeviceArray
from ._interop.devices import get_num_threads, set_num_threads, synchronize
from ._layers import aggregate, sddmm, softmax
from ._matmul import MatmulPlan, matmul
from ._matrix import bsr_array, csr_array, sparray, sparse_view
from ._native import __version__
from ._norms import norm
from ._npz import load_npz, save_npz
from ._ops.vectors import axpby, vdot
from ._solvers import bicgstab, cg, gmres, minres, solve
from ._solving.multigrid import Multigrid, amg, rigid_body_modes
from ._solving.preconditioners import Preconditioner, block_jacobi, ic0, ilu0
from ._solving.report import SolveReport
from ._solving.triangular import TriangularPlan, spsolve_triangular
from ._vector import sparse_vector

__all__ = [
    "AddPlan",
    "DeviceArray",
    "DirectFactors",
    "MatmulPlan",
    "Multigrid",
    "Preconditioner",
    "SolveReport",
    "TriangularPlan",
    "__version__",
    "add",
    "aggregate",
    "amg",
    "axpby",
    "bicgstab",
    "block_array",
    "block_diag",
    "block_jacobi",
    "bmat",
    "bsr_array",
    "bsr_matrix",
    "cg",
    "coo_array",
    "coo_matrix",
    "csc_array",
    "csc_matrix",
    "csr_array",
    "csr_matrix",
    "dia_array",
    "dia_matrix",
    "diags",
    "diags_array",
    "dok_array",
    "dok_matrix",
    "eye",
    "eye_array",
    "find",
    "frozen_array",
    "generate",
    "get_num_threads",
    "gmres",
    "hstack",
    "ic0",
    "identity",
    "ilu0",
    "issparse",
    "isspmatrix",
    "isspmatrix_bsr",
    "isspmatrix_coo",
    "isspmatrix_csc",
    "isspmatrix_csr",
    "kron",
    "kronsum",
    "lil_array",
    "lil_matrix",
    "load_npz",
    "matmul",
    "minres",
    "norm",
    "rand",
    "random",
    "random_array",
    "read",
    "rigid_body_modes",
    "save_npz",
    "sddmm",
    "set_num_threads",
    "softmax",
    "solve",
    "sparray",
    "sparse_vector",
    "sparse_view",
    "spdiags",
    "splu",
    "spmatrix",
    "spsolve",
    "spsolve_triangular",
    "synchronize",
    "tril",
    "triu",
    "vdot",
    "vstack",
    "write",
]


def __getattr__(name: str) -> _typing.Any:
    if name == "torch":  # It imports PyTorch, so it is loaded only when it is asked for.
        return _importlib.import_module(".torch", __name__)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


# Pickles and messages then use the public names, which outlast any private module's.
for _class in map(globals().get, __all__):
    if isinstance(_class, type):
        _class.__module__ = __name__
