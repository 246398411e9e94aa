"""PageRank from an edge list.

    python examples/pagerank.py [edges.txt]

The file has a source and a target on each line, counted from 0. With CuPy's arrays, `pagerank`
runs on their card.
"""

import sys
from typing import Any

import numpy as np

import spargo


def pagerank(sources: Any, targets: Any, pages: int, damping: float = 0.85) -> Any:
    """The share of its time that a random surfer spends on each page, to within about 10⁻⁸."""
    links = spargo.csr_array((np.ones_like(sources, float), (targets, sources)), (pages, pages))
    outgoing = links.sum(axis=0)
    links.scale_columns(damping / np.maximum(outgoing, 1))

    rank, change = np.full_like(outgoing, 1 / pages), np.empty_like(outgoing)
    while True:
        rank, change = links.matvec(rank, out=change), rank
        # Whoever follows no link, or finds none, jumps to any page.
        rank += (1 - rank.sum()) / pages
        if spargo.norm(spargo.axpby(1, rank, -1, change)) < 1e-9:
            return rank


def random_web(entries: int) -> tuple[Any, Any, int]:
    """The sources and targets of a power-law graph's edges, in no order, and its pages."""
    graph = spargo.generate("rmat", entries)
    sources = np.repeat(np.arange(graph.shape[0], dtype=np.int32), np.diff(graph.indptr))
    order = np.random.default_rng(1).permutation(graph.nnz)
    return sources[order], graph.indices[order], graph.shape[0]


if __name__ == "__main__":
    if len(sys.argv) > 1:
        edges = np.loadtxt(sys.argv[1], np.int64, ndmin=2, usecols=(0, 1))
        rank = pagerank(edges[:, 0], edges[:, 1], edges.max() + 1)
    else:
        rank = pagerank(*random_web(200_000))
    for page in np.argsort(-rank)[:5]:
        print(f"page {page}: {rank[page]:.5f}")
