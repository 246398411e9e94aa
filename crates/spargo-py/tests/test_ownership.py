"""Whose memory a matrix's values are, and what happens when their owner changes it."""

import copy
import mmap
import pickle
import threading
from multiprocessing.reduction import ForkingPickler

import numpy as np
import pytest
import scipy.sparse

import spargo
from support import OldDlpack, assert_equal, host, library, need_gpu

DENSE = np.array([[1.0, 2, 0], [0, 3, 4], [5, 0, 6]])
KINDS = [spargo.csr_array, spargo.bsr_array]


def row_of(values, **options):
    """The matrix of one row that has these values."""
    count = values.shape[0]
    return spargo.csr_array((values, np.arange(count), [0, count]), **options)


def values_of(sparse):
    return sparse.values() if hasattr(sparse, "crow_indices") else sparse.data


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("layout", ["csr", "bsr", "csc", "coo"])
def test_scipys_matrix_and_ours_do_not_change_each_other(kind, layout):
    source = scipy.sparse.csr_array(DENSE).asformat(layout)
    ours = kind(source)
    ours *= 2
    assert_equal(source.toarray(), DENSE)
    source.data[::2] = 0
    source.eliminate_zeros()
    assert_equal(ours.toarray(), 2 * DENSE)


@pytest.mark.parametrize("own", [False, True], ids=["theirs", "ours"])
@pytest.mark.parametrize("copy", [None, True, False])
def test_a_sparse_source_is_shared_only_on_request(place, own, copy):
    source = place.matrix(DENSE) if own else place.sparse(scipy.sparse.csr_array(DENSE))
    ours = spargo.csr_array(source, copy=copy)
    ours.scale_rows(place.array([2.0, 2, 2]))
    assert host(values_of(source))[0] == (2 if copy is False else 1)
    values_of(source)[0] = 9
    assert ours.toarray()[0, 0] == (9 if copy is False else 2)


def test_what_cannot_be_shared_is_refused(place):
    values, source = place.array([1.0, 2.0]), scipy.sparse.csr_array(DENSE)
    for call in [
        lambda: spargo.csr_array((values, [1, 0], [0, 2]), copy=False),
        lambda: spargo.csr_array((values, ([0, 0], [0, 1])), copy=False),
        lambda: spargo.csr_array(([1.0], [0], [0, 1]), copy=False),
        lambda: row_of(values, dtype="f4", copy=False),
        lambda: row_of(place.array(np.ones(4))[::2], copy=False),
        lambda: spargo.csr_array(place.array(DENSE), copy=False),
        lambda: spargo.csr_array(place.sparse(source.tocsc()), copy=False),
        lambda: spargo.csr_array(place.matrix(DENSE).T, copy=False),
        lambda: spargo.bsr_array(place.sparse(source), blocksize=(3, 3), copy=False),
    ]:
        with pytest.raises(ValueError, match="cannot be shared"):
            call()
    assert spargo.csr_array(scipy.sparse.csr_array((2, 2)), copy=False).nnz == 0


def test_a_conversion_is_the_matrix_itself_or_has_its_own_values(place):
    ours = place.matrix(np.triu(DENSE), structure="triangular")
    blocks = ours.tobsr()
    assert ours.tocsr() is ours
    assert blocks.tobsr() is blocks
    for result in ours.to_general(), ours.T.H.tocsr(), blocks.tocsr(), ours + 0, ours.prune(-1):
        result *= 0
    for matrix in ours, blocks:
        assert_equal(matrix.toarray(), np.triu(DENSE))


def test_copies_and_pickles(place):
    ours, buffers = row_of(place.array([1.0, 2.0])), []
    pickled = pickle.dumps(ours, 5, buffer_callback=buffers.append)
    shallow, deep = copy.copy(ours), copy.deepcopy(ours)
    loaded = pickle.loads(pickled, buffers=buffers)
    ours *= 2
    assert [it.sum() for it in (shallow, deep, loaded)] == [6, 3, 3]


def test_assigning_to_a_views_data_leaves_its_matrix_alone(place):
    ours = place.matrix(DENSE)
    view = ours.T
    view.data *= 2
    view.data = 3 * view.data
    assert_equal(ours.toarray(), 2 * DENSE)
    assert_equal(view.toarray(), 6 * DENSE.T)


def check_never_written(values, x):
    """The values are [1, 2], and x is any vector of two on their device."""
    ours = row_of(values)
    square = spargo.eye_array(2, device=ours.device, dtype=ours.dtype)
    plan = spargo.AddPlan(ours, ours)
    total = plan(ours, ours)
    total.data = values
    for call in [
        lambda: ours.scale_columns(x),
        lambda: ours.__imul__(2),
        lambda: plan(-ours, -ours, out=total),
        lambda: square.matvec(x, out=values),
        lambda: spargo.axpby(1, x, 1, values),
    ]:
        with pytest.raises(ValueError, match="read-only"):
            call()
    assert isinstance(ours.data, spargo.DeviceArray) or not ours.data.flags.writeable
    assert (2 * ours).toarray().tolist() == [[2, 4]]


def test_read_only_values_are_never_written():
    values = np.array([1.0, 2.0])
    values.flags.writeable = False
    check_never_written(values, np.ones(2))
    library("torch")
    row_of(values).to_torch(copy=False).values().zero_()
    assert values.tolist() == [1, 2]


def test_a_legacy_capsule_is_never_written(place):
    check_never_written(OldDlpack(place.array([1.0, 2.0])), place.array([3.0, 4.0]))


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_jaxs_arrays_are_never_written(device, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    if device == "cuda":
        need_gpu()
    jax = library("jax")
    arrays = np.array([1, 2], "f4"), np.array([3, 4], "f4")
    check_never_written(*jax.device_put(arrays, jax.devices(device)[0]))


def test_numpy_cannot_free_shared_values():
    values, mapped = np.ones(8), mmap.mmap(-1, 16)
    shown = [row_of(it).data for it in (values[:2], np.ndarray(2, float, mapped))]
    with pytest.raises(ValueError, match="cannot resize"):
        values.resize(10**6, refcheck=False)
    with pytest.raises(BufferError):
        mapped.close()
    assert [it.tolist() for it in shown] == [[1, 1], [0, 0]]
    del shown
    values.resize(10**6, refcheck=False)
    mapped.close()


# So many that freed memory goes back to the system, and a stale read is a crash.
MANY = 5_000_000

MOVES = {
    "share_memory_": lambda v: v.share_memory_(),
    "resize_": lambda v: v.resize_(2 * MANY).resize_(MANY),
    "set_": lambda v: v.set_(v.clone()),
    "data": lambda v: setattr(v, "data", v.clone()),
    "storage": lambda v: v.untyped_storage().resize_(16 * MANY),
}


@pytest.mark.parametrize("move", MOVES)
def test_a_tensor_is_followed_when_its_memory_moves(torch_place, move):
    values = torch_place.array(np.ones(MANY)).clone()
    ours, x = row_of(values), torch_place.array(np.ones(MANY))
    view, twin, theirs = ours.T, spargo.csr_array(ours, copy=False), ours.to_scipy(copy=False)
    assert ours.data is values
    MOVES[move](values)
    values *= 2
    assert host(ours @ x).tolist() == [2 * MANY]
    assert view.sum() == twin.sum() == copy.deepcopy(ours).sum() == 2 * theirs.sum() == 2 * MANY
    ours *= 2
    assert values[-1] == 4


def test_a_tensor_is_followed_when_a_queues_thread_sends_it():
    torch = library("torch")
    values, x = torch.ones(MANY, dtype=torch.float64), np.ones(MANY)
    ours = row_of(values)
    sender = threading.Thread(target=ForkingPickler.dumps, args=[values])
    sender.start()
    while sender.is_alive() and not torch.storage._share_memory_map:
        pass
    sums = {(ours @ x).item() for _ in range(10)}
    sender.join()
    assert (sums, values.is_shared()) == ({MANY}, True)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda v: v.resize_(1), r"shape \(1,\)"),
        (lambda v: v.resize_(10**6), r"shape \(1000000,\)"),
        (lambda v: v.set_(), r"shape \(0,\)"),
        (lambda v: setattr(v, "data", v.float()), "torch.float32"),
        (lambda v: v.untyped_storage().resize_(0), "resized to 0"),
        (lambda v: v.untyped_storage().resize_(8), "resized to 8"),
    ],
)
def test_a_tensor_that_no_longer_fits_is_refused(torch_place, change, words):
    values, x = torch_place.array([1.0, 2.0]).clone(), torch_place.array([1.0, 1.0])
    ours = row_of(values)
    change(values)
    for call in lambda: ours @ x, lambda: ours + ours, ours.toarray, lambda: pickle.dumps(ours):
        with pytest.raises(RuntimeError, match=words):
            call()
    ours.data = x
    assert host(ours @ x).tolist() == [2]


def test_an_operand_whose_storage_was_freed_is_refused(torch_place):
    x = torch_place.array(np.ones(7)).clone()[1::2]
    x.untyped_storage().resize_(40)
    with pytest.raises(RuntimeError, match="x needs 48 bytes"):
        torch_place.matrix(DENSE) @ x


def test_numpys_view_of_a_tensor_that_moved_is_refused():
    tensor = library("torch").ones(2)
    ours = row_of(tensor.numpy()[:1])
    tensor.share_memory_()
    with pytest.raises(RuntimeError, match="numpy view of a tensor"):
        ours @ np.ones(1, "f4")
