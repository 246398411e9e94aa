"""What iterations do with dense vectors of any library. On a GPU none of it waits."""

from typing import Any

import numpy as np

from .. import _native
from .._interop import dense
from .._interop.libraries import NUMPY, lend, library_of
from .._interop.numbers import Dtype, promoted, scalar, value_dtype
from .._native import Array


def axpby(alpha: Any, x: Any, beta: Any, y: Any) -> Any:
    """Overwrite the vector y with ``alpha * x + beta * y`` in one pass, and return it.

    If beta is 0, y is not read. A coefficient may be what `vdot` or `norm` returned.

    >>> import spargo
    >>> import numpy as np
    >>> x, y = np.array([3.0, 4.0]), np.ones(2)
    >>> spargo.axpby(spargo.norm(x), x, -1, y)
    array([14., 19.])
    """
    source, target = lend(x, "x"), library_of(y).lend_output(y, "y")
    _check_alike(source, target)
    dtype = target.dtype
    if dtype.char not in "fdFD":
        raise TypeError(f"y holds {dtype}, not float32, float64, complex64 or complex128")
    items, sums = dense.packed(source, dtype), dense.packed(target, dtype)
    items = dense.copied(items) if items.overlaps(sums) else items
    _native.axpby(_factor(alpha, "alpha", target), items, _factor(beta, "beta", target), sums)
    if sums is not target:
        dense.assign(target, sums)
    for library in {library_of(x), library_of(y)}:
        library.settle(target.device)
    return y


def vdot(x: Any, y: Any) -> Any:
    """The inner product of two vectors. It conjugates x, as numpy's ``vdot`` does.

    The result is numpy's scalar, or else an array of x's kind with no dimensions, on its device.
    """
    first, second = lend(x, "x"), lend(y, "y")
    _check_alike(first, second)
    dtype = value_dtype(promoted(first.dtype, second.dtype))
    result = _reduce(x, dense.packed(first, dtype), dense.packed(second, dtype), dtype)
    library_of(y).settle(first.device)
    return result


def norm(x: Any) -> Any:
    """The Euclidean norm of a vector, whose squares never overflow. The result is as `vdot`'s."""
    items = lend(x, "x")
    _check_alike(items, items)
    dtype = value_dtype(items.dtype)
    return _reduce(x, dense.packed(items, dtype), None, np.dtype(dtype.char.lower()))


def _reduce(like: Any, x: Array, y: Array | None, dtype: Dtype) -> Any:
    library = library_of(like)
    result, item = library.allocate(like, x.device, (), dtype)
    _native.reduce(x, y, item)
    library.settle(x.device)
    return result[()] if library is NUMPY else library.present(like, result)


def _check_alike(x: Array, y: Array) -> None:
    if len(x.shape) != 1:
        raise ValueError(f"x has shape {x.shape}, not one dimension")
    if x.shape != y.shape:
        raise ValueError(f"dimension mismatch: x has shape {x.shape} but y has shape {y.shape}")
    if x.device != y.device:
        raise ValueError(f"x is on {x.device} but y is on {y.device}")


def _factor(value: Any, name: str, y: Array) -> complex | Array:
    """A coefficient, which stays on y's card if it is there."""
    if (
        getattr(value, "ndim", None) == 0
        and (item := lend(value, name)).device == y.device != "cpu"
    ):
        return dense.copied(item.reshaped((1,)), y.dtype)
    number = scalar(value, name)
    if number.imag and y.dtype.kind != "c":
        raise TypeError(f"{name} is {number}, but y holds {y.dtype}")
    return complex(number)
