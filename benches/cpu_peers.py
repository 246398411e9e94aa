"""Time spargo's CPU operations beside scipy's and MKL's.

    pip install numpy scipy mkl
    cargo build --release
    python benches/cpu_peers.py [OPERATION...] [--entries 15M] [--threads 2] [--dtype f64]

For each matrix of the suite the contenders take turns, and each one's best median counts.
`spargo bench` checks its own result; MKL's is checked against scipy's. Times include allocation.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from mkl_peer import Matrix, Mkl

SPARGO = Path(__file__).parents[1] / "target/release/spargo"
SUITE = "stencil7 stencil27 fem3 mesh road circuit rmat uniform wide weights".split()
TURNS = 3
CALLS = 5

Csr = scipy.sparse.csr_array
Peers = dict[str, Callable[[], object]]


def agree(found: Any, expected: Any) -> None:
    """Stop unless two vectors or matrices are equal but for rounding."""
    tolerance = 1e3 * np.finfo(expected.dtype).eps * abs(expected).max()
    if not abs(found - expected).max() <= tolerance:
        raise SystemExit("MKL and scipy disagree")


def spmv(a: Csr, mkl: Mkl) -> Peers:
    """y = A·x; MKL both plain and after its analysis."""
    x = np.random.default_rng(1).uniform(-1, 1, a.shape[1]).astype(a.dtype)
    y = np.zeros(a.shape[0], a.dtype)
    plain, tuned = Matrix.of(mkl, a), Matrix.of(mkl, a).optimized()
    for matrix in plain, tuned:
        y.fill(np.nan)
        agree(matrix.multiply(x, y), a @ x)
    return {
        "scipy": lambda: a @ x,
        "MKL": lambda: plain.multiply(x, y),
        "MKL optimised": lambda: tuned.multiply(x, y),
    }


def add(a: Csr, mkl: Mkl) -> Peers:
    """A + B, where B is A with each column raised by one. The peers are spared the scaling."""
    b = Csr((a.data, (a.indices + 1) % a.shape[1], a.indptr), a.shape).sorted_indices()
    first, second = Matrix.of(mkl, a), Matrix.of(mkl, b)
    agree(first.add(second).to_scipy(), a + b)
    return {"scipy": lambda: a + b, "MKL": lambda: first.add(second)}


def prune(a: Csr, _: Mkl) -> Peers:
    """Dropping half of the entries, by scipy's fastest idiom. MKL cannot prune."""
    threshold = np.median(abs(a.data))

    def pruned() -> Csr:
        kept = np.flatnonzero(abs(a.data) > threshold)
        offsets = np.searchsorted(kept, a.indptr).astype(a.indptr.dtype)
        return Csr((a.data.take(kept), a.indices.take(kept), offsets), a.shape)

    return {"scipy": pruned}


def transpose(a: Csr, mkl: Mkl) -> Peers:
    """Aᵀ as a new matrix."""
    matrix = Matrix.of(mkl, a)
    agree(matrix.transposed().to_scipy(), a.T.tocsr())
    return {"scipy": a.tocsc, "MKL": matrix.transposed}


def padded(a: Csr) -> Csr:
    """The matrix in a shape that 3×3 blocks divide, which both peers need."""
    a = a.copy()
    a.resize([side + -side % 3 for side in a.shape])
    return a


def to_bsr(a: Csr, mkl: Mkl) -> Peers:
    """CSR to 3×3 blocks. scipy is spared sorting the block columns."""
    a = padded(a)
    matrix = Matrix.of(mkl, a)
    agree(matrix.to_blocks(3).to_entries().to_scipy(), a)
    return {"scipy": lambda: a.tobsr((3, 3)), "MKL": lambda: matrix.to_blocks(3)}


def to_csr(a: Csr, mkl: Mkl) -> Peers:
    """3×3 blocks to CSR."""
    blocks, matrix = padded(a).tobsr((3, 3)), Matrix.of(mkl, padded(a)).to_blocks(3)
    agree(matrix.to_entries().to_scipy(), blocks.tocsr())
    return {"scipy": blocks.tocsr, "MKL": matrix.to_entries}


def reblock(a: Csr, _: Mkl) -> Peers:
    """3×3 blocks to 4×2. MKL's blocks are square."""
    a = a.copy()
    a.resize([side + -side % 12 for side in a.shape])
    blocks = a.tobsr((3, 3))
    return {"scipy": lambda: blocks.tobsr((4, 2))}


def bsr_spmv(a: Csr, mkl: Mkl) -> Peers:
    """y = A·x in 3×3 blocks; MKL both plain and after its analysis."""
    a = padded(a)
    x = np.random.default_rng(1).uniform(-1, 1, a.shape[1]).astype(a.dtype)
    y, blocks, entries = np.zeros(a.shape[0], a.dtype), a.tobsr((3, 3)), Matrix.of(mkl, a)
    plain, tuned = entries.to_blocks(3), entries.to_blocks(3).optimized()
    for matrix in plain, tuned:
        y.fill(np.nan)
        agree(matrix.multiply(x, y), a @ x)
    return {
        "scipy": lambda: blocks @ x,
        "MKL": lambda: plain.multiply(x, y),
        "MKL optimised": lambda: tuned.multiply(x, y),
    }


OPERATIONS = {
    peers.__name__.replace("_", "-"): peers
    for peers in (spmv, add, prune, transpose, to_bsr, to_csr, reblock, bsr_spmv)
}


def median_seconds(call: Callable[[], object]) -> float:
    """The median time of a few calls."""
    times = []
    for _ in range(CALLS):
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def spargo(*words: object) -> str:
    """Run the command on the CPU, and give its output."""
    line = [SPARGO, *map(str, words), "--device", "cpu"]
    return subprocess.run(line, check=True, capture_output=True, text=True).stdout


def race(operation: str, path: Path, peers: Peers, threads: int) -> dict[str, float]:
    """The seconds of each contender."""
    best = dict.fromkeys(["spargo", *peers], float("inf"))
    for _ in range(TURNS):
        for name, call in peers.items():
            best[name] = min(best[name], median_seconds(call))
        dtype = "f32" if path.stem.endswith("f32") else "f64"
        words = ["bench", operation, path, "--json", "--threads", threads, "--dtype", dtype]
        best["spargo"] = min(best["spargo"], json.loads(spargo(*words))["results"][0]["seconds"])
    return best


def main() -> None:
    """Print a line for each matrix and operation, then the geometric means."""
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("operations", nargs="*", metavar="OPERATION", help=", ".join(OPERATIONS))
    parser.add_argument("--matrices", nargs="+", default=SUITE, choices=SUITE)
    parser.add_argument("--entries", default="15M")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--dtype", default="f64", choices=["f32", "f64"])
    options = parser.parse_args()
    if unknown := set(options.operations) - set(OPERATIONS):
        parser.error(f"no such operation: {', '.join(unknown)}")
    os.environ["MKL_NUM_THREADS"] = str(options.threads)
    mkl = Mkl()

    ratios: dict[str, list[float]] = {}
    for name in options.matrices:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"{name}-{options.dtype}.npz")
            size = ["--entries", options.entries, "--dtype", options.dtype]
            spargo("generate", name, *size, "-o", path)
            a = Csr(scipy.sparse.load_npz(path))
            for operation in options.operations or OPERATIONS:
                times = race(operation, path, OPERATIONS[operation](a, mkl), options.threads)
                shown = "  ".join(f"{who} {seconds * 1e3:.1f}" for who, seconds in times.items())
                ours = times.pop("spargo")
                best = min(times.values()) / ours
                print(f"{operation:<10} {name:<10} {best:5.2f}×  ms: {shown}", flush=True)
                ratios.setdefault(f"{operation} / scipy", []).append(times["scipy"] / ours)
                ratios.setdefault(f"{operation} / best peer", []).append(best)
    for label, values in ratios.items():
        mean = statistics.geometric_mean(values)
        print(f"{label}: geometric mean {mean:.2f}, lowest {min(values):.2f}")


if __name__ == "__main__":
    main()
