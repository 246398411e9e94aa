"""The options of `spargo.read` and `spargo.mpi.read`."""

import numbers
import sys
from dataclasses import dataclass


@dataclass
class Reading:
    """How a file is read, as the native half takes it. None is each option's default."""

    typestr: str | None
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


def _count(value: object, name: str) -> int:
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"{name} is a {type(value).__name__}, not an integer")
    if int(value) < 0:
        raise ValueError(f"{name} is {value}, which is negative")
    return min(int(value), sys.maxsize)
