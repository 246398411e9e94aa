"""`spargo.mpi`. A launch is slow, so each runs many checks of `on_ranks.py`."""

import functools
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support import ROOT, need, need_gpu

SECONDS = 600
SETTINGS = {
    # Nothing leaves the machine.
    "HYDRA_IFACE": "lo",
    "UCX_TLS": "self,sm",
    "FI_PROVIDER": "shm",
    # There may be more ranks than cores, so one that waits must let the others run.
    "MPIR_CVAR_ENABLE_HEAVY_YIELD": "1",
    "OMP_NUM_THREADS": "1",
}
OPEN_MPI_SETTINGS = {
    "MPI4PY_MPIABI": "openmpi",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,sm",
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    # CI may run as root.
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}
ON_RANKS = Path(__file__).with_name("on_ranks.py")
# Each of these sends messages of its own kind.
A_SAMPLE = "products", "sums", "pruning", "sparse_products", "multigrid", "solve_chooses"


def mpiexec():
    folders = os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")])
    found = shutil.which("mpiexec", path=folders)
    need("mpi", found and importlib.util.find_spec("mpi4py"), "mpi4py or mpiexec is missing")
    return found


def run(line, **settings):
    """A job's exit status and output."""
    settings = {**os.environ, **SETTINGS, "RAYON_NUM_THREADS": "", **settings}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(line, env=settings, text=True, **pipes) as job:
        try:
            output = job.communicate(timeout=SECONDS)[0]
        except subprocess.TimeoutExpired:
            # The launcher passes this signal on to its ranks.
            job.terminate()
            return None, f"{job.communicate()[0]}\nIt hung for {SECONDS} seconds."
    return job.returncode, output


@functools.cache
def launch(ranks, *arguments):
    """Run Python, with these arguments, on so many ranks."""
    return run([mpiexec(), "-n", str(ranks), sys.executable, *arguments])


def passed(ranks, *arguments):
    status, output = launch(ranks, ON_RANKS, *arguments)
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


def test_two_ranks_on_the_emulator():
    need("emulated", "SPARGO_EMULATED" in os.environ, "the card is not the emulator")
    checks = "entries_stay_on_the_device", "sparse_products", "multigrid"
    assert "all passed on 2 ranks, on cuda:0" in passed(2, "emulator", *checks)


def test_open_mpi():
    need("open-mpi", mpiexec() and "SPARGO_OPEN_MPI" in os.environ, "SPARGO_OPEN_MPI is not set")
    prefix = Path(os.environ["SPARGO_OPEN_MPI"])
    settings = {**OPEN_MPI_SETTINGS, "LD_LIBRARY_PATH": str(prefix / "lib")}
    python = [prefix / "bin/mpiexec", "-n", "3", sys.executable]
    status, output = run([*python, ON_RANKS, "numpy", *A_SAMPLE], **settings)
    assert (status, "all passed on 3 ranks" in output) == (0, True), output
    status, output = run([*python, "-c", DIES_IN_A_SOLVE], **settings)
    assert (status not in (0, None), "solving" in output) == (True, True), output


def test_two_hosts_over_tcp():
    has_tools = all(map(shutil.which, ["unshare", "nsenter", "ip"]))
    probe = "unshare --map-root-user --net --mount bash -ec".split()
    is_allowed = (
        has_tools and run([*probe, "mount -t sysfs none /sys; ip link add type veth"])[0] == 0
    )
    need("namespaces", is_allowed, "this user cannot make network namespaces")
    hosts = Path(__file__).with_name("two_hosts.sh")
    status, output = run([hosts, mpiexec(), sys.executable, ON_RANKS, "numpy", *A_SAMPLE])
    assert (status, "all passed on 2 ranks" in output) == (0, True), output
    assert int(output.split()[-1]) > 10**6, (
        "the link carried too few bytes for the job to have used it"
    )


DIES_IN_A_SOLVE = """
import os, signal
import numpy as np
import spargo, spargo.mpi
from mpi4py import MPI
rank, size = MPI.COMM_WORLD.rank, MPI.COMM_WORLD.size
S = spargo.diags_array([-1.0, 2.0, -1.0], offsets=[-1, 0, 1], shape=(500 * size,) * 2)
def die(x):
    print("solving", flush=True)
    MPI.COMM_WORLD.Barrier()
    if rank == 1:
        os.kill(os.getpid(), signal.SIGKILL)
A = spargo.mpi.csr_array(S[500 * rank : 500 * rank + 500])
spargo.cg(A, np.ones(500), M="amg", callback=die)
"""


def test_a_rank_that_dies_ends_the_job():
    status, output = launch(2, "-c", DIES_IN_A_SOLVE)
    assert (status not in (0, None), "solving" in output) == (True, True), output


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
