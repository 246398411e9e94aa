"""Timing for calls that take milliseconds or more."""

import statistics
import time
from collections.abc import Callable
from typing import Any

Contenders = dict[str, Callable[[], Any]]
# The threads of OpenMP and of BLAS spin for a while after their work, which would slow the next.
REST_SECONDS = 0.25


def ratio(
    label: str,
    contenders: Contenders,
    tolerance: float,
    rounds: int = 5,
    rest: float = REST_SECONDS,
) -> float:
    """Check and time spargo, which is first, beside its peers. Print and return its speed-up.

    Each call returns an array, once its work is done. The contenders take turns, and each one's
    median counts.
    """
    ours, *peers = contenders
    expected = contenders[ours]().copy()
    for peer in peers:
        if not abs(contenders[peer]() - expected).max() <= tolerance * abs(expected).max():
            raise SystemExit(f"{label}: {ours} and {peer} disagree")
    del expected

    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, call in contenders.items():
            time.sleep(rest)
            start = time.perf_counter()
            call()
            samples[name].append(time.perf_counter() - start)
    times = {name: statistics.median(own) for name, own in samples.items()}
    speed_up = min(times[peer] for peer in peers) / times[ours]
    shown = "  ".join(f"{name} {seconds * 1e3:.1f}" for name, seconds in times.items())
    print(f"{label:<24} {speed_up:5.2f}×  ms: {shown}", flush=True)
    return speed_up
