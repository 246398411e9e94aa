"""The product that PyTorch differentiates, maps or traces."""

from typing import Any

from .._interop.tensors import is_traced
from .._methods.base import Base
from .._ops.multiply import check_shape
from . import _autograd
from . import _derivatives as derivatives
from ._matrices import entries_of, factors, is_autocast, stored_places


def product(matrix: Base, x: Any) -> Any:
    check_shape(matrix.shape, tuple(x.shape))
    storage = matrix._storage
    if not (storage.needs_torch() or is_traced(x) or is_autocast(x.device.type)):
        # The values are constants, so they need not become a tensor, nor their format CSR.
        return _autograd.product(storage, matrix._transposed, matrix._conjugated, x)
    values, x = factors(entries_of(matrix, x), x)
    return derivatives.multiply(*stored_places(storage).arguments(), values, x, matrix._transposed)
