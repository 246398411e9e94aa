"""A matrix in another format, type or shape, on another device, or as another library's."""

from copy import deepcopy
from typing import TYPE_CHECKING, Any, Self, cast

import numpy as np
from numpy.typing import DTypeLike

from .. import _native
from .._interop.devices import device_name
from .._interop.numbers import Pair, named_dtype, pair
from .._interop.readers import reader
from .._interop.tensors import is_half
from .._ops import convert, elementwise, export, extract
from .._ops.construct import Wanted, apart, build
from .._ops.convert import Order
from .._storage import Storage
from .base import KINDS, Base, bound, kind_of

if TYPE_CHECKING:
    from .._formats import coo_array, csc_array
    from .._matrix import bsr_array, csr_array, sparray


class Conversion(Base):
    @property
    def T(self) -> "sparray":
        """The transpose, as a view. That of a CSR matrix is a CSC one, with the same arrays."""
        return self._viewed(not self._transposed, self._conjugated)

    @property
    def H(self) -> "sparray":
        """The conjugate transpose, as a view."""
        return self._viewed(not self._transposed, not self._conjugated)

    def _viewed(self, transposed: bool, conjugated: bool) -> "sparray":
        stored = "csr" if self._storage.holds is not None else None
        kind = "view" if transposed or conjugated else stored or kind_of(self._storage.unchecked)
        kind = "coo" if self._kind == "coo" and not conjugated else kind
        return cast("sparray", bound(kind, self._storage, transposed, conjugated))

    def transpose(self, axes: Pair | None = None, copy: bool = False) -> "sparray":
        """The transpose, as a view of this matrix or of a copy. ``A.T.tocsr()`` stores it."""
        if axes is not None and tuple(axes) != (1, 0):
            raise ValueError(f"axes is {axes}, not (1, 0) or None")
        return (self.copy() if copy else self).T

    def copy(self) -> Self:
        """A matrix with its own values. It shares the pattern, and so the plans."""
        storage = self._storage
        if storage.needs_torch():
            return self.with_values(self._tensor().clone())
        return self._like(storage.derived(convert.scaled(storage.matrix())))

    def conj(self, copy: bool = True) -> Self:
        """The conjugate, as a new matrix."""
        storage = self._storage
        if storage.needs_torch():
            return self.with_values(self._tensor().conj().clone())
        return self._like(storage.derived(convert.scaled(storage.matrix(), conjugate=True)))

    conjugate = conj

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Self:
        """The matrix with values of another type. Imaginary parts are never dropped.

        Integers and booleans are held as float64. With ``torch.float16`` or ``torch.bfloat16``, the
        values are a tensor of that type.
        """
        if is_half(dtype) or self._storage.needs_torch():
            from ..torch._matrices import cast_values

            if (values := cast_values(self._tensor(), dtype, copy)) is not None:
                return self.with_values(values)
        if reader(self.device).needs_scipy:
            return cast(Self, self.to_scipy().astype(dtype, copy=False))
        named, storage = named_dtype(dtype), self._storage
        if named == self.dtype and not storage.is_boolean and not copy:
            return self
        result = apart(storage, elementwise.held_as(storage.matrix(), named))
        result.is_boolean = named.kind == "b"
        return self._like(result)

    def to(self, device: object) -> Self:
        """The matrix itself if it is on the device, and else a copy there."""
        name, storage = device_name(device), self._storage
        if name == self.device:
            return self
        if storage.holds is not None:
            from ..torch._matrices import moved

            return self._like(moved(storage, name))
        return self._like(storage.derived(convert.moved(storage.matrix(), name)))

    def tocsr(self, copy: bool = False) -> "csr_array":
        """The matrix as CSR. A block's zeros stay; ``prune(0)`` removes them."""
        if self._kind == "csr":
            return cast("csr_array", self.copy() if copy else self)
        if self._storage.needs_torch():
            from ..torch._matrices import oriented

            places, values = oriented(self)
            return cast("csr_array", bound("csr", Storage.of_tensors(places, values.clone())))
        return cast("csr_array", self._derived(convert.as_csr(self._matrix())))

    def tocsc(self, copy: bool = False) -> "csc_array":
        """The matrix in compressed sparse column form."""
        if self._kind == "csc":
            return cast("csc_array", self.copy() if copy else self)
        storage = apart(self._storage, self._general(transposed=True))
        return cast("csc_array", bound("csc", storage, True, old=self._is_old))

    def tocoo(self, copy: bool = False) -> "coo_array":
        """The matrix in coordinate form, with its entries in the order in which they are stored."""
        if self._kind == "coo":
            return cast("coo_array", self.copy() if copy else self)
        storage = apart(self._storage, self._stored())
        return cast("coo_array", bound("coo", storage, self._transposed, old=self._is_old))

    def tobsr(
        self, blocksize: Pair | None = None, copy: bool = False, *, order: Order | None = None
    ) -> "bsr_array":
        """The matrix in blocks of this shape, which need not divide it.

        `order` is ``"C"`` for row-major blocks and ``"F"`` for column-major ones. By default both
        are as they were, or for CSR (1, 1) and ``"C"``.

        >>> import spargo
        >>> spargo.eye_array(4).tobsr((2, 2))
        <bsr_array of float64 with shape (4, 4) and 8 stored values in 2×2 blocks, on cpu>
        """
        matrix = self._matrix()
        result = convert.blocked(matrix, blocksize, order)
        if result is matrix and self._kind == "bsr" and not copy:
            return cast("bsr_array", self)
        return cast("bsr_array", self._derived(result))

    def tolil(self, copy: bool = False) -> Any:
        """scipy's list of lists, on the host."""
        return self.to_scipy().tolil()

    def todok(self, copy: bool = False) -> Any:
        """scipy's dictionary of keys, on the host."""
        return self.to_scipy().todok()

    def todia(self, copy: bool = False) -> Any:
        """scipy's matrix of diagonals, on the host."""
        return self.to_scipy().todia()

    def asformat(self, format: str | None, copy: bool = False) -> Any:
        """What the method for this format gives, such as `tocsc` for ``"csc"``. None is its own."""
        if format is None:
            return self.copy() if copy else self
        if format not in ("csr", "csc", "coo", "bsr", "lil", "dok", "dia"):
            raise ValueError(f"the format {format!r} is unknown")
        result = getattr(self, f"to{format}")(copy=copy)
        # The caller is about to read the arrays, so they must hold both triangles.
        is_half = format == "csr" and result.structure in convert.MIRRORED
        return result.to_general() if is_half else result

    def reshape(self, *shape: Any, order: Order = "C", copy: bool = False) -> Any:
        """A new matrix of the same items, read by rows, or with ``"F"`` by columns."""
        wanted = _completed(shape[0] if len(shape) == 1 else shape, self.shape[0] * self.shape[1])
        if order not in ("C", "F"):
            raise ValueError(f"order is {order!r}, not 'C' or 'F'")
        is_flat = len(wanted) == 1
        by_columns = order == "F"
        sides = pair((1, *wanted) if is_flat else wanted[:: -1 if by_columns else 1], "shape")
        storage = self._storage.derived(_native.reshape(self._general(by_columns), sides))
        if is_flat:
            return self._sparse_line(storage, is_column=False)
        return bound("coo", storage, by_columns, old=self._is_old)

    def resize(self, *shape: Any) -> None:
        """Cut the matrix, or pad it with zeros, in place. Its views keep the old matrix."""
        rows, columns = pair(shape[0] if len(shape) == 1 else shape, "shape")[
            :: -1 if self._transposed else 1
        ]
        old, blocks = self._stored(), self._storage.unchecked.blocks
        height, width = min(rows, old.shape[0]), min(columns, old.shape[1])
        rest = Wanted((rows - height, columns - width), self.dtype, self.device)
        kept = _native.select(old, (0, 1, height), (0, 1, width))
        new = _native.block_diagonal([kept, build(rest.shape, rest).matrix()])
        self._bind(self._storage.derived(new.blocked(*blocks) if blocks else new), self._transposed)

    def toarray(self, order: Order | None = None, *, out: Any = None) -> Any:
        """The matrix as a dense numpy array, whatever its device, or in `out`, on its device."""
        if order == "F" and out is None:
            return extract.to_array(self._general(transposed=True), None).T
        return extract.to_array(self._matrix(), out)

    def todense(self, order: Order | None = None, out: Any = None) -> Any:
        """As `toarray`."""
        return self.toarray(order, out=out)

    def to_scipy(self, copy: bool = True) -> Any:
        """scipy's matrix of the same class. That of a view is CSR or BSR.

        Without `copy` it shares the values if it can.
        """
        if self._kind in ("csc", "coo") or self._is_old:
            import scipy.sparse

            stored = export.to_scipy(self._storage, self._storage.matrix(), copy)
            name = KINDS[self._kind, self._is_old].__name__
            return getattr(scipy.sparse, name)(stored.T if self._transposed else stored)
        return export.to_scipy(self._storage, self._matrix(), copy)

    # scipy's functions ask these of whatever its `issparse` accepts.

    def _asfptype(self) -> Self:
        return self

    def _deduped_data(self) -> Any:
        reader(self.device)
        return self.data

    @property
    def _shape_as_2d(self) -> Pair:
        return self.shape

    def to_cupy(self, copy: bool = True) -> Any:
        """CuPy's ``csr_matrix``, on this matrix's card or else on CuPy's current one."""
        import cupy

        device = device_name(cupy.cuda.Device()) if self.device == "cpu" else self.device
        return export.to_cupy(self._storage, self._matrix(), device, copy)

    def to_torch(self, copy: bool = True) -> Any:
        """PyTorch's CSR or BSR tensor, on this matrix's device."""
        return export.to_torch(self._storage, self._matrix(), copy)

    def __copy__(self) -> Self:
        if self._storage.holds is not None:
            return self.with_values(self._storage.holds)
        return self._like(self._storage.sharing(self._storage.current()))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        if self._storage.holds is not None:
            return self.with_values(deepcopy(self._storage.holds, memo))
        copied = type(self).__new__(type(self))
        copied.__setstate__(self.__getstate__())
        return copied

    def __getstate__(self) -> dict[str, Any]:
        matrix = self._storage.unchecked
        return {
            "arrays": export.host_arrays(self._storage),
            "shape": matrix.shape,
            "blocks": matrix.blocks,
            "structure": matrix.structure,
            "device": self.device,
            "view": (self._transposed, self._conjugated),
            "boolean": self._storage.is_boolean,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        loaded = build(state["arrays"], Wanted(state["shape"], device=device_name(state["device"])))
        matrix = loaded.matrix()
        if state["blocks"] != matrix.blocks:
            matrix = matrix.blocked(*state["blocks"])
        if state["structure"] != "general":
            matrix = matrix.declared(state["structure"])
        loaded.is_boolean = state.get("boolean", False)
        # Arrays that came out of band are read-only, or are still the pickled matrix's.
        self._bind(apart(loaded, matrix), *state["view"])


def _completed(shape: Any, count: int) -> tuple[int, ...]:
    """The shape of so many items, with a side of -1 worked out."""
    sides = np.atleast_1d(np.asarray(shape, object)).tolist()
    if len(sides) not in (1, 2):
        raise ValueError(f"shape is {shape}; convert with A.to_scipy() for more dimensions")
    if sides.count(-1) == 1 and (known := -int(np.prod(sides))) > 0:
        sides[sides.index(-1)] = count // known
    return tuple(sides)
