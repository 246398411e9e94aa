"""Algebraic multigrid."""

import itertools
import operator
from typing import Any

import numpy as np

from .. import _native
from .._distributed import Distributed
from .._interop import dense
from .._interop.libraries import lend
from .._matrix import as_sparray, sparray
from .._native import Array
from .preconditioners import Preconditioner


class Multigrid(Preconditioner):
    """The preconditioner that `amg` makes. Printing it shows its levels."""

    @property
    def levels(self) -> list[tuple[int, int]]:
        """The rows and the entries of each level's matrix, from A's down."""
        return self._native.levels()[0]

    @property
    def complexity(self) -> float:
        """The entries of all levels for each of A's, which the work of a cycle follows."""
        entries = [nnz for _, nnz in self.levels]
        return max(sum(entries), 1) / max(entries[0], 1)

    def __str__(self) -> str:
        return self._native.levels()[1]


def amg(A: Any, near_null: Any = None, block: int | None = None) -> Multigrid:
    """Algebraic multigrid, for matrices like those of diffusion, elasticity and graph Laplacians.

    A has `block` adjacent rows for each node: by default 1, or those of its own blocks. The columns
    of `near_null` are the vectors that A takes to nearly zero, boundaries aside. By default they
    are constant, one for each row of a node. For elasticity give `rigid_body_modes`.

    >>> import spargo
    >>> import numpy as np
    >>> A = spargo.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(10_000, 10_000))
    >>> x, report = spargo.cg(A, np.ones(10_000), M=spargo.amg(A))
    >>> report.converged, report.iterations < 30
    (True, True)
    """
    if isinstance(A, Distributed):
        made: Multigrid = A._multigrid(near_null, block)
        return made
    vectors = checked_vectors(a := as_sparray(A), near_null, block)
    return Multigrid("amg", a, _native.Preconditioner.multigrid(a._matrix(), block, vectors))


def checked_vectors(a: sparray, near_null: Any, block: int | None) -> Array | None:
    """The near-null vectors, as the native half takes them for this matrix."""
    if block is not None and operator.index(block) < 1:
        raise ValueError(f"block is {block}, not 1 or more")
    if near_null is None:
        return None
    given = lend(near_null, "near_null")
    if len(given.shape) not in (1, 2):
        raise ValueError(f"near_null has shape {given.shape}, not (rows,) or (rows, vectors)")
    return dense.moved(dense.packed(given, a.dtype), a.device).reshaped((*given.shape, 1)[:2])


def rigid_body_modes(coordinates: Any) -> Any:
    """The translations and rotations of nodes at these places, as `amg` takes them.

    `coordinates` has a row for each node, of 2 or 3 numbers. The result is a numpy array with a
    row for each of those numbers in turn, and a column for each of the 3 or 6 motions. The
    rotations are about the origin, so each MPI rank can give its own nodes.

    >>> import spargo
    >>> spargo.rigid_body_modes([[0.0, 0.0], [2.0, 0.0]]) + 0
    array([[1., 0., 0.],
           [0., 1., 0.],
           [1., 0., 0.],
           [0., 1., 2.]])
    """
    places = dense.to_numpy(lend(coordinates, "coordinates")).astype(float)
    if places.ndim != 2 or places.shape[1] not in (2, 3):
        raise ValueError(f"coordinates has shape {places.shape}, not (nodes, 2) or (nodes, 3)")
    nodes, axes = places.shape
    planes = list(itertools.combinations(range(axes), 2))
    modes = np.zeros((nodes, axes, axes + len(planes)))
    modes[:, :, :axes] = np.eye(axes)
    for mode, (first, second) in enumerate(planes, axes):
        modes[:, first, mode], modes[:, second, mode] = -places[:, second], places[:, first]
    return modes.reshape(nodes * axes, axes + len(planes))
