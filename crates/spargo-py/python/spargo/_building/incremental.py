"""scipy's classes for building a matrix one entry at a time."""

from numbers import Integral, Number
from typing import Any

import numpy as np

from .. import _native
from .._formats import spmatrix
from .._interop import dense
from .._interop.numbers import Pair, scalar
from .._matrix import csr_array, sparray
from .._storage import Storage


class incremental(csr_array):
    """CSR that notes single entries on the host, and takes them all in when it is next used."""

    _noted: dict[Pair, Any]

    @property
    def _storage(self) -> Storage:
        if self._noted:
            noted, self._noted = self._noted, {}
            rows, columns = np.array(list(noted), np.int64).T
            self[rows, columns] = np.array(list(noted.values()))
        return self._held

    @_storage.setter
    def _storage(self, storage: Storage) -> None:
        self._held, self._noted = storage, {}

    def _single(self, key: Any) -> Pair | None:
        """The place that a key names, if it is two integers inside the matrix."""
        if type(key) is not tuple or len(key) != 2:
            return None
        sides = list(zip(key, self.shape, strict=True))
        if not all(isinstance(at, Integral) and -side <= int(at) < side for at, side in sides):
            return None
        return int(key[0]) % self.shape[0], int(key[1]) % self.shape[1]

    def __getitem__(self, key: Any) -> Any:
        if (place := self._single(key)) is None:
            return super().__getitem__(key)
        if place in self._noted:
            return self._noted[place]
        if not (matrix := self._held.matrix()).values.shape[0]:
            return self._held.dtype.type(0)
        return dense.to_numpy(_native.get(matrix.general(), (place[0], 1, 1), (place[1], 1, 1)))[0]

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(value, Number) and (place := self._single(key)) is not None:
            number = scalar(value, "the value")
            self._noted[place] = self._held.dtype.type(
                bool(number) if self._held.is_boolean else number
            )
        else:
            super().__setitem__(key, value)
            self.eliminate_zeros()

    def _viewed(self, transposed: bool, conjugated: bool) -> sparray:
        # A view would miss the entries that are only noted, so it is of a copy, as in scipy.
        return self.tocsr()._viewed(transposed, conjugated)

    def tocsr(self, copy: bool = False) -> csr_array:
        """A copy as CSR."""
        result: csr_array = self._derived(self._matrix())
        return result


class lil_array(incremental):
    """A `csr_array` in which setting single entries is cheap, and zeros that are set are dropped.

    >>> import spargo
    >>> A = spargo.lil_array((2, 2))
    >>> for i, j in (0, 0), (1, 0), (0, 0):
    ...     A[i, j] += 1.5
    >>> A.tocsr().data
    array([3. , 1.5])
    """


class dok_array(incremental):
    """As `lil_array`. It is not a dictionary."""


class lil_matrix(incremental, spmatrix):
    """`lil_array` as an `spmatrix`."""


class dok_matrix(incremental, spmatrix):
    """`dok_array` as an `spmatrix`."""
