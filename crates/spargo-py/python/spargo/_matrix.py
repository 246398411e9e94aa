"""The matrix classes: scipy's names and operators, over the functions of `_ops`."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, Literal, Self, cast

import numpy as np
from numpy.typing import DTypeLike

from ._interop import dense, tensors
from ._interop.devices import device_name
from ._interop.libraries import NUMPY, Library, library_for
from ._interop.numbers import (
    Dtype,
    Pair,
    chosen_dtype,
    cut_of,
    holds_bool,
    is_scalar,
    pair,
    promoted,
    reciprocal,
    scalar,
    value_dtype,
)
from ._interop.tensors import is_tensor
from ._native import Array, Matrix
from ._ops import convert, elementwise, export, extract, multiply
from ._ops.add import added, check_terms
from ._ops.construct import Wanted, apart, build, is_sparse
from ._ops.convert import Order
from ._protocols import Protocols
from ._storage import Storage

Structure = Literal["general", "triangular", "symmetric", "hermitian"]


class sparray(Protocols):
    """The base of `csr_array`, `bsr_array` and their views.

    A matrix's pattern never changes, and is always sorted and free of duplicates. Its values may
    change at any time, and the next operation sees them.
    """

    ndim = 2

    def _bind(self, storage: Storage, transposed: bool = False, conjugated: bool = False) -> None:
        self._storage, self._transposed, self._conjugated = storage, transposed, conjugated
        rows, columns = storage.unchecked.shape
        self._shape = (columns, rows) if transposed else (rows, columns)
        self._op = multiply.op_of(transposed, conjugated)

    def _like(self, storage: Storage) -> Self:
        """The same kind of matrix or view, of other storage."""
        result = type(self).__new__(type(self))
        result._bind(storage, self._transposed, self._conjugated)
        return result

    def _matrix(self) -> Matrix:
        """The native matrix that this stands for. A view's is made anew."""
        return convert.viewed(self._storage.matrix(), self._transposed, self._conjugated)

    def _multiplied(self) -> Matrix:
        """The native matrix that `_op` applies to."""
        return multiply.factor_of(self._storage.matrix(), self._transposed, self._conjugated)

    def _derived(self, matrix: Matrix) -> "csr_array | bsr_array":
        """A matrix of the same entries, or of some, with values of its own."""
        return stored_in(apart(self._storage, matrix))

    def _shown(self, items: Array) -> Any:
        return library_for(self.device, self._storage.origin).wrap(items)

    # What a matrix is.

    @property
    def shape(self) -> Pair:
        """The numbers of rows and of columns, without the padding of any blocks."""
        return self._shape

    @property
    def dtype(self) -> Dtype:
        """float32, float64, complex64 or complex128."""
        return self._storage.dtype

    @property
    def device(self) -> str:
        """Where the matrix is: ``"cpu"``, ``"cuda:0"``, ``"hip:0"``."""
        return self._storage.device

    @property
    def nnz(self) -> int:
        """The number of stored values, zeros included."""
        return self._storage.unchecked.values.shape[0]

    size = nnz

    @property
    def format(self) -> str:
        """``"csr"`` or ``"bsr"``, which promises scipy's meaning of `data`, `indices` and `indptr`.

        A view, one stored triangle and a shape that its blocks do not divide have no format, since
        code that went by it would take them for another matrix.
        """
        matrix = self._storage.unchecked
        if isinstance(self, sparse_view):
            cause = "is a view; use tocsr()"
        elif matrix.structure in convert.MIRRORED:
            cause = "stores one triangle; use to_general()"
        elif export.padded_shape(matrix) != matrix.shape:
            cause = "has blocks that do not divide its shape; use tocsr()"
        else:
            return "bsr" if matrix.blocks else "csr"
        raise AttributeError(f"the matrix has none of scipy's formats, as it {cause} or to_scipy()")

    @property
    def data(self) -> Any:
        """The stored values, to read or edit in place. A view shows those of its matrix.

        They are the tensor that the matrix shares, if there is one. Otherwise they are a numpy
        array on the CPU, and on a GPU an array of the library that the matrix came from, or else of
        CuPy or PyTorch if one is imported, or else a `DeviceArray`. Assigning an array of the same
        shape replaces them, and keeps the pattern's plans. A view then parts from its matrix.
        """
        return self._storage.data()

    @data.setter
    def data(self, data: Any) -> None:
        storage = self._storage
        is_view = isinstance(self, sparse_view)
        # `A.data *= 2` ends here. A tensor is looked at anew, as its type may have been changed.
        if storage.is_shown_as(data) and (is_view or not is_tensor(data)):
            return
        matrix, values = elementwise.with_data(storage, data)
        if is_view:
            self._storage = Storage(matrix, storage.origin, values)
        else:
            storage.replace(matrix, values)

    @property
    def T(self) -> "sparray":
        """The transpose, as a view."""
        return _view(self._storage, not self._transposed, self._conjugated)

    @property
    def H(self) -> "sparray":
        """The conjugate transpose, as a view."""
        return _view(self._storage, not self._transposed, not self._conjugated)

    def transpose(self, axes: Pair | None = None, copy: bool = False) -> "sparray":
        """The transpose, as a view of this matrix or of a copy. ``A.T.tocsr()`` stores it."""
        if axes is not None and tuple(axes) != (1, 0):
            raise ValueError(f"axes is {axes}, not (1, 0) or None")
        return (self.copy() if copy else self).T

    # Products.

    def matvec(self, x: Any, alpha: Any = 1, beta: Any = 0, out: Any = None) -> Any:
        """Compute ``alpha * A @ x + beta * out``, in `out` or else in an array of x's kind.

        x is a vector, or a matrix whose columns are, on this matrix's device. If beta is 0, out is
        not read. On a GPU the work is queued, in order with CuPy's and PyTorch's current streams.

        >>> import spargo
        >>> import numpy as np
        >>> y = np.array([10.0, 20.0])
        >>> spargo.eye_array(2).matvec(np.array([1.0, 2.0]), alpha=2, beta=1, out=y)
        array([12., 24.])
        """
        if (is_torch := is_tensor(x)) and tensors.is_compiled():
            return tensors.outside_compiler(self.matvec)(x, alpha, beta, out)
        alpha, beta = scalar(alpha, "alpha"), scalar(beta, "beta")
        if self._storage.is_boolean and holds_bool(x) and elementwise.hold_booleans(self._storage):
            raise TypeError(
                "the matrix and x both hold booleans, whose product in scipy is logical; to count, "
                "use A.astype(float)"
            )
        if is_torch and out is None and beta == 0 and tensors.is_watched(x):
            from .torch._autograd import product

            result = product(self._storage, self._transposed, self._conjugated, x)
            return result if alpha == 1 else alpha * result
        return multiply.multiply(self._multiplied(), self._op, alpha, x, beta, out)

    def rmatvec(self, x: Any) -> Any:
        """``A.H @ x``, under the name that scipy's and CuPy's solvers call."""
        return self.H @ x

    def dot(self, x: Any) -> Any:
        """``A @ x``."""
        return self @ x

    def __matmul__(self, x: Any) -> Any:
        storage = self._storage
        # With a small matrix the checks of the general way would cost more than the product.
        if (
            type(x) is np.ndarray
            and x.dtype is storage.dtype
            and x.shape == self._shape[1:]
            and storage.device == "cpu"
            and (self._transposed or not self._conjugated)
            and (items := Array.from_buffer(x)).is_packed
        ):
            y = np.empty(self._shape[0], x.dtype)
            storage.matrix().multiply(self._op, 1 + 0j, items, 0j, Array.from_buffer(y))
            return y
        if isinstance(x, sparray) or is_sparse(x):
            raise NotImplementedError(
                "the product of two sparse matrices is not supported; convert with A.to_scipy()"
            )
        return self.matvec(x)

    def __rmatmul__(self, x: Any) -> Any:
        x = np.asarray(x) if isinstance(x, list | tuple) else x
        return (self.T @ x.T).T if len(getattr(x, "shape", ())) == 2 else self.T @ x

    # Other values in the same pattern.

    def copy(self) -> Self:
        """A matrix with its own values. It shares the pattern, and so the plans."""
        storage = self._storage
        return self._like(storage.derived(convert.scaled(storage.matrix())))

    def conj(self) -> Self:
        """The conjugate, as a new matrix."""
        storage = self._storage
        return self._like(storage.derived(convert.scaled(storage.matrix(), conjugate=True)))

    conjugate = conj

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Self:
        """The matrix with values of another type. Imaginary parts are never dropped."""
        wanted = chosen_dtype(dtype)
        is_as_wanted = wanted == self.dtype and not self._storage.is_boolean
        return self if is_as_wanted and not copy else self._scaled(wanted)

    def to(self, device: object) -> Self:
        """The matrix itself if it is on the device, and else a copy there."""
        name, storage = device_name(device), self._storage
        if name == self.device:
            return self
        return self._like(storage.derived(convert.moved(storage.matrix(), name)))

    def _scaled(self, dtype: Dtype, factor: complex = 1) -> Self:
        factor = factor.conjugate() if self._conjugated else factor
        matrix = convert.scaled(self._storage.matrix(), dtype, factor)
        return self._like(Storage(matrix, self._storage.origin))

    def __mul__(self, factor: Any) -> Any:
        if not is_scalar(factor):
            return self._refuse_operand("elementwise products (`@` is the matrix product)", factor)
        number = scalar(factor, "the factor")
        # As in scipy, one of numpy's scalars can raise the precision and one of Python's cannot.
        own = factor.dtype if isinstance(factor, np.generic | np.ndarray) else self.dtype
        return self._scaled(value_dtype(promoted(self.dtype, own, number)), number)

    __rmul__ = __mul__

    def __imul__(self, factor: Any) -> Any:
        if not is_scalar(factor):
            return NotImplemented
        number = scalar(factor, "the factor")
        elementwise.scale(self._storage, number.conjugate() if self._conjugated else number)
        return self

    def __truediv__(self, divisor: Any) -> Any:
        if not is_scalar(divisor):
            return self._refuse_operand("elementwise division", divisor)
        return self * reciprocal(divisor)

    def __itruediv__(self, divisor: Any) -> Any:
        return self.__imul__(reciprocal(divisor)) if is_scalar(divisor) else NotImplemented

    def __neg__(self) -> Self:
        return self._scaled(self.dtype, -1)

    # Other patterns.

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
        return self._derived(matrix.pruned(cut, percent is not None, judged))

    def tocsr(self) -> "csr_array":
        """The matrix as CSR. A block's zeros stay; ``prune(0)`` removes them."""
        if isinstance(self, csr_array):
            return self
        return cast(csr_array, self._derived(convert.as_csr(self._matrix())))

    def tobsr(self, blocksize: Pair | None = None, *, order: Order | None = None) -> "bsr_array":
        """The matrix in blocks of this shape, which need not divide it.

        `order` is ``"C"`` for row-major blocks and ``"F"`` for column-major ones. By default both
        are as they were, or for CSR (1, 1) and ``"C"``.

        >>> import spargo
        >>> spargo.eye_array(4).tobsr((2, 2))
        <bsr_array of float64 with shape (4, 4) and 8 stored values in 2×2 blocks, on cpu>
        """
        matrix = self._matrix()
        result = convert.blocked(matrix, blocksize, order)
        if result is matrix and isinstance(self, bsr_array):
            return self
        return cast(bsr_array, self._derived(result))

    def __add__(self, other: Any) -> Any:
        return self._sum(1, other, 1)

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return self._sum(1, other, -1)

    def __rsub__(self, other: Any) -> Any:
        return self._sum(-1, other, 1)

    def _sum(self, alpha: int, other: Any, beta: int) -> Any:
        if isinstance(other, sparray) or is_sparse(other):
            other = as_sparray(other)
            total = combine(alpha, self, beta, other)
            if not elementwise.hold_booleans(self._storage, other._storage):
                return total
            if alpha != beta:
                raise TypeError("booleans cannot be subtracted; to count, use A.astype(float)")
            return self._derived(elementwise.truths(total._matrix()))
        if is_scalar(other):
            if scalar(other, "the other term") != 0:
                raise NotImplementedError("adding a scalar other than 0 would fill the matrix")
            return self.copy() if alpha == 1 else -self
        if not isinstance(other, np.ndarray):
            return self._refuse_operand(f"sums with a {type(other).__name__}", other)
        dense.check_device("the other term", "cpu", self.device)
        own = self.toarray()
        own = own != 0 if holds_bool(other) and elementwise.hold_booleans(self._storage) else own
        return own + other if alpha == beta else own - other if alpha == 1 else other - own

    # What is read out.

    def toarray(self, *, out: Any = None) -> Any:
        """The matrix as a dense numpy array, whatever its device, or in `out`, on its device."""
        return extract.to_array(self._matrix(), out)

    def diagonal(self) -> Any:
        """The main diagonal: a numpy array on the CPU, and on a GPU of the kind that `data` is."""
        items = self._storage.matrix().diagonal()
        return self._shown(dense.copied(items, conjugate=True) if self._conjugated else items)

    def _reduces_stored_rows(self, axis: Any) -> bool | None:
        """Whether numpy's `axis` reduces each stored row, or each column. None is for all."""
        if axis not in (None, 0, 1, -1, -2, (0, 1), (1, 0)):
            raise ValueError(f"axis is {axis!r}, not 0, 1 or None")
        return (axis in (1, -1)) != self._transposed if axis in (0, 1, -1, -2) else None

    def sum(self, axis: Any = None, dtype: DTypeLike | None = None, out: Any = None) -> Any:
        """The sum of each column for axis 0, or of each row for 1, as `diagonal` returns it.

        With no axis it is the sum of all, as numpy's scalar. `dtype` is the result's type, and
        `out` an array for it, as in scipy.
        """
        of_rows = self._reduces_stored_rows(axis)
        wanted = self.dtype if dtype is None else chosen_dtype(dtype)
        matrix, is_conjugated = self._storage.matrix(), self._conjugated
        if of_rows is not None:
            matrix = convert.cast(matrix, promoted(self.dtype, wanted))
            sums = matrix.sums(of_rows)
        else:
            sums = NUMPY.lend(extract.total(matrix), "the sum")
        if is_conjugated or sums.dtype != wanted:
            sums = dense.copied(sums, wanted, conjugate=is_conjugated)
        if out is not None:
            return extract.written(sums, out)
        return self._shown(sums) if sums.shape else dense.to_numpy(sums)[()]

    def max(self, axis: Any = None) -> Any:
        """The largest item of each column for axis 0, or of each row for 1, as `sum` returns it.

        With no axis it is the largest of all. Zeros that are not stored count, and NaN wins.

        >>> import spargo
        >>> spargo.csr_array([[-1.0, -3.0], [-2.0, 0.0]]).max(axis=1)
        array([-1.,  0.])
        """
        of_rows = self._reduces_stored_rows(axis)
        # Conjugating changes the order of complex numbers, so it comes first.
        matrix = convert.viewed(self._storage.matrix(), False, self._conjugated)
        if of_rows is not None:
            return self._shown(matrix.maxima(of_rows))
        return dense.to_numpy(matrix.maxima(True)).max()

    def to_scipy(self, copy: bool = True) -> Any:
        """scipy's ``csr_array`` or ``bsr_array``. Without `copy` it shares the values if it can."""
        return export.to_scipy(self._storage, self._matrix(), copy)

    def to_cupy(self, copy: bool = True) -> Any:
        """CuPy's ``csr_matrix``, on this matrix's card or else on CuPy's current one."""
        import cupy

        device = device_name(cupy.cuda.Device()) if self.device == "cpu" else self.device
        return export.to_cupy(self._storage, self._matrix(), device, copy)

    def to_torch(self, copy: bool = True) -> Any:
        """PyTorch's CSR or BSR tensor, on this matrix's device."""
        return export.to_torch(self._storage, self._matrix(), copy)

    def __copy__(self) -> Self:
        return self._like(self._storage.sharing(self._storage.current()))

    def __getstate__(self) -> dict[str, Any]:
        matrix = self._storage.unchecked
        return {
            "arrays": export.host_arrays(self._storage),
            "shape": matrix.shape,
            "blocks": matrix.blocks,
            "structure": matrix.structure,
            "device": self.device,
            "view": (self._transposed, self._conjugated),
            "boolean": self._storage.is_boolean,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        loaded = build(state["arrays"], Wanted(state["shape"], device=device_name(state["device"])))
        matrix = loaded.matrix()
        if state["blocks"] != matrix.blocks:
            matrix = matrix.blocked(*state["blocks"])
        if state["structure"] != "general":
            matrix = matrix.declared(state["structure"])
        loaded.is_boolean = state.get("boolean", False)
        # Arrays that came out of band are read-only, or are still the pickled matrix's.
        self._bind(apart(loaded, matrix), *state["view"])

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
        By default a source is copied, but for the data of ``(data, indices, indptr)``, which is
        shared if it can be. True always copies. False shares, or raises ``ValueError``: it takes
        sorted CSR with no duplicates, whose values are packed, of this type and on this device.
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

    def __init__(
        self,
        source: Any,
        shape: Pair | None = None,
        device: object = None,
        *,
        dtype: DTypeLike | None = None,
        copy: bool | None = None,
        structure: Structure | None = None,
    ) -> None:
        arrange = partial(convert.as_csr, structure=structure)
        self._bind(_load(source, shape, device, dtype, copy, arrange))

    @property
    def structure(self) -> str:
        """Which matrix the stored entries stand for, as it was declared."""
        return self._storage.unchecked.structure

    def to_general(self) -> "csr_array":
        """The matrix with every entry stored: a symmetric or Hermitian one gets both triangles."""
        if self.structure == "general":
            return self
        return cast(csr_array, self._derived(self._matrix().general()))

    def scale_rows(self, factors: Any) -> None:
        """Multiply each row by its factor, in place. Plans stay valid."""
        elementwise.scale_along(self._storage, True, factors)

    def scale_columns(self, factors: Any) -> None:
        """Multiply each column by its factor, in place. Plans stay valid."""
        elementwise.scale_along(self._storage, False, factors)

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

    def __init__(
        self,
        source: Any,
        shape: Pair | None = None,
        device: object = None,
        *,
        dtype: DTypeLike | None = None,
        copy: bool | None = None,
        blocksize: Pair | None = None,
        order: Order | None = None,
    ) -> None:
        arrange = partial(convert.blocked, blocksize=blocksize, order=order)
        self._bind(_load(source, shape, device, dtype, copy, arrange))

    @property
    def blocksize(self) -> Pair:
        """The numbers of rows and of columns in a block."""
        return convert.blocks_of(self._storage.unchecked)[0]

    @property
    def order(self) -> Order:
        """``"C"`` if a block is stored row by row, and ``"F"`` if column by column."""
        return "F" if self._storage.is_column_major else "C"


def eye_array(m: int, *, device: object = "cpu", dtype: DTypeLike = float) -> csr_array:
    """The m×m identity."""
    side, _ = pair((m, m), "the shape")
    identity = csr_array.__new__(csr_array)
    identity._bind(Storage(Matrix.identity(device_name(device), side, chosen_dtype(dtype).str)))
    return identity


def stored_in(storage: Storage) -> csr_array | bsr_array:
    return cast("csr_array | bsr_array", _view(storage, False, False))


def wrap(matrix: Matrix, origin: Library = NUMPY) -> csr_array | bsr_array:
    """The matrix of a native one, whose values nothing else holds."""
    return stored_in(Storage(matrix, origin))


def as_sparray(matrix: Any) -> sparray:
    """Any source as a matrix that may share its values, to be read during one call."""
    return matrix if isinstance(matrix, sparray) else stored_in(build(matrix, Wanted()))


def combine(alpha: complex, a: sparray, beta: complex, b: sparray) -> csr_array | bsr_array:
    """αA + βB, in A's format."""
    check_terms(a, b)
    return wrap(added(alpha, a._matrix(), beta, b._matrix()), a._storage.origin)


def _view(storage: Storage, transposed: bool, conjugated: bool) -> sparray:
    kind = sparse_view if transposed or conjugated else _kind_of(storage.unchecked)
    view = kind.__new__(kind)
    view._bind(storage, transposed, conjugated)
    return view


def _kind_of(matrix: Matrix) -> type[csr_array] | type[bsr_array]:
    return bsr_array if matrix.blocks else csr_array


def _load(
    source: Any,
    shape: Any,
    device: object,
    dtype: Any,
    copy: bool | None,
    arrange: Callable[[Matrix], Matrix],
) -> Storage:
    """The storage of a new matrix, which `arrange` takes from the source's format to its own."""
    wanted = Wanted(
        None if shape is None else pair(shape, "shape"),
        None if dtype is None else chosen_dtype(dtype),
        None if device is None else device_name(device),
    )
    if isinstance(source, sparray):
        wanted.shaped(source.shape)
        given, matrix = source._storage, source._matrix()
        matrix = matrix if wanted.dtype is None else convert.cast(matrix, wanted.dtype)
        matrix = convert.moved(matrix, wanted.device or source.device)
    else:
        given = build(source, wanted)
        matrix = given.matrix()
    matrix = arrange(matrix)
    if isinstance(source, sparray) or given.values.owner is not None:
        is_bare = isinstance(source, tuple)
        shares = given.can_share(matrix) and (is_bare if copy is None else not copy)
        storage = given.sharing(matrix) if shares else apart(given, matrix)
    else:
        shares, storage = False, given.derived(matrix)
    if copy is not None and not copy and not shares and matrix.values.shape[0]:
        raise ValueError(
            "copy=False, but the values cannot be shared: that takes a sorted source of this "
            "format with no duplicates, whose values are packed, of this type and on this device"
        )
    storage.is_boolean &= dtype is None
    return storage


def _read_only(array: dense.Host) -> dense.Host:
    array.flags.writeable = False
    return array
