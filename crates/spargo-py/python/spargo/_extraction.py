"""What is read out of a matrix of any format: arrays, other libraries' matrices and pickles."""

from typing import Any

from . import _dense, _exports
from ._devices import device_name
from ._libraries import NUMPY, library_for, library_of
from ._native import Array, Matrix
from ._operator import Operator
from ._product import lend_output
from ._sources import Wanted, build
from ._storage import Storage, moved, scaled


class Extraction(Operator):
    """An operator whose entries can be read out."""

    def _matrix(self) -> Matrix:
        """The native matrix that this stands for. A view's is made anew."""
        matrix = self._storage.matrix()
        if self._transposed:
            blocks, matrix = matrix.blocks, matrix.transposed()
            matrix = matrix.blocked(blocks[0][::-1], blocks[1]) if blocks else matrix
        needs_copy = self._conjugated and self.dtype.kind == "c"
        return scaled(matrix, conjugate=True) if needs_copy else matrix

    def toarray(self, *, out: Any = None) -> Any:
        """The matrix as a dense numpy array, whatever its device, or in `out`, on its device."""
        matrix = self._matrix()
        if out is None:
            return _dense.to_numpy(moved(matrix, "cpu").extract("dense").reshaped(self.shape))
        target = lend_output(out, self.shape, self.dtype, self.device)
        _dense.assign(target, matrix.extract("dense").reshaped(self.shape))
        library_of(out).settle(self.device)
        return out

    def diagonal(self) -> Any:
        """The main diagonal, as an array of the kind that `data` is."""
        items = self._storage.matrix().extract("diagonal")
        return self._shown(_dense.copied(items, conjugate=True) if self._conjugated else items)

    def sum(self, axis: int | None = None) -> Any:
        """The sum of each column for axis 0, or of each row for 1, as `diagonal` returns it.

        With no axis it is the sum of all, as numpy's scalar.
        """
        if axis not in (None, 0, 1, -1, -2):
            raise ValueError(f"axis is {axis!r}, not 0, 1 or None")
        of_rows = (axis in (None, 1, -1)) != self._transposed
        sums = self._storage.matrix().extract("rows" if of_rows else "columns")
        sums = _dense.copied(sums, conjugate=True) if self._conjugated else sums
        return _dense.to_numpy(sums).sum() if axis is None else self._shown(sums)

    def _shown(self, items: Array) -> Any:
        return library_for(self.device, self._storage.origin).wrap(items)

    def to_scipy(self, copy: bool = True) -> Any:
        """scipy's ``csr_array`` or ``bsr_array``. Without `copy` it shares the values if it can."""
        return _exports.to_scipy(self._matrix(), copy)

    def to_cupy(self, copy: bool = True) -> Any:
        """CuPy's ``csr_matrix``, on this matrix's card or else on CuPy's current one."""
        import cupy

        device = device_name(cupy.cuda.Device()) if self.device == "cpu" else self.device
        return _exports.to_cupy(self._matrix(), device, copy)

    def to_torch(self, copy: bool = True) -> Any:
        """PyTorch's CSR or BSR tensor, on this matrix's device."""
        return _exports.to_torch(self._matrix(), copy)

    def __getstate__(self) -> dict[str, Any]:
        matrix = moved(self._storage.unchecked, "cpu")
        return {
            "arrays": _exports.arrays(matrix, NUMPY, "cpu"),
            "shape": matrix.shape,
            "blocks": matrix.blocks,
            "structure": matrix.structure,
            "device": self.device,
            "view": (self._transposed, self._conjugated),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        wanted = Wanted(state["shape"], device=device_name(state["device"]))
        matrix = build(state["arrays"], wanted).matrix()
        if state["blocks"] != matrix.blocks:
            matrix = matrix.blocked(*state["blocks"])
        if state["structure"] != "general":
            matrix = matrix.declared(state["structure"])
        self._bind(Storage(matrix), *state["view"])
