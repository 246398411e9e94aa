"""Reading and setting entries, beside scipy and numpy."""

import copy

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import spargo
from support import assert_alike, assert_equal, host, seeds, twins, whole_numbers

DENSE = np.array([[1.0, 0, 2], [0, 3, 0], [4, 0, 5]])


def indices(count, size=None):
    lists = st.lists(st.integers(-count, count - 1), min_size=size or 0, max_size=size or 9)
    return st.builds(np.array, lists, st.sampled_from([np.int64, np.int32, np.int8]))


def masks(count):
    return st.lists(st.booleans(), min_size=count, max_size=count).map(np.array)


def plain(count):
    return st.integers(-count, count - 1) | st.slices(count)


def keys(shape):
    rows, columns = shape
    any_rows, any_columns = (plain(side) | indices(side) | masks(side) for side in shape)
    return st.one_of(
        any_rows,
        st.tuples(any_rows, plain(columns)),
        st.tuples(plain(rows) | st.just(...), any_columns),
        st.tuples(indices(rows, 4), indices(columns, 4) | indices(columns, 1)),
        st.tuples(indices(rows, 3), indices(columns, 2)).map(lambda key: (key[0][:, None], key[1])),
        st.tuples(indices(rows, 4), indices(columns, 2)).map(
            lambda key: (key[0].reshape(2, 2), key[1])
        ),
        masks(rows * columns).map(lambda mask: mask.reshape(shape)),
    )


def lent(place, key):
    if isinstance(key, tuple):
        return tuple(lent(place, part) for part in key)
    return place.array(key) if isinstance(key, np.ndarray) else key


@given(data=st.data())
def test_a_key_reads_what_numpys_does(place, data):
    ours, theirs = data.draw(twins(place))
    for key in data.draw(st.lists(keys(ours.shape), min_size=4, max_size=4)):
        found, expected = ours[lent(place, key)], theirs.toarray()[key]
        items = found.toarray() if spargo.issparse(found) else host(found)
        assert_equal(items.reshape(expected.shape) if spargo.isspmatrix(ours) else items, expected)
        assert getattr(found, "device", "cpu") == place.device or not spargo.issparse(found)
        # scipy mistakes a list of one index for a scalar, or fails on it.
        if expected.size > 1 and 1 not in expected.shape and theirs.format != "coo":
            assert_alike(found, theirs[key])


@given(data=st.data(), seed=seeds)
def test_a_key_sets_what_numpys_does(place, data, seed):
    ours, theirs = data.draw(twins(place))
    expected, transpose = theirs.toarray(), ours.T
    for key in data.draw(st.lists(keys(ours.shape), min_size=3, max_size=3)):
        shape = expected[key].shape
        value = whole_numbers(seed, shape[data.draw(st.integers(0, 2)) :], ours.dtype)
        value = data.draw(st.sampled_from([0, 7, value]))
        expected[key], ours[lent(place, key)] = value, lent(place, value)
        assert_equal(ours.toarray(), expected)
    x = whole_numbers(seed, ours.shape[:1], ours.dtype)
    assert_equal(transpose @ place.array(x), expected.T @ x)


@given(data=st.data())
def test_a_sparse_block_replaces_what_was_there(place, data):
    ours, theirs = data.draw(twins(place, (7, 8)))
    block, their_block = data.draw(
        twins(place, data.draw(st.sampled_from([(3, 4), (1, 4), (3, 1)])))
    )
    ours, expected = ours.astype(complex), theirs.toarray().astype(complex)
    ours[[5, 0, 2], ::-2], expected[[5, 0, 2], ::-2] = block, their_block.toarray()
    ours[:7, 1], expected[:7, 1] = ours[6, 1:], expected[6, 1:].copy()
    assert_equal(ours.toarray(), expected)


@given(data=st.data(), k=st.integers(-2, 2), length=st.sampled_from([None, 1, 2, 20]))
def test_diagonals_are_set_and_read(place, data, k, length):
    ours, theirs = data.draw(twins(place, (4, 6), ["csr_array", "csc_array", "view"]))
    values, theirs = 9 if length is None else np.arange(1.0, length + 1), theirs.tolil()
    ours.setdiag(lent(place, values), k)
    theirs.setdiag(values, k)
    assert_equal(ours.toarray(), theirs.toarray())
    for k in range(-5, 8):
        assert_equal(ours.diagonal(k), theirs.toarray().diagonal(k))
        assert ours.trace(k) == theirs.toarray().trace(k)


def test_a_short_mask_is_not_padded(place):
    with pytest.raises(IndexError, match="does not fit the 3 rows"):
        place.matrix(DENSE)[place.array([True, False])]


def test_a_list_of_rows_is_not_paired_with_a_slice(place):
    assert place.matrix(DENSE)[[2, 0], ::2].toarray().tolist() == [[4, 5], [1, 2]]


@pytest.mark.parametrize(
    ("key", "saying"),
    [
        (3, "row 3 is outside the 3 rows"),
        ((0, -4), "column -4 is outside"),
        ([0, 3], "row 3, at place 1, is outside"),
        ((slice(None), [2**40]), "column 1099511627776, at place 0"),
        (np.array([2**64 - 1], np.uint64), "is outside"),
        ([0.5], "float64, not integers"),
        (1.0, "float64, not integers"),
        ((0, 0, 0), "too many"),
        (([0, 1], [0, 1, 2]), "do not broadcast"),
        (np.ones((2, 3), bool), r"mask has shape \(2, 3\)"),
        (None, "to_scipy"),
        ([[0], [1]], "to_scipy"),
    ],
)
def test_a_bad_key_is_named_and_changes_nothing(place, key, saying):
    ours = place.matrix(DENSE)
    for call in lambda: ours[key], lambda: ours.__setitem__(key, 8):
        with pytest.raises(IndexError, match=saying):
            call()
    assert_equal(ours.toarray(), DENSE)


def test_bad_values_change_nothing(place):
    ours = place.matrix(DENSE)
    for value, error in ([1, 2], ValueError), (ours, ValueError), (1j, TypeError):
        with pytest.raises(error, match=r"do not fit|inconsistent|imaginary"):
            ours[0] = value
    with pytest.raises(TypeError, match="tocsr"):
        ours.tobsr((2, 2))[0, 0] = 1
    assert_equal(ours.toarray(), DENSE)


def test_only_a_new_entry_changes_the_pattern(place):
    values, x = place.array(DENSE[DENSE != 0]), place.array(np.ones(3))
    ours = spargo.csr_array((values, [0, 2, 1, 0, 2], [0, 2, 3, 5]))
    plan, view, twin = spargo.AddPlan(ours, ours), ours.T, copy.copy(ours)
    ours[0, 2], ours[1], ours[2, 1] = 6, 0, 0
    assert (host(values).tolist(), plan(ours, ours).sum()) == ([1, 6, 0, 4, 5], 32)
    assert (host(ours @ x).tolist(), host(view.indices).size) == ([7, 0, 9], 5)

    ours[1, 0] = 8
    assert (host(ours @ x).tolist(), host(view @ x).tolist()) == ([7, 8, 9], [13, 0, 11])
    assert host(ours.indices).tolist() == host(view.indices).tolist() == [0, 2, 0, 1, 0, 2]
    assert (host(values).size, twin.sum(), host(ours.data).size) == (5, 16, 6)
    with pytest.raises(ValueError, match="pattern"):
        plan(ours, ours)
    ours.eliminate_zeros()
    assert (view.nnz, host(ours.indptr).tolist()) == (5, [0, 2, 3, 5])


def test_one_triangle_and_a_conjugate_are_set_as_the_matrix_they_stand_for(place):
    ours = place.matrix(np.array([[1, 2j], [0, 3]]), structure="hermitian")
    assert (ours[1, 0], ours.H[0, 1], ours[1].toarray().tolist()) == (-2j, 2j, [-2j, 3])
    ours.H[1, 0] = 5j
    assert ours.toarray().tolist() == [[1, -5j], [-2j, 3]]


def test_a_comparison_serves_as_a_mask(place):
    ours = place.matrix(DENSE)
    assert host(ours[ours > 2]).tolist() == [3, 4, 5]
    ours[ours > 3] = -1
    assert ours.sum() == 4
    with pytest.raises(IndexError, match="booleans"):
        ours[ours]


def test_rows_and_columns_are_vectors(place):
    ours, theirs = place.matrix(DENSE), scipy.sparse.csr_array(DENSE)
    for found, expected in *zip(ours, theirs, strict=True), (ours[:, 2], theirs[:, 2]):
        assert_alike(
            2 * found - abs(-found) / 2 + found.multiply(found), 1.5 * expected + expected**2
        )
        assert_alike(found > 2, expected > 2)
        assert_alike(found.reshape(-1, 1), expected.reshape(-1, 1))
        assert_alike(found @ place.array(DENSE), expected @ DENSE)
        assert_alike(found[1:], expected.tocsr()[1:])
        assert (found[2], found @ found) == (expected.toarray()[2], (expected**2).sum())
        assert (found.sum(), found.argmax()) == (expected.sum(), expected.argmax())
        assert host(found.nonzero()[0]).tolist() == expected.nonzero()[0].tolist()
        assert found.to_scipy().shape == found.shape


def test_a_part_of_a_huge_shape_takes_no_room_for_it(place):
    ours = spargo.csr_array((place.array([7.0]), ([1], [2**39])), (2, 2**40))
    ours[0, -1] = 3
    assert (ours[1, 2**39], ours[[1, 0], 2**38 :].shape) == (7, (2, 3 * 2**38))
    ours[1] = 0
    assert (ours.nnz, ours.sum()) == (2, 3)
