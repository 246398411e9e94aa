"""A @ x, with scipy as the oracle."""

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg
from hypothesis import given
from hypothesis import strategies as st

import spargo
from support import (
    DTYPES,
    assert_equal,
    blocks,
    host,
    library,
    matrices,
    need_gpu,
    seeds,
    whole_numbers,
)

VIEWS = {
    "A": (lambda a: a, lambda a: a),
    "A.T": (lambda a: a.T, lambda a: a.T),
    "A.H": (lambda a: a.H, lambda a: a.T.conj()),
    "A.T.H": (lambda a: a.T.H, lambda a: a.conj()),
}
views = st.sampled_from(list(VIEWS))
widths = st.sampled_from([(), (), (0,), (1,), (3,)])


def both(place, matrix, view, block=None):
    """The same view of spargo's matrix and of scipy's."""
    ours, (our_view, their_view) = place.matrix(matrix), VIEWS[view]
    return our_view(ours.tobsr(block) if block else ours), their_view(matrix)


@given(matrices(), views, st.none() | blocks, widths, st.sampled_from([*DTYPES, "i1", "i8"]), seeds)
def test_products_of_every_view_and_type(place, matrix, view, block, width, dtype, seed):
    ours, theirs = both(place, matrix, view, block)
    x = whole_numbers(seed, (theirs.shape[1], *width), dtype)
    given = place.array(x)
    y = ours @ given
    assert type(y) is type(given)
    assert_equal(y, theirs @ x)


@given(matrices(), views, widths, seeds)
def test_products_from_the_left(place, matrix, view, width, seed):
    ours, theirs = both(place, matrix, view)
    x = whole_numbers(seed, (*width, theirs.shape[0]), matrix.dtype)
    assert_equal(place.array(x) @ ours, x @ theirs.toarray())


@given(
    matrices(), views, widths, st.sampled_from([0, 1, -2.0]), st.sampled_from([0, 1, 3.0]), seeds
)
def test_matvec_with_strided_x_and_out(place, matrix, view, width, alpha, beta, seed):
    ours, theirs = both(place, matrix, view)
    x, y = (whole_numbers(seed, (2 * n, *width), matrix.dtype) for n in theirs.shape[::-1])
    whole = place.array(y)
    out = whole[::2]
    assert ours.matvec(place.array(x)[::2], alpha, beta, out) is out
    y[::2] = alpha * (theirs @ x[::2]) + beta * y[::2]
    assert_equal(whole, y)


@given(st.integers(1, 30).flatmap(lambda n: matrices((n, n))), views, st.booleans(), seeds)
def test_one_stored_triangle(place, matrix, view, hermitian, seed):
    upper = scipy.sparse.triu(matrix, 1) + scipy.sparse.diags_array(matrix.diagonal().real)
    mirror = scipy.sparse.triu(matrix, 1).T
    stored = place.matrix(upper, structure="hermitian" if hermitian else "symmetric")
    whole = (upper + (mirror.conj() if hermitian else mirror)).toarray()
    ours, theirs = VIEWS[view][0](stored), VIEWS[view][1](whole)
    x = whole_numbers(seed, matrix.shape[:1], matrix.dtype)
    assert_equal(ours @ place.array(x), theirs @ x)
    assert_equal((1j * ours).toarray(), 1j * theirs)


def test_coefficients_make_a_result_complex_but_not_more_precise(place):
    matrix, x = place.matrix(np.eye(2, dtype="f4")), place.array(np.ones(2, "f4"))
    assert_equal(matrix.matvec(x, np.float64(2)), np.full(2, 2, "f4"))
    assert_equal(matrix.matvec(x, place.array(3.0)), np.full(2, 3, "f4"))
    assert_equal(matrix.matvec(x, 2j), np.full(2, 2j, "c8"))


def test_views_see_values_that_are_edited_or_assigned(place):
    source = place.array([1.0, 2.0])
    matrix = spargo.csr_array((source, [0, 1], [0, 2]))
    view, x = matrix.T, place.array([1.0])
    matrix.data *= 2
    assert_equal(view @ x, np.array([2.0, 4.0]))
    matrix.data = place.array([1j, 5])
    assert_equal(view @ x, np.array([1j, 5]))
    assert_equal(source, np.array([2.0, 4.0]))
    with pytest.raises(ValueError, match=r"data has shape \(1,\), not \(2,\)"):
        matrix.data = x


def test_lists_reversed_and_broadcast_vectors():
    matrix = spargo.csr_array([[1.0, 2.0]])
    assert (matrix @ [1, 2]).tolist() == [5]
    assert ([3] @ matrix).tolist() == [3, 6]
    assert matrix.dot(np.array([1.0, 2.0])[::-1]).tolist() == [4]
    assert (matrix @ np.broadcast_to(2.0, 2)).tolist() == [6]


def test_bad_operands_are_refused(place):
    matrix, x = place.matrix(np.ones((2, 3))), place.array(np.ones(3))
    for call, error, words in [
        (lambda: matrix @ x[:2], ValueError, r"dimension mismatch: x has shape \(2,\)"),
        (lambda: matrix.T @ x, ValueError, "a 3×2 matrix needs"),
        (lambda: matrix @ x.reshape(3, 1, 1), ValueError, "dimension mismatch"),
        (lambda: matrix @ 2, ValueError, r"use '\*'"),
        (lambda: matrix.matvec(x, beta=1), ValueError, "no out"),
        (lambda: matrix.matvec(x, alpha="2"), TypeError, "alpha is a str"),
        (lambda: matrix.matvec(x, out=x), ValueError, "out has shape"),
        (lambda: matrix.matvec(x, 1j, out=x[:2]), TypeError, "out holds float64"),
        (lambda: matrix.matvec(x, out=[0.0, 0.0]), TypeError, "out is not an array"),
        (lambda: matrix.matvec(x, out=matrix.data[:2]), ValueError, "shares memory"),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_a_read_only_out_is_refused():
    with pytest.raises(ValueError, match="out is read-only"):
        spargo.csr_array([[1.0]]).matvec([1.0], out=np.broadcast_to(0.0, 1))


def test_mixed_devices_are_refused(card):
    here, there = spargo.csr_array(np.eye(2)), card.matrix(np.eye(2))
    x = card.array(np.ones(2))
    for call in [
        lambda: here @ x,
        lambda: there @ np.ones(2),
        lambda: there.matvec(x, out=np.ones(2)),
        lambda: here + there,
        lambda: there + np.eye(2),
        lambda: spargo.AddPlan(there, here),
    ]:
        with pytest.raises(ValueError, match=r"is on (cpu|cuda:0) but .* is on (cuda:0|cpu)"):
            call()


def check_solvers(linalg, matrix, to_array):
    """cg, gmres and eigsh on a diagonally dominant matrix, against numpy's dense answers."""
    dense, b = matrix.toarray(), np.linspace(1, 2, matrix.shape[0])
    for solve in linalg.cg, linalg.gmres:
        x, status = solve(matrix, to_array(b), rtol=1e-10)
        assert status == 0
        np.testing.assert_allclose(dense @ host(x), b, rtol=1e-7)
    values, _ = linalg.eigsh(matrix, k=3)
    np.testing.assert_allclose(np.sort(host(values)), np.linalg.eigvalsh(dense)[-3:])
    x, *_ = linalg.lsmr(matrix, to_array(b), atol=1e-12, btol=1e-12)
    np.testing.assert_allclose(dense @ host(x), b, rtol=1e-5)


CHAIN = np.diag(np.arange(60.0) + 30) - np.eye(60, k=1) - np.eye(60, k=-1)


@pytest.mark.parametrize("kind", [spargo.csr_array, spargo.bsr_array])
def test_scipys_solvers(kind):
    check_solvers(scipy.sparse.linalg, kind(CHAIN), np.asarray)


def test_cupys_solvers():
    need_gpu()
    cupy = library("cupy")
    import cupyx.scipy.sparse.linalg

    check_solvers(cupyx.scipy.sparse.linalg, spargo.csr_array(CHAIN, device="cuda"), cupy.asarray)
