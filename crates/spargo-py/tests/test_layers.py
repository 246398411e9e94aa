"""The sampled product, aggregation and softmax of every library's arrays, beside numpy."""

import numpy as np
import pytest
import scipy.sparse

import emulated_cupy
import spargo
from spargo._interop.libraries import lend
from support import assert_equal, host, whole_numbers

DENSE = np.array([[1.0, -2, 0, 3], [0, 0, 0, 0], [0, 4, 0, 0]])


@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_sddmm(place, dtype):
    u, v = whole_numbers(0, (3, 6), dtype), whole_numbers(1, (4, 6), dtype)
    matrix, expected = place.matrix(DENSE), (DENSE != 0) * (u @ v.T)
    assert_equal(spargo.sddmm(matrix, place.array(u), place.array(v.T).T).toarray(), expected)
    assert_equal(spargo.sddmm(matrix.T, place.array(v), place.array(u)).toarray(), expected.T)


@pytest.mark.parametrize("reduce", ["sum", "mean", "max", "min"])
def test_aggregate(place, reduce):
    x = whole_numbers(2, (4, 3, 2), "f8")
    terms = [row[row != 0, None, None] * x[row != 0] for row in DENSE]
    expected = np.array([getattr(it, reduce)(0) if len(it) else 0 * x[0] for it in terms])
    for matrix in place.matrix(DENSE), place.matrix(DENSE.T).T:
        assert_equal(spargo.aggregate(matrix, place.array(x), reduce), expected)


def test_softmax(place):
    weights = np.exp(DENSE) * (DENSE != 0)
    expected = weights / weights.sum(1, keepdims=True).clip(1e-9)
    np.testing.assert_allclose(spargo.softmax(place.matrix(DENSE)).toarray(), expected, 1e-14)


def test_half_precision_is_summed_in_single(place):
    ones = place.matrix(np.ones((1, 3000), "f4"))
    assert_equal(spargo.aggregate(ones, place.array(np.ones(3000, "f2"))), np.float16([3000]))
    large = place.array(np.full(3000, 60000, "f2"))
    assert_equal(spargo.aggregate(ones, large, "mean"), np.float16([60000]))


def test_with_values_shares_them_and_keeps_a_view(place):
    matrix, values = place.matrix(DENSE), place.array([5.0, 6, 7, 8])
    other = matrix.T.with_values(values)
    values *= 2
    assert other.toarray().T.tolist() == [[10, 12, 0, 14], [0] * 4, [0, 16, 0, 0]]
    assert_equal(matrix.toarray(), DENSE)


def test_wrong_operands_are_named(place):
    matrix, x = place.matrix(DENSE), place.array(np.ones((3, 2)))
    for call, kind, saying in [
        (lambda: spargo.sddmm(matrix, x, x), ValueError, r"needs \(3, k\) and \(4, k\)"),
        (lambda: spargo.aggregate(matrix, x, "max"), ValueError, "needs 4 rows"),
        (lambda: spargo.aggregate(matrix.T, x, "median"), ValueError, "reduce is 'median'"),
        (lambda: spargo.aggregate(1j * matrix.T, x), TypeError, "real numbers"),
        (lambda: spargo.softmax(1j * matrix), TypeError, "real numbers"),
        (lambda: matrix.with_values(place.array([1.0])), ValueError, r"\(1,\), not \(4,\)"),
    ]:
        with pytest.raises(kind, match=saying):
            call()


@pytest.mark.parametrize("dtype", ["i4", "i8"])
def test_indices_stay_on_their_card(card, dtype, monkeypatch):
    monkeypatch.setattr("spargo._ops.construct.host_indices", None)
    values, rows, columns, offsets = (
        card.array(np.array(it, "f8" if at == 0 else dtype))
        for at, it in enumerate([[1, 2, 4], [1, 0, 1], [0, 1, 0], [0, 2, 3]])
    )
    triplets = spargo.csr_array((values, (rows, columns)), (2, 2))
    unsorted = spargo.csr_array((values, rows, offsets), (2, 2))
    assert (triplets.toarray().tolist(), unsorted.toarray().tolist()) == (
        [[0, 2], [5, 0]],
        [[2, 1], [0, 4]],
    )
    assert host(triplets.indices).dtype == host(unsorted.indices).dtype == np.int32


def test_a_wide_index_cannot_pass_for_a_narrow_one(card):
    values, wrong, offsets = map(card.array, ([1.0, 1], [0, 2**32 + 1], [0, 1, 2]))
    for source in (values, wrong, offsets), (values, (wrong, wrong)):
        with pytest.raises(ValueError, match=r"position 1.*4294967297"):
            spargo.csr_array(source, (2, 2))


def test_products_run_on_another_stream(card, monkeypatch):
    """The emulator fails if two streams use any memory with no order between them."""
    source = scipy.sparse.random_array((60, 60), density=0.2, rng=1, format="csr")
    source.data = whole_numbers(3, source.data.shape, "f8")
    matrix = card.matrix(source)
    for handle in 8, 9, 0:
        monkeypatch.setattr(emulated_cupy.stream, "ptr", handle)
        for shape in (60,), (60, 8):
            x = whole_numbers(handle, shape, "f8")
            assert_equal(matrix.T @ (matrix @ card.array(x)), source.T @ (source @ x))
        matrix *= 2
        source = 2 * source


def test_a_pattern_works_on_the_callers_stream(card):
    """What PyTorch's operators do, which the emulator cannot run through PyTorch itself."""
    if card.__class__.__name__ != "Emulator":
        pytest.skip("emulator tests: they make up their streams")
    matrix, x = card.matrix(DENSE), whole_numbers(4, (3, 8), "f8")
    native, arrays = matrix._storage.matrix(), [card.array(it) for it in (x, np.zeros((4, 8)))]
    lent = [lend(it, "an array") for it in arrays]
    for stream in 8, 0, 9:
        native.pattern.multiply(stream, True, 8, native.values.items, *(it.items for it in lent))
        assert_equal(arrays[1], DENSE.T @ x)
        native.multiply_at(stream, lent[1].span[0], lent[0].span[0], 8)
        assert_equal(arrays[0], x := DENSE @ DENSE.T @ x)
        lend(card.array(np.ones(32)), "ones").copy_to(stream, lent[1].items)
        spargo.synchronize("cuda")
        assert arrays[1].sum().item() == 32
