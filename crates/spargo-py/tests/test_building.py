"""Matrices from diagonals, blocks and chance, and their formats, beside scipy."""

import io
import pickle

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import spargo
from support import assert_alike, assert_equal, dtypes, host, library, seeds, twins, whole_numbers

sides = st.integers(0, 6)
formats = st.sampled_from([None, "csr", "csc", "coo"])


def assert_same_arrays(found, expected):
    """The format and the arrays of scipy's matrix, once that is sorted."""
    assert (found.format, found.shape) == (expected.format, expected.shape)
    found.sum_duplicates()
    expected = expected.tocsr().asformat(expected.format)
    expected.sum_duplicates()
    for name in "data", *(("row", "col") if found.format == "coo" else ("indices", "indptr")):
        assert host(getattr(found, name)).tolist() == getattr(expected, name).tolist()


@given(data=st.data(), shape=st.tuples(sides, sides), seed=seeds, dtype=dtypes, format=formats)
def test_diagonals_are_scipys(place, data, shape, seed, dtype, format):
    offsets = data.draw(st.lists(st.integers(-shape[0], shape[1]), min_size=1, unique=True))
    rows = whole_numbers(seed, (len(offsets), 7), dtype)
    lengths = [len(np.empty(shape).diagonal(k)) for k in offsets]
    for lines in (
        rows,
        rows[:, 0],
        [row[:length] for row, length in zip(rows, lengths, strict=True)],
    ):
        ours = [place.array(line) for line in lines]
        expected = scipy.sparse.diags_array(list(lines), offsets=offsets, shape=shape).tocsr()
        found = spargo.diags_array(ours, offsets=offsets, shape=shape, format=format)
        assert_same_arrays(found, expected.asformat(format))
        assert (found.device, found.dtype) == (place.device, dtype)
    assert_alike(
        spargo.diags(place.array(rows[0]), offsets[0]), scipy.sparse.diags(rows[0], offsets[0])
    )
    for data in rows, rows[:, :3]:
        found = spargo.spdiags(place.array(data), offsets, *shape)
        assert_alike(found, scipy.sparse.spdiags(data, offsets, *shape))
        found = spargo.dia_array((place.array(data), offsets), shape)
        assert_alike(found, scipy.sparse.dia_array((data, offsets), shape))
    found = spargo.eye(*shape, offsets[0], dtype, device=place.device)
    assert_alike(found, scipy.sparse.csr_matrix(np.eye(*shape, offsets[0], dtype)))


@given(data=st.data(), format=formats, k=st.integers(-5, 5))
def test_blocks_are_scipys(place, data, format, k):
    pairs = [data.draw(twins(place, shape)) for shape in ((3, 3), (3, 4), (2, 3), (2, 2))]
    calls = [
        lambda sp, a, b, c, d: sp.hstack([a, b, a], format=format),
        lambda sp, a, b, c, d: sp.vstack([c, a], format=format),
        lambda sp, a, b, c, d: sp.block_array([[a, b], [c, None]], format=format),
        lambda sp, a, b, c, d: sp.bmat([[None, b], [c, None]], format=format, dtype=complex),
        lambda sp, a, b, c, d: sp.block_diag([b, c, d], format=format),
        lambda sp, a, b, c, d: sp.kron(b, c, format=format or "coo"),
        lambda sp, a, b, c, d: sp.kronsum(a, d, format=format or "csr"),
        lambda sp, a, b, c, d: sp.tril(b, k, format=format),
        lambda sp, a, b, c, d: sp.triu(c, k, format=format),
        lambda sp, a, b, c, d: b.reshape(-1, 2),
        lambda sp, a, b, c, d: c.reshape((3, 2), order="F"),
    ]
    for call in calls:
        found, expected = (
            call(sp, *its)
            for sp, its in zip((spargo, scipy.sparse), zip(*pairs, strict=True), strict=True)
        )
        # scipy's Kronecker product with an empty matrix forgets its type.
        has_entries = all(theirs.nnz for _, theirs in pairs)
        assert_alike(found, expected if has_entries else expected.astype(found.dtype))
        assert (found.format, found.device) == (expected.format, place.device)


@given(data=st.data(), format=st.sampled_from(["csr", "csc", "coo"]), shape=st.tuples(sides, sides))
def test_each_format_has_scipys_arrays(place, data, format, shape):
    ours, theirs = data.draw(twins(place))
    assert_same_arrays(ours.T, theirs.T)
    ours, theirs = ours.asformat(format), theirs.asformat(format)
    scipy.sparse.save_npz(file := io.BytesIO(), theirs)
    spargo.save_npz(own := io.BytesIO(), ours)
    for found in (
        ours.T.T,
        pickle.loads(pickle.dumps(ours)),
        type(ours)(ours.to_scipy()),
        spargo.load_npz(io.BytesIO(file.getvalue()), place.device),
        scipy.sparse.load_npz(io.BytesIO(own.getvalue())),
    ):
        assert_same_arrays(found, theirs)
        assert isinstance(found, spargo.spmatrix | scipy.sparse.spmatrix) == spargo.isspmatrix(ours)
    assert type(ours.to_scipy()) is type(theirs)
    assert [host(it).tolist() for it in spargo.find(ours)] == [
        it.tolist() for it in scipy.sparse.find(theirs)
    ]
    assert_same_arrays(ours + ours, (2 * theirs).asformat("csc" if format == "csc" else "csr"))
    ours.resize(shape)
    theirs.resize(shape)
    assert_same_arrays(ours, theirs)


def test_csc_shares_its_data_and_is_its_transposes_csr(place):
    values = place.array([1.0, 2, 3])
    ours = spargo.csc_array((values, [0, 2, 1], [0, 2, 3]))
    values[1] = 7
    assert (ours.toarray().tolist(), type(ours.T)) == ([[1, 0], [0, 3], [7, 0]], spargo.csr_array)
    assert ours.T.T.format == "csc"
    for view in (1j * ours.T).H, ours.tobsr((1, 2)).T:
        with pytest.raises(AttributeError, match="is a view"):
            view.indices  # noqa: B018


def test_the_older_classes_multiply_as_matrices(place):
    dense, x = np.array([[1.0, 2], [0, 3]]), place.array([1.0, 10])
    ours = spargo.csr_matrix(place.matrix(dense))
    for other in ours, ours.T.T, ours.tocoo(), ours.tobsr((1, 2)).T.T, ours[:, :], ours + 0 * ours:
        assert_equal(other * x, dense @ [1, 10])
    assert_equal(ours.getH() * x, dense.T @ [1, 10])
    assert_equal((ours**1 - ours**0).toarray(), dense - np.eye(2))
    assert (ours.getrow(0).shape, ours.getcol(1).shape, host(ours.sum(1)).shape) == (
        (1, 2),
        (2, 1),
        (2, 1),
    )


@given(seed=st.integers(0, 2**32 - 1), density=st.floats(0, 1), dtype=dtypes)
def test_a_random_matrix_repeats_and_has_its_share(place, seed, density, dtype):
    options = {"density": density, "dtype": dtype, "device": place.device}
    first, second = (spargo.random_array((9, 7), rng=seed, **options) for _ in range(2))
    assert (first.nnz, first.dtype, first.format) == (round(63 * density), dtype, "coo")
    assert (first != second).nnz == 0
    assert 0 <= first.real.min() <= first.real.max() <= 1
    found = spargo.random(
        9, 7, density, "csr", random_state=seed, data_rvs=np.ones, device=place.device
    )
    assert (type(found), found.sum()) == (spargo.csr_matrix, first.nnz)


@given(seed=seeds, kind=st.sampled_from(["lil_array", "dok_array", "lil_matrix", "dok_matrix"]))
def test_a_matrix_is_built_one_entry_at_a_time(place, seed, kind):
    ours, theirs = (
        getattr(spargo, kind)((4, 5), device=place.device),
        getattr(scipy.sparse, kind)((4, 5)),
    )
    for step, (i, j, value) in enumerate(np.random.default_rng(seed).integers(-4, 4, (40, 3))):
        for matrix in ours, theirs:
            matrix[i, j] += value
            if step % 15 == 14:
                matrix[i, :2] = [0, 9]
    stored = ours.tocsr()
    assert_alike(ours.T, theirs.T)
    assert_alike(pickle.loads(pickle.dumps(ours)), theirs)
    with pytest.raises(IndexError, match="row 4"):
        ours[4, 0] = 1
    with pytest.raises(TypeError):
        ours[0, 0] = 1j
    ours[0, 0] = 99
    assert_same_arrays(stored, theirs.tocsr())
    assert ours.max() == 99


def test_dense_blocks_and_whole_numbers_are_taken():
    found = spargo.block_diag([spargo.eye_array(1, dtype=int), [[1, 2]], 3])
    assert found.toarray().tolist() == [[1, 0, 0, 0], [0, 1, 2, 0], [0, 0, 0, 3]]
    assert spargo.diags([1, -2, 1], [-1, 0, 1], (3, 3)).sum() == -2
    assert spargo.csr_array([[0.5, -1.5]], dtype=int).toarray().tolist() == [[0, -1]]


def test_pytorchs_types_are_taken():
    torch = library("torch")
    ours = spargo.eye_array(2, dtype=torch.float32)
    assert (ours.dtype, ours.astype(torch.complex128).dtype) == (np.float32, np.complex128)


def test_a_result_that_outgrows_narrow_indices_gets_wide_ones(place):
    wide = spargo.csr_array((place.array([2.0]), ([0], [2**30 - 1])), (1, 2**30))
    assert host(spargo.hstack([wide] * 3).indices)[-1] == 3 * 2**30 - 1
    assert host(spargo.kron(wide, wide).col).tolist() == [2**60 - 1]


@pytest.mark.parametrize(
    ("call", "saying"),
    [
        (lambda a: spargo.hstack([a, a.T]), r"block \(0, 1\) is 3×2"),
        (lambda a: spargo.vstack([]), "no blocks"),
        (lambda a: spargo.kronsum(a, a), "square"),
        (lambda a: spargo.diags([[1, 2]], [0], (3, 3)), "has 3 items, not 2"),
        (lambda a: spargo.diags([1, 2], [0, 0], (3, 3)), "different offsets"),
        (lambda a: spargo.random(2, 2, 1.5), "density"),
        (lambda a: a.reshape(4, -1), "do not make"),
        (lambda a: a.asformat("ell"), "unknown"),
    ],
)
def test_what_does_not_fit_is_named(place, call, saying):
    with pytest.raises(ValueError, match=saying):
        call(place.matrix(np.ones((2, 3))))
