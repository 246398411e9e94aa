"""Products of sparse matrices: under a mask, or by a plan."""

import typing
from itertools import pairwise
from typing import Any

from . import _native
from ._add import _general
from ._distributed import Distributed
from ._interop import dense
from ._interop.numbers import Dtype, promoted
from ._matrix import as_sparray, bsr_array, csr_array, wrap
from ._ops.convert import cast
from ._ops.matmul import check_factors, multiplied

# What errors call two factors, and three.
_NAMES = {2: ["A", "B"], 3: ["R", "A", "P"]}


def matmul(A: Any, B: Any, mask: Any = None) -> csr_array | bsr_array:
    """Compute the product of two sparse matrices, as ``A @ B`` does, or only a part of it.

    The product has an entry wherever two stored entries meet, even where their sum is zero.

    With a `mask`, it is computed only at the places that the mask stores, whatever their values,
    and the rest is never formed. The result is then a `csr_array` with the mask's pattern, which
    holds a zero where no entries meet.

    >>> import spargo
    >>> A = spargo.csr_array([[1.0, 2.0], [3.0, 0.0]])
    >>> spargo.matmul(A, A, mask=spargo.eye_array(2)).data
    array([7., 6.])
    """
    if isinstance(A, Distributed):
        if mask is not None:
            raise TypeError("a masked product takes whole matrices, not ones cut among processes")
        product: csr_array = typing.cast(Any, A) @ B
        return product
    a, b = as_sparray(A), as_sparray(B)
    check_factors(a, b)
    places = None
    if mask is not None:
        mask, shape = as_sparray(mask), (a.shape[0], b.shape[1])
        if mask.shape != shape:
            raise ValueError(f"the mask has shape {mask.shape}, but the product {shape}")
        dense.check_device("the mask", mask.device, a.device)
        places = mask._matrix()
    return wrap(multiplied(a._matrix(), b._matrix(), places), a._storage.origin)


class MatmulPlan:
    """The pattern of ``A @ B`` or of ``R @ A @ P``, after which only its values are computed.

    It serves the factors whatever their values become, and every matrix that shares the pattern of
    one: its copies, its multiples, and what `astype` makes of it.

    >>> import spargo
    >>> A, P = spargo.csr_array([[2.0, -1.0], [-1.0, 2.0]]), spargo.csr_array([[1.0], [1.0]])
    >>> R = P.T.tocsr()
    >>> plan = spargo.MatmulPlan(R, A, P)
    >>> coarse = plan(R, A, P)
    >>> plan(R, 3 * A, P, out=coarse).toarray()
    array([[6.]])
    """

    def __init__(self, *factors: csr_array) -> None:
        if len(factors) not in _NAMES:
            raise TypeError(f"a plan takes 2 or 3 factors, not {len(factors)}")
        self._names = _NAMES[len(factors)]
        self._planned = self._natives(factors)
        for left, right in pairwise(factors):
            check_factors(left, right)
        self._plans: dict[Dtype, _native.MatmulPlan] = {}
        self._plan(_dtype_of(factors))

    def __call__(self, *factors: csr_array, out: csr_array | None = None) -> csr_array:
        """Compute the product in a new matrix, or in `out`: an earlier result of the same type."""
        natives, dtype = self._natives(factors), _dtype_of(factors)
        target = None if out is None else _general(out, "out")
        if out is not None:
            if out.dtype != dtype:
                raise TypeError(f"out holds {out.dtype}, but the product is {dtype}")
            out._storage.prepare_write("out")
        product = self._plan(dtype).run(self._names, [cast(it, dtype) for it in natives], target)
        origin = factors[0]._storage.origin
        return typing.cast(csr_array, wrap(product, origin)) if out is None else out

    def _natives(self, factors: tuple[csr_array, ...]) -> list[_native.Matrix]:
        if len(factors) != len(self._names):
            raise TypeError(f"the plan takes {len(self._names)} factors, not {len(factors)}")
        return list(map(_general, factors, self._names))

    def _plan(self, dtype: Dtype) -> _native.MatmulPlan:
        if dtype in self._plans:
            return self._plans[dtype]
        # Of two threads that get here, both must end with the same plan.
        return self._plans.setdefault(dtype, _native.MatmulPlan(self._planned, dtype.str))


def _dtype_of(factors: tuple[csr_array, ...]) -> Dtype:
    return promoted(promoted(factors[0].dtype, factors[1].dtype), factors[-1].dtype)
