"""Time a fixed number of CG's iterations beside scipy's on the CPU, or CuPy's on a card.

    pip install . scipy                  # and cupy, for a GPU
    python benches/cg_peers.py [--device cuda] [--entries 15000000] [--iterations 50]

The matrix has the pattern of stencil7 and the values of a Laplacian with uneven weights. A time is
that of the whole call, with its allocations, and for spargo its diagonal and its true residuals.
"""

import argparse
import inspect
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg
from turns import ratio

import spargo


def laplacian(entries: int | None) -> scipy.sparse.csr_array:
    weights = abs(spargo.generate("stencil7", entries).to_scipy())
    weights = weights + weights.T
    return scipy.sparse.csr_array(scipy.sparse.diags_array(weights.sum(axis=1) + 1e-3) - weights)


def compare(a: spargo.csr_array, iterations: int, preconditioned: bool) -> None:
    xp: Any = np
    linalg: Any = scipy.sparse.linalg
    if on_card := a.device != "cpu":
        import cupy as xp  # type: ignore[no-redef]
        import cupyx.scipy.sparse.linalg as linalg  # type: ignore[no-redef]
    peer = a.to_cupy() if on_card else a.to_scipy()
    b = xp.asarray(np.random.default_rng(1).uniform(-1, 1, a.shape[0]).astype(a.dtype))
    inverse = 1 / peer.diagonal()
    jacobi = linalg.LinearOperator(a.shape, lambda r: inverse * r, dtype=a.dtype)
    # Older releases of CuPy call it tol.
    relative = "rtol" if "rtol" in inspect.signature(linalg.cg).parameters else "tol"

    def ours() -> Any:
        inverse = "jacobi" if preconditioned else None
        x, report = spargo.cg(a, b, rtol=0, maxiter=iterations, preconditioner=inverse)
        if report.iterations != iterations:
            raise SystemExit(f"spargo stopped early: {report}")
        return x

    def theirs() -> Any:
        options = {relative: 0, "atol": 0, "M": jacobi if preconditioned else None}
        x, done = linalg.cg(peer, b, maxiter=iterations, **options)
        if on_card:
            xp.cuda.Device().synchronize()
        if done != iterations:
            raise SystemExit(f"the peer stopped early, with status {done}")
        return x

    label = f"{a.dtype}, {'Jacobi' if preconditioned else 'plain'}"
    contenders = {"spargo": ours, "CuPy" if on_card else "scipy": theirs}
    ratio(label, dict(contenders), float(np.finfo(a.dtype).eps) ** 0.33)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--entries", type=int, help="default: 15 million, or on a card the suite's")
    parser.add_argument("--iterations", type=int, default=50)
    parser.add_argument("--dtype", default="float64", choices=["float32", "float64"])
    options = parser.parse_args()
    entries = options.entries or (15_000_000 if options.device == "cpu" else None)
    a = spargo.csr_array(laplacian(entries), device=options.device, dtype=options.dtype)
    for preconditioned in False, True:
        compare(a, options.iterations, preconditioned)


if __name__ == "__main__":
    main()
