"""Checks of `spargo.mpi` against one process, which `test_mpi.py` launches. By hand:

mpiexec -n 3 python on_ranks.py numpy [CHECK...]
"""

import doctest
import gzip
import os
import re
import sys
import tempfile
import warnings
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import scipy.io
import scipy.sparse
from mpi4py import MPI

import spargo
import spargo.mpi
from on_ranks_solving import (
    a_bad_solve_on_one_rank_raises_on_all,
    multigrid,
    preconditioners,
    solve_chooses,
    solves,
)
from rank_support import (
    COMM,
    DEVICE,
    LAST,
    ON_CARD,
    PLACE,
    RANK,
    RNG,
    SIZE,
    TYPES,
    assert_is,
    cut,
    drawn,
    on_last,
    own,
    refused,
    samples,
    spread,
)
from spargo._interop.libraries import lend
from spargo.mpi._ranks import Ranks
from support import ROOT, SHARED, assert_equal, host, whole_numbers


def products():
    for S, A in samples():
        for ours, theirs in (A, S), (A.T, S.T), (A.H, S.conj().T), (A.T.H, S.conj()):
            for width in (), (3,):
                x = whole_numbers(1, (theirs.shape[1], *width), S.dtype)
                y = whole_numbers(2, (theirs.shape[0], *width), S.dtype)
                assert_equal(ours @ own(x, ours.columns), cut(theirs @ x, ours.rows))
                out = own(y, ours.rows)
                assert ours.matvec(own(x, ours.columns), 2, -3, out) is out
                assert_equal(out, cut(2 * (theirs @ x) - 3 * y, ours.rows))


def products_of_other_types_and_in_place():
    S = drawn((20, 20), np.float64)
    A, x = spread(S), whole_numbers(1, (20,), np.int32 if ON_CARD else np.complex64)
    assert_equal(A @ own(x, A.columns), cut(S @ x, A.rows))
    x = whole_numbers(2, (20, 2), np.float64)
    strided = own(x, A.rows)[:, 1]
    A.matvec(strided, beta=1, out=strided)
    assert_equal(strided, cut((S @ x + x)[:, 1], A.rows))


def messages_hold_only_what_is_needed_and_may_be_staged():
    rows = scipy.sparse.diags_array([1.0, 2.0, 3.0], offsets=[-1, 0, 1], shape=(9 * SIZE,) * 2)
    S, x = rows.tocsr(), np.arange(9.0 * SIZE)
    with mock.patch("spargo.mpi._product._is_staged", return_value=True):
        A = spargo.mpi.csr_array(S[9 * RANK : 9 * RANK + 9], device=DEVICE)
        for ours, theirs in (A, S), (A.T, S.T):
            assert_equal(ours @ own(x, A.rows), cut(theirs @ x, A.rows))
    sent = {rank: len(message) for rank, message in A._last_product._outbox.messages}
    assert sent == {rank: 8 for rank in (RANK - 1, RANK + 1) if 0 <= rank < SIZE}


def long_messages_go_in_pieces():
    """With a limit that cuts through items, and a communicator that refuses more."""

    class Limited(MPI.Intracomm):
        def Isend(self, memory, *arguments):
            lengths.append(len(memory))
            return super().Isend(memory, *arguments)

        Alltoallv = None

    lengths, S = [], scipy.sparse.csr_array(whole_numbers(1, (9 * SIZE,) * 2, np.float64))
    ranks, x = Ranks.of(COMM), whole_numbers(2, (9 * SIZE, 3), np.float64)
    with (
        mock.patch("spargo.mpi._ranks.LONGEST_MESSAGE", 21),
        mock.patch.object(ranks, "comm", Limited(ranks.comm)),
    ):
        A = spargo.mpi.csr_array(S[9 * RANK : 9 * RANK + 9], device=DEVICE)
        for ours, theirs in (A, S), (A.T, S.T):
            assert_equal(ours @ own(x, A.rows), cut(theirs @ x, A.rows))
        assert_is(A.T.tocsr(), S.T)
    assert max(lengths, default=0) == (21 if SIZE > 1 else 0)


def mpi_is_given_only_memory_that_it_can_share():
    made = []

    def shareable(*arguments):
        made.append(spargo._native.Array.shareable(*arguments))
        return made[-1]

    with mock.patch("spargo.mpi._product.Array", wraps=spargo._native.Array, shareable=shareable):
        A = spargo.mpi.csr_array(np.ones((1, SIZE)), cuda_aware=True)
        assert (A @ np.ones(1)).tolist() == [SIZE]
    assert [A._last_product._outbox.items, A._last_product._inbox.items] == made


def whole_vectors():
    def spread_out(items, dtype):
        return PLACE.array(np.array_split(np.array(items, dtype), SIZE)[RANK])

    for dtype in TYPES:
        real, largest = np.finfo(dtype).dtype, float(np.finfo(dtype).max)
        for length in 0, 1, 50:
            x, y = (whole_numbers(seed, (length,), dtype) for seed in (1, 2))
            found = spargo.mpi.vdot(spread_out(x, dtype), spread_out(y, dtype))
            assert (found, found.dtype) == (np.vdot(x, y), dtype)
            found = spargo.mpi.norm(spread_out(x, dtype))
            assert (found, found.dtype) == (pytest.approx(np.linalg.norm(x)), real)
            assert COMM.allgather(found) == [found] * SIZE
        for size in largest / 8, 8 / largest:
            found = spargo.mpi.norm(spread_out([3 * size, 0, 4 * size], dtype))
            assert found == pytest.approx(5 * size, abs=0, rel=1e-6)
        big = 2.0 ** (np.finfo(dtype).maxexp - 1)
        x = spread_out([big, big, big, -big, -big, -big / 2], dtype)
        for factor, expected in (1, big / 2), (8, np.inf):
            assert spargo.mpi.vdot(x, spread_out([factor] * 6, dtype)) == expected
        for items in [np.inf, 1, np.nan], [1, 2, np.nan], [largest] * 3:
            expected = spargo.norm(np.array(items, dtype))
            np.testing.assert_equal(spargo.mpi.norm(spread_out(items, dtype)), expected)
    assert spargo.mpi.norm([3, 4], comm=MPI.COMM_SELF) == 5


def the_inner_product_does_not_wait_for_messages():
    """Each rank starts only when the one before has reached its inner product. Else this hangs."""
    A, x = spargo.mpi.csr_array(np.ones((1, SIZE))), np.ones(1)
    product, y = A._product(x.dtype), np.zeros(1)
    inner = product._inner

    def multiply(*arguments):
        COMM.send("go", RANK + 1 if RANK < LAST else MPI.PROC_NULL)
        inner.multiply(*arguments)

    product._inner = mock.Mock(multiply=multiply)
    COMM.recv(source=RANK - 1 if RANK else MPI.PROC_NULL)
    product(lend(x, "x"), lend(y, "y"))
    assert y.tolist() == [SIZE]


def sums():
    for S, A in samples():
        whole, R = spargo.csr_array(S), drawn(S.shape, S.dtype)
        assert_is(A, whole)
        assert_is(spargo.add(A, spread(R), 2, -3), spargo.add(whole, R, 2, -3))
        assert_is(A - A / 2, whole - whole / 2)
        assert_is(-A.H + 2 * spread(R.T.tocsr()), -whole.H + 2 * R.T)
        assert_is(A.T.tocsr().astype(complex), whole.T.astype(complex))


def pruning():
    for S, A in samples():
        whole = spargo.csr_array(S)
        assert_is(A.T.prune(2), whole.T.prune(2))
        S.data = S.data * RNG.lognormal(size=S.nnz).astype(S.real.dtype)
        S.data[:2] = np.nan
        A, whole = spread(S), spargo.csr_array(S)
        for percent in 0, 37.5, 100:
            assert_is(A.prune(percent=percent), whole.prune(percent=percent))


def sparse_products():
    for S, A in samples():
        whole, x = spargo.csr_array(S), whole_numbers(1, S.shape[:1], S.dtype)
        for width in 0, 7, S.shape[0]:
            R = drawn((S.shape[1], width), S.dtype)
            assert_is(A @ spread(R), whole @ spargo.csr_array(R))
        assert_is(spargo.matmul(A.H, A), whole.H @ whole)
        C = A @ A.T
        assert_equal(C @ own(x, C.columns), cut(S @ (S.T @ x), C.rows))
    with refused(ValueError, "dimension mismatch: the factors are 5×0 and 5×0"):
        A @ A


def entries_stay_on_the_device():
    S = drawn((30, 30), np.float64)
    A, whole = spread(S), spargo.csr_array(S)
    with mock.patch("spargo.mpi._part.entries_of", side_effect=AssertionError):
        found = (A + 2 * A.prune(1)).prune(percent=30)
    assert_is(found, (whole + 2 * whole.prune(1)).prune(percent=30))


def assert_reads(path, **options):
    """It gives the bits that one process reads, in rows of about equally many entries."""
    with warnings.catch_warnings(record=True, action="always") as notes:
        whole = spargo.read(path, **options)
        expected = [str(note.message) for note in notes if RANK == 0]
        notes.clear()
        A = spargo.mpi.read(path, DEVICE, **options)
    assert [str(note.message) for note in notes] == expected
    assert_is(A, whole)
    return A, whole


def files():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(COMM.bcast(name))
        good, bad = sample_files(folder if RANK == 0 else Path(name))
        COMM.Barrier()
        for file in good:
            assert_reads(folder / file)
        assert spargo.mpi.read(folder / good[0], dtype="c8").dtype == np.complex64
        assert_reads(folder / "repeats.mtx", max_dimension=3, max_entries=4)
        assert_reads(folder / "zero.mtx", index_base=0)
        assert_reads(folder / "edges.txt", columns=(1, 0), shape=(12, 12), symmetric=True)
        for option in "max_dimension", "max_entries":
            for file in "repeats.mtx", "edges.txt", "csr.npz":
                with refused(ValueError, f"limit of 2; if the file is sound, raise `{option}`"):
                    spargo.mpi.read(folder / file, **{option: 2})
        for file in bad:
            with pytest.raises(ValueError, match=re.escape(str(folder / file))) as alone:
                spargo.read(folder / file)
            with refused(ValueError, str(alone.value)):
                spargo.mpi.read(folder / file)
        with refused(FileNotFoundError, f"rank {LAST}: {folder / 'absent'}"):
            spargo.mpi.read(folder / ("absent" if RANK == LAST else good[0]))
        if SIZE > 1:
            with refused(ValueError, "index_base is None on rank 0, but 0 on rank"):
                spargo.mpi.read(folder / "csr.npz", index_base=0 if RANK == LAST else None)
            for file, cause in ("dense.npy", "a dense array"), ("bsr.npz", "the bsr format"):
                with refused(ValueError, f"{folder / file}: {cause} cannot be read in parts"):
                    spargo.mpi.read(folder / file)
        COMM.Barrier()


def sample_files(folder):
    """Write files of each kind, and give the names of the sound ones and of the faulty ones."""
    S = drawn((30, 30), np.float64) / 3
    banner = "%%MatrixMarket matrix coordinate {}\n".format
    good = {
        "repeats.mtx": banner("real general") + "2 3 4\n2 3 1e16\n2 3 1\n1 1 0\n2 3 -1e16\n",
        "empty.mtx": banner("real general") + "4 4 0\n",
        "skew.mtx": banner("integer skew-symmetric") + "3 3 2\n2 1 5\n2 3 7\n",
        "edges.txt": "# Only one edge shows the base, and one the size.\n1 2\n0 1\n3 9\n2 1\n",
    }
    bad = {
        "token.mtx": banner("real general") + "2 2 2\n1 1 1\n% A comment.\n2 2 x\n",
        "both.mtx": banner("real symmetric") + "4 4 5\n1 1 1\n3 1 1\n4 2 1\n\n4 4 1\n1 3 1\n",
        "zero.mtx": banner("real general") + "2 2 2\n1 1 1\n0 1 2\n",
        "sizes.txt": "3 3 2\n1 1 5\n3 2 6\n",
    }
    for name, text in {**good, **bad}.items():
        (folder / name).write_text(text)
    with gzip.open(folder / "hermitian.mtx.gz", "wb") as file:
        scipy.io.mmwrite(file, 1j * (S - S.T), symmetry="hermitian")
    for format in "csr", "csc", "coo", "bsr":
        scipy.sparse.save_npz(folder / f"{format}.npz", S[:20].asformat(format))
    np.save(folder / "dense.npy", S.toarray())
    S.indices[-1] = 30
    scipy.sparse.save_npz(folder / "range.npz", S)
    return [*good, "hermitian.mtx.gz", "csr.npz", "csc.npz", "coo.npz"], [*bad, "range.npz"]


def real_matrices():
    names = "bcsstk26 adder_dcop_05 ca-GrQc lp_ship04l mhd1280b plsk1919 email-Enron_conv".split()
    for name in names[:2] if ON_CARD else names:
        A, whole = assert_reads(SHARED / f"matrices/{name}.mtx.gz")
        assert A.to_local().nnz <= A.nnz / SIZE + 1 + np.diff(whole.indptr).max()
        for ours, theirs in (A, whole), (A.H, whole.H):
            x = RNG.normal(size=theirs.shape[1])
            bound = 1e-13 * cut(abs(theirs.to_scipy()) @ abs(x), ours.rows)
            error = host(ours @ own(x, ours.columns)) - cut(theirs @ x, ours.rows)
            assert (abs(error) <= bound).all(), name
        half = whole.prune(percent=50)
        assert_is(A.prune(percent=50), half)
        assert_is(A + A.prune(percent=50), whole + half)

    A, whole = assert_reads(SHARED / "matrices/Dubcova1.mtx.gz")
    b = RNG.normal(size=A.shape[0])
    x, report = spargo.cg(A, own(b, A.rows), rtol=1e-6)
    assert abs(report.iterations - spargo.cg(whole, b, rtol=1e-6)[1].iterations) <= 2
    residual = b - whole @ np.concatenate(COMM.allgather(host(x)))
    assert np.linalg.norm(residual) <= 1e-6 * np.linalg.norm(b)


def wide_indices():
    width = 2**31 + 8
    arrays = np.float32([1, 2, 3]), [RANK, 2**31 - 1, width - 1 - RANK], [0, 3]
    A = spargo.mpi.csr_array(arrays, (1, width))
    assert (A + A).prune(2).to_local().indices.tolist() == arrays[1][1:]
    # With fewer ranks, a share of x is too much to ask for, though it is never touched.
    if SIZE < 3:
        return
    x = np.zeros(len(A.columns), np.float32)
    if RANK == LAST:
        x[-SIZE:] = np.arange(SIZE, 0, -1)
    assert (A @ x).tolist() == [3 * (RANK + 1)]


def bad_input_on_one_rank_raises_on_all():
    rows = np.eye(2 * SIZE)[2 * RANK : 2 * RANK + 2]
    A, x = spargo.mpi.csr_array(rows, device=DEVICE), PLACE.array(np.ones(2))
    make, short = spargo.mpi.csr_array, on_last(x[:1], x)
    faults = [
        (
            ValueError,
            "invalid matrix at row 0",
            lambda: make(([1], [on_last(9, 0)], [0, 1]), (1, 2)),
        ),
        (ValueError, 'device: "disk" is not', lambda: make(rows, device=on_last("disk", "cpu"))),
        (ValueError, "dimension mismatch: x has shape (1,)", lambda: A @ short),
        (ValueError, "dimension mismatch: out", lambda: A.T.matvec(x, out=short)),
        (ValueError, "dimension mismatch: b", lambda: spargo.cg(A, short)),
        (ValueError, "dimension mismatch: x0", lambda: spargo.bicgstab(A, x, short)),
        (ValueError, "dimension mismatch: x", lambda: spargo.mpi.vdot(x, short)),
        (ValueError, "maxiter is -1", lambda: spargo.cg(A, x, maxiter=on_last(-1, 5))),
        (TypeError, "the other term is a numpy.ndarray", lambda: A + on_last(rows, A)),
        (TypeError, "alpha is a str", lambda: spargo.add(A, A, on_last("1", 1))),
        (TypeError, "prune takes either", lambda: A.prune(on_last(None, 1))),
        (ZeroDivisionError, "division by zero", lambda: A / on_last(0, 1)),
    ]
    disagreements = [
        ("the number of columns is 2", lambda: make((1, on_last(3, 2)))),
        ("the type is 'float64'", lambda: make(rows, dtype=on_last("f4", "f8"))),
        ("x.shape[1:] is ()", lambda: A @ on_last(x[:, None], x)),
        ("the matrix is", lambda: on_last(A.T, A) @ x),
        ("the other term is", lambda: A + on_last(A.T, A)),
        ("the scalar is", lambda: on_last(2, 3) * A),
        ("beta is", lambda: A.matvec(x, beta=on_last(2, 3), out=x)),
        ("the cut is '10.0%'", lambda: A.prune(percent=on_last(20, 10))),
        ("rtol is 0.1", lambda: spargo.cg(A, x, rtol=on_last(0.2, 0.1))),
        ("the operation is 'matvec'", lambda: A.prune(0) if RANK == LAST else A @ x),
    ]
    for kind, words, call in faults:
        with refused(kind, f"rank {LAST}: {words}"):
            call()
    for words, call in disagreements if SIZE > 1 else []:
        with pytest.raises(
            ValueError, match=f"^{re.escape(words)}.* on rank 0, but .* rank {LAST}$"
        ):
            call()
    with refused(ValueError, "the percentage is 101"):
        A.prune(percent=101)
    with refused(ValueError, "is not square"):
        spargo.cg(make((1, 7)), [1.0])
    assert_equal(A @ x, np.ones(2))


def ranks_share_cores_and_cards():
    A = spargo.mpi.csr_array((1, 1))
    assert SIZE * spargo.get_num_threads() <= max(len(os.sched_getaffinity(0)), SIZE)
    ranks = A._part.layout.ranks
    with (
        mock.patch("spargo._native.cards", return_value=("hip", 2)),
        mock.patch("spargo._native.open_device", side_effect=str),
    ):
        assert ranks.device("auto") == f"hip:{RANK % 2}"
        with (
            mock.patch("spargo._native.open_device", side_effect=RuntimeError("no hiprtc")),
            pytest.warns(RuntimeWarning, match=f"rank {RANK} is using the CPU.*no hiprtc"),
        ):
            assert ranks.device("auto") == "cpu"

    spargo.set_num_threads(5)
    half = COMM.Split(RANK % 2)
    B = spargo.mpi.csr_array([[1.0]], comm=half)
    assert (B.shape, B.comm, spargo.get_num_threads()) == ((half.size, 1), half, 5)
    assert (B @ np.ones(len(B.columns))).tolist() == [1]
    half.Free()
    spargo.set_num_threads(0)


def documents():
    (examples,) = doctest.DocTestFinder(recurse=False).find(spargo.mpi.csr_array, globs={})
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted > 0) == (0, True)
    os.chdir(ROOT)
    (example,) = re.findall(r"^```python\n(.*?)^```", Path("docs/mpi.md").read_text(), re.M | re.S)
    exec(example, {})


CHECKS = [
    products,
    products_of_other_types_and_in_place,
    messages_hold_only_what_is_needed_and_may_be_staged,
    long_messages_go_in_pieces,
    mpi_is_given_only_memory_that_it_can_share,
    whole_vectors,
    the_inner_product_does_not_wait_for_messages,
    sums,
    pruning,
    sparse_products,
    entries_stay_on_the_device,
    solves,
    preconditioners,
    multigrid,
    solve_chooses,
    a_bad_solve_on_one_rank_raises_on_all,
    bad_input_on_one_rank_raises_on_all,
    *([] if ON_CARD else [files, wide_indices, ranks_share_cores_and_cards, documents]),
    *([real_matrices] if (SHARED / "matrices").is_dir() else []),
]

if __name__ == "__main__":
    for check in [globals()[name] for name in sys.argv[2:]] or CHECKS:
        check()
        COMM.Barrier()
        if RANK == 0:
            print(f"passed: {check.__name__}", flush=True)
    device = spargo.mpi.csr_array((1, 1), device=DEVICE).device
    if RANK == 0:
        print(f"all passed on {SIZE} ranks, on {device}")
