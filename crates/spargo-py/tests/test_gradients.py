"""PyTorch's gradients: those that flow, and those that are refused."""

import numpy as np
import pytest

import spargo
from support import assert_equal, library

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
        lambda: spargo.csr_array(tracked(REAL)),
        lambda: spargo.csr_array(tracked(REAL).to_sparse()),
        lambda: spargo.csr_array((tracked([1.0]), ([0], [0]))),
        lambda: setattr(matrix, "data", tracked(np.ones(4))),
        lambda: matrix * tracked(2.0),
        lambda: matrix.matvec(x, alpha=tracked(2.0)),
        lambda: matrix.matvec(tracked(np.ones(3)), out=y),
        lambda: matrix.matvec(x, out=tracked(np.ones(2))),
        lambda: late @ x,
        lambda: late.T @ tracked([1.0]),
        lambda: late + late,
    ]:
        with pytest.raises(NotImplementedError, match="a gradient is asked of"):
            call()
    with torch_place.torch.no_grad():
        assert_equal(late @ tracked(np.ones(3)), np.ones(1))


def test_values_that_change_before_the_backward_pass(torch_place):
    values, x = torch_place.array([2.0]), torch_place.array([1.0]).requires_grad_()
    matrix = spargo.csr_array((values, [0], [0, 1]))
    first, second = matrix @ x, matrix @ x
    matrix.data = torch_place.array([5.0])
    first.backward()
    assert_equal(x.grad, np.array([2.0]))
    values *= 2
    second.backward()
    assert_equal(x.grad, np.array([4.0]))


def test_lazy_views_and_bfloat16():
    torch = library("torch")
    matrix, x = spargo.csr_array(np.eye(2, dtype="f4")), torch.tensor([1 + 2j, 3j])
    assert (matrix @ x.conj()).tolist() == [1 - 2j, -3j]
    assert (matrix @ x.conj().imag).tolist() == [-2, -3]
    assert (matrix @ torch.ones(2, dtype=torch.bfloat16)).tolist() == [1, 1]
    with pytest.raises(TypeError, match="conjugated"):
        matrix.matvec(x, out=torch.zeros_like(x).conj())
