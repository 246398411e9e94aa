"""PyTorch's tracers and transforms, which see the product or get an error."""

import importlib

import numpy as np
import pytest

import spargo
from support import assert_equal, whole_numbers

pytestmark = pytest.mark.filterwarnings(
    "ignore:::torch", "ignore:Converting a tensor", "ignore:torch.from_numpy"
)

UPPER = np.array([[1, 2j, 0], [0, 3, 4 - 1j], [0, 0, 5]])


def make_fx(torch, function, x, **options):
    tracing = importlib.import_module("torch.fx.experimental.proxy_tensor")
    return tracing.make_fx(function, **options)(x)


def export(torch, function, x):
    module = type("Module", (torch.nn.Module,), {"forward": lambda _, x: function(x)})
    return torch.export.export(module(), (x,), strict=False).module()


TRACERS = {
    "make_fx": make_fx,
    "fake": lambda *given: make_fx(*given, tracing_mode="fake"),
    "pre_dispatch": lambda *given: make_fx(*given, pre_dispatch=True),
    "jit": lambda torch, function, x: torch.jit.trace(function, x),
    "export": export,
}


@pytest.mark.parametrize("tracer", TRACERS)
def test_a_tracer_sees_the_product(torch_place, tracer):
    general = torch_place.matrix(UPPER)
    for matrix, width, dtype in [
        (torch_place.matrix(UPPER.real[:2]), (), "f4"),
        (general.H, (2,), "f8"),
        (general.tobsr((2, 2), order="F").T, (), "c16"),
        (torch_place.matrix(UPPER, structure="symmetric").T.H, (), "c8"),
        (torch_place.matrix(UPPER, structure="hermitian"), (2,), "i8"),
    ]:
        seen, x = (whole_numbers(seed, (3, *width), dtype) for seed in range(2))
        product = lambda x: matrix @ x  # noqa: B023, E731
        graph = TRACERS[tracer](torch_place.torch, product, torch_place.array(seen))
        assert_equal(graph(torch_place.array(x)), matrix.toarray() @ x)


@pytest.mark.parametrize("tracer", TRACERS)
def test_a_tracer_is_refused_what_it_would_miss(torch_place, tracer):
    torch, matrix = torch_place.torch, torch_place.matrix(np.eye(2))
    shared = spargo.csr_array((torch_place.array([1.0, 1]), [0, 1], [0, 1, 2]))
    for function in [
        lambda x: matrix.matvec(x, out=torch.empty_like(x)),
        lambda x: spargo.vdot(x, x),
        lambda x: spargo.cg(matrix, x)[0],
        lambda x: spargo.csr_array((x, [0, 1], [0, 1, 2])) @ x,
        lambda x: shared.prune(0.5) @ x,
    ]:
        with pytest.raises(NotImplementedError, match="PyTorch is tracing"):
            TRACERS[tracer](torch, function, torch_place.array([1.0, 2]))


def test_a_graph_has_the_gradient_and_sees_edits(torch_place):
    torch, values = torch_place.torch, torch_place.array([1.0, 2, 3])
    matrix, x = spargo.csr_array((values, [0, 1, 1], [0, 2, 3])), torch_place.array([5.0, 7])
    graph = make_fx(torch, torch.func.grad(lambda x: (matrix @ x).square().sum() / 2), 0 * x)
    assert graph(x).tolist() == [19, 101]
    values *= 2
    assert graph(x).tolist() == [76, 404]


def test_a_backward_pass_alone_can_be_traced(torch_place):
    torch, x = torch_place.torch, torch_place.array([1.0, 1]).requires_grad_()
    y = torch_place.matrix(np.array([[1.0, 2], [0, 3]])) @ x
    graph = make_fx(torch, lambda seed: torch.autograd.grad(y, x, seed)[0], y.detach())
    assert graph(torch_place.array([5.0, 7])).tolist() == [5, 31]


def test_compiled_code_calls_the_product(torch_place):
    matrix = torch_place.matrix(np.array([[1.0, 2], [0, 3]]))
    compiled = torch_place.torch.compile(
        lambda x: (matrix @ (2 * x)).sum(), fullgraph=True, backend="aot_eager"
    )
    for scale in 1, 10:
        x = torch_place.array([5.0, 7]).requires_grad_()
        y = compiled(x)
        matrix *= 10
        y.backward()
        assert (y.item(), x.grad.tolist()) == (80 * scale, [2 * scale, 10 * scale])


def test_a_batch_is_mapped(torch_place):
    torch, dense = torch_place.torch, UPPER.real[:2]
    matrix, x = torch_place.matrix(dense), whole_numbers(0, (3, 4, 2), float)
    mapped = torch.vmap(lambda x: matrix @ x, in_dims=1)(torch_place.array(x))
    assert_equal(mapped, dense @ x.swapaxes(0, 1))
    for jacobian in torch.func.jacrev, torch.func.jacfwd:
        assert_equal(jacobian(lambda x: matrix @ x)(torch_place.array(np.ones(3))), dense)
