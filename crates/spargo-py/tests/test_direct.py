"""The direct solver, beside scipy's."""

import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg

import spargo
from support import DTYPES, host, whole_numbers

# Those of the shared square matrices that have no inverse.
SINGULAR = {"zenios", "ex6", "bcspwr10", "plsk1919", "ca-GrQc", "usroads", "email-Enron_conv"}


def shuffled(size, dtype):
    """A well-conditioned matrix whose large entries are off the diagonal."""
    items = whole_numbers(1, (size, size), dtype) * (whole_numbers(2, (size, size), int) == 0)
    return scipy.sparse.csr_array(items + 99 * np.roll(np.eye(size, dtype=dtype), 3, axis=1))


def assert_close(found, expected):
    found, tolerance = host(found), 100 * np.finfo(expected.dtype).eps
    assert (found.shape, found.dtype) == (expected.shape, expected.dtype)
    np.testing.assert_allclose(found, expected, 0, tolerance * abs(expected).max(initial=0))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("columns", [(), (1,), (20,)])
def test_it_agrees_with_scipy(place, dtype, columns):
    a, b = shuffled(40, dtype), whole_numbers(3, (40, *columns), dtype)
    ours, theirs = spargo.splu(place.matrix(a)), scipy.sparse.linalg.splu(a.tocsc())
    assert (ours.shape, ours.method) == (theirs.shape, "lu")
    for trans in "NTH":
        assert_close(ours.solve(place.array(b), trans), theirs.solve(b, trans))
    x = spargo.spsolve(place.matrix(a), place.array(b))
    assert type(x) is type(place.array(b))
    assert_close(x, theirs.solve(b))


@pytest.mark.parametrize("of_a", ["f4", "f8", "c8"])
@pytest.mark.parametrize("of_b", ["i8", "f4", "c8", "c16"])
def test_the_result_has_the_type_of_a_product(of_a, of_b):
    a, b = shuffled(12, of_a), whole_numbers(4, (5, 12), of_b).T[:, ::2]
    expected = np.linalg.solve(a.toarray().astype("c16").conj().T, b)
    dtype = np.result_type(a.dtype, b.dtype)
    expected = (expected if dtype.kind == "c" else expected.real).astype(dtype)
    assert_close(spargo.splu(a).solve(b, "H"), expected)


def test_views_and_blocks_are_solved_as_they_read():
    a, b = shuffled(12, complex), whole_numbers(5, (12,), complex)
    ours = spargo.csr_array(a)
    pairs = [(ours.T, a.T), (ours.T.conj(), a.T.conj()), (ours.tobsr((2, 3)), a), (a.tocoo(), a)]
    for matrix, meant in pairs:
        assert_close(spargo.spsolve(matrix, b), np.linalg.solve(meant.toarray(), b))


def test_factors_outlast_changes_to_the_matrix():
    a = spargo.csr_array([[4.0, 2.0], [2.0, 5.0]])
    factors = spargo.splu(a)
    a.data[:] = 0
    assert factors.method == "cholesky"
    assert_close(factors.solve([8.0, 12.0]), np.array([1.0, 2.0]))


def test_nothing_to_solve_gives_an_empty_array():
    assert spargo.spsolve(scipy.sparse.csr_array((0, 0)), np.ones(0)).shape == (0,)
    assert spargo.spsolve(spargo.eye_array(3), np.ones((3, 0))).shape == (3, 0)


@pytest.mark.parametrize(
    ("a", "b", "error", "words"),
    [
        ([[1.0, 2.0]], [1.0], ValueError, "1×2 matrix is not square"),
        ([[1.0]], [1.0, 2.0], ValueError, r"b has shape \(2,\)"),
        ([[1.0]], np.ones((1, 1, 1)), ValueError, r"b has shape \(1, 1, 1\)"),
        ([[1.0, 1.0], [0.0, 0.0]], [1.0, 0.0], np.linalg.LinAlgError, "row 1 is missing"),
        ([[1.0, 2.0], [2.0, 4.0]], [1.0, 2.0], np.linalg.LinAlgError, "singular"),
        ([[1.0, 0.0], [np.nan, 1.0]], [1.0, 2.0], np.linalg.LinAlgError, "row 1 .*NaN"),
        ([[1e-300]], [1e300], ValueError, "overflows"),
        (np.float32([[1e-30]]), np.float32([1e30]), ValueError, "overflows float32"),
    ],
)
def test_what_cannot_be_solved_says_why(a, b, error, words):
    with pytest.raises(error, match=words):
        spargo.spsolve(spargo.csr_array(a), b)


def test_an_unknown_trans_is_refused():
    with pytest.raises(ValueError, match="trans is 'C'"):
        spargo.splu(spargo.eye_array(1)).solve([1.0], "C")


@pytest.mark.skipif(sys.platform != "linux", reason="tests: only Linux tells its memory")
def test_factors_that_cannot_fit_are_refused():
    script = """
import resource, numpy as np, scipy.sparse, spargo
spargo.set_num_threads(2)
n = 60_000
rows, columns = np.random.default_rng(0).integers(n, size=(2, 5 * n))
a = scipy.sparse.coo_array((np.ones(5 * n), (rows, columns)), (n, n)) + 99 * scipy.sparse.eye(n)
mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + 2**29,) * 2)
for matrix in a, a + a.T:
    try:
        spargo.splu(matrix)
    except MemoryError:
        print("refused")
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.split() == [b"refused"] * 2


def test_the_shared_matrices_are_solved_or_singular(shared):
    solved = 0
    for path in sorted((shared / "matrices").glob("*.mtx.gz")):
        a, name = spargo.read(path), path.name.removesuffix(".mtx.gz")
        if a.shape[0] != a.shape[1]:
            continue
        if name in SINGULAR:
            with pytest.raises(np.linalg.LinAlgError, match="singular"):
                spargo.splu(a)
            continue
        b = np.random.default_rng(6).standard_normal(a.shape[0])
        x, peer = spargo.spsolve(a, b), a.to_scipy()
        # The backward error of each row, which scipy's own solution need not reach.
        assert (abs(b - peer @ x) <= 1e-13 * (abs(peer) @ abs(x) + abs(b))).all(), name
        solved += 1
    assert solved


def test_factors_are_an_operator_like_any_preconditioner():
    A = spargo.csr_array([[0.0, 2.0], [4.0, 1.0]])
    factors = spargo.splu(A)
    assert (list(factors @ [4.0, 6.0]), factors.dtype, factors.device) == ([1, 2], A.dtype, "cpu")
    assert spargo.gmres(A, [4.0, 6.0], M=factors)[1].iterations == 1
    assert spargo.gmres(A, [4.0, 6.0], preconditioner="none")[1].preconditioner == "none"
