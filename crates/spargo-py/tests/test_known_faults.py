"""Faults that users have met in other sparse libraries, each on a small input."""

import numpy as np
import pytest

import spargo
from support import assert_equal, host

NAN = np.nan


def raw(place, data, indices, indptr, shape=None, kind=spargo.csr_array):
    return kind((place.array(np.array(data, float)), indices, indptr), shape)


def arrays(matrix):
    return [host(part).tolist() for part in (matrix.indptr, matrix.indices, matrix.data)]


def test_an_empty_matrix_scales_y(place):
    matrix, y = spargo.csr_array((2, 3), device=place.device), place.array([4.0, 5.0])
    assert host(matrix.matvec(place.array(np.ones(3)), beta=3, out=y)).tolist() == [12, 15]


def test_nan_in_y_does_not_survive_a_zero_beta(place):
    matrix = place.matrix(np.array([[2.0, 0], [0, 0]]))
    for form in matrix, matrix.T, matrix.tobsr((2, 2)), matrix.tobsr((2, 1)).H:
        for y in place.array([NAN] * 2), place.array([NAN] * 4)[::2]:
            assert host(form.matvec(place.array([3.0, 1.0]), out=y)).tolist() == [6, 0]


def test_the_adjoint_conjugates(place):
    matrix, x = place.matrix(np.array([[1 + 2j, 0, 3j], [0, 4, 5 - 1j]])), place.array([1, 1j])
    assert host(matrix.H @ x).tolist() == host(matrix.rmatvec(x)).tolist() == [1 - 2j, 4j, -1 + 2j]
    assert host(matrix.T @ x).tolist() == [1 + 2j, 4j, 1 + 8j]


def test_symmetry_counts(place):
    matrix = place.matrix(np.array([[2.0, 3, 0], [0, 0, 5], [0, 0, 7]]), structure="symmetric")
    assert host(matrix @ place.array([1.0, 2, 3])).tolist() == [8, 18, 31]


def test_a_stride_counts(place):
    matrix = place.matrix(np.array([[1.0, 2], [3, 4]]))
    assert host(matrix @ place.array([5.0, 999, 6])[::2]).tolist() == [17, 39]


def test_x_and_y_may_be_one_array(place):
    matrix, x = place.matrix(np.array([[1.0, 2], [3, 4]])), place.array([5.0, 6])
    assert host(matrix.matvec(x, beta=1, out=x)).tolist() == [22, 45]


def test_values_edited_after_analysis_are_seen(place):
    matrix, x = place.matrix(np.array([[1.0, 2], [3, 4]])), place.array([1.0, 1])
    assert host(matrix @ x).tolist() == [3, 7]
    matrix.data[0] = 10
    assert host(matrix @ x).tolist() == [12, 7]


def test_add_keeps_zeros(place):
    a, b = raw(place, [0, 2], [0, 1], [0, 2, 2]), raw(place, [-2, 3], [1, 0], [0, 1, 2])
    assert arrays(a + b) == [[0, 2, 3], [0, 1, 0], [0, 0, 3]]


def test_prune_compares_magnitudes(place):
    matrix = raw(place, [-3, 0, 0.5, -0.25], [0, 1, 0, 1], [0, 2, 4])
    assert arrays(matrix.prune(0.5)) == [[0, 1, 1], [0], [-3]]


def test_prune_judges_duplicates_by_their_sum(place):
    assert arrays(raw(place, [0.4, 0.4], [0, 0], [0, 2]).prune(0.5)) == [[0, 1], [0], [0.8]]


def test_nan_does_not_spoil_a_percentage(place):
    matrix = raw(place, [1, NAN, 2, 3, 4], range(5), [0, 5])
    assert_equal(matrix.prune(percent=50).data, np.array([NAN, 3, 4]))


def test_blocks_keep_duplicates(place):
    matrix = raw(place, [1, 2], [0, 0], [0, 2, 2], (2, 2))
    assert host(matrix.tobsr((2, 2)).data).tolist() == [[[3, 0], [0, 0]]]


def test_a_blocks_zeros_stay_until_pruned(place):
    entries = raw(place, [[[1, 0, 2], [0, 3, 0]]], [0], [0, 1], kind=spargo.bsr_array).tocsr()
    assert (entries.nnz, entries.prune(0).nnz) == (6, 3)


def test_block_counts_are_not_the_shape(place):
    matrix = raw(place, [[[1, 2, 3], [4, 5, 6]]], [1], [0, 1], (2, 6), spargo.bsr_array)
    assert host(matrix @ place.array(np.ones(6))).tolist() == [6, 15]


def test_an_empty_transpose_has_offsets(place):
    matrix = spargo.csr_array((3, 0), device=place.device).T.tocsr()
    assert (matrix.shape, arrays(matrix)) == ((0, 3), [[0], [], []])


@pytest.mark.parametrize("column", [2, -1, 2_000_000_000, 1.7])
def test_a_bad_column_is_refused_with_its_place(place, column):
    with pytest.raises(ValueError, match=f"row 1, position 1: .*{column}"):
        raw(place, [1, 2], place.array([0, column]), [0, 1, 2], (2, 2))


def test_falling_offsets_are_refused_with_their_place(place):
    with pytest.raises(ValueError, match="row 1: the offsets fall from 2 to 1"):
        raw(place, [1, 2], [0, 1], place.array([0, 2, 1]))


def test_duplicate_triplets_are_summed(place):
    matrix = spargo.csr_array((place.array([1.0, 2, 4]), ([1, 0, 1], [0, 1, 0])))
    assert arrays(matrix) == [[0, 1, 2], [1, 0], [2, 5]]


@pytest.fixture
def market(tmp_path):
    def read(kind, *lines):
        path = tmp_path / "a.mtx"
        path.write_text("\n".join([f"%%MatrixMarket matrix coordinate {kind}", *lines, ""]))
        return spargo.read(path)

    return read


def test_symmetric_expansion_keeps_the_diagonal(market):
    matrix = market("real symmetric", "2 2 2", "1 1 4", "2 1 -1")
    assert (matrix.toarray().tolist(), matrix.nnz) == ([[4, -1], [-1, 0]], 3)


def test_the_writer_guesses_no_symmetry(place, tmp_path):
    spargo.write(tmp_path / "a.mtx", place.matrix(np.array([[5.0, -2], [2, 0]])))
    assert spargo.read(tmp_path / "a.mtx").toarray().tolist() == [[5, -2], [2, 0]]


def test_a_short_file_is_refused(market):
    with pytest.raises(ValueError, match="missing"):
        market("real general", "2 2 3", "1 1 1", "2 2 1")


def test_a_number_is_never_read_in_part(market):
    assert market("real general", "1 1 1", "1 1 1.5D+02").data.tolist() == [150]
    assert market("integer general", "1 1 1", "1 1 2.7").data.tolist() == [2.7]
    with pytest.raises(ValueError, match="line 3"):
        market("real general", "1 1 1", "1 1 1,5")


def test_both_triangles_of_a_symmetric_file_are_refused(market):
    with pytest.raises(ValueError, match=r"\(1, ?2\).*\(2, ?1\)|\(2, ?1\).*\(1, ?2\)"):
        market("real symmetric", "2 2 2", "1 2 1", "2 1 1")
