"""Preconditioners that are made once, kept, and updated."""

import operator
from collections.abc import Callable
from typing import Any, NoReturn

from .. import _native
from .._distributed import Distributed
from .._interop import dense
from .._interop.numbers import real
from .._matrix import as_sparray, sparray
from .._native import Array
from .._ops import multiply
from .._ops.convert import cast
from .operators import assign_columns, columns_of


class Preconditioner:
    """An operator near the inverse of a matrix, as `amg`, `ilu0` and the like make.

    ``M @ r`` applies it to a vector, or to each column of a matrix. It serves as the preconditioner
    of spargo's solvers, and as `M` in scipy's and CuPy's. It keeps none of the matrix's values, so
    it changes only by `update`. It works in its own precision, whatever that of r.
    """

    __array_ufunc__ = None
    ndim = 2

    def __init__(self, name: str, a: sparray, native: _native.Preconditioner) -> None:
        self._name, self._native = name, native
        self.shape, self.dtype, self.device = a.shape, a.dtype, a.device

    @property
    def shift(self) -> float:
        """How far incomplete factors moved the diagonal to avoid a bad pivot. Usually 0."""
        return self._native.shift

    def update(self, A: Any) -> None:
        """Take new values, from a matrix with the same pattern. If that fails, the old ones stay.

        It is quickest for a matrix that shares the pattern, as the first does after its `data`
        changes. Any other's pattern is first compared on the host.
        """
        self._native.update(cast(as_sparray(A)._matrix(), self.dtype))

    def matvec(self, x: Any) -> Any:
        """``M @ x``, under the name that scipy's and CuPy's solvers call."""
        operands = multiply.operands(self.shape, self.dtype, self.device, 1, x, 0, None)
        source, result, target, dtype = operands
        if len(source.shape) == 1:
            self._native.apply(dense.packed(source, dtype), target)
        else:
            assign_columns(target, map(self._applied, columns_of(source, dtype)))
        return multiply.finish(x, None, result, self.device)

    __matmul__ = matmat = matvec

    def _applied(self, x: Array) -> Array:
        y = Array.zeros(x.device, x.shape, x.dtype.str)
        self._native.apply(x, y)
        return y

    def __reduce__(self) -> NoReturn:
        raise TypeError(
            "a preconditioner cannot be copied or pickled; make another from the matrix"
        )

    def __repr__(self) -> str:
        shift = f" and a shift of {self.shift:g}" if self.shift else ""
        facts = f"{self.dtype} with shape {self.shape}{shift}"
        return f"<spargo.{self._name} of {facts}, on {self.device}>"


def ilu0(A: Any, *, shift: float | None = None, multicolor: bool = False) -> Preconditioner:
    """Incomplete LU factors with no fill, for any square matrix.

    Before factoring, each diagonal entry moves away from zero by `shift` times its row's largest
    entry. By default that is 0 if it works, and else the first of a rising series that does; the
    result's `shift` says which. If none does, or the given one fails, a
    ``numpy.linalg.LinAlgError`` names the row.

    `multicolor` orders the rows so that large groups are independent. A GPU then applies the
    factors much sooner, but a solver usually needs more iterations.

    >>> import spargo
    >>> M = spargo.ilu0(spargo.csr_array([[2.0, 1.0], [1.0, 0.0]]))
    >>> M @ [4.0, 1.0], M.shift
    (array([1., 2.]), 0.0)
    """
    return _factors("ilu0", A, shift, multicolor)


def ic0(A: Any, *, shift: float | None = None, multicolor: bool = False) -> Preconditioner:
    """Incomplete Cholesky factors with no fill, for a positive definite A, symmetric or Hermitian.

    The options are those of `ilu0`, but `shift` is a share of each diagonal entry itself.

    >>> import spargo
    >>> A = spargo.csr_array([[4.0, 2.0], [2.0, 5.0]])
    >>> x, report = spargo.cg(A, [8.0, 12.0], M=spargo.ic0(A))
    >>> x, report.iterations
    (array([1., 2.]), 1)
    """
    return _factors("ic0", A, shift, multicolor)


def block_jacobi(A: Any, block: int | None = None) -> Preconditioner:
    """The inverses of the blocks along the diagonal, which have from 1 to 64 rows.

    By default they are as high as A's own blocks. One that is singular is a
    ``numpy.linalg.LinAlgError``.

    >>> import spargo
    >>> A = spargo.csr_array([[0.0, 2.0, 7.0], [4.0, 0.0, 0.0], [0.0, 0.0, 5.0]])
    >>> spargo.block_jacobi(A, 2) @ [2.0, 8.0, 5.0]
    array([2., 1., 1.])
    """
    if isinstance(A, Distributed):
        return _of_own_block(A, lambda own: block_jacobi(own, block))
    matrix = (a := as_sparray(A))._matrix()
    if block is None:
        block = matrix.blocks[0][0] if matrix.blocks else 1
    if operator.index(block) < 1:
        raise ValueError(f"block is {block}, not 1 or more")
    return Preconditioner("block_jacobi", a, _native.Preconditioner.block_jacobi(matrix, block))


def _factors(name: str, A: Any, shift: float | None, multicolor: bool) -> Preconditioner:
    if isinstance(A, Distributed):
        return _of_own_block(A, lambda own: _factors(name, own, shift, multicolor))
    a, shift = as_sparray(A), None if shift is None else real(shift, "shift")
    made = _native.Preconditioner.factors(a._matrix(), name == "ic0", shift, bool(multicolor))
    return Preconditioner(name, a, made)


def _of_own_block(a: Distributed, make: Callable[[sparray], Preconditioner]) -> Preconditioner:
    made: Preconditioner = a._of_own_block(make)
    return made
