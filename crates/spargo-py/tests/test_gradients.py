"""PyTorch's gradients: those that flow, and those that are refused."""

import operator
import weakref

import numpy as np
import pytest

import spargo
from support import Torch, assert_equal, library

REAL = np.array([[1.0, 0, 2], [0, -3, 4]])
COMPLEX = REAL * [1, 1j, 2 - 1j]


@pytest.mark.parametrize("dense", [REAL, COMPLEX], ids=["real", "complex"])
@pytest.mark.parametrize("dtype", [float, complex])
def test_derivatives_match_finite_differences(torch_place, dense, dtype):
    autograd, matrix = torch_place.torch.autograd, torch_place.matrix(dense)
    for function, shape in [
        (lambda x: matrix @ x, (3,)),
        (lambda x: matrix.T @ x, (2, 2)),
        (lambda x: x @ matrix.tobsr((2, 2)), (2,)),
        (lambda x: matrix.H.matvec(x, alpha=-2), (2,)),
    ]:
        x = torch_place.array(np.random.default_rng(0).random(shape).astype(dtype))
        options = {"nondet_tol": 1e-12, "fast_mode": True}
        assert autograd.gradcheck(function, x.requires_grad_(), check_forward_ad=True, **options)
        assert autograd.gradgradcheck(function, x, **options)


def test_a_gradient_has_the_type_of_x(torch_place):
    x = torch_place.array(np.ones(3, "f4")).requires_grad_()
    (torch_place.matrix(REAL) @ x).sum().backward()
    assert_equal(x.grad, REAL.sum(0).astype("f4"))


def test_functional_transforms(torch_place):
    matrix, x = torch_place.matrix(REAL), torch_place.array(np.ones(3))
    assert_equal(torch_place.torch.func.grad(lambda x: (matrix @ x).sum())(x), REAL.sum(0))
    assert_equal(torch_place.torch.func.jvp(lambda x: matrix @ x, (x,), (x,))[1], REAL.sum(1))


def test_other_gradients_are_refused(torch_place):
    def tracked(items):
        return torch_place.array(items).requires_grad_()

    matrix, x, y = (
        torch_place.matrix(REAL),
        torch_place.array(np.ones(3)),
        torch_place.array([0.0] * 2),
    )
    values = torch_place.array([1.0])
    late = spargo.csr_array((values, [0], [0, 1]), (1, 3))
    values.requires_grad_()
    for call in [
        lambda: spargo.bsr_array(tracked(REAL), blocksize=(2, 2)),
        lambda: setattr(matrix, "data", tracked(np.ones(8))[::2]),
        lambda: matrix.matvec(tracked(np.ones(3)), out=y),
        lambda: matrix.matvec(x, out=tracked(np.ones(2))),
        lambda: late @ matrix.T,
        lambda: late.prune(0.5),
        lambda: late.toarray(),
    ]:
        with pytest.raises(NotImplementedError, match="a gradient is asked of"):
            call()
    assert torch_place.torch.autograd.grad(late @ (3 * x), values)[0].tolist() == [3]
    with torch_place.torch.no_grad():
        assert_equal(late @ tracked(np.ones(3)), np.ones(1))


def scaled_by_a_product(matrix, place):
    tenfold = 10 * spargo.eye_array(matrix.nnz, device=matrix.device)
    tenfold.matvec(matrix.data, out=matrix.data)


EDITS = {
    "operator": lambda matrix, _: operator.imul(matrix, 10),
    "view": lambda matrix, _: operator.imul(matrix.T, 10),
    "rows": lambda matrix, place: matrix.scale_rows(place.array([10.0, 10])),
    "data": lambda matrix, _: operator.imul(matrix.data, 10),
    "assigned": lambda matrix, _: setattr(matrix, "data", 10 * matrix.data),
    "twin": lambda matrix, _: operator.imul(spargo.csr_array(matrix, copy=False), 10),
    "export": lambda matrix, _: matrix.to_torch(copy=False).values().mul_(10),
    "out": scaled_by_a_product,
}


def check_each_gradient_is_of_its_own_values(place, matrix, edit):
    """The matrix is REAL, and the edit multiplies it by ten."""
    x, products = place.array(np.ones(3)).requires_grad_(), []
    for _ in range(3):
        products += [(matrix @ x).sum() for _ in range(3)]
        edit()
    for at, product in enumerate(products):
        assert_equal(place.torch.autograd.grad(product, x)[0], 10 ** (at // 3) * REAL.sum(0))


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("copy", [True, False])
def test_edits_of_the_matrix_do_not_reach_the_backward_pass(torch_place, edit, copy):
    matrix = torch_place.matrix(REAL, copy=copy)
    check_each_gradient_is_of_its_own_values(
        torch_place, matrix, lambda: EDITS[edit](matrix, torch_place)
    )


@pytest.mark.parametrize("held", ["source", "data"])
def test_edits_that_pytorch_cannot_see_do_not_reach_it_either(real_place, held):
    library("torch")
    values = real_place.array(REAL[REAL != 0])
    matrix = spargo.csr_array((values, REAL.nonzero()), REAL.shape)
    if held == "source":
        matrix.data = values
    else:
        values = matrix.data[:]
    untracked = values.data if hasattr(values, "detach") else values
    check_each_gradient_is_of_its_own_values(
        Torch(real_place.device, False), matrix, lambda: operator.imul(untracked, 10)
    )


def test_time_steps_that_reuse_one_matrix(torch_place):
    mass, stiffness = map(torch_place.matrix, (np.eye(2), np.array([[1.0, 2], [3, 4]])))
    plan = spargo.AddPlan(mass, stiffness)
    system = plan(mass, stiffness)
    u = start = torch_place.array(np.ones(2)).requires_grad_()
    for dt in 1, 2:
        u = plan(mass, stiffness, beta=dt, out=system) @ u
    u.sum().backward()
    assert start.grad.tolist() == [57, 83]


def test_values_are_copied_only_as_needed_and_freed_by_the_backward_pass(torch_place):
    def versions(products):
        return [product.grad_fn.factor.version for product in products]

    x = torch_place.array(np.ones(3)).requires_grad_()
    private, shared = (torch_place.matrix(REAL, copy=copy) for copy in (True, False))
    assert versions([private @ x])[0].items is private._storage.values.items
    products = [shared @ x for _ in range(50)]
    copies = set(map(weakref.ref, versions(products)))
    assert len(copies) <= 4
    (loss := sum(products).sum()).backward()
    assert not any(copy() for copy in copies)
    with pytest.raises(RuntimeError, match="retain_graph"):
        loss.backward()


def test_pytorchs_own_graphs_learn_of_our_writes(torch_place):
    values, x = torch_place.array([2.0]), torch_place.array([[1.0]]).requires_grad_()
    shared, lender = spargo.csr_array((values, [0], [0, 1])), torch_place.matrix(np.eye(1))
    for matrix, result in (shared, values * x), (lender, lender.to_torch(copy=False) @ x):
        matrix *= 2
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            result.backward()


def test_a_hessian_of_zeros(torch_place):
    matrix, hessian = torch_place.matrix(REAL), torch_place.torch.autograd.functional.hessian
    found = hessian(lambda x: (matrix @ x).abs().sum(), torch_place.array(np.ones(3)))
    assert_equal(found, np.zeros((3, 3)))


def test_lazy_views_and_bfloat16():
    torch = library("torch")
    matrix, x = spargo.csr_array(np.eye(2, dtype="f4")), torch.tensor([1 + 2j, 3j])
    assert (matrix @ x.conj()).tolist() == [1 - 2j, -3j]
    assert (matrix @ x.conj().imag).tolist() == [-2, -3]
    assert (matrix @ torch.ones(2, dtype=torch.bfloat16)).tolist() == [1, 1]
    with pytest.raises(TypeError, match="conjugated"):
        matrix.matvec(x, out=torch.zeros_like(x).conj())
