"""Cutting a graph in two by the eigenvector of its normalised Laplacian's second eigenvalue.

    python examples/spectral_clustering.py [graph.mtx]

The default is Zachary's karate club, from NetworkX. In scipy's form, `sp` is ``scipy.sparse`` and
the solver is ``scipy.sparse.linalg.cg``.
"""

import sys
from typing import Any

import numpy as np
import scipy.io
from scipy.sparse.csgraph import connected_components

import spargo as sp


def bisect(edges: Any, rounds: int = 50) -> tuple[Any, Any, float]:
    """The nodes of the largest component, the side of each, and the share of edges that is cut."""
    W = abs(sp.csr_array(edges, dtype=float))
    W = W.maximum(W.T)
    W.setdiag(0)
    W.eliminate_zeros()
    _, components = connected_components(W, directed=False)
    nodes = np.flatnonzero(components == np.bincount(components).argmax())
    W = W[nodes][:, nodes]

    roots = np.sqrt(W.sum(axis=1))
    L = (sp.eye_array(nodes.size) - W / roots / roots[:, None]).tocsr()
    # Inverse iteration, apart from the first eigenvector, which is the degrees' roots.
    shifted, first = L + 1e-6 * sp.eye_array(nodes.size), roots / np.linalg.norm(roots)
    x = np.random.default_rng(1).standard_normal(nodes.size)
    for _ in range(rounds):
        x -= (first @ x) * first
        x, status = sp.cg(shifted, x / np.linalg.norm(x), rtol=1e-8)
        if status != 0:
            raise ArithmeticError(f"the solve failed: {status}")
    side = x > 0
    return nodes, side, 2 * W[side][:, ~side].sum() / W.sum()


if __name__ == "__main__":
    if len(sys.argv) > 1:
        graph = scipy.io.mmread(sys.argv[1])
    else:
        import networkx

        graph = networkx.to_scipy_sparse_array(networkx.karate_club_graph(), weight=None)
    nodes, side, cut = bisect(graph)
    sizes = sorted([int(side.sum()), int((~side).sum())])
    print(f"{nodes.size} nodes fall into {sizes[0]} and {sizes[1]}; {cut:.1%} of the edges are cut")
