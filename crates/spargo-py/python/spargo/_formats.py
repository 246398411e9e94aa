"""scipy's other classes: CSC, COO, and the older "matrix" classes, whose ``*`` is the product."""

import operator
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._interop.numbers import Pair, is_scalar, pair
from ._interop.readers import reader
from ._matrix import bsr_array, compressed, csr_array, follows_torch, load, sparray
from ._methods.base import KINDS, bound
from ._native import Array, Matrix
from ._ops.construct import is_sparse
from ._ops.convert import Order
from ._storage import Storage


class csc_array(compressed, kind="csc"):
    """A matrix in compressed sparse column form, with the sources and options of `csr_array`.

    It is stored as the CSR of its transpose, so its products are those of ``A.T``: slower than
    CSR's, and on a GPU not repeatable bit for bit.

    >>> import spargo
    >>> A = spargo.csc_array([[1.0, 2.0], [3.0, 0.0]])
    >>> A.data, A.indices
    (array([1., 3., 2.]), array([0, 1, 0], dtype=int32))
    """

    def __init__(
        self,
        source: Any,
        shape: Pair | None = None,
        device: object = None,
        *,
        dtype: DTypeLike | None = None,
        copy: bool | None = None,
    ) -> None:
        flipped = None if shape is None else pair(shape, "shape")[::-1]
        if isinstance(source, tuple) and len(source) == 3:
            storage = load(source, flipped, device, dtype, copy, Matrix.general)
        elif issparse(source) and getattr(source, "format", None) == "csc":
            storage = load(source.T, flipped, device, dtype, copy, Matrix.general)
        elif follows_torch(source, dtype):
            storage = csr_array(source, shape, device, dtype=dtype).T.tocsr()._storage
        else:
            storage = load(source, shape, device, dtype, copy, lambda it: it.general().transposed())
        self._bind(storage, transposed=True)


class coo_array(sparray, kind="coo"):
    """A matrix in coordinate form, with the sources and options of `csr_array`.

    It is stored as CSR, so its entries are sorted and summed when it is made.

    >>> import spargo
    >>> A = spargo.coo_array(([1.0, 2.0, 4.0], ([1, 0, 1], [0, 1, 0])))
    >>> A.row, A.col, A.data
    (array([0, 1], dtype=int32), array([1, 0], dtype=int32), array([2., 5.]))
    """

    def __init__(
        self,
        source: Any,
        shape: Pair | None = None,
        device: object = None,
        *,
        dtype: DTypeLike | None = None,
        copy: bool | None = None,
    ) -> None:
        self._bind(load(source, shape, device, dtype, copy, Matrix.general))

    @property
    def row(self) -> Any:
        """A copy of the row of each entry."""
        return self._indices("columns" if self._transposed else "rows", reader(self.device))

    @property
    def col(self) -> Any:
        """A copy of the column of each entry."""
        return self._indices("rows" if self._transposed else "columns", reader(self.device))

    @property
    def coords(self) -> tuple[Any, Any]:
        """`row` and `col`."""
        asker = reader(self.device)
        rows, columns = self._indices("rows", asker), self._indices("columns", asker)
        return (columns, rows) if self._transposed else (rows, columns)


class spmatrix(sparray):
    """The base of scipy's older classes, such as `csr_matrix`.

    Their ``*`` and ``**`` are the matrix product and power, and rows, columns and sums along an
    axis keep two dimensions.

    >>> import spargo
    >>> import numpy as np
    >>> spargo.csr_matrix([[1.0, 2.0], [0.0, 3.0]]) * np.ones(2)
    array([3., 3.])
    """

    _is_old = True

    def _viewed(self, transposed: bool, conjugated: bool) -> sparray:
        return as_old(super()._viewed(transposed, conjugated))

    def _dense_line(self, items: Array, is_column: bool) -> Any:
        shown = self._shown(items.reshaped((*items.shape, 1) if is_column else (1, *items.shape)))
        return shown.view(np.matrix) if isinstance(shown, np.ndarray) else shown

    def _sparse_line(self, storage: Storage, is_column: bool) -> Any:
        return bound("coo", storage, is_column, old=True)

    def todense(self, order: Order | None = None, out: Any = None) -> Any:
        """`toarray`, as numpy's ``matrix``."""
        items = self.toarray(order, out=out)
        return items.view(np.matrix) if isinstance(items, np.ndarray) else items

    def __matmul__(self, x: Any) -> Any:
        product = super().__matmul__(x)
        return as_old(product) if isinstance(product, sparray) else product

    def __mul__(self, other: Any) -> Any:
        return self.multiply(other) if is_scalar(other) else self @ other

    def __rmul__(self, other: Any) -> Any:
        return self.multiply(other) if is_scalar(other) else self.__rmatmul__(other)

    def __pow__(self, n: Any) -> Any:
        if self.shape[0] != self.shape[1] or operator.index(n) < 0:
            raise ValueError(f"a matrix of shape {self.shape} has no power {n}")
        if n == 0:
            return self._derived(Matrix.identity(self.device, self.shape[0], self.dtype.str))
        return self.copy() if n == 1 else reduce(operator.matmul, [self] * n)

    def getrow(self, i: int) -> Any:
        """``A[i]``, as CSR."""
        return self[operator.index(i)].tocsr()

    def getcol(self, j: int) -> Any:
        """``A[:, j]``."""
        return self[:, operator.index(j)]

    def getH(self) -> sparray:
        """The conjugate transpose, as a new matrix."""
        return self.conj().T

    def get_shape(self) -> Pair:
        """`shape`."""
        return self.shape

    def getformat(self) -> str:
        """`format`."""
        return self.format

    def asfptype(self) -> sparray:
        """The matrix itself, unless it stands for booleans."""
        return self.astype(self.dtype, copy=False)


class csr_matrix(spmatrix, csr_array, kind="csr"):
    """`csr_array` as an `spmatrix`."""


class csc_matrix(spmatrix, csc_array, kind="csc"):
    """`csc_array` as an `spmatrix`."""


class coo_matrix(spmatrix, coo_array, kind="coo"):
    """`coo_array` as an `spmatrix`."""


class bsr_matrix(spmatrix, bsr_array, kind="bsr"):
    """`bsr_array` as an `spmatrix`."""


def as_old(matrix: sparray) -> sparray:
    """The `spmatrix` over the same storage, or over a copy of a view that has no format."""
    kind = matrix._kind
    if kind == "view" and not (kind := getattr(matrix, "format", "")):
        return as_old(matrix._derived(matrix._matrix()))
    result: sparray = bound(kind, matrix._storage, matrix._transposed, old=True)
    return result


def issparse(x: Any) -> bool:
    """Whether this is a sparse matrix or vector: spargo's, scipy's, CuPy's or PyTorch's."""
    return isinstance(x, (sparray, KINDS["vector", False], KINDS["frozen", False])) or is_sparse(x)


def isspmatrix(x: Any) -> bool:
    """Whether this is an `spmatrix`."""
    return isinstance(x, spmatrix)


def isspmatrix_csr(x: Any) -> bool:
    """Whether this is a `csr_matrix`."""
    return isinstance(x, csr_matrix)


def isspmatrix_csc(x: Any) -> bool:
    """Whether this is a `csc_matrix`."""
    return isinstance(x, csc_matrix)


def isspmatrix_coo(x: Any) -> bool:
    """Whether this is a `coo_matrix`."""
    return isinstance(x, coo_matrix)


def isspmatrix_bsr(x: Any) -> bool:
    """Whether this is a `bsr_matrix`."""
    return isinstance(x, bsr_matrix)


def _register_with_scipy() -> None:
    """Make ``scipy.sparse.issparse`` true of our matrices, which is how other libraries ask."""
    try:
        from scipy._lib._sparse import SparseABC
    except ImportError:
        return  # scipy is absent, or decides by a base class that cannot be joined.
    SparseABC.register(sparray)


_register_with_scipy()
