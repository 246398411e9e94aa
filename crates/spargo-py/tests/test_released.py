"""The names and parameters of the first release, which programs rely on."""

import functools
import importlib.util
import inspect
import pkgutil
from pathlib import Path

import pytest

from support import need

LINES = Path(__file__).with_name("released.txt").read_text().splitlines()


@functools.cache
def parameters(name):
    """The names that can be given in order, and all that can be given by keyword."""
    found = inspect.signature(pkgutil.resolve_name(name)).parameters.values()
    ordered = [it.name for it in found if it.kind == it.POSITIONAL_OR_KEYWORD and it.name != "self"]
    return ordered, {it.name for it in found}


@pytest.mark.parametrize("line", LINES)
def test_a_released_name_takes_its_parameters(line):
    name, _, listed = line.removesuffix(")").partition("(")
    if name.startswith("mpi."):
        need("mpi", importlib.util.find_spec("mpi4py"), "mpi4py is not installed")
    assert pkgutil.resolve_name(f"spargo.{name}") is not None
    if listed:
        ordered, named = (part.replace(",", " ").split() for part in listed.partition("*")[::2])
        now_ordered, now_named = parameters(f"spargo.{name}")
        assert now_ordered[: len(ordered)] == ordered
        assert set(named) <= now_named
