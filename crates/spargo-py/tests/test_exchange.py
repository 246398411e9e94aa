"""DLPack and the CUDA array interface: streams, owners and memory."""

import ctypes
import gc
import os
import weakref
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

import spargo
from spargo._interop.devices import device_name
from spargo._interop.libraries import lend
from support import Cupy, OldDlpack, OnlyDlpack, assert_equal, host, library, need_gpu

DENSE = np.array([[1.0, 2], [3, 4]])


def with_flags(array):
    """An unknown producer of DLPack 1, whichever version the array's own library speaks."""
    return OnlyDlpack(spargo.DeviceArray(lend(array, "array")))


class OnlyInterface:
    def __init__(self, array, **entries):
        self.array = array
        self.__cuda_array_interface__ = {**array.__cuda_array_interface__, **entries}


@pytest.mark.parametrize("kind", [OnlyDlpack, OldDlpack])
def test_unknown_producers_of_dlpack(place, kind):
    values, out = place.array(DENSE.ravel()), place.array([0.0, 0])
    matrix = spargo.csr_array((kind(values), kind(place.array([0, 1, 0, 1])), [0, 2, 4]))
    values[0] = 10
    y = matrix @ kind(place.array([5.0, 999, 6])[::2])
    assert (y if place.device == "cpu" else np.from_dlpack(y, device="cpu")).tolist() == [62, 39]
    matrix.matvec(y, out=with_flags(out))
    assert host(out).tolist() == [698, 342]


def test_a_result_joins_the_namespace_of_x():
    class Namespaced(OnlyDlpack):
        from_dlpack = staticmethod(lambda result: Namespaced(np.from_dlpack(result)))

        def __array_namespace__(self):
            return Namespaced

    y = spargo.csr_array(DENSE) @ Namespaced(np.ones(2))
    assert (type(y), y.array.tolist()) == (Namespaced, [3, 7])


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_jax(device, monkeypatch):
    monkeypatch.setenv("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    if device == "cuda":
        need_gpu()
    jax = library("jax")
    x = jax.device_put(np.array([5, 6], "f4"), jax.devices(device)[0])
    y = spargo.csr_array(DENSE, device=device, dtype="f4") @ x
    assert (type(y), y.devices(), y.tolist()) == (type(x), x.devices(), [17, 39])


def test_a_read_only_producer_is_not_written():
    out = np.zeros(2)
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        spargo.csr_array(DENSE).matvec(np.ones(2), out=with_flags(out))


@pytest.mark.parametrize("kind", [np.asarray, OnlyDlpack, OldDlpack])
def test_an_owner_lives_as_long_as_its_values_are_used(kind):
    values = np.array([1.0, 2.0])
    owner, matrix = weakref.ref(values), spargo.csr_array((kind(values), [0, 1], [0, 2]))
    shown = matrix.T.data
    del values, matrix
    assert (owner() is not None, shown.tolist()) == (True, [1, 2])
    del shown
    assert owner() is None


@pytest.mark.parametrize("version", [None, (1, 0)])
def test_an_exported_capsule_releases_its_owner_used_or_not(version):
    values = np.array([1.0, 2.0])
    owner, ours = weakref.ref(values), spargo.DeviceArray(spargo._native.Array.from_buffer(values))
    unused = ours.__dlpack__(max_version=version)
    taken = np.from_dlpack(ours if version else OldDlpack(ours))
    assert np.shares_memory(taken, values)
    del values, ours, taken
    assert owner() is not None
    del unused
    assert owner() is None


def field(capsule, offset, kind):
    """A field of the DLManagedTensorVersioned in a capsule."""
    signature = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)
    pointer = signature(("PyCapsule_GetPointer", ctypes.pythonapi))
    return kind.from_address(pointer(capsule, b"dltensor_versioned") + offset).value


def test_an_exported_copy_is_flagged():
    ours = spargo.DeviceArray(spargo._native.Array.from_buffer(np.ones(2)))
    capsules = [ours.__dlpack__(max_version=(1, 0), copy=copy) for copy in (None, False, True)]
    assert [field(capsule, 24, ctypes.c_uint64) for capsule in capsules] == [0, 0, 2]


def test_managed_memory_is_on_the_card_that_it_was_allocated_for():
    need_gpu()
    cupy = library("cupy")
    card = cupy.cuda.runtime.getDeviceCount() - 1
    with cupy.cuda.Device(card), cupy.cuda.using_allocator(cupy.cuda.malloc_managed):
        x = cupy.array([5.0, 6])
        assert (spargo.csr_array(DENSE, device=f"cuda:{card}") @ x).tolist() == [17, 39]


@pytest.mark.parametrize(("hip", "vendor"), [(None, "cuda"), ("6.4", "hip")])
def test_pytorchs_devices_are_named_for_their_vendor(hip, vendor):
    torch = library("torch")
    with (
        mock.patch("torch.version.hip", hip),
        mock.patch("torch.cuda.current_device", return_value=3),
        mock.patch("spargo._native.open_device", side_effect=str),
    ):
        names = [device_name(torch.device(name)) for name in ("cuda:1", "cuda", "cpu:0")]
    assert names == [f"{vendor}:1", f"{vendor}:3", "cpu"]


def test_a_device_array_is_not_taken_for_an_object():
    ours = spargo.DeviceArray(spargo._native.Array.from_buffer(np.ones(2)))
    for call in np.asarray, bool, lambda it: it == 1:
        with pytest.raises(TypeError, match="to_numpy"):
            call(ours)


def test_memory_that_went_out_and_came_back_is_released(card):
    values = card.array([1.0, 2.0])
    for _ in range(3):
        values = (2 * spargo.csr_array((values, [0, 1], [0, 2]))).data
        # This lets go of the library's array, which in turn frees ours.
        spargo.synchronize("cuda")
    assert host(values).tolist() == [8, 16]


def test_the_cuda_array_interface_in_and_out(real_card):
    matrix = real_card.matrix(DENSE)
    y = matrix @ OnlyInterface(real_card.array([5.0, 999, 6])[::2])
    assert (type(y), y.device, y.to_numpy().tolist()) == (spargo.DeviceArray, "cuda:0", [17, 39])
    assert_equal(library("cupy").asarray(OnlyInterface(y)), np.array([17.0, 39]))
    assert_equal(library("torch").from_dlpack(y), np.array([17.0, 39]))
    with pytest.raises(NotImplementedError, match="mask"):
        matrix @ OnlyInterface(y, mask=y)


def test_cupys_reversed_vectors():
    need_gpu()
    x = library("cupy").array([6.0, 5])[::-1]
    assert_equal(spargo.csr_array(DENSE, device="cuda") @ x, np.array([17.0, 39]))


def warm(place):
    """A matrix and a vector whose kernels have all run, since loading one may wait for the card."""
    matrix, x = place.matrix(DENSE), place.array([1.0, 1])
    x *= 1
    matrix.data *= 1
    place.stall()
    assert host((matrix + matrix) @ x * 1).tolist() == host(2 * (matrix @ x)).tolist() == [6, 14]
    return matrix, x


def test_work_waits_for_the_current_stream_and_the_host_does_not(real_card):
    matrix, x = warm(real_card)
    real_card.stall()
    x *= 2
    y = matrix @ x
    assert not real_card.is_idle()
    assert host(y).tolist() == [6, 14]
    real_card.stall()
    matrix.data *= 10
    assert (matrix + matrix).toarray().tolist() == (20 * DENSE).tolist()


def test_the_current_stream_waits_for_the_work(side_stream):
    matrix, x = warm(side_stream)
    with library("cupy").cuda.Stream.null:
        Cupy(on_side=False).stall()
    y = matrix.matvec(x, alpha=5)
    x *= 0
    assert host(y * 1).tolist() == [15, 35]


def test_the_stream_of_the_cuda_array_interface_is_honoured():
    need_gpu()
    place = Cupy(on_side=False)
    matrix, x = warm(place)
    with (stream := place.new_stream()):
        place.stall()
        x *= 2
    assert (matrix @ OnlyInterface(x, stream=stream.ptr)).to_numpy().tolist() == [6, 14]


def test_memory_is_not_reused_on_its_own_stream_while_queued_work_needs_it(real_card):
    matrix, _ = warm(real_card)
    own = real_card.new_stream()
    with own:
        x, values = real_card.array([1.0, 1]), real_card.array(DENSE.ravel())
        sevens = real_card.array([7.0] * 4)
        host(sevens * 1)
    matrix.data = values
    real_card.stall()
    y = matrix @ x
    del x, values, matrix
    with own:
        junk = [sevens * 1 for _ in range(8)]
    assert host(y).tolist() == [3, 7]
    with own:
        assert host(junk[0]).tolist() == [7] * 4


def test_owners_are_released_once_the_work_ends(card):
    matrix, x = card.matrix(DENSE), card.array([1.0, 1])
    lent = OnlyInterface(x)
    owner = weakref.ref(lent)
    matrix @ lent
    del lent
    spargo.synchronize("cuda")
    assert owner() is None


def test_a_host_that_runs_ahead_holds_a_bounded_share_of_the_card():
    need_gpu()
    place = Cupy(on_side=False)
    length = place.cupy.cuda.runtime.memGetInfo()[1] // 100 // 8
    matrix = spargo.csr_array(([1.0], [0], [0, 1]), (1, length), "cuda")
    first, second = place.cupy.ones(length), place.cupy.ones(length)
    matrix @ first
    owner = weakref.ref(first)
    place.stall()
    matrix @ first
    del first
    assert owner() is not None
    matrix @ second
    assert owner() is None


def used_bytes(place):
    """The process's resident memory, and the card's if there is one."""
    gc.collect()
    spargo.synchronize(place.device)
    resident = int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")
    if place.device == "cpu":
        return np.array([resident])
    free, total = library("cupy").cuda.runtime.memGetInfo()
    return np.array([resident, total - free])


def test_memory_does_not_grow_over_10000_calls(real_place):
    matrix = spargo.generate("stencil7", 6400, real_place.device)
    x, plan = real_place.array(np.ones(1000)), spargo.AddPlan(matrix, matrix)

    def call(times):
        for turn in range(times):
            matrix @ (x * 2)
            if turn % 10 == 0:
                plan(matrix, 2 * matrix).T @ x
                (matrix + matrix).prune(0.5).data.sum()

    call(1000)
    before = used_bytes(real_place)
    call(10_000)
    # One vector leaked a call would be 80 MB, and one matrix each tenth call as much.
    assert (used_bytes(real_place) - before < 4e6).all()
