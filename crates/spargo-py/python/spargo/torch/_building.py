"""Matrices from edge lists, and from values that have a history."""

from dataclasses import dataclass
from typing import Any

import torch

from .._interop.libraries import TORCH_ALWAYS
from .._interop.numbers import Pair
from .._interop.tensors import is_half, is_tensor, refuse_tracer
from .._matrix import csr_array, sparray
from .._storage import Storage
from . import _derivatives as derivatives
from ._matrices import cast_values, data_of, oriented, positions_in, stored_places, with_values
from ._operators import summed_in
from ._patterns import Places, constant, unobserved


def from_edge_index(edge_index: Any, nodes: int | Pair, weights: Any = None) -> csr_array:
    """The matrix that passes messages along the edges of a graph, on their device.

    `edge_index` has the sources in its first row and the targets in its second, as in PyTorch
    Geometric. A target is a row of the matrix, so ``A @ X`` sums what each node receives. For a
    bipartite graph, `nodes` is the numbers of sources and of targets. The weights are by default
    ones. Repeated edges become one entry, with the sum of their weights.
    """
    if edge_index.ndim != 2 or edge_index.shape[0] != 2:
        raise ValueError(f"edge_index has shape {tuple(edge_index.shape)}, not (2, edges)")
    shape = (nodes[1], nodes[0]) if isinstance(nodes, tuple | list) else (nodes, nodes)
    return _of_edges(edge_index, shape, weights)  # type: ignore[no-any-return]


@torch._disable_dynamo  # type: ignore[untyped-decorator]
def _of_edges(edges: Any, shape: Pair, weights: Any) -> csr_array:
    refuse_tracer(edges, "edge_index")
    with unobserved():
        sources, targets = edges
        if weights is None:
            weights = torch.ones(edges.shape[1], device=edges.device)
    weights = weights.float() if weights.dtype is torch.bool else weights
    dtype = weights.dtype if is_half(weights.dtype) else None
    matrix = csr_array((weights, (targets, sources)), shape, dtype=dtype)
    matrix._storage.origin = TORCH_ALWAYS
    return matrix


@dataclass
class _Source:
    """A source as a tensor of values, and two arrays that say where they are."""

    values: Any
    # The row of each value, or if it is compressed, where each row starts.
    rows: Any
    columns: Any
    is_compressed: bool = False
    shape: Pair | None = None

    def with_values(self, values: Any) -> tuple[Any, ...]:
        if self.is_compressed:
            return values, self.columns, self.rows
        return values, (self.rows, self.columns)

    def coordinates(self, device: Any) -> tuple[Any, Any]:
        rows, columns = (
            torch.as_tensor(it, device=device).long() for it in (self.rows, self.columns)
        )
        return Places(rows, columns, (0, 0)).rows() if self.is_compressed else rows, columns


def _parsed(source: Any) -> _Source | None:
    """None if the values are no tensor."""
    if isinstance(source, sparray):
        places, values = oriented(source)
        return _Source(values, places.indptr, places.indices, True, places.shape)
    match source:
        case (torch.Tensor() as values, indices, indptr) if isinstance(source, tuple):
            return _Source(values, indptr, indices, True)
        case (torch.Tensor() as values, places) if isinstance(source, tuple) and len(places) == 2:
            return _Source(values, places[0], places[1])
    if not isinstance(source, torch.Tensor) or source.ndim != 2:
        return None
    shape = source.shape[0], source.shape[1]
    if source.layout == torch.strided:
        rows, columns = source.detach().nonzero(as_tuple=True)
        return _Source(source[rows, columns], rows, columns, False, shape)
    if source.layout in (torch.sparse_csr, torch.sparse_bsr):
        return _Source(source.values(), source.crow_indices(), source.col_indices(), True, shape)
    source = source.to_sparse_coo().coalesce()
    return _Source(source.values(), source.indices()[0], source.indices()[1], False, shape)


def loaded(source: Any, shape: Any, dtype: Any, copy: bool | None, load: Any) -> Storage:
    """The storage of a source whose values PyTorch follows, or that is to be of half precision.

    `load` takes a source, a shape, a type and `copy`. It builds the pattern, and PyTorch then moves
    the values to their places.
    """
    if (given := _parsed(source)) is None:
        storage = load(source, shape, torch.float32 if is_half(dtype) else dtype, copy)
        return with_values(storage, data_of(storage).to(dtype))
    if given.shape and shape is not None and tuple(shape) != given.shape:
        raise ValueError(f"the source has shape {given.shape}, not {tuple(shape)}")
    if not isinstance(source, sparray):
        for indices in filter(is_tensor, (given.rows, given.columns)):
            refuse_tracer(indices, "the matrix's indices")
    if dtype is None:
        dtype = given.values.dtype if isinstance(source, sparray) else summed_in(given.values.dtype)
    if (values := cast_values(given.values, dtype, False)) is None:
        raise TypeError(f"values that PyTorch follows must be of a floating type, not {dtype}")
    with unobserved():
        blank = torch.zeros(values.shape, dtype=summed_in(values.dtype), device=values.device)
        storage = load(
            given.with_values(blank), given.shape or shape, None, False if copy is False else None
        )
    places = stored_places(storage)
    values = values.to(places.indices.device)
    if storage.values.tensor is blank:
        shares = isinstance(source, tuple) if copy is None else not copy
        return with_values(storage, values if shares else values.clone())
    if places.positions is not None or values.ndim != 1:
        raise NotImplementedError(
            "a gradient is asked of values that must be rearranged into blocks or a triangle; "
            "build the matrix first, and give it its data by with_values"
        )
    with unobserved():
        positions = positions_in(places, *given.coordinates(values.device))
        offsets = torch.arange(positions.shape[0] + 1, device=values.device)
        ones = torch.ones_like(positions, dtype=blank.dtype)
    # Each value is a row with one entry. Unlike a scatter, this product repeats bit for bit.
    selection = constant(offsets), constant(positions), places.indices.shape[0], constant(ones)
    return Storage.of_tensors(places, derivatives.multiply(*selection, values, True))
