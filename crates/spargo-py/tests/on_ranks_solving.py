"""The checks of `on_ranks.py` that solve."""

import numpy as np
import pytest
import scipy.sparse

import spargo
import spargo.mpi
from rank_support import (
    COMM,
    DEVICE,
    LAST,
    ON_CARD,
    RANK,
    RNG,
    SIZE,
    TYPES,
    cut,
    drawn,
    on_last,
    own,
    refused,
    spread,
)
from support import host, whole_numbers

SIDE = 16 if ON_CARD else 48


def poisson(side=SIDE):
    line = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    return scipy.sparse.kronsum(line, line, format="csr")


def in_nodes(S, block):
    nodes = S.shape[0] // block
    rows = S[block * (nodes * RANK // SIZE) : block * (nodes * (RANK + 1) // SIZE)]
    return spargo.mpi.csr_array(rows, device=DEVICE)


def solved(solve, S, A, rtol=1e-8, **options):
    """The report that all ranks get, once scipy has checked the residual."""
    b = RNG.normal(size=S.shape[0]).astype(S.dtype)
    x, report = solve(A, own(b, A.rows), rtol=rtol, **options)
    assert report.converged, report
    assert COMM.allgather(report) == [report] * SIZE
    x = np.concatenate(COMM.allgather(host(x))).astype(complex)
    assert np.linalg.norm(b - S @ x) <= 1.01 * rtol * np.linalg.norm(b)
    return report


def solves():
    for dtype in TYPES:
        unsymmetric = (spargo.bicgstab, 0.5), (spargo.gmres, 0.5)
        for solve, skew in (spargo.cg, 1), (spargo.minres, 1), *unsymmetric:
            R = drawn((40, 40), dtype)
            S = (R + skew * R.conj().T + scipy.sparse.diags_array(np.arange(60, 100.0))).tocsr()
            S, b = S.astype(dtype), whole_numbers(1, (40,), dtype)
            A, rtol = spread(S), np.finfo(dtype).eps ** 0.7
            for ours, theirs in (A, S), (A.H, S.conj().T):
                expected, alone = solve(theirs, b, b, rtol=rtol)
                x, report = solve(ours, own(b, A.rows), own(b, A.rows), rtol=rtol)
                assert report.converged, report
                assert abs(report.iterations - alone.iterations) <= 1
                assert COMM.allgather(report) == [report] * SIZE
                np.testing.assert_allclose(host(x), cut(expected, A.rows), atol=rtol)
    A = spread(-scipy.sparse.eye_array(5, format="csr"))
    assert spargo.cg(A, own(np.ones(5), A.rows))[1].outcome == "indefinite"
    # The product's rounding is larger than these residuals, and the ends' penalty hides the middle.
    A = spread(scipy.sparse.csr_array([[9.0, 6], [6, 4]]))
    assert not spargo.bicgstab(A, own(np.ones(2), A.rows))[1].converged
    A = spread(scipy.sparse.csr_array([[5.0, -2, -5], [-2, 8, 8], [-5, 8, 10]]))
    assert not spargo.cg(A, own(np.array([1.0, 1, 0]), A.rows))[1].converged
    A = spread(scipy.sparse.csr_array([[1e30, -1, 0], [-1, 2, -1], [0, -1, 1e30]]))
    x, report = spargo.cg(A, own(np.array([1e30, 0, 3e30]), A.rows))
    assert report.converged, report
    np.testing.assert_allclose(host(x), cut(np.array([1.0, 2, 3]), A.rows))


def preconditioners():
    S = poisson()
    A, plain = spread(S), solved(spargo.cg, S, spread(S)).iterations
    for name, solve in ("ic0", spargo.cg), ("ilu0", spargo.bicgstab), ("amg", spargo.minres):
        report = solved(solve, S, A.T, preconditioner=name)
        assert (report.preconditioner, report.iterations < 0.6 * plain) == (name, True)

    block, r = cut(S, A.rows)[:, A.rows.start : A.rows.stop], np.ones(S.shape[0])
    for make in spargo.ilu0, spargo.ic0, lambda A: spargo.block_jacobi(A, 4):
        M, expected = make(A), make(block) @ cut(r, A.rows)
        np.testing.assert_allclose(host(M @ own(r, A.rows)), expected)
        M.update(4 * A)
        np.testing.assert_allclose(host(M @ own(r, A.rows)), expected / 4)
    seen = []
    report = solved(spargo.cg, S, A, M=lambda r: r, callback=seen.append)
    assert len(seen) == report.iterations == pytest.approx(plain, abs=8)


def multigrid():
    for dtype in TYPES:
        S = poisson().astype(dtype)
        A, rtol = in_nodes(S, 1), max(1e3 * np.finfo(dtype).eps, 1e-8)
        M, alone = spargo.amg(A), spargo.cg(S, np.ones(SIDE**2, dtype), rtol=rtol, M="amg")[1]
        assert solved(spargo.cg, S, A, rtol, M=M).iterations <= 1.3 * alone.iterations + 1
        assert (M.levels[0], COMM.allgather(str(M))) == ((SIDE**2, S.nnz), [str(M)] * SIZE)

        r = own(whole_numbers(1, (SIDE**2, 2), dtype), A.rows)
        before = host(M @ r)
        M.update(in_nodes(4 * S, 1))
        np.testing.assert_array_equal(host(M @ r), before / 4)

    S = scipy.sparse.kron(poisson(), [[2.0, 1.0], [1.0, 3.0]], format="csr")
    A, vectors = in_nodes(S, 2), np.tile([[1.0, 0.0], [1.0, 1.0]], (SIDE**2, 1))
    M = spargo.amg(A, own(vectors, A.rows), block=2)
    assert solved(spargo.cg, S, A, M=M).iterations <= 20
    assert solved(spargo.gmres, S, spread(S), M="amg").iterations <= 200


def solve_chooses():
    large, small = poisson(SIDE if ON_CARD else 260), poisson(9)
    cases = [
        (small, ("direct", "cholesky")),
        (small - 3.3 * scipy.sparse.eye_array(81), ("direct", "lu")),
        (large, ("cg", "amg")),
        (large + 0.01 * scipy.sparse.eye_array(large.shape[0], k=1), ("gmres", "amg")),
    ]
    for S, names in cases[:2] if ON_CARD else cases:
        report = solved(spargo.solve, S, spread(S.tocsr()))
        assert (report.method, report.preconditioner) == names
    A = spread(scipy.sparse.csr_array(np.ones((2, 2))))
    assert spargo.solve(A, own(np.arange(2.0), A.rows))[1].outcome == "singular"


def a_bad_solve_on_one_rank_raises_on_all():
    S = poisson(4 * SIZE)
    A, other = in_nodes(S, 4), in_nodes((S @ S).tocsr(), 4)
    b, M = own(np.ones(S.shape[0]), A.rows), spargo.amg(A)
    faults = [
        (ValueError, "preconditioner is 'lu'", lambda: spargo.cg(A, b, M=on_last("lu", "amg"))),
        (ValueError, "dimension mismatch: b", lambda: spargo.solve(A, on_last(b[1:], b))),
        (ValueError, "dimension mismatch: x", lambda: M @ on_last(b[1:], b)),
        (ValueError, "near_null has", lambda: spargo.amg(A, on_last(b[1:], b))),
        (ValueError, "its", lambda: spargo.amg(A, block=on_last(7, 1))),
        (ValueError, "shift", lambda: spargo.ilu0(A, shift=on_last(-1.0, 0.0))),
        (TypeError, "A is a ndarray", lambda: M.update(on_last(np.eye(2), A))),
    ]
    for kind, words, call in faults:
        with pytest.raises(kind, match=f"^rank {LAST}: .*{words}"):
            call()
    with refused(ValueError, "another pattern"):
        M.update(other)
    with refused(ValueError, "NaN"):
        spargo.amg(in_nodes(scipy.sparse.block_diag([S, [[np.nan, 1], [1, 1]]], "csr"), 2))
    with refused(np.linalg.LinAlgError, "ic0"):
        spargo.ic0(-A, shift=0)
    for mine, theirs in [(M, None), (M, spargo.amg(A)), ("ic0", "amg")] if SIZE > 1 else []:
        with refused(ValueError, "preconditioner is"):
            spargo.cg(A, b, M=on_last(mine, theirs))
    assert spargo.cg(A, b, M=M)[1].converged
