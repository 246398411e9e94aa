"""A matrix as a linear operator: its shape, its views and its products."""

import copy
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from . import _product
from ._gradients import is_tracked
from ._native import Array, Matrix
from ._numbers import Dtype, Pair, scalar
from ._sources import is_sparse
from ._storage import Storage, scaled


class Operator(ABC):
    """A stored matrix, or its transpose, its conjugate or both."""

    ndim = 2
    # numpy and CuPy then leave `x @ A` and `np.float64(2) * A` to this class.
    __array_ufunc__ = None

    def _bind(self, storage: Storage, transposed: bool = False, conjugated: bool = False) -> None:
        self._storage, self._transposed, self._conjugated = storage, transposed, conjugated
        rows, columns = storage.unchecked.shape
        self._shape = (columns, rows) if transposed else (rows, columns)
        transposing = _product.ADJOINT if conjugated else _product.TRANSPOSE
        self._op = transposing if transposed else _product.PLAIN
        # The one form that the native product lacks.
        self._conjugates_values = conjugated and not transposed

    @abstractmethod
    def _view(self, storage: Storage, transposed: bool, conjugated: bool) -> "Operator":
        """An operator on that storage."""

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
        alpha, beta = scalar(alpha, "alpha"), scalar(beta, "beta")
        if out is None and beta == 0 and is_tracked(x):
            product = self._differentiable(x)
            return product if alpha == 1 else alpha * product
        return _product.multiply(self._multiplied(), self._op, alpha, x, beta, out)

    def rmatvec(self, x: Any) -> Any:
        """``A.H @ x``, under the name that scipy's and CuPy's solvers call."""
        return self._view(self._storage, not self._transposed, not self._conjugated) @ x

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
            and not self._conjugates_values
            and (items := Array.from_buffer(x)).is_packed
        ):
            y = np.empty(self._shape[0], x.dtype)
            storage.unchecked.multiply(self._op, 1 + 0j, items, 0j, Array.from_buffer(y))
            return y
        if isinstance(x, Operator) or is_sparse(x):
            raise NotImplementedError("the product of two sparse matrices is not supported")
        return self.matvec(x)

    def __rmatmul__(self, x: Any) -> Any:
        transpose = self._view(self._storage, not self._transposed, self._conjugated)
        x = np.asarray(x) if isinstance(x, list | tuple) else x
        return (transpose @ x.T).T if len(getattr(x, "shape", ())) == 2 else transpose @ x

    def _multiplied(self) -> Matrix:
        """The matrix that `_op` applies to."""
        matrix = self._storage.matrix()
        needs_copy = self._conjugates_values and self.dtype.kind == "c"
        return scaled(matrix, conjugate=True) if needs_copy else matrix

    def _differentiable(self, x: Any) -> Any:
        from ._autograd import Product

        # Grad mode is off inside the function, so the values are checked here.
        self._storage.matrix()
        # The backward pass must use these values, even if `data` is assigned before it.
        frozen = self._view(copy.copy(self._storage), self._transposed, self._conjugated)
        return Product.apply(x, frozen, *self._storage.tensors)
