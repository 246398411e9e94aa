"""A matrix whose values can no longer change, in the layout that multiplies fastest."""

from functools import cached_property
from typing import Any, NoReturn

from . import _native
from ._interop import tensors
from ._interop.libraries import library_of
from ._interop.numbers import Pair, holds_bool, promoted, scalar
from ._matrix import sparray, stored_in
from ._methods.base import KINDS
from ._ops import multiply
from ._protocols import Protocols
from ._storage import Storage


class _Stored:
    """What a frozen matrix and its views share."""

    def __init__(self, a: sparray) -> None:
        self.native, self.origin = _native.Frozen(a._matrix()), a._storage.origin
        self.shape, self.dtype, self.device = a.shape, a.dtype, a.device
        self.is_boolean = a._storage.is_boolean

    def thawed(self) -> sparray:
        return stored_in(Storage(self.native.thawed(), self.origin, is_boolean=self.is_boolean))

    @cached_property
    def entries(self) -> sparray:
        """A matrix that no other code is ever given."""
        return self.thawed()


class frozen_array(Protocols):
    """A copy of a matrix for products and solves, as ``A.freeze()`` makes. Every value is exact.

    ``F @ x`` is the fast product, for a vector x of F's type. So are ``F.T @ x`` and ``F.H @ x``,
    the first of which freezes the transpose too. Any other use unpacks a CSR copy once, and keeps
    it. `nbytes` counts all three.

    >>> import spargo
    >>> F = spargo.csr_array([[1.0, 2.0], [0.0, 3.0]]).freeze()
    >>> F @ [1.0, 10.0], F.T @ [1.0, 10.0]
    (array([21., 30.]), array([ 1., 32.]))
    """

    ndim = 2
    _to_scipy = "A.tocsr()"

    def __init__(self, A: sparray) -> None:
        self._bind(_Stored(A), False, False)

    def _bind(self, stored: _Stored, transposed: bool, conjugated: bool) -> None:
        self._stored, self._transposed = stored, transposed
        self._conjugated = conjugated and stored.dtype.kind == "c"
        self.shape: Pair = (stored.shape[1], stored.shape[0]) if transposed else stored.shape
        self.dtype, self.device = stored.dtype, stored.device

    def _view(self, conjugates: bool) -> "frozen_array":
        view = frozen_array.__new__(frozen_array)
        view._bind(self._stored, not self._transposed, self._conjugated != conjugates)
        return view

    def _viewed(self, a: sparray) -> sparray:
        """The same view of another matrix."""
        a = a.H.T if self._conjugated else a
        return a.T if self._transposed else a

    def _entries(self) -> sparray:
        """The matrix, to be read during one call."""
        return self._viewed(self._stored.entries)

    @property
    def T(self) -> "frozen_array":
        """The transpose, as a view."""
        return self._view(False)

    @property
    def H(self) -> "frozen_array":
        """The conjugate transpose, as a view."""
        return self._view(True)

    @property
    def nnz(self) -> int:
        """The number of entries."""
        return self._stored.native.facts()[0]

    @property
    def nbytes(self) -> int:
        """The memory that it and its views hold on their device."""
        _, _, packed = self._stored.native.facts()
        if "entries" not in vars(self._stored):
            return packed
        return packed + self._stored.entries._matrix().nbytes

    def matvec(self, x: Any, alpha: Any = 1, beta: Any = 0, out: Any = None) -> Any:
        """Compute ``alpha * F @ x + beta * out``, as a `csr_array` does."""
        is_watched = tensors.is_tensor(x) and (tensors.is_compiled() or tensors.is_watched(x))
        is_logical = self._stored.is_boolean and holds_bool(x)
        if is_watched or is_logical or (self._conjugated and not self._transposed):
            return self._entries().matvec(x, alpha, beta, out)
        alpha, beta = scalar(alpha, "alpha"), scalar(beta, "beta")
        given = library_of(x).lend(x, "x")
        if len(given.shape) != 1 or promoted(self.dtype, given.dtype, alpha, beta) != self.dtype:
            return self._entries().matvec(x, alpha, beta, out)
        operands = multiply.operands(self.shape, self.dtype, self.device, alpha, x, beta, out)
        source, result, target, dtype = operands
        if dtype != self.dtype:
            return self._entries().matvec(x, alpha, beta, out)
        op = multiply.op_of(self._transposed, self._conjugated)
        multiply.multiply_strided(self._stored.native, dtype, op, alpha, source, beta, target)
        return multiply.finish(x, out, result, self.device)

    def __matmul__(self, x: Any) -> Any:
        is_matrix = isinstance(x, Protocols) or hasattr(x, "tocoo")
        return self._entries() @ x if is_matrix else self.matvec(x)

    def dot(self, x: Any) -> Any:
        """``F @ x``."""
        return self @ x

    def __rmatmul__(self, x: Any) -> Any:
        is_vector = not isinstance(x, Protocols) and len(getattr(x, "shape", ())) == 1
        return self.T @ x if is_vector else x @ self._entries()

    def rmatvec(self, x: Any) -> Any:
        """``F.H @ x``, under the name that scipy's and CuPy's solvers call."""
        return self.H @ x

    def diagonal(self) -> Any:
        """The main diagonal."""
        return self._entries().diagonal()

    def tocsr(self) -> Any:
        """A `csr_array` with values of its own."""
        return self._viewed(self._stored.thawed()).tocsr()

    def toarray(self) -> Any:
        """The matrix as a dense numpy array."""
        return self.tocsr().toarray()

    def to_scipy(self) -> Any:
        """scipy's ``csr_array``."""
        return self.tocsr().to_scipy(copy=False)

    def to(self, device: object) -> "frozen_array":
        """The matrix frozen anew, on that device."""
        return frozen_array(self.tocsr().to(device))

    def freeze(self) -> "frozen_array":
        """This matrix."""
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return frozen_array, (self.tocsr(),)

    def _refuse(self, what: str) -> NoReturn:
        raise TypeError(f"a frozen matrix does not support {what}; thaw it with A.tocsr()")

    def _refuse_arithmetic(self, *_: Any) -> NoReturn:
        self._refuse("arithmetic other than @")

    __add__ = __radd__ = __sub__ = __rsub__ = __neg__ = _refuse_arithmetic
    __mul__ = __rmul__ = __truediv__ = _refuse_arithmetic

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(f"a frozen matrix has no attribute {name!r}; thaw it with A.tocsr()")

    def __repr__(self) -> str:
        nnz, strategy, _ = self._stored.native.facts()
        facts = f"{self.dtype} with shape {self.shape} and {nnz} stored values ({strategy})"
        return f"<frozen_array of {facts}, on {self.device}>"


KINDS["frozen", False] = frozen_array
