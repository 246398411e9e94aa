"""What Python and numpy may ask of any object, and a matrix must not leave to their defaults.

Those would compare matrices by identity, and wrap one in an array of objects. So each question
gets scipy's answer, or an error that says how to get it.
"""

import numbers
import operator
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

# The functions of numpy that only read an attribute or call a method.
_FUNCTIONS = {
    *(np.shape, np.ndim, np.size, np.sum, np.transpose),
    *(np.iscomplexobj, np.isrealobj, np.result_type, np.can_cast, np.common_type),
    *(np.mean, np.max, np.min, np.amax, np.amin, np.argmax, np.argmin, np.nonzero),
    *(np.real, np.imag),
}

# The ufuncs that are operators, with the method for a matrix on their right.
_UFUNCS: dict[np.ufunc, tuple[Callable[..., Any], str | None]] = {
    np.add: (operator.add, "__radd__"),
    np.subtract: (operator.sub, "__rsub__"),
    np.multiply: (operator.mul, "__rmul__"),
    np.true_divide: (operator.truediv, "__rtruediv__"),
    np.matmul: (operator.matmul, "__rmatmul__"),
    np.negative: (operator.neg, None),
    np.conjugate: (operator.methodcaller("conj"), None),
    np.absolute: (operator.abs, None),
    np.equal: (operator.eq, "__eq__"),
    np.not_equal: (operator.ne, "__ne__"),
    np.less: (operator.lt, "__gt__"),
    np.less_equal: (operator.le, "__ge__"),
    np.greater: (operator.gt, "__lt__"),
    np.greater_equal: (operator.ge, "__le__"),
}


def _refused(what: str) -> Callable[..., Any]:
    def method(self: "Protocols", *_: Any) -> NoReturn:
        self._refuse(what)

    return method


def _refused_with_numbers(what: str) -> Callable[["Protocols", Any], Any]:
    def method(self: "Protocols", other: Any) -> Any:
        return self._refuse_operand(what, other)

    return method


class Protocols:
    """The base of every matrix class, which overrides the operators that it has."""

    _to_scipy = "A.to_scipy()"

    def _refuse(self, what: str) -> NoReturn:
        raise TypeError(f"spargo's matrices do not support {what}; convert with {self._to_scipy}")

    def _refuse_operand(self, what: str, other: Any) -> Any:
        """Refuse numbers and arrays of them. Any other object gets its own turn, as in scipy."""
        is_operator = hasattr(other, "matvec") and not isinstance(other, Protocols)
        if isinstance(other, numbers.Number | list | tuple) or (
            hasattr(other, "shape") and not is_operator
        ):
            self._refuse(what)
        return NotImplemented

    __eq__ = __ne__ = _refused_with_numbers("comparisons")
    __lt__ = __le__ = __gt__ = __ge__ = _refused_with_numbers("comparisons")
    __hash__ = None  # type: ignore[assignment]
    __pow__ = __rpow__ = _refused_with_numbers("powers")
    __rtruediv__ = _refused_with_numbers("elementwise division")
    __abs__ = _refused("abs")
    __round__ = _refused("round")
    __getitem__ = __setitem__ = _refused("indexing")
    __iter__ = _refused("iteration")
    __reversed__, __contains__ = _refused("reversed"), _refused("`in`")

    def __len__(self) -> int:
        raise TypeError("the length of a sparse matrix is ambiguous; use shape[0] or nnz")

    def __bool__(self: Any) -> bool:
        if self.shape != (1, 1):
            raise ValueError("the truth value of a matrix is ambiguous; use `is not None` or nnz")
        return bool(self.nnz)

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(
            f"a sparse matrix is not made dense implicitly; convert with {self._to_scipy} for a "
            "function that takes scipy's matrices, or with toarray()"
        )

    def __array_function__(self, function: Any, _: Any, arguments: Any, options: Any) -> Any:
        if function not in _FUNCTIONS:
            self._refuse(f"numpy.{function.__name__}")
        return function._implementation(*arguments, **options)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        is_method = ufunc.nin == 1 and hasattr(type(self), ufunc.__name__)
        if not (is_method or ufunc in _UFUNCS) or method != "__call__" or options:
            self._refuse(f"numpy.{ufunc.__name__}{' with out' if 'out' in options else ''}")
        forward, reflected = _UFUNCS.get(ufunc, (operator.methodcaller(ufunc.__name__), None))
        if reflected is None or inputs[0] is self:
            return forward(*inputs)
        return getattr(self, reflected)(inputs[0]) if hasattr(self, reflected) else NotImplemented
