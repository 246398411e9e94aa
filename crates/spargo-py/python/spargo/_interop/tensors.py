"""Noticing that PyTorch differentiates or traces a call, without importing it."""

import sys
from typing import Any


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_recorded(tensor: Any) -> bool:
    """Whether autograd records what is done with this tensor."""
    return bool(tensor.requires_grad and sys.modules["torch"].is_grad_enabled())


def is_tracked(value: Any) -> bool:
    """Whether PyTorch would differentiate through this value, backward or forward."""
    if not is_tensor(value):
        return False
    if is_recorded(value):
        return True
    torch = sys.modules["torch"]
    forward = torch.autograd.forward_ad
    # Unpacking is slow, and there is nothing to find outside a dual level.
    may_be_dual = forward._current_level >= 0 and value.layout == torch.strided
    return may_be_dual and forward.unpack_dual(value).tangent is not None


def refuse_gradient(value: object, name: str) -> None:
    if is_tracked(value):
        raise NotImplementedError(
            f"a gradient is asked of {name}, but spargo cannot differentiate this call; use "
            "torch.no_grad(), or detach() the tensor"
        )


def is_traced(tensor: Any) -> bool:
    """Whether something records or replaces PyTorch's operations, and so would miss ours."""
    torch = sys.modules["torch"]
    native = torch._C
    return bool(
        native._len_torch_dispatch_stack()
        or native._is_tracing()
        # A vectorised jacobian batches its gradients in this way.
        or native._functorch.is_legacy_batchedtensor(tensor)
        or type(tensor).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
        or (
            # torch.export records before the dispatcher, and always under such a mode.
            native._is_torch_function_mode_enabled()
            and torch._ops._len_torch_dispatch_stack_pre_dispatch()
        )
    )


def is_compiled() -> bool:
    """Whether ``torch.compile`` is reading this code, and not running it."""
    torch = sys.modules.get("torch")
    return torch is not None and bool(torch.compiler.is_dynamo_compiling())


def outside_compiler(function: Any) -> Any:
    """The function as one that ``torch.compile`` runs as it is, between two graphs."""
    return sys.modules["torch"].compiler.disable(function)


def is_transformed(tensor: Any) -> bool:
    """Whether a transform of ``torch.func`` has wrapped this tensor, which then has no memory."""
    return bool(sys.modules["torch"]._C._functorch.is_functorch_wrapped_tensor(tensor))


def is_watched(tensor: Any) -> bool:
    """Whether PyTorch differentiates, traces or maps what is done with this tensor."""
    is_transformed = sys.modules["torch"]._C._are_functorch_transforms_active()
    return is_transformed or is_traced(tensor) or is_tracked(tensor)


def is_autocast() -> bool:
    """Whether PyTorch runs products in half precision on some kind of device."""
    return bool(sys.modules["torch"]._C._is_any_autocast_enabled())


def is_half(dtype: object) -> bool:
    """Whether this is one of PyTorch's types of half precision."""
    torch = sys.modules.get("torch")
    return torch is not None and (dtype is torch.float16 or dtype is torch.bfloat16)


def current_stream(card: int) -> int:
    """The handle of PyTorch's current stream on a card. -1 is the CPU."""
    # The public way builds an object, which takes as long as launching a product.
    return 0 if card < 0 else int(sys.modules["torch"]._C._cuda_getCurrentRawStream(card))


def check_storage(tensor: Any, name: str) -> None:
    """Refuse a tensor whose storage was shrunk under it, as sharded training does to free it."""
    if not (count := tensor.numel()):
        return
    if not tensor.is_contiguous():
        axes = zip(tensor.shape, tensor.stride(), strict=True)
        count = 1 + sum((length - 1) * step for length, step in axes)
    needed = (tensor.storage_offset() + count) * tensor.element_size()
    wait_for_sharing(storage := tensor.untyped_storage())
    if (held := storage.nbytes()) < needed:
        raise RuntimeError(f"{name} needs {needed} bytes, but its storage was resized to {held}")


def refuse_tracer(tensor: Any, name: str) -> None:
    if is_traced(tensor):
        raise NotImplementedError(
            f"PyTorch is tracing {name}, but cannot see this part of spargo's work; make this call "
            "outside the traced function"
        )


def wait_for_sharing(storage: Any) -> None:
    """Let another thread finish moving a storage to shared memory, as a queue's does after put."""
    if (moving := sys.modules["torch"].storage._share_memory_map.get(storage._cdata)) is not None:
        with moving:
            pass


def note_change(tensor: object) -> None:
    """Make a backward pass that saved the old items fail, as after any other change in place."""
    sys.modules["torch"].autograd.graph.increment_version(tensor)
