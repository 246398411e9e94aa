"""scipy's side of `scipy.rs`: `save FOLDER` writes files, and `check FOLDER` reads their copies."""

import itertools
import platform
import sys
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp

DTYPES = ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f4", "f8", "c8", "c16"]
if platform.machine() == "x86_64":
    DTYPES += ["longdouble", "clongdouble"]

Case = tuple[str, Any, Callable[[Path], object]]


def sample(shape: tuple[int, ...], dtype: str) -> Any:
    """Make a dense array that is half zeros."""
    random = np.random.default_rng(1)
    values = random.uniform(0 if np.dtype(dtype).kind == "u" else -99, 99, shape)
    if np.dtype(dtype).kind == "c":
        values = values + 1j * random.random(shape)
    return (values * (random.random(shape) < 0.5)).astype(dtype)


def save_foreign(matrix: Any, path: Path) -> None:
    """Save with 64-bit indices, big-endian, in Fortran order, in a Zip64 archive."""
    sp.save_npz(path, matrix)
    arrays = dict(np.load(path))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, array in arrays.items():
            dtype = ">i8" if array.dtype.kind == "i" else array.dtype.newbyteorder(">")
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.save(member, array.astype(dtype, order="F"))


def cases() -> Iterator[Case]:
    """Yield each file's name, its dense contents, and what saves it."""
    for layout, dtype in itertools.product(["csr", "csc", "coo", "bsr", "dia"], DTYPES):
        dense = sample((6, 12), dtype)
        rows: Any = sp.csr_array(dense)
        matrix = rows.tobsr((2, 3)) if layout == "bsr" else rows.asformat(layout)
        yield f"{layout}-{dtype}.npz".replace("?", "b"), dense, partial(sp.save_npz, matrix=matrix)
        if dtype in ("f8", "c8"):
            yield f"foreign-{layout}-{dtype}.npz", dense, partial(save_foreign, matrix)
    for name, matrix in {
        "unsorted": sp.csr_matrix(([1.0, 2.0, 4.0], [2, 0, 2], [0, 3, 3]), shape=(2, 3)),
        "repeated": sp.coo_array(([1.0, 2.0, 4.0], ([1, 0, 1], [0, 1, 0]))),
        "empty": sp.csr_array((3, 4)),
        "short-diagonals": sp.dia_array(([[1.0, 2.0], [3.0, 4.0]], [-1, 1]), shape=(4, 4)),
        "vector-coo": sp.coo_array(sample((9,), "f8")),
        "vector-csr": sp.csr_array(sample((9,), "f8")),
        "large": sp.csr_array(sample((300, 300), "f8")),
    }.items():
        yield f"{name}.npz", matrix.toarray(), partial(sp.save_npz, matrix=matrix, compressed=False)
    for dtype in [*DTYPES, "f2"]:
        vector = sample((9,), dtype)
        yield f"vector-{dtype}.npy".replace("?", "b"), vector, partial(np.save, arr=vector)
    dense, vector = np.asfortranarray(sample((4, 5), "f8")), sample((9,), "f8")
    yield "fortran.npy", dense, partial(np.save, arr=dense)
    yield "vector-savez.npz", vector, partial(np.savez, x=vector)
    yield "vector.txt", vector, partial(np.savetxt, X=vector, header="a comment")
    square = sample((5, 5), "c16")
    for index, dense in enumerate([square + square.T, square - square.T, square + square.T.conj()]):
        yield f"array-{index}.mtx", dense, partial(scipy.io.mmwrite, a=dense)
        yield f"coordinate-{index}.mtx", dense, partial(scipy.io.mmwrite, a=sp.coo_array(dense))


def check(name: str, dense: Any, folder: Path) -> None:
    """Check each copy of a file. Text is compared in the type that the binary copy has."""
    if name.startswith("vector"):
        binary = np.load(folder / f"{name}.npy")
        texts: list[Any] = [np.asarray(scipy.io.mmread(folder / f"{name}.mtx")).ravel()]
    else:
        matrix: Any = sp.load_npz(folder / f"{name}.npz")
        matrix.check_format()
        binary = matrix.toarray()
        paths = [folder / f"{name}.{extension}" for extension in ("mtx", "mtx.gz")]
        texts = [sp.coo_array(scipy.io.mmread(path)).toarray() for path in paths]
    if dense.dtype.char in "fdFD":
        np.testing.assert_equal(binary.dtype, dense.dtype, err_msg=name)
    for copy in [binary, *(text.astype(binary.dtype) for text in texts)]:
        np.testing.assert_array_equal(copy, dense, err_msg=name)


def main() -> None:
    """Run the step that the command line names."""
    step, folder = sys.argv[1], Path(sys.argv[2])
    for part in ("saved", "copied"):
        (folder / part).mkdir(exist_ok=True)
    for name, dense, save in cases():
        if step == "save":
            save(folder / "saved" / name)
        else:
            check(name, dense, folder / "copied")


if __name__ == "__main__":
    main()
