"""Indexing, elementwise products, stacking and assembly, beside scipy on the CPU or CuPy on a card.

    python benches/indexing_peers.py --device cuda           # 40 M entries, beside CuPy
    python benches/indexing_peers.py --threads 2             # 15 M entries, beside scipy

Each result is checked against the peer's. Index arrays are on the device. The peers leave the
columns of a shuffled selection unsorted, and spargo sorts them.
"""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import spargo

MATRICES = "stencil7", "fem3", "mesh", "rmat", "uniform"

# Each gets the library, a matrix, its transpose, nine rows in ten, and half of them shuffled.
CASES: dict[str, Callable[..., Any]] = {
    "A[I]": lambda sp, A, B, kept, shuffled: A[kept],
    "A[P]": lambda sp, A, B, kept, shuffled: A[shuffled],
    "A[I][:, I]": lambda sp, A, B, kept, shuffled: A[kept][:, kept],
    "A[P][:, P]": lambda sp, A, B, kept, shuffled: A[shuffled][:, shuffled],
    "multiply": lambda sp, A, B, kept, shuffled: A.multiply(B),
    "vstack": lambda sp, A, B, kept, shuffled: sp.vstack([A, B], format="csr"),
    "hstack": lambda sp, A, B, kept, shuffled: sp.hstack([A, B], format="csr"),
}


def race(label: str, ours: Callable[[], Any], theirs: Callable[[], Any], rounds: int) -> float:
    """Check and time two calls that take turns. Print and return spargo's speed-up."""
    found, expected = ours(), spargo.csr_array(theirs())
    scale = spargo.norm(expected)
    if found.nnz != expected.nnz or not spargo.norm(found - expected) <= 1e-12 * scale:
        raise SystemExit(f"{label}: the results differ")
    device = found.device
    del found, expected

    samples: list[list[float]] = [[], []]
    for _ in range(rounds):
        for call, own in zip((ours, theirs), samples, strict=True):
            start = time.perf_counter()
            call()
            spargo.synchronize(device)  # CuPy's work is on the same stream.
            own.append(time.perf_counter() - start)
    own_time, peer_time = map(statistics.median, samples)
    shown = f"ms: spargo {own_time * 1e3:.2f}  peer {peer_time * 1e3:.2f}"
    print(f"{label:<24} {peer_time / own_time:6.2f}×  {shown}", flush=True)
    return peer_time / own_time


def triangles(side: int) -> tuple[Any, tuple[Any, Any]]:
    """The triplets of linear elements on a square grid, in scikit-fem's order."""
    corner = np.arange(side * side, dtype=np.int32).reshape(side, side)[:-1, :-1].ravel()
    lower, upper = ([corner, corner + step, corner + side + 1] for step in (1, side))
    nodes = np.concatenate([lower, upper], axis=1)
    rows, columns = np.repeat(nodes, 3, axis=0).ravel(), np.tile(nodes, (3, 1)).ravel()
    return np.random.default_rng(1).random(rows.size), (rows, columns)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("matrices", nargs="*", default=MATRICES)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--entries", type=float)
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    spargo.set_num_threads(options.threads)
    if on_cpu := options.device == "cpu":
        import scipy.sparse as peer

        lent = np.asarray
    else:
        import cupyx.scipy.sparse as peer
        from cupy import asarray as lent

    ratios, rng = [], np.random.default_rng(1)
    for name in options.matrices:
        entries = int(options.entries or (15e6 if on_cpu else 40e6))
        A = spargo.generate(name, entries, options.device)
        ours, side = (A, A.T.tocsr()), A.shape[0]
        theirs = [it.to_scipy() if on_cpu else it.to_cupy() for it in ours]
        lists = np.flatnonzero(rng.random(side) < 0.9), rng.permutation(side)[: side // 2]
        lists = [lent(indices) for indices in lists]
        for case, call in CASES.items():
            calls = partial(call, spargo, *ours, *lists), partial(call, peer, *theirs, *lists)
            ratios.append(race(f"{name} {case}", *calls, options.rounds))
    print(f"geometric mean {statistics.geometric_mean(ratios):.2f}×, least {min(ratios):.2f}×")

    if on_cpu:
        spargo.set_num_threads(1)
        calls = (partial(sp.csr_array, triangles(513)) for sp in (spargo, peer))
        race("assembly, one thread", *calls, options.rounds)


if __name__ == "__main__":
    main()
