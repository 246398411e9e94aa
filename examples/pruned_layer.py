"""A dense layer, pruned by blocks and applied to batches.

    python examples/pruned_layer.py

Whole blocks are pruned, since after pruning single weights most blocks would keep one. With CuPy's
or PyTorch's arrays, `apply_pruned` runs on their card.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

import spargo


def apply_pruned(weights: Any, batches: Iterable[Any], percent: float = 90) -> Iterator[Any]:
    """The outputs for each batch, whose columns are its samples, without the weakest blocks."""
    layer = spargo.bsr_array(weights, blocksize=(4, 4)).prune(percent=percent)
    return (layer @ batch for batch in batches)


def random_layer(outputs: int, inputs: int, batches: int) -> tuple[Any, Any]:
    """Weights of which a few blocks matter, and batches of 128 samples."""
    rng = np.random.default_rng(1)
    importance = np.kron(rng.lognormal(0, 2, (outputs // 4, inputs // 4)), np.ones((4, 4)))
    weights = (importance * rng.standard_normal((outputs, inputs))).astype(np.float32)
    return weights, rng.standard_normal((batches, inputs, 128), np.float32)


if __name__ == "__main__":
    weights, batches = random_layer(1024, 256, 2)
    for batch, output in zip(batches, apply_pruned(weights, batches), strict=True):
        exact = weights @ batch
        error = np.linalg.norm(output - exact) / np.linalg.norm(exact)
        print(f"with a tenth of the weights, the output is off by {error:.1%}")
