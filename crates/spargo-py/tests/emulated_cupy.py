"""As much of CuPy as spargo calls, for the emulator, whose memory numpy can reach in place."""

import contextlib
import sys
from types import SimpleNamespace

import numpy as np

from spargo import DeviceArray
from spargo._native import Array


def _unwrapped(item):
    return item.items if isinstance(item, ndarray) else item


class _Card(contextlib.nullcontext):
    id = 0


class ndarray(np.lib.mixins.NDArrayOperatorsMixin):
    """An array on the emulated card. `items` is numpy's view of it."""

    device = _Card()

    def __init__(self, items):
        self.items, self.shape, self.dtype, self.ndim = items, items.shape, items.dtype, items.ndim

    @property
    def __cuda_array_interface__(self):
        return self.items.__array_interface__

    def __dlpack__(self, **options):
        facts = self.__cuda_array_interface__
        layout = facts["typestr"], facts["shape"], facts["strides"]
        items = Array.from_cuda_interface(self, facts["data"], *layout, None)
        return DeviceArray(items).__dlpack__(**options)

    def __dlpack_device__(self):
        return 2, 0

    def __array_ufunc__(self, ufunc, method, *inputs, out=None, **options):
        if any(hasattr(item, "matvec") for item in inputs):
            return NotImplemented
        result = getattr(ufunc, method)(*map(_unwrapped, inputs), **options)
        if out is None:
            return array(result)
        out[0][...] = result
        return out[0]

    def __array_function__(self, function, _, arguments, options):
        return array(function(*map(_unwrapped, arguments), **options))

    def __matmul__(self, other):
        return NotImplemented

    def __getitem__(self, key):
        part = self.items[key]
        return ndarray(part) if np.may_share_memory(part, self.items) else array(part)

    def __setitem__(self, key, value):
        self.items[key] = _unwrapped(value)

    @property
    def T(self):
        return ndarray(self.items.T)

    def reshape(self, *shape):
        items = self.items.reshape(*shape)
        return ndarray(items) if np.may_share_memory(items, self.items) else array(items)

    def sum(self):
        return array(self.items.sum())

    def item(self):
        return self.items.item()

    def __bool__(self):
        return bool(self.items)

    def get(self):
        return self.items.copy()


def from_dlpack(source):
    facts = source.__cuda_array_interface__
    if not all(facts["shape"]):
        return ndarray(np.empty(facts["shape"], facts["typestr"]))
    return ndarray(np.asarray(SimpleNamespace(__array_interface__=facts, owner=source)))


def empty(shape, dtype):
    return from_dlpack(DeviceArray(Array.zeros("cuda:0", shape, np.dtype(dtype).str)))


def array(items):
    items = np.asarray(items)
    result = empty(items.shape, items.dtype)
    result[...] = items
    return result


def sparse(matrix):
    """A matrix of scipy's, with its arrays on the card."""
    names = ("row", "col") if matrix.format == "coo" else ("indices", "indptr")
    arrays = {name: array(getattr(matrix, name)) for name in ("data", *names)}
    return SimpleNamespace(format=matrix.format, shape=matrix.shape, tocoo=None, **arrays)


def issparse(matrix):
    return isinstance(matrix, SimpleNamespace)


# Tests make another stream current by setting its handle here.
stream = SimpleNamespace(ptr=0)
cuda = SimpleNamespace(Device=contextlib.nullcontext, get_current_stream=lambda _: stream)


def install():
    sys.modules["cupy.cuda"] = cuda
    sys.modules["cupy"] = sys.modules["cupyx.scipy.sparse"] = sys.modules[__name__]
