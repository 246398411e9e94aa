"""The product of two sparse matrices."""

from typing import Any

from .. import _native
from .._interop import dense
from .._interop.numbers import promoted
from .._native import Matrix
from .._storage import Storage
from .convert import blocks_of, cast
from .elementwise import truths


def check_factors(a: Any, b: Any) -> None:
    if a.shape[1] != b.shape[0]:
        raise ValueError(
            f"dimension mismatch: a matrix of shape {a.shape} multiplies one with "
            f"{a.shape[1]} rows, not one of shape {b.shape}"
        )
    dense.check_device("the second factor", b.device, a.device)


def multiplied(a: Matrix, b: Matrix, mask: Matrix | None = None) -> Matrix:
    """AB. With no mask, a block matrix gives blocks as high as its own and as wide as B's."""
    dtype = promoted(a.values.dtype, b.values.dtype)
    product = _native.matmul(cast(a, dtype), cast(b, dtype), mask)
    if not a.blocks or mask is not None:
        return product
    (height, _), column_major = a.blocks
    return product.blocked((height, blocks_of(b)[0][1]), column_major)


def operated(a: Any, b: Any) -> Storage:
    """``a @ b`` of two `sparray`s. As in scipy, booleans give booleans."""
    check_factors(a, b)
    product = multiplied(a._matrix(), b._matrix())
    is_boolean = a._storage.is_boolean and b._storage.is_boolean
    return Storage(
        truths(product) if is_boolean else product, a._storage.origin, is_boolean=is_boolean
    )
