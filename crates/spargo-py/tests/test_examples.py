"""The worked examples, at a small size, beside the same jobs in scipy."""

import runpy
import sys

import numpy as np
import pytest

from support import ROOT, Torch, host

SCIPY = runpy.run_path(str(ROOT / "benches/scipy_jobs.py"))


def example(name):
    return runpy.run_path(str(ROOT / f"examples/{name}.py"))


def test_pagerank(place):
    own = example("pagerank")
    sources, targets, pages = own["random_web"](5000)
    # It is written with numpy's functions, which do not take tensors.
    lent = np.array if isinstance(place, Torch) else place.array
    rank = host(own["pagerank"](lent(sources), lent(targets), pages))
    np.testing.assert_allclose(rank, SCIPY["pagerank"](sources, targets, pages), rtol=1e-6)
    assert rank.max() > 5 / pages


def test_heat(place):
    own, steps = example("heat"), [0.1, 0.5, 2]
    conduction, start = own["cube"](8)
    end = host(own["cool"](conduction, place.array(start), steps, place.device))
    np.testing.assert_allclose(end, SCIPY["cool"](conduction, start, steps), atol=1e-7)
    assert 0 < end.sum() < 0.9 * start.sum()


def test_pruned_layer(place):
    own = example("pruned_layer")
    weights, batches = own["random_layer"](64, 48, 2)
    found = [host(y) for y in own["apply_pruned"](place.array(weights), place.array(batches))]
    np.testing.assert_allclose(found, list(SCIPY["apply_pruned"](weights, batches)), atol=1e-2)


@pytest.mark.parametrize(
    ("name", "arguments", "saying"),
    [
        ("pagerank", [], "page 0: "),
        ("pagerank", ["edges.txt"], "page 2: 0.57447"),
        ("heat", [], "went from 1.0000 to 0."),
        ("pruned_layer", [], "is off by"),
    ],
)
def test_each_runs_as_a_script(name, arguments, saying, tmp_path, monkeypatch, capsys):
    (tmp_path / "edges.txt").write_text("# from to\n0 2\n1 2\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", [name, *arguments])
    runpy.run_path(str(ROOT / f"examples/{name}.py"), run_name="__main__")
    assert saying in capsys.readouterr().out
