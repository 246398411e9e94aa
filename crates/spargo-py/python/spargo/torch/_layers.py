"""The layers of a graph network, on tensors."""

from typing import Any

import torch

from .._interop.tensors import refuse_gradient
from .._matrix import as_sparray
from .._methods.base import Base
from .._ops.layers import check_real
from . import _derivatives as derivatives
from ._matrices import autocast, csr_of, factors, oriented, oriented_places
from ._operators import summed_in


def sddmm(matrix: Base, u: Any, v: Any) -> Any:
    places, (u, v) = oriented_places(matrix), autocast(u, v)
    return csr_of(places, derivatives.sddmm(*places.arguments(), u, v).to(u.dtype))


def aggregate(matrix: Base, x: Any, reduce: str) -> Any:
    places, values = oriented(matrix, x)
    check_real("aggregate", values.is_complex() or x.is_complex())
    operands = *places.arguments(), *factors(values, x, stays_half=True)
    if reduce == "sum":
        return derivatives.multiply(*operands, False)
    if reduce == "mean":
        return derivatives.mean(*operands)
    return derivatives.extreme(*operands, reduce == "max", torch.is_grad_enabled())[0]


def softmax(matrix: Base) -> Any:
    places, scores = oriented(matrix)
    check_real("softmax", scores.is_complex())
    weights = derivatives.softmax(*places.arguments(), scores.to(summed_in(scores.dtype)))
    return csr_of(places, weights.to(scores.dtype))


def attention(A: Any, Q: Any, K: Any, V: Any, scale: float | None = None) -> Any:
    """Dot-product attention, in which row i attends to the columns of its stored entries.

    For each head, ``result[i]`` is the sum of ``V[j]`` weighted by the softmax of
    ``scale * Q[i] @ K[j]``, and 0 for an empty row. A's values are not read. Each tensor is nodes ×
    heads × width, or nodes × width for one head, and `scale` is by default 1/√width of Q.
    """
    if Q.ndim == K.ndim == V.ndim == 2:
        return attention(A, Q[:, None], K[:, None], V[:, None], scale)[:, 0]
    if scale is None:
        scale = max(Q.shape[-1], 1) ** -0.5
    return _attend(A, Q, K, V, False, scale)


def gat(A: Any, X: Any, row_scores: Any, column_scores: Any, negative_slope: float = 0.2) -> Any:
    """The attention of a GAT layer, in which row i attends to the columns of its stored entries.

    For each head, ``result[i]`` is the sum of ``X[j]`` weighted by the softmax of
    ``leaky_relu(row_scores[i] + column_scores[j])``, and 0 for an empty row. A's values are not
    read. X is nodes × heads × width and the scores nodes × heads, or each has no heads.
    """
    if X.ndim == 2 and row_scores.ndim == column_scores.ndim == 1:
        scores = row_scores[:, None], column_scores[:, None]
        return gat(A, X[:, None], *scores, negative_slope)[:, 0]
    rows, columns = as_sparray(A).shape
    found = [tuple(it.shape) for it in (X, row_scores, column_scores)]
    if X.ndim != 3 or found != [(columns, *X.shape[1:]), (rows, X.shape[1]), (columns, X.shape[1])]:
        raise ValueError(
            f"dimension mismatch: X and the scores have shapes {found}, but a {rows}×{columns} "
            f"matrix needs ({columns}, heads, width), ({rows}, heads) and ({columns}, heads)"
        )
    return _attend(A, row_scores[..., None], column_scores[..., None], X, True, negative_slope)


def _attend(A: Any, q: Any, k: Any, v: Any, additive: bool, factor: float) -> Any:
    refuse_gradient(factor, "negative_slope" if additive else "scale")
    operands = autocast(q, k, v)
    check_real("attention", operands[0].is_complex())
    pattern = oriented_places(as_sparray(A)).arguments()
    return derivatives.attention(*pattern, *operands, additive, float(factor))[0]
