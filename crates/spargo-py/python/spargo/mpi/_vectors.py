"""Sums over whole vectors, of which each rank holds a stretch."""

import math
from typing import Any

import numpy as np
from mpi4py import MPI

from .._interop import dense
from .._interop.device_array import DeviceArray
from .._interop.libraries import lend
from .._interop.numbers import Dtype
from .._ops import vectors
from ._ranks import Ranks


def vdot(x: Any, y: Any, *, comm: MPI.Intracomm | None = None) -> Any:
    """The inner product of two vectors, from each rank's stretch of them. It conjugates x.

    Every rank of `comm`, by default ``MPI.COMM_WORLD``, gets the same numpy scalar. It overflows
    only if the whole sum does.
    """
    ranks = Ranks.of(comm)
    with ranks.together("vdot") as facts:
        own = _on_host(vectors.vdot(x, y))
        facts["the type"] = own.dtype.name
    with np.errstate(all="ignore"):
        total = _gathered(ranks, own).sum(dtype=np.result_type(own, np.float64)).astype(own.dtype)
        if np.isfinite(total):
            return total
        # Parts may overflow and still cancel. Scaled by this power of two, no sum of products does.
        scale = 2.0 ** -(np.finfo(own.dtype).maxexp // 2 + 32)
        with ranks.together("vdot"):
            own = _on_host(vectors.vdot(*(_scaled(it, own.dtype, scale) for it in (x, y))))
        rescued = _gathered(ranks, own).sum(keepdims=True)
        if not np.isfinite(rescued).all():
            return total
        parts = rescued.view(rescued.real.dtype)
        return (parts / scale / scale).view(own.dtype)[0]


def norm(x: Any, *, comm: MPI.Intracomm | None = None) -> Any:
    """The Euclidean norm of a vector, from each rank's stretch of it. Its squares never overflow.

    Every rank of `comm`, by default ``MPI.COMM_WORLD``, gets the same numpy scalar.
    """
    ranks = Ranks.of(comm)
    with ranks.together("norm") as facts:
        own = _on_host(vectors.norm(x))
        facts["the type"] = own.dtype.name
    with np.errstate(over="ignore"):
        return own.dtype.type(math.hypot(*_gathered(ranks, own)))


def _on_host(result: Any) -> dense.Host:
    """A scalar of any library, as an array of one item."""
    if isinstance(result, np.generic):
        return np.array([result])
    return dense.to_numpy(lend(result, "the result").reshaped((1,)))


def _gathered(ranks: Ranks, own: dense.Host) -> dense.Host:
    """Each rank's item. All add them in one order, and so get the same bits."""
    items = np.empty(ranks.size, own.dtype)
    ranks.comm.Allgather(own, items)
    return items


def _scaled(vector: Any, dtype: Dtype, factor: float) -> Any:
    items = dense.copied(lend(vector, "the vector"), dtype, factor)
    return dense.to_numpy(items) if items.device == "cpu" else DeviceArray(items)
