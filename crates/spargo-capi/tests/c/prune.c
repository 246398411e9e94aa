/* Pruning, which the interface has for real values only. */

#include "harness.h"

#ifndef IS_COMPLEX

static rocsparse_status count(int m, int nnz, Matrix a, const Value* threshold,
                              rocsparse_mat_descr descr_c, Matrix c, rocsparse_int* nnz_c) {
    return X(prune_csr2csr_nnz)(handle, m, 5, nnz, unsorted(), a.val, a.ptr, a.col, threshold,
                                descr_c, c.ptr, nnz_c, buffer);
}

static rocsparse_status fill(int m, int nnz, Matrix a, const Value* threshold,
                             rocsparse_mat_descr descr_c, Matrix c) {
    return X(prune_csr2csr)(handle, m, 5, nnz, unsorted(), a.val, a.ptr, a.col, threshold, descr_c,
                            c.val, c.ptr, c.col, buffer);
}

TEST(pruning_keeps_what_is_strictly_above) {
    const Matrix b = MATRIX_B, c = room(2, 2, 2);
    rocsparse_int* nnz_c = slot(4);
    size_t size = 0;
    OK(X(prune_csr2csr_buffer_size)(handle, 2, 3, 3, base0, b.val, b.ptr, b.col, NULL, base1, NULL,
                                    c.ptr, NULL, &size));
    EXPECT(size, 4);
    OK(count(2, 3, b, scalar(2), base1, c, nnz_c));
    OK(fill(2, 3, b, scalar(2), base1, c));
    EXPECT_COUNT(nnz_c, 2);
    EXPECT_INTS(c.ptr, 1, 2, 3);
    EXPECT_INTS(c.col, 2, 1);
    EXPECT_VALUES(c.val, 4, 5);
}

TEST(pruning_drops_nan_and_what_is_not_above_the_floor) {
    const Matrix a = {INTS(0, 7), INTS(0, 1, 2, 3, 4, 1, 0),
                      VALUES(0, 1e-300, NAN, -0.25, INFINITY, 0x1p-126, 0x1.1p-126)};
    const Matrix c = room(1, 3, 3);
    rocsparse_int* nnz_c = slot(4);
    OK(count(1, 7, a, scalar(-0.5), base0, c, nnz_c));
    OK(fill(1, 7, a, scalar(-0.5), base0, c));
    EXPECT_COUNT(nnz_c, 3);
    EXPECT_INTS(c.ptr, 0, 3);
    EXPECT_INTS(c.col, 3, 4, 0);
    EXPECT_VALUES(c.val, -0.25, INFINITY, 0x1.1p-126);
}

TEST(pruning_may_leave_nothing) {
    for (int turn = 0; turn < 2; turn++) {
        const Matrix a = MATRIX_A, c = {unwritten(3 * 4), NULL, NULL};
        const Value* threshold = scalar(turn ? NAN : 3);
        rocsparse_int* nnz_c = slot(4);
        OK(count(2, 3, a, threshold, base0, c, nnz_c));
        EXPECT_COUNT(nnz_c, 0);
        EXPECT_INTS(c.ptr, 0, 0, 0);
        OK(fill(2, 3, a, threshold, base0, c));
    }
}

TEST(pruning_an_empty_matrix) {
    const Matrix null = {0}, c = room(0, 1, 1);
    rocsparse_int* nnz_c = slot(4);
    size_t size;
    OK(count(0, 100, null, NULL, base1, c, nnz_c));
    EXPECT_COUNT(nnz_c, 0);
    EXPECT_INTS(c.ptr, 1);
    OK(count(2, 0, null, NULL, base1, null, NULL));
    OK(fill(0, 100, null, NULL, base0, null));
    EXPECT(X(prune_csr2csr_buffer_size)(handle, 0, 3, 0, base0, NULL, NULL, NULL, NULL, base0, NULL,
                                        c.ptr, NULL, &size),
           BAD_POINTER);
}

TEST(a_fill_remembers_nothing_of_the_last_count) {
    const Matrix a = MATRIX_A, c = room(2, 1, 1), other = room(2, 3, 3);
    rocsparse_int* nnz_c = slot(4);
    OK(count(2, 3, a, scalar(2), base0, c, nnz_c));
    upload(a.val, LIST(Value, 7, 8, 9));
    OK(count(2, 3, a, scalar(2), base0, other, nnz_c));
    upload(a.val, LIST(Value, 1, 2, 3));
    OK(fill(2, 3, a, scalar(2), base0, c));
    EXPECT_INTS(c.col, 1);
    EXPECT_VALUES(c.val, 3);
}

TEST(interleaved_prunings_by_percentage_share_a_buffer) {
    const Matrix a = {INTS(0, 3, 5), INTS(0, 1, 2, 0, 2), VALUES(-5, 1, 3, 2, -4)};
    const Real percentages[] = {0, 40, 41, 100};
    const int kept[] = {4, 3, 2, 0};
    rocsparse_int* counts = slot(4 * 4);
    Matrix c[4];
    for (int i = 0; i < 4; i++) {
        c[i] = kept[i] ? room(2, kept[i], kept[i]) : (Matrix){unwritten(3 * 4), NULL, NULL};
        OK(X(prune_csr2csr_nnz_by_percentage)(handle, 2, 3, 5, base0, a.val, a.ptr, a.col,
                                              percentages[i], base1, c[i].ptr, counts + i, info,
                                              buffer));
    }
    for (int i = 0; i < 4; i++) {
        EXPECT_COUNT(counts + i, kept[i]);
        OK(X(prune_csr2csr_by_percentage)(handle, 2, 3, 5, base0, a.val, a.ptr, a.col,
                                          percentages[i], base1, c[i].val, c[i].ptr, c[i].col, info,
                                          buffer));
    }
    EXPECT_VALUES(c[0].val, -5, 3, 2, -4);
    EXPECT_INTS(c[1].ptr, 1, 3, 4);
    EXPECT_INTS(c[1].col, 1, 3, 3);
    EXPECT_VALUES(c[1].val, -5, 3, -4);
    EXPECT_VALUES(c[2].val, -5, -4);

    for (int turn = 0; turn < 2; turn++) {
        EXPECT(
            X(prune_csr2csr_nnz_by_percentage)(handle, 2, 3, 5, base0, a.val, a.ptr, a.col,
                                               turn ? NAN : 100.5, base1, WILD, WILD, info, buffer),
            BAD_SIZE);
    }
}

#endif
