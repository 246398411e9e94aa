"""Where tests run, what they draw, and how they compare."""

import contextlib
import functools
import importlib.util
import os
from pathlib import Path

import numpy as np
import pytest
import scipy.sparse
from hypothesis import strategies as st

import emulated_cupy
import spargo

ROOT = Path(__file__).parents[3]
SHARED = Path(os.environ.get("SPARGO_SHARED", ROOT.parent / "shared"))
PLACES = ["numpy", "torch-cpu", "cupy", "cupy-stream", "torch", "torch-stream"]
DTYPES = [np.float32, np.float64, np.complex64, np.complex128]
if "SPARGO_EMULATED" in os.environ:
    # Each further type would have the emulator compile every kernel again.
    PLACES, DTYPES = ["emulator"], [np.float64, np.complex128]


def need(what, present, why):
    """Skip the test, or fail it if SPARGO_REQUIRE names what is missing."""
    if present:
        return
    if what in map(str.strip, os.environ.get("SPARGO_REQUIRE", "").split(",")):
        pytest.fail(f"SPARGO_REQUIRE asks for {what}, but {why}")
    pytest.skip(f"{what} tests: {why}")


def library(name):
    need(name, importlib.util.find_spec(name), "it is not installed")
    return importlib.import_module(name)


@functools.cache
def gpu_fault():
    try:
        spargo.synchronize("cuda")
    except RuntimeError as error:
        return str(error)


def need_gpu():
    need("gpu", gpu_fault() is None, gpu_fault())


def open_place(name):
    if name == "numpy":
        return Numpy()
    if name == "torch-cpu":
        return Torch("cpu", False)
    need_gpu()
    if name == "emulator":
        return Emulator()
    on_side = name.endswith("-stream")
    return Cupy(on_side) if name.startswith("cupy") else Torch("cuda:0", on_side)


class Numpy:
    """A library on a device. The others have the same methods."""

    device = "cpu"
    stream = contextlib.nullcontext

    def array(self, items):
        return np.array(items)

    def sparse(self, matrix):
        return matrix.copy()

    def matrix(self, source, **options):
        """spargo's matrix, by way of this library's."""
        return spargo.csr_array(self.sparse(scipy.sparse.csr_array(source)), **options)


class Emulator(Numpy):
    """A card that runs on the CPU. `.ci/test` puts it in the place of NVIDIA's driver."""

    device = "cuda:0"
    array, sparse = staticmethod(emulated_cupy.array), staticmethod(emulated_cupy.sparse)

    def __init__(self):
        emulated_cupy.install()


class Cupy(Numpy):
    device = "cuda:0"

    def __init__(self, on_side):
        self.cupy, self.on_side = library("cupy"), on_side

    def stream(self):
        return self.new_stream() if self.on_side else contextlib.nullcontext()

    def new_stream(self):
        return self.cupy.cuda.Stream(non_blocking=True)

    def array(self, items):
        return self.cupy.array(np.array(items))

    def sparse(self, matrix):
        import cupyx.scipy.sparse

        return getattr(cupyx.scipy.sparse, f"{matrix.format}_matrix")(matrix)

    def stall(self):
        """Keep the current stream busy for about a tenth of a second."""
        source = "long long end = clock64() + 200000000; while (clock64() < end) {}"
        self.cupy.RawKernel(f'extern "C" __global__ void f() {{ {source} }}', "f")((1,), (1,), ())

    def is_idle(self):
        return self.cupy.cuda.get_current_stream().done


class Torch(Numpy):
    def __init__(self, device, on_side):
        self.torch, self.device, self.on_side = library("torch"), device, on_side

    def stream(self):
        return self.new_stream() if self.on_side else contextlib.nullcontext()

    def new_stream(self):
        return self.torch.cuda.stream(self.torch.cuda.Stream())

    def array(self, items):
        return self.torch.from_numpy(np.array(items)).to(self.device)

    def sparse(self, matrix):
        options = {"size": matrix.shape, "device": self.device, "check_invariants": False}
        if matrix.format == "coo":
            parts = np.array([matrix.row, matrix.col], np.int64), matrix.data
        else:
            parts = matrix.indptr, matrix.indices, matrix.data
        make = getattr(self.torch, f"sparse_{matrix.format}_tensor")
        return make(*map(self.array, parts), **options)

    def stall(self):
        self.torch.cuda._sleep(200_000_000)

    def is_idle(self):
        return self.torch.cuda.current_stream().query()


class OnlyDlpack:
    """An array of a library that spargo does not know."""

    def __init__(self, array):
        self.array, self.shape = array, array.shape

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()


class OldDlpack(OnlyDlpack):
    """One that predates DLPack 1, and so gives legacy capsules."""

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__(stream=stream)


def host(array):
    """Any library's array as numpy's."""
    if hasattr(array, "detach"):
        return array.detach().resolve_conj().resolve_neg().cpu().numpy()
    return array.get() if hasattr(array, "get") else np.asarray(array)


def whole_numbers(seed, shape, dtype):
    """Small whole numbers, whose sums and products are exact in any order."""
    re, im = np.random.default_rng(seed).integers(-4, 5, (2, *shape))
    return (re + 1j * im if np.dtype(dtype).kind == "c" else re).astype(dtype)


seeds = st.integers(0, 2**32)
dtypes = st.sampled_from(DTYPES)
shapes = st.tuples(st.integers(0, 40), st.integers(0, 40))
blocks = st.sampled_from([(1, 1), (2, 3), (3, 3), (4, 2), (33, 1)])


@st.composite
def triplets(draw, shape=None):
    """A matrix of scipy's whose entries are in no order, and may repeat or be zero."""
    rows, columns = shape or draw(shapes)
    count, seed = draw(st.integers(0, min(2 * rows * columns, 300))), draw(seeds)
    places = np.random.default_rng(seed).integers(0, [[rows or 1], [columns or 1]], (2, count))
    values = whole_numbers(seed, (count,), draw(dtypes))
    return scipy.sparse.coo_array((values, tuple(places.astype(np.int32))), (rows, columns))


def matrices(shape=None):
    return triplets(shape).map(lambda matrix: matrix.tocsr())


KINDS = ["csr_array", "csc_array", "coo_array", "view", "csr_matrix", "csc_matrix"]


@st.composite
def twins(draw, place, shape=None, kinds=KINDS):
    """One matrix as spargo's and as scipy's, of any class. It has no stored zeros."""
    theirs = draw(
        triplets(shape or draw(st.tuples(st.integers(1, 12), st.integers(1, 12))))
    ).tocsr()
    theirs.eliminate_zeros()
    if (kind := draw(st.sampled_from(kinds))) == "view":
        return place.matrix(theirs.T).T, theirs.tocsc()
    return getattr(spargo, kind)(place.matrix(theirs)), getattr(scipy.sparse, kind)(theirs)


def assert_alike(found, expected, rtol=0):
    """The same shape and numbers as a result of scipy's, and sparse or an `spmatrix` as that is."""
    assert spargo.issparse(found) == scipy.sparse.issparse(expected)
    assert spargo.isspmatrix(found) == scipy.sparse.isspmatrix(expected)
    found, expected = (
        it.toarray() if spargo.issparse(it) else host(it) for it in (found, expected)
    )
    assert found.shape == expected.shape
    assert found.dtype == expected.dtype or expected.dtype.kind in "biu"
    np.testing.assert_allclose(found, expected, rtol * np.finfo(np.result_type(found, "f4")).eps)


def assert_equal(found, expected):
    """The same shape, type and numbers."""
    np.testing.assert_array_equal(host(found), expected, strict=True)


def assert_stores(matrix, expected):
    """The same entries as a canonical matrix of scipy's, zeros included."""
    assert (matrix.shape, matrix.nnz) == (expected.shape, expected.nnz)
    assert host(matrix.indptr).tolist() == expected.indptr.tolist()
    assert host(matrix.indices).tolist() == expected.indices.tolist()
    assert_equal(matrix.data, expected.data)
