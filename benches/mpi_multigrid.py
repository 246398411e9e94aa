"""Solve Poisson's equation in a cube to 10⁻⁸ by CG with multigrid, on ranks of one thread each.

    python benches/mpi_multigrid.py [--ranks 1 2 4 8 16] [--rows 1000000]
    python benches/mpi_multigrid.py --ranks 2 --peers      # with conda-forge's petsc4py

The cube grows with the ranks, so that each has about `--rows` unknowns. A time is the slowest
rank's, from the assembled matrix to the solution, in the best of a few rounds. Memory is the most
that any rank held, less what it held before it built its rows. Each solver runs in a launch of its
own, and spargo's product checks every solution.
"""

import argparse
import json
import runpy
import time
from collections.abc import Callable
from typing import Any

import numpy as np
from mpi_scaling import EXAMPLE, launch, peak_megabytes

import spargo

RTOL = 1e-8
BOOMERAMG = (
    "-pc_type hypre -pc_hypre_boomeramg_coarsen_type {} -pc_hypre_boomeramg_interp_type ext+i "
)
TRUNCATED = "-pc_hypre_boomeramg_P_max 4 -pc_hypre_boomeramg_strong_threshold 0.25 "
# PETSc's defaults, and the settings that its manual and hypre's advise in three dimensions.
PEERS = {
    "GAMG": "-pc_type gamg",
    "GAMG, MIS-k": "-pc_type gamg -pc_gamg_aggressive_square_graph 0",
    "GAMG, SOR": "-pc_type gamg -mg_levels_ksp_type richardson -mg_levels_pc_type sor "
    "-mg_levels_ksp_max_it 1",
    "BoomerAMG, HMIS": BOOMERAMG.format("HMIS") + TRUNCATED,
    "BoomerAMG, HMIS, aggressive": BOOMERAMG.format("HMIS")
    + TRUNCATED
    + "-pc_hypre_boomeramg_agg_nl 1",
    "BoomerAMG, HMIS, aggressive, one sweep": BOOMERAMG.format("HMIS")
    + TRUNCATED
    + "-pc_hypre_boomeramg_agg_nl 1 "
    "-pc_hypre_boomeramg_no_CF -pc_hypre_boomeramg_relax_type_down l1-Gauss-Seidel "
    "-pc_hypre_boomeramg_relax_type_up backward-l1-Gauss-Seidel",
}
# It gives the solution and the iterations.
Solver = Callable[[np.ndarray], tuple[np.ndarray, int]]


def ours(A: Any) -> Solver:
    def solve(b: np.ndarray) -> tuple[np.ndarray, int]:
        x, report = spargo.cg(A, b, rtol=RTOL, preconditioner="amg")
        return x, report.iterations

    return solve


def petsc(A: Any, options: str) -> Solver:
    from petsc4py import PETSc

    rows, size = A.to_local(), (len(A.rows), A.shape[0])
    matrix = PETSc.Mat().createAIJ((size, size), csr=(rows.indptr, rows.indices, rows.data))
    matrix.setOption(PETSc.Mat.Option.SPD, True)
    PETSc.Options().insertString(f"-ksp_type cg -ksp_norm_type unpreconditioned {options}")

    def solve(b: np.ndarray) -> tuple[np.ndarray, int]:
        solver, x = PETSc.KSP().create(), matrix.createVecRight()
        solver.setOperators(matrix)
        solver.setTolerances(RTOL)
        solver.setFromOptions()
        solver.solve(PETSc.Vec().createWithArray(b, size), x)
        iterations = solver.getIterationNumber()
        solver.destroy()
        return x.array, iterations

    return solve


def measure(name: str, side: int, rounds: int) -> None:
    from mpi4py import MPI

    from spargo import mpi

    spargo.set_num_threads(1)
    comm, before = MPI.COMM_WORLD, peak_megabytes()
    A = runpy.run_path(str(EXAMPLE))["laplacian"](side)
    b = np.random.default_rng(comm.rank).uniform(size=len(A.rows))
    solve, seconds = petsc(A, PEERS[name]) if name in PEERS else ours(A), []
    for _ in range(rounds):
        comm.Barrier()
        start, (x, iterations) = time.perf_counter(), solve(b)
        seconds.append(comm.allreduce(time.perf_counter() - start, MPI.MAX))
        if (residual := mpi.norm(b - A @ x) / mpi.norm(b)) > 1.01 * RTOL:
            raise RuntimeError(f"{name} left a relative residual of {residual}")
    peak = comm.allreduce(peak_megabytes() - before, MPI.MAX)
    if comm.rank == 0:
        print(json.dumps({"seconds": min(seconds), "iterations": iterations, "peak": peak}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    parser.add_argument("--rows", type=int, default=10**6, help="unknowns on each rank")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--peers", action="store_true", help="time PETSc's GAMG and hypre too")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.measure:
        return measure(options.measure[0], int(options.measure[1]), options.rounds)

    print("ranks  side  iterations  seconds  ÷ spargo's  peak MB a rank  solver", flush=True)
    for ranks in options.ranks:
        side, first = round((ranks * options.rows) ** (1 / 3)), None
        for name in "spargo", *(PEERS if options.peers else []):
            found = launch(__file__, ranks, "--measure", name, side, "--rounds", options.rounds)
            first = first or found["seconds"]
            figures = "{iterations:10}  {seconds:7.2f}  {0:10.2f}  {peak:14.0f}"
            print(
                f"{ranks:5} {side:5}",
                figures.format(found["seconds"] / first, **found),
                name,
                sep="  ",
                flush=True,
            )


if __name__ == "__main__":
    main()
