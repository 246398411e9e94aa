"""Matrices in modules, and the example's networks beside PyTorch Geometric's."""

import copy
import io
import runpy

import numpy as np
import pytest

import spargo
from support import ROOT, library


def pruned(place, percent, seed=0):
    """A sparse layer, and a dense one with the same weights."""
    place.torch.manual_seed(seed)
    dense = place.torch.nn.Linear(6, 5, device=place.device)
    layer = spargo.torch.SparseLinear.from_dense(dense, percent=percent)
    dense.weight.data = place.array(layer.matrix.with_values(layer.values.detach()).toarray())
    return layer, dense


@pytest.mark.parametrize("batch", [(), (3,), (0,), (2, 1, 4)])
def test_a_layer_takes_batches_of_any_rank(torch_place, batch):
    torch, (layer, dense) = torch_place.torch, pruned(torch_place, 60)
    x = torch.randn(*batch, 6, device=torch_place.device)
    torch.testing.assert_close(layer(x), dense(x))
    for module in layer, dense:
        module(x).square().sum().backward()
    assert layer.values.shape == (12,)
    torch.testing.assert_close(layer.values.grad, dense.weight.grad[dense.weight != 0])
    with pytest.raises(ValueError, match=r"not \(\.\.\., 6\)"):
        layer(x[..., 1:])


def test_a_checkpoint_brings_its_own_pattern(torch_place):
    torch, file = torch_place.torch, io.BytesIO()
    saved, loaded = (
        torch.nn.Sequential(
            pruned(torch_place, percent, percent)[0], spargo.torch.Graph(np.tri(4, k=k, dtype="f4"))
        ).to(torch_place.device)
        for percent, k in [(80, 0), (50, -1)]
    )
    x, parameter = torch.randn(4, 6, device=torch_place.device), loaded[0].values
    assert not torch.equal(loaded(x), saved(x))
    torch.save(saved.state_dict(), file)
    file.seek(0)
    loaded.load_state_dict(torch.load(file, weights_only=True, map_location="cpu"))
    assert torch.equal(loaded(x), saved(x))
    assert loaded[0].values is parameter
    for name, item, saying in ("1.indices", 9, "outside|column"), ("0.size", 9, "has shape"):
        state = copy.deepcopy(saved.state_dict())
        state[name][-1] = item
        with pytest.raises(ValueError, match=saying):
            loaded.load_state_dict(state)


def test_a_module_follows_to_and_is_validated_once(torch_place, monkeypatch):
    torch, (layer, dense) = torch_place.torch, pruned(torch_place, 50)
    x = torch.randn(3, 6, device=torch_place.device)
    for dtype in torch.float64, torch.bfloat16:
        moved = copy.deepcopy(layer).cpu().to(torch_place.device, dtype)
        torch.testing.assert_close(moved(x.to(dtype)), dense(x).to(dtype), atol=0.02, rtol=0.02)
    monkeypatch.setattr("spargo.torch._patterns.Pattern", None)
    compiled = torch.compile(layer, fullgraph=True, backend="aot_eager")
    compiled(x).sum().backward()
    assert torch.equal(compiled(x), layer(x))
    assert moved(x.bfloat16()).dtype == torch.bfloat16


def test_an_optimiser_trains_the_weights_of_a_graph(torch_place):
    torch, edges = torch_place.torch, torch_place.array([[0, 1, 1], [1, 0, 1]])
    graph = spargo.torch.Graph.from_edge_index(edges, 2, learn=True)
    optimiser = torch.optim.SGD(graph.parameters(), lr=1)
    (graph @ torch_place.array(np.float32([2, 3]))).sum().backward()
    optimiser.step()
    with torch.no_grad():
        assert graph.matrix.toarray().tolist() == [[0, -2], [-1, -2]]


@pytest.fixture(scope="module")
def example():
    library("torch")
    return runpy.run_path(str(ROOT / "examples/graph_networks.py"))


@pytest.mark.parametrize("name", ["GCN", "SAGE", "GAT"])
def test_the_example_learns(torch_place, example, name):
    assert example["train"](example[name], torch_place.device, 400, 15) > 0.8


@pytest.mark.parametrize(
    ("name", "own", "other"),
    [
        ("GCN", (8,), (8,)),
        ("SAGE", (8, "mean"), (8, "mean")),
        ("SAGE", (8, "max"), (8, "max")),
        ("GAT", (8, 2), (4, 2)),
    ],
)
def test_the_layers_equal_pytorch_geometrics(torch_place, example, name, own, other):
    torch, device = torch_place.torch, torch_place.device
    library("torch_geometric")
    theirs = getattr(library("torch_geometric.nn"), f"{name}Conv")(16, *other).to(device).double()
    ours = example[name](16, *own).to(device).double()
    ours.load_state_dict(theirs.state_dict())
    torch.manual_seed(2)
    edges, x, _ = example["communities"](60, 4, 3)
    # Rounding makes ties, which the maximum's gradient must share alike.
    edges, x = edges.to(device), (x.round() + 0.5).to(device).double().requires_grad_()
    outcomes = []
    for layer, graph in (ours, ours.graph(edges, 60, torch.float64)), (theirs, edges):
        y, parameters = layer(x, graph), [it for _, it in sorted(layer.named_parameters())]
        outcomes.append([y, *torch.autograd.grad(y.square().sum(), [x, *parameters])])
    torch.testing.assert_close(*outcomes)


@pytest.mark.parametrize("learn", [False, True])
def test_a_matrix_that_was_shown_outlasts_a_checkpoint_of_another_pattern(torch_place, learn):
    torch, lower = torch_place.torch, np.tri(3, dtype="f4")
    graph, saved = (
        spargo.torch.Graph(it, learn).to(torch_place.device) for it in (lower, 2 * lower.T)
    )
    A, x = graph.matrix, torch.ones(3, device=torch_place.device)
    with torch.no_grad():
        assert A.trace() == 3
        graph.load_state_dict(saved.state_dict())
        assert ((A @ x).tolist(), A.trace(), graph(x).tolist()) == ([1, 2, 3], 3, [6, 4, 2])


def test_training_goes_on_after_a_checkpoint_that_is_pruned_further(torch_place):
    torch, (layer, _), (saved, dense) = (
        torch_place.torch,
        *(pruned(torch_place, it) for it in (40, 70)),
    )
    x = torch.randn(4, 6, device=torch_place.device)
    loss = layer(x).sum()
    loss.backward()
    layer.load_state_dict(saved.state_dict())
    for module in layer, dense:
        module(x).sum().backward()
    torch.testing.assert_close(layer.values.grad, dense.weight.grad[dense.weight != 0])
