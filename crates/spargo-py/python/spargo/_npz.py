"""scipy's ``.npz`` files, which also record a matrix's format and class."""

import shutil
import tempfile
from os import PathLike
from pathlib import Path
from typing import IO, Any

import numpy as np

from ._building.finish import finished
from ._files import read
from ._matrix import as_sparray

File = str | PathLike[str] | IO[bytes]


def save_npz(file: File, matrix: Any, compressed: bool = True) -> None:
    """Save a matrix as ``scipy.sparse.save_npz`` does. A name that lacks ``.npz`` gets it.

    `write` is faster, and leaves a whole file or none.
    """
    source = as_sparray(matrix)
    if not hasattr(source, "format"):
        source = source.asformat("csr")
    host = source.to("cpu")
    names = ("row", "col") if host.format == "coo" else ("indices", "indptr")
    arrays: dict[str, Any] = {name: getattr(host, name) for name in ("data", "shape", *names)}
    arrays |= {"format": host.format.encode(), "_is_array": not host._is_old}
    (np.savez_compressed if compressed else np.savez)(file, **arrays)


def load_npz(file: File, device: object = "cpu") -> Any:
    """`read` what `save_npz` or scipy wrote, into the class that was saved. DIA becomes CSR."""
    if not isinstance(file, str | PathLike):
        with tempfile.TemporaryDirectory() as folder:
            with (path := Path(folder, "matrix.npz")).open("wb") as copy:
                shutil.copyfileobj(file, copy)
            return load_npz(path, device)
    matrix = read(file, device)
    with np.load(file) as members:
        format, is_array = members["format"].item(), bool(members.get("_is_array", False))
        format = format.decode() if isinstance(format, bytes) else format
        block = members["data"].shape[1:] if format == "bsr" else None
    result = finished(matrix._storage, None if block else format, old=not is_array)
    return result.tobsr(block) if block else result
