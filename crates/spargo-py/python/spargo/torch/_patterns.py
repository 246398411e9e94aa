"""A pattern as tensors, which operators take, and the native pattern that those stand for.

Kernels never read the tensors, which anyone could write. They read a validated copy, which is kept
with the tensors of a matrix or a module. Any other tensors are validated on each call, since a
compiler may reuse their memory without a trace.
"""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch.utils._python_dispatch import _disable_current_modes

from .._interop import dense
from .._interop.libraries import TORCH
from .._interop.numbers import Pair, value_dtype
from .._interop.owners import Converted, Tensor
from .._interop.tensors import check_storage, current_stream
from .._native import Matrix, Pattern
from .._storage import Values

_NAMES = {
    torch.float16: "f16",
    torch.bfloat16: "bf16",
    torch.float32: "f32",
    torch.float64: "f64",
    torch.complex64: "c64",
    torch.complex128: "c128",
    torch.int32: "i32",
    torch.int64: "i64",
}


class Places:
    """The pattern of a general CSR matrix.

    If that stands for blocks or for one triangle, `positions` says where each entry's value is
    stored, and `is_mirrored` marks the entries that are its conjugate.
    """

    positions: Any = None
    is_mirrored: Any = None

    def __init__(self, indptr: Any, indices: Any, shape: Pair) -> None:
        self.indptr, self.indices, self.shape = indptr, indices, shape

    def arguments(self) -> tuple[Any, Any, int]:
        """The first three of every operator."""
        return constant(self.indptr), constant(self.indices), self.shape[1]

    def native(self, tensor: Any) -> tuple[Matrix, Values]:
        """The native matrix with these values. It shares them, or is brought up to date on use."""
        with unobserved():
            pattern = pattern_of(self.indptr, self.indices, self.shape[1])
            given = TORCH.lend(tensor.detach(), "the matrix's values")
            items = dense.packed(given, value_dtype(given.dtype))
            is_shared = items.span[0] == tensor.data_ptr()
            owner = Tensor(tensor) if is_shared else Converted(tensor)
        return Matrix.of_pattern(pattern, items), Values(items, owner)

    def rows(self) -> Any:
        """The row of each entry."""
        lengths = constant(self.indptr).diff().long()
        return torch.repeat_interleave(lengths, output_size=self.indices.shape[0])


@dataclass
class _Kept:
    """What the storage of a matrix's or a module's column indices carries."""

    # Held, so that no other tensor can get its address.
    offsets: Any
    stamp: tuple[Any, ...] = ()
    pattern: Pattern | None = None
    transposed: tuple[Places, Any] | None = None


def constant(tensor: Any) -> Any:
    """A tensor that may have been made behind a tracer's back, as one that it knows."""
    if torch.compiler.is_dynamo_compiling():
        return tensor
    mode = torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.FAKE)
    is_unknown = mode and not mode.allow_non_fake_inputs and type(tensor) is torch.Tensor
    return torch.ops.aten.lift_fresh(tensor) if is_unknown else tensor


@contextlib.contextmanager
def unobserved() -> Iterator[None]:
    """Make plain tensors that can be kept, whatever traces or transforms the caller."""
    tracer, modes = torch._C._get_tracing_state(), torch._C._is_torch_function_mode_enabled()
    is_traced = modes or torch._C._len_torch_dispatch_stack()
    if tracer:
        torch._C._set_tracing_state(None)
    try:
        with (
            _disable_current_modes() if is_traced else contextlib.nullcontext(),
            torch._C.DisableTorchFunction(),
            torch._C._DisableFuncTorch(),
            torch.inference_mode(False),
        ):
            yield
    finally:
        if tracer:
            torch._C._set_tracing_state(tracer)


def packed(tensor: Any) -> Any:
    """The tensor, or a copy if its memory does not simply list its items."""
    if tensor._is_zerotensor():
        return torch.zeros(tensor.shape, dtype=tensor.dtype, device=tensor.device)
    check_storage(tensor, "an operand")
    if tensor.is_conj() or tensor.is_neg():
        tensor = tensor.resolve_conj().resolve_neg()
    return tensor.contiguous()


def items(tensor: Any) -> tuple[int, str, int]:
    """A packed tensor as the native half takes it. The caller holds the tensor during the call."""
    if tensor.dtype not in _NAMES:
        raise TypeError(f"an operand holds {tensor.dtype}, not floating-point numbers")
    return tensor.data_ptr(), _NAMES[tensor.dtype], tensor.numel()


def torch_device(name: str) -> Any:
    return torch.device(name.replace("hip", "cuda"))


def _stamp(indptr: Any, indices: Any, columns: int) -> tuple[Any, ...]:
    """What changes if the tensors stand for another pattern."""
    return columns, *(
        (it.data_ptr(), it.shape, it.stride(), it.dtype, it.is_inference() or it._version)
        for it in (indptr, indices)
    )


def keep(places: Places, pattern: Pattern | None = None) -> None:
    """Let these tensors keep their native pattern, which is the given one or else made on use."""
    stamp = _stamp(places.indptr, places.indices, places.shape[1])
    kept = _Kept(places.indptr.untyped_storage(), stamp, pattern)
    places.indices.untyped_storage()._spargo = kept


def _kept(indptr: Any, indices: Any, columns: int) -> _Kept:
    kept: _Kept | None = getattr(indices.untyped_storage(), "_spargo", None)
    stamp = _stamp(indptr, indices, columns)
    if kept is not None and kept.pattern is not None and kept.stamp == stamp:
        return kept
    if indptr.ndim != 1 or indices.ndim != 1 or not indptr.numel():
        raise ValueError("indptr and indices must have one dimension, and indptr at least one item")
    if indptr.device != indices.device:
        raise ValueError(f"indptr is on {indptr.device} but indices is on {indices.device}")
    if not {indptr.dtype, indices.dtype} <= {torch.int32, torch.int64}:
        raise TypeError(f"indptr and indices hold {indptr.dtype} and {indices.dtype}, not integers")
    with unobserved():
        dtype = torch.promote_types(indptr.dtype, indices.dtype)
        lent = [TORCH.lend(it.to(dtype).contiguous(), "the indices") for it in (indptr, indices)]
    offsets = indptr.untyped_storage()
    found = _Kept(offsets, stamp, Pattern((indptr.numel() - 1, columns), *lent))
    if kept is not None and kept.offsets is offsets:
        indices.untyped_storage()._spargo = found
    return found


def pattern_of(indptr: Any, indices: Any, columns: int) -> Pattern:
    pattern = _kept(indptr, indices, columns).pattern
    assert pattern is not None
    return pattern


def places_of(pattern: Pattern) -> Places:
    """A copy of a native pattern in PyTorch's memory."""
    device, lengths = torch_device(pattern.device), (pattern.shape[0] + 1, pattern.nnz)
    with unobserved():
        indptr, indices = (
            torch.empty(length, dtype=torch.int64 if is_wide else torch.int32, device=device)
            for length, is_wide in zip(lengths, pattern.widths, strict=True)
        )
        pattern.copy_indices(current_stream(indptr.get_device()), items(indptr), items(indices))
        keep(places := Places(indptr, indices, pattern.shape), pattern)
    return places


@torch._disable_dynamo  # type: ignore[untyped-decorator]
def transposed(places: Places) -> tuple[Places, Any]:
    """The transposed pattern, and for each of its entries the position in this one."""
    with unobserved():
        kept = _kept(places.indptr, places.indices, places.shape[1])
        if kept.transposed is None:
            assert kept.pattern is not None
            pattern, sources = kept.pattern.transposed()
            kept.transposed = places_of(pattern), TORCH.wrap(sources).clone()
    return kept.transposed
