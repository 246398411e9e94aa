"""Time the CPU's planned product on more and more threads, beside PyTorch's, which is MKL's.

    pip install . torch
    python benches/cpu_scaling.py [--entries 120000000] [--threads 1 2 4 8 16]

Choose a size well above the processor's cache. Both sides write to a vector that they keep.
"""

import argparse
import warnings

import numpy as np
import torch
from turns import ratio

import spargo


def compare(name: str, entries: int, counts: list[int]) -> None:
    a = spargo.generate(name, entries)
    peer, x = a.to_torch(), np.random.default_rng(1).uniform(-1, 1, a.shape[1])
    y, tensor, sums = np.zeros(a.shape[0]), torch.from_numpy(x), torch.zeros(a.shape[0]).double()
    contenders = {
        "spargo": lambda: a.matvec(x, out=y),
        "PyTorch": lambda: torch.addmv(sums, peer, tensor, beta=0, out=sums).numpy(),
    }
    for count in counts:
        spargo.set_num_threads(count)
        torch.set_num_threads(count)
        ratio(f"{name}, {count} threads", dict(contenders), 1e-12, rounds=3, rest=0.03)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("--matrices", nargs="+", default=["stencil27", "mesh", "rmat"])
    parser.add_argument("--entries", type=int, default=120_000_000)
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 2, 4, 8, 16])
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "Sparse (CSR tensor support|invariant checks)")
    for name in options.matrices:
        compare(name, options.entries, options.threads)
