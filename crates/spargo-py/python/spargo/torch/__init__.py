"""spargo in PyTorch: attention over a sparse pattern, and matrices that live in a module.

Importing this registers the operators ``torch.ops.spargo``, which a saved program needs.
"""

from ._building import from_edge_index
from ._layers import attention, gat
from ._modules import Graph, SparseLinear

__all__ = ["Graph", "SparseLinear", "attention", "from_edge_index", "gat"]

for _class in Graph, SparseLinear:
    _class.__module__ = __name__
