"""Matrices whose values can no longer change."""

import operator
import pickle

import numpy as np
import pytest
import scipy.sparse

import spargo
from support import DTYPES, host, whole_numbers


@pytest.mark.parametrize("dtype", DTYPES)
def test_products_are_those_of_the_values_at_the_time(place, dtype):
    dense = whole_numbers(1, (70, 40), dtype)
    A = place.matrix(dense)
    F = A.freeze()
    A *= 2
    assert (F.shape, F.dtype, F.device, F.nnz) == (A.shape, A.dtype, A.device, A.nnz)
    for view, same in (F, dense), (F.T, dense.T), (F.H, dense.T.conj()), (F.T.H, dense.conj()):
        X = whole_numbers(2, (same.shape[1], 3), dtype)
        for x in X[:, 0], X:
            np.testing.assert_array_equal(host(view @ place.array(x)), same @ x)
        np.testing.assert_array_equal(view.toarray(), same)
    x, y = whole_numbers(3, (40,), dtype), whole_numbers(4, (70,), dtype)
    out = place.array(y)
    F.matvec(place.array(x), 2, -1, out)
    np.testing.assert_array_equal(host(out), 2 * dense @ x - y)


def test_it_is_small_and_cannot_be_changed():
    n = 200_000
    S = scipy.sparse.diags_array([-1.0, 3.0, -1.0], offsets=[-1, 0, 1], shape=(n, n)).tocsr()
    F, x = spargo.csr_array(S).freeze(), np.arange(n) % 100.0
    assert F.nbytes < S.data.nbytes
    for thawed in F.tocsr(), spargo.csr_array(F):
        thawed.data[:] = 0
    with pytest.raises(AttributeError, match="tocsr"):
        F.data  # noqa: B018
    with pytest.raises(TypeError):
        F[0, 0] = 1
    for same in F, pickle.loads(pickle.dumps(F)):
        np.testing.assert_array_equal(same @ x, S @ x)
        np.testing.assert_array_equal(1j * x @ same, 1j * x @ S)
    np.testing.assert_allclose(spargo.cg(F, S @ x, M="ic0", rtol=1e-12)[0], x, atol=1e-6)
    assert ((F @ spargo.csr_array(S) @ F).to_scipy() != S @ S @ S).nnz == 0


def test_booleans_stay_logical_and_arithmetic_is_refused():
    B = spargo.csr_array(np.ones((2, 2), bool))
    F = B.freeze()
    for product in F @ B, B @ F, F.tocsr() @ B:
        assert product.data.tolist() == [1] * 4
    with pytest.raises(TypeError, match="booleans"):
        F @ np.ones(2, bool)
    for work in operator.add, operator.sub, operator.mul, operator.truediv:
        for operands in (F, np.ones(2)), (np.ones(2), F), (F, 2):
            with pytest.raises(TypeError, match="thaw"):
                work(*operands)
    assert spargo.vstack([F, B]).shape == (4, 2)
