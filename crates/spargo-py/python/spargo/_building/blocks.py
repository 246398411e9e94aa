"""Matrices from other matrices. An operand is anything that `csr_array` takes as an array."""

import operator
import sys
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .. import _native
from .._formats import issparse, spmatrix
from .._interop import dense
from .._interop.libraries import NUMPY, library_of
from .._interop.tensors import is_tensor
from .._matrix import as_sparray, sparray
from .._native import Matrix
from .._ops import convert, elementwise
from .._storage import Storage
from .finish import finished


def _is_array(source: Any) -> bool:
    """Whether this operand makes the result an array, and not an `spmatrix`, as in scipy."""
    theirs = getattr(sys.modules.get("scipy.sparse"), "sparray", ())
    is_ours = hasattr(source, "to_scipy") and not isinstance(source, spmatrix)
    return is_ours or isinstance(source, theirs) or is_tensor(source)


def _operand(source: Any) -> sparray:
    is_host = not issparse(source) and library_of(source) is NUMPY
    return as_sparray(np.atleast_2d(source) if is_host else source)


def _made(
    sources: list[Any],
    make: Callable[[list[Matrix]], Matrix],
    format: str | None,
    dtype: Any = None,
    is_array: bool = False,
) -> Any:
    """What `make` builds of the sources, once they are general CSR of one type."""
    if not sources:
        raise ValueError("there are no blocks")
    operands = [_operand(source) for source in sources]
    for operand in operands:
        dense.check_device("another block", operand.device, operands[0].device)
    common = np.result_type(*{operand.dtype for operand in operands})
    matrix = make([convert.cast(operand._general(), common) for operand in operands])
    is_boolean = all(operand._storage.is_boolean for operand in operands)
    storage = Storage(matrix, operands[0]._storage.origin, is_boolean=is_boolean)
    return finished(storage, format or "coo", dtype, not (is_array or any(map(_is_array, sources))))


def _grid(blocks: Iterable[Iterable[Any]], format: str | None, dtype: Any, is_array: bool) -> Any:
    rows = [list(row) for row in blocks]
    sources = [block for row in rows for block in row if block is not None]
    # As in scipy, a full grid of CSR or of CSC stays so.
    formats = {getattr(block, "format", None) for row in rows for block in row}
    format = format or (formats.pop() if formats in ({"csr"}, {"csc"}) else None)

    def make(matrices: list[Matrix]) -> Matrix:
        each = iter(matrices)
        return _native.from_blocks(
            [[None if it is None else next(each) for it in row] for row in rows]
        )

    return _made(sources, make, format, dtype, is_array)


def block_array(blocks: Any, *, format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    """The matrix of a grid of blocks, given by rows. None is a block of zeros.

    >>> import spargo
    >>> A, B = spargo.eye_array(2), spargo.csr_array([[3.0, 4.0]])
    >>> spargo.block_array([[A, B.T], [B, None]]).toarray()
    array([[1., 0., 3.],
           [0., 1., 4.],
           [3., 4., 0.]])
    """
    return _grid(blocks, format, dtype, is_array=True)


def bmat(blocks: Any, format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    """`block_array`, as an `spmatrix` unless a block is a sparse array."""
    return _grid(blocks, format, dtype, is_array=False)


def hstack(blocks: Any, format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    """The blocks side by side."""
    return bmat([blocks], format, dtype)


def vstack(blocks: Any, format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    """The blocks one above the other."""
    return bmat([[block] for block in blocks], format, dtype)


def block_diag(mats: Any, format: str | None = None, dtype: DTypeLike | None = None) -> Any:
    """The blocks along the diagonal."""
    return _made(list(mats), _native.block_diagonal, format, dtype)


def kron(A: Any, B: Any, format: str | None = None) -> Any:
    """The Kronecker product, which has a multiple of B in the place of each entry of A."""
    return _made([A, B], lambda both: _native.kron(*both), format)


def kronsum(A: Any, B: Any, format: str | None = None) -> Any:
    """``kron(I, A) + kron(B, I)`` of two square matrices."""

    def make(both: list[Matrix]) -> Matrix:
        (a, b), values = both, both[0].values
        if a.shape[0] != a.shape[1] or b.shape[0] != b.shape[1]:
            raise ValueError(f"A and B have shapes {a.shape} and {b.shape}, and must be square")
        like_a, like_b = (
            Matrix.identity(values.device, it.shape[0], values.dtype.str) for it in both
        )
        return _native.kron(like_b, a).add(1, 1, _native.kron(b, like_a))

    return _made([A, B], make, format or "csr")


def _band(A: Any, first: int, last: int, format: str | None) -> Any:
    edges = [max(min(operator.index(k), sys.maxsize), -sys.maxsize) for k in (first, last)]
    return _made([A], lambda one: _native.band(one[0], *edges), format)


def tril(A: Any, k: int = 0, format: str | None = None) -> Any:
    """The entries on and below the k-th diagonal."""
    return _band(A, -sys.maxsize, k, format)


def triu(A: Any, k: int = 0, format: str | None = None) -> Any:
    """The entries on and above the k-th diagonal."""
    return _band(A, k, sys.maxsize, format)


def find(A: Any) -> tuple[Any, Any, Any]:
    """The rows, the columns and the values of the entries that are not zero."""
    entries = _made([A], lambda one: elementwise.without_zeros(one[0]), "coo")
    return entries.row, entries.col, entries.data
