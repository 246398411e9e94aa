"""Triangular solves, and the preconditioners that are kept."""

import numpy as np
import pytest
import scipy.linalg
import scipy.sparse
import scipy.sparse.linalg

import spargo
from support import DTYPES, host, library, need_gpu, whole_numbers


def grid(side):
    """The five-point Laplacian of a square."""
    line = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    return scipy.sparse.csr_array(scipy.sparse.kronsum(line, line))


def dominant(n, dtype):
    dense = whole_numbers(3, (n, n), dtype) * (whole_numbers(4, (n, n), np.float64) > 1)
    return (dense + 6 * n * np.eye(n)).astype(dtype)


def plain_ilu0(S):
    """L and U by their definition, with a place for every diagonal entry."""
    rows = [
        dict(zip(S.indices[a:b], S.data[a:b], strict=True))
        for a, b in zip(S.indptr, S.indptr[1:], strict=False)
    ]
    for i, row in enumerate(rows):
        row.setdefault(i, 0)
        for k in sorted(k for k in row if k < i):
            row[k] /= rows[k][k]
            for j in row.keys() & rows[k].keys():
                row[j] -= row[k] * rows[k][j] if j > k else 0
    places = [(i, j) for i, row in enumerate(rows) for j in row]
    both = scipy.sparse.csr_array(([rows[i][j] for i, j in places], np.transpose(places)), S.shape)
    return scipy.sparse.tril(both, -1) + scipy.sparse.eye_array(len(rows)), scipy.sparse.triu(both)


@pytest.mark.parametrize("dtype", [np.float64, np.complex64])
def test_lower_names_the_triangle_of_the_view_that_is_passed(place, dtype):
    dense, B = dominant(12, dtype), whole_numbers(1, (12, 3), dtype)
    A = place.matrix(dense)
    views = (A, dense), (A.T, dense.T), (A.H, dense.T.conj()), (A.conj(), dense.conj())
    for turn, (view, same) in enumerate(views):
        for lower in True, False:
            options = {"lower": lower, "unit_diagonal": (turn + lower) % 3 == 0}
            for b in B[:, 0], np.asfortranarray(B):
                x = spargo.spsolve_triangular(view, given := place.array(b), **options)
                assert (type(x), host(x).dtype) == (type(given), dtype)
                expected = scipy.linalg.solve_triangular(same, b, **options)
                np.testing.assert_allclose(host(x), expected, rtol=1e-4, atol=1e-6)


def test_a_plan_serves_new_values_other_types_and_every_format():
    S, b = grid(4), np.arange(16)
    half = spargo.csr_array(scipy.sparse.triu(S), structure="symmetric")
    for A in spargo.csr_array(S, dtype="f4"), spargo.csr_array(S).tobsr((3, 2)), half:
        plan = spargo.TriangularPlan(A)
        A.data[...] *= 2
        for right in b, 1j * b[:, None], np.ones((16, 0)):
            np.testing.assert_allclose(2 * scipy.sparse.tril(S) @ plan(A, right), right, atol=1e-12)
    plan = spargo.TriangularPlan(S)
    np.testing.assert_allclose(scipy.sparse.tril(S) @ plan(-S, b), -b, atol=1e-12)
    for A, right, message in [
        (scipy.sparse.tril(S), b, "another pattern"),
        (spargo.csr_array(S).T, b, "not transposed"),
        (S, b[1:], r"b has shape \(15,\)"),
    ]:
        with pytest.raises(ValueError, match=message):
            plan(A, right)


def test_a_bad_pivot_names_its_row(place):
    A, b = place.matrix(np.array([[2.0, 0, 0], [1, 0, 0], [0, 1, 3]])), place.array(np.ones(3))
    with pytest.raises(np.linalg.LinAlgError, match="row 1"):
        spargo.spsolve_triangular(A, b)
    A = place.matrix(np.array([[1.0, 2, 0], [2, 4, 1], [0, 1, 3]]))
    with pytest.raises(np.linalg.LinAlgError, match="row 1"):
        spargo.ilu0(A, shift=0)
    M = spargo.ilu0(A)
    assert (M.shift > 0, f"shift of {M.shift}" in repr(M)) == (True, True)
    assert spargo.gmres(A, b, M=M)[1].converged


@pytest.mark.parametrize("dtype", DTYPES)
def test_a_preconditioner_takes_any_vector_or_columns(place, dtype):
    S, X = scipy.sparse.csr_array(dominant(15, np.float64)), whole_numbers(2, (15, 2), dtype)
    (L, U), M = plain_ilu0(S), spargo.ilu0(place.matrix(S))
    for x in X, X[:, 1]:
        found = M @ place.array((L @ (U @ x)).astype(dtype))
        assert host(found).dtype == np.promote_types(dtype, M.dtype)
        np.testing.assert_allclose(host(found), x, atol=1e-5)


@pytest.mark.parametrize("make", [spargo.ilu0, spargo.ic0, spargo.block_jacobi])
def test_an_update_takes_any_matrix_of_the_same_pattern(place, make):
    S, r = grid(4), place.array(np.arange(16.0))
    for A in place.matrix(S), place.matrix(S).tobsr((2, 2)):
        M = make(A)
        before = host(M @ r)
        for factor, matrix in (2, 2 * A), (4, 4 * A.T):
            M.update(matrix)
            np.testing.assert_allclose(factor * host(M @ r), before)
    with pytest.raises(ValueError, match="another pattern"):
        M.update(place.matrix(scipy.sparse.eye_array(16)).tobsr((2, 2)))


def test_a_single_precision_preconditioner_serves_a_double_precision_solve(place):
    A, b = place.matrix(grid(6)), place.array(np.ones(36))
    _, report = spargo.gmres(A, b, M=spargo.ic0(A.astype("f4"), multicolor=True), rtol=1e-12)
    assert (report.converged, report.iterations < 20) == (True, True)


def check_their_solvers(linalg, S, M, to_array):
    b = to_array(np.ones(S.shape[0]))
    counts = []
    for options in {}, {"M": M}:
        steps = []
        assert linalg.cg(S, b, callback=steps.append, **options)[1] == 0
        counts.append(len(steps))
    assert 3 * counts[1] < 2 * counts[0]
    assert linalg.gmres(S, b, M=M)[1] == 0
    X = to_array(np.random.default_rng(1).standard_normal((S.shape[0], 2)))
    least = host(linalg.lobpcg(S, X, M=M, largest=False, tol=1e-6, maxiter=100)[0]).min()
    assert least == pytest.approx(4 - 4 * np.cos(np.pi / 31))


def test_ours_serve_scipys_solvers():
    check_their_solvers(scipy.sparse.linalg, grid(30), spargo.ic0(grid(30)), np.asarray)


def test_ours_serve_cupys_solvers():
    need_gpu()
    cupy = library("cupy")
    import cupyx.scipy.sparse.linalg

    S = cupyx.scipy.sparse.csr_matrix(grid(30))
    check_their_solvers(cupyx.scipy.sparse.linalg, S, spargo.ic0(S), cupy.asarray)


def test_the_factors_of_real_matrices_are_the_plain_ones(shared):
    compared = 0
    for path in sorted((shared / "matrices").glob("*.mtx*")):
        S = spargo.read(path).to_general().to_scipy()
        if S.shape[0] != S.shape[1] or S.nnz > 100_000:
            continue
        try:
            M = spargo.ilu0(S, shift=0)
        except np.linalg.LinAlgError:
            continue
        # Factors may be too ill-conditioned to compare solutions, so this is the backward error.
        (L, U), b = plain_ilu0(S), np.random.default_rng(1).standard_normal(S.shape[0])
        x = M @ b
        assert (abs(L @ (U @ x) - b) <= 1e-11 * (abs(L) @ (abs(U) @ abs(x)))).all(), path.name
        compared += 1
    assert compared >= 8
