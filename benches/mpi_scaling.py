"""Time one problem on more and more ranks of one thread each, and measure their memory.

    pip install '.[mpi]' mpich
    python benches/mpi_scaling.py [--ranks 1 2 4 8 16] [--side 160]

The matrix is that of examples/mpi_poisson.py, and each launch reads it from one `.npz` file. A
time is the slowest rank's. Memory is the most that any rank held, less what it held
before reading. Products and CG's residual are checked against the library's on one process.
"""

import argparse
import json
import os
import resource
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import spargo

EXAMPLE = Path(__file__).parents[1] / "examples/mpi_poisson.py"
PRODUCTS, ITERATIONS, ROUNDS = 10, 20, 3


def vector(stretch: range) -> np.ndarray:
    """Small whole numbers, so that a product is exact in any order."""
    return (np.arange(stretch.start, stretch.stop) * 2654435761 % 1021 % 9).astype(float)


def peak_megabytes() -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e6


def prepare(folder: Path, side: int) -> dict[str, Any]:
    """Write the matrix and its product, as an ordinary matrix gives them."""
    A = runpy.run_path(str(EXAMPLE))["laplacian"](side).to_local()
    x = vector(range(side**3))
    spargo.write(folder / "A.npz", A)
    np.save(folder / "y.npy", A @ x)
    return {"nnz": A.nnz, "residual": spargo.cg(A, x, rtol=0, maxiter=ITERATIONS)[1].residual}


def measure(folder: Path) -> dict[str, Any]:
    """One launch's figures."""
    from mpi4py import MPI

    from spargo import mpi

    comm = MPI.COMM_WORLD

    def timed(work: Callable[[], Any], rounds: int = ROUNDS) -> tuple[float, Any]:
        seconds = []
        for _ in range(rounds):
            comm.Barrier()
            start, result = time.perf_counter(), work()
            seconds.append(comm.allreduce(time.perf_counter() - start, MPI.MAX))
        return statistics.median(seconds), result

    spargo.set_num_threads(1)
    before = peak_megabytes()
    read, A = timed(lambda: mpi.read(folder / "A.npz"), rounds=1)
    x, y = vector(A.columns), np.empty(len(A.rows))
    A.matvec(x, out=y)
    products, _ = timed(lambda: [A.matvec(x, out=y) for _ in range(PRODUCTS)])
    solve, report = timed(lambda: spargo.cg(A, x, rtol=0, maxiter=ITERATIONS)[1])
    peak = comm.allreduce(peak_megabytes() - before, MPI.MAX)
    expected = np.load(folder / "y.npy", mmap_mode="r")[A.rows.start : A.rows.stop]
    return {
        "read": read,
        "product": products / PRODUCTS,
        "iteration": solve / report.iterations,
        "peak": peak,
        "residual": report.residual,
        "wrong": comm.allreduce(int((y != expected).sum())),
    }


def launch(script: str, ranks: int, *arguments: object) -> dict[str, Any]:
    """Run a script on so many ranks, and give what the first of them found."""
    line = ["mpiexec", "-n", ranks, sys.executable, "-m", "mpi4py", script, *arguments]
    settings = {**os.environ, "OMP_NUM_THREADS": "1"}
    output = subprocess.check_output(list(map(str, line)), env=settings, text=True)
    return json.loads(output.splitlines()[-1])


def compare(counts: list[int], side: int, folder: str) -> None:
    expected = launch(__file__, 1, "--step", "prepare", "--folder", folder, "--side", side)
    print(f"{side**3:,} rows, {expected['nnz']:,} entries, float64")
    print("ranks  read s  product ms  speed-up  CG step ms  speed-up  peak MB a rank", flush=True)
    first: dict[str, Any] = {}
    for ranks in counts:
        found = launch(__file__, ranks, "--step", "measure", "--folder", folder)
        if found["wrong"] or not np.isclose(found["residual"], expected["residual"], 1e-9, 0):
            raise SystemExit(f"{ranks} ranks found {found}, but one process {expected}")
        first = first or found
        speeds = (
            f"{1e3 * found[name]:10.2f}  {first[name] / found[name]:8.1f}"
            for name in ("product", "iteration")
        )
        print(
            f"{ranks:5}  {found['read']:6.2f}",
            *speeds,
            f"{found['peak']:14.0f}",
            sep="  ",
            flush=True,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--ranks", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    parser.add_argument("--side", type=int, default=160, help="cells along an edge of the cube")
    parser.add_argument("--step", choices=["prepare", "measure"], help=argparse.SUPPRESS)
    parser.add_argument("--folder", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step is None:
        with tempfile.TemporaryDirectory() as folder:
            return compare(options.ranks, options.side, folder)

    from mpi4py import MPI

    is_first = options.step == "prepare"
    found = prepare(options.folder, options.side) if is_first else measure(options.folder)
    if MPI.COMM_WORLD.rank == 0:
        print(json.dumps(found))


if __name__ == "__main__":
    main()
