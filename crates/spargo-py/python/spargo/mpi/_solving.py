"""Solves and preconditioners, whose arguments all ranks check together."""

from collections.abc import Callable
from typing import Any

from .. import _native
from .._distributed import Distributed
from .._interop import dense
from .._interop.numbers import Dtype
from .._matrix import sparray
from .._ops import multiply
from .._ops.convert import cast
from .._solving import multigrid, system
from .._solving.inverses import BY_NAME, holding, inverse_of, is_named
from .._solving.preconditioners import Preconditioner
from .._solving.report import SolveReport
from ._network import Network
from ._part import Part
from ._product import Product


def solve(
    a: Distributed,
    part: Part,
    product_in: Callable[[Dtype], Product],
    b: Any,
    x0: Any,
    options: tuple[Any, ...],
    watcher: system.Watcher,
) -> tuple[Any, SolveReport]:
    """`part` is A's, which is stored by rows, and `product_in` gives its product in a type."""
    ranks, inner, rows = part.layout.ranks, part.inner, len(part.layout.rows)
    method, rtol, atol, maxiter, m, *rest = options
    is_made_here = isinstance(m, str) and m in BY_NAME
    with ranks.together("solve", part.name) as facts:
        dtype = holding(m, system.system_dtype(a, b, x0))
        for name, given in {"b": b, "x0": b if x0 is None else x0}.items():
            system.lend_vector(given, name, rows, inner.device)
        rtol = system.default_rtol(dtype) if method == "auto" and rtol is None else rtol
        is_jacobi = is_named(m, "jacobi")
        settings = system.Settings(method, rtol, atol, maxiter, m if is_jacobi else None, *rest)
        inverse = None if is_made_here else inverse_of(m, a, b, rows, inner.device)
        facts.update(vars(settings), preconditioner=_identity(m), callback=watcher is not None)
        facts["the solve's type"] = dtype.name
        matrix = (
            _own_rows(part, dtype)
            if method == "auto"
            else _callbacks(part, product_in(dtype), dtype)
        )
    inverse = BY_NAME[m](a) if is_made_here else inverse
    return system.solve(matrix, settings, b, x0, rows, dtype, inner.device, inverse, watcher)


def _identity(m: Any) -> str | None:
    """What must be the same of a preconditioner on all ranks."""
    if m is None or isinstance(m, str):
        return m
    return m._identity if isinstance(m, Multigrid) else "an object of the rank's own"


def _callbacks(part: Part, product: Product, dtype: Dtype) -> system.Callbacks:
    diagonal = part.inner._storage.matrix().diagonal()
    return system.Callbacks(
        product,
        dense.copied(diagonal, dtype, conjugate=part.inner._conjugated),
        lambda sums: part.layout.ranks.sum(dense.to_numpy(sums)),
        product.entries,
    )


def _own_rows(part: Part, dtype: Dtype) -> system.OwnRows:
    layout, matrix = part.layout, cast(part.joined()._matrix(), dtype)
    network = Network(layout.ranks)
    return system.OwnRows(matrix, network, layout.row_bounds, part.halo.ghosts.tolist())


def _check_square(part: Part) -> None:
    if part.layout.shape[0] != part.layout.shape[1]:
        raise ValueError("a {}×{} matrix is not square".format(*part.layout.shape))


class _OnRanks(Preconditioner):
    """Its `shape` is that of this rank's own block, as it takes this rank's stretch of a vector."""

    def __init__(self, name: str, part: Part, native: _native.Preconditioner) -> None:
        super().__init__(name, part.inner, native)
        self._layout, self._identity = part.layout, f"{name} no. {next(part.layout.ranks.serials)}"

    def _part_of(self, A: Any) -> Part:
        """That of a matrix for `update`, stored by rows."""
        with self._layout.ranks.together("update", self._identity) as facts:
            part = getattr(A, "_part", None)
            if not isinstance(part, Part):
                raise TypeError(f"A is a {type(A).__name__}, not a spargo.mpi.csr_array")
            if part.layout.ranks is not self._layout.ranks:
                raise ValueError("A is on another communicator than the first matrix")
            if part.layout != self._layout:
                raise ValueError("A's rows are not spread as the first matrix's were")
            facts["A"] = part.name
        return part.stored()


class OwnBlock(_OnRanks):
    """A preconditioner of each rank's own rows and columns. Applying it sends no message."""

    @staticmethod
    def of(part: Part, make: Callable[[sparray], Preconditioner]) -> "OwnBlock":
        with part.layout.ranks.together("a preconditioner", part.name):
            _check_square(part)
            own = make(part.inner)
        return OwnBlock(own._name, part, own._native)

    def update(self, A: Any) -> None:
        part = self._part_of(A)
        with self._layout.ranks.together("update"):
            super().update(part.inner)


class Multigrid(_OnRanks, multigrid.Multigrid):
    """Multigrid over all ranks. Its methods are collective."""

    def __init__(self, part: Part, near_null: Any, block: int | None) -> None:
        rows, size = len(part.layout.rows), 1 if block is None else block
        with part.layout.ranks.together("amg", part.name) as facts:
            _check_square(part)
            vectors = multigrid.checked_vectors(part.inner, near_null, block)
            if rows % size:
                raise ValueError(f"its {rows} rows do not make nodes of {block}")
            if vectors is not None and vectors.shape[0] != rows:
                raise ValueError(f"near_null has {vectors.shape[0]} rows, not this rank's {rows}")
            facts.update({"block": size, "near_null's width": vectors and vectors.shape[1]})
            own_rows = _own_rows(part, part.inner.dtype)
        super().__init__("amg", part, _native.Preconditioner.multigrid(own_rows, block, vectors))
        self._ghosts = own_rows.ghosts

    def update(self, A: Any) -> None:
        part = self._part_of(A)
        with self._layout.ranks.together("update"):
            own_rows = _own_rows(part, self.dtype)
            if own_rows.ghosts != self._ghosts:
                raise ValueError("this matrix has another pattern than the one that was analysed")
            matrix = self._native.adopt(own_rows.matrix)
        self._native.update(matrix)

    def matvec(self, x: Any) -> Any:
        with self._layout.ranks.together("matvec", self._identity) as facts:
            source, _, _, dtype = multiply.operands(
                self.shape, self.dtype, self.device, 1, x, 0, None
            )
            facts.update({"the type": dtype.name, "x.shape[1:]": source.shape[1:]})
        return super().matvec(x)

    __matmul__ = matmat = matvec
