"""Sparse matrices that live in a module, and so follow ``to`` and ``state_dict``."""

import weakref
from typing import Any

import torch

from .._interop.overrides import TorchFunction
from .._interop.tensors import is_compiled, refuse_gradient
from .._layers import aggregate
from .._matrix import as_sparray, csr_array
from .._storage import Storage
from ._building import from_edge_index
from ._matrices import csr_of, oriented
from ._patterns import Places, keep, pattern_of

_PATTERN = "indptr", "indices", "size"
# The storages of the matrices that modules have shown.
_SHOWN: weakref.WeakSet[Storage] = weakref.WeakSet()


class _Sparse(torch.nn.Module):  # type: ignore[misc]
    """The buffers `indptr`, `indices` and `size` of a CSR matrix, and its `values`."""

    _holds_a_matrix = True

    def __init__(self, matrix: Any, is_learned: bool) -> None:
        super().__init__()
        with torch.set_grad_enabled(torch.is_grad_enabled() and not is_learned):
            places, values = oriented(as_sparray(matrix))
            refuse_gradient(values, "values that a module copies")
        values, self.shape = values.detach().resolve_conj().clone(), places.shape
        self.register_buffer("indptr", places.indptr.clone())
        self.register_buffer("indices", places.indices.clone())
        self.register_buffer("size", torch.tensor(places.shape, device=values.device))
        if is_learned:
            self.values = torch.nn.Parameter(values)
        else:
            self.register_buffer("values", values)
        keep(self._places(), pattern_of(*places.arguments()))

    def _places(self) -> Places:
        return Places(self.indptr, self.indices, self.shape)

    @property
    def matrix(self) -> csr_array:
        """The matrix, which shares `values`. Gradients flow to those."""
        matrix: csr_array = csr_of(self._places(), self.values)
        if not is_compiled():
            _SHOWN.add(matrix._storage)
        return matrix

    def _apply(self, *given: Any, **options: Any) -> Any:
        before = self.indices
        super()._apply(*given, **options)
        if self.indices is not before:
            keep(self._places())
        return self

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        keep(self._places())

    def _load_from_state_dict(self, state: dict[str, Any], prefix: str, *rest: Any) -> None:
        # A checkpoint may have another pattern, as after further pruning.
        saved = {name: state.get(prefix + name) for name in (*_PATTERN, "values")}
        if all(isinstance(it, torch.Tensor) for it in saved.values()):
            self._take_pattern(saved)
        super()._load_from_state_dict(state, prefix, *rest)
        keep(self._places())

    def _take_pattern(self, saved: dict[str, Any]) -> None:
        rows, columns = saved["size"].tolist()
        found = pattern_of(saved["indptr"], saved["indices"], columns)
        if found.shape != (rows, columns) or saved["values"].shape != (found.nnz,):
            raise ValueError("the arrays of the checkpoint's sparse matrix do not fit each other")
        device = self.values.device
        if all(torch.equal(saved[it].to(device), self.get_buffer(it)) for it in _PATTERN):
            return
        # A matrix that was shown keeps the old pattern, and so must keep the old values.
        for storage in [it for it in _SHOWN if it.holds is self.values]:
            storage.hold(self.values.detach())
        self.shape = rows, columns
        self.indptr, self.indices = (
            torch.empty_like(saved[name], device=device) for name in ("indptr", "indices")
        )
        # The parameter stays the one that an optimiser may hold. Only a change of its type makes
        # PyTorch forget the shape that an earlier graph expects of its gradient.
        values, self.values.grad = self.values.new_empty(found.nnz), None
        self.values.data = torch.empty(
            0, dtype=torch.cfloat if values.is_floating_point() else None
        )
        self.values.data = values


class Graph(_Sparse):
    """A sparse matrix as a module. `aggregate`, `gat` and the other layers take it for a matrix.

    It copies any source of `spargo.csr_array`. Its values are a buffer, or with `learn` a
    parameter. ``graph(X)`` and ``graph @ X`` are the product, and ``graph(X, "max")`` aggregates.
    """

    __torch_function__ = TorchFunction()

    def __init__(self, matrix: Any, learn: bool = False) -> None:
        super().__init__(matrix, learn)

    @classmethod
    def from_edge_index(
        cls, edge_index: Any, nodes: Any, weights: Any = None, learn: bool = False
    ) -> "Graph":
        """The graph of `spargo.torch.from_edge_index`, whose rows are the targets."""
        return cls(from_edge_index(edge_index, nodes, weights), learn)

    def forward(self, X: Any, reduce: Any = "sum") -> Any:
        return aggregate(self.matrix, X, reduce)

    def __matmul__(self, X: Any) -> Any:
        return self.matrix @ X

    def __rmatmul__(self, X: Any) -> Any:
        return X @ self.matrix

    def extra_repr(self) -> str:
        return f"shape={self.shape}, entries={self.values.shape[0]}"


class SparseLinear(_Sparse):
    """``torch.nn.Linear`` with a sparse weight, whose stored values are its parameter.

    `weight` is any source of `spargo.csr_array`, with a row for each output. Both it and `bias` are
    copied. The input's last dimension has the features, and any others are a batch.
    """

    def __init__(self, weight: Any, bias: Any = None) -> None:
        super().__init__(weight, True)
        if bias is not None and tuple(bias.shape) != self.shape[:1]:
            raise ValueError(f"bias has shape {tuple(bias.shape)}, not {self.shape[:1]}")
        own = None if bias is None else torch.as_tensor(bias).detach().to(self.values, copy=True)
        self.register_parameter("bias", None if own is None else torch.nn.Parameter(own))

    @classmethod
    def from_dense(
        cls, layer: Any, threshold: float | None = None, *, percent: float | None = None
    ) -> "SparseLinear":
        """A ``torch.nn.Linear`` without its small weights, which are chosen as by ``prune``."""
        weight: Any = csr_array(layer.weight.detach())
        if threshold is not None or percent is not None:
            weight = weight.prune(threshold, percent=percent)
        return cls(weight, layer.bias).to(layer.weight.dtype)  # type: ignore[no-any-return]

    @property
    def in_features(self) -> int:
        """The length of the input's last dimension."""
        return self.shape[1]

    @property
    def out_features(self) -> int:
        """That of the output's."""
        return self.shape[0]

    def _take_pattern(self, saved: dict[str, Any]) -> None:
        if (shape := tuple(saved["size"].tolist())) != self.shape:
            raise ValueError(f"the checkpoint's weight has shape {shape}, not {self.shape}")
        super()._take_pattern(saved)

    def forward(self, x: Any) -> Any:
        outputs, inputs = self.shape
        if x.ndim == 0 or x.shape[-1] != inputs:
            raise ValueError(f"the input has shape {tuple(x.shape)}, not (..., {inputs})")
        y = (self.matrix @ x.unsqueeze(0).flatten(0, -2).T).T
        y = y if self.bias is None else y + self.bias.to(y.dtype)
        return y.contiguous().view(*x.shape[:-1], outputs)

    def extra_repr(self) -> str:
        sizes = f"in_features={self.in_features}, out_features={self.out_features}"
        return f"{sizes}, entries={self.values.shape[0]}, bias={self.bias is not None}"
