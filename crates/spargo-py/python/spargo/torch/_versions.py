"""Keeping a matrix's values for a backward pass, whatever is done to them before it.

PyTorch's own way, a count of writes, misses those through numpy, CuPy and ``tensor.data``. So
values that other code can write are copied. Products between which they did not change share one
copy, so that a long recurrence does not hold one a step.
"""

import weakref
from functools import cached_property
from typing import Any

import numpy as np
import torch

from .._interop import dense
from .._interop.tensors import current_stream
from .._native import Array
from .._ops.tensor_product import torch_form
from .._storage import Values, Version
from . import _patterns

# A comparison on a card makes the host wait, which is worth it only once copies pile up.
_COPIES_BEFORE_COMPARING = 4


class _OnCard(Version):
    """A copy in PyTorch's memory, which its allocator reuses from step to step."""

    def __init__(self, source: Array) -> None:
        dtype, device, card = torch_form(source.dtype, source.device)
        self.tensor = torch.empty(source.shape, dtype=dtype, device=device)
        source.copy_to(current_stream(card), self.listed())

    @cached_property
    def items(self) -> Array:  # type: ignore[override]
        with torch._C._DisableFuncTorch():
            return Array.from_dlpack(torch.to_dlpack(self.tensor), mutable=True)

    def listed(self) -> tuple[int, str, int]:
        return _patterns.items(self.tensor)

    def equals(self, other: Any) -> bool:
        return bool(torch.equal(self.tensor.view(torch.int32), other.tensor.view(torch.int32)))


def version_of(values: Values) -> Version:
    """The values as they are."""
    if values.is_private:
        return values.version()
    items = values.items
    live = [version for reference in values.copies if (version := reference())]
    if items.device == "cpu":
        if live and _same_bits(live[-1].items, items):
            return live[-1]
        version = Version(dense.copied(items))
    else:
        # Inside a transform of torch.func, a new tensor would have no memory.
        with torch._C._DisableFuncTorch():
            version = _OnCard(items)
            is_piling = len(live) >= _COPIES_BEFORE_COMPARING
            if (
                is_piling
                and not torch.cuda.is_current_stream_capturing()
                and version.equals(live[-1])
            ):
                return live[-1]
    values.copies = [*values.copies[1 - _COPIES_BEFORE_COMPARING :], weakref.ref(version)]
    return version


def _same_bits(first: Array, second: Array) -> bool:
    word = np.uint32 if first.dtype.itemsize == 4 else np.uint64
    return np.array_equal(dense.to_numpy(first).view(word), dense.to_numpy(second).view(word))
