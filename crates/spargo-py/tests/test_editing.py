"""Sums, multiples, pruning, transposition and blocks, with scipy as the oracle."""

import math

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import spargo
from support import assert_equal, assert_stores, blocks, dtypes, host, matrices, shapes

pairs = shapes.flatmap(lambda shape: st.tuples(matrices(shape), matrices(shape)))
coefficients = st.sampled_from([1, 0, -2.0, 3j])


def union(alpha, a, beta, b):
    """αA + βB by way of triplets, since scipy's own sum drops zeros."""
    a, b = (alpha * a).tocoo(), (beta * b).tocoo()
    places = np.r_[a.row, b.row], np.r_[a.col, b.col]
    return scipy.sparse.csr_array((np.r_[a.data, b.data], places), a.shape)


def keeping(matrix, stays):
    entries = matrix.tocoo()
    places = entries.row[stays], entries.col[stays]
    return scipy.sparse.csr_array((entries.data[stays], places), matrix.shape)


@given(pairs, coefficients, coefficients)
def test_sums(place, pair, alpha, beta):
    (a, b), (ours_a, ours_b) = pair, map(place.matrix, pair)
    assert_stores(ours_a + ours_b, union(1, a, 1, b))
    assert_stores(ours_a - place.sparse(b), union(1, a, -1, b))
    assert_stores(spargo.add(ours_a, ours_b, alpha, beta), union(alpha, a, beta, b))
    assert_stores(ours_a.T + ours_b.H, union(1, a.T, 1, b.T.conj()))


@given(pairs, coefficients, coefficients)
def test_a_plan_sees_new_values_and_coefficients(place, pair, alpha, beta):
    (a, b), (ours_a, ours_b) = pair, map(place.matrix, pair)
    plan = spargo.AddPlan(ours_a, ours_b)
    total = plan(ours_a, ours_b, alpha, beta)
    assert_stores(total, union(alpha, a, beta, b))
    ours_b.data *= 2
    assert plan(-ours_a, ours_b, alpha, beta, out=total) is total
    assert_stores(total, union(-alpha, a, 2 * beta, b))


def test_sums_with_other_things():
    dense = np.array([[1.0, 0.0], [2.0, 3.0]])
    ours = spargo.csr_array(dense)
    assert_equal(np.eye(2) - ours, np.eye(2) - dense)
    assert_equal(ours + np.ones(2), dense + 1)
    assert_equal((scipy.sparse.eye_array(2) - ours).toarray(), np.eye(2) - dense)
    assert_equal(sum([ours, ours]).toarray(), 2 * dense)
    total = ours.tobsr((1, 2)) + ours
    assert (total.blocksize, total.toarray().tolist()) == ((1, 2), (2 * dense).tolist())


def test_bad_sums_are_refused():
    a, b = spargo.csr_array(np.eye(2)), spargo.csr_array(np.ones((2, 2)))
    plan = spargo.AddPlan(a, b)
    total, triangle = plan(a, b), spargo.csr_array(a, structure="symmetric")
    aliased = b.copy()
    aliased.data = total.data
    for call, error, words in [
        (lambda: a + spargo.csr_array((2, 3)), ValueError, "inconsistent shapes"),
        (lambda: a + 1, NotImplementedError, "would fill"),
        (lambda: a / b, TypeError, "division by a sparse matrix"),
        (lambda: plan(b, b), ValueError, "another pattern than A's"),
        (lambda: plan(a, b, out=b.copy()), ValueError, "not a result of this plan"),
        (lambda: plan(a, b, 1j, out=total), TypeError, "out holds float64"),
        (lambda: plan(a, aliased, out=total), ValueError, "out shares memory with B"),
        (lambda: plan(a.T, b), TypeError, "A is a sparse_view"),
        (lambda: plan(triangle, b), ValueError, "to_general"),
    ]:
        with pytest.raises(error, match=words):
            call()


@given(matrices(), st.sampled_from([2, 0.5, 2j, np.float32(2), np.float64(2), np.int8(4)]), dtypes)
def test_multiples_and_casts(place, matrix, factor, dtype):
    ours = place.matrix(matrix)
    # numpy 2's rule, spelled so that numpy 1, which goes by a scalar's value, agrees.
    weak = np.complex64 if isinstance(factor, complex) else np.float32
    strong = getattr(factor, "dtype", np.dtype(weak))
    multiple = matrix.astype(np.promote_types(matrix.dtype, strong))
    assert_stores(factor * ours, factor * multiple)
    quotient = multiple.astype(np.promote_types(multiple.dtype, "d" if strong == "i1" else strong))
    assert_equal((ours.H / factor).toarray(), quotient.T.conj().toarray() / factor)
    assert_stores(ours.conj(), matrix.conj())
    if np.can_cast(matrix.dtype, dtype, "same_kind"):
        assert_stores(ours.astype(dtype), matrix.astype(dtype))


@given(matrices())
def test_stored_transposes(place, matrix):
    ours = place.matrix(matrix)
    assert_stores(ours.T.tocsr(), matrix.T.tocsr())
    assert_stores(spargo.csr_array(ours.H), matrix.T.conj().tocsr())
    assert_stores(ours.H.H, matrix)


@given(matrices(), st.sampled_from([-1, 0, 1, 2.5, math.inf]), st.sampled_from([0, 25, 50, 100]))
def test_pruning(place, matrix, threshold, percent):
    ours, squares = place.matrix(matrix), (matrix.data * matrix.data.conj()).real
    assert_stores(ours.prune(threshold), keeping(matrix, np.sqrt(squares) > threshold))
    first_kept = np.r_[np.sort(squares), np.inf][matrix.nnz * percent // 100]
    assert_stores(ours.prune(percent=percent), keeping(matrix, squares >= first_kept))


def scipy_blocks(matrix, block):
    padded = matrix.copy()
    padded.resize([side + -side % step for side, step in zip(matrix.shape, block, strict=True)])
    return padded.tobsr(block).sorted_indices()


@given(matrices(), blocks, blocks, st.sampled_from("CF"))
def test_blocks(place, matrix, block, other, order):
    plain, expected = place.matrix(matrix), scipy_blocks(matrix, block)
    ours = plain.tobsr(block, order=order)
    assert (ours.shape, ours.blocksize, ours.order) == (matrix.shape, block, order)
    assert plain.count_blocks(block) == len(expected.indices)
    assert host(ours.indices).tolist() == expected.indices.tolist()
    assert_equal(ours.data, expected.data)
    rebuilt = spargo.bsr_array((ours.data, ours.indices, ours.indptr), matrix.shape)
    for found in ours.tobsr(other), ours.tocsr(), rebuilt, ours.T.tobsr().T:
        assert_equal(found.toarray(), matrix.toarray())


@given(matrices(), blocks, st.sampled_from([0, 3.3, 6.3]))
def test_pruning_blocks(place, matrix, block, threshold):
    expected, ours = scipy_blocks(matrix, block), place.matrix(matrix)
    expected.data[np.linalg.norm(expected.data, axis=(1, 2)) <= threshold] = 0
    dense = expected.toarray()[: matrix.shape[0], : matrix.shape[1]]
    assert_equal(ours.prune(threshold, block=block).toarray(), dense)
    assert_equal(ours.tobsr(block).prune(threshold).toarray(), dense)


def test_pruning_blocks_by_percentage(place):
    ours = place.matrix(np.array([[3.0, 4.0, 4.5, 0.0]]))
    for pruned in ours.prune(percent=50, block=(1, 2)), ours.tobsr((1, 2)).prune(percent=50):
        assert pruned.toarray().tolist() == [[3, 4, 0, 0]]


def test_unsorted_and_repeated_blocks_are_summed(place):
    data = place.array(np.arange(6.0).reshape(3, 1, 2))
    ours = spargo.bsr_array((data, [1, 0, 1], [0, 3]))
    assert (host(ours.indices).tolist(), ours.toarray().tolist()) == ([0, 1], [[2, 3, 4, 6]])


def test_scipy_gets_the_padded_shape_with_a_warning():
    ours = spargo.bsr_array(np.ones((3, 3)), blocksize=(2, 2))
    ours.data[:] = 1
    with pytest.warns(UserWarning, match=r"\(3, 3\) is padded to \(4, 4\)"):
        assert_equal(ours.to_scipy().toarray(), np.pad(np.ones((3, 3)), (0, 1)))


def test_bad_edits_are_refused():
    ours = spargo.csr_array(np.eye(2))
    for call, error, words in [
        (lambda: ours.prune(), TypeError, "either a threshold or a percent"),
        (lambda: ours.prune(1, percent=1), TypeError, "either"),
        (lambda: ours.prune(math.nan), ValueError, "NaN"),
        (lambda: ours.prune(1j), TypeError, "not a real number"),
        (lambda: ours.prune(percent=101), ValueError, "between 0 and 100"),
        (lambda: ours.tobsr((2, 2)).prune(1, block=(1, 2)), ValueError, "has blocks of"),
        (lambda: ours.tobsr((0, 2)), ValueError, "0×2 block"),
        (lambda: ours.tobsr(2), TypeError, "blocksize is 2, not two integers"),
        (lambda: ours.tobsr((1, 1), order="K"), ValueError, "order is 'K'"),
    ]:
        with pytest.raises(error, match=words):
            call()
