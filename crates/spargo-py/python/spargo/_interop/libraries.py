"""The libraries whose dense arrays spargo borrows and returns. It imports none but numpy."""

import sys
from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from .. import _native
from .._native import Array
from . import dense
from .device_array import DeviceArray
from .numbers import Dtype
from .tensors import (
    check_storage,
    current_stream,
    is_tensor,
    note_change,
    refuse_gradient,
    refuse_tracer,
)

_DLPACK_VERSION = (1, 0)
# For each of DLPack's device types that has streams, its number for the default one.
_DEFAULT_STREAMS = {2: 1, 13: 1, 10: 0}


class Library(ABC):
    """One kind of dense array."""

    @abstractmethod
    def lend(self, array: Any, name: str) -> Array:
        """The items of an argument, to read. They are copied only if they must be."""

    def lend_output(self, array: Any, name: str) -> Array:
        """The items themselves, to write."""
        return self.lend(array, name)

    @abstractmethod
    def allocate(self, like: Any, device: str, shape: tuple[int, ...], dtype: Dtype) -> Any:
        """Room for a result, and its items."""

    def stream(self, like: Any) -> int:
        """The handle of the library's current stream on this array's card, or 0 for the default."""
        return 0

    def settle(self, device: str) -> None:  # noqa: B027
        """Order the library's later work after ours, where the native half has not."""

    def present(self, like: Any, result: Any) -> Any:
        """What `allocate` made, as the caller gets it once it is written."""
        return result

    @abstractmethod
    def wrap(self, array: Array) -> Any:
        """A view of these items."""


class Numpy(Library):
    def lend(self, array: Any, name: str) -> Array:
        if hasattr(array, "toarray"):
            raise TypeError(f"{name} must be dense; convert it with toarray()")
        items = np.asarray(array)
        if items.dtype.kind not in "biufc":
            raise TypeError(f"{name} holds {items.dtype}, not numbers")
        if items.ndim == 0:
            return Array.from_buffer(items.reshape(1)).reshaped(())
        if not items.dtype.isnative:
            items = items.astype(items.dtype.newbyteorder("="))
        return Array.from_buffer(items)

    def lend_output(self, array: Any, name: str) -> Array:
        if not (isinstance(array, np.ndarray) and array.dtype.isnative):
            raise TypeError(f"{name} is not an array in this machine's byte order")
        return self.lend(array, name)

    def allocate(self, like: Any, device: str, shape: tuple[int, ...], dtype: Dtype) -> Any:
        result = np.empty(shape, dtype)
        return result, Array.from_buffer(result) if shape else self.lend(result, "the result")

    def wrap(self, array: Array) -> Any:
        return dense.to_numpy(array)


class Cupy(Library):
    # The native half orders each call with the current stream, so these exports need not.

    def lend(self, array: Any, name: str) -> Array:
        return Array.from_dlpack(array.__dlpack__(stream=-1), mutable=True)

    def allocate(self, like: Any, device: str, shape: tuple[int, ...], dtype: Dtype) -> Any:
        with like.device:
            result = sys.modules["cupy"].empty(shape, dtype)
        return result, Array.from_dlpack(result.__dlpack__(stream=-1), mutable=True, fresh=True)

    def stream(self, like: Any) -> int:
        return int(sys.modules["cupy"].cuda.get_current_stream(like.device.id).ptr)

    def wrap(self, array: Array) -> Any:
        cupy = sys.modules["cupy"]
        with cupy.cuda.Device(array.dlpack_device()[1]):
            return cupy.from_dlpack(DeviceArray(array))


class Torch(Library):
    def lend(self, array: Any, name: str) -> Array:
        torch = sys.modules["torch"]
        refuse_gradient(array, name)
        refuse_tracer(array, name)
        if array.layout != torch.strided:
            raise TypeError(f"{name} has the layout {array.layout}, not a dense one")
        if array._is_zerotensor():  # Autograd's zeros have no memory.
            array = torch.zeros(array.shape, dtype=array.dtype, device=array.device)
        check_storage(array, name)
        if array.dtype == torch.bfloat16:
            array = array.float()
        # A tensor may only note that it is conjugated or negated, which DLPack cannot pass on.
        if array.is_conj() or array.is_neg():
            array = array.resolve_conj().resolve_neg()
        return Array.from_dlpack(torch.to_dlpack(array), mutable=True)

    def lend_output(self, array: Any, name: str) -> Array:
        torch = sys.modules["torch"]
        if array.is_conj() or array.is_neg() or array.dtype == torch.bfloat16:
            raise TypeError(f"{name} is bfloat16, or a conjugated or negated view")
        if array._is_zerotensor():
            raise ValueError(f"{name} is read-only")
        items = self.lend(array, name)
        note_change(array)
        return items

    def allocate(self, like: Any, device: str, shape: tuple[int, ...], dtype: Dtype) -> Any:
        torch = sys.modules["torch"]
        result = like.new_empty(shape, dtype=getattr(torch, dtype.type.__name__))
        return result, Array.from_dlpack(torch.to_dlpack(result), mutable=True, fresh=True)

    def stream(self, like: Any) -> int:
        return current_stream(like.get_device())

    def wrap(self, array: Array) -> Any:
        return sys.modules["torch"].from_dlpack(DeviceArray(array))


class Foreign(Library):
    """Any other producer of DLPack or of the CUDA array interface."""

    def lend(self, array: Any, name: str) -> Array:
        if isinstance(array, DeviceArray):
            return array._array
        if hasattr(array, "__dlpack__"):
            stream = _DEFAULT_STREAMS.get(array.__dlpack_device__()[0])
            try:
                capsule = array.__dlpack__(stream=stream, max_version=_DLPACK_VERSION)
            except TypeError:  # The producer predates DLPack 1.
                capsule = array.__dlpack__(stream=stream)
            return Array.from_dlpack(capsule)
        facts = array.__cuda_array_interface__
        if facts.get("mask") is not None:
            raise NotImplementedError(f"{name} has a mask, which is not supported")
        layout = facts["typestr"], facts["shape"], facts.get("strides")
        return Array.from_cuda_interface(array, facts["data"], *layout, facts.get("stream"))

    def allocate(self, like: Any, device: str, shape: tuple[int, ...], dtype: Dtype) -> Any:
        items = Array.zeros(device, shape, dtype.str)
        return self.wrap(items), items

    def settle(self, device: str) -> None:
        # The producer's later work may be on any stream, so only waiting orders it after ours.
        _native.synchronize(device)

    def present(self, like: Any, result: Any) -> Any:
        if not hasattr(like, "__array_namespace__"):
            return result
        return like.__array_namespace__().from_dlpack(result)

    def wrap(self, array: Array) -> Any:
        return NUMPY.wrap(array) if array.device == "cpu" else DeviceArray(array)


NUMPY, CUPY, TORCH, FOREIGN = Numpy(), Cupy(), Torch(), Foreign()
# The origin of a matrix that shows tensors even on the CPU, whether or not a gradient is asked.
TORCH_ALWAYS = Torch()


def library_of(array: object) -> Library:
    """Whose array this is. Lists and the like are numpy's."""
    if isinstance(array, np.ndarray):
        return NUMPY
    if (cupy := sys.modules.get("cupy")) and isinstance(array, cupy.ndarray):
        return CUPY
    if is_tensor(array):
        return TORCH
    is_foreign = hasattr(array, "__dlpack__") or hasattr(array, "__cuda_array_interface__")
    return FOREIGN if is_foreign else NUMPY


def lend(array: object, name: str) -> Array:
    return library_of(array).lend(array, name)


def library_for(device: str, origin: Library) -> Library:
    """The library in which a matrix shows its arrays, given where they came from."""
    if origin is TORCH_ALWAYS:
        return TORCH
    if device == "cpu":
        return NUMPY
    if origin in (CUPY, TORCH):
        return origin
    if "cupy" in sys.modules:
        return CUPY
    torch = sys.modules.get("torch")
    return TORCH if torch and torch.cuda.is_available() else FOREIGN
