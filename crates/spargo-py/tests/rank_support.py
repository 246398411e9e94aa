"""What the checks that run on several ranks share. Every rank draws the same matrices."""

import itertools
import re
import sys

import numpy as np
import pytest
import scipy.sparse
from mpi4py import MPI

import spargo
import spargo.mpi
from support import DTYPES, assert_stores, open_place, whole_numbers

COMM = MPI.COMM_WORLD
RANK, SIZE, LAST = COMM.rank, COMM.size, COMM.size - 1
PLACE = open_place(sys.argv[1])
# A card compiles its kernels anew for each type.
ON_CARD = PLACE.device != "cpu"
DEVICE, TYPES = ("cuda", [np.float64]) if ON_CARD else ("cpu", DTYPES)
RNG = np.random.default_rng(1)


def drawn(shape, dtype):
    """A matrix of small whole numbers, stored zeros among them."""
    count = RNG.integers(0, min(shape[0] * shape[1], 150) + 1)
    places = RNG.integers(0, [[shape[0] or 1], [shape[1] or 1]], (2, count))
    values = whole_numbers(RNG.integers(2**32), (count,), dtype)
    return scipy.sparse.coo_array((values, tuple(places)), shape).tocsr()


def spread(S, **options):
    """The matrix, cut at random. One rank in three or so gets no rows."""
    cuts = RNG.integers(-S.shape[0] // 4, 5 * S.shape[0] // 4 + 1, LAST).clip(0, S.shape[0])
    bounds = [0, *sorted(cuts), S.shape[0]]
    return spargo.mpi.csr_array(S[bounds[RANK] : bounds[RANK + 1]], device=DEVICE, **options)


def samples():
    shapes = [(30, 30), (17, 40), (40, 2), (1, 1), (0, 5), (5, 0)]
    for shape, dtype in zip(shapes * (1 if ON_CARD else 2), itertools.cycle([*TYPES, TYPES[0]])):
        S = drawn(shape, dtype)
        yield S, spread(S)


def cut(items, stretch):
    return items[stretch.start : stretch.stop]


def own(items, stretch):
    """A stretch of a vector, as an operand."""
    return PLACE.array(cut(items, stretch))


def assert_is(A, expected):
    """The ranks' rows are, in order, those of a matrix of one process."""
    expected = spargo.csr_array(expected).to_scipy()
    assert (A.shape, A.nnz, A.dtype) == (expected.shape, expected.nnz, expected.dtype)
    assert [row for rows in COMM.allgather(A.rows) for row in rows] == list(range(A.shape[0]))
    assert_stores(A.to_local(), cut(expected, A.rows))


def refused(kind, words):
    return pytest.raises(kind, match=re.escape(words))


def on_last(bad, good):
    return bad if RANK == LAST else good
