"""A hot spot cools in a cube with cold walls, by implicit steps of growing length.

    python examples/heat.py [cpu|cuda]

Each step solves (I + dt·K)·u = the last u.
"""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np

import spargo


def cool(conduction: Any, u: Any, steps: Iterable[float], device: str = "cpu") -> Any:
    """The temperatures after these steps. u is on the device."""
    K = spargo.csr_array(conduction, device=device)
    identity = spargo.eye_array(K.shape[0], device=device)
    # The pattern of the sum is found once, and so is its product's plan.
    plan, system = spargo.AddPlan(identity, K), None
    for dt in steps:
        system = plan(identity, K, beta=dt, out=system)
        u, report = spargo.cg(system, u, x0=u, rtol=1e-8)
        if not report.converged:
            raise ArithmeticError(f"the step of {dt} failed: {report}")
    return u


def cube(side: int) -> tuple[Any, Any]:
    """The triplets of K for cells of uneven conductivity, and a hot spot among them."""
    cells = np.arange(side**3, dtype=np.int32).reshape(side, side, side)
    # A cell exchanges heat with the next along each axis, and loses it to a wall.
    first = np.concatenate([cells.swapaxes(0, axis)[:-1].ravel() for axis in range(3)])
    second = np.concatenate([cells.swapaxes(0, axis)[1:].ravel() for axis in range(3)])
    flow = np.random.default_rng(1).lognormal(size=first.size)
    ends, every = np.append(first, second), cells.ravel()
    loss = np.bincount(ends, np.tile(flow, 2)) + 6 - np.bincount(ends)
    places = np.concatenate([first, second, every]), np.concatenate([second, first, every])
    distance = np.linalg.norm(np.indices(cells.shape) / side - 0.5, axis=0)
    return (np.concatenate([-flow, -flow, loss]), places), np.exp(-50 * distance.ravel() ** 2)


if __name__ == "__main__":
    device = sys.argv[1] if len(sys.argv) > 1 else "cpu"
    conduction, start = cube(32)
    if device != "cpu":
        import cupy

        start = cupy.asarray(start)
    end = cool(conduction, start, np.geomspace(0.1, 2, 10), device)
    print(f"the hottest cell went from {start.max():.4f} to {end.max():.4f}")
