"""One call of the native solver, with arguments that have been sorted out."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

from .. import _native
from .._interop import dense
from .._interop.libraries import lend, library_of
from .._interop.numbers import Dtype, promoted, real
from .._native import Array, Matrix
from .operators import as_vector, assign_columns, columns_of
from .preconditioners import Preconditioner
from .report import SolveReport, of_columns

# One of the library's preconditioners, or ``apply(x, y)``.
Inverse: TypeAlias = Preconditioner | Callable[[Array, Array], object] | None
# It gets x, the iterations so far, and an estimate of the relative residual.
Watcher: TypeAlias = Callable[[Array, int, float], object] | None


@dataclass
class Settings:
    """A solver's options, as the native half reads them."""

    method: Literal["auto", "cg", "bicgstab", "gmres", "minres"]
    rtol: float
    atol: float
    maxiter: int | None
    preconditioner: Literal["jacobi"] | None
    restart: int = 30

    def __post_init__(self) -> None:
        self.rtol, self.atol = real(self.rtol, "rtol"), real(self.atol, "atol")
        if self.maxiter is not None and operator.index(self.maxiter) < 0:
            raise ValueError(f"maxiter is {self.maxiter}, not 0 or more")
        if operator.index(self.restart) < 1:
            raise ValueError(f"restart is {self.restart}, not 1 or more")
        if self.preconditioner is not None and not (
            isinstance(self.preconditioner, str) and self.preconditioner == "jacobi"
        ):
            raise ValueError(f"preconditioner is {self.preconditioner!r}, not 'jacobi' or None")


@dataclass
class Callbacks:
    """An operator that Python applies: the caller's, or one process's rows of a larger matrix.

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


@dataclass
class OwnRows:
    """One process's rows of a larger matrix, whose columns are its own and then the `ghosts`.

    `bounds` says where each process's rows start, and `network` sends the messages.
    """

    matrix: Matrix
    network: object
    bounds: list[int]
    ghosts: list[int]


def default_rtol(dtype: Dtype) -> float:
    """That of `solve`."""
    return 1e-5 if dtype.char in "fF" else 1e-8


def solve(
    system: Matrix | Callbacks | OwnRows,
    settings: Settings,
    b: Any,
    x0: Any,
    rows: int,
    dtype: Dtype,
    device: str,
    inverse: Inverse = None,
    watcher: Watcher = None,
) -> tuple[Any, SolveReport]:
    """Solve for `rows` unknowns of this type, on this device, and for each column of b in turn."""

    def improve(right: Array, x: Array) -> SolveReport:
        watch = None if watcher is None else _watching(watcher, x)
        m = inverse._native if isinstance(inverse, Preconditioner) else inverse
        names, iterations, residuals, message = _native.solve(system, right, x, settings, m, watch)
        return SolveReport(
            outcome=names[0],
            method=names[1],
            preconditioner=inverse._name if isinstance(inverse, Preconditioner) else names[2],
            iterations=iterations,
            residual=residuals[0],
            relative_residual=residuals[1],
            scaled_residual=residuals[2],
            _message=message,
        )

    library = library_of(b)
    right = library.lend(b, "b")
    if len(right.shape) == 2 and right.shape[0] == rows and right.shape[1] != 1:
        dense.check_device("b", right.device, device)
        result, x = library.allocate(b, device, right.shape, dtype)
        xs = list(columns_of(_first_guesses(x0, x), dtype))
        report = of_columns(list(map(improve, columns_of(right, dtype), xs)))
        assign_columns(x, xs)
    else:
        right = dense.packed(as_vector(right, "b", rows, device), dtype)
        result, x = library.allocate(b, device, (rows,), dtype)
        if x0 is None:
            _native.axpby(0j, right, 0j, x)
        else:
            dense.assign(x, lend_vector(x0, "x0", rows, device))
        report = improve(right, x)
    library.settle(device)
    return library.present(b, result), report


def _first_guesses(x0: Any, like: Array) -> Array:
    if x0 is None:
        return Array.zeros(like.device, like.shape, like.dtype.str)
    if (guesses := lend(x0, "x0")).shape != like.shape:
        raise ValueError(f"dimension mismatch: x0 has shape {guesses.shape}, not {like.shape}")
    dense.check_device("x0", guesses.device, like.device)
    return guesses


def _watching(
    watcher: Callable[[Array, int, float], object], x: Array
) -> Callable[[int, float], None]:
    """The native half also reports a step that it could not take, which the watcher is spared."""
    seen = 0

    def watch(iterations: int, residual: float) -> None:
        nonlocal seen
        if iterations > seen:
            seen = iterations
            watcher(x, iterations, residual)

    return watch


def system_dtype(a: Any, b: Any, x0: Any) -> Dtype:
    """The type to solve in, for a matrix that must be square."""
    if a.shape[0] != a.shape[1]:
        raise ValueError("a {}×{} matrix is not square".format(*a.shape))
    dtype = promoted(a.dtype, lend(b, "b").dtype)
    return dtype if x0 is None else promoted(dtype, lend(x0, "x0").dtype)


def lend_vector(given: Any, name: str, rows: int, device: str) -> Array:
    return as_vector(lend(given, name), name, rows, device)
