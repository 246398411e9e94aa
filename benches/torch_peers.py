"""spargo in PyTorch, beside PyTorch's own CSR and PyTorch Geometric. Both results are checked.

    python benches/torch_peers.py [--device cuda|cpu] [JOB...]

On a card it takes about a minute. On the CPU the graphs are small. A ratio above 1 is in spargo's
favour. The job `sddmm` has two of the patterns; `spargo bench sddmm` has the whole suite.
"""

import argparse
import os
import runpy
import statistics
import subprocess
import sys
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

import spargo

LAYERS = runpy.run_path(str(Path(__file__).parents[1] / "examples/graph_networks.py"))
FEATURES = 64
FIRST_PRODUCT = """
import sys, time, torch, spargo
n, device = 100_000, sys.argv[1]
offsets = torch.arange(0, 8 * n + 1, 8, device=device)
columns = (torch.arange(8 * n, device=device) % 8) * (n // 8)
values, x, X = (torch.ones(size, device=device) for size in (8 * n, n, (n, 64)))
(x + 1).sum().item(), (X == 8).all().item(), (x == 8).all().item()
times = [time.perf_counter()]
A = spargo.csr_array((values, columns, offsets), (n, n))
for operand in x, X:
    times.append(time.perf_counter())
    assert ((A @ operand) == 8).all().item()
times.append(time.perf_counter())
print(*(end - start for start, end in zip(times, times[1:])))
"""


class Bench:
    def __init__(self, device: str) -> None:
        self.device, self.is_card = device, device != "cpu"
        self.nodes, self.scale = (100_000, 20) if self.is_card else (10_000, 14)
        self._rmat: Any = None

    def wait(self) -> None:
        if self.is_card:
            torch.cuda.synchronize()

    def seconds(self, work: Callable[[], object], calls: int = 1, rounds: int = 7) -> float:
        """The median by the wall clock, after a round to warm up."""
        times = []
        for _ in range(rounds + 1):
            self.wait()
            start = time.perf_counter()
            for _ in range(calls):
                work()
            self.wait()
            times.append((time.perf_counter() - start) / calls)
        return statistics.median(times[1:])

    def race(
        self, name: str, bar: str, ours: Any, theirs: Any, within: float, **turns: int
    ) -> None:
        """Each contender gives a list of tensors, which must agree in the 2-norm."""
        for at, (found, expected) in enumerate(zip(ours(), theirs(), strict=True)):
            error = ((found.float() - expected).norm() / expected.norm()).item()
            assert error <= within, f"{name}: result {at} is off by {error:.1e}"
        own, other = self.seconds(ours, **turns), self.seconds(theirs, **turns)
        report(name, f"{own * 1e3:9.4f} ms against {other * 1e3:9.4f}: {other / own:5.2f}×", bar)

    def uniform(self, nodes: int, edges: int) -> Any:
        """Edges with no repeats, sorted by target and then by source."""
        places = torch.randint(nodes * nodes, (edges,), device=self.device).unique()
        return torch.stack([places % nodes, places // nodes])

    def rmat(self) -> Any:
        if self._rmat is None:
            places = torch.zeros(2, 16 << self.scale, dtype=torch.long, device=self.device)
            for _ in range(self.scale):
                draw = torch.rand(places.shape[1], device=self.device)
                bits = torch.stack([(draw > 0.57) & (draw < 0.76) | (draw > 0.95), draw >= 0.76])
                places = 2 * places + bits
            places = (places[1] << self.scale | places[0]).unique()
            self._rmat = torch.stack([places % (1 << self.scale), places >> self.scale])
        return self._rmat

    def arrays(self, edges: Any, nodes: int) -> tuple[Any, Any, Any]:
        """Values, indices and offsets."""
        offsets = torch.searchsorted(edges[1], torch.arange(nodes + 1, device=self.device))
        return torch.rand(edges.shape[1], device=self.device) / 10, edges[0].clone(), offsets

    def randn(self, *shape: int) -> Any:
        return torch.randn(shape, device=self.device)

    def gcn(self, nodes: int) -> Callable[[Any], list[Any]]:
        x, labels = self.randn(nodes, FEATURES), torch.arange(nodes, device=self.device) % FEATURES
        weights = [(self.randn(FEATURES, FEATURES) / 8).requires_grad_() for _ in range(2)]

        def step(A: Any) -> list[Any]:
            y = A @ ((A @ (x @ weights[0])).relu() @ weights[1])
            return [y, *torch.autograd.grad(torch.nn.functional.cross_entropy(y, labels), weights)]

        return step

    def new_graphs(self) -> None:
        n, step = self.nodes, self.gcn(self.nodes)
        edges = self.uniform(n, 10 * n)
        arrays = self.arrays(edges, n)
        order = torch.randperm(edges.shape[1], device=self.device)
        edges, weights = edges[:, order], arrays[0][order]
        self.race(
            "GCN step, new CSR",
            "≥ 1.5×",
            lambda: step(spargo.csr_array(arrays, (n, n))),
            lambda: step(their_csr(arrays)),
            1e-3,
            calls=5,
        )
        self.race(
            "GCN step, new edge_index",
            "≥ 1.5×",
            lambda: step(spargo.torch.from_edge_index(edges, n, weights)),
            lambda: step(torch.sparse_coo_tensor(edges.flip(0), weights, (n, n)).to_sparse_csr()),
            1e-3,
            calls=5,
        )

    def fixed_graph(self) -> None:
        n = 1 << self.scale
        step, theirs = self.gcn(n), their_csr(self.arrays(self.rmat(), n))
        ours = spargo.csr_array(theirs)
        self.race("GCN step, R-MAT", "≥ 2.6×", lambda: step(ours), lambda: step(theirs), 1e-3)

    def band(self, n: int) -> tuple[Any, Any, Any]:
        """Seven entries a row, beside the diagonal."""
        rows = torch.arange(n, device=self.device)
        columns = (rows.clamp(max=n - 7)[:, None] + torch.arange(7, device=self.device)).flatten()
        offsets = 7 * torch.arange(n + 1, device=self.device)
        return torch.rand(7 * n, device=self.device), columns, offsets

    def wrapping(self) -> None:
        n = 80 * self.nodes
        (values, columns, offsets), x = self.band(n), self.randn(n)
        for dtype in torch.int32, torch.int64:
            theirs = their_csr((values, columns.to(dtype), offsets.to(dtype)))
            torch.testing.assert_close(spargo.csr_array(theirs) @ x, theirs @ x)
            seconds = self.seconds(lambda: spargo.csr_array(theirs))  # noqa: B023
            report(f"wrapping {7 * n:,}, {dtype}", f"{seconds * 1e3:9.4f} ms", "≤ 3 ms")

    def small_products(self) -> None:
        for entries in 50_000, 30 * self.nodes:
            n = entries // 10
            theirs, x = their_csr(self.arrays(self.uniform(n, entries), n)), self.randn(n)
            ours = spargo.csr_array(theirs)
            contenders = (lambda A=A, x=x: [A @ x] for A in (ours, theirs))
            self.race(f"A @ x, {entries:,} entries", "≥ 1.2×", *contenders, 1e-5, calls=200)

    def first_product(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            settings = {"SPARGO_CACHE_DIR": folder, "CUDA_CACHE_DISABLE": "1"}
            line = [sys.executable, "-c", FIRST_PRODUCT, self.device]
            said = subprocess.check_output(line, env={**os.environ, **settings}, text=True)
        names = "first matrix, empty cache", "first A @ x", "first A @ X"
        for name, seconds in zip(names, said.split(), strict=True):
            report(name, f"{float(seconds):9.4f} s", "≤ 0.8 s" if "@" in name else "")

    def sddmm(self) -> None:
        n = 1 << self.scale
        for name, arrays in ("R-MAT", self.arrays(self.rmat(), n)), ("band", self.band(n)):
            theirs = their_csr((arrays[0], arrays[1].int(), arrays[2].int()))
            ours = spargo.csr_array(theirs)
            for k, bar in (32, "≥ 2.2× in the mean"), (128, "≥ 1.7× in the mean"):
                u, v = self.randn(n, k), self.randn(n, k)
                self.race(
                    f"SDDMM, {name}, {k} columns",
                    bar,
                    lambda A=ours, u=u, v=v: [spargo.sddmm(A, u, v).data],
                    lambda A=theirs, u=u, v=v: [
                        torch.sparse.sampled_addmm(A, u, v.T, beta=0).values()
                    ],
                    1e-5,
                    calls=3,
                )

    def layers(self) -> None:
        from torch_geometric.nn import GATConv, SAGEConv

        n, k = 1 << self.scale, FEATURES
        x, gradient = self.randn(n, k).requires_grad_(), self.randn(n, k)
        for name, ours, theirs in [
            ("GAT layer", LAYERS["GAT"](k, k, 4), GATConv(k, k // 4, 4)),
            ("SAGE layer, max", LAYERS["SAGE"](k, k, "max"), SAGEConv(k, k, "max")),
        ]:
            ours.to(self.device).load_state_dict(theirs.to(self.device).state_dict())

            def step(layer: Any, graph: Any) -> list[Any]:
                y, named = layer(x, graph), sorted(layer.named_parameters())
                return [y, *torch.autograd.grad(y, [x, *(it for _, it in named)], gradient)]

            graph = ours.graph(self.rmat(), n)
            steps = [lambda it=it: step(*it) for it in [(ours, graph), (theirs, self.rmat())]]
            self.race(name, "≥ 8×", *steps, 2e-3, rounds=3)
            if self.is_card:
                own, other = map(peak_bytes, steps)
                found = f"{own / 1e9:9.4f} GB against {other / 1e9:9.4f}: {other / own:5.2f}×"
                report(f"{name}, PyTorch's memory", found, "≥ 8×")

    def half(self) -> None:
        n = 1 << self.scale
        for name, edges in ("R-MAT", self.rmat()), ("uniform", self.uniform(n, 16 * n)):
            single, x = (
                spargo.csr_array(self.arrays(edges, n), (n, n), copy=True),
                self.randn(n, 128),
            )
            pairs = (single.copy().astype(torch.bfloat16), x.bfloat16()), (single, x)
            contenders = (lambda A=A, x=x: [A @ x] for A, x in pairs)
            self.race(f"bf16 against f32, {name}", "≥ 1.6×", *contenders, 1e-2, calls=10)

    def capture(self) -> None:
        if not self.is_card:
            return
        theirs = their_csr(self.arrays(self.uniform(5000, 50_000), 5000))
        ours, x, graph = spargo.csr_array(theirs), self.randn(5000), torch.cuda.CUDAGraph()
        ours @ x
        with torch.cuda.graph(graph):
            y = ours @ (ours @ x)
        x.normal_()
        contenders = (lambda: graph.replay() or [y]), (lambda: [theirs @ (theirs @ x)])
        self.race("two products, captured", "", *contenders, 1e-5, calls=200)


JOBS = (
    "new_graphs fixed_graph wrapping small_products sddmm layers half first_product capture".split()
)


def their_csr(arrays: tuple[Any, Any, Any]) -> Any:
    values, columns, offsets = arrays
    size = (offsets.shape[0] - 1,) * 2
    return torch.sparse_csr_tensor(offsets, columns, values, size, check_invariants=False)


def peak_bytes(work: Callable[[], object]) -> int:
    """The most that it allocates beyond what is there."""
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    work()
    return int(torch.cuda.max_memory_allocated() - before)


def report(name: str, found: str, bar: str) -> None:
    print(f"{name:38} {found:44} {bar and f'(aim: {bar})'}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda")
    parser.add_argument("jobs", nargs="*", help=", ".join(JOBS))
    arguments, failures = parser.parse_args(), 0
    warnings.filterwarnings("ignore", "Sparse")
    torch.manual_seed(1)
    bench = Bench(arguments.device)
    print(f"PyTorch {torch.__version__} on {arguments.device}")
    for job in arguments.jobs or JOBS:
        try:
            getattr(bench, job)()
        except Exception:  # The other jobs are still worth their figures.
            traceback.print_exc()
            failures += 1
    sys.exit(failures)
