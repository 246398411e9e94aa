"""Time each job of `examples/` beside the same job in scipy, on the CPU.

    pip install . scipy
    python benches/examples_peers.py [JOB...]

A time runs from the input's numpy arrays to the result, so it includes assembly and analysis.
"""

import argparse
import sys
from collections import deque
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy_jobs
from turns import ratio

sys.path.append(str(Path(__file__).parents[1] / "examples"))

import heat
import pagerank
import pruned_layer


def time_pagerank() -> None:
    web = pagerank.random_web(15_000_000)
    jobs = {"spargo": pagerank.pagerank, "scipy": scipy_jobs.pagerank}
    ratio("pagerank", {name: partial(job, *web) for name, job in jobs.items()}, 1e-9, rounds=3)


def time_heat() -> None:
    arguments = *heat.cube(100), np.geomspace(0.1, 2, 10)
    jobs = {"spargo": partial(heat.cool, *arguments), "scipy": partial(scipy_jobs.cool, *arguments)}
    ratio("heat", jobs, 1e-6, rounds=3)


def time_pruned_layer() -> None:
    arguments = pruned_layer.random_layer(3072, 768, 50)

    def last(job: Any, **options: str) -> Any:
        return deque(job(*arguments, **options), maxlen=1)[0]

    jobs = {
        "spargo": partial(last, pruned_layer.apply_pruned),
        "scipy in CSR": partial(last, scipy_jobs.apply_pruned, form="csr"),
        "scipy in blocks": partial(last, scipy_jobs.apply_pruned, form="bsr"),
    }
    ratio("pruned_layer", dict(jobs), 1e-5)


JOBS = {"pagerank": time_pagerank, "heat": time_heat, "pruned_layer": time_pruned_layer}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("jobs", nargs="*", metavar="JOB", help=", ".join(JOBS))
    chosen = parser.parse_args().jobs
    if unknown := set(chosen) - set(JOBS):
        parser.error(f"no such job: {', '.join(unknown)}")
    for name in chosen or JOBS:
        JOBS[name]()
