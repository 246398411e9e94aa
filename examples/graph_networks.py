"""GCN, GraphSAGE and GAT, trained to tell the communities of a graph apart.

    python examples/graph_networks.py [cpu|cuda]

The layers compute what PyTorch Geometric's `GCNConv`, `SAGEConv` and `GATConv` do, and name their
parameters alike, so each loads the other's `state_dict`. None makes a vector for each edge.
"""

import sys
from typing import Any

import torch
from torch import Tensor, nn

import spargo
from spargo.torch import Graph


def with_loops(edge_index: Tensor, nodes: int) -> Tensor:
    """The edges, with exactly one from each node to itself."""
    loops = torch.arange(nodes, device=edge_index.device).expand(2, nodes)
    return torch.cat([edge_index[:, edge_index[0] != edge_index[1]], loops], 1)


class GCN(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.lin = nn.Linear(inputs, outputs, bias=False)
        self.bias = nn.Parameter(torch.zeros(outputs))

    @staticmethod
    def graph(edge_index: Tensor, nodes: int, dtype: Any = None) -> Graph:
        """Each edge weighs one over the geometric mean of its two ends' degrees."""
        edges = with_loops(edge_index, nodes)
        scales = edges[1].bincount(minlength=nodes).to(dtype or torch.float32).rsqrt()
        return Graph.from_edge_index(edges, nodes, scales[edges[0]] * scales[edges[1]])

    def forward(self, x: Tensor, graph: Any) -> Tensor:
        return graph @ self.lin(x) + self.bias


class SAGE(nn.Module):
    def __init__(self, inputs: int, outputs: int, reduce: str = "mean") -> None:
        super().__init__()
        self.lin_l, self.lin_r = nn.Linear(inputs, outputs), nn.Linear(inputs, outputs, bias=False)
        self.reduce = reduce

    @staticmethod
    def graph(edge_index: Tensor, nodes: int, dtype: Any = None) -> Graph:
        return Graph.from_edge_index(edge_index, nodes).to(dtype)

    def forward(self, x: Tensor, graph: Any) -> Tensor:
        return self.lin_l(spargo.aggregate(graph, x, self.reduce)) + self.lin_r(x)


class GAT(nn.Module):
    def __init__(self, inputs: int, outputs: int, heads: int = 4) -> None:
        super().__init__()
        self.lin = nn.Linear(inputs, outputs, bias=False)
        self.att_src = nn.Parameter(torch.randn(1, heads, outputs // heads) / outputs**0.5)
        self.att_dst = nn.Parameter(torch.randn(1, heads, outputs // heads) / outputs**0.5)
        self.bias = nn.Parameter(torch.zeros(outputs))

    @staticmethod
    def graph(edge_index: Tensor, nodes: int, dtype: Any = None) -> Graph:
        return Graph.from_edge_index(with_loops(edge_index, nodes), nodes)

    def forward(self, x: Tensor, graph: Any) -> Tensor:
        heads = self.att_src.shape[1]
        # Folded into the weights, the scores cost one thin product with x.
        vectors = torch.cat([self.att_dst, self.att_src])
        folded = torch.einsum("shw,hwi->shi", vectors, self.lin.weight.unflatten(0, (heads, -1)))
        targets, sources = (x @ folded.flatten(0, 1).T).split(heads, 1)
        features = self.lin(x).unflatten(1, (heads, -1))
        return spargo.torch.gat(graph, features, targets, sources).flatten(1) + self.bias


class Network(nn.Module):
    """Two layers of one kind. The graph is a module too, so it follows `to` and `state_dict`."""

    def __init__(self, layer: Any, graph: Graph, inputs: int, hidden: int, classes: int) -> None:
        super().__init__()
        self.edges, self.first, self.second = graph, layer(inputs, hidden), layer(hidden, classes)

    def forward(self, x: Tensor) -> Tensor:
        return self.second(self.first(x, self.edges).relu(), self.edges)


def communities(nodes: int, classes: int, degree: int) -> tuple[Tensor, Tensor, Tensor]:
    """Edges that mostly stay in a community, features that only hint at it, and the truth."""
    labels = torch.arange(nodes) % classes
    sources, targets = torch.randint(nodes // classes * classes, (2, nodes * degree))
    within = targets - targets % classes + sources % classes
    targets = torch.where(torch.rand(sources.shape) < 0.8, within, targets)
    features = torch.randn(nodes, 16) + nn.functional.one_hot(labels, 16)
    return torch.stack([sources, targets]).unique(dim=1), features, labels


def train(layer: Any, device: str, nodes: int = 2000, steps: int = 40) -> float:
    """The accuracy on the half of the nodes whose labels were withheld."""
    torch.manual_seed(1)
    edge_index, features, labels = (it.to(device) for it in communities(nodes, 4, 10))
    model = Network(layer, layer.graph(edge_index, nodes), 16, 32, 4).to(device)
    optimiser, known = torch.optim.Adam(model.parameters(), lr=0.02), nodes // 2
    for _ in range(steps):
        optimiser.zero_grad()
        nn.functional.cross_entropy(model(features)[:known], labels[:known]).backward()
        optimiser.step()
    with torch.no_grad():
        return (model(features).argmax(1) == labels)[known:].float().mean().item()


if __name__ == "__main__":
    place = sys.argv[1] if len(sys.argv) > 1 else "cuda" if torch.cuda.is_available() else "cpu"
    for kind in GCN, SAGE, GAT:
        print(f"{kind.__name__}: {train(kind, place):.1%} of the withheld labels are right")
