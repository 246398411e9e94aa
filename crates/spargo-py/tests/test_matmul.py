"""Products of sparse matrices, with scipy as the oracle."""

import runpy

import numpy as np
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import spargo
from support import ROOT, assert_equal, assert_stores, matrices, shapes

# A, B, and a matrix of their product's shape.
triples = st.tuples(shapes, shapes).flatmap(
    lambda it: st.tuples(
        matrices(it[0]), matrices((it[0][1], it[1][1])), matrices((it[0][0], it[1][1]))
    )
)


def at_places_of(mask, dense):
    rows = np.repeat(np.arange(mask.shape[0]), np.diff(mask.indptr))
    return scipy.sparse.csr_array(
        (dense[rows, mask.indices], mask.indices, mask.indptr), mask.shape
    )


def product(a, b):
    """AB with its cancelled entries, which scipy's own product drops."""
    a, b = a.tocsr(), b.tocsr()
    ones = [
        scipy.sparse.csr_array((np.ones(it.nnz), it.indices, it.indptr), it.shape) for it in (a, b)
    ]
    return at_places_of((ones[0] @ ones[1]).sorted_indices(), a.toarray() @ b.toarray())


@given(triples)
def test_products(place, triple):
    (a, b, mask), (ours_a, ours_b, ours_mask) = triple, map(place.matrix, triple)
    assert_stores(ours_a @ ours_b, product(a, b))
    assert_stores(ours_a @ place.sparse(b), product(a, b))
    assert_stores(ours_b.H @ ours_a.T, product(b.T.conj(), a.T))
    masked = spargo.matmul(ours_a, ours_b, mask=ours_mask)
    assert_stores(masked, at_places_of(mask, a.toarray() @ b.toarray()))


@given(triples)
def test_plans_see_new_values(place, triple):
    (a, b, c), (ours_a, ours_b, ours_c) = triple, map(place.matrix, triple)
    plan = spargo.MatmulPlan(ours_a, ours_b)
    result = plan(ours_a, ours_b)
    assert plan(2 * ours_a, ours_b, out=result) is result
    assert_stores(result, product(2 * a, b))
    assert_stores(plan(ours_a, 1j * ours_b), product(a, 1j * b))

    r = ours_c.T.tocsr()
    coarse = spargo.MatmulPlan(r, ours_a, ours_b)(r, ours_a, ours_b)
    assert_stores(coarse, product(c.T, product(a, b)))


def test_blocks_triangles_and_scipy_as_operands(place):
    dense = np.arange(1.0, 17).reshape(4, 4)
    a = place.matrix(scipy.sparse.csr_array(dense))
    blocks = a.tobsr((2, 4)) @ a.tobsr((4, 1))
    assert blocks.blocksize == (2, 1)
    assert_equal(blocks.toarray(), dense @ dense)
    assert_equal((a @ a.tobsr((3, 3))).toarray(), dense @ dense)

    upper = scipy.sparse.csr_array([[1.0, 2.0], [0.0, 3.0]])
    half = spargo.csr_array(upper, device=place.device, structure="symmetric")
    assert_equal(spargo.matmul(half, half, mask=half).toarray(), np.array([[5.0, 8], [8, 13]]))
    assert_stores(spargo.matmul(upper, upper), product(upper, upper))


def test_misuse_is_named():
    a = spargo.csr_array(np.ones((2, 3)))
    b = a.T.tocsr()
    plan, square = spargo.MatmulPlan(a, b), a @ b
    twice = spargo.MatmulPlan(square, square)
    for call, error, words in [
        (lambda: a @ a, ValueError, "with 3 rows, not one of shape"),
        (lambda: spargo.matmul(a, b, mask=a), ValueError, "the mask has shape"),
        (lambda: spargo.MatmulPlan(a), TypeError, "2 or 3 factors"),
        (lambda: spargo.MatmulPlan(a, a.T), TypeError, "B is a sparse_view"),
        (lambda: plan(a, b, a), TypeError, "takes 2 factors"),
        (lambda: plan(a, a.T.tocsr()), ValueError, "another pattern than B's"),
        (lambda: plan(a, b, out=square), ValueError, "not a result of this plan"),
        (lambda: twice(square, square, out=square), ValueError, "out"),
        (lambda: plan(1j * a, b, out=plan(a, b)), TypeError, "out holds float64"),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_the_operator_merges_booleans_and_the_function_counts_them():
    flags = spargo.csr_array(np.ones((2, 2), bool))
    assert (flags @ flags @ flags).data.tolist() == [1] * 4
    assert spargo.matmul(flags, flags).data.tolist() == [2] * 4


def test_a_product_too_large_to_hold_is_refused():
    column = spargo.csr_array(np.ones((1 << 20, 1)))
    with pytest.raises(MemoryError):
        column @ column.T


def test_the_triangles_example(place):
    example = runpy.run_path(str(ROOT / "examples/triangles.py"))
    sources, targets, nodes = example["random_graph"](600)
    graph = np.zeros((nodes, nodes))
    graph[sources, targets] = graph[targets, sources] = 1
    np.fill_diagonal(graph, 0)
    count = example["triangles"](example["oriented"](sources, targets, nodes).to(place.device))
    assert count == np.trace(graph @ graph @ graph) / 6 > 0


def test_a_sparse_vector_gives_a_sparse_vector():
    S = scipy.sparse.csr_array(np.triu(np.arange(12.0).reshape(3, 4)))
    A = spargo.csr_array(S)
    for product in A @ A[1], A.freeze() @ A[1], A @ S[1]:
        assert isinstance(product, spargo.sparse_vector)
        np.testing.assert_array_equal(product.toarray(), S @ S[1].toarray())
