"""Matrices of our own under the names of those that the tests read, which Debian does not ship."""

import random
import struct
from pathlib import Path

# rocsparse-test reads these as complex.
COMPLEX = ("Chevron", "qc2534", "mplate")


def definite(name: str) -> tuple[list[int], list[int], list[float]]:
    """Offsets, columns and values of a symmetric matrix whose diagonal dominates."""
    rng = random.Random(name)
    size = 3 * rng.randrange(30, 300)  # One test takes that for granted.
    rows: list[dict[int, float]] = [{} for _ in range(size)]
    for row in range(1, size):
        for column in (row - 1, rng.randrange(row), rng.randrange(max(0, row - 20), row)):
            rows[row][column] = rows[column][row] = rng.randrange(1, 5)
    offsets, columns, values = [0], list[int](), list[float]()
    for row, entries in enumerate(rows):
        entries[row] = 2 * sum(entries.values())
        columns += sorted(entries)
        values += (entries[column] for column in sorted(entries))
        offsets.append(len(columns))
    return offsets, columns, values


def write(path: Path) -> None:
    """Writes hipSPARSE's `.bin` or rocALUTION's `.csr`, as the suffix says."""
    offsets, columns, values = definite(path.stem)
    size, head = len(offsets) - 1, b""
    if path.suffix == ".csr":
        head = b"#rocALUTION binary csr file\n" + struct.pack("i", 10602)
        if path.stem.startswith(COMPLEX):
            values = [part for value in values for part in (value, 0.0)]
    integers = [size, size, len(columns), *offsets, *columns]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(head + struct.pack(f"={len(integers)}i{len(values)}d", *integers, *values))
