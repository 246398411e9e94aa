"""The product in PyTorch's own operations, for a tracer to record.

The graph then stands alone: it can be exported, and run where spargo is absent.
"""

from typing import Any

import numpy as np
import torch

from .._interop import dense
from .._interop.libraries import TORCH
from .._interop.numbers import promoted
from .._interop.owners import Tensor
from .._interop.tensors import refuse_gradient
from .._native import Array, Matrix
from .._ops.multiply import check_shape
from .._storage import Storage


def constant(tensor: Any) -> Any:
    """A tensor that was made behind the tracer's back, as one that it knows."""
    return tensor if torch.jit.is_tracing() else torch.ops.aten.lift_fresh(tensor)


def values_of(storage: Storage) -> Any:
    """The values in their stored order, as a tensor that shares them if it can."""
    values = storage.values
    if isinstance(values.owner, Tensor):
        refuse_gradient(values.tensor, "the matrix's values")
        values.owner.check_form()
        return (values.tensor.mT if storage.is_column_major else values.tensor).flatten()
    items = storage.current().values
    if not items.writable:
        return constant(TORCH.wrap(dense.copied(items)))
    values.give_away()
    return constant(TORCH.wrap(items))


def product(pattern: Matrix, values: Any, transposed: bool, conjugated: bool, x: Any) -> Any:
    """A view of the matrix with this pattern and these values, times x."""
    height, width = pattern.shape[::-1] if transposed else pattern.shape
    check_shape((height, width), tuple(x.shape))
    dense.check_device("x", str(x.device), str(values.device))
    rows, columns, positions, is_mirrored = (
        torch.from_numpy(it).to(x.device) for it in _entries(pattern)
    )
    entries = values.index_select(0, positions)
    if pattern.structure == "hermitian":
        entries = torch.where(is_mirrored, entries.conj(), entries)
    if transposed:
        rows, columns = columns, rows

    given = "float32" if x.dtype == torch.bfloat16 else str(x.dtype).removeprefix("torch.")
    dtype = getattr(torch, promoted(pattern.values.dtype, np.dtype(given)).name)
    entries = (entries.conj() if conjugated else entries).to(dtype)
    # Unflattening changes nothing, but has the graph refuse an x of another length.
    picked = x.unflatten(0, (width,)).to(dtype).index_select(0, columns)
    terms = picked * (entries[:, None] if x.ndim == 2 else entries)
    return terms.new_zeros((height, *x.shape[1:])).index_add(0, rows, terms)


def _entries(pattern: Matrix) -> tuple[dense.Host, ...]:
    """Each entry's row and column, where its value is, and whether that is its mirror image's."""
    numbers = np.arange(pattern.values.shape[0], dtype=np.float64)
    stored = pattern.with_values(Array.from_buffer(numbers))
    whole = stored.general()
    rows, positions = _rows(whole), dense.to_numpy(whole.values).astype(np.int64)
    columns = dense.to_numpy(whole.indices(True, "cpu")).astype(np.int64)
    homes = rows if pattern.blocks else _rows(stored)[positions]
    return rows, columns, positions, homes != rows


def _rows(matrix: Matrix) -> dense.Host:
    lengths = np.diff(dense.to_numpy(matrix.indices(False, "cpu")))
    return np.repeat(np.arange(lengths.size), lengths)
