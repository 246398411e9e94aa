"""Every kind of source, and the ways back."""

import pickle

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import spargo
from support import assert_equal, assert_stores, blocks, host, library, matrices, need_gpu, triplets

INTEGERS = [np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64]


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
@given(
    matrices(), st.sampled_from(["csr", "csc", "coo", "bsr", "dia", "dok", "lil"]), st.booleans()
)
def test_every_scipy_format(matrix, layout, as_matrix):
    source = (scipy.sparse.csr_matrix(matrix) if as_matrix else matrix).asformat(layout)
    assert_equal(spargo.csr_array(source).toarray(), matrix.toarray())
    assert_equal(spargo.bsr_array(source).toarray(), matrix.toarray())


@given(triplets(), st.sampled_from(["csr", "csc", "coo"]))
def test_each_librarys_sparse_matrices(place, matrix, layout):
    found = spargo.csr_array(place.sparse(matrix.asformat(layout)))
    assert found.device == place.device
    assert_stores(found, matrix.tocsr())


@given(triplets(), st.sampled_from(INTEGERS))
def test_triplets_of_any_integer_width(place, matrix, width):
    row, col = (place.array(indices.astype(width)) for indices in (matrix.row, matrix.col))
    found = spargo.csr_array((place.array(matrix.data), (row, col)), matrix.shape)
    assert_stores(found, matrix.tocsr())


@given(triplets())
def test_unsorted_strided_arrays_are_summed_and_left_alone(place, matrix):
    order = np.argsort(matrix.row, kind="stable")
    offsets = np.searchsorted(matrix.row[order], np.arange(matrix.shape[0] + 1))
    parts = matrix.data[order], matrix.col[order], offsets
    given = tuple(place.array(np.repeat(part, 2))[::2] for part in parts)
    assert_stores(spargo.csr_array(given, matrix.shape), matrix.tocsr())
    for after, before in zip(given, parts, strict=True):
        assert_equal(after, before)


@given(matrices())
def test_dense_arrays(place, matrix):
    dense = matrix.toarray()
    found = spargo.csr_array(place.array(dense).T)
    assert found.device == place.device
    assert_stores(found, scipy.sparse.csr_array(dense.T))


@pytest.mark.parametrize(
    ("given", "held"), [("?", "d"), ("i1", "d"), ("u1", "d"), ("i8", "d"), ("e", "f"), ("F", "F")]
)
def test_other_numbers_become_floating_point(place, given, held):
    values = np.array([1, 0, 100], given)
    found = spargo.csr_array((place.array(values), [0, 1, 2], [0, 3]))
    assert_equal(found.data, values.astype(held))


def test_every_half_precision_number_is_read_exactly(place):
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    found = spargo.csr_array((place.array(values), np.arange(2**16), [0, 2**16]))
    assert_equal(found.data, values.astype(np.float32))


def test_read_only_unaligned_and_swapped_arrays():
    frozen = np.frombuffer(np.array([1.0, 2.0]).tobytes())
    unaligned = np.frombuffer(b"\0" + frozen.tobytes(), offset=1)
    for values in frozen, unaligned, frozen.astype(">f8"):
        indices = np.frombuffer(b"\0" + np.array([0, 1], "i4").tobytes(), "i4", offset=1)
        matrix = spargo.csr_array((values, indices, np.array([0, 2], ">i2")))
        assert_equal(matrix @ values, np.array([5.0]))
    assert not spargo.csr_array((frozen, [0, 1], [0, 2])).data.flags.writeable


def test_a_shape_alone_or_none():
    assert_equal(spargo.csr_array((2, 3), dtype="f4").toarray(), np.zeros((2, 3), "f4"))
    assert spargo.csr_array(([1.0], ([4], [6]))).shape == (5, 7)
    assert spargo.bsr_array((np.ones((1, 2, 3)), [1], [0, 0, 1])).shape == (4, 6)


def test_values_are_shared_unless_a_copy_is_asked_for(place):
    values = place.array([1.0, 2.0])
    shared, copied = (spargo.csr_array((values, [0, 1], [0, 2]), copy=c) for c in (None, True))
    values[1] = 5
    assert (shared.toarray().tolist(), copied.toarray().tolist()) == ([[1, 5]], [[1, 2]])


def test_python_cannot_reach_the_indices(place):
    indices = place.array(np.array([0, 1], np.int32))
    matrix = spargo.csr_array((place.array([1.0, 2.0]), indices, [0, 2]))
    shown = matrix.indices
    if isinstance(shown, np.ndarray):
        with pytest.raises(ValueError, match="read-only"):
            shown[1] = 0
    else:
        shown[1] = 2_000_000_000
    indices[1] = 2_000_000_000
    matrix.to_scipy(copy=False).indices[1] = 2_000_000_000
    assert_equal(matrix @ place.array([1.0, 1.0]), np.array([3.0]))


def test_a_huge_shape_gets_wide_indices(place):
    far = 2**31 + 5
    matrix = spargo.csr_array((place.array([1.0, 3.0]), ([0, 1], [far, 2])), (2, far + 1))
    total = (matrix + matrix).prune(2.5)
    assert_equal(matrix.indices, np.array([far, 2]))
    assert (host(total.indices).tolist(), host(total.data).tolist()) == ([2], [6])


@pytest.mark.parametrize(
    ("source", "options", "error", "words"),
    [
        (([1.0], [0], [0, 1]), {"shape": (2, 2)}, ValueError, "2 rows need 3 row offsets"),
        (([1.0, 2.0], [0], [0, 1]), {}, ValueError, "1 entries have 2 values"),
        (([1.0], [2**40], [0, 1]), {"shape": (1, 2)}, ValueError, "position 0.*1099511627776"),
        (([1.0], np.array([2**63], "u8"), [0, 1]), {}, ValueError, "row 0, position 0"),
        (([1.0], [True], [0, 1]), {}, TypeError, "indices holds bool"),
        (([1.0], [[0]], [0, 1]), {}, ValueError, "indices has shape"),
        (([1.0], ([0], [5])), {"shape": (2, 2)}, ValueError, r"\(0, 5\) is outside"),
        (([1.0], ([0, 1], [0])), {}, ValueError, "unequal lengths"),
        (([], [], [0]), {}, ValueError, "needs its shape"),
        ((np.ones((1, 0, 2)), [0], [0, 1]), {}, ValueError, "0×2 block is empty"),
        ((1, 2, 3, 4), {}, ValueError, "a tuple must be"),
        ((-1, 2), {}, ValueError, "each side"),
        ([1.0, 2.0], {}, ValueError, "not two dimensions"),
        ([["a"]], {}, TypeError, "not numbers"),
        (np.ones((1, 1), np.longdouble), {}, TypeError, "double precision"),
        ([[1.0]], {"shape": (2, 2)}, ValueError, r"not \(2, 2\)"),
        ([[1.5]], {"dtype": "f2"}, TypeError, "not float16"),
        ([[1j]], {"dtype": float}, TypeError, "imaginary"),
        ([[1.0]], {"device": "tpu"}, ValueError, "is not auto, cpu"),
        ([[1.0]], {"device": "cuda:99"}, RuntimeError, "driver|no card"),
        ([[1.0]], {"structure": "skew"}, ValueError, "not one of"),
        (np.ones((2, 2)), {"structure": "symmetric"}, ValueError, "stores one triangle"),
    ],
)
def test_bad_sources_are_refused(source, options, error, words):
    with pytest.raises(error, match=words):
        spargo.csr_array(source, **options)


@given(matrices())
def test_to_scipy_is_a_copy_unless_told(place, matrix):
    ours = place.matrix(matrix)
    back = ours.to_scipy()
    assert isinstance(back, scipy.sparse.csr_array)
    assert_stores(back, matrix)
    back.data[:] = 9
    assert_stores(ours, matrix)


@given(matrices())
def test_to_torch(torch_place, matrix):
    ours = torch_place.matrix(matrix)
    for tensor in ours.to_torch(), ours.tobsr().to_torch():
        assert str(tensor.device) == torch_place.device
        assert_stores(spargo.csr_array(tensor), matrix)
        assert_equal(tensor.values().flatten(), matrix.data)


def test_torch_blocks(torch_place):
    dense = np.arange(24.0).reshape(4, 6)
    tensor = torch_place.array(dense).cpu()
    for blocked in tensor.to_sparse_bsr((2, 3)), tensor.to_sparse_bsc((2, 3)):
        assert_equal(spargo.bsr_array(blocked.to(torch_place.device)).toarray(), dense)


@given(matrices())
def test_to_cupy_and_between_devices(matrix):
    need_gpu()
    library("cupy")
    ours = spargo.csr_array(matrix)
    there = ours.to("cuda")
    assert (there.device, there.to("cuda:0") is there) == ("cuda:0", True)
    for found in there.to("cpu"), there.to_cupy(), ours.to_cupy(), there.tobsr().to_cupy():
        assert_stores(found, matrix)


@given(matrices(), blocks)
def test_pickling(place, matrix, block):
    ours = place.matrix(matrix)
    for original in ours, ours.H, ours.tobsr(block), ours.tobsr(block, order="F"):
        copy = pickle.loads(pickle.dumps(original))
        assert (type(copy), repr(copy)) == (type(original), repr(original))
        assert getattr(copy, "order", None) == getattr(original, "order", None)
        assert_equal(copy.toarray(), original.toarray())


def test_a_pickle_keeps_the_structure_and_names_no_private_module():
    pickled = pickle.dumps(spargo.csr_array([[1, 2], [0, 3]], structure="symmetric"))
    assert pickle.loads(pickled).toarray().tolist() == [[1, 2], [2, 3]]
    assert b"spargo._" not in pickled


def test_repr():
    matrix = spargo.csr_array(np.eye(2, 3))
    assert repr(matrix) == "<csr_array of float64 with shape (2, 3) and 2 stored values, on cpu>"
    assert repr(matrix.tobsr((2, 2)).T) == (
        "<transposed bsr_array of float64 with shape (3, 2) and 4 stored values in 2×2 blocks, "
        "on cpu>"
    )
