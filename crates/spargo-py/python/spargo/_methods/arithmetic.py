"""Sums, multiples, and functions of each entry."""

import math
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .._interop import dense
from .._interop.libraries import library_of
from .._interop.numbers import (
    Dtype,
    holds_bool,
    is_scalar,
    promoted,
    promoted_by,
    reciprocal,
    scalar,
    value_dtype,
)
from .._interop.tensors import is_tensor, is_watched
from .._native import Matrix, apply
from .._ops import convert, elementwise
from .._ops.add import added, check_terms
from .._ops.construct import is_sparse
from .._storage import Storage
from .base import bound, kind_of, sparse_operand
from .conversion import Conversion

if TYPE_CHECKING:
    from .._matrix import sparray

# The functions that the library applies to complex numbers too.
_COMPLEX = "sign", "sqrt", "rint"


def _function(name: str) -> Callable[["Arithmetic"], "sparray"]:
    def method(self: "Arithmetic") -> "sparray":
        if self.dtype.kind == "c" and name not in _COMPLEX:
            self._refuse(f"{name} of complex values")
        return self._result(apply(name, self._stored()))

    method.__name__, method.__doc__ = name, f"numpy's ``{name}`` of each entry."
    return method


def _comparison(name: str) -> Callable[["Arithmetic", Any], Any]:
    def method(self: "Arithmetic", other: Any) -> Any:
        return self._pairwise(name, other, is_comparison=True)

    return method


class Arithmetic(Conversion):
    def _scaled(self, dtype: Dtype, factor: complex = 1) -> Self:
        factor = factor.conjugate() if self._conjugated else factor
        matrix = convert.scaled(self._storage.matrix(), dtype, factor)
        return self._like(Storage(matrix, self._storage.origin))

    def _follows_torch(self, factor: Any) -> bool:
        """Whether the product with a number or a dense tensor must be PyTorch's own."""
        if is_tensor(factor):
            return not is_sparse(factor) and (self._storage.needs_torch() or is_watched(factor))
        return isinstance(factor, (int, float, complex, np.number)) and self._storage.needs_torch()

    def _cast(self, dtype: Dtype) -> Matrix:
        return convert.cast(self._stored(), dtype)

    def _with(self, other: "sparray") -> tuple[Matrix, Matrix]:
        """`_stored`, and another matrix the same way round, in one type."""
        dense.check_device("the other matrix", other.device, self.device)
        dtype = promoted(self.dtype, other.dtype)
        return self._cast(dtype), convert.cast(other._general(self._transposed), dtype)

    def multiply(self, other: Any) -> Any:
        """The elementwise product with a number, or with a matrix or dense array that broadcasts.

        Only stored entries are multiplied, so NaN times an absent entry is absent.

        >>> import spargo
        >>> A = spargo.csr_array([[1.0, 2.0], [0.0, 3.0]])
        >>> A.multiply(A.T).data, A.multiply([10, 100]).data
        (array([1., 9.]), array([ 10., 200., 300.]))
        """
        if self._follows_torch(other):
            from ..torch._matrices import multiplied

            return multiplied(self, other)
        if is_scalar(other):
            return self._scaled(promoted_by(self.dtype, other), scalar(other, "the factor"))
        if (sparse := sparse_operand(other)) is None:
            return self._with_dense("multiply", other)
        elementwise.broadcast_shape(self.shape, sparse.shape)
        is_boolean = self._storage.is_boolean and sparse._storage.is_boolean
        return self._result(elementwise.product(*self._with(sparse)), is_boolean)

    def _with_dense(self, name: str, other: Any) -> Any:
        library = library_of(other)
        items = library.lend(other, "the other operand")
        items = dense.moved(items, self.device) if isinstance(other, list | tuple) else items
        dense.check_device("the other operand", items.device, self.device)
        shape = elementwise.broadcast_shape(self.shape, items.shape)
        dtype = value_dtype(promoted(self.dtype, items.dtype))
        if len(items.shape) < 2:
            items = dense.packed(items, dtype).reshaped((1, *items.shape))
        if self._transposed:
            items, shape = items.transposed(), shape[::-1]
        result = apply(
            name, elementwise.repeated(self._cast(dtype), shape), dense.usable(items, dtype)
        )
        library.settle(self.device)
        return self._result(
            result, name == "multiply" and holds_bool(other) and self._storage.is_boolean
        )

    def __mul__(self, other: Any) -> Any:
        return self.multiply(other) if _holds_numbers(other) else NotImplemented

    __rmul__ = __mul__

    def __imul__(self, factor: Any) -> Any:
        if not is_scalar(factor):
            return NotImplemented
        number = scalar(factor, "the factor")
        elementwise.scale(self._storage, number.conjugate() if self._conjugated else number)
        return self

    def __truediv__(self, divisor: Any) -> Any:
        if self._follows_torch(divisor):
            from ..torch._matrices import multiplied

            return multiplied(self, divisor, operator.truediv)
        if is_scalar(divisor):
            return self.multiply(reciprocal(divisor))
        if sparse_operand(divisor) is not None:
            self._refuse("division by a sparse matrix, whose result is dense")
        return self._with_dense("divide", divisor) if _holds_numbers(divisor) else NotImplemented

    def __itruediv__(self, divisor: Any) -> Any:
        return self.__imul__(reciprocal(divisor)) if is_scalar(divisor) else NotImplemented

    def __neg__(self) -> Self:
        if self._storage.needs_torch():
            return self.with_values(-self._tensor())
        return self._scaled(self.dtype, -1)

    def __add__(self, other: Any) -> Any:
        return self._sum(1, other, 1)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self._sum(1, other, -1)

    def __rsub__(self, other: Any) -> Any:
        return self._sum(-1, other, 1)

    def _sum(self, alpha: int, other: Any, beta: int) -> Any:
        if (sparse := sparse_operand(other)) is not None:
            if self._storage.needs_torch() or sparse._storage.needs_torch():
                from ..torch._matrices import combined

                return combined(alpha, self, beta, sparse)
            is_boolean = elementwise.hold_booleans(self._storage, sparse._storage)
            if is_boolean and alpha != beta:
                raise TypeError("booleans cannot be subtracted; to count, use A.astype(float)")
            check_terms(self, sparse)
            by_columns = self._kind == "csc"
            terms = self._with(sparse) if by_columns else (self._matrix(), sparse._matrix())
            total = added(alpha, terms[0], beta, terms[1])
            total = elementwise.truths(total) if is_boolean else total
            storage = Storage(total, self._storage.origin, is_boolean=is_boolean)
            return bound(
                "csc" if by_columns else kind_of(total), storage, by_columns, old=self._is_old
            )
        if is_scalar(other):
            if scalar(other, "the other term") != 0:
                raise NotImplementedError("adding a scalar other than 0 would fill the matrix")
            return self.copy() if alpha == 1 else -self
        if not isinstance(other, np.ndarray):
            return self._refuse_operand(f"sums with a {type(other).__name__}", other)
        dense.check_device("the other term", "cpu", self.device)
        own = self.todense()
        own = own != 0 if holds_bool(other) and elementwise.hold_booleans(self._storage) else own
        return own + other if alpha == beta else own - other if alpha == 1 else other - own

    def power(self, n: Any, dtype: Any = None) -> "sparray":
        """Each entry to the power of a number, which is not 0. `dtype` casts the entries first."""
        if not is_scalar(n) or (exponent := scalar(n, "the exponent")) == 0:
            raise NotImplementedError("the exponent must be a number, and 0 would fill the matrix")
        base = self if dtype is None else self.astype(dtype, copy=False)
        return self._result(apply("power", base._cast(promoted_by(base.dtype, n)), exponent))

    def __pow__(self, n: Any) -> Any:
        return self.power(n) if _holds_numbers(n) else NotImplemented

    def maximum(self, other: Any) -> Any:
        """The larger of each item and the other's. A dense array gives a dense result."""
        return self._pairwise("maximum", other)

    def minimum(self, other: Any) -> Any:
        """The smaller of each item and the other's, as in `maximum`."""
        return self._pairwise("minimum", other)

    def _pairwise(self, name: str, other: Any, is_comparison: bool = False) -> Any:
        """numpy's function of every item and the other's. Results of zero are not stored."""
        function, is_boolean = getattr(np, name), is_comparison
        operand: Matrix | complex
        if is_scalar(other):
            own, operand = self._cast(promoted_by(self.dtype, other)), scalar(other, "the scalar")
            of_zero = function(0, operand)
        elif (sparse := sparse_operand(other)) is not None:
            check_terms(self, sparse)
            (own, operand), of_zero = self._with(sparse), function(0, 0)
            is_boolean |= self._storage.is_boolean and sparse._storage.is_boolean
        elif is_comparison and not _holds_numbers(other):
            return NotImplemented
        elif self.device == "cpu" and isinstance(other, np.ndarray | list | tuple):
            return function(self.todense(), other)
        else:
            self._refuse(
                f"{name} with a {type(other).__name__} on {self.device}, whose result is dense"
            )
        result = apply(name, elementwise.filled(own) if of_zero else own, operand)
        result = elementwise.without_zeros(result)
        is_narrowed = is_comparison and result.values.dtype.kind == "c"
        return self._result(apply("real", result) if is_narrowed else result, is_boolean)

    __eq__, __ne__ = _comparison("equal"), _comparison("not_equal")
    __lt__, __le__ = _comparison("less"), _comparison("less_equal")
    __gt__, __ge__ = _comparison("greater"), _comparison("greater_equal")

    def _real_function(self, name: str) -> Matrix:
        result = apply(name, self._stored())
        return apply("real", result) if self.dtype.kind == "c" else result

    def __abs__(self) -> "sparray":
        return self._result(self._real_function("abs"), self._storage.is_boolean)

    def __round__(self, ndigits: int = 0) -> Any:
        scale = 10.0 ** abs(operator.index(ndigits))
        there, back = ("multiply", "divide")[:: -1 if ndigits < 0 else 1]
        return self._result(apply(back, apply("rint", apply(there, self._stored(), scale)), scale))

    @property
    def real(self) -> "sparray":
        """The real parts, as a new matrix."""
        return self._result(apply("real", self._stored()), self._storage.is_boolean)

    @property
    def imag(self) -> "sparray":
        """The imaginary parts, as a new matrix."""
        return self._result(self._real_function("imag"))

    def deg2rad(self) -> Self:
        """Each entry in radians."""
        return self._scaled(self.dtype, math.pi / 180)

    def rad2deg(self) -> Self:
        """Each entry in degrees."""
        return self._scaled(self.dtype, 180 / math.pi)

    sign, sqrt, rint = _function("sign"), _function("sqrt"), _function("rint")
    floor, ceil, trunc = _function("floor"), _function("ceil"), _function("trunc")
    expm1, log1p = _function("expm1"), _function("log1p")
    sin, sinh = _function("sin"), _function("sinh")
    tan, tanh = _function("tan"), _function("tanh")
    arcsin, arcsinh = _function("arcsin"), _function("arcsinh")
    arctan, arctanh = _function("arctan"), _function("arctanh")


def _holds_numbers(other: Any) -> bool:
    """Whether this is a number, or any array of them. Any other object gets its own turn."""
    if isinstance(other, (int, float, complex)) or is_tensor(other):
        return True
    is_operator = hasattr(other, "matvec") and not hasattr(other, "nnz")
    return (
        is_scalar(other)
        or isinstance(other, list | tuple)
        or (hasattr(other, "shape") and not is_operator)
    )
