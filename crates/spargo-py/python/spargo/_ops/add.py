"""The sum of two matrices."""

from typing import Any

from .._interop import dense
from .._interop.numbers import promoted
from .._native import Matrix
from .convert import cast


def check_terms(a: Any, b: Any) -> None:
    if a.shape != b.shape:
        raise ValueError(f"inconsistent shapes: {a.shape} and {b.shape}")
    dense.check_device("the other term", b.device, a.device)


def added(alpha: complex, a: Matrix, beta: complex, b: Matrix) -> Matrix:
    """αA + βB, in A's format."""
    dtype = promoted(a.values.dtype, b.values.dtype, alpha, beta)
    total = cast(a, dtype).add(alpha, beta, cast(b, dtype))
    return total.blocked(*a.blocks) if a.blocks else total
