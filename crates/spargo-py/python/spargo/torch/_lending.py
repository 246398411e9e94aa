"""From a native matrix to tensors. No tracer sees any of this."""

from typing import Any

import numpy as np
import torch

from .._interop import dense
from .._interop.libraries import TORCH
from .._interop.owners import Tensor
from .._native import Array, Matrix
from .._storage import Storage, shaped_values
from ._patterns import Places, places_of, torch_device, unobserved


def lent_places(storage: Storage) -> Places:
    if storage.places is None:
        pattern = storage.unchecked.pattern
        storage.places = _expanded(storage.unchecked) if pattern is None else places_of(pattern)
    places: Places = storage.places
    return places


def lent_values(storage: Storage) -> Any:
    """The matrix's data, as a tensor that shares it if it can."""
    values = storage.values
    if values.tensor is not None:
        if isinstance(values.owner, Tensor):
            values.owner.check_form()
        return values.tensor
    matrix = storage.current()
    if storage.lent is not None and storage.lent[0] is values.items:
        return storage.lent[1]
    with unobserved():
        if not values.items.writable:
            return TORCH.wrap(dense.copied(shaped_values(matrix)))
        values.give_away()
        storage.lent = values.items, TORCH.wrap(shaped_values(matrix))
    return storage.lent[1]


# A `Deferred` calls these from compiled code, in which they must run as they are.
places_of_storage, values_of_storage = map(torch._disable_dynamo, (lent_places, lent_values))


def _expanded(matrix: Matrix) -> Places:
    """The places of every entry of a matrix that stores blocks or one triangle."""
    device = matrix.values.device
    numbers = np.arange(matrix.values.shape[0], dtype=np.float64)
    stored = matrix.with_values(Array.from_buffer(numbers))
    whole = stored.general()
    positions = dense.to_numpy(whole.values).astype(np.int64)
    pattern = whole.with_values(dense.moved(whole.values, device)).pattern
    assert pattern is not None
    places = places_of(pattern)
    with unobserved():
        if matrix.blocks and matrix.blocks[1]:
            # These count along each block's columns, and `data` is flattened along its rows.
            height, width = matrix.blocks[0]
            block, within = np.divmod(positions, height * width)
            positions = block * height * width + within % height * width + within // height
        places.positions = torch.from_numpy(positions).to(torch_device(device))
        if matrix.structure == "hermitian":
            is_mirrored = _rows(stored)[positions] != _rows(whole)
            places.is_mirrored = torch.from_numpy(is_mirrored).to(torch_device(device))
    return places


def _rows(matrix: Matrix) -> dense.Host:
    lengths = np.diff(dense.to_numpy(matrix.indices(False, "cpu")))
    return np.repeat(np.arange(lengths.size), lengths)
