"""Solves with one triangle of a matrix."""

from typing import Any

from .. import _native
from .._interop import dense
from .._interop.libraries import library_of
from .._interop.numbers import Dtype, promoted
from .._matrix import as_sparray
from .._ops.convert import cast


def spsolve_triangular(
    A: Any,
    b: Any,
    lower: bool = True,
    overwrite_A: bool = False,
    overwrite_b: bool = False,
    unit_diagonal: bool = False,
) -> Any:
    """Solve with the lower triangle of A, or with the upper one. The other is ignored.

    b is a vector, or a matrix whose columns are. With `unit_diagonal`, the diagonal counts as ones
    and need not be stored. Otherwise a zero on it is a ``numpy.linalg.LinAlgError`` that names the
    row. Nothing is ever overwritten. To solve many times, make a `TriangularPlan`.

    >>> import spargo
    >>> spargo.spsolve_triangular(spargo.csr_array([[2.0, 9.0], [1.0, 4.0]]), [2.0, 9.0])
    array([1., 2.])
    """
    a = as_sparray(A)
    return TriangularPlan(a, lower, unit_diagonal)(a, b)


class TriangularPlan:
    """The analysis of a triangle, after which ``plan(A, b)`` is `spsolve_triangular` without it.

    It serves A whatever its values become, and every matrix with the same pattern.

    >>> import spargo
    >>> A = spargo.csr_array([[2.0, 0.0], [1.0, 4.0]])
    >>> plan = spargo.TriangularPlan(A.T, lower=False)
    >>> plan(A.T, [4.0, 8.0])
    array([1., 2.])
    """

    def __init__(self, A: Any, lower: bool = True, unit_diagonal: bool = False) -> None:
        a = as_sparray(A)
        self._planned, self._op = a._multiplied(), a._op
        self._triangle = bool(lower) != a._transposed, bool(unit_diagonal)
        self._plans: dict[Dtype, _native.TriangularPlan] = {}
        self._plan(a.dtype)

    def __call__(self, A: Any, b: Any) -> Any:
        """Solve for b. The result is a new array of b's kind and shape."""
        a, library = as_sparray(A), library_of(b)
        if a._op != self._op:
            raise ValueError("this matrix is not transposed or conjugated as the plan's was")
        right, rows = library.lend(b, "b"), a.shape[0]
        if len(right.shape) not in (1, 2) or right.shape[0] != rows:
            raise ValueError(
                f"dimension mismatch: b has shape {right.shape}, not ({rows},) or ({rows}, k)"
            )
        dense.check_device("b", right.device, a.device)
        dtype = promoted(a.dtype, right.dtype)
        result, x = library.allocate(b, a.device, right.shape, dtype)
        if len(right.shape) == 1:
            right, x = dense.packed(right, dtype).reshaped((rows, 1)), x.reshaped((rows, 1))
        self._plan(dtype).solve(cast(a._multiplied(), dtype), dense.usable(right, dtype), x)
        library.settle(a.device)
        return library.present(b, result)

    def _plan(self, dtype: Dtype) -> _native.TriangularPlan:
        if dtype not in self._plans:
            typed = cast(self._planned, dtype)
            self._plans[dtype] = _native.TriangularPlan(typed, *self._triangle, self._op)
        return self._plans[dtype]
