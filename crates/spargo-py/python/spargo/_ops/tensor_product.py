"""The product with a plain tensor, in so few steps that a small one costs only its launch."""

import functools
import sys
from typing import Any

from .._interop.numbers import Dtype, Pair
from .._interop.tensors import check_storage, current_stream, is_recorded
from .._native import Matrix
from .._storage import Storage


@functools.cache
def torch_form(dtype: Dtype, device: str) -> tuple[Any, Any, int]:
    """PyTorch's names for a type and a device, and the number of the card or -1."""
    torch, (kind, _, number) = sys.modules["torch"], device.partition(":")
    named = torch.device("cpu") if kind == "cpu" else torch.device("cuda", int(number))
    return getattr(torch, dtype.name), named, int(number or -1)


@functools.lru_cache(64)
def _stream(card: int, handle: int) -> Any:
    """PyTorch's object for the current stream, which has this handle."""
    return sys.modules["torch"].cuda.current_stream(card)


def is_plain(x: Any) -> bool:
    """Whether this is an ordinary tensor, which nothing in PyTorch but autograd may be watching."""
    torch = sys.modules["torch"]
    native = torch._C
    return not (
        torch.compiler.is_dynamo_compiling()
        or type(x) is not torch.Tensor
        or x.layout is not torch.strided
        or native._are_functorch_transforms_active()
        or native._functorch.is_legacy_batchedtensor(x)
        or native._len_torch_dispatch_stack()
        or native._is_torch_function_mode_enabled()
        or native._is_tracing()
        or native._is_any_autocast_enabled()
        or torch.autograd.forward_ad._current_level >= 0
    )


def plain_matrix(storage: Storage) -> Matrix | None:
    """The native matrix, unless its values need PyTorch's or CuPy's care."""
    if storage.holds is not None:
        return None
    if (owner := storage.values.owner) is None:
        return storage.unchecked
    if storage.values.may_be_cupys or (owner.tensor is not None and is_recorded(owner.tensor)):
        return None
    return storage.current()


def times_tensor(matrix: Matrix, own: Dtype, home: str, size: Pair, x: Any) -> Any:
    """A·x on the current stream, for a matrix of this type, device and size.

    It gives None unless x is packed, and of the right type, shape and device.
    """
    (dtype, device, card), (rows, columns) = torch_form(own, home), size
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
