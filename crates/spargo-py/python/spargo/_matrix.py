"""The matrix classes: scipy's names and operators, over the functions of `_ops`."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, cast

import numpy as np
from numpy.typing import DTypeLike

from ._interop import tensors
from ._interop.devices import device_name
from ._interop.indices import host_indices
from ._interop.libraries import NUMPY, Library
from ._interop.numbers import Pair, held_dtype, holds_bool, named_dtype, pair, scalar
from ._interop.overrides import TorchFunction
from ._interop.readers import reader
from ._interop.tensors import is_recorded, is_tensor
from ._methods.base import KINDS, bound, kind_of, sparse_operand
from ._methods.indexing import Indexing
from ._native import Array, Matrix
from ._ops import convert, elementwise, multiply
from ._ops.add import added, check_terms
from ._ops.construct import Wanted, apart, build, is_sparse
from ._ops.convert import Order
from ._ops.matmul import operated
from ._ops.tensor_product import is_plain, plain_matrix, times_tensor
from ._storage import Storage

Structure = Literal["general", "triangular", "symmetric", "hermitian"]


class sparray(Indexing):
    """The base of every matrix class, and of their views.

    A matrix's pattern is always sorted and free of duplicates. Its values may change at any time,
    and the next operation sees them.
    """

    __torch_function__ = TorchFunction()

    def _matrix(self) -> Matrix:
        """The native matrix that this stands for. A view's is made anew."""
        return convert.viewed(self._storage.matrix(), self._transposed, self._conjugated)

    def _multiplied(self) -> Matrix:
        """The native matrix that `_op` applies to."""
        return multiply.factor_of(self._storage.matrix(), self._transposed, self._conjugated)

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
        if is_tensor(x):
            is_new = out is None and not is_tensor(beta) and beta == 0
            storage, is_compiled = self._storage, tensors.is_compiled()
            if is_compiled and not is_new:
                return tensors.outside_compiler(self.matvec)(x, alpha, beta, out)
            if is_new and (
                storage.needs_torch()
                or tensors.is_watched(x)
                or tensors.is_tracked(alpha)
                or tensors.is_autocast()
            ):
                from .torch._products import product

                result = product(self, x)
                return result if not is_tensor(alpha) and alpha == 1 else alpha * result
        alpha, beta = scalar(alpha, "alpha"), scalar(beta, "beta")
        if self._storage.is_boolean and holds_bool(x) and elementwise.hold_booleans(self._storage):
            raise TypeError(
                "the matrix and x both hold booleans, whose product in scipy is logical; to count, "
                "use A.astype(float)"
            )
        return multiply.multiply(self._multiplied(), self._op, alpha, x, beta, out)

    def freeze(self) -> Any:
        """A `frozen_array`: a copy whose values cannot change, and whose products are faster."""
        return KINDS["frozen", False](self)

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
        if is_tensor(x):
            is_stored = not (self._transposed or self._conjugated)
            if is_stored and is_plain(x) and (matrix := plain_matrix(storage)) is not None:
                if is_recorded(x):
                    from .torch._autograd import Eager

                    return Eager.apply(x, storage, matrix)
                y = times_tensor(matrix, storage.dtype, storage.device, storage.shape, x)
                if y is not None:
                    return y
            if not is_sparse(x):
                return self.matvec(x)
        if type(x) is np.ndarray or (other := sparse_operand(x)) is None:
            return self.matvec(x)
        if len(x.shape) == 1:
            return stored_in(operated(self, other.T))[:, 0]
        return stored_in(operated(self, other))

    def __rmatmul__(self, x: Any) -> Any:
        x = np.asarray(x) if isinstance(x, list | tuple) else x
        return (self.T @ x.T).T if len(getattr(x, "shape", ())) == 2 else self.T @ x


class compressed(sparray):
    """A matrix that shows its pattern."""

    @property
    def indices(self) -> Any:
        """A copy of the column of each entry or block, or in CSC of its row."""
        return self._indices("columns", reader(self.device))

    @indices.setter
    def indices(self, indices: Any) -> None:
        self._check_unchanged(self.indices, indices)

    @property
    def indptr(self) -> Any:
        """A copy of where each row, block row or CSC column starts, and where the last one ends."""
        return self._indices("offsets", reader(self.device))

    @indptr.setter
    def indptr(self, indptr: Any) -> None:
        self._check_unchanged(self.indptr, indptr)

    def _check_unchanged(self, own: Any, given: Any) -> None:
        """Code assigns the indices to change their type, which does no harm."""
        if not np.array_equal(host_indices(own, "indices"), host_indices(given, "indices")):
            self._refuse("assigning other indices")


class sparse_view(compressed, kind="view"):
    """``A.T`` or ``A.H``: it stores nothing, and sees every change to A.

    The transpose of a general CSR matrix has the format and the arrays of a CSC one.
    """

    def __init__(self) -> None:
        raise TypeError("a view is made by A.T or A.H")


class csr_array(compressed, kind="csr"):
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
        With ``torch.float16`` or ``torch.bfloat16``, the values are a tensor of that type.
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
        self._bind(load(source, shape, device, dtype, copy, arrange))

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


class bsr_array(compressed, kind="bsr"):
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
        self._bind(load(source, shape, device, dtype, copy, arrange))

    @property
    def blocksize(self) -> Pair:
        """The numbers of rows and of columns in a block."""
        return convert.blocks_of(self._storage.unchecked)[0]

    @property
    def order(self) -> Order:
        """``"C"`` if a block is stored row by row, and ``"F"`` if column by column."""
        return "F" if self._storage.is_column_major else "C"


def stored_in(storage: Storage) -> csr_array | bsr_array:
    return cast("csr_array | bsr_array", bound(kind_of(storage.unchecked), storage))


def wrap(matrix: Matrix, origin: Library = NUMPY) -> csr_array | bsr_array:
    """The matrix of a native one, whose values nothing else holds."""
    return stored_in(Storage(matrix, origin))


def as_sparray(matrix: Any) -> sparray:
    """Any source as a matrix that may share its values, to be read during one call."""
    if hasattr(type(matrix), "_holds_a_matrix"):  # A module of spargo.torch.
        matrix = matrix.matrix
    if isinstance(matrix, sparray):
        return matrix
    if follows_torch(matrix):
        return csr_array(matrix)
    sparse = sparse_operand(matrix)
    return stored_in(build(matrix, Wanted())) if sparse is None else sparse


def combine(alpha: complex, a: sparray, beta: complex, b: sparray) -> csr_array | bsr_array:
    """αA + βB, in A's format."""
    check_terms(a, b)
    return wrap(added(alpha, a._matrix(), beta, b._matrix()), a._storage.origin)


def load(
    source: Any,
    shape: Any,
    device: object,
    dtype: Any,
    copy: bool | None,
    arrange: Callable[[Matrix], Matrix],
) -> Storage:
    """The storage of a new matrix, which `arrange` takes from the source's format to its own."""
    if tensors.is_compiled():
        storage: Storage = tensors.outside_compiler(load)(
            source, shape, device, dtype, copy, arrange
        )
        return storage
    if follows_torch(source, dtype):
        from .torch._building import loaded

        return loaded(source, shape, dtype, copy, partial(_load, device, arrange))
    return _load(device, arrange, source, shape, dtype, copy)


def follows_torch(source: Any, dtype: Any = None) -> bool:
    """Whether PyTorch differentiates or maps a source's values, or must hold them in its type."""
    if tensors.is_half(dtype):
        return True
    if isinstance(source, sparray):
        held = source._storage.holds
        source = source._storage.values.tensor if held is None else held
    values = source[0] if isinstance(source, tuple) and source else source
    return is_tensor(values) and (tensors.is_tracked(values) or tensors.is_transformed(values))


def _load(
    device: object,
    arrange: Callable[[Matrix], Matrix],
    source: Any,
    shape: Any,
    dtype: Any,
    copy: bool | None,
) -> Storage:
    is_boolean = dtype is not None and named_dtype(dtype).kind == "b"
    wanted = Wanted(
        None if shape is None else pair(shape, "shape"),
        None if dtype is None or is_boolean else held_dtype(dtype),
        None if device is None else device_name(device),
    )
    if isinstance(source, KINDS["frozen", False]):
        source = source.tocsr()
    if isinstance(source, sparray):
        wanted.shaped(source.shape)
        given, matrix = source._storage, source._matrix()
        matrix = matrix if wanted.dtype is None else convert.cast(matrix, wanted.dtype)
        matrix = convert.moved(matrix, wanted.device or source.device)
    else:
        given = build(source, wanted)
        matrix = given.matrix()
    matrix = arrange(matrix if dtype is None else elementwise.held_as(matrix, dtype))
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
    storage.is_boolean = storage.is_boolean if dtype is None else is_boolean
    return storage
