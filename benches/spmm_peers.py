"""Time the product with a dense matrix beside MKL's, on the CPU, for CSR and for 4×4 blocks.

    pip install . scipy mkl
    python benches/spmm_peers.py [NAME...] [--columns 128] [--entries 4000000] [--threads 2]

X and Y are by rows, and Y is kept between calls. MKL runs both plain and after its analysis, and
the faster counts. The block matrix has a full block for each entry of a smaller pattern.
"""

import argparse
import os
import statistics
from ctypes import byref, c_void_p
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse
from cpu_peers import SUITE
from mkl_peer import EXPECTED_CALLS, GENERAL, PLAIN, ROW_MAJOR, Matrix, Mkl
from turns import Contenders, ratio

import spargo


def handle(mkl: Mkl, a: Any) -> Matrix:
    """MKL's view of a matrix of scipy's, in CSR or in square blocks."""
    if a.format == "csr":
        return Matrix.of(mkl, a)
    matrix, side = Matrix(mkl, a.dtype == np.float32, c_void_p(), a), a.blocksize[0]
    arrays = (array.ctypes for array in (a.indptr, a.indptr[1:], a.indices, a.data))
    grid = (length // side for length in a.shape)
    matrix.call("create_bsr", byref(matrix.handle), 0, ROW_MAJOR, *grid, side, *arrays)
    return matrix


def multiply(a: Matrix, x: Any, y: Any) -> Any:
    k, one, zero = x.shape[1], a.scalar(1), a.scalar(0)
    a.call("mm", PLAIN, one, a.handle, GENERAL, ROW_MAJOR, x.ctypes, k, k, zero, y.ctypes, k)
    return y


def contenders(mkl: Mkl, a: Any, columns: int) -> Contenders:
    x = np.random.default_rng(1).random((a.shape[1], columns), a.dtype)
    ours = spargo.csr_array(a) if a.format == "csr" else spargo.bsr_array(a)
    plain, tuned = handle(mkl, a), handle(mkl, a)
    mkl.call("set_mm_hint", tuned.handle, PLAIN, GENERAL, ROW_MAJOR, columns, EXPECTED_CALLS)
    mkl.call("optimize", tuned.handle)
    outputs = (np.full((a.shape[0], columns), np.nan, a.dtype) for _ in range(3))
    return {
        "spargo": partial(ours.matvec, x, out=next(outputs)),
        "MKL": partial(multiply, plain, x, next(outputs)),
        "MKL optimised": partial(multiply, tuned, x, next(outputs)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.split("\n")[0])
    parser.add_argument("matrices", nargs="*", metavar="NAME", help=", ".join(SUITE))
    parser.add_argument("--columns", type=int, default=128)
    parser.add_argument("--entries", type=int, default=4_000_000)
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--dtype", default="float32", choices=["float32", "float64"])
    options = parser.parse_args()
    os.environ["MKL_NUM_THREADS"] = str(options.threads)
    spargo.set_num_threads(options.threads)
    mkl, tolerance = Mkl(), 1e3 * float(np.finfo(options.dtype).eps)

    ratios: dict[str, list[float]] = {"CSR": [], "4×4": []}
    for name in options.matrices or SUITE:
        a, grid = (
            spargo.generate(name, options.entries // area, dtype=options.dtype).to_scipy()
            for area in (1, 16)
        )
        values = np.random.default_rng(2).random((grid.nnz, 4, 4), options.dtype)
        shape = 4 * grid.shape[0], 4 * grid.shape[1]
        blocks = scipy.sparse.bsr_array((values, grid.indices, grid.indptr), shape)
        for form, matrix in zip(ratios, (a, blocks), strict=True):
            entrants = contenders(mkl, matrix, options.columns)
            ratios[form].append(ratio(f"{name}, {form}", entrants, tolerance, rounds=3))
    for form, own in ratios.items():
        print(f"{form}: geometric mean {statistics.geometric_mean(own):.2f}, lowest {min(own):.2f}")


if __name__ == "__main__":
    main()
