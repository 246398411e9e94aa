"""The product of two sparse matrices on the CPU, beside MKL, scipy and SuiteSparse:GraphBLAS.

    pip install mkl scipy python-graphblas
    python benches/matmul_peers.py [--scale 0.25] [NAME]...

Each product is A·A in f64, checked first. MKL's time includes sorting its rows, and scipy's does
not. `triangles` counts those of an R-MAT graph by a masked product.
"""

import argparse
import runpy
import statistics
from ctypes import byref, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from mkl_peer import PLAIN, Matrix, Mkl
from turns import ratio

import spargo

# The entries of each pattern, as in `spargo bench matmul`.
ENTRIES = {
    "stencil7": 28.5e6,
    "road": 27e6,
    "stencil27": 13.5e6,
    "fem3": 6.1e6,
    "mesh": 12.7e6,
    "uniform": 12e6,
    "circuit": 15.13e6,
    "rmat": 0.95e6,
}
HUB_ENTRIES = 2000
GRAPH_ENTRIES = 16_000_000


def generated(name: str, scale: float) -> scipy.sparse.csr_array:
    """A pattern of the suite. A circuit's hubs are thinned, or its square would fit no memory."""
    a = spargo.generate(name, int(ENTRIES[name] * scale)).to_scipy()
    if name != "circuit":
        return a
    entries, share = a.tocoo(), 15 * HUB_ENTRIES * scale**0.5 / a.shape[0]
    is_drawn = np.random.default_rng(1).random(a.nnz) < share
    stays = is_drawn | (abs(entries.row - entries.col) <= 1000)
    places = entries.row[stays], entries.col[stays]
    return scipy.sparse.csr_array((entries.data[stays], places), a.shape)


def sorted_square(a: Matrix) -> Matrix:
    """A·A by MKL, with ascending columns."""
    result = Matrix(a.mkl, a.single, c_void_p())
    a.mkl.call("spmm", PLAIN, a.handle, a.handle, byref(result.handle))
    a.mkl.call("order", result.handle)
    return result


def square(mkl: Mkl, name: str, a: scipy.sparse.csr_array) -> tuple[float, float]:
    """Check and time A·A, and give the speed-ups over MKL and over scipy."""
    ours, theirs = spargo.csr_array(a, device="cpu"), Matrix.of(mkl, a)
    found, expected = (ours @ ours).to_scipy(), sorted_square(theirs).to_scipy()
    is_same = np.array_equal(found.indptr, expected.indptr)
    if not (is_same and np.array_equal(found.indices, expected.indices)):
        raise SystemExit(f"{name}: spargo's pattern is not MKL's")
    np.testing.assert_allclose(found.data, expected.data, atol=1e-10)
    del found, expected

    def timed(product: Any) -> Any:
        return lambda: (product(), np.ones(1))[1]

    own = {"spargo": timed(lambda: ours @ ours)}
    return (
        ratio(name, own | {"MKL": timed(lambda: sorted_square(theirs))}, 0, rounds=3),
        ratio(name, own | {"scipy": timed(lambda: a @ a)}, 0, rounds=3),
    )


def triangles(scale: float) -> None:
    """Time the example beside both of GraphBLAS's usual ways."""
    import graphblas

    example = runpy.run_path(str(Path(__file__).parents[1] / "examples/triangles.py"))
    ours = example["oriented"](*example["random_graph"](int(GRAPH_ENTRIES * scale)))
    lower = graphblas.io.from_scipy_sparse(ours.to_scipy())

    def by_graphblas(other: Any) -> Any:
        paths = graphblas.semiring.plus_pair(lower @ other).new(mask=lower.S)
        return np.array([paths.reduce_scalar().value])

    contenders = {
        "spargo": lambda: np.array([example["triangles"](ours)]),
        "GraphBLAS by rows": lambda: by_graphblas(lower),
        "GraphBLAS by dot products": lambda: by_graphblas(lower.T),
    }
    ratio("triangles", contenders, 0, rounds=3)


def main() -> None:
    """Run the named cases, or all."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*ENTRIES, "triangles"])
    parser.add_argument("--scale", type=float, default=1, help="a factor on each matrix's entries")
    arguments = parser.parse_args()
    squares = [name for name in arguments.names if name != "triangles"]
    ratios = [square(Mkl(), name, generated(name, arguments.scale)) for name in squares]
    for peer, own in zip(("MKL", "scipy"), zip(*ratios, strict=True), strict=False):
        print(f"{peer}: geometric mean {statistics.geometric_mean(own):.2f}, lowest {min(own):.2f}")
    if "triangles" in arguments.names:
        triangles(arguments.scale)


if __name__ == "__main__":
    main()
