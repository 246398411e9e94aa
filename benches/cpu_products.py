"""Time y = A·x on the CPU, with values in place and frozen, beside plain and optimised MKL.

    pip install numpy scipy mkl .
    python benches/cpu_products.py [NAME|FILE...] [--entries 15000000] [--threads 2]

A name is a pattern of `spargo generate`, or `shuffled` for R-MAT with its nodes renumbered at
random. A file is repeated along the diagonal.
"""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import scipy.sparse
from mkl_peer import Matrix, Mkl

import spargo

PATTERNS = (
    "stencil7 stencil27 fem3 mesh road circuit rmat shuffled uniform wide weights "
    "peers authors control lp"
).split()
TURNS = 3
CALLS = 5

Csr = scipy.sparse.csr_array


def load(name: str, entries: int) -> Csr:
    """A matrix of about so many entries, in float64 with 32-bit indices."""
    if name == "shuffled":
        a = load("rmat", entries)
        order = np.random.default_rng(1).permutation(a.shape[0])
        return a[order][:, order].sorted_indices()
    if not Path(name).exists():
        return spargo.generate(name, entries=entries).to_scipy()
    one = spargo.read(name).to_scipy().real.astype(float)
    copies = np.arange(max(entries // one.nnz, 1), dtype=np.int32)[:, None]
    columns = (one.indices + copies * one.shape[1]).ravel()
    offsets = np.append(np.int32(0), one.indptr[1:] + copies * one.nnz)
    shape = tuple(len(copies) * side for side in one.shape)
    return Csr((np.tile(one.data, len(copies)), columns, offsets), shape)


def median_seconds(call: Callable[[], object]) -> float:
    """Of a few calls, after one that wakes the threads."""
    call()
    times = []
    for _ in range(CALLS):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def compare(name: str, a: Csr, mkl: Mkl) -> tuple[float, float]:
    """Print and return the speed-ups in place and frozen. Each contender's best turn counts."""
    x, y = np.random.default_rng(1).uniform(-1, 1, a.shape[1]), np.empty(a.shape[0])
    ours, plain, tuned = spargo.csr_array(a), Matrix.of(mkl, a), Matrix.of(mkl, a).optimized()
    start = time.perf_counter()
    frozen = ours.freeze()
    freezing = time.perf_counter() - start
    calls = [
        lambda: ours.matvec(x, out=y),
        lambda: frozen.matvec(x, out=y),
        lambda: plain.multiply(x, y),
        lambda: tuned.multiply(x, y),
    ]
    expected, tolerance = a @ x, 1e-13 * (abs(a) @ abs(x))
    for call in calls:
        y.fill(np.nan)
        if not (abs(call() - expected) <= tolerance).all():
            raise SystemExit(f"{name}: a result is wrong")

    turns = [[median_seconds(call) for call in calls] for _ in range(TURNS)]
    in_place, packed, *peers = np.min(turns, axis=0)
    peer, memory = (
        min(peers),
        frozen.nbytes / sum(it.nbytes for it in (a.data, a.indices, a.indptr)),
    )
    print(
        f"{name[:16]:<16} MKL {peer * 1e3:5.1f} ms  in place {peer / in_place:.2f}×  "
        f"frozen {peer / packed:.2f}×  freezing {freezing / packed:3.0f} products, "
        f"{memory:.2f} of CSR's memory",
        flush=True,
    )
    return peer / in_place, peer / packed


def main() -> None:
    """Compare on each matrix, and print the geometric means."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("matrices", nargs="*", default=PATTERNS)
    parser.add_argument("--entries", type=int, default=15_000_000)
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    # MKL's threads would otherwise spin through our turn.
    os.environ.update(MKL_NUM_THREADS=str(options.threads), KMP_BLOCKTIME="1")
    spargo.set_num_threads(options.threads)
    mkl = Mkl()
    ratios = [compare(Path(it).name, load(it, options.entries), mkl) for it in options.matrices]
    for case, own in zip(["in place", "frozen"], zip(*ratios, strict=True), strict=True):
        print(
            f"{case}: geometric mean {statistics.geometric_mean(own):.2f}×, lowest {min(own):.2f}×"
        )


if __name__ == "__main__":
    main()
