"""Keeping hold of another library's memory for longer than one call.

A reference to an array is not enough, since numpy and PyTorch can both free the memory of a live
one. numpy can be stopped. PyTorch cannot, so a tensor is looked at again before each use.
"""

import contextlib
import weakref
from typing import Any

import numpy as np

from .._native import Array
from .libraries import NUMPY, TORCH, library_of
from .tensors import is_tensor, note_change, wait_for_sharing


class Owner:
    """An array through which the caller can write the memory at any time."""

    tensor: Any = None

    def moved_to(self) -> Array | None:
        """The items, if they are somewhere else than when this was last asked."""
        return None

    def note_change(self) -> None:
        """Tell the owner's library that we overwrote the items."""


class Tensor(Owner):
    """A tensor, which ``share_memory_``, ``resize_``, ``set_`` and the like give other memory."""

    def __init__(self, tensor: Any) -> None:
        self.tensor = tensor
        self._form, self._place = self._look()

    def check_form(self) -> None:
        """Refuse a tensor that can no longer stand for the same items."""
        tensor, (shape, dtype, device, *_) = self.tensor, self._form
        if self._current_form() != self._form:
            raise RuntimeError(
                f"the matrix shares a {dtype} tensor of shape {tuple(shape)} on {device}, which "
                f"has been made one of {tensor.dtype}, shape {tuple(tensor.shape)} and strides "
                f"{tensor.stride()} on {tensor.device}; assign the new values to the matrix's data"
            )

    def moved_to(self) -> Array | None:
        form, place = self._look()
        if form == self._form and place == self._place:
            return None
        self.check_form()
        items = TORCH.lend(self.tensor.detach(), "the tensor that holds the matrix's values")
        self._place = place
        return items

    def note_change(self) -> None:
        note_change(self.tensor)

    def _current_form(self) -> tuple[Any, ...]:
        it = self.tensor
        return it.shape, it.dtype, it.device, it.stride(), it.is_conj(), it.is_neg()

    def _look(self) -> tuple[tuple[Any, ...], tuple[int, int]]:
        wait_for_sharing(storage := self.tensor.untyped_storage())
        return self._current_form(), (self.tensor.data_ptr(), storage.nbytes())


class Converted(Owner):
    """A tensor of a type or a layout that no native matrix has. The items are a copy of it."""

    def __init__(self, tensor: Any) -> None:
        self.tensor = tensor

    def moved_to(self) -> Array:
        return TORCH.lend(self.tensor.detach(), "the tensor that holds the matrix's values")


class ViewOfTensor(Owner):
    """What ``tensor.numpy()`` made, which is left with freed memory if the tensor's moves."""

    def __init__(self, tensor: Any) -> None:
        self._base, self._storage = tensor, tensor.untyped_storage()
        self._address = self._storage.data_ptr()

    def note_change(self) -> None:
        note_change(self._base)

    def moved_to(self) -> None:
        wait_for_sharing(self._storage)
        if self._storage.data_ptr() != self._address:
            raise RuntimeError(
                "the matrix shares a numpy view of a tensor whose memory has moved; give the "
                "matrix the tensor itself, by assigning it to the matrix's data"
            )


def borrow(source: Any, name: str, may_track: bool = False) -> tuple[Array, Owner | None]:
    """The items of an array, to keep. They have no owner if they had to be copied.

    A tensor that needs a gradient is refused, unless the caller `may_track` it through its owner.
    """
    library = library_of(source)
    if library is NUMPY:
        return _borrow_host(source, name)
    items = library.lend(source.detach() if may_track and library is TORCH else source, name)
    if library is not TORCH:
        return items, Owner()
    return items, Tensor(source) if items.span[0] == source.data_ptr() else None


def _borrow_host(source: Any, name: str) -> tuple[Array, Owner | None]:
    array: Any = np.asarray(source)
    items = NUMPY.lend(array, name)
    if isinstance(source, list | tuple) or not array.dtype.isnative:
        return items, None
    while isinstance(array.base, np.ndarray):
        array = array.base
    if is_tensor(array.base):
        return items, ViewOfTensor(array.base)
    # Even ``resize(refcheck=False)`` spares an array that has a weak reference, and a mapped file
    # or shared memory is not closed while it has a view.
    pins: list[object] = [weakref.ref(array)]
    with contextlib.suppress(TypeError):
        pins.append(memoryview(array.base))
    return items.keeping(pins), Owner()
