"""The jobs of `examples/`, written well in scipy, with the same arguments and results."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse
import scipy.sparse.linalg


def pagerank(sources: Any, targets: Any, pages: int, damping: float = 0.85) -> Any:
    """Each edge is weighted before assembly, which spares a pass over the matrix."""
    shares = damping / np.maximum(np.bincount(sources, minlength=pages), 1)
    links = scipy.sparse.csr_array((shares[sources], (targets, sources)), (pages, pages))
    rank = np.full(pages, 1 / pages)
    while True:
        rank, change = links @ rank, rank
        rank += (1 - rank.sum()) / pages
        change -= rank
        if np.linalg.norm(change) < 1e-9:
            return rank


def cool(conduction: Any, u: Any, steps: Iterable[float]) -> Any:
    """The system is rewritten in place, since K stores its whole diagonal."""
    K = scipy.sparse.csr_array(conduction)
    system, diagonal = K.copy(), K.diagonal()
    rows = np.repeat(np.arange(K.shape[0], dtype=K.indices.dtype), np.diff(K.indptr))
    on_diagonal = np.flatnonzero(K.indices == rows)
    for dt in steps:
        np.multiply(K.data, dt, out=system.data)
        system.data[on_diagonal] += 1
        divide = partial(np.multiply, 1 / (1 + dt * diagonal))
        jacobi = scipy.sparse.linalg.LinearOperator(K.shape, divide, dtype=K.dtype)
        u, status = scipy.sparse.linalg.cg(system, u, x0=u, rtol=1e-8, M=jacobi)
        if status:
            raise ArithmeticError(f"the step of {dt} failed")
    return u


def apply_pruned(
    weights: Any, batches: Iterable[Any], percent: float = 90, form: str = "csr"
) -> Iterator[Any]:
    """The blocks are chosen in the dense matrix. `form` is the format that multiplies."""
    blocks = weights.reshape(len(weights) // 4, 4, -1, 4)
    squares = np.einsum("aibj,aibj->ab", blocks, blocks)
    dropped = int(squares.size * percent / 100)
    rows, columns = np.nonzero(squares >= np.partition(squares, dropped, axis=None)[dropped])
    offsets = np.searchsorted(rows, np.arange(len(blocks) + 1))
    arrays = blocks[rows, :, columns], columns.astype(np.int32), offsets.astype(np.int32)
    layer = scipy.sparse.bsr_array(arrays, weights.shape).asformat(form)
    return (layer @ batch for batch in batches)
