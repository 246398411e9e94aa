"""The product with a native matrix, whose values are constants, as PyTorch differentiates it."""

from dataclasses import dataclass
from typing import Any

import torch

from .._interop import dense
from .._interop.numbers import Dtype
from .._interop.tensors import current_stream, is_recorded, is_traced, is_watched
from .._methods.base import bound, kind_of
from .._native import Matrix
from .._ops import multiply
from .._ops.tensor_product import is_plain, times_tensor, torch_form
from .._storage import Storage, Version
from ._patterns import items, packed
from ._versions import version_of


@dataclass(slots=True)
class Factor:
    """A matrix or a view of it, with the values that it had in the forward pass."""

    pattern: Matrix
    version: Version
    dtype: Dtype
    device: str
    transposed: bool = False
    conjugated: bool = False

    def adjoint(self) -> "Factor":
        view = not self.transposed, not self.conjugated
        return Factor(self.pattern, self.version, self.dtype, self.device, *view)

    def times(self, x: Any) -> Any:
        if is_plain(x) and not is_recorded(x):
            return self.compute(x)
        if not is_traced(x):
            return Product.apply(x, self) if is_watched(x) else self.compute(x)
        storage = Storage(self.pattern.with_values(dense.copied(self.version.items)))
        return bound(kind_of(self.pattern), storage, self.transposed, self.conjugated) @ x

    def compute(self, x: Any) -> Any:
        """The product alone, with no history."""
        (dtype, device, card), shape = torch_form(self.dtype, self.device), self.pattern.shape
        is_own = x.dtype is dtype and x.device == device
        if is_direct := is_own and not (self.conjugated and dtype.is_complex):
            x = packed(x)
        if is_direct and self.transposed and (pattern := self.pattern.pattern) is not None:
            # By the transposed pattern, so that a gradient repeats bit for bit.
            y, width = x.new_empty((shape[1], *x.shape[1:])), x.shape[1] if x.ndim > 1 else 1
            values = self.version.listed()
            pattern.multiply(current_stream(card), True, width, values, items(x), items(y))
            return y
        matrix = self.pattern.with_values(self.version.items)
        is_direct = is_direct and not self.transposed
        if is_direct and (y := times_tensor(matrix, self.dtype, self.device, shape, x)) is not None:
            return y
        view = self.transposed, self.conjugated
        factor = multiply.factor_of(matrix, *view)
        return multiply.multiply(factor, multiply.op_of(*view), 1, x, 0, None)


def _factor(storage: Storage, matrix: Matrix, *view: bool) -> Factor:
    return Factor(matrix, version_of(storage.values), storage.dtype, storage.device, *view)


def product(storage: Storage, transposed: bool, conjugated: bool, x: Any) -> Any:
    """A view of the storage times a tensor that PyTorch differentiates or maps."""
    return Product.apply(x, _factor(storage, storage.matrix(), transposed, conjugated))


def _pulled_back(context: Any, gradient: Any) -> Any:
    if (factor := context.factor) is None:
        raise RuntimeError(
            "a backward pass has already freed the values that A @ x saved; give the first "
            "one retain_graph=True"
        )
    # As with saved tensors, a loss that is kept must not keep a copy of the values.
    if not torch._C._autograd._get_current_graph_task_keep_graph():
        context.factor = None
    result = factor.adjoint().times(gradient)
    if result.dtype is context.dtype:
        return result
    return (result if context.dtype.is_complex else result.real).to(context.dtype)


class Eager(torch.autograd.Function):  # type: ignore[misc]
    """A @ x for a plain tensor. The form that ``torch.func`` needs takes longer than a product."""

    @staticmethod
    def forward(context: Any, x: Any, storage: Storage, matrix: Matrix) -> Any:
        y = times_tensor(matrix, storage.dtype, storage.device, storage.shape, x)
        context.factor, context.dtype = _factor(storage, matrix), x.dtype
        return context.factor.compute(x.detach()) if y is None else y

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, None, None]:
        return _pulled_back(context, gradient), None, None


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
        return _pulled_back(context, gradient), None

    @staticmethod
    def jvp(context: Any, tangent: Any, _: None) -> Any:
        return context.factor.times(tangent)

    @staticmethod
    def vmap(_: Any, axes: tuple[int, None], x: Any, factor: Factor) -> tuple[Any, int]:
        # A batch is more columns.
        x = x.movedim(axes[0], -1)
        return factor.times(x.flatten(1)).unflatten(1, x.shape[1:]), x.ndim - 1
