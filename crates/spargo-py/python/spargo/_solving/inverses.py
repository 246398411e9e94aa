"""From whatever a solver is given as its preconditioner to what the native half takes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .._interop import dense
from .._interop.numbers import Dtype, promoted
from .._matrix import sparray
from .multigrid import amg
from .operators import product_of
from .preconditioners import Preconditioner, block_jacobi, ic0, ilu0
from .system import Inverse

# The preconditioners that a solver makes for itself when it is given their names.
BY_NAME: dict[str, Callable[[Any], Preconditioner]] = {
    "block_jacobi": block_jacobi,
    "ilu0": ilu0,
    "ic0": ic0,
    "amg": amg,
}


def is_named(given: Any, name: str) -> bool:
    return isinstance(given, str) and given == name


def dtype_of(given: Any) -> Dtype:
    """An operator's type, or one that promotes to any other if it states none of numpy's."""
    dtype = getattr(given, "dtype", None)
    return dtype if isinstance(dtype, np.dtype) else np.dtype(bool)


def holding(m: Any, dtype: Dtype) -> Dtype:
    """The type of a solve, made complex if the preconditioner is."""
    return promoted(dtype, np.dtype(np.complex64)) if dtype_of(m).kind == "c" else dtype


def inverse_of(m: Any, a: Any, b: Any, rows: int, device: str) -> Inverse:
    """Any preconditioner but Jacobi, as the native half takes it."""
    if m is None or is_named(m, "jacobi"):
        return None
    if isinstance(m, str):
        if m not in BY_NAME:
            names = ", ".join(map(repr, ["jacobi", *BY_NAME]))
            raise ValueError(f"preconditioner is {m!r}, not one of {names} or None")
        if not isinstance(a, sparray):
            raise TypeError(f"{m} needs the entries of a matrix, and A is an operator")
        m = BY_NAME[m](a)
    apply = product_of(m, "the preconditioner", b, rows)
    if not isinstance(m, Preconditioner):
        return apply
    dense.check_device("the preconditioner", m.device, device)
    return m
