"""Scalars, sizes and value types."""

import numbers
import operator
from typing import Any, TypeAlias

import numpy as np

from .tensors import refuse_gradient

Dtype: TypeAlias = np.dtype[Any]
Pair: TypeAlias = tuple[int, int]


def named_dtype(dtype: Any) -> Dtype:
    """The type that the caller names, as numpy or PyTorch does."""
    is_torch = type(dtype).__module__ == "torch"
    named: Dtype = np.dtype(str(dtype).removeprefix("torch.") if is_torch else dtype)
    return named


def held_dtype(dtype: Any) -> Dtype:
    """The value type that stands for the named one. Integers and booleans are held as float64."""
    named = named_dtype(dtype)
    return chosen_dtype(np.float64 if named.kind in "biu" else named)


def chosen_dtype(dtype: Any) -> Dtype:
    """The value type that the caller names."""
    chosen = named_dtype(dtype)
    if chosen.char not in "fdFD":
        raise TypeError(f"a matrix holds float32, float64, complex64 or complex128, not {chosen}")
    return chosen.newbyteorder("=")


def value_dtype(given: Dtype) -> Dtype:
    """The value type that holds numbers of this type."""
    return chosen_dtype(np.promote_types(given, np.float64 if given.kind in "biu" else np.float32))


def promoted(first: Dtype, second: Dtype, *coefficients: complex) -> Dtype:
    """The type of a result. A coefficient can make it complex, but never more precise."""
    dtype = np.promote_types(first, second)
    for coefficient in coefficients:
        if isinstance(coefficient, complex):
            return np.promote_types(dtype, np.complex64)
    return dtype


def promoted_by(dtype: Dtype, value: Any) -> Dtype:
    """The type of a result with a scalar. numpy's can raise the precision, and Python's cannot."""
    own = value.dtype if isinstance(value, np.generic | np.ndarray) else dtype
    return value_dtype(promoted(dtype, own, scalar(value, "the scalar")))


def holds_bool(array: object) -> bool:
    """Whether this is any library's array of booleans."""
    dtype = getattr(array, "dtype", None)
    return dtype.kind == "b" if isinstance(dtype, np.dtype) else str(dtype) == "torch.bool"


def is_scalar(value: object) -> bool:
    return isinstance(value, numbers.Number) or getattr(value, "ndim", None) == 0


def scalar(value: Any, name: str) -> complex:
    """Python's own number, from any number or any library's array of no dimensions."""
    if type(value) in (int, float, complex):
        return value  # type: ignore[no-any-return]
    refuse_gradient(value, name)
    number = value.item() if getattr(value, "ndim", None) == 0 else value
    if not isinstance(number, numbers.Complex):
        raise TypeError(f"{name} is a {type(value).__name__}, not a number")
    return float(number) if isinstance(number, numbers.Real) else complex(number)


def reciprocal(divisor: Any) -> Any:
    """One over a scalar, in the type that numpy 2 gives it under any version of numpy."""
    number = scalar(divisor, "the divisor")
    if not isinstance(divisor, np.generic | np.ndarray):
        return 1 / number
    return np.reciprocal(np.asarray(number, value_dtype(divisor.dtype)))


def real(value: Any, name: str) -> float:
    number = scalar(value, name)
    if isinstance(number, float | int):
        return number
    raise TypeError(f"{name} is {number}, not a real number")


def pair(value: Any, name: str) -> Pair:
    """A shape or a block's shape."""
    try:
        rows, columns = map(operator.index, value)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name} is {value!r}, not two integers") from None
    if min(rows, columns) < 0 or max(rows, columns) >= 2**63:
        raise ValueError(f"{name} is {(rows, columns)}, and each side must be in [0, 2**63)")
    return rows, columns


def cut_of(threshold: Any, percent: Any) -> float:
    """Whichever of `prune`'s two arguments was given."""
    if (threshold is None) == (percent is None):
        raise TypeError("prune takes either a threshold or a percent")
    return real(threshold, "threshold") if percent is None else real(percent, "percent")
