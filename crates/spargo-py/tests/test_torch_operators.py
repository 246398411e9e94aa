"""PyTorch's operators: their derivatives, types, transforms and compilation, beside dense work."""

import io
import subprocess
import sys

import numpy as np
import pytest

import spargo
from support import Torch, library, need_gpu

MASK = np.array([[1, 1, 0, 1], [0, 0, 0, 0], [0, 1, 0, 0], [1, 0, 1, 1], [0, 1, 1, 0]], bool)
ENTRIES = int(MASK.sum())


class Case:
    """Seeded tensors on a device, and a matrix with the pattern `MASK`."""

    def __init__(self, place):
        self.torch, self.device, self.matrix = place.torch, place.device, place.matrix(1.0 * MASK)
        self.mask, self.rng = place.array(MASK), np.random.default_rng(0)

    def tensors(self, *shapes, dtype="f8"):
        drawn = (self.rng.standard_normal((*shape, 2)) @ [1, 1j] for shape in shapes)
        drawn = (np.array(it if dtype[0] == "c" else it.real, dtype) for it in drawn)
        return [self.torch.from_numpy(it).to(self.device).requires_grad_() for it in drawn]

    def dense(self, values, fill=0.0):
        return values.new_full(MASK.shape, fill).masked_scatter(self.mask, values)

    def extreme(self, values, x, sign):
        terms = (sign * self.dense(values)[..., None] * x).masked_fill(
            ~self.mask[..., None], -np.inf
        )
        return (sign * terms.amax(1)).nan_to_num(0, 0, 0)

    def attend(self, scores, v):
        weights = scores.masked_fill(~self.mask, -1e30).softmax(2) * self.mask
        return self.torch.einsum("hij,jhw->ihw", weights, v)

    def layers(self):
        """By name: our function, the same in dense tensors, and the shapes of their operands."""
        torch, A, dense, e = self.torch, self.matrix, self.dense, (ENTRIES,)
        counts = self.mask.sum(1, keepdim=True).clamp(min=1)
        leaky = torch.nn.functional.leaky_relu
        return {
            "product": (lambda v, x: A.with_values(v) @ x, lambda v, x: dense(v) @ x, e, (4, 3)),
            "adjoint": (lambda v, x: A.with_values(v).H @ x, lambda v, x: dense(v).mH @ x, e, (5,)),
            "scaled": (
                lambda v, c, x: (c * A.with_values(v) / 2 - A).multiply(x) @ x,
                lambda v, c, x: ((c * dense(v) / 2 - 1.0 * self.mask) * x) @ x,
                *(e, (), (4,)),
            ),
            "sums": (lambda v: A.with_values(v).sum(0), lambda v: dense(v).sum(0), e),
            "sddmm": (
                lambda u, v: spargo.sddmm(A, u, v).data,
                lambda u, v: (u @ v.T)[self.mask],
                *((5, 3), (4, 3)),
            ),
            "softmax": (
                lambda v: spargo.softmax(A.with_values(v)).data,
                lambda v: dense(v, -1e30).softmax(1)[self.mask],
                e,
            ),
            "mean": (
                lambda v, x: spargo.aggregate(A.with_values(v), x, "mean"),
                lambda v, x: dense(v) @ x / counts,
                *(e, (4, 2)),
            ),
            "max": (
                lambda v, x: spargo.aggregate(A.with_values(v), x, "max"),
                lambda v, x: self.extreme(v, x, 1),
                *(e, (4, 2)),
            ),
            "min": (
                lambda v, x: spargo.aggregate(A.with_values(v), x, "min"),
                lambda v, x: self.extreme(v, x, -1),
                *(e, (4, 2)),
            ),
            "attention": (
                lambda q, k, v: spargo.torch.attention(A, q, k, v),
                lambda q, k, v: self.attend(torch.einsum("ihd,jhd->hij", q, k) / 2, v),
                *((5, 2, 4), (4, 2, 4), (4, 2, 3)),
            ),
            "gat": (
                lambda x, r, c: spargo.torch.gat(A, x, r, c, 0.1),
                lambda x, r, c: self.attend(leaky(r.T[:, :, None] + c.T[:, None], 0.1), x),
                *((4, 2, 3), (5, 2), (4, 2)),
            ),
        }

    def assert_alike(self, ours, theirs, operands, **tolerances):
        """The same results, and the same gradients to every operand."""
        outcomes = []
        for function in ours, theirs:
            y = function(*operands)
            outcomes.append([y, *self.torch.autograd.grad(y.abs().square().sum(), operands)])
        self.torch.testing.assert_close(*outcomes, **tolerances)


@pytest.fixture
def case(torch_place):
    return Case(torch_place)


LINEAR = ["product", "adjoint", "scaled", "sums", "sddmm"]
SMOOTH = [*LINEAR, "softmax", "mean"]
ALL = [*SMOOTH, "max", "min", "attention", "gat"]


@pytest.mark.parametrize(
    ("name", "dtype"), [*((it, "f8") for it in ALL), *((it, "c16") for it in LINEAR)]
)
def test_results_and_derivatives(case, name, dtype):
    ours, theirs, *shapes = case.layers()[name]
    operands, autograd = case.tensors(*shapes, dtype=dtype), case.torch.autograd
    case.assert_alike(ours, theirs, operands)
    assert autograd.gradcheck(ours, operands, fast_mode=True, check_forward_ad=name in SMOOTH)
    if name in SMOOTH:
        assert autograd.gradgradcheck(ours, operands, fast_mode=True)
    else:
        first = autograd.grad(ours(*operands).square().sum(), operands, create_graph=True)
        with pytest.raises(NotImplementedError, match="no second derivative"):
            sum(it.sum() for it in first).backward()


@pytest.mark.parametrize("name", ALL)
def test_batches_and_their_gradients_are_mapped(case, name):
    (ours, theirs, *shapes), func = case.layers()[name], case.torch.func
    for at in range(len(shapes)):
        operands = case.tensors(*((*it, 3) if k == at else it for k, it in enumerate(shapes)))
        axes = tuple(-1 if k == at else None for k in range(len(shapes)))

        def in_turn(*operands, at=at):
            each = ((*operands[:at], it, *operands[at + 1 :]) for it in operands[at].unbind(-1))
            return case.torch.stack([theirs(*it) for it in each])

        case.assert_alike(func.vmap(ours, axes), in_turn, operands)
        found = func.vmap(func.grad(lambda *it: ours(*it).square().sum(), at), axes, -1)(*operands)
        (expected,) = case.torch.autograd.grad(in_turn(*operands).square().sum(), operands[at])
        case.torch.testing.assert_close(found, expected)


def test_every_layer_compiles_in_one_graph(case):
    layers = case.layers()
    operands = [case.tensors(*shapes) for _, _, *shapes in layers.values()]

    def together(which):
        functions, counts = [it[which] for it in layers.values()], [len(it) for it in operands]

        def run(*flat):
            results = []
            for function, count in zip(functions, counts, strict=True):
                results.append(function(*flat[:count]).flatten())
                flat = flat[count:]
            return case.torch.cat(results)

        return run

    compiled = case.torch.compile(together(0), fullgraph=True, backend="aot_eager")
    case.assert_alike(compiled, together(1), [it for each in operands for it in each])


def test_compiled_products_keep_their_order(torch_place):
    dense, x = np.array([[1.0, 2], [0, 3]]), torch_place.array([[5.0, 7], [1, 0]])
    matrix, torch = torch_place.matrix(dense), torch_place.torch
    graph = spargo.torch.Graph(matrix)

    def products(A, graph, x):
        return [A @ x, x @ A, graph @ x, x @ graph, torch.matmul(A, x), (A / x[0, 0] * x[0, 0]) @ x]

    expected = products(*[torch_place.array(dense)] * 2, x)
    for function in products, torch.compile(products, fullgraph=True, backend="eager"):
        torch.testing.assert_close(function(matrix, graph, x), expected)


def test_one_compiled_graph_serves_new_matrices(case, torch_place):
    graphs = []

    def backend(graph, _):
        graphs.append(graph)
        return graph

    product = case.torch.compile(
        lambda A, x: A.T @ (A @ x), fullgraph=True, dynamic=True, backend=backend
    )
    for size in 4, 6, 7:
        dense = np.triu(np.arange(size * (size + 1.0)).reshape(size, -1), 1)
        found = product(torch_place.matrix(dense), torch_place.array(np.ones(size + 1)))
        assert found.tolist() == (dense.T @ dense).sum(1).tolist()
    assert len(graphs) == 1


def test_an_exported_program_is_saved_and_loaded(case):
    torch, (x,) = case.torch, case.tensors((4, 2, 3))
    graph = spargo.torch.Graph(case.matrix)

    def forward(module, x):
        y = spargo.aggregate(case.matrix, x, "max") + module.edges(x)
        return spargo.torch.attention(module.edges, y, x, x)

    module, file = type("Module", (torch.nn.Module,), {"forward": forward})(), io.BytesIO()
    module.edges = graph
    torch.export.save(torch.export.export(module, (x,)), file)
    file.seek(0)
    case.assert_alike(torch.export.load(file).module(), module, case.tensors((4, 2, 3)))


def test_the_operators_pass_opcheck(case):
    torch, graph = case.torch, spargo.torch.Graph(case.matrix)
    v, x, u, q, k = case.tensors((ENTRIES,), (4, 3), (5, 3), (5, 2, 3), (4, 2, 3))
    for name, *operands in [
        ("multiply", v, u, True),
        ("sddmm", u, x),
        ("softmax", v),
        ("mean", v, x),
        ("extreme", v, x, True, True),
        ("attention", q, k, k, False, 0.5),
    ]:
        operator = getattr(torch.ops.spargo, name).default
        torch.library.opcheck(operator, (graph.indptr, graph.indices, 4, *operands))


def test_operators_validate_their_indices_and_see_edits(case):
    torch, graph, (x,) = case.torch, spargo.torch.Graph(case.matrix), case.tensors((4,))
    graph(x)
    graph.indices[3] = 2
    assert graph(x)[2] == x[2]
    for column, saying in (4, "row 0, position 1"), (0, "must ascend"):
        graph.indices[1] = column
        with pytest.raises(ValueError, match=saying):
            torch.ops.spargo.multiply(graph.indptr, graph.indices, 4, graph.values, x, False)


@pytest.mark.parametrize("half", ["float16", "bfloat16"])
@pytest.mark.parametrize("name", ["product", "adjoint", "sddmm", "mean", "max", "attention", "gat"])
def test_half_precision_and_autocast(case, name, half):
    (ours, theirs, *shapes), torch = case.layers()[name], case.torch
    dtype = getattr(torch, half)
    operands = [it.detach().to(dtype).requires_grad_() for it in case.tensors(*shapes)]
    assert ours(*operands).dtype == dtype
    exact, tolerance = lambda *it: theirs(*(t.double() for t in it)), 16 * torch.finfo(dtype).eps
    case.assert_alike(ours, exact, operands, check_dtype=False, rtol=tolerance, atol=tolerance)
    with torch.autocast(operands[0].device.type, dtype):
        found = ours(*(it.float() for it in operands))
        assert ours(*(it.double() for it in operands)).dtype == torch.float64
    assert torch.equal(found, ours(*operands))


def test_a_matrix_of_half_precision(case):
    torch, ones = case.torch, np.ones((1, 3000))
    for matrix in (
        spargo.csr_array(ones, device=case.device, dtype=torch.float16),
        spargo.csr_array(ones, device=case.device).astype(torch.float16),
    ):
        x = torch.ones(3000, dtype=torch.float16, device=case.device)
        assert ((matrix @ x).dtype, (matrix @ x).item()) == (torch.float16, 3000)
        assert matrix.toarray().sum() == 3000
        matrix.data.mul_(2)
        assert matrix.toarray().sum() == 6000
        with pytest.raises(TypeError, match="edit its data"):
            matrix *= 2


def test_edits_of_a_matrix_do_not_reach_a_backward_pass(case):
    (c, x), A = case.tensors((), (4,)), case.matrix
    loss = (A * c).sum() + spargo.aggregate(A, x, "mean").sum()
    A *= 10
    loss.backward()
    assert (c.grad.item(), x.grad.sum().item()) == pytest.approx((ENTRIES, 4))


def test_tied_extremes_share_the_gradient(case):
    x = case.torch.tensor([2.0, 2, 0, 1], device=case.device, requires_grad=True)
    spargo.aggregate(case.matrix, x, "max")[0].backward()
    assert x.grad.tolist() == [0.5, 0.5, 0, 0]


def test_gradients_flow_through_construction(case, torch_place):
    torch, (v, x) = case.torch, case.tensors((ENTRIES,), (4, 2))
    rows, columns = map(torch_place.array, MASK.nonzero())
    offsets = torch_place.array([0, *MASK.sum(1).cumsum()])
    backwards = torch_place.array([2, 1, 0, 3, 6, 5, 4, 8, 7])
    twice = torch.stack([columns, rows]).repeat(1, 2).flip(1)
    for build in [
        lambda v: spargo.csr_array((v, columns, offsets)),
        lambda v: spargo.csr_array((v[backwards], columns[backwards], offsets), copy=True),
        lambda v: spargo.csc_array((v, MASK.nonzero())),
        lambda v: spargo.csr_array(case.dense(v).T).T.tocsr(),
        lambda v: spargo.csr_array(case.dense(v).to_sparse()).copy(),
        lambda v: spargo.csr_array(torch.sparse_csr_tensor(offsets, columns, v, (5, 4))),
        lambda v: spargo.torch.from_edge_index(twice, (4, 5), v.repeat(2).flip(0) / 2),
    ]:
        case.assert_alike(lambda v, x: build(v) @ x, lambda v, x: case.dense(v) @ x, [v, x])  # noqa: B023


def test_gradients_reach_blocks_triangles_and_sums_of_other_patterns(case, torch_place):
    square = torch_place.matrix(np.triu(np.ones((4, 4))) + 0j, structure="hermitian")
    blocks, other = case.matrix.tobsr((2, 3), order="F"), torch_place.matrix(1.0 * ~MASK[::-1])
    for build, shape in [
        (square.with_values, (10,)),
        (blocks.with_values, tuple(blocks.data.shape)),
        (lambda v: spargo.add(other, case.matrix.with_values(v), v[0], 2), (ENTRIES,)),
    ]:
        v, x = case.tensors(shape, (4,), dtype="c16")
        expected = torch_place.array(build(v.detach()).toarray()) @ x
        case.torch.testing.assert_close(build(v) @ x, expected)
        assert case.torch.autograd.gradcheck(lambda v, x: build(v) @ x, [v, x], fast_mode=True)  # noqa: B023


def test_the_gradient_to_the_values_takes_linear_memory(torch_place):
    torch, n = torch_place.torch, 10**6
    values = torch_place.array([1.0, 2, 3]).requires_grad_()
    x, gradient = (torch_place.array(np.pad(it, (0, n - 2))) for it in ([5.0, 7], [1.0, 10]))
    y = spargo.csr_array((values, ([0, 0, 1], [0, 1, 1])), (n, n)) @ x
    assert torch.autograd.grad(y, values, gradient)[0].tolist() == [5, 7, 70]


@pytest.mark.parametrize("method", ["spsolve", "solve", "gmres", "cg"])
@pytest.mark.parametrize("dtype", ["f8", "c16"])
def test_gradients_flow_through_a_solve(case, torch_place, method, dtype):
    torch, mask = case.torch, np.abs(np.subtract.outer(*[range(4)] * 2)) <= 1
    pattern, identity = torch_place.matrix(1.0 * mask), torch_place.array(np.eye(4))

    def system(m):
        return (m + m.mH if method == "cg" else m) * torch_place.array(mask) + 9 * identity

    def ours(m, b):
        A = pattern.with_values(system(m)[torch_place.array(mask)])
        return (
            spargo.spsolve(A, b)
            if method == "spsolve"
            else getattr(spargo, method)(A, b, rtol=1e-12)[0]
        )

    operands = case.tensors((4, 4), (4,), dtype=dtype)
    case.assert_alike(ours, lambda m, b: torch.linalg.solve(system(m), b), operands)
    assert method != "spsolve" or torch.autograd.gradgradcheck(ours, operands, fast_mode=True)


def test_a_gradient_that_does_not_converge_is_an_error(torch_place):
    b = torch_place.array([1.0, 0, 0]).requires_grad_()
    x, report = spargo.cg(
        torch_place.matrix(np.diag([1.0, 2, 3])), b, maxiter=1, preconditioner=None
    )
    assert report.converged
    with pytest.raises(RuntimeError, match="the solve for the gradient failed"):
        x.sum().backward()


def test_a_warm_step_is_captured():
    need_gpu()
    place = Torch("cuda:0", on_side=False)
    torch, A, x = place.torch, place.matrix(1.0 * MASK), place.array(np.ones((4, 2, 8)))
    x.requires_grad_()

    def step():
        y = spargo.torch.attention(A, spargo.aggregate(A, x, "max"), x, x).flatten(1)
        return torch.autograd.grad((A.T @ y).square().sum() + (A @ x[:, 0, 0]).sum(), x)[0]

    torch.cuda.synchronize()
    with place.new_stream():
        step()
    torch.cuda.synchronize()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        found = step()
    x.data.normal_()
    graph.replay()
    assert torch.equal(found, step())


def test_compiled_code_may_be_the_first_to_need_the_operators():
    library("torch")
    script = """
import torch, spargo
A, x = spargo.csr_array([[1.0, 2], [0, 3]]), torch.ones(2, 1).double()
layer = lambda x: A @ spargo.torch.attention(A, x, x, A @ x)
assert torch.compile(layer, fullgraph=True, backend="eager")(x).tolist() == [[9], [9]]
"""
    subprocess.run([sys.executable, "-c", script], check=True)
