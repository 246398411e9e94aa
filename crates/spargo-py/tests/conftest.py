"""Fixtures that run each test with every library and device that the machine has."""

import os
from collections import Counter

import hypothesis
import pytest

from support import PLACES, SHARED, need, open_place

hypothesis.settings.register_profile(
    "spargo",
    max_examples=int(os.environ.get("SPARGO_EXAMPLES", "60")),
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("spargo")


def pytest_terminal_summary(terminalreporter):
    """Say what was skipped, in one line for each thing that is missing."""
    skipped = terminalreporter.stats.get("skipped", [])
    reasons = Counter(report.longrepr[2].removeprefix("Skipped: ") for report in skipped)
    for reason, count in reasons.items():
        terminalreporter.write_line(f"SKIPPED {count} Python {reason}")


def places(names):
    """A fixture that gives each of these places in turn, with its stream current."""

    @pytest.fixture(params=names)
    def fixture(request):
        place = open_place(request.param)
        with place.stream():
            yield place

    return fixture


place = places(PLACES)
# For what is too slow for the emulator, or needs the real CuPy or PyTorch.
real_place = places([name for name in PLACES if name != "emulator"])
card = places([name for name in PLACES if name not in ("numpy", "torch-cpu")])
real_card = places([name for name in PLACES if name not in ("numpy", "torch-cpu", "emulator")])
side_stream = places([name for name in PLACES if name.endswith("-stream")])
torch_place = places([name for name in PLACES if name.startswith("torch")])


@pytest.fixture
def shared():
    need("shared", (SHARED / "matrices").is_dir(), "the shared matrices were not found")
    return SHARED
