"""Sparse linear algebra for GPUs and CPUs.

>>> import numpy as np
>>> import spargo
>>> A = spargo.csr_array([[1.0, 2.0], [0.0, 3.0]])
>>> A @ np.ones(2)
array([3., 3.])
"""

from ._add import AddPlan, add
from ._files import generate, read, write
from ._interop.device_array import DeviceArray
from ._interop.devices import get_num_threads, set_num_threads, synchronize
from ._matrix import bsr_array, csr_array, eye_array, sparray, sparse_view
from ._native import __version__
from ._ops.vectors import axpby, norm, vdot
from ._solvers import SolveReport, bicgstab, cg

__all__ = [
    "AddPlan",
    "DeviceArray",
    "SolveReport",
    "__version__",
    "add",
    "axpby",
    "bicgstab",
    "bsr_array",
    "cg",
    "csr_array",
    "eye_array",
    "generate",
    "get_num_threads",
    "norm",
    "read",
    "set_num_threads",
    "sparray",
    "sparse_view",
    "synchronize",
    "vdot",
    "write",
]

# Pickles and messages then use the public names, which outlast any private module's.
for _class in AddPlan, DeviceArray, SolveReport, bsr_array, csr_array, sparray, sparse_view:
    _class.__module__ = __name__
