"""Matrices of edge lists, as a network makes them in training and in evaluation."""

import copy

import numpy as np
import pytest

import spargo


@pytest.fixture
def graph(torch_place):
    """PyTorch, the edges of four nodes, and their weights."""
    torch, device = torch_place.torch, torch_place.device
    edges = torch.tensor([[0, 1, 2, 2, 3, 0], [1, 2, 0, 1, 3, 0]], device=device)
    return torch, edges, torch.linspace(0.5, 2, 6, dtype=torch.float64, device=device)


def test_evaluation_gives_what_training_does(graph):
    torch, edges, weights = graph

    def layer():
        A = spargo.torch.from_edge_index(edges, 4, weights.requires_grad_().sigmoid())
        A = A.multiply(A.sum(1).rsqrt()[:, None])
        return A.with_values(A.data.relu()) @ weights[:4]

    trained = layer()
    with torch.no_grad():
        torch.testing.assert_close(layer(), trained)


def test_forward_mode_has_second_derivatives(graph):
    torch, edges, weights = graph
    A, func = spargo.torch.from_edge_index(edges, 4, weights), torch.func
    for f in [
        lambda v: (spargo.softmax(A.with_values(v)) @ weights[:4]).sum(),
        lambda v: (A.with_values(v) @ (A.with_values(v) @ weights[:4])).sum(),
        lambda v: spargo.sddmm(A, v[:4, None], v[:4, None]).data.sum(),
        lambda v: (A @ v[:4] ** 3).sin().sum(),
        lambda v: (spargo.torch.from_edge_index(edges, 4, v**2) @ v[:4]).sum(),
    ]:
        expected = func.jacrev(func.jacrev(f))(weights)
        assert expected.any()
        torch.testing.assert_close(func.jacfwd(func.jacfwd(f))(weights), expected)


def test_no_gradient_is_dropped(graph):
    torch, edges, weights = graph
    A = spargo.torch.from_edge_index(edges, 4, weights)
    x, learned = weights[:4, None], weights.clone().requires_grad_()
    for call in [
        lambda: spargo.torch.Graph.from_edge_index(edges, 4, learned),
        lambda: spargo.torch.attention(A, x, x, x, learned[0]),
        lambda: spargo.torch.gat(A, x, x[:, 0], x[:, 0], learned[0]),
    ]:
        with pytest.raises(NotImplementedError, match="a gradient is asked"):
            call()
    with pytest.raises(NotImplementedError, match=r"torch\.func cannot transform a solve"):
        torch.vmap(lambda b: spargo.spsolve(A, b))(x.T)
    assert copy.deepcopy(A.with_values(learned)).data.requires_grad
    assert (np.float32(2) * A.with_values(learned)).data.requires_grad


@pytest.mark.parametrize(
    "build",
    [
        lambda edges, weights: spargo.torch.from_edge_index(edges, 4, weights),
        lambda edges, weights: spargo.csr_array((weights, (edges[1], edges[0])), (4, 4)),
    ],
)
def test_a_trace_never_keeps_the_edges(graph, build):
    from torch.fx.experimental.proxy_tensor import make_fx

    _, edges, weights = graph
    with pytest.raises(NotImplementedError, match="PyTorch is tracing"):
        make_fx(lambda e, w: build(e, w) @ w[:4])(edges, weights.requires_grad_())


def test_quotients_and_means_keep_their_range(graph):
    torch, edges, weights = graph
    for values, divisor in [
        (weights.clone().requires_grad_(), edges.new_tensor(3)),
        ((weights * 1e-5).half(), weights.new_tensor(1e-5).half()),
    ]:
        A = spargo.torch.from_edge_index(edges, 4, values)
        assert torch.equal((A / divisor).data, A.data / divisor)
    A = spargo.torch.from_edge_index(edges, 4, torch.full_like(weights, 40_000).half())
    assert (A.mean().item(), A.mean(1).tolist()) == (15_000, [20_000, 20_000, 10_000, 10_000])
    twice = spargo.torch.from_edge_index(edges.repeat(1, 2), 4, weights.repeat(2) > 0)
    assert twice.data.tolist() == [2] * 6


def test_a_vectorised_jacobian_and_an_empty_batch(torch_place):
    torch = torch_place.torch
    D = torch_place.array(np.array([[1.0, 0, 2], [0, 3, 0]]))
    A, x = spargo.csr_array(D), D[0] + 1
    assert torch.equal(torch.autograd.functional.jacobian(A.dot, x, vectorize=True), D)
    assert torch.vmap(lambda values: A.with_values(values) @ x)(D[:0]).shape == (0, 2)
