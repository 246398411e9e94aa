"""``__torch_function__``: how PyTorch's functions and compiled operators reach a matrix."""

import operator
import sys
from typing import Any

from .tensors import is_compiled, is_tensor


def _dispatch(function: Any, _: Any, given: Any = (), options: Any = None) -> Any:
    if len(given) != 2 or options:
        return NotImplemented
    name, (first, second) = function.__name__, given
    if name in ("__rmatmul__", "__rdiv__", "__rtruediv__"):
        name, first, second = "matmul" if name == "__rmatmul__" else "div", second, first
    # The methods are called by name, since an operator would come back here.
    if name in ("matmul", "__matmul__", "mm", "mv"):
        return second.__rmatmul__(first) if is_tensor(first) else first.__matmul__(second)
    if not hasattr(second if is_tensor(first) else first, "multiply"):
        return NotImplemented
    if name in ("mul", "__mul__", "__rmul__"):
        return second.__rmul__(first) if is_tensor(first) else first.__mul__(second)
    if name in ("div", "truediv") and not is_tensor(first):
        return first.__truediv__(second)
    return NotImplemented


class TorchFunction:
    """The attribute, which ``torch.compile`` looks up just before it traces ``A @ x``.

    The compiler has no other way to an operator between an object and a tensor. It puts the tensor
    first and calls the reflected function, but its table of those lacks ``@``, so ``A @ x`` would
    arrive as ``x @ A``. This fills the gap. If there is no such table, the attribute is absent, and
    the product runs between two graphs.
    """

    def __get__(self, instance: object, owner: object = None) -> Any:
        if not is_compiled() and (compiler := sys.modules.get("torch._dynamo.variables.builtin")):
            reflected = compiler.BUILTIN_TO_TENSOR_RFN_MAP
            reflected.setdefault(operator.matmul, sys.modules["torch"].Tensor.__rmatmul__)
        return _dispatch
