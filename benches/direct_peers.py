"""spargo's `spsolve` beside scipy's, on the square matrices in a folder and on model problems.

    python benches/direct_peers.py [FOLDER]

It prints the best of three times, and each solution's backward error. It fails if spargo is less
accurate than it should be, or takes more than both twice scipy's time and 50 ms.
"""

import sys
import time
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp
import scipy.sparse.csgraph
import scipy.sparse.linalg

import spargo


def on_grid(line: Any, dimensions: int) -> Any:
    """The sum of a line's operator along each axis."""
    total = line
    for _ in range(dimensions - 1):
        total = sp.kronsum(total, line)
    return total


def band(side: int, below: float, middle: complex, above: float) -> Any:
    return sp.diags(
        [below, middle, above], [-1, 0, 1], (side, side), dtype=np.result_type(middle, float)
    )


def stokes(side: int) -> Any:
    """Velocities and pressures on a square grid, with a zero block for the pressures."""
    viscous, slope = on_grid(band(side, -1, 2, -1), 2), band(side, -1, 1, 0)
    gradient = sp.vstack([sp.kron(sp.eye(side), slope), sp.kron(slope, sp.eye(side))])
    return sp.bmat([[sp.block_diag([viscous] * 2), gradient], [gradient.T, None]])


def problems(folder: str | None) -> Iterator[tuple[str, Any]]:
    for path in sorted(Path(folder).glob("*.mtx*")) if folder else []:
        a = scipy.io.mmread(path)
        if a.shape[0] == a.shape[1]:
            yield path.name.split(".")[0], a.astype(np.promote_types(a.dtype, float))
    yield "tridiagonal 300000", band(300_000, -1, 3, -1.5)
    yield "Poisson 300²", on_grid(band(300, -1, 2, -1), 2)
    yield "Poisson 22³", on_grid(band(22, -1, 2, -1), 3)
    yield "convection 300²", on_grid(band(300, -1.5, 2, -0.5), 2)
    yield "convection 22³", on_grid(band(22, -1.5, 2, -0.5), 3)
    yield "Helmholtz 200²", on_grid(band(200, -1, 1.9 + 0.01j, -1), 2)
    yield "Stokes 100²", stokes(100)


def timed(solve: Callable[[Any, Any], Any], a: Any, b: Any) -> tuple[float, float]:
    """The seconds, and the backward error, which is NaN if there is no solution."""
    times: list[float] = []
    while len(times) < 3 and sum(times) < 1:
        start = time.perf_counter()
        try:
            x = solve(a, b)
        except np.linalg.LinAlgError:
            x = np.full_like(b, np.nan)
        times.append(time.perf_counter() - start)
    return min(times), abs(b - a @ x).max() / (abs(a) @ abs(x) + abs(b)).max()


def main(folder: str | None = None) -> int:
    warnings.simplefilter("ignore", scipy.sparse.linalg.MatrixRankWarning)
    print(f"scipy {scipy.__version__}; spargo on {spargo.get_num_threads()} threads")
    print(f"{'':<20}{'rows':>8}{'spargo ms':>11}{'scipy ms':>11}{'errors':>10}")
    misses = 0
    for name, given in problems(folder):
        a = sp.csr_array(given)
        b = np.random.default_rng(0).standard_normal(a.shape[0]).astype(a.dtype)
        ours, error = timed(spargo.spsolve, a, b)
        # scipy can take minutes to find that a matrix is singular.
        if np.isnan(error) and scipy.sparse.csgraph.structural_rank(a) < a.shape[0]:
            print(f"{name:<20}{a.shape[0]:>8}{ours * 1e3:>11.1f}  structurally singular")
            continue
        theirs, their_error = timed(scipy.sparse.linalg.spsolve, a, b)
        is_miss = error > 1e-14 or ours > max(2 * theirs, 0.05)
        misses += is_miss
        print(
            f"{name:<20}{a.shape[0]:>8}{ours * 1e3:>11.1f}{theirs * 1e3:>11.1f}"
            f"{error:>10.0e}{their_error:>8.0e}{'  singular' * bool(np.isnan(error))}"
            f"{'  MISSED' * bool(is_miss)}",
            flush=True,
        )
    return int(misses > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
