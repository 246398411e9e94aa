"""Time GMRES, triangular solves and ILU0 beside their peers, and compare the orderings of IC0.

    pip install . scipy mkl              # or cupy, for a GPU
    python benches/solver_peers.py gmres [--device cuda]      # beside scipy or CuPy
    python benches/solver_peers.py mkl                        # on the CPU
    python benches/solver_peers.py orderings [--device cuda]  # time to solution
    python benches/solver_peers.py table FILE...              # which method solves which matrix

`spargo bench triangular` and `spargo bench factors` time the same kernels beside cuSPARSE.
"""

import argparse
import ctypes
import inspect
import time
from pathlib import Path
from typing import Any

import mkl_peer
import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from turns import ratio

import spargo

NAMES = "stencil7", "stencil27", "fem3", "mesh", "road"
LOWER, UNIT_LOWER, UPPER = (mkl_peer.Description(23, *it) for it in ((40, 50), (40, 51), (41, 50)))


def laplacian(name: str, entries: int | None) -> scipy.sparse.csr_array:
    """A pattern of the suite, made symmetric, with uneven weights and a just dominant diagonal."""
    weights = abs(spargo.generate(name, entries).to_scipy())
    weights = weights + weights.T
    return scipy.sparse.csr_array(scipy.sparse.diags_array(weights.sum(axis=1) + 1e-3) - weights)


def right_side(a: spargo.csr_array) -> Any:
    b = np.random.default_rng(1).uniform(-1, 1, a.shape[0])
    return b if a.device == "cpu" else __import__("cupy").asarray(b)


def gmres(a: spargo.csr_array, label: str) -> None:
    """Two cycles of GMRES(30), with no preconditioner."""
    linalg: Any = scipy.sparse.linalg
    if on_card := a.device != "cpu":
        import cupyx.scipy.sparse.linalg as linalg  # type: ignore[no-redef]
    peer, b = a.to_cupy() if on_card else a.to_scipy(), right_side(a)
    # Older releases of CuPy call it tol. Its limit counts iterations, and scipy's restarts.
    relative = "rtol" if "rtol" in inspect.signature(linalg.gmres).parameters else "tol"
    options = {relative: 0, "atol": 0, "restart": 30, "maxiter": 60 if on_card else 2}

    def theirs() -> Any:
        x, _ = linalg.gmres(peer, b, **options)
        spargo.synchronize(a.device)
        return x

    def ours() -> Any:
        return spargo.gmres(a, b, rtol=0, maxiter=60, preconditioner=None)[0]

    ratio(label, {"spargo": ours, "CuPy" if on_card else "scipy": theirs}, 1e-6, rounds=3)


class MklTriangle:
    """Solves with a triangle, from the values in place or from what MKL's optimiser keeps."""

    def __init__(self, mkl: mkl_peer.Mkl, s: Any, part: Any, optimised: bool) -> None:
        self.matrix, self.part = mkl_peer.Matrix.of(mkl, s), part
        if optimised:
            handle = self.matrix.handle
            mkl.call("set_sv_hint", handle, mkl_peer.PLAIN, part, mkl_peer.EXPECTED_CALLS)
            mkl.call("optimize", handle)

    def __call__(self, b: Any) -> Any:
        x, matrix = np.empty_like(b), self.matrix
        operands = matrix.handle, self.part, b.ctypes, x.ctypes
        matrix.call("trsv", mkl_peer.PLAIN, matrix.scalar(1), *operands)
        return x


def mkl_ilu0(mkl: mkl_peer.Mkl, s: Any, offsets: Any, columns: Any) -> scipy.sparse.csr_array:
    """The indices count from 1."""
    values, status = np.empty_like(s.data), ctypes.c_int()
    arrays = s.data, offsets, columns, values, np.zeros(128, np.int32), np.zeros(128)
    rows = ctypes.byref(ctypes.c_int(s.shape[0]))
    mkl.library.dcsrilu0(rows, *(array.ctypes for array in arrays), ctypes.byref(status))
    if status.value:
        raise RuntimeError(f"dcsrilu0 failed with status {status.value}")
    return scipy.sparse.csr_array((values, s.indices, s.indptr), s.shape)


def beside_mkl(a: spargo.csr_array, label: str) -> None:
    mkl, s, b = mkl_peer.Mkl(), a.to_scipy(), right_side(a)
    triangle = scipy.sparse.tril(s, format="csr")
    lower, one_based = spargo.csr_array(triangle), (s.indptr + 1, s.indices + 1)
    plan, peer = spargo.TriangularPlan(lower), MklTriangle(mkl, triangle, LOWER, optimised=False)
    ratio(f"{label}, solve", {"spargo": lambda: plan(lower, b), "MKL": lambda: peer(b)}, 1e-10)

    m, factors = spargo.ilu0(a), mkl_ilu0(mkl, s, *one_based)
    first, second = (MklTriangle(mkl, factors, it, optimised=True) for it in (UNIT_LOWER, UPPER))
    ratio(f"{label}, apply", {"spargo": lambda: m @ b, "MKL": lambda: second(first(b))}, 1e-10)

    # Each is ready to solve afterwards, and does so once.
    def ours() -> Any:
        return spargo.ilu0(a) @ b

    def theirs() -> Any:
        factors = mkl_ilu0(mkl, s, *one_based)
        first, second = (MklTriangle(mkl, factors, it, False) for it in (UNIT_LOWER, UPPER))
        return second(first(b))

    ratio(f"{label}, ILU0", {"spargo": ours, "MKL": theirs}, 1e-10, rounds=3)


def orderings(a: spargo.csr_array, label: str) -> None:
    """CG to 1e-8, with the preconditioner's making."""
    b, shown = right_side(a), []
    makers = {
        "Jacobi": lambda: "jacobi",
        "IC0": lambda: spargo.ic0(a),
        "multicolor": lambda: spargo.ic0(a, multicolor=True),
    }
    for name, make in makers.items():
        spargo.cg(a, b, M=make(), maxiter=2)  # The kernels are compiled on first use.
        start = time.perf_counter()
        _, report = spargo.cg(a, b, M=make(), rtol=1e-8)
        if not report.converged:
            raise SystemExit(f"{label}, {name}: {report}")
        shown.append(f"{name} {(time.perf_counter() - start) * 1e3:.0f} ({report.iterations})")
    print(f"{label:<12} ms (iterations): {'  '.join(shown)}", flush=True)


def table(paths: list[Path], device: str) -> None:
    """The iterations to 1e-8, out of at most 5,000, for a b that has a solution."""
    pairs = [("cg", "jacobi"), ("cg", "ic0"), ("minres", "jacobi")]
    pairs += [(method, m) for method in ("bicgstab", "gmres") for m in ("jacobi", "ilu0")]
    print("| matrix |", " | ".join(f"{method}, {m}" for method, m in pairs), "|")
    for path in paths:
        a, cells = spargo.read(path).to(device), []
        if a.shape[0] != a.shape[1]:
            continue
        b = a @ right_side(a)
        for method, m in pairs:
            try:
                _, report = getattr(spargo, method)(a, b, M=m, rtol=1e-8, maxiter=5000)
                cells.append(str(report.iterations) if report.converged else "")
            except np.linalg.LinAlgError:
                cells.append("")
        print(f"| {path.name.split('.')[0]} |", " | ".join(cells), "|", flush=True)


def main() -> None:
    jobs = {"gmres": gmres, "mkl": beside_mkl, "orderings": orderings}
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("job", choices=[*jobs, "table"])
    parser.add_argument("matrices", nargs="*", help=f"default: {', '.join(NAMES)}")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--entries", type=int, help="default: 15 million, or on a card the suite's")
    options = parser.parse_intermixed_args()
    if options.job == "table":
        table([Path(name) for name in options.matrices], options.device)
        return
    entries = options.entries or (15_000_000 if options.device == "cpu" else None)
    for name in options.matrices or NAMES:
        jobs[options.job](spargo.csr_array(laplacian(name, entries), device=options.device), name)


if __name__ == "__main__":
    main()
