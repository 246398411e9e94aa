"""Libraries that are written for scipy's matrices take ours, or say how to convert them."""

import builtins
import importlib
import re
import runpy
import subprocess
import sys

import numpy as np
import pytest
import scipy.io
import scipy.sparse
import scipy.sparse.linalg
from scipy.sparse import csgraph

import spargo
from support import ROOT, library, need

RNG = np.random.default_rng(1)
LINKS = np.triu(RNG.random((30, 30)) * (RNG.random((30, 30)) < 0.3), 1)
GRAPH = LINKS + LINKS.T
SYSTEM, B = np.diag(GRAPH.sum(1) + 1) - GRAPH, RNG.random(30)
LABELS = np.arange(30) % 2
KINDS = "csr_array", "csc_array", "coo_array", "csr_matrix"


def assert_close(found, expected):
    if isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            assert_close(*pair)
    else:
        found, expected = (it.toarray() if spargo.issparse(it) else it for it in (found, expected))
        np.testing.assert_allclose(found, expected, atol=1e-9)


def assert_takes(call, dense, kinds=KINDS):
    for kind in kinds:
        assert_close(*(call(getattr(sp, kind)(dense)) for sp in (spargo, scipy.sparse)))


SCIPYS = {
    "csr_array": scipy.sparse.csr_array,
    "csc_matrix": scipy.sparse.csc_matrix,
    "coo_array": scipy.sparse.coo_array,
    "lil_array": scipy.sparse.lil_array,
    "tril": scipy.sparse.tril,
    "kron": lambda a: scipy.sparse.kron(a, a),
    "block_diag": lambda a: scipy.sparse.block_diag([a, a]),
    "sum": lambda a: scipy.sparse.csr_array(GRAPH) + a,
    "product": lambda a: scipy.sparse.csr_array(GRAPH) @ a,
    "norm": scipy.sparse.linalg.norm,
    "connected_components": csgraph.connected_components,
    "laplacian": lambda a: csgraph.laplacian(a, normed=True),
    "shortest_path": lambda a: csgraph.shortest_path(a.tocsr()),
    "dijkstra": lambda a: csgraph.dijkstra(a, directed=False, indices=0),
    "breadth_first_order": lambda a: csgraph.breadth_first_order(a, 0),
    "minimum_spanning_tree": csgraph.minimum_spanning_tree,
    "reverse_cuthill_mckee": lambda a: csgraph.reverse_cuthill_mckee(a.tocsr()),
}


@pytest.mark.parametrize("name", SCIPYS)
def test_scipys_functions(name):
    assert_takes(SCIPYS[name], GRAPH)


@pytest.mark.filterwarnings("ignore::scipy.sparse.SparseEfficiencyWarning")
def test_scipys_solvers():
    linalg = scipy.sparse.linalg
    assert_takes(lambda a: linalg.spsolve(a, B), SYSTEM)
    assert_takes(lambda a: linalg.splu(a).solve(B), SYSTEM)
    assert_takes(lambda a: linalg.eigsh(a, 2, sigma=0, v0=B)[0], SYSTEM)


@pytest.mark.parametrize("name", ["csr_array", "coo_array", "connected_components", "laplacian"])
def test_a_matrix_on_a_card_names_to_scipy(card, name):
    ours = card.matrix(GRAPH)
    with pytest.raises(TypeError, match="to_scipy"):
        SCIPYS[name](ours)
    with pytest.raises(TypeError, match="to_scipy"):
        scipy.sparse.linalg.spsolve(ours, B)


def test_scipys_matrix_does_not_share_what_it_rearranges():
    ours = spargo.csr_array(([0.0, 2.0], [0, 1], [0, 2]))
    scipy.sparse.csr_array(ours).eliminate_zeros()
    assert (ours.data.tolist(), ours.indices.tolist()) == ([0, 2], [0, 1])
    ours.indices = ours.indices.astype(np.int64)
    with pytest.raises(TypeError, match="to_scipy"):
        ours.indices = [1, 0]


def test_a_scipy_with_no_base_class_to_join_is_left_alone():
    assert scipy.sparse.issparse(spargo.eye_array(1))
    script = """
import sys, scipy.sparse
sys.modules["scipy._lib._sparse"] = None
import spargo
assert not scipy.sparse.issparse(spargo.eye_array(1))
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("module", "name", "options"),
    [
        ("linear_model", "LogisticRegression", {}),
        ("linear_model", "Ridge", {}),
        ("linear_model", "Lasso", {"alpha": 0.01}),
        ("linear_model", "SGDClassifier", {"random_state": 0}),
        ("svm", "SVC", {}),
        ("svm", "LinearSVC", {"random_state": 0}),
        ("naive_bayes", "MultinomialNB", {}),
        ("ensemble", "RandomForestClassifier", {"n_estimators": 3, "random_state": 0}),
        ("cluster", "KMeans", {"n_clusters": 2, "random_state": 0}),
        ("decomposition", "TruncatedSVD", {"random_state": 0}),
        ("decomposition", "NMF", {"n_components": 2, "random_state": 0}),
        ("preprocessing", "StandardScaler", {"with_mean": False}),
        ("preprocessing", "MaxAbsScaler", {}),
        ("preprocessing", "Normalizer", {}),
        ("feature_extraction.text", "TfidfTransformer", {}),
    ],
)
def test_scikit_learns_estimators(module, name, options):
    library("sklearn")

    def fitted(a):
        model = getattr(importlib.import_module(f"sklearn.{module}"), name)(**options).fit(
            a, LABELS
        )
        return getattr(model, "transform" if hasattr(model, "transform") else "predict")(a)

    assert_takes(fitted, GRAPH)


@pytest.mark.parametrize("name", ["condense", "enforce", "penalize"])
def test_scikit_fems_boundary_conditions(name):
    skfem, fixed = library("skfem"), np.array([0, 7, 29])
    constrain = getattr(skfem, name)
    assert_takes(lambda a: skfem.solve(*constrain(a, B, 1 + B, D=fixed)), SYSTEM, KINDS[::3])


def test_networkx_reads_each_format():
    networkx = library("networkx")
    assert_takes(lambda a: networkx.to_numpy_array(networkx.from_scipy_sparse_array(a)), GRAPH)


@pytest.mark.parametrize(
    ("name", "needs", "saying"),
    [("poisson_skfem", "skfem", "at most 0.149"), ("spectral_clustering", "networkx", "34 nodes")],
)
def test_an_example_says_what_its_scipy_form_says(
    name, needs, saying, tmp_path, monkeypatch, capsys
):
    library(needs)
    text = (ours := ROOT / f"examples/{name}.py").read_text()
    text = text.replace("import spargo as sp", "import scipy.sparse as sp")
    (theirs := tmp_path / "theirs.py").write_text(text.replace("sp.cg(", "sp.linalg.cg("))
    monkeypatch.setattr(sys, "argv", [name])
    for script in ours, theirs:
        runpy.run_path(script, run_name="__main__")
    found, expected = capsys.readouterr().out.splitlines()
    assert found == expected
    assert saying in found


def test_the_table_of_scipys_names_is_true():
    need("readme", (page := ROOT / "docs/scipy.md").exists(), "there is no docs/scipy.md")
    rows = re.findall(r"^\| (`.*?) \| (same|different|absent) \|", page.read_text(), re.M)
    listed = {name: status for names, status in rows for name in re.findall(r"`(\w+)`", names)}
    owners = spargo, spargo.csr_matrix, spargo.coo_array, builtins
    for name, status in listed.items():
        assert any(hasattr(owner, name) for owner in owners) == (status != "absent"), name
    if scipy.__version__.startswith("1.17."):
        functions = [it for it in scipy.sparse.__all__ if callable(getattr(scipy.sparse, it))]
        methods = [it for it in dir(scipy.sparse.csr_matrix) if not it.startswith("_")]
        assert {*functions, *methods} - set(listed) == set()
