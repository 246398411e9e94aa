"""Multigrid, and the solve that chooses its own method."""

import runpy

import numpy as np
import pytest
import scipy.sparse
import scipy.sparse.linalg

import spargo
from support import ROOT, host, library


def grid(side):
    line = scipy.sparse.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(side, side))
    return scipy.sparse.csr_array(scipy.sparse.kronsum(line, line))


def residual(S, x, b):
    return np.linalg.norm(b - S @ host(x)) / np.linalg.norm(b)


def test_it_is_made_by_name_or_kept_and_updated(place):
    S, b = grid(16), np.arange(256.0)
    A = place.matrix(S)
    x, report = spargo.cg(A, place.array(b), rtol=1e-9, preconditioner="amg")
    assert (report.method, report.preconditioner) == ("cg", "amg")
    assert report.iterations < 16
    assert residual(S, x, b) <= 1e-9

    M = spargo.amg(A, np.ones(256))
    assert M.levels[0] == (256, S.nnz)
    assert 1 < M.complexity < 1.8
    assert f"complexity {M.complexity:.2f}" in str(M)
    before = host(M @ place.array(b))
    M.update(place.matrix(4 * S))
    np.testing.assert_array_equal(4 * host(M @ place.array(b)), before)


def test_it_serves_scipys_solver():
    S, b, steps = grid(60), np.ones(3600), []
    x, status = scipy.sparse.linalg.cg(S, b, M=spargo.amg(S), rtol=1e-8, callback=steps.append)
    assert (status, len(steps) < 16) == (0, True)
    assert residual(S, x, b) < 2e-8


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"block": 0}, "block is 0"),
        ({"block": 2}, "9 rows do not make nodes of 2"),
        ({"near_null": np.ones((4, 2))}, "4×2, but the matrix has 9 rows"),
        ({"near_null": np.ones((9, 1, 1))}, "near_null has shape"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        spargo.amg(grid(3), **options)


def test_the_beam_sags_as_scipy_says_in_few_iterations():
    library("skfem")
    example = runpy.run_path(str(ROOT / "examples/elasticity.py"))
    (stiffness, load, _), (drop, report) = example["beam"](4), example["sag"](4)
    assert report.converged
    assert report.iterations < 25
    assert drop == pytest.approx(-scipy.sparse.linalg.spsolve(stiffness, load)[2::3].min(), 1e-6)


def test_solve_says_what_it_used(place):
    S, B = scipy.sparse.csr_array([[0.0, 2.0], [4.0, 1.0]]), np.array([[4.0, 2.0], [6.0, 1.0]])
    X, report = spargo.solve(place.matrix(S), place.array(B))
    assert (report.outcome, report.method, report.preconditioner) == ("converged", "direct", "lu")
    np.testing.assert_allclose(host(X), [[1, 0], [2, 1]], atol=1e-14)


def test_solve_takes_large_singular_and_hidden_matrices():
    S, b = grid(250), np.ones(62_500)
    x, report = spargo.solve(S, b)
    assert (report.method, report.preconditioner) == ("cg", "amg")
    assert residual(S, x, b) <= 1e-8
    assert spargo.solve([[1.0, 1.0], [1.0, 1.0]], [1.0, 2.0])[1].outcome == "singular"
    x, report = spargo.solve(lambda v: 2 * v, np.ones(3, np.float32))
    assert (report.method, x.dtype, x.tolist()) == ("gmres", np.float32, pytest.approx([0.5] * 3))


def test_solve_takes_stokes_flow_and_strong_convection():
    skfem = library("skfem")
    from skfem.models.general import divergence
    from skfem.models.poisson import laplace, vector_laplace

    mesh = skfem.MeshTri().refined(4)
    flow = skfem.Basis(mesh, skfem.ElementVector(skfem.ElementTriP2()))
    scalar = flow.with_element(skfem.ElementTriP1())
    B = divergence.assemble(flow, scalar)
    stokes = scipy.sparse.bmat([[vector_laplace.assemble(flow), B.T], [B, None]], "csr")
    wind = skfem.BilinearForm(lambda u, v, _: (u.grad[0] + u.grad[1] / 2) * v).assemble(scalar)
    for S, fixed in [
        (stokes, np.append(flow.get_dofs().all(), flow.N)),
        (1e-3 * laplace.assemble(scalar) + wind, scalar.get_dofs()),
    ]:
        S = skfem.condense(S, D=fixed, expand=False)
        x, report = spargo.solve(S, b := np.ones(S.shape[0]))
        assert report.converged
        assert residual(S, x, b) <= 1e-8


def test_direct_factors_precondition_and_a_sparse_b_is_named():
    S = grid(4)
    assert spargo.cg(S, np.ones(16), M=spargo.splu(S))[1].iterations == 1
    for solve in spargo.solve, spargo.spsolve, spargo.spsolve_triangular:
        with pytest.raises(TypeError, match="b must be dense"):
            solve(S, spargo.csr_array(S)[:, 0])
