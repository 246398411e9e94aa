"""The product with a plain tensor, in so few steps that a small one costs only its launch."""

import functools
import sys
from typing import Any

from .._interop.numbers import Dtype, Pair
from .._interop.tensors import check_storage, current_stream
from .._native import Matrix


@functools.cache
def _form(dtype: Dtype, device: str) -> tuple[Any, Any, int]:
    """PyTorch's names for a type and a device, and the number of the card or -1."""
    torch, (kind, _, number) = sys.modules["torch"], device.partition(":")
    named = torch.device("cpu") if kind == "cpu" else torch.device("cuda", int(number))
    return getattr(torch, dtype.name), named, int(number or -1)


@functools.lru_cache(64)
def _stream(card: int, handle: int) -> Any:
    """PyTorch's object for the current stream, which has this handle."""
    return sys.modules["torch"].cuda.current_stream(card)


def times_tensor(matrix: Matrix, own: Dtype, home: str, size: Pair, x: Any) -> Any:
    """A·x on the current stream, for a matrix of this type, device and size.

    It gives None unless x is packed, and of the right type, shape and device.
    """
    (dtype, device, card), (rows, columns) = _form(own, home), size
    shape = x.shape
    if not (
        x.dtype is dtype
        and x.device == device
        and 0 < len(shape) <= 2
        and shape[0] == columns
        and x.is_contiguous()
        and not (x.is_conj() or x.is_neg())
        and not x._is_zerotensor()
        and (address := x.data_ptr())
        and address % dtype.itemsize == 0
    ):
        return None
    check_storage(x, "x")
    width, stream = 1 if len(shape) == 1 else shape[1], current_stream(card)
    y = x.new_empty(rows if len(shape) == 1 else (rows, width))
    if card >= 0:
        # If x belongs to another stream, its memory must not be reused before the product ends.
        x.record_stream(_stream(card, stream))
    matrix.multiply_at(stream, address, y.data_ptr(), width)
    return y
