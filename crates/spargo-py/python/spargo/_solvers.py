"""Conjugate gradients and BiCGStab."""

import functools
import math
import operator
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _native
from ._distributed import Distributed
from ._interop import dense
from ._interop.libraries import lend, library_of
from ._interop.numbers import Dtype, promoted, real
from ._matrix import as_sparray
from ._native import Array, Matrix
from ._ops.convert import cast

Outcome = Literal[
    "converged",
    "maxiter",
    "stagnated",
    "diverged",
    "not_symmetric",
    "indefinite",
    "breakdown",
    "not_finite",
    "zero_diagonal",
]
Preconditioner = Literal["jacobi"] | None


@functools.total_ordering
@dataclass(frozen=True, kw_only=True, eq=False)
class SolveReport:
    """What a solve achieved. ``str(report)`` says it in words.

    `residual` is ‖b − A·x‖ for the x that was returned, computed in twice double precision, and
    `relative_residual` is its share of ‖b‖. `scaled_residual` is that share after each row of A
    and b is divided by the row's largest entry.

    The report also serves as scipy's status, in comparisons, in ``int`` and in ``if``. That is 0
    if the solve converged, the number of iterations if they ran out or stagnated, and else -1.

    >>> import spargo
    >>> x, info = spargo.cg(spargo.eye_array(2), [1.0, 2.0])
    >>> info == 0, bool(info), info.converged
    (True, False, True)
    """

    outcome: Outcome
    iterations: int
    residual: float
    relative_residual: float
    scaled_residual: float = math.nan  # Pickles of the first release have none.
    _message: str = field(repr=False)

    @property
    def converged(self) -> bool:
        """Whether the true residual is within the tolerance."""
        return self.outcome == "converged"

    def __index__(self) -> int:
        if self.outcome in ("maxiter", "stagnated"):
            return max(self.iterations, 1)
        return 0 if self.converged else -1

    def __bool__(self) -> bool:
        return not self.converged

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, SolveReport):
            return int(self) == other
        facts = operator.attrgetter("outcome", "iterations", "residual", "relative_residual")
        return bool(facts(self) == facts(other))

    def __lt__(self, other: float) -> bool:
        return int(self) < other

    def __hash__(self) -> int:
        return hash(int(self))

    def __str__(self) -> str:
        return self._message

    def __format__(self, specification: str) -> str:
        is_number = specification.endswith(("d", "n"))
        return format(int(self) if is_number else str(self), specification)


def cg(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    preconditioner: Preconditioner = "jacobi",
) -> tuple[Any, SolveReport]:
    """Solve A·x = b by conjugate gradients, for a positive definite A, symmetric or Hermitian.

    It starts from `x0`, or else from zeros, and has converged when ‖b − A·x‖ ≤ max(rtol·‖b‖, atol)
    and no huge rows hide the others. `maxiter` is by default ten for each row. x is a new array of
    b's kind, on the matrix's device.
    A solve that fails raises nothing: look at the report.

    >>> import spargo
    >>> x, report = spargo.cg(spargo.csr_array([[4.0, 1.0], [1.0, 3.0]]), [6.0, 7.0], rtol=1e-10)
    >>> report.converged, x.round(9)
    (True, array([1., 2.]))
    """
    return _solve_matrix(A, b, x0, "cg", rtol, atol, maxiter, preconditioner)


def bicgstab(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    preconditioner: Preconditioner = "jacobi",
) -> tuple[Any, SolveReport]:
    """Solve A·x = b by BiCGStab, for any square A. The arguments are those of `cg`.

    >>> import spargo
    >>> A = spargo.csr_array([[4.0, 1.0], [-1.0, 3.0]])
    >>> x, report = spargo.bicgstab(A, [6.0, 5.0], rtol=1e-10)
    >>> report.outcome, x.round(9)
    ('converged', array([1., 2.]))
    """
    return _solve_matrix(A, b, x0, "bicgstab", rtol, atol, maxiter, preconditioner)


@dataclass
class Settings:
    """A solver's options, as the native half reads them."""

    method: Literal["cg", "bicgstab"]
    rtol: float
    atol: float
    maxiter: int | None
    preconditioner: Preconditioner

    def __post_init__(self) -> None:
        self.rtol, self.atol = real(self.rtol, "rtol"), real(self.atol, "atol")
        if self.maxiter is not None and operator.index(self.maxiter) < 0:
            raise ValueError(f"maxiter is {self.maxiter}, not 0 or more")
        if self.preconditioner not in ("jacobi", None):
            raise ValueError(f"preconditioner is {self.preconditioner!r}, not 'jacobi' or None")


@dataclass
class Callbacks:
    """An operator of the package's own making, such as one process's rows of a larger matrix.

    ``apply(x, y)`` writes A·x to y. ``global_sum(sums)`` replaces a few float64 on the CPU by their
    sums over all processes. The arrays are packed, and all but `sums` are of the solve's type and
    on its device. ``entries(x)`` gives the rows as two matrices, of which the first multiplies x,
    and the vector that the second multiplies. With them the solver computes the exact residual.
    All are called on the solving thread, and what they raise ends the solve.
    """

    apply: Callable[[Array, Array], object]
    diagonal: Array | None = None
    global_sum: Callable[[Array], object] | None = None
    entries: Callable[[Array], tuple[Matrix, Matrix, Array]] | None = None


def solve(
    system: Matrix | Callbacks,
    settings: Settings,
    b: Any,
    x0: Any,
    rows: int,
    dtype: Dtype,
    device: str,
) -> tuple[Any, SolveReport]:
    """Solve for `rows` unknowns of this type, on this device."""
    library = library_of(b)
    right = dense.packed(lend_vector(b, "b", rows, device), dtype)
    result, x = library.allocate(b, device, (rows,), dtype)
    if x0 is None:
        _native.axpby(0j, right, 0j, x)
    else:
        dense.assign(x, lend_vector(x0, "x0", rows, device))
    outcome, iterations, residuals, message = _native.solve(system, right, x, settings)
    report = SolveReport(
        outcome=outcome,
        iterations=iterations,
        residual=residuals[0],
        relative_residual=residuals[1],
        scaled_residual=residuals[2],
        _message=message,
    )
    library.settle(device)
    return library.present(b, result), report


def _solve_matrix(A: Any, b: Any, x0: Any, *options: Any) -> tuple[Any, SolveReport]:
    if isinstance(A, Distributed):
        solution: tuple[Any, SolveReport] = A._solve(b, x0, options)
        return solution
    settings, a = Settings(*options), as_sparray(A)
    dtype = system_dtype(a, b, x0)
    return solve(cast(a._matrix(), dtype), settings, b, x0, a.shape[0], dtype, a.device)


def system_dtype(a: Any, b: Any, x0: Any) -> Dtype:
    """The type to solve in, for a matrix that must be square."""
    if a.shape[0] != a.shape[1]:
        raise ValueError("a {}×{} matrix is not square".format(*a.shape))
    dtype = promoted(a.dtype, lend(b, "b").dtype)
    return dtype if x0 is None else promoted(dtype, lend(x0, "x0").dtype)


def lend_vector(given: Any, name: str, rows: int, device: str) -> Array:
    items = lend(given, name)
    if items.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"dimension mismatch: {name} has shape {items.shape}, not ({rows},)")
    dense.check_device(name, items.device, device)
    return items if len(items.shape) == 1 else dense.packed(items, items.dtype).reshaped((rows,))
