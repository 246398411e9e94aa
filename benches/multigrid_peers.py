"""Multigrid with CG to 1e-8, set-up included, beside PyAMG's smoothed aggregation.

    pip install numpy scipy pyamg scikit-fem .
    python benches/multigrid_peers.py [--device cuda] [--large] [--alone]

The grids have up to a million unknowns, or with `--large` up to eight million. Each time is the
best of `--rounds`.
"""

import argparse
import runpy
import time
from collections.abc import Callable, Iterator
from functools import partial, reduce
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp

import spargo

RTOL = 1e-8


def laplacian(side: int, weights: list[float]) -> Any:
    line = sp.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    return reduce(sp.kronsum, [weight * line for weight in weights])


def box(side: int) -> Any:
    line = sp.diags_array([1.0, 1.0, 1.0], offsets=[-1, 0, 1], shape=(side, side))
    return 27 * sp.eye_array(side**3) - reduce(partial(sp.kron, format="csr"), [line] * 3)


def unstructured(side: int) -> Any:
    """Poisson's equation on the Delaunay triangles of a shaken grid, numbered at random."""
    import skfem
    from scipy.spatial import Delaunay
    from skfem.models.poisson import laplace

    rng = np.random.default_rng(1)
    places = rng.permutation(np.indices((side, side), float).reshape(2, -1).T)
    inner = np.flatnonzero(((places > 0) & (places < side - 1)).all(axis=1))
    places[inner] += rng.uniform(-0.4, 0.4, (len(inner), 2))
    mesh = skfem.MeshTri(places.T.copy(), Delaunay(places).simplices.T.copy())
    return laplace.assemble(skfem.Basis(mesh, skfem.ElementTriP1()))[inner][:, inner]


def problems(is_large: bool, has_meshes: bool) -> Iterator[tuple[str, Any, Any]]:
    """Each name, matrix and set of near-null vectors."""
    sides = (2000, 200, 2000, 128) if is_large else (1000, 100, 500, 62)
    yield "5-point", laplacian(sides[0], [1, 1]), None
    yield "7-point", laplacian(sides[1], [1, 1, 1]), None
    yield "anisotropic", laplacian(sides[2], [1, 1e-3]), None
    yield "27-point", box(sides[3]), None
    if has_meshes:
        yield "unstructured", unstructured(sides[0] // 3), None
        beam = runpy.run_path(str(Path(__file__).parents[1] / "examples/elasticity.py"))["beam"]
        stiffness, _, places = beam(sides[1] // 7)
        yield "elasticity", stiffness, spargo.rigid_body_modes(places)


def fastest(rounds: int, device: str, work: Callable[[], Any]) -> tuple[float, Any]:
    """The least milliseconds, and the last result."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        result = work()
        spargo.synchronize(device)
        times.append(1e3 * (time.perf_counter() - start))
    return min(times), result


def pyamg_solve(a: Any, modes: Any, b: Any) -> tuple[Any, int]:
    import pyamg

    residuals: list[float] = []
    levels = pyamg.smoothed_aggregation_solver(a, B=modes)
    x = levels.solve(b, tol=RTOL, accel="cg", maxiter=1000, residuals=residuals)
    return x, len(residuals) - 1


def compare(given: Any, modes: Any, options: argparse.Namespace) -> list[str]:
    a, block = spargo.csr_array(given, device=options.device), 1 if modes is None else 3
    b = np.random.default_rng(0).random(a.shape[0])
    library = np if options.device == "cpu" else __import__("cupy")
    right, best = library.asarray(b), partial(fastest, options.rounds, options.device)

    def check(x: Any) -> None:
        if np.linalg.norm(b - given @ x) > 2 * RTOL * np.linalg.norm(b):
            raise SystemExit("a solution is wrong")

    set_up, m = best(lambda: spargo.amg(a, modes, block))
    update, _ = best(lambda: m.update(a))
    solve, (x, report) = best(lambda: spargo.cg(a, right, M=m, rtol=RTOL))
    check(x if library is np else x.get())
    ours = [f"{a.shape[0]:,}", f"{m.complexity:.2f}", str(report.iterations)]
    ours += [f"{ms:.1f}" for ms in (set_up, solve, update)]
    if options.alone:
        return ours
    theirs = a.tobsr((3, 3)).to_scipy() if block > 1 else a.to_scipy()
    total, (x, iterations) = best(lambda: pyamg_solve(theirs, modes, b))
    check(x)
    return [*ours, str(iterations), f"{total:.0f}", f"{total / (set_up + solve):.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--large", action="store_true")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--rounds", type=int, default=2)
    parser.add_argument("--alone", action="store_true", help="only the grids, and without PyAMG")
    options = parser.parse_args()
    print("problem | unknowns | complexity | iterations | set-up ms | solve ms | update ms", end="")
    print("" if options.alone else " | PyAMG's iterations | PyAMG's ms | ratio")
    for name, matrix, modes in problems(options.large, not options.alone):
        print(name, *compare(sp.csr_array(matrix), modes, options), sep=" | ", flush=True)


if __name__ == "__main__":
    main()
