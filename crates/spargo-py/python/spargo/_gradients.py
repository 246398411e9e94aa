"""Noticing that PyTorch wants a gradient, without importing it."""

import sys
from typing import Any


def is_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_tracked(value: Any) -> bool:
    """Whether PyTorch would differentiate through this value, backward or forward."""
    if not is_tensor(value):
        return False
    torch = sys.modules["torch"]
    if value.requires_grad and torch.is_grad_enabled():
        return True
    dense = value.layout == torch.strided
    return dense and torch.autograd.forward_ad.unpack_dual(value).tangent is not None


def refuse_gradient(value: object, name: str) -> None:
    if is_tracked(value):
        raise NotImplementedError(
            f"a gradient is asked of {name}, but spargo differentiates only A @ x with respect "
            "to x; use detach() or torch.no_grad()"
        )


def note_change(tensor: object) -> None:
    """Make a backward pass that saved the old items fail, as after any other change in place."""
    sys.modules["torch"].autograd.graph.increment_version(tensor)
