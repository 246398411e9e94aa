"""Devices and threads."""

import operator
import sys

from . import _native


def device_name(device: object) -> str:
    """The full name of a device that is given by a name, or by PyTorch's or CuPy's object."""
    cuda = sys.modules.get("cupy.cuda")
    if cuda and isinstance(device, cuda.Device):
        device = f"{'hip' if cuda.runtime.is_hip else 'cuda'}:{device.id}"
    return _native.open_device(str(device))


def synchronize(device: object = "auto") -> None:
    """Wait for spargo's queued work on a device, and let go of the arrays that it used."""
    _native.synchronize(device_name(device))


def set_num_threads(count: int) -> None:
    """Set how many threads CPU work uses. 0 means ``RAYON_NUM_THREADS``, or else one a core."""
    if operator.index(count) < 0:
        raise ValueError(f"the number of threads is {count}, not 0 or more")
    _native.set_num_threads(count)


def get_num_threads() -> int:
    """How many threads CPU work uses."""
    return _native.get_num_threads()
