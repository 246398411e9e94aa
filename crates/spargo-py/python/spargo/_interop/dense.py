"""Copying, casting and moving native arrays: by numpy on the CPU, and by a kernel on a card."""

from typing import Any, TypeAlias

import numpy as np

from .._native import Array
from .numbers import Dtype

Host: TypeAlias = np.ndarray[Any, Any]


def interface(array: Array) -> dict[str, Any]:
    """The entries that numpy's array interface and CUDA's share."""
    return {
        "version": 3,
        "shape": array.shape,
        "strides": None if array.is_packed else array.strides,
        "typestr": array.dtype.str,
        "data": (array.export(), not array.writable),
    }


class _Base:
    """What a numpy view keeps alive."""

    def __init__(self, array: Array) -> None:
        self.array = array
        self.__array_interface__ = interface(array)


def to_numpy(array: Array) -> Host:
    """A view of an array on the CPU, and a copy of any other."""
    return np.asarray(_Base(moved(array, "cpu")))


def assign(target: Array, source: Array, factor: complex = 1, conjugate: bool = False) -> None:
    """Overwrite an array with a multiple of one on the same device, or of its conjugate."""
    if source.dtype.kind == "c" and target.dtype.kind != "c":
        raise TypeError(f"{target.dtype} cannot hold the imaginary parts of {source.dtype} values")
    if target.device != "cpu":
        target.convert_from(source, factor, conjugate)
        return
    items, result = to_numpy(source), to_numpy(target)
    if conjugate:
        items = np.conjugate(items, out=result)
    if factor != 1:
        np.multiply(items, factor, out=result, dtype=result.dtype)
    elif not conjugate:
        np.copyto(result, items)


def copied(
    source: Array, dtype: Dtype | None = None, factor: complex = 1, conjugate: bool = False
) -> Array:
    """A packed copy on the same device."""
    typestr = (source.dtype if dtype is None else dtype).str
    target = Array.zeros(source.device, source.shape, typestr)
    assign(target, source, factor, conjugate)
    return target


def packed(array: Array, dtype: Dtype) -> Array:
    """The array, or a copy if it needs one to be packed and of this type."""
    return array if array.is_packed and array.dtype == dtype else copied(array, dtype)


def usable(array: Array, dtype: Dtype) -> Array:
    """As `packed`, but a matrix may also be by columns, and have gaps between its lines."""
    return array if array.is_matrix and array.dtype == dtype else packed(array, dtype)


def moved(array: Array, device: str) -> Array:
    """The array if it is on the device, and else a packed copy there."""
    if array.device == device:
        return array
    target = Array.zeros(device, array.shape, array.dtype.str)
    target.copy_from(packed(array, array.dtype))
    return target


def check_device(name: str, found: str, expected: str) -> None:
    if found != expected:
        raise ValueError(
            f"the matrix is on {expected} but {name} is on {found}; move one of them, as with "
            f"A.to({found!r})"
        )
