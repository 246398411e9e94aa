"""How PyTorch differentiates and maps the operators.

The product and the sampled product are each other's derivatives, so they have those of any order,
as do the softmax and the mean. Nothing here makes more than a number for each entry.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch.autograd import forward_ad

from . import _operators as operators
from ._operators import LIBRARY


def _register(
    operator: Any, backward: Callable[..., Any], jvp: Any = None, keeps_results: bool = False
) -> Callable[..., Any]:
    """Give an operator its derivatives, and return the way to call it.

    They get its arguments, and then its results if it keeps them. `backward` then gets which
    operands need a gradient and the first result's, and `jvp` the operands' tangents.
    """

    def setup_context(ctx: Any, inputs: tuple[Any, ...], output: Any) -> None:
        results = output if isinstance(output, tuple) else (output,)
        kept = [*inputs, *results] if keeps_results else inputs
        ctx.others = [None if isinstance(it, torch.Tensor) else it for it in kept]
        tensors = [it if isinstance(it, torch.Tensor) else None for it in kept]
        ctx.save_for_backward(*tensors)
        ctx.save_for_forward(*tensors)
        ctx.set_materialize_grads(False)
        if keeps_results:
            ctx.mark_non_differentiable(*results[1:])
        ctx.counts = len(inputs), len(results)

    def restored(context: Any) -> list[Any]:
        pairs = zip(context.saved_tensors, context.others, strict=True)
        return [other if tensor is None else tensor for tensor, other in pairs]

    def pull_back(context: Any, gradient: Any, *_: Any) -> tuple[Any, ...]:
        needs = context.needs_input_grad[3:]
        found = () if gradient is None else backward(*restored(context), needs, gradient)
        return None, None, None, *found, *[None] * (context.counts[0] - 3 - len(found))

    def push_forward(context: Any, *tangents: Any) -> Any:
        if jvp is None:
            raise NotImplementedError(f"{operator.name()} has no derivative in forward mode")
        tangent = jvp(*restored(context), tangents[3:])
        return tangent if context.counts[1] == 1 else (tangent, None)

    torch.library.register_autograd(operator, pull_back, setup_context=setup_context, lib=LIBRARY)
    methods: dict[str, Any] = {
        "forward": lambda *given: operator(*given),
        "setup_context": setup_context,
        "backward": pull_back,
        "jvp": push_forward,
    }
    members = {name: staticmethod(method) for name, method in methods.items()}
    name = operator.name().partition("::")[2]
    function: Any = type(name, (torch.autograd.Function,), {**members, "generate_vmap_rule": True})

    def call(*given: Any) -> Any:
        # An operator's own derivative serves neither torch.func nor forward mode, and the compiler
        # takes no function that serves those.
        if not torch.compiler.is_dynamo_compiling() and (
            torch._C._are_functorch_transforms_active() or forward_ad._current_level >= 0
        ):
            return function.apply(*given)
        return operator(*given)

    return call


def _seen_by_outer_levels() -> Any:
    """PyTorch turns forward mode off in a `jvp`, whose own derivative would then be zero."""
    return forward_ad._set_fwd_grad_enabled(True)


def _bilinear(function: Callable[[Any, Any], Any], a: Any, b: Any, tangents: Any) -> Any:
    terms = [function(*pair) for pair in [(tangents[0], b), (a, tangents[1])] if _has(*pair)]
    with _seen_by_outer_levels():
        return sum(terms[1:], terms[0])


def _has(first: Any, second: Any) -> bool:
    return first is not None and second is not None


def _rows(dense: Any) -> Any:
    return dense.unsqueeze(1) if dense.ndim == 1 else dense.flatten(1)


def _product_backward(*given: Any) -> tuple[Any, Any]:
    *a, values, x, transposed, needs, gradient = given
    factors = (x.conj(), gradient) if transposed else (gradient, x.conj())
    return (
        sddmm(*a, *map(_rows, factors)) if needs[0] else None,
        multiply(*a, values.conj(), gradient, not transposed) if needs[1] else None,
    )


def _product_jvp(*given: Any) -> Any:
    *a, values, x, transposed, tangents = given
    return _bilinear(lambda values, x: multiply(*a, values, x, transposed), values, x, tangents)


def _sddmm_backward(*given: Any) -> tuple[Any, Any]:
    *a, u, v, needs, gradient = given
    return (
        multiply(*a, gradient, v.conj(), False) if needs[0] else None,
        multiply(*a, gradient, u.conj(), True) if needs[1] else None,
    )


def _sddmm_jvp(*given: Any) -> Any:
    *a, u, v, tangents = given
    return _bilinear(lambda u, v: sddmm(*a, u, v), u, v, tangents)


def _through_softmax(a: list[Any], weights: Any, change: Any) -> Any:
    """The Jacobian, which is symmetric, times a vector."""
    ones = weights.new_ones((a[2], 1))
    means = multiply(*a, weights * change, ones, False)
    return weights * (change - sddmm(*a, means, ones))


def _softmax_backward(*given: Any) -> tuple[Any]:
    *a, _, weights, _, gradient = given
    return (_through_softmax(a, weights, gradient),)


def _softmax_jvp(*given: Any) -> Any:
    *a, _, weights, tangents = given
    with _seen_by_outer_levels():
        return _through_softmax(a, weights, tangents[0])


def _mean_backward(*given: Any) -> tuple[Any, Any]:
    *a, values, x, needs, gradient = given
    counts = a[0].diff().clamp(min=1).to(values.dtype)
    shares = (gradient / counts.view(-1, *[1] * (gradient.ndim - 1))).to(gradient.dtype)
    return _product_backward(*a, values, x, False, needs, shares)


def _mean_jvp(*given: Any) -> Any:
    *a, values, x, tangents = given
    return _bilinear(lambda values, x: mean(*a, values, x), values, x, tangents)


def _extreme_backward(*given: Any) -> tuple[Any, ...]:
    *a, values, x, _, counts, y, ties, needs, gradient = given
    if not counts:
        raise RuntimeError("the extremes were computed with gradients off, and kept too little")
    shares = gradient / ties
    return tuple(
        extreme_backward(*a, values, x, y, shares, to_values) if is_needed else None
        for to_values, is_needed in zip((True, False), needs, strict=False)
    )


def _attention_backward(*given: Any) -> Any:
    *inputs, additive, factor, result, normalisers, _, gradient = given
    return attention_backward(*inputs, result, normalisers, gradient, additive, factor)


def _no_second_derivative(*_: Any) -> None:
    raise NotImplementedError("attention, the maximum and the minimum have no second derivative")


multiply = _register(operators.multiply, _product_backward, _product_jvp)
sddmm = _register(operators.sddmm, _sddmm_backward, _sddmm_jvp)
softmax = _register(operators.softmax, _softmax_backward, _softmax_jvp, keeps_results=True)
mean = _register(operators.mean, _mean_backward, _mean_jvp)
extreme = _register(operators.extreme, _extreme_backward, keeps_results=True)
attention = _register(operators.attention, _attention_backward, keeps_results=True)
extreme_backward = _register(operators.extreme_backward, _no_second_derivative)
attention_backward = _register(operators.attention_backward, _no_second_derivative)


def _register_vmap(operator: Any, folded: int | None = None) -> None:
    """A batch of the operand at `folded` alone is more columns. Any other is taken in turn."""

    def rule(info: Any, axes: tuple[int | None, ...], *given: Any) -> Any:
        if folded is not None and [at for at, it in enumerate(axes) if it is not None] == [folded]:
            x = given[folded].movedim(axes[folded], 1)
            results = operator(*given[:folded], x, *given[folded + 1 :])
            if isinstance(results, tuple):
                return results, tuple(1 if it.ndim > 1 else None for it in results)
            return results, 1
        pairs, count = list(zip(given, axes, strict=True)), info.batch_size

        def member(batch: Any, axis: int, at: int) -> Any:
            # An empty batch learns its shapes from a member of zeros.
            return batch.select(axis, at) if count else batch.sum(axis)

        each = [
            operator(*(it if axis is None else member(it, axis, at) for it, axis in pairs))
            for at in range(max(count, 1))
        ]
        if isinstance(each[0], tuple):
            results = tuple(torch.stack(it)[:count] for it in zip(*each, strict=True))
            return results, (0,) * len(results)
        return torch.stack(each)[:count], 0

    torch.library.register_vmap(operator, rule, lib=LIBRARY)


for _name in "multiply", "mean", "extreme":
    _register_vmap(getattr(operators, _name), folded=4)
for _name in "sddmm", "softmax", "attention", "extreme_backward", "attention_backward":
    _register_vmap(getattr(operators, _name))
