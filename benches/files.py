"""Time spargo's Matrix Market reader and writer against scipy's, and measure peak memory.

    cargo build --release -p spargo-io --example stopwatch
    python benches/files.py [--megabytes 50 500] [--threads 2] [--folder DIR]

Both sides run in fresh processes, in turn, on the same files in the page cache. Each times its own
call, so neither pays for starting up. The best of the repeats counts.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import numpy as np
import scipy
import scipy.io
import scipy.sparse

STOPWATCH = Path(__file__).parents[1] / "target/release/examples/stopwatch"
BYTES_PER_LINE = 36
ENTRIES_PER_ROW = 8

# The counterpart of the stopwatch example.
SCIPY = """
import json, sys, time
import scipy.io, scipy.io._fast_matrix_market as backend
source, target, backend.PARALLELISM = sys.argv[1], sys.argv[2], int(sys.argv[3])
start = time.perf_counter()
a = scipy.io.mmread(source).tocsr()
read = time.perf_counter()
scipy.io.mmwrite(target, a, symmetry="general")
print(json.dumps({"read": read - start, "write": time.perf_counter() - read, "entries": a.nnz}))
"""


@dataclass
class Run:
    """What one process reports: seconds, and for spargo bytes."""

    read: float
    write: float
    entries: int
    matrix_bytes: int = 0
    peak_bytes: int = 0


def samples(megabytes: int, path: Path) -> Iterator[str]:
    """Write one random matrix to `path` in each order that files come in, and yield its name."""
    random = np.random.default_rng(1)
    entries = megabytes * 10**6 // BYTES_PER_LINE
    size = entries // ENTRIES_PER_ROW
    places = random.integers(size, size=(2, entries), dtype=np.int32)
    shuffled = scipy.sparse.coo_array((random.uniform(-1, 1, entries), places), shape=(size, size))
    lower = scipy.sparse.coo_array((shuffled.data, np.sort(places, axis=0)[::-1]), shuffled.shape)
    orders: list[tuple[str, Any, Literal["general", "symmetric"]]] = [
        ("by row", shuffled.tocsr(), "general"),
        ("by column", shuffled.tocsc(), "general"),
        ("shuffled", shuffled, "general"),
        ("symmetric", lower.tocsc(), "symmetric"),
    ]
    for name, matrix, symmetry in orders:
        scipy.io.mmwrite(path, matrix, symmetry=symmetry)
        yield name


def measure(program: list[str], source: Path, threads: int) -> Run:
    """Have `program` read `source` and write it to a new file."""
    target = source.with_name("copy.mtx")
    command = [*program, str(source), str(target), str(threads)]
    report = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    target.unlink()
    return Run(**json.loads(report))


def compare(source: Path, threads: int, repeats: int) -> list[str]:
    """Give the table's cells for one file."""
    ours, theirs = [], []
    for _ in range(repeats):
        ours.append(measure([str(STOPWATCH)], source, threads))
        theirs.append(measure([sys.executable, "-c", SCIPY], source, threads))
    if ours[0].entries != theirs[0].entries:
        sys.exit(f"spargo read {ours[0].entries} entries and scipy {theirs[0].entries}")
    cells = [f"{source.stat().st_size / 1e6:.0f}"]
    for step in ("read", "write"):
        mine, other = (min(getattr(run, step) for run in runs) for runs in (ours, theirs))
        cells += [f"{mine:.2f}", f"{other:.2f}", f"{other / mine:.2f}x"]
    return [*cells, f"{max(run.peak_bytes for run in ours) / ours[0].matrix_bytes:.2f}x"]


def main() -> None:
    """Print the comparison as a Markdown table."""
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--megabytes", type=int, nargs="+", default=[50, 500])
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="where to keep the files meanwhile")
    options = parser.parse_args()
    if not STOPWATCH.exists():
        sys.exit("first run: cargo build --release -p spargo-io --example stopwatch")

    print(f"scipy {scipy.__version__}, {options.threads} threads, times in seconds\n")
    print("| order | MB | read | scipy | speed-up | write | scipy | speed-up | peak / matrix |")
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        source = Path(folder, "sample.mtx")
        for megabytes in options.megabytes:
            for name in samples(megabytes, source):
                cells = compare(source, options.threads, options.repeats)
                print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
