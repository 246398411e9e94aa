"""What earlier releases wrote must open, whole."""

import pickle

import numpy as np
import pytest

import spargo
from support import assert_equal

STORED = np.array(
    [[4.0, 1, 0, 0, 0], [1, 5, 0, 2, 0], [0, 0, 6, 0, 0], [0, 2, 0, 7, 3], [0, 0, 0, 3, 8]]
)


def check_pickled(name, found):
    if isinstance(found, spargo.SolveReport):
        assert (found.converged, found.iterations > 0, found) == (True, True, 0)
        assert "converged" in str(found)
        return
    expected = ((1 + 2j) * STORED).conj().T if name == "adjoint" else STORED
    assert_equal(found.toarray(), expected.astype("f4") if name == "f32" else expected)
    assert (found @ np.ones(5)).tolist() == expected.sum(1).tolist()


def test_every_stored_file_opens(shared):
    paths = sorted((shared / "stored").iterdir())
    assert {".pickle", ".npz", ".mtx"} <= {path.suffix for path in paths}
    for path in paths:
        if path.suffix == ".pickle":
            for name, found in pickle.loads(path.read_bytes()).items():
                check_pickled(name, found)
            continue
        found = spargo.read(path).toarray()
        # A file of blocks may know only its padded shape.
        padding = [(0, side - 5 if "blocks" in path.name else 0) for side in found.shape]
        assert_equal(found, np.pad(STORED, padding))


def pickled(name, state):
    """The bytes of an instance of this class of the package, made without the package."""
    instance = pickle.GLOBAL + f"spargo\n{name}\n".encode() + pickle.EMPTY_TUPLE + pickle.NEWOBJ
    head, body = pickle.PROTO + bytes([2]), pickle.dumps(state, 2)[2:-1]
    return head + instance + body + pickle.BUILD + pickle.STOP


@pytest.mark.parametrize(
    ("name", "values", "changes", "expected"),
    [
        ("csr_array", [1.0, 2], {}, [[1, 2], [0, 0]]),
        ("csr_array", [1, 2j], {"structure": "hermitian"}, [[1, 2j], [-2j, 0]]),
        ("sparse_view", [1, 2j], {"view": (True, True)}, [[1, 0], [-2j, 0]]),
        (
            "bsr_array",
            [[[1.0, 2]], [[3, 0]]],
            {"shape": (2, 3), "blocks": ((1, 2), True)},
            [[1, 2, 3], [0, 0, 0]],
        ),
    ],
)
def test_the_first_releases_matrices_unpickle(name, values, changes, expected):
    state = {
        "arrays": (np.array(values), np.array([0, 1], "i4"), np.array([0, 2, 2], "i4")),
        "shape": (2, 2),
        "blocks": None,
        "structure": "general",
        "device": "cpu",
        "view": (False, False),
    }
    found = pickle.loads(pickled(name, state | changes))
    assert (type(found).__name__, found.toarray().tolist()) == (name, expected)


def test_the_first_releases_report_unpickles():
    facts = {"outcome": "maxiter", "iterations": 7, "residual": 2.0, "relative_residual": 0.5}
    report = pickle.loads(pickled("SolveReport", {**facts, "_message": "words"}))
    assert {name: getattr(report, name) for name in facts} == facts
    assert (str(report), int(report)) == ("words", 7)
