"""From every kind of source to a matrix's storage."""

import math
import numbers
import sys
from dataclasses import dataclass, replace
from typing import Any

from .._interop.dense import usable
from .._interop.indices import card_indices, extent, host_indices, of_one_width
from .._interop.libraries import Library, library_of
from .._interop.numbers import Dtype, Pair, holds_bool, pair, value_dtype
from .._interop.owners import borrow
from .._interop.tensors import is_tensor, refuse_gradient
from .._native import Array, Matrix
from .._storage import Storage, Values, flat_values
from .convert import cast, moved, scaled
from .elementwise import truths


@dataclass(frozen=True)
class Wanted:
    """What the caller has said of the matrix. The rest follows from its source."""

    shape: Pair | None = None
    dtype: Dtype | None = None
    device: str | None = None

    def shaped(self, shape: Any) -> "Wanted":
        """The same, for a source that knows its shape."""
        if len(shape) != 2:
            raise ValueError(f"the source has shape {tuple(shape)}, not two dimensions")
        if self.shape not in (None, tuple(shape)):
            raise ValueError(f"the source has shape {tuple(shape)}, not {self.shape}")
        return replace(self, shape=pair(shape, "shape"))

    def is_boolean(self, given: Array) -> bool:
        return self.dtype is None and given.dtype.kind == "b"

    def values(self, given: Array, column_major: bool = False) -> Array:
        dtype = value_dtype(given.dtype if self.dtype is None else self.dtype)
        return flat_values(given, dtype, self.device or given.device, column_major)


def is_sparse(source: Any) -> bool:
    """Whether this is a sparse matrix of scipy, CuPy or PyTorch."""
    if is_tensor(source):
        return bool(source.layout != sys.modules["torch"].strided)
    modules = map(sys.modules.get, ("scipy.sparse", "cupyx.scipy.sparse"))
    # Every product asks this of a dense array, which the first test settles quickly.
    if not hasattr(source, "tocoo") or hasattr(source, "to_scipy"):
        return False
    return any(it.issparse(source) for it in modules if it)


def build(source: Any, wanted: Wanted) -> Storage:
    """A block matrix if the source has blocks, and else CSR. It shares the values if it can."""
    refuse_gradient(source, "the matrix's values")
    if is_sparse(source):
        convert = _from_torch if is_tensor(source) else _from_scipy
        wanted = wanted.shaped(source.shape)
        if wanted.dtype is None or not holds_bool(source):
            return convert(source, wanted)
        # As in scipy, a matrix's repeated entries are merged before they are cast.
        merged = convert(source, replace(wanted, dtype=None))
        return Storage(cast(merged.matrix(), wanted.dtype), merged.origin)
    if not isinstance(source, tuple):
        return _from_dense(source, wanted)
    match source:
        case (numbers.Integral(), numbers.Integral()):
            return _from_triplets([], [], [], wanted.shaped(source))
        case (data, indices, indptr):
            return _from_compressed(data, indices, indptr, wanted)
        case (data, places) if hasattr(places, "__len__") and len(places) == 2:
            return _from_triplets(data, places[0], places[1], wanted)
    raise ValueError(
        "a tuple must be (data, indices, indptr), (data, (row, col)) or (rows, columns)"
    )


def apart(storage: Storage, matrix: Matrix) -> Storage:
    """The storage of a matrix that was made from this one, with a copy of any shared values."""
    is_shared = matrix.values.overlaps(storage.values.items)
    return storage.derived(scaled(matrix) if is_shared else matrix)


def _from_scipy(source: Any, wanted: Wanted) -> Storage:
    """CuPy's matrices have the same attributes as scipy's."""
    if source.format in ("csr", "bsr"):
        return _from_compressed(source.data, source.indices, source.indptr, wanted)
    if source.format == "csc":
        return _from_columns(source.data, source.indices, source.indptr, wanted)
    triplets = source if source.format == "coo" else source.tocoo()
    return _from_triplets(triplets.data, triplets.row, triplets.col, wanted)


def _from_torch(source: Any, wanted: Wanted) -> Storage:
    torch = sys.modules["torch"]
    if source.dense_dim():
        raise ValueError("a sparse tensor with dense dimensions is not a matrix")
    if source.layout == torch.sparse_coo:
        # The public accessors refuse a tensor that has not been coalesced.
        rows, columns = source._indices()
        return _from_triplets(source._values(), rows, columns, wanted)
    values = source.values()
    if source.layout in (torch.sparse_csr, torch.sparse_bsr):
        return _from_compressed(values, source.col_indices(), source.crow_indices(), wanted)
    values = values.mT if source.layout == torch.sparse_bsc else values
    return _from_columns(values, source.row_indices(), source.ccol_indices(), wanted)


def _from_columns(data: Any, indices: Any, indptr: Any, wanted: Wanted) -> Storage:
    assert wanted.shape is not None
    flipped = replace(wanted, shape=wanted.shape[::-1])
    try:
        transpose = _from_compressed(data, indices, indptr, flipped)
    except ValueError as error:
        raise ValueError(f"in the transpose of the source: {error}") from None
    return transpose.derived(transpose.matrix().transposed())


def _from_compressed(data: Any, indices: Any, indptr: Any, wanted: Wanted) -> Storage:
    given, owner = borrow(data, "data")
    if len(given.shape) not in (1, 3):
        raise ValueError(f"data has shape {given.shape}, not (entries,) or (blocks, rows, columns)")
    has_blocks = len(given.shape) == 3
    height, width = given.shape[1:] if has_blocks else (1, 1)
    column_major = has_blocks and not given.is_packed and given.transposed().is_packed
    shape, device = wanted.shape, wanted.device or given.device
    places = card_indices(shape, device, indptr=indptr, indices=indices)
    if shape is None or places is None:
        offsets = host_indices(indptr, "indptr")
        columns = host_indices(indices, "indices", offsets)
        shape = shape or (max(offsets.size - 1, 0) * height, extent(columns) * width)
        places = of_one_width(shape, offsets, columns)
    matrix = Matrix.compressed(
        shape,
        *places,
        wanted.values(given, column_major),
        ((height, width), column_major) if has_blocks else None,
    )
    if matrix.values.overlaps(given):
        return Storage(matrix, library_of(data), Values(matrix.values, owner))
    return _summed(matrix, library_of(data), given, wanted)


def _from_triplets(data: Any, row: Any, col: Any, wanted: Wanted) -> Storage:
    library = library_of(data)
    given = library.lend(data, "data")
    if len(given.shape) != 1:
        raise ValueError(f"data has shape {given.shape}, not one dimension")
    shape = wanted.shape
    places = card_indices(shape, wanted.device or given.device, row=row, col=col)
    if shape is None or places is None:
        rows, columns = host_indices(row, "row"), host_indices(col, "col")
        shape = shape or (extent(rows), extent(columns))
        places = of_one_width(shape, rows, columns)
    return _summed(Matrix.triplets(shape, *places, wanted.values(given)), library, given, wanted)


def _from_dense(source: Any, wanted: Wanted) -> Storage:
    library = library_of(source)
    given = library.lend(source, "the source")
    wanted.shaped(given.shape)
    # Only the entries cross to another device, and an entry that a cast rounds to zero stays.
    matrix = Matrix.from_dense(usable(given, value_dtype(given.dtype)))
    matrix = matrix if wanted.dtype is None else cast(matrix, wanted.dtype)
    matrix = moved(matrix, wanted.device or given.device)
    return Storage(matrix, library, is_boolean=wanted.is_boolean(given))


def _summed(matrix: Matrix, library: Library, given: Array, wanted: Wanted) -> Storage:
    """The storage of a matrix whose repeated entries were added up. True and True make True."""
    is_boolean = wanted.is_boolean(given)
    if is_boolean and matrix.values.shape[0] != math.prod(given.shape):
        matrix = truths(matrix)
    return Storage(matrix, library, is_boolean=is_boolean)
