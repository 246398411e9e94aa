"""`solve`, and the Krylov methods with scipy's names and arguments."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from ._distributed import Distributed
from ._interop import dense
from ._interop.libraries import lend
from ._interop.numbers import Dtype, promoted
from ._interop.tensors import is_tracked
from ._matrix import as_sparray, follows_torch, sparray
from ._native import Array
from ._ops.convert import cast
from ._solving import system
from ._solving.inverses import dtype_of, holding, inverse_of, is_named
from ._solving.operators import is_operator, product_of, shown
from ._solving.report import SolveReport
from ._solving.system import Callbacks, Settings, Watcher


def solve(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float | None = None,
    atol: float = 0.0,
    maxiter: int | None = None,
) -> tuple[Any, SolveReport]:
    """Solve A·x = b for any square matrix, by whatever suits it.

    It tries direct factors, multigrid and incomplete factors, in the order that should finish
    soonest, and moves on when one fails. The report names the `method` and the `preconditioner`
    that gave x. `rtol` is by default 1e-8, or 1e-5 in single precision, and `maxiter` limits all
    attempts together. The rest is as for `cg`: a solve that fails raises nothing. An operator
    with no entries to look at is solved by `gmres`.

    >>> import spargo
    >>> x, report = spargo.solve(spargo.csr_array([[0.0, 2.0], [4.0, 1.0]]), [4.0, 6.0])
    >>> x.round(9), report.converged, report.method, report.preconditioner
    (array([1., 2.]), True, 'direct', 'lu')
    """
    if isinstance(A, Distributed):
        return _solve(A, b, x0, ("auto", rtol, atol, maxiter, "jacobi"), None)
    a = A if is_operator(A) else as_sparray(A)
    if rtol is None:
        lent = (it.detach() if is_tracked(it) else it for it in (b, x0))
        rtol = system.default_rtol(_operator_dtype(a, *lent))
    return _solve(a, b, x0, ("auto", rtol, atol, maxiter, "jacobi"), None)


def cg(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    preconditioner: Any = "jacobi",
    M: Any = None,
    callback: Callable[[Any], object] | None = None,
) -> tuple[Any, SolveReport]:
    """Solve A·x = b by conjugate gradients, for a positive definite A, symmetric or Hermitian.

    It starts from `x0`, or else from zeros, and has converged when ‖b − A·x‖ ≤ max(rtol·‖b‖, atol)
    and no huge rows hide the others. `maxiter` is by default ten for each row. x is a new array of
    b's kind, on the matrix's device. A solve that fails raises nothing: look at the report.

    A is a matrix, an object with `matvec` such as a ``LinearOperator``, or a function of a vector.
    If b has several columns, each is solved in turn. ``callback(x)`` follows each iteration.

    `preconditioner`, or by scipy's name `M`, is near the inverse of A: None, "jacobi",
    "block_jacobi", "ilu0", "ic0", "amg", a `Preconditioner`, or anything that A may be.
    "jacobi" means none for an operator with no ``diagonal()``.

    >>> import spargo
    >>> x, report = spargo.cg(spargo.csr_array([[4.0, 1.0], [1.0, 3.0]]), [6.0, 7.0], rtol=1e-10)
    >>> report.converged, x.round(9)
    (True, array([1., 2.]))
    """
    options = "cg", rtol, atol, maxiter, _either(preconditioner, M)
    return _solve(A, b, x0, options, _showing_x(callback, b))


def bicgstab(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    preconditioner: Any = "jacobi",
    M: Any = None,
    callback: Callable[[Any], object] | None = None,
) -> tuple[Any, SolveReport]:
    """Solve A·x = b by BiCGStab, for any square A. The arguments are those of `cg`.

    >>> import spargo
    >>> A = spargo.csr_array([[4.0, 1.0], [-1.0, 3.0]])
    >>> x, report = spargo.bicgstab(A, [6.0, 5.0], rtol=1e-10)
    >>> report.outcome, x.round(9)
    ('converged', array([1., 2.]))
    """
    options = "bicgstab", rtol, atol, maxiter, _either(preconditioner, M)
    return _solve(A, b, x0, options, _showing_x(callback, b))


def minres(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    preconditioner: Any = "jacobi",
    M: Any = None,
    callback: Callable[[Any], object] | None = None,
) -> tuple[Any, SolveReport]:
    """Solve A·x = b by MINRES, for a symmetric or Hermitian A that may be indefinite.

    The arguments are those of `cg`. The preconditioner must be positive definite, so "jacobi" drops
    the diagonal's signs.

    >>> import spargo
    >>> x, report = spargo.minres(spargo.csr_array([[1.0, 2.0], [2.0, 0.0]]), [5.0, 2.0])
    >>> report.outcome, x.round(9)
    ('converged', array([1., 2.]))
    """
    options = "minres", rtol, atol, maxiter, _either(preconditioner, M)
    return _solve(A, b, x0, options, _showing_x(callback, b))


def gmres(
    A: Any,
    b: Any,
    x0: Any = None,
    *,
    rtol: float = 1e-5,
    atol: float = 0.0,
    maxiter: int | None = None,
    preconditioner: Any = "jacobi",
    M: Any = None,
    callback: Callable[[Any], object] | None = None,
    restart: int | None = 30,
    callback_type: Literal["pr_norm", "x", "legacy"] | None = None,
) -> tuple[Any, SolveReport]:
    """Solve A·x = b by flexible GMRES, for any square A. It restarts every `restart` iterations.

    The other arguments are those of `cg`. `maxiter` counts iterations, where scipy's counts
    restarts. `callback` gets an estimate of the relative residual after each iteration, or if
    `callback_type` is "x", it gets x at each restart.

    >>> import spargo
    >>> A = spargo.csr_array([[4.0, 1.0], [-1.0, 3.0]])
    >>> x, report = spargo.gmres(A, [6.0, 5.0], preconditioner="ilu0")
    >>> report.iterations, x.round(9)
    (1, array([1., 2.]))
    """
    if callback_type not in ("pr_norm", "x", "legacy", None):
        raise ValueError(f"callback_type is {callback_type!r}, not 'pr_norm' or 'x'")
    period = 30 if restart is None else restart

    def watcher(x: Array, iterations: int, residual: float) -> None:
        assert callback is not None
        if callback_type != "x":
            callback(residual)
        elif iterations % period == 0:
            callback(shown(x, b))

    options = "gmres", rtol, atol, maxiter, _either(preconditioner, M), period
    return _solve(A, b, x0, options, None if callback is None else watcher)


def _either(preconditioner: Any, M: Any) -> Any:
    preconditioner = None if is_named(preconditioner, "none") else preconditioner
    if M is None:
        return preconditioner
    if preconditioner is not None and not is_named(preconditioner, "jacobi"):
        raise TypeError("give M or preconditioner, not both")
    return M


def _showing_x(callback: Callable[[Any], object] | None, b: Any) -> Watcher:
    return None if callback is None else lambda x, _, __: callback(shown(x, b))


def _solve(
    A: Any, b: Any, x0: Any, options: tuple[Any, ...], watcher: Watcher
) -> tuple[Any, SolveReport]:
    """The options are the fields of `Settings`, but with any preconditioner."""
    if isinstance(A, Distributed):
        solution: tuple[Any, SolveReport] = A._solve(b, x0, options, watcher)
        return solution
    m, a = options[4], A if is_operator(A) else as_sparray(A)
    if isinstance(a, sparray) and (follows_torch(a) or follows_torch(b)):
        return _differentiated(a, b, x0, options, watcher)
    is_jacobi = is_named(m, "jacobi") and hasattr(a, "diagonal")
    settings = Settings(*options[:4], "jacobi" if is_jacobi else None, *options[5:])  # type: ignore[call-arg]
    if isinstance(a, sparray):
        rows, device, dtype = a.shape[0], a.device, system.system_dtype(a, b, x0)
    else:
        right = lend(b, "b")
        rows, device, dtype = (*right.shape, 1)[0], right.device, _operator_dtype(a, b, x0)
    dtype, inverse = holding(m, dtype), inverse_of(m, a, b, rows, device)
    if isinstance(a, sparray):
        matrix = cast(a._matrix(), dtype)
        return system.solve(matrix, settings, b, x0, rows, dtype, device, inverse, watcher)
    callbacks = Callbacks(product_of(a, "A", b, rows))
    if is_jacobi:
        diagonal = system.lend_vector(a.diagonal(), "A's diagonal", rows, device)
        callbacks.diagonal = dense.packed(diagonal, dtype)
    return system.solve(callbacks, settings, b, x0, rows, dtype, device, inverse, watcher)


def _differentiated(
    a: sparray, b: Any, x0: Any, options: tuple[Any, ...], watcher: Watcher
) -> tuple[Any, SolveReport]:
    """A solve whose backward pass solves the adjoint system, by the same method."""
    from .torch._solves import solution

    method, rtol, _, maxiter, m, *rest = options
    is_hermitian, reports = method in ("cg", "minres"), list[SolveReport]()
    # A gradient has another size than b, so only a relative tolerance means the same for both.
    rtol = rtol or system.default_rtol(a.dtype)

    def solver_for(own: sparray) -> Callable[[Any, bool], Any]:
        def solver(right: Any, is_adjoint: bool) -> Any:
            if not reports:
                start = x0.detach() if is_tracked(x0) else x0
                x, report = _solve(own, right, start, options, watcher)
                reports.append(report)
                return x
            is_other = is_adjoint and not is_hermitian
            # A preconditioner that was made for A is none for its adjoint.
            inverse = m if not is_other or m is None or isinstance(m, str) else "jacobi"
            settings = method, rtol, 0.0, maxiter, inverse, *rest
            x, report = _solve(own.H.tocsr() if is_other else own, right, None, settings, None)
            if not report.converged:
                raise RuntimeError(f"the solve for the gradient failed: {report}")
            return x

        return solver

    return solution(a, b, solver_for), reports[0]


def _operator_dtype(a: Any, b: Any, x0: Any) -> Dtype:
    dtype = promoted(dtype_of(a), lend(b, "b").dtype)
    dtype = dtype if x0 is None else promoted(dtype, lend(x0, "x0").dtype)
    return dtype if dtype.char in "fdFD" else np.dtype(complex if dtype.kind == "c" else float)
