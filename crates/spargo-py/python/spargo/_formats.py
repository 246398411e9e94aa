"""The matrix classes, and the operations that make a new pattern."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from . import _dense
from ._devices import device_name
from ._extraction import Extraction
from ._libraries import NUMPY, Library, lend, library_of
from ._native import Matrix
from ._numbers import Pair, chosen_dtype, cut_of, is_scalar, pair, promoted, scalar
from ._sources import Wanted, build, is_sparse
from ._storage import Order, Storage, blocked, blocks_of, cast, moved, scaled
from ._values import Values

Structure = Literal["general", "triangular", "symmetric", "hermitian"]


class sparray(Values, Extraction):
    """The base of `csr_array`, `bsr_array` and their views.

    A matrix's pattern never changes, and is always sorted and free of duplicates. Its values may
    change at any time, and the next operation sees them.
    """

    def _view(self, storage: Storage, transposed: bool, conjugated: bool) -> "sparray":
        kind = sparse_view if transposed or conjugated else _kind_of(storage.unchecked)
        view = kind.__new__(kind)
        view._bind(storage, transposed, conjugated)
        return view

    def _derived(self, matrix: Matrix) -> Any:
        """A result of this matrix, which may share its values."""
        result = wrap(matrix, self._storage.origin)
        if matrix.values.overlaps(self._storage.unchecked.values):
            result._storage.tensors = self._storage.tensors
        return result

    @property
    def T(self) -> "sparray":
        """The transpose, as a view."""
        return self._view(self._storage, not self._transposed, self._conjugated)

    @property
    def H(self) -> "sparray":
        """The conjugate transpose, as a view."""
        return self._view(self._storage, not self._transposed, not self._conjugated)

    def transpose(self) -> "sparray":
        """The transpose, as a view. ``A.T.tocsr()`` stores it."""
        return self.T

    def prune(
        self, threshold: Any = None, *, percent: Any = None, block: Pair | None = None
    ) -> "csr_array | bsr_array":
        """A new matrix without the entries whose magnitude is at most `threshold`. NaN stays.

        With `percent`, the threshold is that percentile of the stored magnitudes. With `block`,
        and always for a block matrix, whole blocks are judged by their Frobenius norms.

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
        return wrap(matrix.pruned(cut, percent is not None, judged), self._storage.origin)

    def tocsr(self) -> "csr_array":
        """The matrix as CSR. A block's zeros stay; ``prune(0)`` removes them."""
        if isinstance(self, csr_array):
            return self
        matrix = self._matrix()
        result: csr_array = self._derived(matrix.general() if matrix.blocks else matrix)
        return result

    def tobsr(self, blocksize: Pair | None = None, *, order: Order | None = None) -> "bsr_array":
        """The matrix in blocks of this shape, which need not divide it.

        `order` is ``"C"`` for row-major blocks and ``"F"`` for column-major ones. By default both
        are as they were, or for CSR (1, 1) and ``"C"``.

        >>> import spargo
        >>> spargo.eye_array(4).tobsr((2, 2))
        <bsr_array of float64 with shape (4, 4) and 8 stored values in 2×2 blocks, on cpu>
        """
        result: bsr_array = self._derived(blocked(self._matrix(), blocksize, order))
        return result

    def __add__(self, other: Any) -> Any:
        return self._sum(1, other, 1)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self._sum(1, other, -1)

    def __rsub__(self, other: Any) -> Any:
        return self._sum(-1, other, 1)

    def _sum(self, alpha: int, other: Any, beta: int) -> Any:
        if isinstance(other, sparray) or is_sparse(other):
            return combine(alpha, self, beta, as_sparray(other))
        if is_scalar(other):
            if scalar(other, "the other term") != 0:
                raise NotImplementedError("adding a scalar other than 0 would fill the matrix")
            return self * alpha
        if not isinstance(other, np.ndarray):
            return NotImplemented
        _dense.check_device("the other term", "cpu", self.device)
        dense = (self if alpha == 1 else -self).toarray()
        return dense + other if beta == 1 else dense - other

    def __repr__(self) -> str:
        matrix = self._storage.unchecked
        views = ["conjugated"] * self._conjugated + ["transposed"] * self._transposed
        kind = " ".join([*views, matrix.structure, _kind_of(matrix).__name__])
        blocks = " in {}×{} blocks".format(*matrix.blocks[0]) if matrix.blocks else ""
        return (
            f"<{kind.replace('general ', '')} of {self.dtype} with shape {self.shape} and "
            f"{self.nnz} stored values{blocks}, on {self.device}>"
        )


class sparse_view(sparray):
    """``A.T`` or ``A.H``: it stores nothing, and sees every change to A's values."""

    def __init__(self) -> None:
        raise TypeError("a view is made by A.T or A.H")


class _compressed(sparray):
    """A matrix that shows its pattern."""

    @property
    def indices(self) -> Any:
        """A copy of the column of each entry or block."""
        return self._host_indices if self.device == "cpu" else self._copy_indices(True)

    @property
    def indptr(self) -> Any:
        """A copy of where each row or block row starts, and then where the last one ends."""
        return self._host_indptr if self.device == "cpu" else self._copy_indices(False)

    # numpy honours a read-only flag, so on the CPU one copy serves every access.
    @cached_property
    def _host_indices(self) -> Any:
        return _read_only(self._copy_indices(True))

    @cached_property
    def _host_indptr(self) -> Any:
        return _read_only(self._copy_indices(False))

    def _copy_indices(self, of_columns: bool) -> Any:
        return self._shown(self._storage.unchecked.indices(of_columns, self.device))


class csr_array(_compressed):
    """A matrix in compressed sparse row form, on the CPU or a GPU.

    Parameters
    ----------
    source
        A sparse matrix of spargo, scipy, CuPy or PyTorch; a dense array;
        ``(data, indices, indptr)``; ``(data, (row, col))``; or ``(rows, columns)`` for a matrix
        with no entries. Indices are copied, validated, sorted and summed.
    shape
        By default the source's, or the smallest that holds its indices.
    device
        ``"cpu"``, ``"cuda"``, ``"cuda:N"``, ``"hip"``, ``"hip:N"`` or ``"auto"``. By default, where
        the source's values are.
    dtype
        By default the source's. Integers and booleans become float64, and half precision float32.
    copy
        Whether to copy values that could be shared. They can be if the source is sorted CSR
        with no duplicates, of this type and on this device.
    structure
        ``"symmetric"`` or ``"hermitian"`` if the source stores one triangle of such a matrix;
        ``"triangular"`` to have that checked.

    >>> import spargo
    >>> A = spargo.csr_array(([1.0, 2.0, 3.0], ([0, 0, 1], [0, 2, 1])), shape=(2, 3))
    >>> A.toarray()
    array([[1., 0., 2.],
           [0., 3., 0.]])
    >>> A.T @ [1.0, 10.0]
    array([ 1., 30.,  2.])
    """

    format = "csr"

    def __init__(
        self,
        source: Any,
        shape: Pair | None = None,
        device: object = None,
        *,
        dtype: DTypeLike | None = None,
        copy: bool = False,
        structure: Structure | None = None,
    ) -> None:
        storage = _load(source, shape, device, dtype, copy)
        if storage.unchecked.blocks:
            storage = Storage(storage.matrix().general(), storage.origin)
        if structure is not None:
            storage.unchecked = storage.matrix().declared(structure)
        self._bind(storage)

    @property
    def structure(self) -> str:
        """Which matrix the stored entries stand for, as it was declared."""
        return self._storage.unchecked.structure

    def to_general(self) -> "csr_array":
        """The matrix with every entry stored: a symmetric or Hermitian one gets both triangles."""
        result: csr_array = self._derived(self._matrix().general())
        return result

    def scale_rows(self, factors: Any) -> None:
        """Multiply each row by its factor, in place. Plans stay valid."""
        self._scale(True, factors)

    def scale_columns(self, factors: Any) -> None:
        """Multiply each column by its factor, in place. Plans stay valid."""
        self._scale(False, factors)

    def _scale(self, of_rows: bool, factors: Any) -> None:
        given = lend(factors, "factors")
        if len(given.shape) != 1:
            raise ValueError(f"factors has shape {given.shape}, not one dimension")
        _dense.check_device("factors", given.device, self.device)
        self._storage.matrix().scale(of_rows, _dense.packed(given, self.dtype))
        self._storage.note_change()
        library_of(factors).settle(self.device)

    def count_blocks(self, blocksize: Pair) -> int:
        """The number of blocks that `tobsr` would store, found without converting."""
        return self._matrix().count_blocks(pair(blocksize, "blocksize"))


class bsr_array(_compressed):
    """A matrix of dense blocks in compressed sparse row form, on the CPU or a GPU.

    It takes the sources and options of `csr_array`, and those of `tobsr`. In
    ``(data, indices, indptr)``, data has the shape (blocks, rows, columns). The block need not
    divide the matrix, which remembers its true shape.

    >>> import spargo
    >>> B = spargo.bsr_array([[1.0, 0.0, 2.0], [0.0, 3.0, 0.0]], blocksize=(2, 2))
    >>> B.shape, B.data.shape
    ((2, 3), (2, 2, 2))
    >>> B @ [1.0, 1.0, 1.0]
    array([3., 3.])
    """

    format = "bsr"

    def __init__(
        self,
        source: Any,
        shape: Pair | None = None,
        device: object = None,
        *,
        dtype: DTypeLike | None = None,
        copy: bool = False,
        blocksize: Pair | None = None,
        order: Order | None = None,
    ) -> None:
        storage = _load(source, shape, device, dtype, copy)
        matrix = blocked(storage.matrix(), blocksize, order)
        self._bind(storage if matrix is storage.unchecked else Storage(matrix, storage.origin))

    @property
    def blocksize(self) -> Pair:
        """The numbers of rows and of columns in a block."""
        return blocks_of(self._storage.unchecked)[0]

    @property
    def order(self) -> Order:
        """``"C"`` if a block is stored row by row, and ``"F"`` if column by column."""
        return "F" if blocks_of(self._storage.unchecked)[1] else "C"


def eye_array(m: int, *, device: object = "cpu", dtype: DTypeLike = float) -> csr_array:
    """The m×m identity."""
    side, _ = pair((m, m), "the shape")
    identity = csr_array.__new__(csr_array)
    identity._bind(Storage(Matrix.identity(device_name(device), side, chosen_dtype(dtype).str)))
    return identity


def wrap(matrix: Matrix, origin: Library = NUMPY) -> csr_array | bsr_array:
    kind = _kind_of(matrix)
    result = kind.__new__(kind)
    result._bind(Storage(matrix, origin))
    return result


def as_sparray(matrix: Any) -> sparray:
    if isinstance(matrix, sparray):
        return matrix
    storage = build(matrix, Wanted())
    return wrap(storage.matrix(), storage.origin)


def check_terms(a: Any, b: Any) -> None:
    if a.shape != b.shape:
        raise ValueError(f"inconsistent shapes: {a.shape} and {b.shape}")
    _dense.check_device("the other term", b.device, a.device)


def combine(alpha: complex, a: sparray, beta: complex, b: sparray) -> csr_array | bsr_array:
    """αA + βB, in A's format."""
    check_terms(a, b)
    dtype, first = promoted(a.dtype, b.dtype, alpha, beta), a._matrix()
    total = cast(first, dtype).add(alpha, beta, cast(b._matrix(), dtype))
    return wrap(total.blocked(*first.blocks) if first.blocks else total, a._storage.origin)


def _kind_of(matrix: Matrix) -> type[csr_array] | type[bsr_array]:
    return bsr_array if matrix.blocks else csr_array


def _load(source: Any, shape: Any, device: object, dtype: Any, copy: bool) -> Storage:
    """The storage of a new matrix, in the source's format."""
    wanted = Wanted(
        None if shape is None else pair(shape, "shape"),
        None if dtype is None else chosen_dtype(dtype),
        None if device is None else device_name(device),
        copy,
    )
    if not isinstance(source, sparray):
        return build(source, wanted)
    wanted.shaped(source.shape)
    matrix = source._matrix() if wanted.dtype is None else cast(source._matrix(), wanted.dtype)
    matrix = moved(matrix, wanted.device or source.device)
    if copy and matrix.values.overlaps(source._storage.unchecked.values):
        matrix = scaled(matrix)
    result: sparray = source._derived(matrix)
    return result._storage


def _read_only(array: _dense.Host) -> _dense.Host:
    array.flags.writeable = False
    return array
