"""Functions of each entry, and reductions, beside scipy and numpy."""

import operator

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import spargo
from support import assert_alike, assert_equal, dtypes, host, seeds, twins, whole_numbers

pytestmark = [
    pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning", "ignore::PendingDeprecationWarning"),
]

SHAPES = st.sampled_from([(5, 6), (1, 6), (5, 1), (1, 1)])
REAL = "floor ceil trunc expm1 log1p sin tan arcsin arctan sinh tanh arcsinh arctanh".split()


@given(data=st.data(), shapes=st.tuples(SHAPES, SHAPES), seed=seeds, dtype=dtypes)
def test_products_and_quotients_broadcast(place, data, shapes, seed, dtype):
    (ours, theirs), (other, their_other) = (data.draw(twins(place, shape)) for shape in shapes)
    product = ours.multiply(other)
    assert_equal(product.toarray(), theirs.toarray() * their_other.toarray())
    assert (product.nnz, product.format) == (product.count_nonzero(), ours.format)
    assert spargo.isspmatrix(product) == spargo.isspmatrix(ours)
    dense = whole_numbers(seed, shapes[1], dtype) + 5
    for items in dense, dense[0], np.asfortranarray(dense):
        assert_equal(ours.multiply(place.array(items)).toarray(), theirs.toarray() * items)
        found = (ours / place.array(items)).toarray()
        np.testing.assert_allclose(found, theirs.toarray() / items, 1e-6, strict=True)


@given(data=st.data(), number=st.sampled_from([0, 1, -2.0, np.float64(0.5)]))
def test_comparisons_and_extremes_of_two_are_scipys(place, data, number):
    (ours, theirs), (other, their_other) = (data.draw(twins(place, (4, 7))) for _ in range(2))
    for name in "eq ne lt le gt ge maximum minimum".split():
        is_method = name.startswith("m")
        apply = (
            (lambda a, b, name=name: getattr(a, name)(b)) if is_method else getattr(operator, name)
        )
        oracle = getattr(np, name) if is_method else apply
        for operand, items in (other, their_other.toarray()), (number, number):
            found, expected = apply(ours, operand), oracle(theirs.toarray(), items)
            np.testing.assert_array_equal(found.toarray(), expected)
            assert (found.nnz, found.device) == (np.count_nonzero(expected), place.device)
            assert found.dtype == expected.dtype if is_method else found.dtype.kind == "f"


@given(data=st.data())
def test_functions_of_each_entry_are_numpys(place, data):
    ours, theirs = (matrix * 0.125 for matrix in data.draw(twins(place)))
    for name in "sign sqrt rint real imag abs".split() + REAL * (ours.dtype.kind == "f"):
        function = getattr(np, name)
        expected = type(theirs)(function(theirs.toarray()))
        assert_alike(function(ours), expected, rtol=4)
    for exponent in 2, 3, 0.5, -1:
        assert_alike(ours.power(exponent), theirs.power(exponent), rtol=16)
    assert_alike(round(ours, 1), round(theirs, 1), rtol=2)
    if ours.dtype.kind == "f":
        assert_alike(ours.rad2deg().deg2rad(), theirs, rtol=4)


@given(data=st.data(), axis=st.sampled_from([None, 0, 1]))
def test_reductions_are_scipys(place, data, axis):
    ours, theirs = data.draw(twins(place))
    dense = theirs.toarray()
    assert_alike(ours.sum(axis), theirs.sum(axis))
    assert_alike(ours.mean(axis), theirs.todense().mean(axis), rtol=4)
    assert_alike(ours.count_nonzero(axis), np.count_nonzero(dense, axis))
    assert [host(it).tolist() for it in ours.nonzero()] == [it.tolist() for it in dense.nonzero()]
    for name in "max", "min":
        assert_alike(
            getattr(ours, "arg" + name)(axis), getattr(theirs.todense(), "arg" + name)(axis)
        )
        assert_alike(getattr(ours.real, name)(axis), getattr(theirs.real, name)(axis))
        if theirs.nnz:
            found, expected = (getattr(it, name)(axis, explicit=True) for it in (ours, theirs))
            assert_alike(found, expected)


@given(data=st.data())
def test_norms_are_numpys(place, data):
    ours, theirs = data.draw(twins(place))
    dense = theirs.toarray()
    for order in None, 1, -1, np.inf, -np.inf:
        assert_alike(spargo.norm(ours, order), np.linalg.norm(dense, order), rtol=16)
    for order, axis in (None, 0), (0, 1), (1, 0), (3, 1), (np.inf, 0), (-np.inf, 1):
        assert_alike(spargo.norm(ours, order, axis), np.linalg.norm(dense, order, axis), rtol=16)


def test_nan_times_an_absent_entry_is_absent_in_both_orders(place):
    a, b = (
        place.matrix(np.array(it)) for it in ([[2, 0], [np.nan, 3]], [[5, np.nan], [0, np.inf]])
    )
    for product in a * b, b * a:
        assert host(product.data).tolist() == [10, np.inf]


def test_nan_wins_unless_it_is_passed_over(place):
    dense = np.array([[np.nan, -2], [np.nan, np.nan], [np.nan, 0], [-np.inf, np.nan]])
    ours = place.matrix(dense)
    for name in "max", "min", "nanmax", "nanmin":
        for axis in 0, 1:
            assert_equal(getattr(ours, name)(axis).toarray(), getattr(np, name)(dense, axis))
        assert_equal(getattr(ours, name)(), getattr(np, name)(dense))
    assert_equal(ours.argmin(1), dense.argmin(1))


def test_a_comparison_serves_as_a_graph(place):
    ours = place.matrix(np.array([[1, 2], [3, 0.0]], "f4" if place.device == "cpu" else "f8"))
    graph = ours > 1
    graph.setdiag(5)
    assert (graph + graph.T).toarray().tolist() == [[1, 1], [1, 1]]
    assert (graph.astype(int) + graph[::-1]).sum() == 8
    assert ours.multiply(ours > 1).dtype == ours.dtype
    assert (ours != ours.copy()).nnz == 0
    assert host((ours / 2).astype(int).data).tolist() == [0, 1, 1]
    assert host((ours - ours.T).astype(bool).data).tolist() == [0, 1, 1]


def test_dense_results_are_made_on_the_cpu():
    dense = np.array([[1.0, 0], [-2, 3]])
    ours = spargo.csr_array(dense)
    assert_equal(ours < dense.T, dense < dense.T)
    assert_equal(ours > dense.T, dense > dense.T)
    assert_equal(ours.maximum(dense.T), np.maximum(dense, dense.T))
    assert_equal((dense.T * ours).toarray(), dense.T * dense)


@pytest.mark.parametrize(
    ("call", "error", "saying"),
    [
        (lambda a: a.multiply(a.T), ValueError, r"inconsistent shapes: \(2, 3\) and \(3, 2\)"),
        (lambda a: a * [1, 2], ValueError, "inconsistent shapes"),
        (lambda a: a.maximum(a[:1]), ValueError, "inconsistent shapes"),
        (lambda a: a**0, NotImplementedError, "fill"),
        (lambda a: a / a, TypeError, "to_scipy"),
        (lambda a: (1j * a).sin(), TypeError, "to_scipy"),
        (lambda a: a[:0].max(), ValueError, "no items"),
        (lambda a: spargo.norm(a, 2), NotImplementedError, "to_scipy"),
    ],
)
def test_what_cannot_be_done_is_named(place, call, error, saying):
    with pytest.raises(error, match=saying):
        call(place.matrix(np.ones((2, 3))))
