"""From a native matrix to other libraries' matrices."""

import warnings
from typing import Any

import numpy as np

from ._libraries import CUPY, NUMPY, TORCH, Library
from ._native import Matrix
from ._numbers import Pair
from ._storage import moved, scaled, shaped_values


def arrays(matrix: Matrix, library: Library, device: str) -> tuple[Any, Any, Any]:
    """The values, and copies of the columns and the offsets."""
    columns, offsets = matrix.indices(True, device), matrix.indices(False, device)
    return library.wrap(shaped_values(matrix)), library.wrap(columns), library.wrap(offsets)


def _ready(matrix: Matrix, device: str, copy: bool, keep_blocks: bool = True) -> Matrix:
    """The matrix on the device with every entry stored."""
    ready = moved(matrix if matrix.blocks and keep_blocks else matrix.general(), device)
    if ready.blocks and _padded_shape(ready) != ready.shape:
        # The padding is about to become part of the matrix, and converting clears it.
        return ready.blocked(*ready.blocks)
    return scaled(ready) if copy and ready.values.overlaps(matrix.values) else ready


def _padded_shape(matrix: Matrix) -> Pair:
    (rows, columns), (height, width) = matrix.shape, matrix.blocks[0] if matrix.blocks else (1, 1)
    return rows + -rows % height, columns + -columns % width


def warn_of_padding(matrix: Matrix, shape: Pair, receiver: object, stacklevel: int) -> None:
    if shape != matrix.shape:
        warnings.warn(
            f"{receiver} needs a shape that the block divides, so {matrix.shape} is padded to "
            f"{shape}; convert with tocsr() first to keep it",
            stacklevel=stacklevel + 1,
        )


def to_scipy(matrix: Matrix, copy: bool) -> Any:
    import scipy.sparse

    ready = _ready(matrix, "cpu", copy)
    kind = scipy.sparse.bsr_array if ready.blocks else scipy.sparse.csr_array
    result = kind(arrays(ready, NUMPY, "cpu"), shape=_padded_shape(ready))
    warn_of_padding(matrix, result.shape, "scipy", stacklevel=3)
    result.has_canonical_format = True
    return result


def to_cupy(matrix: Matrix, device: str, copy: bool) -> Any:
    import cupyx.scipy.sparse

    ready = _ready(matrix, device, copy, keep_blocks=False)
    values, columns, offsets = arrays(ready, CUPY, device)
    with values.device:
        result = cupyx.scipy.sparse.csr_matrix((values, columns, offsets), shape=ready.shape)
    if max(*ready.shape, values.size) > np.iinfo(result.indices.dtype).max:
        raise OverflowError("this CuPy has only 32-bit indices, and the matrix needs int64")
    result.has_canonical_format = True
    return result


def to_torch(matrix: Matrix, copy: bool) -> Any:
    import torch

    device = matrix.values.device
    ready = _ready(matrix, device, copy)
    values, columns, offsets = arrays(ready, TORCH, device)
    make = torch.sparse_bsr_tensor if ready.blocks else torch.sparse_csr_tensor
    shape = _padded_shape(ready)
    warn_of_padding(matrix, shape, "PyTorch", stacklevel=3)
    return make(offsets, columns, values, shape, device=values.device, check_invariants=False)
