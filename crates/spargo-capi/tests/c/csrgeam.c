/* Addition. */

#include "harness.h"

static rocsparse_status count(int m, int nnz, Matrix a, rocsparse_mat_descr descr_b, Matrix b,
                              rocsparse_mat_descr descr_c, Matrix c, rocsparse_int* nnz_c) {
    return rocsparse_csrgeam_nnz(handle, m, 3, base0, nnz, a.ptr, a.col, descr_b, nnz, b.ptr, b.col,
                                 descr_c, c.ptr, nnz_c);
}

static rocsparse_status fill(int m, int nnz, const Value* alpha, Matrix a, const Value* beta,
                             rocsparse_mat_descr descr_b, Matrix b, rocsparse_mat_descr descr_c,
                             Matrix c) {
    return X(csrgeam)(handle, m, 3, alpha, base0, nnz, a.val, a.ptr, a.col, beta, descr_b, nnz,
                      b.val, b.ptr, b.col, descr_c, c.val, c.ptr, c.col);
}

TEST(interleaved_sums_keep_their_zeros_and_their_own_bases) {
    const Matrix a = MATRIX_A, b = MATRIX_B, shifted = {INTS(1, 3, 4), INTS(2, 3, 1), b.val};
    const Matrix sum = room(2, 5, 5), scaled = room(2, 5, 5), twice = room(2, 3, 3);
    rocsparse_int* counts = slot(3 * 4);
    OK(count(2, 3, a, base1, shifted, base0, sum, counts));
    OK(count(2, 3, a, base0, b, base1, scaled, counts + 1));
    OK(count(2, 3, a, base0, a, base0, twice, counts + 2));
    OK(fill(2, 3, scalar(1), a, scalar(1), base1, shifted, base0, sum));
    OK(fill(2, 3, scalar(0), a, scalar(2), base0, b, base1, scaled));
    OK(fill(2, 3, scalar(1), a, scalar(1), base0, a, base0, twice));

    EXPECT_COUNT(counts, 5);
    EXPECT_INTS(sum.ptr, 0, 3, 5);
    EXPECT_INTS(sum.col, 0, 1, 2, 0, 1);
    EXPECT_VALUES(sum.val, 1, 4, 0, 5, 3);
    EXPECT_COUNT(counts + 1, 5);
    EXPECT_INTS(scaled.ptr, 1, 4, 6);
    EXPECT_INTS(scaled.col, 1, 2, 3, 1, 2);
    EXPECT_VALUES(scaled.val, 0, 8, -4, 10, 0);
    EXPECT_COUNT(counts + 2, 3);
    EXPECT_VALUES(twice.val, 2, 4, 6);
}

TEST(an_empty_sum_has_offsets) {
    const Matrix none = {INTS(0, 0, 0), NULL, NULL}, c = {unwritten(3 * 4), NULL, NULL};
    rocsparse_int* nnz_c = slot(4);
    OK(count(2, 0, none, base0, none, base1, c, nnz_c));
    EXPECT_COUNT(nnz_c, 0);
    EXPECT_INTS(c.ptr, 1, 1, 1);
    OK(fill(2, 0, scalar(1), none, scalar(1), base0, none, base1, c));

    OK(count(0, 100, (Matrix){0}, base0, (Matrix){0}, base0, c, nnz_c));
    EXPECT_INTS(c.ptr, 1, 1, 1);
    OK(count(0, 100, (Matrix){0}, base0, (Matrix){0}, base0, (Matrix){0}, nnz_c));
}

TEST(one_term_may_be_empty) {
    const Matrix a = MATRIX_A, c = room(2, 3, 3);
    const rocsparse_int* zeros = INTS(0, 0, 0);
    rocsparse_int* nnz_c = slot(4);
    OK(rocsparse_csrgeam_nnz(handle, 2, 3, base0, 0, zeros, NULL, base0, 3, a.ptr, a.col, base0,
                             c.ptr, nnz_c));
    OK(X(csrgeam)(handle, 2, 3, scalar(5), base0, 0, NULL, zeros, NULL, scalar(2), base0, 3, a.val,
                  a.ptr, a.col, base0, c.val, c.ptr, c.col));
    EXPECT_COUNT(nnz_c, 3);
    EXPECT_VALUES(c.val, 2, 4, 6);
}

TEST(the_first_failed_check_of_a_sum_decides) {
    const Matrix a = MATRIX_A, b = MATRIX_B, c = {INTS(0, 3, 5), NULL, NULL}, null = {0};
    EXPECT(count(-1, 3, a, of_type(rocsparse_matrix_type_symmetric), b, base0, c, WILD),
           NOT_IMPLEMENTED);
    EXPECT(count(-1, 3, a, unsorted(), b, base0, c, WILD), NOT_IMPLEMENTED);
    EXPECT(count(-1, 3, a, base0, b, base0, c, NULL), BAD_SIZE);
    EXPECT(count(0, 3, a, base0, b, base0, c, NULL), BAD_POINTER);
    EXPECT(fill(0, 3, NULL, a, WILD, base0, b, base0, c), BAD_POINTER);
    EXPECT(fill(2, 3, scalar(1), a, scalar(1), base0, b, base0, c), BAD_POINTER);
    EXPECT(fill(2, 3, WILD, null, WILD, base0, b, base0, c), BAD_POINTER);
}
