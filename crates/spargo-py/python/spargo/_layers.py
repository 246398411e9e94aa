"""The sampled product, aggregation and softmax, for the arrays of any library."""

from typing import Any, Literal, cast

import numpy as np

from ._interop import dense
from ._interop.libraries import lend, library_of
from ._interop.numbers import Dtype, promoted, value_dtype
from ._interop.tensors import is_tensor
from ._matrix import as_sparray, csr_array, wrap
from ._native import Array, Matrix, Pattern
from ._ops import convert
from ._ops.layers import check_factors, check_features, check_real, check_reduce


def sddmm(A: Any, U: Any, V: Any) -> csr_array:
    """The matrix with A's pattern whose entry (i, j) is ``U[i] @ V[j]``. A's values are not read.

    That is ``U @ V.T`` at A's places, and nothing is conjugated. Half precision is summed in
    float32. PyTorch's gradients flow to U and V.

    >>> import spargo
    >>> A = spargo.csr_array([[1.0, 1.0], [0.0, 1.0]])
    >>> spargo.sddmm(A, [[1.0, 2.0], [3.0, 4.0]], [[1.0, 0.0], [10.0, 1.0]]).toarray()
    array([[ 1., 12.],
           [ 0., 34.]])
    """
    a = as_sparray(A)
    if is_tensor(U) and is_tensor(V):
        from .torch import _layers

        return cast(csr_array, _layers.sddmm(a, U, V))
    u, v = lend(U, "U"), lend(V, "V")
    check_factors(a.shape, u.shape, v.shape)
    dense.check_device("U", u.device, a.device)
    dense.check_device("V", v.device, a.device)
    dtype = _stored(promoted(u.dtype, v.dtype))
    matrix = convert.viewed(a._storage.current().general(), a._transposed, False)
    values = Array.zeros(a.device, matrix.values.shape, value_dtype(dtype).str)
    u, v = dense.packed(u, dtype), dense.packed(v, dtype)
    _pattern(matrix).sddmm(None, u.shape[1], u.items, v.items, values.items)
    for operand in U, V:
        library_of(operand).settle(a.device)
    return cast(csr_array, wrap(matrix.with_values(values), a._storage.origin))


def aggregate(A: Any, X: Any, reduce: Literal["sum", "mean", "max", "min"] = "sum") -> Any:
    """For each row i, the sum, mean, maximum or minimum of ``A[i, j] * X[j]`` over its entries.

    Only stored entries count, and an empty row gives 0. X has a row for each column of A, and any
    further dimensions. The result is the same kind of array, and of half precision if X is.
    PyTorch's gradients flow to X and to A's values, and terms that tie for an extreme share them.

    >>> import spargo
    >>> A = spargo.csr_array([[1.0, 1.0, 0.0], [0.0, 0.0, 0.0], [0.0, 0.0, 2.0]])
    >>> spargo.aggregate(A, [-3.0, -5.0, -1.0], "mean"), spargo.aggregate(A, [-3, -5, -1], "max")
    (array([-4.,  0., -2.]), array([-3.,  0., -2.]))
    """
    a = as_sparray(A)
    check_reduce(reduce)
    if is_tensor(X):
        from .torch import _layers

        return _layers.aggregate(a, X, reduce)
    library, x = library_of(X), lend(X, "X")
    check_features(a.shape, x.shape)
    dense.check_device("X", x.device, a.device)
    dtype = promoted(a.dtype, x.dtype)
    check_real("aggregate", dtype.kind == "c")
    dtype = x.dtype if x.dtype == np.float16 else dtype
    matrix, x = convert.cast(a._general(), value_dtype(dtype)), dense.packed(x, dtype)
    result, y = library.allocate(X, a.device, (a.shape[0], *x.shape[1:]), dtype)
    width = int(np.prod(x.shape[1:]))
    _pattern(matrix).aggregate(None, reduce, width, matrix.values.items, x.items, y.items, None)
    library.settle(a.device)
    return library.present(X, result)


def softmax(A: Any) -> csr_array:
    """The matrix with A's pattern whose rows are the softmax of A's stored entries.

    An entry of ``-inf`` gets 0, even if its row has no other. PyTorch's gradients flow to A's
    values.

    >>> import spargo
    >>> spargo.softmax(spargo.csr_array([[900.0, 0.0, 900.0], [0.0, -5.0, 0.0]])).toarray()
    array([[0.5, 0. , 0.5],
           [0. , 1. , 0. ]])
    """
    a = as_sparray(A)
    if a._storage.needs_torch():
        from .torch import _layers

        return cast(csr_array, _layers.softmax(a))
    check_real("softmax", a.dtype.kind == "c")
    matrix = a._general()
    weights = Array.zeros(a.device, matrix.values.shape, a.dtype.str)
    _pattern(matrix).softmax(None, matrix.values.items, weights.items)
    return cast(csr_array, wrap(matrix.with_values(weights), a._storage.origin))


def _stored(dtype: Dtype) -> Dtype:
    return dtype if dtype == np.float16 else value_dtype(dtype)


def _pattern(general: Matrix) -> Pattern:
    assert general.pattern is not None
    return general.pattern
