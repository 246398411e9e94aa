"""The options of `spargo.read` and `spargo.mpi.read`."""

import numbers
import sys
from collections.abc import Sequence, Set
from dataclasses import dataclass


@dataclass
class Reading:
    """How a file is read, as the native half takes it. None is each option's default."""

    typestr: str | None
    columns: Sequence[str | int | None] | None
    shape: tuple[int, int] | None
    symmetric: bool | None
    index_base: int | None
    max_dimension: int | None
    max_entries: int | None
    max_line: int | None
    max_expansion: int | None

    def __post_init__(self) -> None:
        for name in "index_base", "max_dimension", "max_entries", "max_line", "max_expansion":
            if (value := getattr(self, name)) is not None:
                setattr(self, name, _count(value, name))
        if self.index_base not in (None, 0, 1):
            raise ValueError(f"index_base is {self.index_base}, not 0 or 1")
        if self.columns is not None:
            self.columns = _columns(self.columns)
        if self.shape is not None:
            if not hasattr(self.shape, "__len__") or len(self.shape) != 2:
                raise ValueError(f"shape is {self.shape!r}, not (rows, columns)")
            self.shape = _count(self.shape[0], "shape[0]"), _count(self.shape[1], "shape[1]")
        if self.symmetric is not None:
            if self.symmetric not in (False, True):
                raise TypeError(f"symmetric is {self.symmetric!r}, not True or False")
            self.symmetric = bool(self.symmetric)


def _columns(columns: Sequence[str | int | None]) -> tuple[str | int, ...]:
    if isinstance(columns, str | Set) or len(columns) not in (2, 3):
        raise ValueError(
            f"columns is {columns!r}, not (source, target) or (source, target, weight)"
        )
    return tuple(
        column if isinstance(column, str) else _count(column, f"columns[{at}]")
        for at, column in enumerate(columns)
        if at < 2 or column is not None
    )


def _count(value: object, name: str) -> int:
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} is a {type(value).__name__}, not an integer")
    if int(value) < 0:
        raise ValueError(f"{name} is {value}, which is negative")
    return min(int(value), sys.maxsize)
