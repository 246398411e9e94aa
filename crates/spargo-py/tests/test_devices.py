"""Choosing a card and allocating on it, over a stand-in for NVIDIA's driver."""

import os
import subprocess
import sys

import pytest

from support import ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="cards need Linux")


def with_driver(folder, macro, script):
    """What a script prints, errors included, where the driver is built with this macro."""
    for source, name in ("cuda.c", "libcuda.so"), ("compiler.c", "libnvrtc.so.13"):
        path = ROOT / "crates/spargo-emu/src/stand_in" / source
        line = ["cc", "-shared", "-fPIC", f"-D{macro}", "-DMAJOR=13", path, "-o", folder / name]
        subprocess.run(line, check=True)
    found = {"LD_LIBRARY_PATH": folder, "SPARGO_NVRTC": folder / name, "SPARGO_HIP": "absent"}
    line = [sys.executable, "-c", f"import spargo\n{script}"]
    done = subprocess.run(line, env={**os.environ, **found}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


def test_auto_warns_only_if_it_passes_over_a_card(tmp_path):
    script = "print(spargo.csr_array([[1.0]], device='auto').device)"
    assert with_driver(tmp_path, "INIT=100", script) == "cpu\n"
    warning = "RuntimeWarning: using the CPU, since the GPU cannot be used: cuda:0 has compute"
    said = with_driver(tmp_path, "CAPABILITY=61", script)
    assert said.startswith("cpu\n")
    assert warning in said


def test_memory_for_mpi_is_not_the_pool_s(tmp_path):
    script = """
import ctypes
driver = ctypes.CDLL("libcuda.so")
array = spargo._native.Array.shareable("cuda", (5, 2), "<f8")
print(array.shape, driver.count_plain(), driver.count_pooled())
"""
    assert with_driver(tmp_path, "INIT=0", script) == "(5, 2) 1 0\n"
