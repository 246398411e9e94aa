"""The GIL, threads and forks."""

import multiprocessing
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import spargo
from support import assert_equal, host, whole_numbers


@pytest.fixture(scope="module")
def large():
    """Large enough for the thread pool, with sums that are exact in any order."""
    matrix = spargo.generate("rmat", 400_000)
    matrix.data = whole_numbers(0, (matrix.nnz,), float)
    return matrix


def test_the_gil_is_released_during_work(large):
    go, ran, x = threading.Event(), threading.Event(), np.ones(large.shape[1])
    other = threading.Thread(target=lambda: go.wait() and ran.set())
    interval = sys.getswitchinterval()
    # Python itself now never takes the GIL from this thread.
    sys.setswitchinterval(1000)
    try:
        other.start()
        go.set()
        assert any((large @ x) is None or ran.is_set() for _ in range(10_000))
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_threads_share_a_matrix(real_place, large):
    ours, theirs = large.to(real_place.device), large.to_scipy()

    def work(seed):
        x = whole_numbers(seed, large.shape[:1], float)
        with real_place.stream():
            given = real_place.array(x)
            results = [(ours @ given, ours.T @ given) for _ in range(10)]
            for plain, transposed in results:
                assert_equal(plain, theirs @ x)
                assert_equal(transposed, theirs.T @ x)
        return len(results)

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(work, range(8))) == 80


def check_in_a_child(check):
    child = multiprocessing.get_context("fork").Process(target=check)
    child.start()
    child.join(60)
    child.kill()
    assert child.exitcode == 0


@pytest.mark.filterwarnings("ignore:.*fork")
def test_work_goes_on_in_a_forked_child(large):
    x = np.ones(large.shape[1])
    expected = large @ x
    check_in_a_child(lambda: assert_equal(large @ x + (large + large) @ x, 3 * expected))


def test_threads_share_an_add_plan(large):
    plan = spargo.AddPlan(large, large)

    def work(beta):
        total = plan(large, large)
        return all(
            np.array_equal(plan(large, large, 0, beta, out=total).data, beta * large.data)
            for _ in range(10)
        )

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(work, range(8)))


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_runs_a_plan_that_another_thread_was_running_at_the_fork(large):
    plan, done = spargo.AddPlan(large, large), threading.Event()

    def keep_running():
        total = plan(large, large)
        while not done.is_set():
            plan(large, large, out=total)

    other = threading.Thread(target=keep_running)
    other.start()
    try:
        for _ in range(5):
            check_in_a_child(lambda: assert_equal(plan(large, large).data, 2 * large.data))
    finally:
        done.set()
        other.join()


def test_the_number_of_threads_changes_no_bit():
    matrix, before = spargo.generate("rmat", 400_000), spargo.get_num_threads()
    x, results = np.random.default_rng(0).random(matrix.shape[1]), set()
    for count in 1, 3:
        spargo.set_num_threads(count)
        assert spargo.get_num_threads() == count
        results.add(host(matrix @ x).tobytes())
    spargo.set_num_threads(0)
    assert (len(results), spargo.get_num_threads()) == (1, before)
    with pytest.raises(ValueError, match="-1, not 0 or more"):
        spargo.set_num_threads(-1)
