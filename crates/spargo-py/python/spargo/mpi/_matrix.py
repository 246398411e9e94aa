"""The matrix class, whose methods check their arguments on all ranks together."""

import functools
import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from mpi4py import MPI
from numpy.typing import DTypeLike

from .. import _matrix
from .._distributed import Distributed
from .._interop import dense
from .._interop.numbers import Dtype, Pair, cut_of, scalar
from .._matrix import sparray
from .._ops import multiply
from .._ops.add import check_terms
from . import _solving
from ._matmul import matmul
from ._part import Layout, Part
from ._product import Product
from ._ranks import Ranks


class csr_array(Distributed):
    """A matrix that stacks each rank's rows, in order of rank. It never changes.

    Its methods and operators are collective: every rank calls them, with its own stretch of any
    vector. Its attributes are not.

    Parameters
    ----------
    source, shape, dtype
        This rank's rows, which may be none, as `spargo.csr_array` takes them. They have all the
        columns of the whole matrix, numbered as there, and are copied.
    device
        As for `spargo.csr_array`, but for ``"cuda"``, ``"hip"`` and ``"auto"`` the ranks of a
        machine take its cards in turn.
    comm
        By default ``MPI.COMM_WORLD``.
    cuda_aware
        Whether MPI may be given a card's memory. If not, messages pass through the host's.

    >>> import numpy as np
    >>> import spargo.mpi
    >>> A = spargo.mpi.csr_array([[1.0, 2.0, 3.0]])  # A row on each rank.
    >>> A @ np.ones(len(A.columns))
    array([6.])
    """

    ndim = 2

    def __init__(
        self,
        source: Any,
        shape: Pair | None = None,
        device: object = None,
        *,
        dtype: DTypeLike | None = None,
        comm: MPI.Intracomm | None = None,
        cuda_aware: bool = False,
    ) -> None:
        ranks = Ranks.of(comm)
        with ranks.together("csr_array") as facts:
            rows = _matrix.csr_array(source, shape, dtype=dtype)
            name = rows.device if device is None else ranks.device(device)
            facts.update({"the number of columns": rows.shape[1], "the type": rows.dtype.name})
        bounds = [0, *itertools.accumulate(ranks.comm.allgather(rows.shape[0]))]
        self._bind(Part.of(Layout.of(ranks, bounds, rows.shape[1], cuda_aware), rows, name))

    def _bind(self, part: Part) -> None:
        self._part = part
        self._together = functools.partial(part.layout.ranks.together, matrix=part.name)
        self._last_product: Product | None = None
        self._views: dict[bool, csr_array] = {}

    @property
    def shape(self) -> Pair:
        """The numbers of rows and of columns of the whole matrix."""
        return self._part.layout.shape

    @property
    def nnz(self) -> int:
        """The number of values that all ranks store, zeros included."""
        return self._part.nnz

    @property
    def dtype(self) -> Dtype:
        """float32, float64, complex64 or complex128."""
        return self._part.inner.dtype

    @property
    def device(self) -> str:
        """Where this rank's rows are, and its vectors must be."""
        return self._part.inner.device

    @property
    def comm(self) -> MPI.Intracomm:
        """The communicator that the matrix was made on."""
        return self._part.layout.ranks.given

    @property
    def rows(self) -> range:
        """This rank's rows, and so its items of ``A @ x``."""
        return self._part.layout.rows

    @property
    def columns(self) -> range:
        """This rank's items of x: its `rows` if the matrix is square."""
        return self._part.layout.columns

    @property
    def T(self) -> "csr_array":
        """The transpose, as a view whose `rows` are this matrix's `columns`."""
        return self._view(False)

    @property
    def H(self) -> "csr_array":
        """The conjugate transpose, as a view like `T`."""
        return self._view(True)

    def _view(self, conjugate: bool) -> "csr_array":
        # A view is kept, so that `A.T @ x` in a loop finds its buffers.
        if conjugate not in self._views:
            self._views[conjugate] = wrap(self._part.transposed(conjugate))
        return self._views[conjugate]

    def tocsr(self) -> "csr_array":
        """The matrix stored by rows. A view's entries are sent to the owners of theirs."""
        return wrap(self._part.stored()) if self._part.is_transposed else self

    def to_local(self) -> _matrix.csr_array:
        """A copy of this rank's rows, with all the columns, as an ordinary matrix on its device."""
        part = self._part.stored()
        with self._together("to_local"):
            return part.rows().to(self.device)

    def to(self, device: object) -> "csr_array":
        """The matrix on a device, which is named as for the constructor."""
        return self._mapped("to", lambda matrix: matrix.to(self._part.layout.ranks.device(device)))

    def astype(self, dtype: DTypeLike) -> "csr_array":
        """The matrix with values of another type. Imaginary parts are never dropped."""
        return self._mapped("astype", lambda matrix: matrix.astype(dtype))

    def _mapped(
        self, operation: str, change: Callable[[sparray], sparray], scale: Any = 1
    ) -> "csr_array":
        with self._together(operation) as facts:
            facts["the scalar"] = complex(scalar(scale, "the scalar"))
            inner, outer = change(self._part.inner), change(self._part.outer)
            facts["the type"] = inner.dtype.name
        return wrap(replace(self._part, inner=inner, outer=outer))

    def matvec(self, x: Any, alpha: Any = 1, beta: Any = 0, out: Any = None) -> Any:
        """Compute this rank's `rows` of ``alpha * A @ x + beta * out``, from its `columns` of x.

        The arguments and the result are as for `spargo.csr_array.matvec`.
        """
        inner = self._part.inner
        with self._together("matvec") as facts:
            alpha, beta = scalar(alpha, "alpha"), scalar(beta, "beta")
            given, result, target, dtype = multiply.operands(
                inner.shape, inner.dtype, inner.device, alpha, x, beta, out
            )
            source, sums = dense.packed(given, dtype), target
            if not target.is_packed or target.dtype != dtype or target.overlaps(source):
                sums = multiply.scratch(target, dtype, beta)
            product = self._product(dtype, source.shape[1:])
            facts.update({"the type": dtype.type, "x.shape[1:]": given.shape[1:]})
            facts.update(alpha=complex(alpha), beta=complex(beta))
        product(source, sums, alpha, beta)
        if sums is not target:
            dense.assign(target, sums)
        return multiply.finish(x, out, result, inner.device)

    def __matmul__(self, x: Any) -> Any:
        if not hasattr(x, "nnz"):
            return self.matvec(x)
        with self._together("matmul") as facts:
            self._check_other(x, "factor", facts)
            if self.shape[1] != x.shape[0]:
                shapes = "{}×{} and {}×{}".format(*self.shape, *x.shape)
                raise ValueError(f"dimension mismatch: the factors are {shapes}")
            dense.check_device("the other factor", x.device, self.device)
        return wrap(matmul(self._part.stored(), x._part))

    def _check_other(self, other: Any, role: str, facts: dict[str, object]) -> None:
        if not isinstance(other, csr_array):
            kind = f"{type(other).__module__}.{type(other).__name__}"
            raise TypeError(f"the other {role} is a {kind}, not a spargo.mpi.csr_array")
        if other.comm != self.comm:
            raise ValueError(f"the {role}s are on different communicators")
        facts[f"the other {role}"] = other._part.name

    def _product(self, dtype: Dtype, width: tuple[int, ...] = ()) -> Product:
        if self._last_product is None or self._last_product.serves != (dtype, width):
            self._last_product = Product(self._part, dtype, width)
        return self._last_product

    def prune(self, threshold: Any = None, *, percent: Any = None) -> "csr_array":
        """A new matrix without the entries whose magnitude is at most `threshold`. NaN stays.

        With `percent`, the smallest on all ranks go, and never more than that share of them.
        """
        with self._together("prune") as facts:
            cut = float(cut_of(threshold, percent))
            facts["the cut"] = f"{cut}{'' if percent is None else '%'}"
        part = self._part.stored()
        return wrap(part.prune(cut if percent is None else part.percentile(cut)))

    def __mul__(self, factor: Any) -> "csr_array":
        return self._mapped("scaling", lambda matrix: matrix * factor, factor)

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> "csr_array":
        return self._mapped("scaling", lambda matrix: matrix / divisor, divisor)

    def __neg__(self) -> "csr_array":
        return self * -1

    def __add__(self, other: "csr_array") -> "csr_array":
        return self._add(1, 1, other)

    def __sub__(self, other: "csr_array") -> "csr_array":
        return self._add(1, -1, other)

    def _add(self, alpha: Any, beta: Any, other: Any) -> "csr_array":
        with self._together("add") as facts:
            alpha, beta = scalar(alpha, "alpha"), scalar(beta, "beta")
            self._check_other(other, "term", facts)
            check_terms(self, other)
            facts.update(alpha=complex(alpha), beta=complex(beta))
        part = self._part.stored()
        return wrap(part.add(alpha, beta, other._part.stored(part.layout)))

    def _solve(self, b: Any, x0: Any, options: tuple[Any, ...], watcher: Any) -> Any:
        a = self.tocsr()  # The residual is summed row by row.
        return _solving.solve(a, a._part, a._product, b, x0, options, watcher)

    def _multigrid(self, near_null: Any, block: int | None) -> Any:
        return _solving.Multigrid(self._part.stored(), near_null, block)

    def _of_own_block(self, make: Callable[[Any], Any]) -> Any:
        return _solving.OwnBlock.of(self._part.stored(), make)

    def __repr__(self) -> str:
        return (
            f"<spargo.mpi.csr_array of {self.dtype} with shape {self.shape} and {self.nnz} stored "
            f"values, whose rows {self.rows.start}:{self.rows.stop} are here, on {self.device}>"
        )


def wrap(part: Part) -> csr_array:
    matrix = csr_array.__new__(csr_array)
    matrix._bind(part)
    return matrix
