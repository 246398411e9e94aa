#!/usr/bin/env python3
"""Runs AMD's own tests of the covered families on the CPU, and counts the passes by family.

    crates/spargo-capi/outside/run.py rocsparse 5 target/release/librocsparse.so --most 200

The programs are downloaded to --work, and never enter the project. Each family's output stays
there, in logs/. A case is aborted if it fails and then ends the program, and crashes if it ends it
without warning. The exit status is 1 if a case crashes or fewer than 99% pass.
"""

import argparse
import os
import random
import re
import subprocess
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import matrices
from debian import Release

# The families that need a name or a format which the library does not implement.
UNCOVERED = re.compile(
    r"ell|hyb|aos|check_|itilu|itsv|gtsv|gpsv|gemmi|gemvi|color|bsrgeam|bsrgemm"
    r"|bsrxmv|bsrpad|gebsc|prune_dense|^rot|^coomv|extract|sparse_to_sparse|inverse_perm"
    r"|copy_info|spmat_descr"
)
# One family, sddmm, has cases of such formats among its own.
UNCOVERED_CASE = re.compile(r"_(ell|coo_aos)_")

T = TypeVar("T")
# A family's name, the arguments that its cases need, their names, and how many it has in all.
Family = tuple[str, list[str], list[str], int]


def listed(command: list[str]) -> list[str]:
    names, suite = [], ""
    listing = subprocess.check_output([*command, "--gtest_list_tests"], text=True)
    for line in listing.splitlines():
        if re.fullmatch(r"\S+\.", line):
            suite = line
        elif suite and line.startswith("  "):
            names.append(suite + line.split()[0])
    return names


def sample(cases: list[T], most: int) -> list[T]:
    return cases if len(cases) <= most else random.Random(0).sample(cases, most)


def of_rocsparse(release: Release, command: list[str], most: int, only: str) -> Iterator[Family]:
    """The quick cases and those of bad arguments. The program reads them from a file of records,
    between two marks around one record's room; a smaller file makes it start at once."""
    data = release.find("rocsparse_test.data").read_bytes()
    size, start = data.index(b"ROCsparse\0") - 10, data.index(b"ROCsparse\0") + 10
    category = (data.index(b"\0quick\0", start) + 1 - start) % size
    quick, bad = defaultdict(list), defaultdict(list)
    for at in range(start, len(data), size):
        record = data[at : at + size]
        file, function, kind = (
            record[category - back :].split(b"\0", 1)[0].decode() for back in (256, 128, 0)
        )
        if function.endswith("_bad_arg"):
            bad[function.removesuffix("_bad_arg")].append((record, file))
        elif kind == "quick":
            quick[function.removesuffix("_extra")].append((record, file))
    path, folder = release.folder / "family.data", release.folder / "matrices"
    for family in sorted({*quick, *bad}):
        if UNCOVERED.search(family) or not re.search(only, family):
            continue
        chosen = bad[family] + sample(quick[family], most)
        for file in {file for _, file in chosen} - {"", "*"}:
            matrices.write(folder / f"{file}.csr")
        path.write_bytes(data[:start] + b"".join(record for record, _ in chosen))
        arguments = ["--data", str(path), "--matrices-dir", f"{folder}/"]
        # The program ignores records whose types it has no code for.
        names, records = listed(command + arguments), len(bad[family] + quick[family])
        names = [name for name in names if not UNCOVERED_CASE.search(name)]
        yield family, arguments, names, records * len(names) // len(chosen)


def of_hipsparse(release: Release, command: list[str], most: int, only: str) -> Iterator[Family]:
    folder = release.folder / "matrices"
    for file in set(re.findall(rb"[\w-]+\.bin\b", Path(command[-1]).read_bytes())):
        matrices.write(folder / file.decode())
    families = defaultdict(list)
    for name in listed(command):
        # Debian's build for ROCm 6 skips every case that reads a file.
        if release.rocm == 6 and "_bin" in name:
            continue
        families[re.sub(r"(_bin|_bad_arg|_file)?[./].*", "", name)].append(name)
    for family, names in sorted(families.items()):
        if not UNCOVERED.search(family) and re.search(only, family):
            single = [name for name in names if "/" not in name]
            chosen = single + sample([name for name in names if "/" in name], most)
            yield family, ["--matrices-dir", f"{folder}/"], chosen, len(names)


def outcomes(command: list[str], names: list[str], log: Path) -> dict[str, str]:
    """Runs the cases, and starts again after one that ends the program."""
    found: dict[str, str] = {}
    log.write_text("")
    while rest := [name for name in names if name not in found]:
        flags = log.with_suffix(".flags")
        flags.write_text(f"--gtest_filter={':'.join(rest)}\n")
        run = [*command, f"--gtest_flagfile={flags}"]
        done = subprocess.run(run, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=False)
        text = done.stdout.decode(errors="replace")
        with log.open("a") as file:
            file.write(text)
        marks = re.findall(r"\[ +(RUN|OK|FAILED|SKIPPED) +\] ([^\s,]+)", text)
        words = {"RUN": "crashed", "OK": "passed", "FAILED": "failed", "SKIPPED": "skipped"}
        new = {name: words[mark] for mark, name in marks if name in rest}
        # A comparison that has failed may go on to read past the shorter array.
        if "Failure" in text.rpartition("[ RUN ")[2]:
            new = {name: kind.replace("crashed", "aborted") for name, kind in new.items()}
        if not new:
            raise SystemExit(f"the program ran no case; see {log}")
        found |= new
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=["rocsparse", "hipsparse"])
    parser.add_argument("rocm", type=int, choices=[5, 6])
    parser.add_argument("library", type=Path)
    parser.add_argument("--most", type=int, default=10**9, help="cases of a family, at random")
    parser.add_argument("--only", default="", help="a pattern of the families to run")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "spargo-outside")
    options = parser.parse_args()

    suite, soname = {5: ("trixie", 0), 6: ("sid", 1)}[options.rocm]
    release = Release(options.rocm, suite, soname, options.work.resolve() / suite)
    release.unpack()
    command = [*release.loader(options.library), str(release.find(f"{options.suite}-test"))]
    os.environ |= {"SPARGO_DEVICE": "cpu", "OMP_NUM_THREADS": "1"}
    logs = release.folder / "logs" / options.suite
    logs.mkdir(parents=True, exist_ok=True)

    total: Counter[str] = Counter()
    lost, whole = 0.0, 0
    families = of_rocsparse if options.suite == "rocsparse" else of_hipsparse
    for family, arguments, names, size in families(release, command, options.most, options.only):
        found = outcomes(command + arguments, names, logs / f"{family}.log")
        counts = Counter(found.values())
        total += counts
        lost += size * (counts["failed"] + counts["aborted"]) / max(len(names), 1)
        whole += size
        print(f"{family:28} {counts['passed']:5} of {len(names):5} (it has {size})", flush=True)
        for kind in ("crashed", "aborted", "failed"):
            if counts[kind]:
                first = next(name for name in found if found[name] == kind)
                print(f"    {counts[kind]} {kind}, as {first}")
    kinds = ("passed", "failed", "aborted", "crashed", "skipped")
    print(", ".join(f"{total[kind]} {kind}" for kind in kinds))
    print(f"with each family weighted by its size, {100 - 100 * lost / whole:.2f}% of {whole} pass")
    return int(total["crashed"] > 0 or lost > whole / 100)


if __name__ == "__main__":
    raise SystemExit(main())
