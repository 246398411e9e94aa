"""The last step of every function here."""

from typing import Any

from .._methods.base import bound
from .._storage import Storage


def finished(storage: Storage, format: str | None, dtype: Any = None, old: bool = False) -> Any:
    """New, general CSR in the format and type that the caller asked for. CSR stands for DIA."""
    matrix = bound("coo" if format == "coo" else "csr", storage, old=old)
    matrix = matrix if dtype is None else matrix.astype(dtype, copy=False)
    return matrix if format == "dia" else matrix.asformat(format)
