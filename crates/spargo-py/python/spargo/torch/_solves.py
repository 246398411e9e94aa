"""Gradients through a solve, by the adjoint system.

If A·x = b and Aᴴ·λ is the gradient to x, then λ is that to b, and −λ·xᴴ at A's places that to its
values. So a backward pass is one more solve, and keeps nothing of the iterations.
"""

from collections.abc import Callable
from typing import Any

import torch

from .._matrix import csr_array, sparray
from . import _derivatives as derivatives
from ._matrices import csr_of, oriented

# Given b and whether to take the adjoint system, it gives x.
Solver = Callable[[Any, bool], Any]


def solution(a: sparray, b: Any, solver_for: Callable[[csr_array], Solver]) -> Any:
    """The x of A·x = b, with its history. `solver_for` gets a copy of A that has none."""
    if not isinstance(b, torch.Tensor):
        raise NotImplementedError("a gradient is asked of the matrix's values, but b is no tensor")
    if torch._C._are_functorch_transforms_active():
        raise NotImplementedError("torch.func cannot transform a solve; use torch.autograd.grad")
    if a._storage.needs_torch():
        places, values = oriented(a)
        own = csr_array(csr_of(places, values.detach()), copy=True)
        return _Solve.apply(b, values, solver_for(own), False, places.arguments())
    return _Solve.apply(b, None, solver_for(csr_array(a, copy=True)), False, None)


class _Solve(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, b: Any, values: Any, solver: Solver, *system: Any) -> Any:
        x = solver(b.detach(), system[0])
        context.solver, context.system, context.dtype = solver, system, b.dtype
        context.save_for_backward(values, x)
        return x

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, ...]:
        (values, x), (is_adjoint, pattern) = context.saved_tensors, context.system
        to_b = _Solve.apply(gradient, values, context.solver, not is_adjoint, pattern)
        to_values = None
        if context.needs_input_grad[1]:
            u, v = (it[:, None] if it.ndim == 1 else it for it in (to_b, x))
            u, v = (v, u) if is_adjoint else (u, v)
            to_values = _as(-derivatives.sddmm(*pattern, u, v.conj()), values.dtype)
        return _as(to_b, context.dtype), to_values, None, None, None


def _as(gradient: Any, dtype: Any) -> Any:
    return (gradient if dtype.is_complex else gradient.real).to(dtype)
