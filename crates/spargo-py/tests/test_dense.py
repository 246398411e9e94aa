"""Dense vectors and matrices: products with many columns, sums, scaling and vector work."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spargo
from support import assert_equal, blocks, dtypes, host, matrices, seeds, whole_numbers

# Each takes a matrix out of one with twice its rows and columns.
WINDOWS = [
    lambda whole, m, n: whole[:m, :n],
    lambda whole, m, n: whole.T.reshape(2 * n, 2 * m)[n:, m:].T,
    lambda whole, m, n: whole[::2, ::2],
    lambda whole, m, n: whole[::2, n:],
]
windows = st.sampled_from(WINDOWS)


@given(matrices(), st.none() | blocks, st.sampled_from([0, 1, 5, 8, 33]), windows, windows, seeds)
def test_many_columns_in_any_layout(place, S, block, k, of_x, of_y, seed):
    A = place.matrix(S).tobsr(block) if block else place.matrix(S)
    for view, dense in (A, S.toarray()), (A.H, S.toarray().conj().T):
        (m, n), made = dense.shape, lambda rows: whole_numbers(seed, (2 * rows, 2 * k), S.dtype)
        x, y = of_x(place.array(made(n)), n, k), of_y(place.array(made(m)), m, k)
        expected = 2 * dense @ host(x) - host(y)
        assert view.matvec(x, alpha=2, beta=-1, out=y) is y
        assert_equal(y, expected)


@given(matrices(), st.none() | blocks)
def test_sums_the_diagonal_and_the_dense_form(place, S, block):
    A = place.matrix(S).tobsr(block) if block else place.matrix(S)
    for view, dense in (A, S.toarray()), (A.H, S.toarray().conj().T):
        assert_equal(view.diagonal(), dense.diagonal())
        for axis in 0, 1, None:
            assert_equal(view.sum(axis), dense.sum(axis))
        assert_equal(view.toarray(out=place.array(np.ones_like(dense))), dense)
        from_dense = spargo.csr_array(place.array(dense.T).T)
        assert (from_dense.device, from_dense.nnz) == (place.device, np.count_nonzero(dense))
        assert_equal(from_dense.toarray(), dense)


@given(matrices().filter(lambda S: all(S.shape)), st.none() | blocks)
def test_maxima(place, S, block):
    A = place.matrix(S).tobsr(block) if block else place.matrix(S)
    for view, dense in (A, S.toarray()), (A.H, S.toarray().conj().T):
        for axis in 0, 1, None:
            assert_equal(
                view.max(axis) if axis is None else view.max(axis).toarray(), dense.max(axis)
            )


@given(matrices(), seeds)
def test_scaling_is_seen_by_a_kept_plan(place, S, seed):
    A, (left, right) = place.matrix(S), (whole_numbers(seed, (n,), S.dtype) for n in S.shape)
    x = place.array(right)
    assert_equal(A @ x, S @ right)
    A.scale_rows(place.array(left))
    A.scale_columns(x)
    assert_equal(A @ x, left * (S @ right**2))


def test_the_identity(place):
    identity = spargo.eye_array(3, device=place.device, dtype="c8")
    assert (identity.device, identity.nnz) == (place.device, 3)
    assert_equal(identity.toarray(), np.eye(3, dtype="c8"))


@given(st.integers(0, 30), dtypes, st.sampled_from([1, 2]), seeds)
def test_vector_work(place, n, dtype, step, seed):
    x, y = (place.array(items)[::step] for items in whole_numbers(seed, (2, n), dtype))
    product = np.vdot(host(x), host(y))
    assert_equal(spargo.vdot(x, y), product)
    norm, exact = host(spargo.norm(x)), np.linalg.norm(host(x))
    assert (norm.shape, norm.dtype, norm.item()) == ((), exact.dtype, pytest.approx(exact, 1e-6))
    expected = product * host(x) - 2 * host(y)
    assert spargo.axpby(spargo.vdot(x, y), x, -2, y) is y
    assert_equal(y, expected)
    assert_equal(spargo.axpby(1, y, 1, y), 2 * expected)


def test_bad_operands_are_named():
    A, ones = spargo.csr_array([[1.0, 2.0]]), np.ones(2)
    half = spargo.csr_array([[1.0, 2.0], [0.0, 1.0]], structure="symmetric")
    for call, error, message in [
        (lambda: A.scale_rows(ones), ValueError, "a 1×2 matrix needs 1 factors, not 2"),
        (lambda: A.scale_columns(1j * ones), TypeError, "imaginary"),
        (lambda: A.scale_columns(A.data), ValueError, "shares memory"),
        (lambda: half.scale_rows(ones), ValueError, "one triangle"),
        (lambda: A.sum(2), ValueError, "axis is 2"),
        (lambda: spargo.csr_array((2, 0)).max(1), ValueError, "no items"),
        (lambda: A.toarray(out=ones), ValueError, r"out has shape \(2,\)"),
        (lambda: spargo.eye_array(-1), ValueError, "each side"),
        (lambda: spargo.vdot(ones, np.ones(3)), ValueError, "dimension mismatch"),
        (lambda: spargo.norm(np.eye(2)), ValueError, "not one dimension"),
        (lambda: spargo.axpby(1j, ones, 1, ones), TypeError, "alpha is 1j"),
        (lambda: spargo.axpby(1, ones, 1, np.ones(2, int)), TypeError, "y holds int64"),
    ]:
        with pytest.raises(error, match=message):
            call()
