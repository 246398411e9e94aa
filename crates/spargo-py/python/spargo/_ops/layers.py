"""The checks that the layers make of any library's arrays."""

from collections.abc import Sequence

from .._interop.numbers import Pair


def check_factors(size: Pair, u: Sequence[int], v: Sequence[int]) -> None:
    rows, columns = size
    if len(u) != 2 or len(v) != 2 or u[0] != rows or v[0] != columns or u[1] != v[1]:
        raise ValueError(
            f"dimension mismatch: U and V have shapes {tuple(u)} and {tuple(v)}, but a "
            f"{rows}×{columns} matrix needs ({rows}, k) and ({columns}, k)"
        )


def check_features(size: Pair, x: Sequence[int]) -> None:
    rows, columns = size
    if len(x) == 0 or x[0] != columns:
        raise ValueError(
            f"dimension mismatch: X has shape {tuple(x)}, but a {rows}×{columns} matrix needs "
            f"{columns} rows"
        )


def check_reduce(reduce: str) -> None:
    if reduce not in ("sum", "mean", "max", "min"):
        raise ValueError(f"reduce is {reduce!r}, not 'sum', 'mean', 'max' or 'min'")


def check_real(name: str, is_complex: bool) -> None:
    if is_complex:
        raise TypeError(f"{name} takes real numbers, not complex ones")
