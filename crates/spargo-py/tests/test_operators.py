"""Operators and protocols: each has scipy's meaning, or raises an error that names the way out."""

import ctypes
import io
import operator
import pickle

import numpy as np
import pytest
import scipy.io
import scipy.sparse
import scipy.sparse.linalg

import spargo
from support import assert_equal, host, library

DENSE = np.array([[1.0, 2], [0, 3]])
FORMS = {
    "csr": lambda: spargo.csr_array(DENSE),
    "bsr": lambda: spargo.bsr_array(DENSE, blocksize=(1, 2)),
    "view": lambda: spargo.csr_array(DENSE.T).T,
}


@pytest.fixture(params=FORMS)
def ours(request):
    return FORMS[request.param]()


@pytest.mark.parametrize("name", "eq ne lt le gt ge".split())
def test_comparisons_work_from_either_side(ours, name):
    apply = getattr(operator, name)
    for other in ours.T.copy(), 0, np.float32(1), DENSE.T, [[1, 2], [0, 3]]:
        items = other.toarray() if spargo.issparse(other) else other
        pairs = (apply(ours, other), apply(DENSE, items)), (apply(other, ours), apply(items, DENSE))
        for found, expected in pairs:
            assert np.array_equal(found.toarray() if spargo.issparse(found) else found, expected)


def test_a_matrix_is_unequal_to_what_holds_no_numbers(ours):
    assert ours not in (None, "auto")


@pytest.mark.parametrize(
    "call",
    [
        *(reversed, np.asarray, np.count_nonzero, np.isnan, np.cos, np.diag),
        *(np.linalg.norm, np.add.reduce),
        lambda a: 1 in a,
        lambda a: 1 / a,
        lambda a: 2**a,
        lambda a: np.array([a, a]),
        lambda a: np.array_equal(a, a),
        lambda a: np.dot(a, np.ones(2)),
        lambda a: operator.iadd(np.ones((2, 2)), a),
        lambda a: scipy.io.mmwrite(io.BytesIO(), a),
        lambda a: scipy.sparse.vstack([a, a]),
    ],
)
def test_what_is_absent_names_to_scipy(ours, call):
    with pytest.raises(TypeError, match=r"to_scipy|ambiguous"):
        call(ours)


def test_truth_length_and_hash_are_scipys(ours):
    for matrix in ours, ours.to_scipy():
        for call, error in (bool, ValueError), (len, TypeError), (hash, TypeError):
            with pytest.raises(error):
                call(matrix)
    assert [bool(spargo.csr_array([[value]])) for value in (0, 2)] == [False, True]


def test_numpys_functions_that_scipy_serves(ours):
    theirs, x = ours.to_scipy(), np.ones(2)
    for call in (
        np.size,
        np.shape,
        np.ndim,
        np.sum,
        np.mean,
        np.max,
        np.iscomplexobj,
        np.result_type,
    ):
        assert call(ours) == call(theirs)
    assert_equal(np.sum(ours, axis=0), DENSE.sum(0))
    assert_equal(np.matmul(x, ours), x @ DENSE)
    assert_equal(np.transpose(ours).toarray(), DENSE.T)
    assert_equal(np.multiply(2, np.negative(ours)).toarray(), -2 * DENSE)


def test_scaling_in_place(place):
    ours = alias = place.matrix(DENSE.astype("c8"))
    ours *= np.float64(4)
    ours /= 2
    adjoint = ours.H
    adjoint *= 1j
    assert ours is alias
    assert_equal(alias.toarray(), (-2j * DENSE).astype("c8"))


def test_a_sum_is_never_in_place_as_in_scipy():
    ours = alias = spargo.csr_array(DENSE)
    ours += ours
    assert (alias.sum(), ours.sum()) == (6, 12)


def test_scaling_that_does_not_fit_in_place_changes_nothing():
    real, hermitian = spargo.csr_array(DENSE), spargo.csr_array(DENSE + 0j, structure="hermitian")
    with pytest.raises(TypeError, match="cannot be scaled in place"):
        real *= 1j
    with pytest.raises(ValueError, match="not Hermitian"):
        hermitian *= 1j
    assert (real.sum(), hermitian.sum()) == (6, 8)


def test_code_that_goes_by_the_format_gets_the_whole_matrix_or_an_error():
    for whole in (make() for make in FORMS.values()):
        scipy.sparse.save_npz(file := io.BytesIO(), whole)
        assert_equal(scipy.sparse.load_npz(io.BytesIO(file.getvalue())).toarray(), DENSE)
    for other in [
        spargo.csr_array(DENSE, structure="symmetric"),
        spargo.csr_array(DENSE, structure="hermitian"),
        spargo.bsr_array(DENSE, blocksize=(3, 3)),
        FORMS["bsr"]().T,
        (1j * FORMS["csr"]()).H,
    ]:
        with pytest.raises(AttributeError, match="to_scipy"):
            scipy.sparse.save_npz(io.BytesIO(), other)


def test_networkx_gets_the_whole_graph_or_an_error():
    networkx, half = library("networkx"), spargo.csr_array(DENSE, structure="symmetric")
    with pytest.raises(AttributeError, match="to_general"):
        networkx.from_scipy_sparse_array(half, create_using=networkx.DiGraph)
    graph = networkx.from_scipy_sparse_array(half.to_general(), create_using=networkx.DiGraph)
    assert graph.number_of_edges() == 4


def test_another_structure_is_the_same_matrix(place):
    symmetric = place.matrix(np.array([[2.0, 1], [0, 3]]), structure="symmetric")
    for structure in "general", "symmetric", "hermitian":
        found = spargo.csr_array(symmetric, structure=structure)
        assert (found.structure, found.toarray().tolist()) == (structure, [[2, 1], [1, 3]])
    for source, structure in (symmetric, "triangular"), (1j * symmetric, "hermitian"):
        with pytest.raises(ValueError, match="triangle"):
            spargo.csr_array(source, structure=structure)


SWAP = np.array([[False, True], [True, False]])


def test_booleans_add_as_in_scipy(place):
    ours = spargo.csr_array(place.array(SWAP))
    forms = ours.T, ours.copy(), ours.tobsr((2, 2)), ours + ours, pickle.loads(pickle.dumps(ours))
    for other in *forms, spargo.csr_array(ours), ours.prune(0):
        assert_equal((ours + other).toarray(), 1.0 * SWAP)
    for counting in ours.astype(float, copy=False), 1 * ours, spargo.csr_array(ours, dtype=float):
        assert_equal((ours + counting).toarray(), 2.0 * SWAP)
    for call in lambda: ours - ours, lambda: ours @ place.array(SWAP[0]):
        with pytest.raises(TypeError, match=r"astype\(float\)"):
            call()
    ours.data[:] = 3
    assert_equal((ours + ours).toarray(), 6.0 * SWAP)


def test_a_true_entry_given_twice(place):
    twice = place.array([True, True])
    for source in (twice, ([0, 0], [0, 0])), (twice, [0, 0], [0, 2]):
        assert [spargo.csr_array(source, dtype=it).sum() for it in (None, float)] == [1, 2]
    theirs = scipy.sparse.coo_array(([True, True], ([0, 0], [0, 0])))
    assert [spargo.csr_array(theirs, dtype=it).sum() for it in (None, float)] == [1, 1]


def test_sums_take_a_type_and_an_output(place):
    ours = place.matrix(np.r_[2**24, np.ones(1001)].astype("f4")[:, None])
    assert_equal(ours.sum(0, float), np.array([2.0**24 + 1001]))
    assert_equal(ours.sum(dtype=float), np.float64(2**24 + 1001))
    assert_equal(np.sum(ours), np.float32(2**24 + 1001))
    out = place.array([0.0])
    assert ours.T.sum(1, float, out) is out
    assert host(out).tolist() == [2**24 + 1001]


def test_a_total_takes_no_room_for_the_shape(place):
    ours = spargo.csr_array((place.array([7j]), ([0], [5])), (1, 2**40))
    assert (ours.sum(), ours.H.sum()) == (7j, -7j)


def test_a_total_counts_the_mirrored_triangle_and_no_padding(place):
    blocks = place.matrix(DENSE).tobsr((3, 3))
    blocks.data[:] = 1
    assert (blocks.sum(), place.matrix(DENSE, structure="symmetric").sum()) == (4, 8)


def test_out_gathers_in_its_own_precision(place):
    ours, x = place.matrix(np.array([[1e-3]], "f4")), place.array(np.ones(1, "f4"))
    real, mixed = place.array([1e6]), place.array([1j])
    for _ in range(1000):
        ours.matvec(x, beta=1, out=real)
    assert host(real)[0] == pytest.approx(1_000_001, abs=1e-6)
    assert host(ours.matvec(x, beta=2, out=mixed))[0] == pytest.approx(1e-3 + 2j)


def test_buffers_that_spell_out_the_native_byte_order():
    values = np.ctypeslib.as_array((ctypes.c_double * 2)(1, 2))
    indices = np.ctypeslib.as_array((ctypes.c_int32 * 2)(0, 1))
    assert memoryview(values).format[0] in "<>"
    assert (spargo.csr_array((values, indices, [0, 2])) @ values).tolist() == [5]


def test_a_report_serves_as_scipys_status():
    chain = spargo.csr_array(2 * np.eye(9) - np.eye(9, k=1) - np.eye(9, k=-1))
    for options, status in ({}, 0), ({"maxiter": 2}, 2), ({"maxiter": 0}, 1):
        _, info = spargo.cg(chain, np.ones(9), **options)
        assert (info == status, info != status, status == info) == (True, False, True)
        assert (int(info), bool(info), f"{info:d}") == (status, status != 0, str(status))
        assert (info > 0, info >= 0, info < 0, info <= 0) == (status > 0, True, False, status == 0)
        assert ({status: "found"}[info], f"{info}") == ("found", str(info))
    _, failed = spargo.cg(0 * chain, np.ones(9))
    assert failed < 0
    assert failed != info
    assert failed == pickle.loads(pickle.dumps(failed))


def test_scipys_other_iterations_take_a_matrix():
    linalg, dense = scipy.sparse.linalg, np.diag(np.arange(1.0, 31))
    ours, b = spargo.csr_array(dense), np.ones(30)
    for solve in linalg.minres, linalg.bicgstab, linalg.lgmres, linalg.qmr, linalg.lsqr:
        np.testing.assert_allclose(dense @ solve(ours, b)[0], b, atol=1e-2)
    assert linalg.cg(dense, b, M=spargo.csr_array(np.linalg.inv(dense)), maxiter=2)[1] == 0
    assert linalg.svds(ours, 1)[1] == pytest.approx(30)
    assert linalg.lobpcg(ours, b[:, None], maxiter=200)[0] == pytest.approx(30)
