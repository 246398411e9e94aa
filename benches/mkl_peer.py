"""The part of MKL's sparse interface that the benchmarks call, from the `mkl` package."""

import ctypes
import sys
from ctypes import POINTER, byref, c_double, c_float, c_int, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

PLAIN, TRANSPOSED = 10, 11
ROW_MAJOR = 101
EXPECTED_CALLS = 10_000


class Description(ctypes.Structure):
    """MKL's `matrix_descr`."""

    _fields_ = (("type", c_int), ("mode", c_int), ("diagonal", c_int))


GENERAL = Description(20, 40, 50)


class Mkl:
    """The library, as installed in this Python environment."""

    def __init__(self) -> None:
        path = max(Path(sys.prefix, "lib").glob("libmkl_rt.so.*"), default=None)
        if path is None:
            raise SystemExit("MKL was not found; run `pip install mkl`")
        self.library = ctypes.CDLL(str(path))

    def call(self, name: str, *arguments: object) -> None:
        """Call `mkl_sparse_<name>`, which must succeed."""
        if status := getattr(self.library, f"mkl_sparse_{name}")(*arguments):
            raise RuntimeError(f"mkl_sparse_{name} failed with status {status}")


@dataclass
class Matrix:
    """A handle, and the arrays that it borrows."""

    mkl: Mkl
    single: bool
    handle: c_void_p
    borrowed: object = None

    @classmethod
    def of(cls, mkl: Mkl, a: scipy.sparse.csr_array) -> Self:
        """Wrap a matrix with 32-bit indices."""
        matrix = cls(mkl, a.dtype == np.float32, c_void_p(), a)
        arrays = (array.ctypes for array in (a.indptr, a.indptr[1:], a.indices, a.data))
        matrix.call("create_csr", byref(matrix.handle), 0, *a.shape, *arrays)
        return matrix

    def __del__(self) -> None:
        if self.handle:
            self.mkl.call("destroy", self.handle)

    def call(self, name: str, *arguments: object) -> None:
        """Call the function of this matrix's precision."""
        self.mkl.call(f"{'s' if self.single else 'd'}_{name}", *arguments)

    def scalar(self, value: float) -> c_float | c_double:
        """A number in this matrix's precision."""
        return c_float(value) if self.single else c_double(value)

    def optimized(self) -> Self:
        """Let MKL prepare for many products."""
        self.mkl.call("set_mv_hint", self.handle, PLAIN, GENERAL, EXPECTED_CALLS)
        self.mkl.call("optimize", self.handle)
        return self

    def multiply(self, x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
        """Write A·x to y."""
        one, zero = self.scalar(1), self.scalar(0)
        self.call("mv", PLAIN, one, self.handle, GENERAL, x.ctypes, zero, y.ctypes)
        return y

    def add(self, other: Self) -> "Matrix":
        """A + B."""
        result = Matrix(self.mkl, self.single, c_void_p())
        self.call("add", PLAIN, self.handle, self.scalar(1), other.handle, byref(result.handle))
        return result

    def transposed(self) -> "Matrix":
        """Aᵀ."""
        result = Matrix(self.mkl, self.single, c_void_p())
        self.mkl.call("convert_csr", self.handle, TRANSPOSED, byref(result.handle))
        return result

    def to_blocks(self, side: int) -> "Matrix":
        """The matrix in square, row-major blocks."""
        result = Matrix(self.mkl, self.single, c_void_p())
        self.mkl.call("convert_bsr", self.handle, side, ROW_MAJOR, PLAIN, byref(result.handle))
        return result

    def to_entries(self) -> "Matrix":
        """The matrix as CSR."""
        result = Matrix(self.mkl, self.single, c_void_p())
        self.mkl.call("convert_csr", self.handle, PLAIN, byref(result.handle))
        return result

    def to_scipy(self) -> scipy.sparse.csr_array:
        """A copy of the matrix."""
        base, rows, cols = c_int(), c_int(), c_int()
        starts, ends, columns = (POINTER(c_int)() for _ in range(3))
        values: Any = POINTER(c_float)() if self.single else POINTER(c_double)()
        outputs = (base, rows, cols, starts, ends, columns, values)
        self.call("export_csr", self.handle, *map(byref, outputs))
        offsets = np.append(0, np.ctypeslib.as_array(ends, (rows.value,)))
        data, indices = (
            np.ctypeslib.as_array(array, (offsets[-1],)) for array in (values, columns)
        )
        return scipy.sparse.csr_array((data, indices, offsets), (rows.value, cols.value), copy=True)
