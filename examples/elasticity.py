"""A steel beam that sags under its own weight: scikit-fem assembles it, and multigrid solves it.

python examples/elasticity.py
"""

from typing import Any

import numpy as np
import skfem
from skfem.models.elasticity import lame_parameters, linear_elasticity

import spargo

YOUNG, POISSON, WEIGHT = 2e11, 0.3, 7.7e4


def beam(cells: int) -> tuple[Any, Any, Any]:
    """The stiffness, the load and the free nodes' places, of a 3×1×1 m beam clamped at x = 0."""
    side = np.linspace(0, 1, cells + 1)
    mesh = skfem.MeshHex.init_tensor(np.linspace(0, 3, 3 * cells + 1), side, side)
    basis = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementHex1()), intorder=2)
    stiffness = linear_elasticity(*lame_parameters(YOUNG, POISSON)).assemble(basis)
    load = skfem.LinearForm(lambda v, _: -WEIGHT * v[2]).assemble(basis)
    is_free = mesh.p[0] > 0
    rows = np.flatnonzero(np.repeat(is_free, 3))
    return stiffness[rows][:, rows], load[rows], mesh.p.T[is_free]


def sag(cells: int) -> tuple[float, spargo.SolveReport]:
    """The largest drop in metres, and the report of its solve."""
    stiffness, load, places = beam(cells)
    A = spargo.csr_array(stiffness)
    M = spargo.amg(A, spargo.rigid_body_modes(places), block=3)
    u, report = spargo.cg(A, load, M=M, rtol=1e-8)
    return -u[2::3].min(), report


if __name__ == "__main__":
    drop, report = sag(8)
    print(f"the tip drops by {drop * 1e6:.1f} µm; {report}")
