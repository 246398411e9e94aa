"""The triangles of a graph, by a masked product.

    python examples/triangles.py [edges.txt]

The file has the two ends of an edge on each line, counted from 0. With no file, the graph is a
random one with a power law. `triangles` runs on the device of its matrix.
"""

import sys
from typing import Any

import numpy as np

import spargo


def oriented(sources: Any, targets: Any, nodes: int) -> spargo.csr_array:
    """Each edge once, pointing to its end with more neighbours. Even a hub then has a short row."""
    degrees = np.bincount(sources, minlength=nodes) + np.bincount(targets, minlength=nodes)
    rank = np.empty(nodes, np.int32)
    rank[np.argsort(-degrees, kind="stable")] = np.arange(nodes)
    is_edge = sources != targets
    first, second = rank[sources[is_edge]], rank[targets[is_edge]]
    places = np.maximum(first, second), np.minimum(first, second)
    lower = spargo.csr_array((np.ones(len(first)), places), (nodes, nodes))
    # An edge that was given twice counts once.
    lower.data[:] = 1
    return lower


def triangles(lower: spargo.csr_array) -> int:
    """Count the paths of two edges whose ends a third edge joins. No other path is stored."""
    return round(float(spargo.matmul(lower, lower, mask=lower).sum()))


def random_graph(entries: int) -> tuple[Any, Any, int]:
    """The ends of an R-MAT graph's edges, and its nodes."""
    graph = spargo.generate("rmat", entries)
    sources = np.repeat(np.arange(graph.shape[0], dtype=np.int32), np.diff(graph.indptr))
    return sources, graph.indices, graph.shape[0]


if __name__ == "__main__":
    if len(sys.argv) > 1:
        edges = np.loadtxt(sys.argv[1], np.int64, ndmin=2, usecols=(0, 1))
        lower = oriented(edges[:, 0], edges[:, 1], edges.max() + 1)
    else:
        lower = oriented(*random_graph(200_000))
    print(f"{lower.nnz} edges form {triangles(lower)} triangles")
