"""The sparse result of one dimension that a row, a column or an extreme along an axis is."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ._interop.numbers import Pair
from ._matrix import csr_array, sparray
from ._methods.base import KINDS
from ._protocols import Protocols


def _flat(result: Any) -> Any:
    """What was computed of the row, without its first dimension if it still has one row."""
    if isinstance(result, sparray | np.ndarray) and result.ndim == 2 and result.shape[0] == 1:
        return sparse_vector(result.tocsr()) if isinstance(result, sparray) else result[0]
    return result


def _of_row(name: str) -> Callable[..., Any]:
    def method(self: "sparse_vector", *arguments: Any, **options: Any) -> Any:
        result = getattr(self._row, name)(*arguments, **options)
        has_rows = any(getattr(it, "ndim", 0) == 2 for it in arguments)
        return result if has_rows else _flat(result)

    method.__name__, method.__doc__ = name, f"As a matrix's `{name}`."
    return method


def _of_all(name: str) -> Callable[..., Any]:
    def method(self: "sparse_vector", axis: int | None = None, **options: Any) -> Any:
        if axis not in (None, 0, -1):
            raise ValueError(f"axis is {axis!r}, but a vector has one")
        return getattr(self._row, name)(**options)

    method.__name__, method.__doc__ = name, f"A matrix's `{name}`, of all the items."
    return method


def _attribute(name: str) -> property:
    return property(operator.attrgetter(f"_row.{name}"), doc=f"As a matrix's `{name}`.")


class sparse_vector(Protocols):
    """A row or a column, such as ``A[0]``. It has the commonest methods of scipy's 1-D arrays.

    ``reshape(1, -1)`` and ``reshape(-1, 1)`` make a matrix of it, which has all the others.

    >>> import spargo
    >>> v = spargo.csr_array([[1.0, 0.0], [2.0, 3.0]])[:, 1]
    >>> v.shape, v.indices, v.toarray()
    ((2,), array([1], dtype=int32), array([0., 3.]))
    """

    ndim = 1

    def __init__(self, row: csr_array) -> None:
        self._row = row

    @property
    def shape(self) -> tuple[int]:
        """The length."""
        return (self._row.shape[1],)

    @property
    def coords(self) -> tuple[Any]:
        """`indices`, in a tuple."""
        return (self._row.indices,)

    @property
    def T(self) -> "sparse_vector":
        """The vector itself."""
        return self

    dtype, device, data = _attribute("dtype"), _attribute("device"), _attribute("data")
    nnz = size = _attribute("nnz")
    indices = col = _attribute("indices")

    toarray, todense = _of_row("toarray"), _of_row("todense")
    copy, conj, astype, to = _of_row("copy"), _of_row("conj"), _of_row("astype"), _of_row("to")
    multiply, power, sqrt = _of_row("multiply"), _of_row("power"), _of_row("sqrt")
    maximum, minimum = _of_row("maximum"), _of_row("minimum")
    __add__, __radd__ = _of_row("__add__"), _of_row("__radd__")
    __sub__, __rsub__ = _of_row("__sub__"), _of_row("__rsub__")
    __mul__ = __rmul__ = _of_row("__mul__")
    __truediv__, __pow__ = _of_row("__truediv__"), _of_row("__pow__")
    __neg__, __abs__ = _of_row("__neg__"), _of_row("__abs__")
    __eq__, __ne__ = _of_row("__eq__"), _of_row("__ne__")
    __lt__, __le__ = _of_row("__lt__"), _of_row("__le__")
    __gt__, __ge__ = _of_row("__gt__"), _of_row("__ge__")

    sum, mean, count_nonzero = _of_all("sum"), _of_all("mean"), _of_all("count_nonzero")
    max, argmax = _of_all("max"), _of_all("argmax")
    min, argmin = _of_all("min"), _of_all("argmin")

    def nonzero(self) -> tuple[Any]:
        """The places of the entries that are not zero, in a tuple."""
        return (self._row.nonzero()[1],)

    def reshape(self, *shape: int | Pair) -> Any:
        """A new matrix of the same items."""
        return self._row.reshape(*shape)

    def to_scipy(self) -> Any:
        """scipy's ``coo_array`` of one dimension."""
        return self._row.to_scipy().tocoo().reshape(self.shape)

    def __getitem__(self, key: Any) -> Any:
        return self._row[0, *(key if isinstance(key, tuple) else (key,))]

    def __matmul__(self, other: Any) -> Any:
        if isinstance(other, sparse_vector):
            if other.shape != self.shape:
                raise ValueError(f"dimension mismatch: {self.shape} and {other.shape}")
            return self.multiply(other).sum()
        return (self._row @ other)[0]

    dot = __matmul__
    dot.__doc__ = "``v @ x``."

    def __rmatmul__(self, other: Any) -> Any:
        return self @ (np.asarray(other) if isinstance(other, list | tuple) else other).T

    def __repr__(self) -> str:
        facts = f"shape {self.shape} and {self.nnz} stored values, on {self.device}"
        return f"<sparse_vector of {self.dtype} with {facts}>"


KINDS["vector", False] = sparse_vector
