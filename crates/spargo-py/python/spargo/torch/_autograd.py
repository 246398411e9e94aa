"""The product as a function that PyTorch differentiates and maps."""

from dataclasses import dataclass, replace
from typing import Any

import torch

from .._interop import dense
from .._interop.libraries import TORCH
from .._interop.tensors import is_traced
from .._native import Matrix
from .._ops import multiply
from .._storage import Storage, Version
from . import _tracing
from ._versions import version_of


@dataclass(frozen=True)
class Factor:
    """A matrix or a view of it, with the values that it had in the forward pass."""

    pattern: Matrix
    version: Version
    transposed: bool
    conjugated: bool

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = self.pattern.shape
        return (columns, rows) if self.transposed else (rows, columns)

    def adjoint(self) -> "Factor":
        return replace(self, transposed=not self.transposed, conjugated=not self.conjugated)

    def times(self, x: Any) -> Any:
        if not is_traced(x):
            return Product.apply(x, self)
        values = _tracing.constant(TORCH.wrap(dense.copied(self.version.items)))
        return _tracing.product(self.pattern, values, self.transposed, self.conjugated, x)


def product(storage: Storage, transposed: bool, conjugated: bool, x: Any) -> Any:
    """A view of the storage times a tensor that PyTorch differentiates, maps or traces."""
    if is_traced(x):
        values = _tracing.values_of(storage)
        return _tracing.product(storage.unchecked, values, transposed, conjugated, x)
    matrix = storage.matrix()
    factor = Factor(matrix, version_of(storage.values), transposed, conjugated)
    multiply.check_shape(factor.shape, tuple(x.shape))
    return Product.apply(x, factor)


class Product(torch.autograd.Function):  # type: ignore[misc]
    """A @ x. Both derivatives are products again, so those of any order follow."""

    @staticmethod
    def forward(x: Any, factor: Factor) -> Any:
        view = factor.transposed, factor.conjugated
        matrix = multiply.factor_of(factor.pattern.with_values(factor.version.items), *view)
        return multiply.multiply(matrix, multiply.op_of(*view), 1, x.detach(), 0, None)

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, Factor], _: Any) -> None:
        x, context.factor = inputs
        context.dtype = x.dtype

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, None]:
        if (factor := context.factor) is None:
            raise RuntimeError(
                "a backward pass has already freed the values that A @ x saved; give the first "
                "one retain_graph=True"
            )
        # As with saved tensors, a loss that is kept must not keep a copy of the values.
        if not torch._C._autograd._get_current_graph_task_keep_graph():
            context.factor = None
        result = factor.adjoint().times(gradient)
        result = result if context.dtype.is_complex else result.real
        return result.to(context.dtype), None

    @staticmethod
    def jvp(context: Any, tangent: Any, _: None) -> Any:
        return context.factor.times(tangent)

    @staticmethod
    def vmap(_: Any, axes: tuple[int, None], x: Any, factor: Factor) -> tuple[Any, int]:
        # A batch is more columns.
        x = x.movedim(axes[0], -1)
        return factor.times(x.flatten(1)).unflatten(1, x.shape[1:]), x.ndim - 1
