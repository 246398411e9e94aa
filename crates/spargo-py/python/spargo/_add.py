"""Sums with coefficients, once or by a plan."""

import typing
from typing import Any, overload

from . import _native
from ._distributed import Distributed
from ._interop.numbers import Dtype, promoted, scalar
from ._interop.tensors import is_tracked
from ._matrix import as_sparray, bsr_array, combine, csr_array, sparray, wrap
from ._ops.add import check_terms
from ._ops.convert import cast


@overload
def add(A: sparray, B: Any, alpha: Any = 1, beta: Any = 1) -> csr_array | bsr_array: ...
@overload
def add(A: Any, B: Any, alpha: Any = 1, beta: Any = 1) -> Any: ...
def add(A: Any, B: Any, alpha: Any = 1, beta: Any = 1) -> Any:
    """Compute ``alpha * A + beta * B`` in one pass, as a new matrix of A's format.

    It has an entry wherever either has one, even where the result is zero.

    >>> import spargo
    >>> A, B = spargo.csr_array([[2.0, 0.0, 0.0]]), spargo.csr_array([[1.0, 0.0, 3.0]])
    >>> spargo.add(A, B, beta=-2).data
    array([ 0., -6.])
    """
    if isinstance(A, Distributed):
        return A._add(alpha, beta, B)
    a, b = as_sparray(A), as_sparray(B)
    if (
        a._storage.needs_torch()
        or b._storage.needs_torch()
        or is_tracked(alpha)
        or is_tracked(beta)
    ):
        from .torch._matrices import combined

        return combined(alpha, a, beta, b)
    return combine(scalar(alpha, "alpha"), a, scalar(beta, "beta"), b)


class AddPlan:
    """The union of two patterns, after which ``alpha * A + beta * B`` is one pass over the values.

    It serves A and B whatever their values become, and every matrix that shares the pattern of
    one: its copies, its multiples, and what `astype` makes of it.

    >>> import spargo
    >>> M, K = spargo.csr_array([[1.0, 0.0]]), spargo.csr_array([[2.0, -2.0]])
    >>> plan = spargo.AddPlan(M, K)
    >>> system = plan(M, K, beta=0.5)
    >>> plan(M, K, beta=0.25, out=system).toarray()
    array([[ 1.5, -0.5]])
    """

    def __init__(self, A: csr_array, B: csr_array) -> None:
        self._planned = _general(A, "A"), _general(B, "B")
        check_terms(A, B)
        self._plans: dict[Dtype, _native.AddPlan] = {}
        self._plan(promoted(A.dtype, B.dtype))

    def __call__(
        self,
        A: csr_array,
        B: csr_array,
        alpha: Any = 1,
        beta: Any = 1,
        out: csr_array | None = None,
    ) -> csr_array:
        """Compute the sum in a new matrix, or in `out`: an earlier result of the same type."""
        a, b = _general(A, "A"), _general(B, "B")
        alpha, beta = scalar(alpha, "alpha"), scalar(beta, "beta")
        dtype = promoted(A.dtype, B.dtype, alpha, beta)
        target = None if out is None else _general(out, "out")
        if out is not None and out.dtype != dtype:
            raise TypeError(f"out holds {out.dtype}, but the sum is {dtype}")
        if out is not None:
            out._storage.prepare_write("out")
        total = self._plan(dtype).run(alpha, cast(a, dtype), beta, cast(b, dtype), target)
        return typing.cast(csr_array, wrap(total, A._storage.origin)) if out is None else out

    def _plan(self, dtype: Dtype) -> _native.AddPlan:
        if dtype in self._plans:
            return self._plans[dtype]
        # Of two threads that get here, both must end with the same plan.
        return self._plans.setdefault(dtype, _native.AddPlan(*self._planned, dtype.str))


def _general(matrix: object, name: str) -> _native.Matrix:
    if not isinstance(matrix, csr_array):
        raise TypeError(f"{name} is a {type(matrix).__name__}, not a spargo.csr_array")
    if matrix.structure in ("symmetric", "hermitian"):
        raise ValueError(f"{name} stores one triangle; plan with {name}.to_general()")
    return matrix._matrix()
