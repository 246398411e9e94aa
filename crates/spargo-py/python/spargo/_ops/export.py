"""From a matrix to other libraries' matrices."""

import warnings
from typing import Any

import numpy as np

from .._interop.libraries import CUPY, NUMPY, TORCH, Library
from .._interop.numbers import Pair
from .._native import Matrix
from .._storage import Storage, shaped_values
from .convert import moved, scaled


def _ready(matrix: Matrix, device: str, keep_blocks: bool = True) -> Matrix:
    """The matrix on the device with every entry stored."""
    ready = moved(matrix if matrix.blocks and keep_blocks else matrix.general(), device)
    if ready.blocks and padded_shape(ready) != ready.shape:
        # The padding is about to become part of the matrix, and converting clears it.
        return ready.blocked(*ready.blocks)
    return ready


def _arrays(storage: Storage, matrix: Matrix, library: Library, copy: bool) -> tuple[Any, Any, Any]:
    """The values, columns and offsets of a matrix that was made from this storage."""
    values, device = storage.values, matrix.values.device
    if not matrix.values.overlaps(values.items):
        data = library.wrap(shaped_values(matrix))
    elif copy or (data := values.shared_with(library, matrix)) is None:
        data = library.wrap(shaped_values(scaled(matrix)))
    columns, offsets = matrix.indices(True, device), matrix.indices(False, device)
    return data, library.wrap(columns), library.wrap(offsets)


def host_arrays(storage: Storage) -> tuple[Any, Any, Any]:
    """The stored values, columns and offsets as numpy's arrays, which may share the values."""
    return _arrays(storage, moved(storage.current(), "cpu"), NUMPY, copy=False)


def padded_shape(matrix: Matrix) -> Pair:
    (rows, columns), (height, width) = matrix.shape, matrix.blocks[0] if matrix.blocks else (1, 1)
    return rows + -rows % height, columns + -columns % width


def warn_of_padding(matrix: Matrix, shape: Pair, receiver: object, stacklevel: int) -> None:
    if shape != matrix.shape:
        warnings.warn(
            f"{receiver} needs a shape that the block divides, so {matrix.shape} is padded to "
            f"{shape}; convert with tocsr() first to keep it",
            stacklevel=stacklevel + 1,
        )


def to_scipy(storage: Storage, matrix: Matrix, copy: bool) -> Any:
    import scipy.sparse

    ready = _ready(matrix, "cpu")
    kind = scipy.sparse.bsr_array if ready.blocks else scipy.sparse.csr_array
    result = kind(_arrays(storage, ready, NUMPY, copy), shape=padded_shape(ready))
    warn_of_padding(matrix, result.shape, "scipy", stacklevel=3)
    result.has_canonical_format = True
    return result


def to_cupy(storage: Storage, matrix: Matrix, device: str, copy: bool) -> Any:
    import cupyx.scipy.sparse

    ready = _ready(matrix, device, keep_blocks=False)
    values, columns, offsets = _arrays(storage, ready, CUPY, copy)
    with values.device:
        result = cupyx.scipy.sparse.csr_matrix((values, columns, offsets), shape=ready.shape)
    if max(*ready.shape, values.size) > np.iinfo(result.indices.dtype).max:
        raise OverflowError("this CuPy has only 32-bit indices, and the matrix needs int64")
    result.has_canonical_format = True
    return result


def to_torch(storage: Storage, matrix: Matrix, copy: bool) -> Any:
    import torch

    ready = _ready(matrix, storage.device)
    values, columns, offsets = _arrays(storage, ready, TORCH, copy)
    make = torch.sparse_bsr_tensor if ready.blocks else torch.sparse_csr_tensor
    shape = padded_shape(ready)
    warn_of_padding(matrix, shape, "PyTorch", stacklevel=3)
    result = make(offsets, columns, values, shape, device=values.device, check_invariants=False)
    if values.data_ptr() == storage.values.items.span[0]:
        storage.values.note_sparse_tensor(result)
    return result
