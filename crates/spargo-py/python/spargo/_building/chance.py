"""Random matrices. numpy draws the entries, and they are assembled on the device."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .._formats import coo_array
from .._interop.numbers import Pair, named_dtype, pair
from .finish import finished


def random_array(
    shape: Pair,
    *,
    density: float = 0.01,
    format: str | None = "coo",
    dtype: DTypeLike | None = None,
    rng: Any = None,
    data_sampler: Callable[..., Any] | None = None,
    random_state: Any = None,
    device: object = "cpu",
) -> Any:
    """A matrix with entries at this share of its places, chosen uniformly.

    `rng` is a seed or one of numpy's generators, and `random_state` a seed for numpy's older kind.
    The values are ``data_sampler(size=count)``, or else uniform in [0, 1).

    >>> import spargo
    >>> spargo.random_array((10, 20), density=0.25, rng=1).nnz
    50
    """
    size, named = pair(shape, "shape"), named_dtype(float if dtype is None else dtype)
    if not 0 <= density <= 1:
        raise ValueError(f"density is {density}, not in [0, 1]")
    if (area := math.prod(size)) >= 2**63:
        raise ValueError(f"a matrix of shape {size} has too many places to draw from")
    if data_sampler is None and named.kind in "iu":
        raise TypeError(f"random {named} values need a data_sampler, since floats must hold them")
    if random_state is not None:
        rng = (
            random_state if hasattr(random_state, "choice") else np.random.RandomState(random_state)
        )
    rng = rng if hasattr(rng, "choice") else np.random.default_rng(rng)
    count = round(density * area)
    columns, rows = np.divmod(rng.choice(area, count, replace=False), max(size[0], 1))
    values = rng.uniform(size=count) if data_sampler is None else data_sampler(size=count)
    if data_sampler is None and named.kind == "c":
        values = values + 1j * rng.uniform(size=count)
    return finished(
        coo_array((values, (rows, columns)), size, device, dtype=named)._storage, format
    )


def random(
    m: int,
    n: int,
    density: float = 0.01,
    format: str | None = "coo",
    dtype: DTypeLike | None = None,
    rng: Any = None,
    data_rvs: Callable[[int], Any] | None = None,
    *,
    random_state: Any = None,
    device: object = "cpu",
) -> Any:
    """`random_array`, as an `spmatrix`."""
    sampler = None if data_rvs is None else lambda size: data_rvs(size)
    options = {"rng": rng, "random_state": random_state, "device": device}
    matrix = random_array((m, n), density=density, dtype=dtype, data_sampler=sampler, **options)
    return finished(matrix._storage, format, old=True)


def rand(
    m: int,
    n: int,
    density: float = 0.01,
    format: str | None = "coo",
    dtype: DTypeLike | None = None,
    rng: Any = None,
    *,
    random_state: Any = None,
    device: object = "cpu",
) -> Any:
    """`random`, with values that are uniform in [0, 1)."""
    return random(m, n, density, format, dtype, rng, random_state=random_state, device=device)
