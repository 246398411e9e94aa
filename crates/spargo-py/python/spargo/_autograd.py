"""The product as a function that PyTorch differentiates. Only a tracked tensor imports this."""

from typing import Any

import torch


class Product(torch.autograd.Function):  # type: ignore[misc]
    """A @ x. Both derivatives are products again, so those of any order follow."""

    @staticmethod
    def forward(x: Any, matrix: Any, *_: Any) -> Any:
        return matrix @ x.detach()

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], _: Any) -> None:
        x, context.matrix, *values = inputs
        context.dtype = x.dtype
        context.save_for_backward(*values)

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, ...]:
        # Unpacking raises if the tensors that hold the matrix's values have changed since.
        values = context.saved_tensors
        result = Product.apply(gradient, context.matrix.H, *values)
        result = result if context.dtype.is_complex else result.real
        return result.to(context.dtype), None, *(None for _ in values)

    @staticmethod
    def jvp(context: Any, tangent: Any, *_: Any) -> Any:
        return Product.apply(tangent, context.matrix)
