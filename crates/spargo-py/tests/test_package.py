"""The installed package, its stubs and its documents."""

import doctest
import importlib.metadata
import importlib.util
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import spargo
from support import ROOT, need


def python(*arguments, **options):
    line = [sys.executable, *arguments]
    done = subprocess.run(line, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize(
    "name",
    [
        "README.md",
        "crates/spargo-py/README.md",
        "docs/python.md",
        "docs/pytorch.md",
        "docs/solvers.md",
        "docs/preconditioners.md",
        "docs/direct.md",
        "docs/matmul.md",
        "docs/multigrid.md",
        "docs/scipy.md",
    ],
)
def test_the_examples_in_the_documents_run(name, tmp_path):
    need("torch", "pytorch" not in name or importlib.util.find_spec("torch"), "it is not installed")
    need("readme", (ROOT / name).exists(), f"there is no {name}")
    examples = re.findall(r"^```python\n(.*?)^```", (ROOT / name).read_text(), re.M | re.S)
    assert examples
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    python("-c", "\n".join(examples), cwd=tmp_path)


def public_docstrings():
    """The docstring of the package, of each of its names, and of each method and property."""
    items = {name: getattr(spargo, name) for name in spargo.__all__ if name != "__version__"}
    for owner, item in list(items.items()):
        for name, member in inspect.getmembers(item) if inspect.isclass(item) else []:
            if not name.startswith("_") and (callable(member) or isinstance(member, property)):
                items[f"{owner}.{name}"] = member
    return {name: item.__doc__ or "" for name, item in {"spargo": spargo, **items}.items()}


DOCSTRINGS = public_docstrings()


def test_every_public_name_has_a_docstring():
    assert [name for name, text in DOCSTRINGS.items() if not text] == []


@pytest.mark.parametrize("name", [name for name, text in DOCSTRINGS.items() if ">>>" in text])
def test_the_examples_in_the_docstrings_run(name):
    examples = doctest.DocTestParser().get_doctest(DOCSTRINGS[name], {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert (failed, attempted > 0) == (0, True)


def test_it_needs_only_numpy():
    required = importlib.metadata.requires("spargo")
    assert [line.split(">")[0] for line in required if "extra" not in line] == ["numpy"]
    script = """
import sys
sys.modules.update(scipy=None, torch=None, cupy=None)
import spargo
A = spargo.csr_array([[1, 2]], device="auto")
print((2 * A + A.astype("f4")).prune(3).toarray().tolist())
"""
    assert python("-c", script) == "[[0.0, 6.0]]\n"


def test_the_wheel_is_typed_and_its_stub_is_true():
    assert (Path(spargo.__file__).parent / "py.typed").exists()
    need("mypy", importlib.util.find_spec("mypy"), "it is not installed")
    python("-m", "mypy.stubtest", "spargo._native")


def test_nvrtc_is_found_among_the_packages_with_no_setting():
    wheels = [path for entry in sys.path for path in Path(entry).glob("nvidia/*/lib/libnvrtc.so.*")]
    need("nvrtc", wheels, "no NVRTC wheel is installed")
    script = "import spargo; print(spargo._native.nvrtc())"
    found = python("-c", script, env={"PYTHONPATH": os.environ.get("PYTHONPATH", "")})
    # A copy that the system's loader knows by its bare name comes first.
    assert any(str(wheel.parent) in found for wheel in wheels) or "(libnvrtc.so" in found
