"""The Krylov methods, for matrices, operators and callbacks."""

import _thread
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg

import spargo
from spargo._interop.dense import to_numpy
from spargo._interop.libraries import lend
from spargo._solving import system
from support import DTYPES, host, whole_numbers

METHODS = ["cg", "bicgstab", "gmres", "minres"]


def chain(n, drift=0.0):
    diagonals = [-1.0, 2.5 + np.arange(n) % 7, drift - 1]
    return scipy.sparse.diags_array(diagonals, offsets=[-1, 0, 1], shape=(n, n), format="csr")


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(
    ("solve", "drift"),
    [(spargo.cg, 0), (spargo.bicgstab, 0.5), (spargo.gmres, -0.5), (spargo.minres, 0)],
)
def test_a_solution_is_scipys_and_is_a_warm_start(place, solve, drift, dtype):
    S, b = chain(200, drift).astype(dtype), whole_numbers(1, (200,), dtype)
    A, given = place.matrix(S), place.array(b)
    x, report = solve(A, given)
    assert (type(x), host(x).dtype, report.converged) == (type(given), dtype, True)
    np.testing.assert_allclose(host(x), scipy.sparse.linalg.spsolve(S, b), atol=1e-3)
    assert report.residual == pytest.approx(np.linalg.norm(b - S @ host(x)), rel=0.1)
    assert solve(A, given, x)[1].iterations == 0
    assert solve(A, given, preconditioner=None)[1].iterations > report.iterations


def test_the_iterates_are_scipys():
    S, b = chain(50), np.ones(50)
    for name in METHODS:
        x, report = getattr(spargo, name)(S, b, rtol=0, maxiter=4, preconditioner=None)
        limits = {"restart": 4, "maxiter": 1} if name == "gmres" else {"maxiter": 4}
        expected, _ = getattr(scipy.sparse.linalg, name)(S, b, rtol=0, **limits)
        np.testing.assert_allclose(x, expected, rtol=1e-12)
        assert (report.outcome, report.iterations, report.converged) == ("maxiter", 4, False)
        assert str(report).startswith("reached the limit of iterations; 4 iterations")


def test_any_form_of_matrix_and_vector_serves():
    S, b = chain(30, 0.5), np.arange(60)[::2]
    A, half = spargo.csr_array(S, dtype="f4"), scipy.sparse.triu(chain(30))
    symmetric = spargo.csr_array(half, structure="symmetric")
    for matrix, dense in (A.T, S.T), (A.tobsr((4, 3)), S), (symmetric, chain(30)):
        x, _ = spargo.bicgstab(matrix, b[:, None], [1j] * 30, rtol=1e-10)
        np.testing.assert_allclose(dense @ x, b, atol=1e-7)


@pytest.mark.parametrize(
    ("solve", "dense", "options", "outcome"),
    [
        (spargo.cg, [[1, 0], [0, -2]], {"preconditioner": None}, "indefinite"),
        (spargo.cg, [[0, 1], [1, 1]], {}, "zero_diagonal"),
        (spargo.cg, [[1, 0], [0, np.nan]], {}, "not_finite"),
        (spargo.bicgstab, [[0, 1], [-1, 0]], {"preconditioner": None}, "breakdown"),
        (spargo.minres, np.eye(2), {"M": lambda r: -r}, "indefinite_preconditioner"),
        (spargo.gmres, [[1, 0], [0, 0]], {}, "stagnated"),
        (spargo.cg, chain(99).toarray(), {"rtol": 1e-30}, "stagnated"),
        (spargo.cg, np.eye(30) + 5 * np.eye(30, k=1) - 5 * np.eye(30, k=-1), {}, "not_symmetric"),
    ],
)
def test_a_failure_is_reported(place, solve, dense, options, outcome):
    A, b = place.matrix(np.array(dense, float)), place.array(np.ones(len(dense)))
    _, report = solve(A, b, **options)
    assert (report.outcome, report.converged) == (outcome, False)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"A": spargo.csr_array((2, 3))}, "a 2×3 matrix is not square"),
        ({"b": np.ones(3)}, r"b has shape \(3,\), not \(2,\)"),
        ({"x0": np.ones((2, 2))}, r"x0 has shape \(2, 2\)"),
        ({"rtol": -1}, "rtol is -1"),
        ({"maxiter": -1}, "maxiter is -1"),
        ({"preconditioner": "ilu"}, "not one of 'jacobi', "),
        ({"M": np.eye(3)}, r"the preconditioner has shape \(3, 3\)"),
        ({"M": lambda r: r[:1]}, r"the preconditioner's product has shape \(1,\)"),
        ({"A": scipy.sparse.linalg.aslinearoperator(np.eye(3))}, r"A has shape \(3, 3\)"),
        ({"b": np.ones((2, 3)), "x0": np.ones(2)}, r"x0 has shape \(2,\), not \(2, 3\)"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        spargo.cg(**{"A": spargo.eye_array(2), "b": np.ones(2), **arguments})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"M": "ic0", "preconditioner": "ilu0"}, "not both"),
        ({"M": 3}, "the preconditioner is a int, not a matrix"),
        ({"A": lambda x: x, "M": "ilu0"}, "ilu0 needs the entries of a matrix"),
        ({"A": lambda x: 1j * x}, "cannot hold the imaginary parts"),
    ],
)
def test_an_argument_of_the_wrong_kind_is_named(arguments, message):
    with pytest.raises(TypeError, match=message):
        spargo.gmres(**{"A": spargo.eye_array(2), "b": np.ones(2), **arguments})


@pytest.mark.parametrize("method", METHODS)
def test_any_operator_serves_as_the_matrix_and_as_the_preconditioner(place, method):
    S, solve = chain(40), getattr(spargo, method)
    A, b = place.matrix(S), place.array(np.arange(40.0))
    D = place.matrix(scipy.sparse.diags_array(1 / S.diagonal()))
    expected, jacobi = solve(A, b)

    def spoiling(x):
        assert type(x) is type(b)
        product = A @ x
        x[:] = 0
        return product

    for matrix, M in (A, D), (spoiling, D), (A, lambda r: D @ r), (A, "block_jacobi"):
        x, report = solve(matrix, b, M=M)
        assert (report.converged, report.iterations) == (True, jacobi.iterations)
        np.testing.assert_allclose(host(x), host(expected), rtol=1e-9)


def test_scipys_operators_serve_too():
    S, b = chain(60, 0.5) * (1 + 1j), np.arange(60)
    factors = scipy.sparse.linalg.splu(S.tocsc())
    exact = scipy.sparse.linalg.LinearOperator(S.shape, factors.solve, dtype=complex)
    for M in exact, np.linalg.inv(S.toarray()), scipy.sparse.linalg.inv(S.tocsc()):
        x, report = spargo.gmres(scipy.sparse.linalg.aslinearoperator(S), b, M=M)
        assert (report.converged, report.iterations) == (True, 1)
        np.testing.assert_allclose(S @ x, b, atol=1e-10)


@pytest.mark.parametrize("method", ["cg", "bicgstab", "minres"])
def test_a_callback_sees_each_iterate(place, method):
    # The huge rows force a second cycle, which solves for a correction.
    S, seen = chain(12).tolil(), []
    S[0, 0] = S[11, 11] = 1e30
    A, b = place.matrix(S), place.array(S @ np.ones(12))
    x, report = getattr(spargo, method)(A, b, callback=seen.append)
    assert (report.converged, len(seen), type(seen[0])) == (True, report.iterations, type(b))
    np.testing.assert_array_equal(host(seen[-1]), host(x))
    np.testing.assert_array_equal(host(getattr(spargo, method)(A, b)[0]), host(x))
    assert not np.array_equal(host(seen[-2]), host(seen[-3]))


def test_the_callback_of_gmres_sees_residuals_or_restarts():
    S, b, residuals, xs = chain(80, 0.5), np.ones(80), [], []
    options = {"restart": 3, "rtol": 0, "maxiter": 9, "preconditioner": None}
    x, report = spargo.gmres(S, b, callback=residuals.append, **options)
    assert residuals == sorted(residuals, reverse=True)
    assert (len(residuals), residuals[-1]) == (9, pytest.approx(report.relative_residual))
    spargo.gmres(S, b, callback=xs.append, callback_type="x", **options)
    assert (len(xs), list(xs[-1])) == (3, list(x))
    with pytest.raises(ZeroDivisionError):
        spargo.gmres(S, b, callback=lambda _: 1 / 0)


@pytest.mark.parametrize("width", [0, 3])
def test_each_column_is_solved_and_reported(place, width):
    S, B = chain(30, 0.5), whole_numbers(2, (30, width), np.float64)
    A = place.matrix(S)
    X, report = spargo.gmres(A, place.array(B), rtol=1e-9)
    np.testing.assert_allclose(S @ host(X), B, atol=1e-7)
    assert (report.converged, len(report.columns)) == (True, width)
    assert spargo.gmres(A, place.array(B), X, rtol=1e-9)[1].iterations == 0


def test_one_failed_column_fails_the_report():
    _, report = spargo.cg(chain(5), np.array([[1, np.nan, 0]] * 5))
    assert [it.outcome for it in report.columns] == ["converged", "not_finite", "converged"]
    assert (report.outcome, "in column 1" in str(report)) == ("not_finite", True)


def test_huge_rows_do_not_hide_the_others(place):
    A = place.matrix(np.array([[1e30, -1, 0], [-1, 2, -1], [0, -1, 1e30]]))
    x, report = spargo.cg(A, place.array(np.array([1e30, 0, 3e30])))
    assert (report.converged, report.scaled_residual < 1e-5) == (True, True)
    np.testing.assert_allclose(host(x), [1, 2, 3])


def test_ctrl_c_ends_a_solve():
    # CG needs half as many iterations as this chain has links.
    A = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(10**5, 10**5))
    A = spargo.csr_array(A)
    # A shell's background jobs start with the signal ignored.
    earlier = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        spargo.cg(A, np.ones(10**5))
    signal.signal(signal.SIGINT, earlier)


def solve_with(callbacks, method, b):
    settings = system.Settings(method, 1e-10, 0, None, "jacobi")
    return system.solve(callbacks, settings, b, None, len(b), b.dtype, "cpu")


@pytest.mark.parametrize("method", METHODS)
def test_parts_that_share_a_global_sum_agree_with_the_whole(method):
    S, b, parts = chain(40), np.arange(40.0), [slice(0, 15), slice(15, 15), slice(15, 40)]
    barrier, brought = threading.Barrier(3, timeout=30), [None] * 3

    def solve_part(rank):
        def gather(array):
            brought[rank] = to_numpy(array).copy()
            barrier.wait()
            everything = list(brought)
            barrier.wait()
            return everything

        def apply(x, y):
            to_numpy(y)[:] = S[parts[rank]] @ np.concatenate(gather(x))

        def global_sum(sums):
            to_numpy(sums)[:] = sum(gather(sums))

        diagonal = lend(S.diagonal()[parts[rank]], "the diagonal")
        return solve_with(system.Callbacks(apply, diagonal, global_sum), method, b[parts[rank]])

    with ThreadPoolExecutor(3) as pool:
        xs, reports = zip(*pool.map(solve_part, range(3)), strict=True)
    x, report = getattr(spargo, method)(S, b, rtol=1e-10)
    np.testing.assert_allclose(np.concatenate(xs), x, rtol=1e-12)
    assert reports == (reports[0],) * 3
    assert (reports[0].converged, reports[0].iterations) == (True, report.iterations)


def test_a_callbacks_exception_ends_the_solve_and_its_arrays_outlive_it():
    kept = []

    def apply(x, y):
        kept.append(to_numpy(y))
        kept[0][:] = 7
        raise ZeroDivisionError("ours")

    with pytest.raises(ZeroDivisionError, match="ours"):
        solve_with(system.Callbacks(apply, lend(np.ones(10**5), "d")), "cg", np.ones(10**5))
    assert (kept[0] == 7).all()
