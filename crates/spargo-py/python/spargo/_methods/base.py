"""What a matrix is: a storage, a way of looking at it, and a class for its results."""

from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

from .._interop.libraries import library_for
from .._interop.numbers import Dtype, Pair
from .._interop.readers import Reader, reader
from .._interop.tensors import is_tensor
from .._native import Array, Matrix
from .._ops import convert, elementwise, export, multiply
from .._ops.construct import Wanted, apart, build, is_sparse
from .._protocols import Protocols
from .._storage import Storage

if TYPE_CHECKING:
    from .._matrix import sparray

# Each public class, by its format and by whether it is one of scipy's older "matrix" classes.
# They enter themselves, which lets the methods here make results of classes that extend them.
KINDS: dict[tuple[str, bool], Any] = {}


def bound(
    kind: str,
    storage: Storage,
    transposed: bool = False,
    conjugated: bool = False,
    *,
    old: bool = False,
) -> Any:
    """A matrix of this kind over the storage."""
    matrix = KINDS[kind, old].__new__(KINDS[kind, old])
    matrix._bind(storage, transposed, conjugated)
    return matrix


def kind_of(matrix: Matrix) -> str:
    return "bsr" if matrix.blocks else "csr"


def sparse_operand(other: Any) -> "sparray | None":
    """Any library's sparse matrix as ours, to be read during one call. Anything else gives None."""
    if isinstance(other, KINDS["vector", False]):
        other = other._row
    elif isinstance(other, KINDS["frozen", False]):
        other = other._entries()
    elif is_sparse(other):
        storage = build(other.reshape((1, -1)) if len(other.shape) == 1 else other, Wanted())
        other = bound(kind_of(storage.unchecked), storage)
    return other if isinstance(other, Base) else None  # type: ignore[return-value]


class Base(Protocols):
    ndim = 2
    _kind: ClassVar[str]
    _is_old: ClassVar[bool] = False

    def __init_subclass__(cls, kind: str | None = None) -> None:
        if kind is not None:
            cls._kind, KINDS[kind, cls._is_old] = kind, cls

    def _bind(self, storage: Storage, transposed: bool = False, conjugated: bool = False) -> None:
        self._storage, self._transposed, self._conjugated = storage, transposed, conjugated
        rows, columns = storage.shape
        self._shape = (columns, rows) if transposed else (rows, columns)
        self._op = multiply.op_of(transposed, conjugated)

    def _like(self, storage: Storage) -> Self:
        """The same kind of matrix or view, of other storage."""
        result = type(self).__new__(type(self))
        result._bind(storage, self._transposed, self._conjugated)
        return result

    if TYPE_CHECKING:

        def _matrix(self) -> Matrix: ...  # `sparray` has it.

    def _general(self, transposed: bool = False) -> Matrix:
        """This matrix as general CSR, or else its transpose."""
        matrix = self._storage.matrix().general()
        return convert.viewed(matrix, transposed != self._transposed, self._conjugated)

    def _stored(self) -> Matrix:
        """`_general` of whichever way round the entries are stored, so that none is moved."""
        return self._general(self._transposed)

    def _result(self, matrix: Matrix, is_boolean: bool = False) -> "sparray":
        """The result of work on `_stored`, which has new values, in this matrix's format."""
        kind = "coo" if self._kind == "coo" else "csc" if self._transposed else "csr"
        storage = Storage(matrix, self._storage.origin, is_boolean=is_boolean)
        result: sparray = bound(kind, storage, self._transposed, old=self._is_old)
        return result

    def _derived(self, matrix: Matrix) -> Any:
        """A CSR or block matrix of the same entries, or of some, with values of its own."""
        return bound(kind_of(matrix), apart(self._storage, matrix), old=self._is_old)

    def _tensor(self) -> Any:
        """`data` as a tensor, with its history."""
        from ..torch._matrices import data_of

        return data_of(self._storage)

    def _shown(self, items: Array) -> Any:
        return library_for(self.device, self._storage.origin).wrap(items)

    def _dense_line(self, items: Array, is_column: bool) -> Any:
        """An item for each row, if they make a column, or else for each column."""
        return self._shown(items)

    def _sparse_line(self, storage: Storage, is_column: bool) -> Any:
        """The same for a sparse result, which is stored as one row."""
        return KINDS["vector", False](bound("csr", storage))

    def _indices(self, name: Literal["offsets", "rows", "columns"], asker: Reader) -> Any:
        if self._kind == "view":
            self.format  # noqa: B018 (It raises if the arrays would mislead.)
        indices = self._storage.indices(name)
        return indices.copy() if asker.needs_own_indices else indices

    @property
    def shape(self) -> Pair:
        """The numbers of rows and of columns, without the padding of any blocks."""
        return self._shape

    @property
    def dtype(self) -> Dtype:
        """float32, float64, complex64 or complex128."""
        return self._storage.dtype

    @property
    def device(self) -> str:
        """Where the matrix is: ``"cpu"``, ``"cuda:0"``, ``"hip:0"``."""
        return self._storage.device

    @property
    def nnz(self) -> int:
        """The number of stored values, zeros included."""
        storage = self._storage
        return int((storage.unchecked.values if storage.holds is None else storage.holds).shape[0])

    size = nnz

    @property
    def format(self) -> str:
        """``"csr"``, ``"csc"``, ``"coo"`` or ``"bsr"``: the arrays have scipy's meaning.

        A view that conjugates or that transposes blocks, one stored triangle and a shape that its
        blocks do not divide have no format, since code that went by it would see another matrix.
        """
        reader(self.device)
        matrix = self._storage.unchecked
        if (self._conjugated and self.dtype.kind == "c") or (self._transposed and matrix.blocks):
            cause = "is a view; use tocsr()"
        elif matrix.structure in convert.MIRRORED:
            cause = "stores one triangle; use to_general()"
        elif export.padded_shape(matrix) != matrix.shape:
            cause = "has blocks that do not divide its shape; use tocsr()"
        else:
            return "coo" if self._kind == "coo" else "csc" if self._transposed else kind_of(matrix)
        raise AttributeError(f"the matrix has none of scipy's formats, as it {cause} or to_scipy()")

    @property
    def data(self) -> Any:
        """The stored values, to read or edit in place. A view shows those of its matrix.

        They are the tensor that the matrix shares, if there is one. Otherwise they are a numpy
        array on the CPU, and on a GPU an array of the library that the matrix came from, or else of
        CuPy or PyTorch if one is imported, or else a `DeviceArray`. Assigning an array of the same
        shape replaces them, and keeps the pattern's plans. A view then parts from its matrix.
        """
        if self._storage.holds is not None:
            return self._storage.holds
        keeps = reader(self.device).keeps_values
        return self._storage.data().copy() if keeps else self._storage.data()

    @data.setter
    def data(self, data: Any) -> None:
        storage = self._storage
        is_view = self._kind == "view"
        # `A.data *= 2` ends here. A tensor is looked at anew, as its type may have been changed.
        if storage.is_shown_as(data) and (is_view or not is_tensor(data)):
            return
        matrix, values = elementwise.with_data(storage, data)
        if is_view:
            self._storage = Storage(matrix, storage.origin, values)
        else:
            storage.replace(matrix, values)

    def with_values(self, values: Any) -> Self:
        """A matrix with this one's pattern and plans, and other values in the place of `data`.

        It shares them if it can. PyTorch's gradients flow to them, and a tensor may be of half
        precision.

        >>> import spargo
        >>> spargo.csr_array([[1.0, 0.0, 2.0]]).with_values([5.0, 7.0]).toarray()
        array([[5., 0., 7.]])
        """
        storage = self._storage
        if is_tensor(values):
            from ..torch._matrices import with_values

            return self._like(with_values(storage, values))
        matrix, shared = elementwise.with_data(storage, values)
        return self._like(Storage(matrix, storage.origin, shared))

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if hasattr(type(self), name):
                return object.__getattribute__(self, name)  # A property has its own reason.
            raise AttributeError(
                f"spargo's {type(self).__name__} has no attribute {name!r}; if scipy's has, "
                "convert with A.to_scipy()"
            )

    def __repr__(self) -> str:
        matrix, is_view = self._storage.unchecked, self._kind == "view"
        views = ["conjugated"] * self._conjugated + ["transposed"] * (self._transposed and is_view)
        name = f"{kind_of(matrix)}_array" if is_view else type(self).__name__
        kind = " ".join([*views, matrix.structure, name])
        blocks = " in {}×{} blocks".format(*matrix.blocks[0]) if matrix.blocks else ""
        return (
            f"<{kind.replace('general ', '')} of {self.dtype} with shape {self.shape} and "
            f"{self.nnz} stored values{blocks}, on {self.device}>"
        )
