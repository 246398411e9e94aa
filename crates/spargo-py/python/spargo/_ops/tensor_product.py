"""The product with a plain tensor, in so few steps that a small one costs only its launch."""

import functools
import sys
from typing import Any

from .._interop.numbers import Dtype, Pair
from .._interop.tensors import check_storage, current_stream
from .._native import Matrix
from .._storage import Storage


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


def plain_product(storage: Storage, x: Any) -> Any:
    """A·x for a tensor, or None if anything in PyTorch may be watching or x needs more care."""
    torch = sys.modules["torch"]
    native = torch._C
    if torch.compiler.is_dynamo_compiling() or storage.holds is not None:
        return None
    values = storage.values
    shared = None if values.owner is None else values.owner.tensor
    if (
        type(x) is not torch.Tensor
        or x.layout is not torch.strided
        or (
            native.is_grad_enabled()
            and (x.requires_grad or (shared is not None and shared.requires_grad))
        )
        or native._are_functorch_transforms_active()
        or native._len_torch_dispatch_stack()
        or native._is_torch_function_mode_enabled()
        or native._is_tracing()
        or native._is_any_autocast_enabled()
        or torch.autograd.forward_ad._current_level >= 0
        or (values.owner is not None and values.may_be_cupys)
    ):
        return None
    matrix = storage.unchecked if values.owner is None else storage.current()
    return times_tensor(matrix, storage.dtype, storage.device, storage.shape, x)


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
