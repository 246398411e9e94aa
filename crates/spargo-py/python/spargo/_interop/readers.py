"""What the libraries that are written for scipy's matrices need of ours.

They read a matrix's arrays by name, and have no protocol through which to ask for their own. So the
few that need something other than a user does are known by the module that is asking.
"""

import sys
from typing import NamedTuple

# These take the arrays for numpy's.
_ON_HOST = "scipy.", "sklearn.", "skfem.", "pyamg.", "networkx."
# scipy's constructors keep the arrays, and its methods later rearrange them in place.
_KEEPERS = "scipy.sparse._compressed", "scipy.sparse._coo", "scipy.sparse._bsr"
# These never write the indices, but their compiled loops refuse read-only arrays.
_STRICT = "sklearn.cluster.", "sklearn.preprocessing._polynomial"
# This passes what it has cast to compiled code that does either.
_GRAPHS = "scipy.sparse.csgraph._validation"


class Reader(NamedTuple):
    module: str

    @property
    def keeps_values(self) -> bool:
        return self.module in _KEEPERS

    @property
    def needs_own_indices(self) -> bool:
        return self.keeps_values or self.module.startswith(_STRICT)

    @property
    def needs_scipy(self) -> bool:
        return self.module == _GRAPHS


def reader(device: str) -> Reader:
    """Who called the calling method. A host library is refused a card's arrays, by name."""
    frame = sys._getframe(1).f_back
    module = str(frame and frame.f_globals.get("__name__"))
    if device != "cpu" and module.startswith(_ON_HOST):
        name = module.partition(".")[0]
        raise TypeError(f"{name} cannot read a matrix on {device}; convert with A.to_scipy()")
    return Reader(module)
