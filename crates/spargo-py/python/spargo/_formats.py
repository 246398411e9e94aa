"""The matrix classes."""

from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import DTypeLike

from . import _dense, _exports
from ._devices import device_name
from ._libraries import NUMPY, Library, lend, library_for, library_of
from ._native import Array, Matrix
from ._numbers import Pair, chosen_dtype, is_scalar, pair, promoted, real, scalar, value_dtype
from ._operator import Operator
from ._product import lend_output
from ._sources import Wanted, build, is_sparse
from ._storage import Storage, cast, flat_values, moved, scaled, shaped_values

Order = Literal["C", "F"]
Structure = Literal["general", "triangular", "symmetric", "hermitian"]


class sparray(Operator):
    """The base of `csr_array`, `bsr_array` and their views.

    A matrix's pattern never changes, and is always sorted and free of duplicates. Its values may
    change at any time, and the next operation sees them.
    """

    def _view(self, storage: Storage, transposed: bool, conjugated: bool) -> "sparray":
        kind = sparse_view if transposed or conjugated else _kind_of(storage.unchecked)
        view = kind.__new__(kind)
        view._bind(storage, transposed, conjugated)
        return view

    def _matrix(self) -> Matrix:
        """The native matrix that this stands for. A view's is made anew."""
        matrix = self._storage.matrix()
        if self._transposed:
            blocks, matrix = matrix.blocks, matrix.transposed()
            matrix = matrix.blocked(blocks[0][::-1], blocks[1]) if blocks else matrix
        needs_copy = self._conjugated and self.dtype.kind == "c"
        return scaled(matrix, conjugate=True) if needs_copy else matrix

    def _derived(self, matrix: Matrix) -> Any:
        """A result of this matrix, which may share its values."""
        result = wrap(matrix, self._storage.origin)
        if matrix.values.overlaps(self._storage.unchecked.values):
            result._storage.tensors = self._storage.tensors
        return result

    @property
    def data(self) -> Any:
        """The stored values, to read or edit in place. A view shows those of its matrix.

        On the CPU they are a numpy array. On a GPU they are an array of the library that the matrix
        came from, or else of CuPy or PyTorch if one is imported, or else a `DeviceArray`. Assigning
        an array of the same shape replaces them, and keeps the pattern's plans.
        """
        return self._storage.data()

    @data.setter
    def data(self, values: Any) -> None:
        storage = self._storage
        if values is storage.shown is not None:  # As after `A.data *= 2`.
            return
        matrix, given = storage.unchecked, lend(values, "data")
        _dense.check_device("data", given.device, self.device)
        if given.shape != (shape := shaped_values(matrix).shape):
            raise ValueError(f"data has shape {given.shape}, not {shape}")
        column_major = matrix.blocks is not None and matrix.blocks[1]
        flat = flat_values(given, value_dtype(given.dtype), self.device, column_major)
        storage.replace(matrix.with_values(flat), values)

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

    def conj(self) -> "sparray":
        """The conjugate, as a new matrix."""
        return self._scaled(conjugate=True)

    conjugate = conj

    def copy(self) -> Self:
        """A matrix with its own values. It shares the pattern, and so the plans."""
        return self._scaled()

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Self:
        """The matrix with values of another type. Imaginary parts are never dropped."""
        wanted = chosen_dtype(dtype)
        return self._scaled(wanted) if copy or wanted != self.dtype else self

    def to(self, device: object) -> Self:
        """The matrix itself if it is on the device, and else a copy there."""
        name = device_name(device)
        return self if name == self.device else self._holding(moved(self._storage.matrix(), name))

    def _scaled(self, dtype: Any = None, factor: complex = 1, conjugate: bool = False) -> Self:
        factor = factor.conjugate() if self._conjugated else factor
        return self._holding(scaled(self._storage.matrix(), dtype, factor, conjugate))

    def _holding(self, matrix: Matrix) -> Self:
        """The same kind of matrix or view, of other storage."""
        result = type(self).__new__(type(self))
        result._bind(Storage(matrix, self._storage.origin), self._transposed, self._conjugated)
        return result

    def prune(
        self, threshold: Any = None, *, percent: Any = None, block: Pair | None = None
    ) -> "csr_array | bsr_array":
        """A new matrix without the entries whose magnitude is at most `threshold`. NaN stays.

        With `percent`, the threshold is that percentile of the stored magnitudes. With `block`,
        and always for a block matrix, whole blocks are judged by their Frobenius norms.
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
        """
        result: bsr_array = self._derived(_blocked(self._matrix(), blocksize, order))
        return result

    def toarray(self, *, out: Any = None) -> Any:
        """The matrix as a dense numpy array, whatever its device, or in `out`, on its device."""
        matrix = self._matrix()
        if out is None:
            return _dense.to_numpy(moved(matrix, "cpu").extract("dense").reshaped(self.shape))
        target = lend_output(out, self.shape, self.dtype, self.device)
        _dense.assign(target, matrix.extract("dense").reshaped(self.shape))
        library_of(out).settle(self.device)
        return out

    def diagonal(self) -> Any:
        """The main diagonal, as an array of the kind that `data` is."""
        items = self._storage.matrix().extract("diagonal")
        return self._shown(_dense.copied(items, conjugate=True) if self._conjugated else items)

    def sum(self, axis: int | None = None) -> Any:
        """The sum of each column for axis 0, or of each row for 1, as `diagonal` returns it.

        With no axis it is the sum of all, as numpy's scalar.
        """
        if axis not in (None, 0, 1, -1, -2):
            raise ValueError(f"axis is {axis!r}, not 0, 1 or None")
        of_rows = (axis in (None, 1, -1)) != self._transposed
        sums = self._storage.matrix().extract("rows" if of_rows else "columns")
        sums = _dense.copied(sums, conjugate=True) if self._conjugated else sums
        return _dense.to_numpy(sums).sum() if axis is None else self._shown(sums)

    def _shown(self, items: Array) -> Any:
        return library_for(self.device, self._storage.origin).wrap(items)

    def to_scipy(self, copy: bool = True) -> Any:
        """scipy's ``csr_array`` or ``bsr_array``. Without `copy` it shares the values if it can."""
        return _exports.to_scipy(self._matrix(), copy)

    def to_cupy(self, copy: bool = True) -> Any:
        """CuPy's ``csr_matrix``, on this matrix's card or else on CuPy's current one."""
        import cupy

        device = device_name(cupy.cuda.Device()) if self.device == "cpu" else self.device
        return _exports.to_cupy(self._matrix(), device, copy)

    def to_torch(self, copy: bool = True) -> Any:
        """PyTorch's CSR or BSR tensor, on this matrix's device."""
        return _exports.to_torch(self._matrix(), copy)

    def __mul__(self, factor: Any) -> Self:
        if not is_scalar(factor):
            return NotImplemented
        number = scalar(factor, "the factor")
        # As in scipy, one of numpy's scalars can raise the precision and one of Python's cannot.
        own = factor.dtype if isinstance(factor, np.generic | np.ndarray) else self.dtype
        return self._scaled(value_dtype(promoted(self.dtype, own, number)), number)

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> Self:
        return self * (1 / divisor) if is_scalar(divisor) else NotImplemented

    def __neg__(self) -> Self:
        return self * -1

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

    def __getstate__(self) -> dict[str, Any]:
        matrix = moved(self._storage.unchecked, "cpu")
        return {
            "arrays": _exports.arrays(matrix, NUMPY, "cpu"),
            "shape": matrix.shape,
            "blocks": matrix.blocks,
            "structure": matrix.structure,
            "device": self.device,
            "view": (self._transposed, self._conjugated),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        wanted = Wanted(state["shape"], device=device_name(state["device"]))
        matrix = build(state["arrays"], wanted).matrix()
        if state["blocks"] != matrix.blocks:
            matrix = matrix.blocked(*state["blocks"])
        if state["structure"] != "general":
            matrix = matrix.declared(state["structure"])
        self._bind(Storage(matrix), *state["view"])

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
        matrix = _blocked(storage.matrix(), blocksize, order)
        self._bind(storage if matrix is storage.unchecked else Storage(matrix, storage.origin))

    @property
    def blocksize(self) -> Pair:
        """The numbers of rows and of columns in a block."""
        return _blocks(self._storage.unchecked)[0]

    @property
    def order(self) -> Order:
        """``"C"`` if a block is stored row by row, and ``"F"`` if column by column."""
        return "F" if _blocks(self._storage.unchecked)[1] else "C"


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


def cut_of(threshold: Any, percent: Any) -> float:
    """Whichever of `prune`'s two arguments was given."""
    if (threshold is None) == (percent is None):
        raise TypeError("prune takes either a threshold or a percent")
    return real(threshold, "threshold") if percent is None else real(percent, "percent")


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


def _blocks(matrix: Matrix) -> tuple[Pair, bool]:
    """The shape of a block, and whether it is column-major."""
    return matrix.blocks or ((1, 1), False)


def _blocked(matrix: Matrix, blocksize: Pair | None, order: Order | None) -> Matrix:
    if order not in (None, "C", "F"):
        raise ValueError(f"order is {order!r}, not 'C' or 'F'")
    block, column_major = _blocks(matrix)
    block = block if blocksize is None else pair(blocksize, "blocksize")
    blocks = block, column_major if order is None else order == "F"
    return matrix if blocks == matrix.blocks else matrix.blocked(*blocks)


def _read_only(array: _dense.Host) -> _dense.Host:
    array.flags.writeable = False
    return array
