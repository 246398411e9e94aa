"""The operators ``torch.ops.spargo``: their schemas, their results' shapes, and their kernels.

Each starts with the pattern of a CSR matrix whose rows are sorted and have no repeats. Dense
operands share one type. Values are of that type too, or float32 if it is of half precision.
"""

import math
from collections.abc import Callable
from typing import Any

import torch

from .._interop.tensors import current_stream
from .._ops.layers import check_factors, check_features
from ._patterns import items, packed, pattern_of

LIBRARY = torch.library.Library("spargo", "DEF")


def summed_in(dtype: Any) -> Any:
    return torch.float32 if dtype in (torch.float16, torch.bfloat16) else dtype


def _operator(schema: str, results: Callable[..., Any]) -> Callable[[Callable[..., None]], Any]:
    """Define an operator by the function that fills its results.

    `results` checks the operands and allocates, given the matrix's shape and number of entries, so
    it is the fake kernel too. The function gets the pattern, the stream, the operands and those.
    """

    def define(fill: Callable[..., None]) -> Any:
        def fake(indptr: Any, indices: Any, columns: int, *given: Any) -> Any:
            for it in given:
                if isinstance(it, torch.Tensor) and it.device != indices.device:
                    raise ValueError(
                        f"the matrix is on {indices.device} but an operand is on {it.device}; "
                        "move one of them"
                    )
            return results((indptr.shape[0] - 1, columns), indices.shape[0], *given)

        def kernel(indptr: Any, indices: Any, columns: int, *given: Any) -> Any:
            pattern = pattern_of(indptr, indices, columns)
            made = fake(indptr, indices, columns, *given)
            operands = [packed(it) if isinstance(it, torch.Tensor) else it for it in given]
            fill(pattern, current_stream(indices.get_device()), *operands, made)
            return made

        name = fill.__name__
        tags = (torch.Tag.pt2_compliant_tag,)
        LIBRARY.define(f"{name}(Tensor indptr, Tensor indices, SymInt columns, {schema}", tags=tags)
        for key in "CPU", "CUDA":
            LIBRARY.impl(name, kernel, key)
        torch.library.register_fake(f"spargo::{name}", fake, lib=LIBRARY)
        return getattr(torch.ops.spargo, name).default

    return define


def _width(dense: Any) -> int:
    return math.prod(dense.shape[1:])


def _check_values(values: Any, entries: int) -> None:
    if values.ndim != 1 or values.shape[0] != entries:
        raise ValueError(f"the values have shape {tuple(values.shape)}, not ({entries},)")


def _product(size: Any, entries: int, values: Any, x: Any, transposed: bool = False) -> Any:
    size = size[::-1] if transposed else size
    _check_values(values, entries)
    check_features(size, x.shape)
    return x.new_empty((size[0], *x.shape[1:]))


@_operator("Tensor values, Tensor x, bool transposed) -> Tensor", _product)
def multiply(pattern: Any, stream: int, values: Any, x: Any, transposed: bool, y: Any) -> None:
    pattern.multiply(stream, transposed, _width(x), items(values), items(x), items(y))


def _samples(size: Any, entries: int, u: Any, v: Any) -> Any:
    check_factors(size, u.shape, v.shape)
    return u.new_empty(entries, dtype=summed_in(u.dtype))


@_operator("Tensor u, Tensor v) -> Tensor", _samples)
def sddmm(pattern: Any, stream: int, u: Any, v: Any, values: Any) -> None:
    pattern.sddmm(stream, u.shape[1], items(u), items(v), items(values))


def _weights(_: Any, entries: int, scores: Any) -> Any:
    _check_values(scores, entries)
    return scores.new_empty(entries)


@_operator("Tensor scores) -> Tensor", _weights)
def softmax(pattern: Any, stream: int, scores: Any, weights: Any) -> None:
    pattern.softmax(stream, items(scores), items(weights))


@_operator("Tensor values, Tensor x) -> Tensor", _product)
def mean(pattern: Any, stream: int, values: Any, x: Any, y: Any) -> None:
    pattern.aggregate(stream, "mean", _width(x), items(values), items(x), items(y), None)


def _extremes(size: Any, entries: int, values: Any, x: Any, _: bool, counts: bool) -> Any:
    """The result, and if it `counts` them for a backward pass, the terms that tie for each item."""
    y = _product(size, entries, values, x)
    return y, y.new_empty(y.shape if counts else 0, dtype=summed_in(y.dtype))


@_operator("Tensor values, Tensor x, bool largest, bool counts) -> (Tensor, Tensor)", _extremes)
def extreme(pattern: Any, stream: int, values: Any, x: Any, *rest: Any) -> None:
    largest, counts, (y, ties) = rest
    operands = items(values), items(x), items(y), items(ties) if counts else None
    pattern.aggregate(stream, "max" if largest else "min", _width(x), *operands)


def _extreme_gradient(_: Any, __: int, values: Any, x: Any, *rest: Any) -> Any:
    like = values if rest[-1] else x
    return like.new_empty(like.shape)


@_operator(
    "Tensor values, Tensor x, Tensor y, Tensor shares, bool to_values) -> Tensor", _extreme_gradient
)
def extreme_backward(pattern: Any, stream: int, *operands: Any) -> None:
    *inputs, to_values, to = operands
    pattern.extreme_gradient(stream, to_values, _width(inputs[1]), [*map(items, inputs)], items(to))


def _attended(size: Any, _: int, q: Any, k: Any, v: Any, *__: Any) -> Any:
    (rows, columns), shapes = size, [tuple(it.shape) for it in (q, k, v)]
    if any(len(shape) != 3 for shape in shapes) or shapes != [
        (rows, *q.shape[1:]),
        (columns, *q.shape[1:]),
        (columns, q.shape[1], v.shape[2]),
    ]:
        raise ValueError(
            "dimension mismatch: Q, K and V have shapes {}, {} and {}, but a ".format(*shapes)
            + f"{rows}×{columns} matrix needs ({rows}, heads, d), ({columns}, heads, d) and "
            f"({columns}, heads, width)"
        )
    normalisers = v.new_empty((rows, v.shape[1], 2), dtype=summed_in(v.dtype))
    return v.new_empty((rows, *v.shape[1:])), normalisers


def _heads(q: Any, v: Any, additive: bool, factor: float) -> Any:
    return additive, factor, (*q.shape[1:], v.shape[2])


@_operator(
    "Tensor q, Tensor k, Tensor v, bool additive, float factor) -> (Tensor, Tensor)", _attended
)
def attention(pattern: Any, stream: int, q: Any, k: Any, v: Any, *rest: Any) -> None:
    *score, (result, normalisers) = rest
    inputs = [*map(items, (q, k, v))]
    pattern.attend(stream, _heads(q, v, *score), inputs, items(result), items(normalisers))


def _attention_gradients(_: Any, __: int, *operands: Any) -> Any:
    return tuple(it.new_empty(it.shape) for it in operands[:3])


@_operator(
    "Tensor q, Tensor k, Tensor v, Tensor result, Tensor normalisers, Tensor gradient, "
    "bool additive, float factor) -> (Tensor, Tensor, Tensor)",
    _attention_gradients,
)
def attention_backward(pattern: Any, stream: int, *operands: Any) -> None:
    heads, lent = _heads(operands[0], operands[2], *operands[6:8]), [*map(items, operands[:6])]
    pattern.attention_gradients(stream, heads, lent[:3], lent[3:], [*map(items, operands[8])])


# A copy that no compiler will drop or postpone, of values that may change before a backward pass.
LIBRARY.define("snapshot(Tensor values) -> Tensor", tags=(torch.Tag.pt2_compliant_tag,))
LIBRARY.impl("snapshot", lambda values: values.clone(), "CompositeExplicitAutograd")
snapshot = torch.ops.spargo.snapshot.default
