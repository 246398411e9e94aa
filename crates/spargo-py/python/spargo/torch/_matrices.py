"""A matrix as tensors, and the work on its values that PyTorch does and so can differentiate."""

import operator
from typing import Any

import numpy as np
import torch

from .._interop.numbers import named_dtype
from .._interop.tensors import is_compiled, is_half, is_tensor
from .._methods.base import Base, bound
from .._native import Array, Matrix
from .._ops import elementwise
from .._storage import Storage
from . import _derivatives as derivatives
from ._lending import lent_places, lent_values
from ._operators import snapshot, summed_in
from ._patterns import (
    Places,
    constant,
    keep,
    pattern_of,
    places_of,
    torch_device,
    transposed,
    unobserved,
)


def stored_places(storage: Storage) -> Places:
    if storage.holds is None and not is_compiled():
        return lent_places(storage)
    places: Places = storage.deferred.places if storage.holds is None else storage.places
    return places


def data_of(storage: Storage, *partners: Any) -> Any:
    """The stored values. Later edits will not reach a backward pass to one of the `partners`."""
    if storage.holds is not None:
        return storage.holds
    values = storage.deferred.values if is_compiled() else constant(lent_values(storage))
    # PyTorch notices edits of the tensors that it was given, but not those of our own memory.
    is_saved = torch.is_grad_enabled() and any(
        is_tensor(it) and it.requires_grad for it in partners
    )
    is_tracked = values.requires_grad or torch.autograd.forward_ad._current_level >= 0
    return snapshot(values) if is_saved and not is_tracked else values


def entries_of(matrix: Base, *partners: Any) -> Any:
    """The value at each of the `stored_places`."""
    places, values = stored_places(matrix._storage), data_of(matrix._storage, *partners)
    if places.positions is not None:
        values = values.flatten().index_select(0, constant(places.positions))
    if places.is_mirrored is not None:
        values = torch.where(constant(places.is_mirrored), values.conj(), values)
    return values.conj() if matrix._conjugated else values


def oriented_places(matrix: Base) -> Places:
    places = stored_places(matrix._storage)
    if matrix._transposed:
        return transposed(places)[0]  # type: ignore[no-any-return]
    return (
        places if places.positions is None else Places(places.indptr, places.indices, places.shape)
    )


def oriented(matrix: Base, *partners: Any) -> tuple[Places, Any]:
    """The places and the values of any matrix or view, as general CSR."""
    values = entries_of(matrix, *partners)
    if matrix._transposed:
        values = values.index_select(0, constant(transposed(stored_places(matrix._storage))[1]))
    return oriented_places(matrix), values


def csr_of(places: Places, values: Any) -> Any:
    return bound("csr", Storage.of_tensors(places, values))


def floating(dtype: Any) -> Any:
    """The type itself, or the narrowest that numpy would hold such integers in."""
    if dtype.is_floating_point or dtype.is_complex:
        return dtype
    return torch.float32 if dtype.itemsize <= 2 else torch.float64


def with_values(storage: Storage, values: Any) -> Storage:
    places = stored_places(storage)
    values = values if values.is_floating_point() or values.is_complex() else values.double()
    if places.positions is not None:
        return _with_stored_values(storage, values)  # type: ignore[no-any-return]
    if values.ndim != 1 or values.shape[0] != places.indices.shape[0]:
        raise ValueError(f"data has shape {tuple(values.shape)}, not {tuple(places.indices.shape)}")
    if values.device != places.indices.device:
        raise ValueError(f"the matrix is on {places.indices.device} but data is on {values.device}")
    return Storage.of_tensors(places, values)


@torch._disable_dynamo  # type: ignore[untyped-decorator]
def _with_stored_values(storage: Storage, values: Any) -> Storage:
    """For blocks or one triangle, which only a native matrix can stand for."""
    values = values.to(summed_in(values.dtype)).resolve_conj()
    values = values.mT.contiguous().mT if storage.is_column_major else values.contiguous()
    matrix, shared = elementwise.with_data(storage, values)
    result = Storage(matrix, storage.origin, shared)
    result.places = storage.places
    return result


def moved(storage: Storage, device: str) -> Storage:
    """A storage of tensors, on another device."""
    own, target = storage.places, torch_device(device)
    with unobserved():
        keep(places := Places(own.indptr.to(target), own.indices.to(target), own.shape))
    return Storage.of_tensors(places, storage.holds.to(target))


def cast_values(values: Any, dtype: Any, copy: bool) -> Any:
    """The values in a type that numpy or PyTorch names, or None if it is no floating one."""
    if not isinstance(dtype, torch.dtype):
        dtype = getattr(torch, named_dtype(dtype).name, torch.bool)
    if values.is_complex() and not dtype.is_complex:
        raise TypeError(f"{dtype} cannot hold the imaginary parts of {values.dtype} values")
    return values.to(dtype, copy=copy) if dtype.is_floating_point or dtype.is_complex else None


def multiplied(matrix: Base, factor: Any, by: Any = operator.mul) -> Any:
    """The elementwise product or quotient with a number, or with a dense tensor that broadcasts."""
    factor = factor.item() if isinstance(factor, np.number) else factor
    if not is_tensor(factor) or factor.ndim == 0:
        is_complex = factor.is_complex() if is_tensor(factor) else isinstance(factor, complex)
        if not is_complex or stored_places(matrix._storage).is_mirrored is None:
            if is_complex and matrix._conjugated:
                factor = factor.conj() if is_tensor(factor) else factor.conjugate()
            return matrix.with_values(by(data_of(matrix._storage, factor), factor))
        places, values = oriented(matrix, factor)
        return csr_of(places, by(values, factor))
    factor = factor if factor.ndim > 1 else factor[None]
    if factor.ndim > 2 or any(factor.shape[at] not in (1, matrix.shape[at]) for at in (0, 1)):
        raise ValueError(f"inconsistent shapes: {matrix.shape} and {tuple(factor.shape)}")
    places, values = oriented(matrix, factor)
    rows = places.rows() if factor.shape[0] > 1 else 0
    columns = constant(places.indices) if factor.shape[1] > 1 else 0
    return csr_of(places, by(values, factor[rows, columns]))


def total(matrix: Base, by_row: bool | None, factor: float) -> Any:
    """A multiple of the sums of the rows, of the columns, or of all."""
    values, places = entries_of(matrix), stored_places(matrix._storage)
    summed = values.to(summed_in(values.dtype))
    if by_row is None:
        return (factor * summed.sum()).to(values.dtype)
    is_transposed = by_row == matrix._transposed
    ones = summed.new_ones(places.shape[0 if is_transposed else 1])
    sums = derivatives.multiply(*places.arguments(), summed, ones, is_transposed)
    return (factor * sums).to(values.dtype)


def combined(alpha: Any, a: Base, beta: Any, b: Base) -> Any:
    """αA + βB, as CSR."""
    if a.shape != b.shape:
        raise ValueError(f"inconsistent shapes: {a.shape} and {b.shape}")
    (own, first), (other, second) = oriented(a, alpha), oriented(b, beta)
    if first.device != second.device:
        raise ValueError(f"the matrix is on {first.device} but the other is on {second.device}")
    first, second = alpha * first, beta * second
    if own.indices is other.indices:
        return csr_of(own, first + second)
    places, *positions = _union(own, other)
    dtype = torch.promote_types(first.dtype, second.dtype)
    values = first.new_zeros(places.indices.shape, dtype=dtype)
    for at, term in zip(positions, (first, second), strict=True):
        values = values.index_add(0, constant(at), term.to(dtype))
    return csr_of(places, values)


@torch._disable_dynamo  # type: ignore[untyped-decorator]
def _union(*terms: Places) -> tuple[Any, ...]:
    """The union of two patterns, and where in it each one's entries are."""
    with unobserved():
        patterns = [pattern_of(*it.arguments()) for it in terms]
        a, b = (Matrix.of_pattern(it, Array.zeros(it.device, (it.nnz,), "f4")) for it in patterns)
        pattern = a.add(1, 1, b).pattern
        assert pattern is not None
        places = places_of(pattern)
        return places, *(positions_in(places, it.rows(), it.indices) for it in terms)


def positions_in(places: Places, rows: Any, columns: Any) -> Any:
    """The position of the entry at each of these places, all of which the pattern has."""
    height, width = places.shape
    if height * width >= 2**63:
        raise OverflowError(f"the places of a {height}×{width} matrix cannot be numbered")
    return torch.searchsorted(places.rows() * width + places.indices, rows.long() * width + columns)


def autocast(*operands: Any, least: Any = None) -> list[Any]:
    """Dense operands in one type that holds the `least`, or under autocast in half precision."""
    dtype, device = floating(operands[0].dtype) if least is None else least, operands[0].device.type
    for it in operands:
        dtype = torch.promote_types(dtype, floating(it.dtype))
    if summed_in(dtype) is torch.float32 and is_autocast(device):
        dtype = torch.get_autocast_dtype(device)
    return [it.to(dtype) for it in operands]


def is_autocast(device: str) -> bool:
    return device in ("cpu", "cuda") and bool(torch.is_autocast_enabled(device))


def factors(values: Any, x: Any, stays_half: bool = False) -> tuple[Any, Any]:
    """A matrix's values and a dense operand, in the types that the operators take."""
    (x,) = autocast(x, least=None if stays_half and is_half(x.dtype) else values.dtype)
    return values.to(summed_in(x.dtype)), x
