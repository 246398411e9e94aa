"""`spargo.mpi`, on one machine. A launch is slow, so each runs all the checks of `on_ranks.py`."""

import functools
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, need, need_gpu

SECONDS = 120
SETTINGS = {
    # Nothing leaves the machine.
    "HYDRA_IFACE": "lo",
    "UCX_TLS": "self,sm",
    "FI_PROVIDER": "shm",
    # There may be more ranks than cores, so one that waits must let the others run.
    "MPIR_CVAR_ENABLE_HEAVY_YIELD": "1",
    "OMP_NUM_THREADS": "1",
}


@functools.cache
def launch(ranks, *arguments):
    """The exit status and the output of Python, with these arguments, on so many ranks."""
    folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    mpiexec = shutil.which("mpiexec", path=folders)
    need("mpi", mpiexec and importlib.util.find_spec("mpi4py"), "mpi4py or mpiexec is missing")
    line = [mpiexec, "-n", str(ranks), sys.executable, *arguments]
    settings = {**os.environ, **SETTINGS, "RAYON_NUM_THREADS": ""}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(line, env=settings, text=True, **pipes) as job:
        try:
            output = job.communicate(timeout=SECONDS)[0]
        except subprocess.TimeoutExpired:
            # The launcher passes this signal on to its ranks.
            job.terminate()
            return None, f"{job.communicate()[0]}\nIt hung for {SECONDS} seconds."
    return job.returncode, output


def passed(ranks, place):
    status, output = launch(ranks, Path(__file__).with_name("on_ranks.py"), place)
    assert status == 0, output
    return output.splitlines()


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_ranks_agree_with_one_process(ranks):
    assert f"all passed on {ranks} ranks, on cpu" in passed(ranks, "numpy")


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_they_agree_on_real_matrices(ranks, shared):
    assert "passed: real_matrices" in passed(ranks, "numpy")


def test_two_ranks_on_a_card():
    need_gpu()
    need("cupy", importlib.util.find_spec("cupy"), "it is not installed")
    assert "all passed on 2 ranks, on cuda:0" in passed(2, "cupy")


FAILS_ON_RANK_1 = """
import sys
import spargo.mpi
from mpi4py import MPI
{before}
if MPI.COMM_WORLD.rank == 1:
    raise LookupError("only here")
spargo.mpi.norm([1.0])
"""
OWN_HOOK = """
sys.excepthook = lambda kind, error, trace: print("Traceback of my own", repr(error))
spargo.mpi.norm([1.0])
"""


@pytest.mark.parametrize("before", ["", OWN_HOOK], ids=["at once", "with a later hook"])
@pytest.mark.parametrize("way", ["file", "-c"])
def test_an_exception_on_one_rank_ends_the_job(way, before, tmp_path):
    script, path = FAILS_ON_RANK_1.format(before=before), tmp_path / "script.py"
    path.write_text(script)
    status, output = launch(2, *(["-c", script] if way == "-c" else [path]))
    assert status not in (0, None), output
    assert all(words in output for words in ["Traceback", "LookupError", "only here"]), output


def test_the_example_converges():
    status, output = launch(2, ROOT / "examples/mpi_poisson.py")
    assert (status, "converged" in output) == (0, True), output


def test_the_example_fails_if_it_does_not_converge():
    status, output = launch(1, ROOT / "examples/mpi_poisson.py", "--maxiter", "1")
    assert (status, "limit of iterations" in output) == (1, True), output
