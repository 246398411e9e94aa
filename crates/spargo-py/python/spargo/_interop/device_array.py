"""The array that spargo hands out when no other library's is at hand."""

from typing import Any, NoReturn

from .._native import Array
from . import dense
from .numbers import Dtype, Pair

_DLPACK_CPU = (1, 0)


class DeviceArray:
    """A dense array that any library can take without a copy.

    It speaks DLPack and the CUDA array interface, and does no arithmetic. ``A @ x`` returns one
    if x is on a GPU and belongs to no library that spargo can allocate from.
    """

    def __init__(self, array: Array) -> None:
        self._array = array

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self._array.shape

    @property
    def ndim(self) -> int:
        """The number of axes."""
        return len(self.shape)

    @property
    def dtype(self) -> Dtype:
        """The type of the items."""
        return self._array.dtype

    @property
    def device(self) -> str:
        """The card that holds the items."""
        return self._array.device

    @property
    def T(self) -> "DeviceArray":
        """A view with the last two axes swapped."""
        return DeviceArray(self._array.transposed())

    def to_numpy(self) -> dense.Host:
        """A copy on the CPU."""
        return dense.to_numpy(self._array).copy()

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError(
            "a DeviceArray does no arithmetic; use to_numpy(), or any library's from_dlpack"
        )

    # The defaults would compare by identity, and make an array that holds one object.
    __array__ = __eq__ = __ne__ = __bool__ = _refuse
    __hash__ = None  # type: ignore[assignment]

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if not self.device.startswith("cuda"):
            raise AttributeError(f"an array on {self.device} has no CUDA array interface")
        # 1 is the legacy default stream, on which all of spargo's work is queued.
        return {**dense.interface(self._array), "stream": 1}

    def __dlpack_device__(self) -> Pair:
        return self._array.dlpack_device()

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: Pair | None = None,
        dl_device: Pair | None = None,
        copy: bool | None = None,
    ) -> Any:
        array = self._array
        if dl_device is None or tuple(dl_device) == array.dlpack_device():
            array = dense.copied(array) if copy else array
        elif tuple(dl_device) == _DLPACK_CPU and copy is not False:
            array = dense.moved(array, "cpu")
        else:
            raise BufferError(f"an array on {self.device} cannot be lent to device {dl_device}")
        # -1 asks for no ordering.
        array.export(None if stream == -1 else stream)
        is_versioned = max_version is not None and max_version[0] >= 1
        return array.to_dlpack(is_versioned, array is not self._array)

    def __repr__(self) -> str:
        return f"<spargo.DeviceArray of {self.dtype} with shape {self.shape} on {self.device}>"
