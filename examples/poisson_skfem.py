"""Poisson's equation on an L-shaped plate with scikit-fem, from mesh to solution.

    python examples/poisson_skfem.py

In scipy's form, `sp` is ``scipy.sparse`` and the solver is ``scipy.sparse.linalg.cg``.
"""

from typing import Any

import numpy as np
import skfem
from skfem.models.poisson import laplace, unit_load

import spargo as sp


def deflection(refinements: int) -> Any:
    """The u with -Δu = 1 inside the plate and u = 0 on its edge, at each node of the mesh."""
    basis = skfem.Basis(skfem.MeshTri.init_lshaped().refined(refinements), skfem.ElementTriP1())
    parts = laplace.elemental(basis)
    stiffness = sp.csr_array((parts.data, tuple(parts.indices)), shape=parts.shape)
    A, b, u, inner = skfem.condense(stiffness, unit_load.assemble(basis), D=basis.get_dofs())
    u[inner], status = sp.cg(A, b, rtol=1e-10)
    if status != 0:
        raise ArithmeticError(f"the solve failed: {status}")
    return u


if __name__ == "__main__":
    u = deflection(6)
    print(f"{u.size} nodes; the plate bends by at most {np.max(u):.4f}")
