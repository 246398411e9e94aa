"""Devices and threads."""

import operator
import os
import sys
import warnings
from typing import Any

from .. import _native

# The caller's number of threads, and the most that there are by default. 0 is none.
_threads = {"chosen": 0, "limit": 0}


def device_name(device: object) -> str:
    """The full name of a device that is given by a name, or by PyTorch's or CuPy's object."""
    cuda = sys.modules.get("cupy.cuda")
    if cuda and isinstance(device, cuda.Device):
        device = f"{'hip' if cuda.runtime.is_hip else 'cuda'}:{device.id}"
    torch = sys.modules.get("torch")
    if torch and isinstance(device, torch.device):
        device = _torch_name(torch, device)
    if str(device) != "auto":
        return _native.open_device(str(device))
    name, warning = _native.best_device()
    if warning:
        warn_of_card(warning)
    return name


def warn_of_card(warning: str) -> None:
    """Say why "auto" passed over a card: by default once, however many calls ask for it."""
    warnings.warn(warning, RuntimeWarning, stacklevel=1)


def _torch_name(torch: Any, device: Any) -> str:
    if device.type != "cuda":
        return str(device.type)
    card = torch.cuda.current_device() if device.index is None else device.index
    # ROCm's PyTorch calls its cards cuda too.
    return f"{'hip' if torch.version.hip else 'cuda'}:{card}"


def synchronize(device: object = "auto") -> None:
    """Wait for spargo's queued work on a device, and let go of the arrays that it used."""
    _native.synchronize(device_name(device))


def set_num_threads(count: int) -> None:
    """Set how many threads CPU work uses. 0 means ``RAYON_NUM_THREADS``, or else one a core."""
    if operator.index(count) < 0:
        raise ValueError(f"the number of threads is {count}, not 0 or more")
    _threads["chosen"] = count
    _native.set_num_threads(count or _threads["limit"])


def limit_default_threads(most: int) -> None:
    """Lower the default, for a process that shares its cores. What the caller says still holds."""
    if not os.environ.get("RAYON_NUM_THREADS"):
        _threads["limit"] = min(most, _threads["limit"] or most)
        set_num_threads(_threads["chosen"])


def get_num_threads() -> int:
    """How many threads CPU work uses."""
    return _native.get_num_threads()
