"""What a matrix and its views share: a pattern, and values with their owner and their version."""

import math
import sys
import weakref
from functools import cached_property
from typing import Any, Literal, TypeVar

from ._interop import dense
from ._interop.device_array import DeviceArray
from ._interop.libraries import NUMPY, TORCH, Library, library_for
from ._interop.numbers import Dtype
from ._interop.owners import Converted, Owner, Tensor
from ._interop.tensors import is_compiled, is_tracked, note_change, refuse_gradient, refuse_tracer
from ._native import Array, Deferred, Matrix, coordinates

T = TypeVar("T")


class Version:
    """The values as they were at one time, for as long as a backward pass holds this."""

    def __init__(self, items: Array) -> None:
        self.items = items

    def listed(self) -> tuple[int, str, int]:
        """Their address, the name of their type and their number."""
        return self.items.items


class Values:
    """The memory of a matrix's values, and who else can write it.

    Values with no `owner` are ours alone, and every write to them is announced. A version of them
    is then the same memory, until it is about to be written or shown to other code.
    """

    def __init__(self, items: Array, owner: Owner | None = None) -> None:
        self.items, self.owner = items, owner
        # The versions of values that others can write, which are copies. The newest is last.
        self.copies: list[weakref.ref[Version]] = []
        # PyTorch's matrices that share the values, and that its own graphs may have saved.
        self.sparse_tensors: list[weakref.ref[Any]] = []
        self._version: weakref.ref[Version] | None = None
        self._host_view: weakref.ref[dense.Host] | None = None

    @property
    def tensor(self) -> Any:
        """The tensor that holds the values, if one does."""
        return self.owner and self.owner.tensor

    @property
    def host_view(self) -> Any:
        """The numpy array that shows the values, while it or a view of it is alive."""
        return _target(self._host_view)

    @property
    def is_private(self) -> bool:
        """Whether no other code can write the values."""
        return self.owner is None and self.host_view is None

    @property
    def may_be_cupys(self) -> bool:
        """Whether work on CuPy's current stream may be writing the values."""
        return self.owner is not None and self.owner.tensor is None and "cupy" in sys.modules

    def version(self) -> Version:
        """The present version of private values."""
        if (version := _target(self._version)) is None:
            version = Version(self.items)
            self._version = weakref.ref(version)
        return version

    def end_version(self) -> None:
        """Give the present version memory of its own, if anyone holds it."""
        if (version := _target(self._version)) is not None:
            version.items, self._version = dense.copied(self.items), None

    def give_away(self) -> None:
        """Note that other code is getting the address, for a time that we cannot tell."""
        self.end_version()
        self.owner = self.owner or Owner()

    def note_sparse_tensor(self, tensor: Any) -> None:
        living = [reference for reference in self.sparse_tensors if reference() is not None]
        self.sparse_tensors = [*living, weakref.ref(tensor)]

    def shared_with(self, library: Library, matrix: Matrix) -> Any:
        """The values of this matrix as a library's array, or None if that would not be safe."""
        if self.tensor is not None:
            # No other library's view would follow a tensor's memory when it moves.
            return self.tensor if library is TORCH else None
        if library is not NUMPY and not self.items.writable:
            return None  # Only numpy's arrays can be read-only.
        if library is NUMPY:
            self.end_version()
            if (view := self.host_view) is None:
                view = dense.to_numpy(shaped_values(matrix))
                self._host_view = weakref.ref(view)
            return view
        self.give_away()
        return library.wrap(shaped_values(matrix))


def _target(reference: "weakref.ref[T] | None") -> T | None:
    return None if reference is None else reference()


class Storage:
    """A native matrix, with what Python knows of its values.

    `unchecked` is that matrix for questions about its pattern. Its values may be freed memory,
    unless it comes from `current` or `matrix`. `origin` is the library of the source, and
    `is_boolean` says that the values stand for a source's booleans.

    A storage may instead be made of tensors: the `places` of a general CSR matrix, and the values
    that it `holds`. PyTorch's tracers can follow that, since the native matrix is made only when
    something asks for it. Any other storage lends itself as tensors through `deferred`.
    """

    places: Any = None
    holds: Any = None
    # What `deferred` has made of the values, and the items that it made that from.
    lent: tuple[Array, Any] | None = None

    def __init__(
        self,
        matrix: Matrix,
        origin: Library = NUMPY,
        values: Values | None = None,
        is_boolean: bool = False,
    ) -> None:
        self.origin, self.device, self.shape = origin, matrix.values.device, matrix.shape
        self.replace(matrix, values or Values(matrix.values))
        self.is_boolean = is_boolean
        self._host_indices: dict[str, dense.Host] = {}
        self.deferred = Deferred(weakref.ref(self))

    @staticmethod
    def of_tensors(places: Any, values: Any) -> "Storage":
        storage = Storage.__new__(Storage)
        storage.places, storage.holds, storage.shape = places, values, places.shape
        storage.origin, storage.is_boolean, storage._shown = TORCH, False, None
        storage._host_indices = {}
        return storage

    def hold(self, values: Any) -> None:
        """Give a storage of tensors other values, which are like those that it has."""
        self.holds = values
        for cached in "_native", "unchecked", "values", "_items":
            vars(self).pop(cached, None)

    @cached_property
    def _native(self) -> tuple[Matrix, Values]:
        native: tuple[Matrix, Values] = self.places.native(self.holds)
        return native

    # Only a storage of tensors gets as far as these.
    unchecked: Matrix = cached_property(lambda self: self._native[0])  # type: ignore[assignment]
    values: Values = cached_property(lambda self: self._native[1])  # type: ignore[assignment]
    dtype: Dtype = cached_property(lambda self: self._native[0].values.dtype)  # type: ignore[assignment]
    device: str = cached_property(lambda self: self._native[0].values.device)  # type: ignore[assignment]
    _items: Array | None = None

    def needs_torch(self) -> bool:
        """Whether work on the values must be PyTorch's own, to keep their type or their history."""
        return self.holds is not None or is_compiled() or is_tracked(self.values.tensor)

    def replace(self, matrix: Matrix, values: Values) -> None:
        """Take a matrix of the same pattern, and its values."""
        self.unchecked, self.values, self.dtype = matrix, values, matrix.values.dtype
        self.is_boolean = False
        self._items = values.items
        self._shown: Any = None
        if self.holds is not None:
            self.device, self.holds = matrix.values.device, None
            self.deferred = Deferred(weakref.ref(self))

    def repattern(self, matrix: Matrix) -> None:
        """Take a matrix of another pattern, whose values are new. Every view follows."""
        is_boolean, self._host_indices = self.is_boolean, {}
        self.shape, self.places = matrix.shape, None
        self.replace(matrix, Values(matrix.values))
        self.is_boolean = is_boolean

    def indices(self, name: Literal["offsets", "rows", "columns"]) -> Any:
        """A copy of one of the pattern's arrays, as another library's."""
        if (known := self._host_indices.get(name)) is not None:
            return known
        if name == "rows":
            items = coordinates(self.unchecked)[0]
        else:
            items = self.unchecked.indices(name == "columns", self.device)
        if self.device != "cpu":
            return library_for(self.device, self.origin).wrap(items)
        # numpy honours a read-only flag, so one copy serves every access.
        self._host_indices[name] = shown = NUMPY.wrap(items)
        shown.flags.writeable = False
        return shown

    def derived(self, matrix: Matrix) -> "Storage":
        """The storage of the same entries, or of some, in other memory."""
        return Storage(matrix, self.origin, is_boolean=self.is_boolean)

    def can_share(self, matrix: Matrix) -> bool:
        """Whether a matrix that was made from this one has the same values, in the same format."""
        return matrix.blocks == self.unchecked.blocks and matrix.values.overlaps(self.values.items)

    def sharing(self, matrix: Matrix) -> "Storage":
        """The storage of a matrix that can share these values."""
        return Storage(matrix, self.origin, self.values, self.is_boolean)

    def current(self) -> Matrix:
        """The matrix, with its values wherever their owner has them."""
        values = self.values
        if values.owner is not None and (moved := values.owner.moved_to()) is not None:
            values.items = flat_values(moved, self.dtype, self.device, self.is_column_major)
        if (items := values.items) is not self._items:
            self.unchecked, self._items = self.unchecked.with_values(items), items
        return self.unchecked

    def matrix(self) -> Matrix:
        """The matrix, for an operation that PyTorch can neither differentiate nor trace."""
        if self.holds is not None:
            refuse_tracer(self.holds, "the matrix's values")
        if self.values.owner is None:
            return self.unchecked
        if (tensor := self.values.tensor) is not None:
            refuse_gradient(tensor, "the matrix's values")
            refuse_tracer(tensor, "the matrix's values")
        return self.current()

    def prepare_write(self, name: str = "the matrix") -> Matrix:
        """The matrix, whose values the caller is about to overwrite."""
        matrix, values = self.matrix(), self.values
        if isinstance(values.owner, Converted):
            raise TypeError(f"{name} holds {values.tensor.dtype}; edit its data instead")
        if not matrix.values.writable:
            raise ValueError(f"{name} is read-only, as is the array that it shares; use copy()")
        values.end_version()
        if values.owner is not None:
            values.owner.note_change()
        for reference in values.sparse_tensors:
            if (tensor := reference()) is not None:
                note_change(tensor)
        self.is_boolean = False
        return matrix

    @property
    def is_column_major(self) -> bool:
        blocks = self.unchecked.blocks
        return blocks is not None and blocks[1]

    def data(self) -> Any:
        """The values as another library's array."""
        values = self.values
        if values.tensor is not None:
            return values.tensor
        library, matrix = library_for(self.device, self.origin), self.current()
        if library is NUMPY:
            return values.shared_with(library, matrix)
        if self._shown is None:
            shown = values.shared_with(library, matrix)
            self._shown = DeviceArray(shaped_values(matrix)) if shown is None else shown
            if library is TORCH and shown is not None:
                # A gradient can be asked of it at any later time, and it can be given other memory.
                values.owner = Tensor(shown)
        return self._shown

    def is_shown_as(self, array: object) -> bool:
        """Whether this is the array that `data` gave."""
        shown = self.values.tensor, self._shown, self.values.host_view
        return array is not None and any(array is it for it in shown)


def shaped_values(matrix: Matrix) -> Array:
    """The values, which for a block matrix are indexed by block, row and column."""
    if matrix.blocks is None:
        return matrix.values
    (height, width), column_major = matrix.blocks
    count = matrix.values.shape[0] // (height * width)
    if column_major:
        return matrix.values.reshaped((count, width, height)).transposed()
    return matrix.values.reshaped((count, height, width))


def flat_values(values: Array, dtype: Dtype, device: str, column_major: bool = False) -> Array:
    """The inverse of `shaped_values`. It copies only what it must."""
    stored = values.transposed() if column_major else values
    return dense.moved(dense.packed(stored, dtype), device).reshaped((math.prod(values.shape),))
