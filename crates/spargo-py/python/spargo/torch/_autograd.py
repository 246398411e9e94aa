"""The product with a native matrix, whose values are constants, as PyTorch differentiates it."""

from dataclasses import dataclass, replace
from typing import Any

import torch

from .._interop import dense
from .._interop.tensors import current_stream, is_traced, is_watched
from .._methods.base import bound, kind_of
from .._native import Matrix
from .._ops import multiply
from .._ops.tensor_product import times_tensor
from .._storage import Storage, Version
from ._patterns import items, packed, torch_device
from ._versions import version_of


@dataclass(frozen=True)
class Factor:
    """A matrix or a view of it, with the values that it had in the forward pass."""

    pattern: Matrix
    version: Version
    transposed: bool
    conjugated: bool

    def adjoint(self) -> "Factor":
        return replace(self, transposed=not self.transposed, conjugated=not self.conjugated)

    def times(self, x: Any) -> Any:
        if not is_traced(x):
            return Product.apply(x, self) if is_watched(x) else self.compute(x)
        storage = Storage(self.pattern.with_values(dense.copied(self.version.items)))
        return bound(kind_of(self.pattern), storage, self.transposed, self.conjugated) @ x

    def compute(self, x: Any) -> Any:
        """The product alone, with no history."""
        matrix, view = (
            self.pattern.with_values(self.version.items),
            (self.transposed, self.conjugated),
        )
        values, pattern = matrix.values, matrix.pattern
        dtype, device = values.dtype, values.device
        is_own = x.dtype is getattr(torch, dtype.name) and x.device == torch_device(device)
        if is_own and not (self.conjugated and dtype.kind == "c"):
            x = packed(x)
            if self.transposed and pattern is not None:
                # By the transposed pattern, so that a gradient repeats bit for bit.
                y = x.new_empty((matrix.shape[1], *x.shape[1:]))
                stream, width = current_stream(x.get_device()), x.shape[1] if x.ndim > 1 else 1
                pattern.multiply(stream, True, width, values.items, items(x), items(y))
                return y
            if (
                not self.transposed
                and (y := times_tensor(matrix, dtype, device, matrix.shape, x)) is not None
            ):
                return y
        factor = multiply.factor_of(matrix, *view)
        return multiply.multiply(factor, multiply.op_of(*view), 1, x, 0, None)


def product(storage: Storage, transposed: bool, conjugated: bool, x: Any) -> Any:
    """A view of the storage times a tensor that PyTorch differentiates or maps."""
    matrix = storage.matrix()
    return Product.apply(x, Factor(matrix, version_of(storage.values), transposed, conjugated))


class Product(torch.autograd.Function):  # type: ignore[misc]
    """A @ x. Both derivatives are products again, so those of any order follow."""

    @staticmethod
    def forward(x: Any, factor: Factor) -> Any:
        return factor.compute(x.detach())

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
