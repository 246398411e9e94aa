"""The sparse direct solver, which works on the host."""

from typing import Any, Literal

import numpy as np

from . import _native
from ._distributed import Distributed
from ._interop import dense
from ._interop.libraries import lend, library_of
from ._interop.numbers import promoted
from ._matrix import as_sparray, follows_torch, sparray
from ._native import Array
from ._ops.convert import cast
from ._ops.multiply import ADJOINT, PLAIN, TRANSPOSE

OPS = {"N": PLAIN, "T": TRANSPOSE, "H": ADJOINT}


class DirectFactors:
    """The Cholesky or LU factors of a square matrix, as `splu` makes them."""

    def __init__(self, A: Any, *, refine: bool = False) -> None:
        a = _square(A)
        self._size, self.dtype, self.device = a.shape[0], a.dtype, a.device
        # The factors are in double precision in any case, and so serve a b of any precision.
        self._double = np.promote_types(a.dtype, np.float64)
        self._factors = _native.DirectFactors(cast(a.to("cpu")._matrix(), self._double), refine)

    @property
    def shape(self) -> tuple[int, int]:
        """The matrix's shape."""
        return self._size, self._size

    @property
    def method(self) -> str:
        """Which factors these are: "cholesky" or "lu"."""
        return self._factors.method()

    def solve(self, b: Any, trans: Literal["N", "T", "H"] = "N") -> Any:
        """Solve A·x = b, or with `trans` "T" or "H" the system of A's transpose or adjoint.

        b is a vector, or has one in each column. x is a new array of b's kind and shape, on the
        matrix's device.
        """
        if trans not in OPS:
            raise ValueError(f"trans is {trans!r}, not 'N', 'T' or 'H'")
        given, library = _right_side(b, self._size, self.device), library_of(b)
        dtype = promoted(self.dtype, given.dtype)
        solution = self._solve_on_host(OPS[trans], dense.to_numpy(given))
        try:
            with np.errstate(over="raise", under="ignore"):
                solution = solution.astype(dtype, copy=False)
        except FloatingPointError:
            raise ValueError(f"the solution overflows {dtype}; give b more precision") from None
        result, x = library.allocate(b, self.device, given.shape, dtype)
        x.copy_from(lend(solution, "x"))
        library.settle(self.device)
        return library.present(b, result)

    def matvec(self, b: Any) -> Any:
        """`solve`, under the name by which the factors serve as a preconditioner."""
        return self.solve(b)

    __matmul__ = matvec

    def _solve_on_host(self, op: int, b: dense.Host) -> dense.Host:
        columns = b if b.ndim == 2 else b[:, None]
        columns = np.ascontiguousarray(columns, np.promote_types(self._double, b.dtype))
        x = np.empty(columns.shape, columns.dtype)
        if x.size:
            # To real factors, a complex column is two real ones.
            parts, target = columns.view(self._double), x.view(self._double)
            self._factors.solve(op, lend(parts, "b"), library_of(x).lend_output(target, "x"))
        return x.reshape(b.shape)

    def __repr__(self) -> str:
        return f"<{self.method} factors of a {self._size}×{self._size} {self.dtype} matrix>"


def splu(A: Any, *, refine: bool = False) -> DirectFactors:
    """Factor a square matrix on the host, to solve with it many times.

    A Hermitian positive definite matrix gets Cholesky's factors, and any other those of LU with
    partial pivoting. With `refine`, each solve adds a step or two of iterative refinement.
    A singular matrix raises numpy's `LinAlgError`, and factors that may not fit a `MemoryError`.

    >>> import spargo
    >>> factors = spargo.splu(spargo.csr_array([[0.0, 2.0], [4.0, 1.0]]))
    >>> factors.solve([4.0, 6.0]), factors.solve([8.0, 4.0], trans="T")
    (array([1., 2.]), array([1., 2.]))
    """
    return DirectFactors(A, refine=refine)


def spsolve(A: Any, b: Any) -> Any:
    """Solve A·x = b by the factors of `splu`, with a step or two of iterative refinement.

    b is a vector, or has one in each column. x is a new array of b's kind and shape, on the
    matrix's device.

    >>> import spargo
    >>> spargo.spsolve(spargo.csr_array([[4.0, 1.0], [1.0, 3.0]]), [6.0, 7.0])
    array([1., 2.])
    """
    a = _square(A)
    if follows_torch(a) or follows_torch(b):
        from .torch._solves import solution

        def solver_for(own: sparray) -> Any:
            factors = DirectFactors(own, refine=True)
            return lambda b, is_adjoint: factors.solve(b, "H" if is_adjoint else "N")

        return solution(a, b, solver_for)
    _right_side(b, a.shape[0], a.device)  # A wrong b should not cost a factorisation.
    return DirectFactors(a, refine=True).solve(b)


def _square(A: Any) -> sparray:
    if isinstance(A, Distributed):
        raise TypeError("the direct solver takes a whole matrix, not one cut among processes")
    a = as_sparray(A)
    if a.shape[0] != a.shape[1]:
        raise ValueError("a {}×{} matrix is not square".format(*a.shape))
    return a


def _right_side(b: Any, rows: int, device: str) -> Array:
    items = lend(b, "b")
    if len(items.shape) not in (1, 2) or items.shape[0] != rows:
        raise ValueError(
            f"dimension mismatch: b has shape {items.shape}, not ({rows},) or ({rows}, k)"
        )
    dense.check_device("b", items.device, device)
    return items
