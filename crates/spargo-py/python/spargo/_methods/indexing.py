"""Reading, setting and dropping entries."""

import math
import operator
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Self, cast

from .. import _native
from .._interop import dense
from .._interop.libraries import library_of
from .._interop.numbers import Pair, cut_of, is_scalar, pair, scalar
from .._native import Array, Matrix
from .._ops import convert, elementwise, index
from .._ops.construct import Wanted, build
from .._ops.index import Key
from .base import sparse_operand
from .reductions import Reductions

if TYPE_CHECKING:
    from .._matrix import bsr_array, csr_array


class Indexing(Reductions):
    def _key(self, key: Any) -> Key:
        if (mask := sparse_operand(key)) is None:
            return index.parse(key, self.shape, self.device)
        if not mask._storage.is_boolean:
            raise IndexError("a sparse index must hold booleans, as a comparison's result does")
        return index.of_entries(elementwise.without_zeros(mask._general()), self.shape, self.device)

    def __getitem__(self, key: Any) -> Any:
        key, stored, storage = self._key(key), self._stored(), self._storage
        if key.paired:
            items = _native.get(stored, *key.picks(self._transposed))
            if len(key.shape) == 2:
                return self._derived(Matrix.from_dense(items.reshaped(key.shape)))
            return self._dense_line(items, False) if key.shape else dense.to_numpy(items)[0]
        part = _native.select(stored, *key.picks(self._transposed))
        if len(key.shape) == 2 or self._is_old:
            return self._result(part, storage.is_boolean)
        row = part.transposed() if key.is_column != self._transposed else part
        return self._sparse_line(storage.derived(row), key.is_column)

    def __iter__(self) -> Iterator[Any]:
        return map(self.asformat("csr").__getitem__, range(self.shape[0]))

    def __setitem__(self, key: Any, value: Any) -> None:
        key = self._key(key)
        shape = index.length(key.rows), index.length(key.columns)
        sparse = sparse_operand(value)
        if sparse is not None and not key.paired:
            block = convert.moved(convert.cast(sparse._general(), self.dtype), self.device)
            is_upright = len(key.shape) == 1 and key.is_column and block.shape[0] == 1
            block = block.transposed() if is_upright else block
            if elementwise.broadcast_shape(shape, block.shape) != shape:
                raise ValueError(f"values of shape {sparse.shape} do not fit {key.shape}")
            block = elementwise.repeated(block, shape)
        elif (
            is_scalar(value) and scalar(value, "the value") == 0 and not (key.paired and key.shape)
        ):
            block = build(shape, Wanted(shape, self.dtype, self.device)).matrix()
        else:
            items = self._items(value if sparse is None else sparse.toarray(), key.shape)
            if key.paired:
                return self._assign(key, items)
            block = elementwise.ones(shape, self.dtype, self.device).with_values(items)
        self._assign(key, block.transposed() if self._transposed else block)

    def _items(self, value: Any, shape: tuple[int, ...]) -> Array:
        """A value for each of the places of this shape, in a new, flat array."""
        library, count = library_of(value), math.prod(shape)
        items = dense.copied(library.lend(value, "the value"), self.dtype)
        library.settle(items.device)
        if math.prod(items.shape) == 1:
            return _native.full(self.device, count, self.dtype.str, dense.to_numpy(items).item())
        # As in scipy, one row or one column may come in either orientation.
        if [side for side in items.shape if side != 1] != [side for side in shape if side != 1]:
            try:
                items = index.spread(items, shape)
            except ValueError:
                raise ValueError(f"values of shape {items.shape} do not fit {shape}") from None
        return dense.moved(dense.packed(items, self.dtype), self.device).reshaped((count,))

    def _assign(self, key: Key, values: Matrix | Array) -> None:
        storage = self._storage
        if storage.unchecked.blocks:
            self._refuse("setting the entries of blocks, which tocsr() expands")
        is_boolean = elementwise.hold_booleans(storage)
        if is_boolean or self._conjugated:
            holder = values if isinstance(values, Matrix) else elementwise.on_diagonal(values)
            holder = (
                elementwise.truths(holder) if is_boolean else convert.viewed(holder, False, True)
            )
            values = holder if isinstance(values, Matrix) else holder.values
        try:
            grown = _native.assign(storage.prepare_write(), *key.picks(self._transposed), values)
        finally:
            storage.is_boolean = is_boolean
        if grown is not None:
            storage.repattern(grown)

    def setdiag(self, values: Any, k: int = 0) -> None:
        """Set the k-th diagonal to a number, or its first items to those of an array.

        As with any assignment, a new entry gives the matrix a new pattern.

        >>> import spargo
        >>> A = spargo.csr_array([[1.0, 2.0], [3.0, 0.0]])
        >>> A.setdiag(9)
        >>> A[0, 1] = 0
        >>> A.toarray()
        array([[9., 0.],
               [3., 9.]])
        """
        top, left = max(-operator.index(k), 0), max(k, 0)
        if k and (top >= self.shape[0] or left >= self.shape[1]):
            raise ValueError(f"diagonal {k} is outside a matrix of shape {self.shape}")
        count = min(self.shape[0] - top, self.shape[1] - left)
        if not is_scalar(values):
            values = values[:count]
            count = library_of(values).lend(values, "values").shape[0]
        key = Key((top, 1, count), (left, 1, count), (count,), paired=True)
        self._assign(key, self._items(values, key.shape))

    def eliminate_zeros(self) -> None:
        """Drop the entries that are zero, in place. If there are any, the pattern is new."""
        kept = elementwise.without_zeros(self._storage.matrix())
        if kept.values.shape[0] < self.nnz:
            self._storage.repattern(kept)

    def prune(
        self, threshold: Any = None, *, percent: Any = None, block: Pair | None = None
    ) -> "csr_array | bsr_array":
        """A new matrix without the entries whose magnitude is at most `threshold`. NaN stays.

        With `percent`, the smallest go, and never more than that share: entries that tie at the
        cut all stay. With `block`, and always for a block matrix, whole blocks are judged by
        their Frobenius norms.

        >>> import spargo
        >>> A = spargo.csr_array([[1.0, -4.0], [0.5, 3.0]])
        >>> A.prune(0.5).data, A.prune(percent=50).data
        (array([ 1., -4.,  3.]), array([-4.,  3.]))
        """
        cut = cut_of(threshold, percent)
        matrix, judged = self._matrix(), None if block is None else pair(block, "block")
        if matrix.blocks and judged not in (None, matrix.blocks[0]):
            raise ValueError(
                f"the matrix has blocks of {matrix.blocks[0]}, not {judged}; use tobsr or tocsr"
            )
        return cast(
            "csr_array | bsr_array", self._derived(matrix.pruned(cut, percent is not None, judged))
        )

    # scipy's matrices may be unsorted and hold repeats, so code asks and repairs out of habit.

    @property
    def has_canonical_format(self) -> bool:
        """Whether the entries are sorted and summed: always, but for COO in column order."""
        return not (self._kind == "coo" and self._transposed)

    @has_canonical_format.setter
    def has_canonical_format(self, _: bool) -> None:
        pass

    has_sorted_indices = has_canonical_format

    def sum_duplicates(self) -> None:
        """Put the entries of a COO matrix in row order. No matrix has duplicates."""
        if not self.has_canonical_format:
            self._bind(self._storage.derived(self._general()))

    def sort_indices(self) -> None:
        """Do nothing, since the indices are always sorted."""

    def sorted_indices(self) -> Self:
        """A copy."""
        return self.copy()

    def check_format(self, full_check: bool = True) -> None:
        """Do nothing, since the pattern was validated when it was made."""
