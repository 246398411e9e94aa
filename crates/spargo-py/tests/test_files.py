"""Reading, writing and generating, and real matrices from end to end."""

import functools

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given

import spargo
from support import assert_equal, assert_stores, host, matrices


@functools.cache
def oracle(path):
    matrix = scipy.io.mmread(path, spmatrix=False).tocsr()
    return matrix.astype(np.promote_types(matrix.dtype, float))


def test_the_shared_matrices(place, shared):
    paths = sorted((shared / "matrices").glob("*.mtx.gz"))
    assert paths
    for path in paths:
        theirs, ours = oracle(path), spargo.read(path, place.device)
        assert_stores(ours, theirs)
        for a, b in (ours, theirs), (ours.H, theirs.T.conj()), (ours.tobsr((3, 3)), theirs):
            x = np.random.default_rng(0).uniform(-1, 1, b.shape[1])
            error = abs(host(a @ place.array(x)) - b @ x)
            assert (error <= 1e-13 * (abs(b) @ abs(x))).all(), path.name
        assert ((ours + 2 * ours).to_scipy() != theirs + 2 * theirs).nnz == 0, path.name
        cut = 1.0001 * np.median(abs(theirs.data))
        assert_equal(ours.prune(cut).data, theirs.data[abs(theirs.data) > cut])


@given(matrices())
def test_files_read_back(tmp_path, matrix):
    for name in "a.mtx", "a.mtx.gz", "a.npz":
        spargo.write(tmp_path / name, matrix)
        assert_stores(spargo.read(str(tmp_path / name), dtype=matrix.dtype), matrix)
    assert_stores(scipy.sparse.load_npz(tmp_path / "a.npz"), matrix)


def test_views_and_blocks_are_written_as_what_they_stand_for(place, tmp_path):
    dense = np.array([[1, 2j, 0], [0, 3, 4]])
    spargo.write(tmp_path / "a.mtx", place.matrix(dense).tobsr((2, 2)).H)
    assert_equal(spargo.read(tmp_path / "a.mtx").toarray(), dense.T.conj())


def test_npz_keeps_blocks_and_warns_of_padding(place, tmp_path):
    with pytest.warns(UserWarning, match=r"\(2, 3\) is padded to \(2, 4\)"):
        spargo.write(tmp_path / "a.npz", place.matrix(np.ones((2, 3))).tobsr((2, 2)))
    found = scipy.sparse.load_npz(tmp_path / "a.npz")
    assert (found.blocksize, found.toarray().tolist()) == ((2, 2), [[1, 1, 1, 0]] * 2)


def test_a_guess_comes_as_a_warning(tmp_path):
    (tmp_path / "edges.txt").write_text("1 2\n2 3\n")
    with pytest.warns(UserWarning, match="edges.txt"):
        assert spargo.read(tmp_path / "edges.txt").shape == (3, 3)


def test_file_errors_are_pythons(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"absent\.mtx"):
        spargo.read(tmp_path / "absent.mtx")
    with pytest.raises(ValueError, match="extension"):
        spargo.write(tmp_path / "a.pdf", np.eye(2))


def test_generate():
    matrix = spargo.generate("stencil7", 6400, dtype="f4")
    assert (matrix.shape, matrix.nnz, matrix.dtype) == ((1000, 1000), 6400, np.float32)
    with pytest.raises(ValueError, match="choose from"):
        spargo.generate("plaid")
