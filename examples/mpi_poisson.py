"""Poisson's equation in a cube with walls held at zero, on any number of ranks.

    mpiexec -n 4 python examples/mpi_poisson.py [--side 48] [--device cpu|cuda]

Each rank builds only its own rows. The exit status is 1 unless the solve converged.
"""

import argparse
import sys
from typing import Any

import numpy as np
from mpi4py import MPI

import spargo
import spargo.mpi


def laplacian(side: int, device: str = "cpu") -> spargo.mpi.csr_array:
    """The seven-point difference on a grid of side³ cells, of which each rank has equally many."""
    comm, count = MPI.COMM_WORLD, side**3
    cells = np.arange(count * comm.rank // comm.size, count * (comm.rank + 1) // comm.size)
    steps = np.array([-(side**2), -side, -1, 0, 1, side, side**2])
    # A cell has no neighbour beyond a wall.
    is_inside = np.ones((cells.size, 7), bool)
    for axis, place in enumerate(np.unravel_index(cells, (side,) * 3)):
        is_inside[:, axis], is_inside[:, -1 - axis] = place > 0, place < side - 1
    offsets = np.append(0, is_inside.sum(axis=1).cumsum())
    columns = (cells[:, None] + steps)[is_inside]
    values = np.broadcast_to(np.where(steps == 0, 6.0, -1.0), is_inside.shape)[is_inside]
    return spargo.mpi.csr_array((values, columns, offsets), (cells.size, count), device)


def on_device(items: np.ndarray, device: str) -> Any:
    if device == "cpu":
        return items
    import cupy

    cupy.cuda.Device(int(device.partition(":")[2])).use()
    return cupy.asarray(items)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--side", type=int, default=48, help="cells along an edge")
    parser.add_argument("--device", default="cpu", help="a GPU needs CuPy")
    parser.add_argument("--maxiter", type=int)
    options = parser.parse_args()

    A = laplacian(options.side, options.device)
    # A source of 1 throughout the unit cube.
    b = on_device(np.full(len(A.rows), (options.side + 1) ** -2.0), A.device)
    u, report = spargo.cg(A, b, rtol=1e-8, preconditioner="amg", maxiter=options.maxiter)

    peak = A.comm.allreduce(float(u.max()) if u.size else 0.0, MPI.MAX)
    if A.comm.rank == 0:
        print(f"{A.shape[0]} unknowns on {A.comm.size} ranks: {report}")
        print(f"the peak is {peak:.4f}; finer grids tend to 0.0562")
    return 0 if report.converged else 1


if __name__ == "__main__":
    sys.exit(main())
