"""Reading, writing and generating, and real matrices from end to end."""

import functools
import gzip
import os
import signal
import threading
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from hypothesis import given

import spargo
from support import assert_equal, assert_stores, host, matrices

BANNER = "%%MatrixMarket matrix coordinate real general\n"


@functools.cache
def oracle(path):
    matrix = scipy.io.mmread(path, spmatrix=False).tocsr()
    return matrix.astype(np.promote_types(matrix.dtype, float))


def test_the_shared_matrices(real_place, shared):
    paths = sorted((shared / "matrices").glob("*.mtx.gz"))
    assert paths
    for path in paths:
        theirs, ours = oracle(path), spargo.read(path, real_place.device)
        assert_stores(ours, theirs)
        for a, b in (ours, theirs), (ours.H, theirs.T.conj()), (ours.tobsr((3, 3)), theirs):
            x = np.random.default_rng(0).uniform(-1, 1, b.shape[1])
            error = abs(host(a @ real_place.array(x)) - b @ x)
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


def test_npz_keeps_blocks_and_the_true_shape(place, tmp_path):
    with pytest.warns(UserWarning, match=r"\(2, 3\) is padded to \(2, 4\)"):
        spargo.write(tmp_path / "a.npz", place.matrix(np.ones((2, 3))).tobsr((2, 2)))
    found = scipy.sparse.load_npz(tmp_path / "a.npz")
    assert (found.blocksize, found.toarray().tolist()) == ((2, 2), [[1, 1, 1, 0]] * 2)
    assert_equal(spargo.read(tmp_path / "a.npz").toarray(), np.ones((2, 3)))


def test_the_keyword_that_a_refusal_names_settles_it(tmp_path):
    (path := tmp_path / "edges.csv").write_text("day,user,item,rating\n7,0,1,4.5\n")
    with pytest.raises(ValueError, match=r"columns=\(source, target, weight\)"):
        spargo.read(path)
    stated = spargo.read(path, shape=(1, 3), columns=("user", "item", "rating"), symmetric=False)
    assert stated.toarray().tolist() == [[0, 4.5, 0]]
    for columns in (1, 2), ["user", np.int64(2), None]:
        unweighted = spargo.read(path, columns=columns, symmetric=np.True_)
        assert unweighted.toarray().tolist() == [[0, 1], [1, 0]]


@pytest.fixture
def ctrl_c():
    """Presses Ctrl-C, also under a shell that has the signal ignored."""
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield functools.partial(os.kill, os.getpid(), signal.SIGINT)
    signal.signal(signal.SIGINT, earlier)


def test_ctrl_c_ends_a_read_that_waits(tmp_path, ctrl_c):
    os.mkfifo(path := tmp_path / "pipe")
    stopped, in_time = threading.Event(), []

    def feed():
        with path.open("w"):
            ctrl_c()
            in_time.append(stopped.wait(60))

    (feeder := threading.Thread(target=feed)).start()
    with pytest.raises(KeyboardInterrupt):
        spargo.read(path)
    stopped.set()
    feeder.join()
    assert in_time == [True]


@pytest.mark.parametrize("name", ["a.mtx.gz", "a.npz"])
def test_ctrl_c_in_a_write_leaves_the_earlier_file(tmp_path, name):
    matrix = spargo.generate("stencil7", 3_000_000)
    (path := tmp_path / name).write_text("earlier")

    def interrupt_once_it_writes(*_):
        if any(file.resolve().parent == tmp_path for file in Path("/proc/self/fd").iterdir()):
            raise KeyboardInterrupt
        signal.setitimer(signal.ITIMER_REAL, 0.001)

    earlier = signal.signal(signal.SIGALRM, interrupt_once_it_writes)
    try:
        interrupt_once_it_writes()
        with pytest.raises(KeyboardInterrupt):
            spargo.write(path, matrix)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, earlier)
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], b"earlier")


def test_a_guess_comes_as_a_warning(tmp_path):
    (tmp_path / "edges.txt").write_text("1 2\n2 3\n")
    with pytest.warns(UserWarning, match="edges.txt"):
        assert spargo.read(tmp_path / "edges.txt").shape == (3, 3)


@pytest.mark.filterwarnings("ignore:.*nodes count")
def test_the_index_base_can_be_set(tmp_path):
    (path := tmp_path / "zero.mtx").write_text(f"{BANNER}1 2 1\n0 1 3\n")
    with pytest.raises(ValueError, match="`index_base` 0"):
        spargo.read(path)
    assert spargo.read(path, index_base=0).toarray().tolist() == [[0, 3]]
    (path := tmp_path / "edges.txt").write_text("1 2\n")
    assert [spargo.read(path, index_base=base).shape for base in (0, 1)] == [(3, 3), (2, 2)]


@pytest.mark.parametrize(
    ("option", "low", "padding"),
    [
        ("max_dimension", 2, (0, 0)),
        ("max_entries", 1, (0, 0)),
        ("max_line", None, (2**21, 1)),
        ("max_expansion", None, (2**19, 80)),
    ],
)
def test_the_limit_that_an_error_names_can_be_raised(tmp_path, option, low, padding):
    comments = ("%" * padding[0] + "\n") * padding[1]
    path = tmp_path / "a.mtx.gz"
    path.write_bytes(gzip.compress(f"{BANNER}{comments}3 3 2\n1 1 1\n3 3 1\n".encode()))
    with pytest.raises(ValueError, match=f"raise `{option}`"):
        spargo.read(path, **{option: low})
    assert spargo.read(path, **{option: 10**30}).nnz == 2


def test_bad_options_of_reading_are_named():
    with pytest.raises(ValueError, match="index_base is 2, not 0 or 1"):
        spargo.read("a.mtx", index_base=2)
    with pytest.raises(ValueError, match="max_line is -1"):
        spargo.read("a.mtx", max_line=-1)
    with pytest.raises(TypeError, match="max_entries is a float"):
        spargo.read("a.mtx", max_entries=1e9)
    for option, value in ("columns", "ab"), ("columns", (-1, 0)), ("shape", 4), ("symmetric", "no"):
        with pytest.raises((TypeError, ValueError), match=f"^{option}"):
            spargo.read("a.mtx", **{option: value})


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


def test_saved_booleans_stay_booleans(tmp_path):
    links = scipy.sparse.coo_array(([True] * 3, ([0, 0, 1], [1, 1, 0])))
    scipy.sparse.save_npz(path := tmp_path / "links.npz", links)
    flags, counts = spargo.read(path), spargo.read(path, dtype="c8")
    assert ((flags + flags.T).data.tolist(), (counts + counts.T).data.tolist()) == ([1, 1], [2, 2])
