"""Time the Python package beside the Rust API, and beside CuPy and PyTorch or scipy.

    cargo build --release
    pip install . scipy                  # and cupy and torch, for a GPU
    python benches/python_peers.py [--device cuda] [--entries 15000000] [--threads 2]

The contenders take turns, and each one's median counts. Times are the wall clock's over batches of
calls, so they include Python, allocation and waiting for the card. Every result is first checked
against that of the first peer. The Rust API's time is that of `spargo bench spmv`, with a plan
and into a vector that it keeps.
"""

import argparse
import json
import statistics
import subprocess
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse

import spargo

SUITE = "stencil7 stencil27 fem3 mesh road circuit rmat uniform wide weights".split()
BATCH_SECONDS = 0.01
ROUNDS = 9
# A slow contender stops after three rounds once it has used this much.
PATIENCE_SECONDS = 0.1

Contenders = dict[str, Callable[[], Any]]


class Cpu:
    """The contenders on the CPU: spargo first, then its peers."""

    def __init__(self, a: spargo.csr_array, b: spargo.csr_array) -> None:
        self.a, self.b = a, b
        self.peer_a, self.peer_b = a.to_scipy(), b.to_scipy()
        self.x = np.random.default_rng(1).uniform(-1, 1, a.shape[1]).astype(a.dtype)

    def wait(self) -> None:
        """Return when all queued work is done."""

    def product(self) -> Contenders:
        a, peer, x = self.a, self.peer_a, self.x
        y = np.empty(a.shape[0], a.dtype)
        return {
            "spargo": lambda: a @ x,
            "scipy": lambda: peer @ x,
            "spargo with out": lambda: a.matvec(x, out=y),
        }

    def add(self) -> Contenders:
        return {"spargo": lambda: self.a + self.b, "scipy": lambda: self.peer_a + self.peer_b}

    def prune(self) -> Contenders:
        return {"spargo": lambda: self.a.prune(0.5), "scipy": lambda: pruned(np, self.peer_a)}


class Gpu(Cpu):
    """The contenders on a card."""

    def __init__(self, a: spargo.csr_array, b: spargo.csr_array) -> None:
        import cupy
        import torch

        self.cupy, self.torch, self.a, self.b = cupy, torch, a, b
        self.peer_a, self.peer_b = a.to_cupy(), b.to_cupy()
        self.torch_a, self.torch_b = a.to_torch(), b.to_torch()
        self.x = cupy.random.default_rng(1).uniform(-1, 1, a.shape[1]).astype(a.dtype)

    def wait(self) -> None:
        self.cupy.cuda.Device().synchronize()

    def product(self) -> Contenders:
        a, x, tensor = self.a, self.x, self.torch.from_dlpack(self.x)
        return {
            "spargo": lambda: a @ x,
            "CuPy": lambda: self.peer_a @ x,
            "PyTorch": lambda: self.torch_a @ tensor,
            "spargo on a tensor": lambda: a @ tensor,
        }

    def add(self) -> Contenders:
        return {
            "spargo": lambda: self.a + self.b,
            "CuPy": lambda: self.peer_a + self.peer_b,
            "PyTorch": lambda: self.torch_a + self.torch_b,
        }

    def prune(self) -> Contenders:
        return {
            "spargo": lambda: self.a.prune(0.5),
            "CuPy": lambda: pruned(self.cupy, self.peer_a),
            "PyTorch": self.torch_pruned,
        }

    def torch_pruned(self) -> Any:
        a, torch = self.torch_a, self.torch
        kept = (a.values().abs() > 0.5).nonzero().flatten()
        offsets = torch.searchsorted(kept, a.crow_indices().long(), out_int32=True)
        parts = offsets, a.col_indices()[kept], a.values()[kept]
        return torch.sparse_csr_tensor(*parts, a.shape, check_invariants=False)


def pruned(xp: Any, a: Any) -> Any:
    """Dropping half of the entries by indexing, since no peer has a function for it."""
    kept = xp.flatnonzero(abs(a.data) > 0.5)
    offsets = xp.searchsorted(kept, a.indptr).astype(a.indptr.dtype)
    return type(a)((a.data.take(kept), a.indices.take(kept), offsets), shape=a.shape)


def parts_of(xp: Any, result: Any) -> list[Any]:
    """The arrays of a vector or of any library's CSR matrix."""
    if hasattr(result, "indptr"):
        parts = [result.indptr, result.indices, result.data]
    elif getattr(result, "is_sparse_csr", False):
        parts = [result.crow_indices(), result.col_indices(), result.values()]
    else:
        parts = [result]
    return [xp.from_dlpack(part) for part in parts]


def check(xp: Any, contenders: Contenders) -> None:
    """Stop unless every result is that of the first peer: indices exactly, values to rounding."""
    expected = parts_of(xp, list(contenders.values())[1]())
    for name, call in contenders.items():
        for found, wanted in zip(parts_of(xp, call()), expected, strict=True):
            slack = 1e3 * np.finfo(wanted.dtype).eps if wanted.dtype.kind == "f" else 0
            if found.shape != wanted.shape or not (
                abs(found - wanted).max() <= slack * abs(wanted).max()
            ):
                raise SystemExit(f"{name} and the first peer disagree")


def race(contenders: Contenders, wait: Callable[[], None]) -> dict[str, float]:
    """The median seconds of one call of each contender."""

    def seconds(call: Callable[[], Any], times: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(times):
            call()
        wait()
        return (time.perf_counter() - start) / times

    batches = {name: int(BATCH_SECONDS / seconds(call, 1)) + 1 for name, call in contenders.items()}
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for turn in range(ROUNDS):
        for name, call in contenders.items():
            if turn < 3 or sum(samples[name]) < PATIENCE_SECONDS:
                samples[name].append(seconds(call, batches[name]))
    return {name: statistics.median(times) for name, times in samples.items()}


def shifted(a: spargo.csr_array) -> spargo.csr_array:
    """The matrix with each column raised by one."""
    parts = a.data, (a.indices + 1) % a.shape[1], a.indptr
    return spargo.csr_array(parts, a.shape, copy=True)


def rust_times(options: argparse.Namespace) -> dict[str, float]:
    """The seconds of a planned product from Rust, for each matrix."""
    line = [options.spargo, "bench", "spmv", *options.matrices, "--json"]
    for name in "device", "dtype", "entries", "threads":
        if value := getattr(options, name):
            line += f"--{name}", str(value)
    report = json.loads(subprocess.run(line, check=True, stdout=subprocess.PIPE).stdout)
    print(report["hardware"])
    return {row["matrix"]: row["seconds"] for row in report["results"] if row["case"] == "plan"}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--matrices", nargs="+", default=SUITE, choices=SUITE)
    parser.add_argument("--entries", type=int, help="by default, the suite's number for each")
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--dtype", default="f64", choices=["f32", "f64"])
    parser.add_argument("--spargo", default=Path(__file__).parents[1] / "target/release/spargo")
    return parser.parse_args()


def main() -> None:
    """Print a line for each matrix and operation, then each ratio's mean and lowest value."""
    options = parse()
    warnings.filterwarnings("ignore", "Sparse CSR tensor support")
    spargo.set_num_threads(options.threads)
    arena_of = Cpu if options.device == "cpu" else Gpu
    dtype = {"f32": np.float32, "f64": np.float64}[options.dtype]
    rust = rust_times(options)
    ratios: dict[str, list[float]] = {}

    def measure(label: str, name: str, arena: Cpu, contenders: Contenders) -> float:
        check(getattr(arena, "cupy", np), contenders)
        times = race(contenders, arena.wait)
        shown = "  ".join(f"{who} {seconds * 1e6:.1f}" for who, seconds in times.items())
        print(f"{label:<7} {name:<10} µs: {shown}", flush=True)
        for who, seconds in times.items():
            if not who.startswith("spargo"):
                ratios.setdefault(f"{label} / {who}", []).append(seconds / times["spargo"])
        return times["spargo"]

    for name in options.matrices:
        a = spargo.generate(name, options.entries, dtype=dtype)
        arena = arena_of(a.to(options.device), shifted(a).to(options.device))
        seconds = measure("A @ x", name, arena, arena.product())
        print(f"{'':<18} from Rust {rust[name] * 1e6:.1f}: {seconds / rust[name] - 1:+.1%}")
        ratios.setdefault("A @ x / Rust", []).append(rust[name] / seconds)
        measure("A + B", name, arena, arena.add())
        measure("prune", name, arena, arena.prune())

    small = scipy.sparse.random_array((200, 200), density=0.025, rng=1, dtype=dtype)
    arena = arena_of(*[spargo.csr_array(small, device=options.device)] * 2)
    measure("small", f"{small.nnz} nnz", arena, arena.product())
    for label, values in ratios.items():
        mean = statistics.geometric_mean(values)
        print(f"{label}: geometric mean {mean:.2f}×, lowest {min(values):.2f}×")


if __name__ == "__main__":
    main()
