/* Block matrices: the conversions and the product. */

#include "harness.h"

TEST(blocks_to_csr) {
    const Matrix g = MATRIX_G;
    Matrix c = room(2, 6, 6);
    OK(X(gebsr2csr)(handle, BY_ROWS, 1, 2, unsorted(), g.val, g.ptr, g.col, 2, 3, base0, c.val,
                    c.ptr, c.col));
    EXPECT_INTS(c.ptr, 0, 3, 6);
    EXPECT_INTS(c.col, 3, 4, 5, 3, 4, 5);
    EXPECT_VALUES(c.val, 1, 2, 3, 4, 5, 6);
    OK(X(gebsr2csr)(handle, BY_COLUMNS, 1, 2, base0, g.val, g.ptr, g.col, 2, 3, base0, c.val, c.ptr,
                    c.col));
    EXPECT_VALUES(c.val, 1, 3, 5, 2, 4, 6);

    OK(rocsparse_gebsr2csr_nnz(handle, BY_ROWS, 1, 2, base0, g.ptr, g.col, 2, 3, base1, c.ptr,
                               c.col));
    EXPECT_INTS(c.ptr, 1, 4, 7);
    EXPECT_INTS(c.col, 4, 5, 6, 4, 5, 6);

    c = room(2, 4, 4);
    OK(X(bsr2csr)(handle, BY_COLUMNS, 1, 2, base0, g.val, g.ptr, g.col, 2, base0, c.val, c.ptr,
                  c.col));
    EXPECT_INTS(c.ptr, 0, 2, 4);
    EXPECT_INTS(c.col, 2, 3, 2, 3);
    EXPECT_VALUES(c.val, 1, 3, 2, 4);
}

TEST(no_blocks_to_csr) {
    const Matrix g = MATRIX_G;
    const rocsparse_int* zeros = INTS(0, 0);
    rocsparse_int* ptr = INTS(7, 7, 7);
    OK(X(gebsr2csr)(handle, BY_ROWS, 1, 0, base0, NULL, NULL, NULL, 2, 3, base1, NULL, ptr, NULL));
    EXPECT_INTS(ptr, 7, 7, 7);
    OK(X(bsr2csr)(handle, BY_ROWS, 1, 0, base0, NULL, NULL, NULL, 2, base1, NULL, ptr, NULL));
    EXPECT_INTS(ptr, 1, 1, 1);
    OK(X(gebsr2csr)(handle, BY_ROWS, 1, 2, base0, NULL, zeros, NULL, 2, 3, base0, NULL, ptr, NULL));
    EXPECT_INTS(ptr, 0, 0, 0);
    OK(rocsparse_gebsr2csr_nnz(handle, BY_ROWS, 1, 2, base0, zeros, NULL, 2, 3, base1, ptr, WILD));
    EXPECT_INTS(ptr, 1, 1, 1);
    EXPECT(
        X(gebsr2csr)(handle, BY_ROWS, 1, 2, base0, NULL, g.ptr, NULL, 2, 3, base0, WILD, ptr, WILD),
        BAD_POINTER);
    EXPECT(X(gebsr2csr)(handle, BY_ROWS, 1, 2, base0, g.val, g.ptr, g.col, 2, 3, base0, NULL, ptr,
                        NULL),
           BAD_POINTER);
}

TEST(sizes_past_32_bits_are_refused) {
    EXPECT(X(gebsr2csr)(handle, BY_ROWS, 1 << 30, 2, base0, WILD, WILD, WILD, 4, 1, base0, WILD,
                        WILD, WILD),
           BAD_SIZE);
    /* Two blocks of 2^30 values. */
    const int side = 1 << 15;
    EXPECT(rocsparse_gebsr2csr_nnz(handle, BY_ROWS, 1, 2, base0, INTS(0, 2), INTS(0, 1), side, side,
                                   base0, unwritten(4 * (side + 1)), WILD),
           BAD_SIZE);
}

TEST(csr_to_blocks) {
    const Matrix b = MATRIX_B, c = room(1, 2, 8);
    rocsparse_int* nnzb = slot(4);
    size_t size, *size_slot = slot(sizeof size);
    OK(X(csr2gebsr_buffer_size)(handle, BY_ROWS, 2, 3, base0, b.val, b.ptr, b.col, 2, 2,
                                size_slot));
    read_slot(&size, size_slot, sizeof size);
    EXPECT(size, 4);

    const rocsparse_mat_descr ignored = of_type(rocsparse_matrix_type_symmetric);
    OK(rocsparse_csr2gebsr_nnz(handle, BY_ROWS, 2, 3, ignored, b.ptr, b.col, base0, c.ptr, 2, 2,
                               nnzb, buffer));
    OK(X(csr2gebsr)(handle, BY_ROWS, 2, 3, ignored, b.val, b.ptr, b.col, base0, c.val, c.ptr, c.col,
                    2, 2, buffer));
    EXPECT_COUNT(nnzb, 2);
    EXPECT_INTS(c.ptr, 0, 2);
    EXPECT_INTS(c.col, 0, 1);
    EXPECT_VALUES(c.val, 0, 4, 5, 0, -2, 0, 0, 0);
    OK(X(csr2gebsr)(handle, BY_COLUMNS, 2, 3, base0, b.val, b.ptr, b.col, base0, c.val, c.ptr,
                    c.col, 2, 2, buffer));
    EXPECT_VALUES(c.val, 0, 5, 4, 0, -2, 0, 0, 0);
}

TEST(interleaved_conversions_to_square_and_to_flat_blocks) {
    const Matrix b = MATRIX_B, square = room(1, 2, 8), flat = room(2, 2, 6);
    rocsparse_int* counts = slot(2 * 4);
    OK(rocsparse_csr2bsr_nnz(handle, BY_ROWS, 2, 3, base0, b.ptr, b.col, 2, base1, square.ptr,
                             counts));
    OK(rocsparse_csr2gebsr_nnz(handle, BY_ROWS, 2, 3, base0, b.ptr, b.col, base0, flat.ptr, 1, 3,
                               counts + 1, buffer));
    OK(X(csr2bsr)(handle, BY_ROWS, 2, 3, base0, b.val, b.ptr, b.col, 2, base1, square.val,
                  square.ptr, square.col));
    OK(X(csr2gebsr)(handle, BY_ROWS, 2, 3, base0, b.val, b.ptr, b.col, base0, flat.val, flat.ptr,
                    flat.col, 1, 3, buffer));
    EXPECT_COUNT(counts, 2);
    EXPECT_INTS(square.ptr, 1, 3);
    EXPECT_INTS(square.col, 1, 2);
    EXPECT_VALUES(square.val, 0, 4, 5, 0, -2, 0, 0, 0);
    EXPECT_COUNT(counts + 1, 2);
    EXPECT_INTS(flat.ptr, 0, 1, 2);
    EXPECT_VALUES(flat.val, 0, 4, -2, 5, 0, 0);
}

TEST(no_entries_to_blocks) {
    const Matrix b = MATRIX_B;
    const rocsparse_int* zeros = INTS(0, 0, 0, 0);
    rocsparse_int *ptr = unwritten(3 * 4), *counts = slot(3 * 4);
    OK(rocsparse_csr2gebsr_nnz(handle, BY_ROWS, 2, 3, base0, b.ptr, b.col, base0, WILD, 0, 2,
                               counts, buffer));
    OK(rocsparse_csr2gebsr_nnz(handle, BY_ROWS, 3, 0, base0, NULL, NULL, base1, ptr, 2, 2,
                               counts + 1, NULL));
    EXPECT_INTS(ptr, 1, 1, 1);
    OK(rocsparse_csr2gebsr_nnz(handle, BY_ROWS, 3, 3, base0, zeros, NULL, base0, ptr, 2, 2,
                               counts + 2, buffer));
    EXPECT_INTS(ptr, 0, 0, 0);
    for (int i = 0; i < 3; i++) EXPECT_COUNT(counts + i, 0);
    OK(X(csr2gebsr)(handle, BY_ROWS, 3, 3, base0, NULL, zeros, NULL, base0, NULL, ptr, NULL, 2, 2,
                    buffer));
    EXPECT(X(csr2gebsr)(handle, BY_ROWS, 2, 3, base0, NULL, b.ptr, NULL, base0, WILD, ptr, WILD, 2,
                        2, buffer),
           BAD_POINTER);
    EXPECT(rocsparse_csr2gebsr_nnz(handle, BY_ROWS, -1, 3, unsorted(), b.ptr, b.col, base0, ptr, 2,
                                   2, counts, buffer),
           NOT_IMPLEMENTED);
}

/* Converts a matrix of one block row and one stored block, of 2 rows and `width` columns. */
static Matrix reblocked(rocsparse_direction dir, Matrix a, int width, rocsparse_mat_descr descr_c,
                        int r, int c, int expected_blocks) {
    const Matrix to = room((2 + r - 1) / r, expected_blocks, expected_blocks * r * c);
    rocsparse_int* nnzb = slot(4);
    size_t size = 0;
    OK(X(gebsr2gebsr_buffer_size)(handle, dir, 1, 2, 1, base0, a.val, a.ptr, a.col, 2, width, r, c,
                                  &size));
    EXPECT(size, 4);
    OK(rocsparse_gebsr2gebsr_nnz(handle, dir, 1, 2, 1, base0, a.ptr, a.col, 2, width, descr_c,
                                 to.ptr, r, c, nnzb, buffer));
    EXPECT_COUNT(nnzb, expected_blocks);
    OK(X(gebsr2gebsr)(handle, dir, 1, 2, 1, base0, a.val, a.ptr, a.col, 2, width, descr_c, to.val,
                      to.ptr, to.col, r, c, buffer));
    return to;
}

TEST(blocks_to_blocks) {
    const Matrix g = MATRIX_G;
    Matrix c = reblocked(BY_ROWS, g, 3, base1, 3, 2, 2);
    EXPECT_INTS(c.ptr, 1, 3);
    EXPECT_INTS(c.col, 2, 3);
    EXPECT_VALUES(c.val, 0, 1, 0, 4, 0, 0, 2, 3, 5, 6, 0, 0);
    c = reblocked(BY_COLUMNS, g, 3, base1, 3, 2, 2);
    EXPECT_VALUES(c.val, 0, 0, 0, 1, 2, 0, 3, 4, 0, 5, 6, 0);

    c = reblocked(BY_ROWS, (Matrix){g.ptr, INTS(0), VALUES(7, 0, 0, 0)}, 2, base0, 1, 1, 4);
    EXPECT_INTS(c.ptr, 0, 2, 4);
    EXPECT_INTS(c.col, 0, 1, 0, 1);
    EXPECT_VALUES(c.val, 7, 0, 0, 0);

    c = reblocked(BY_ROWS, g, 3, base0, 33, 1, 3);
    EXPECT_INTS(c.ptr, 0, 3);
    EXPECT_INTS(c.col, 3, 4, 5);
    EXPECT_VALUES(c.val, [0] = 1, 4, [33] = 2, 5, [66] = 3, 6, [98] = 0);
}

TEST(no_blocks_to_blocks) {
    const rocsparse_int* zeros = INTS(0, 0, 0);
    rocsparse_int *ptr = unwritten(3 * 4), *nnzb = slot(4);
    OK(rocsparse_gebsr2gebsr_nnz(handle, BY_ROWS, 2, 2, 0, base0, zeros, NULL, 2, 2, base1, ptr, 3,
                                 3, nnzb, NULL));
    EXPECT_COUNT(nnzb, 0);
    EXPECT_INTS(ptr, 1, 1, 1);
    OK(rocsparse_gebsr2gebsr_nnz(handle, BY_ROWS, 2, 2, 0, base0, zeros, NULL, 2, 2, base1, NULL, 3,
                                 3, nnzb, NULL));
    OK(X(gebsr2gebsr)(handle, BY_ROWS, 2, 2, 0, base0, NULL, zeros, NULL, 2, 2, base1, NULL, ptr,
                      NULL, 3, 3, buffer));
    OK(X(gebsr2gebsr)(handle, BY_ROWS, 0, 2, 1, base0, NULL, NULL, NULL, 2, 2, base1, NULL, NULL,
                      NULL, 3, 3, NULL));
}

TEST(null_arrays_are_noticed_before_the_matrix_type) {
    const Matrix g = MATRIX_G, c = {INTS(0, 2), INTS(7, 7), VALUES(7, 7)};
    const rocsparse_mat_descr symmetric = of_type(rocsparse_matrix_type_symmetric);
    EXPECT(X(gebsr2gebsr)(handle, BY_ROWS, 1, 2, 1, symmetric, g.val, g.ptr, g.col, 2, 3, base0,
                          NULL, c.ptr, NULL, 3, 2, buffer),
           BAD_POINTER);
    EXPECT(X(gebsr2gebsr)(handle, BY_ROWS, 1, 2, 1, symmetric, g.val, g.ptr, g.col, 2, 3, base0,
                          c.val, c.ptr, c.col, 3, 2, buffer),
           NOT_IMPLEMENTED);
    EXPECT_VALUES(c.val, 7, 7);
}

TEST(block_products) {
    const Matrix g = MATRIX_G;
    Value *x = VALUES(0, 0, 0, 1, 10, 100), *y = VALUES(1, 2);
    OK(X(gebsrmv)(handle, BY_ROWS, PLAIN, 1, 2, 1, scalar(2), base0, g.val, g.ptr, g.col, 2, 3, x,
                  scalar(-1), y));
    EXPECT_VALUES(y, 641, 1306);
    OK(X(gebsrmv)(handle, BY_COLUMNS, PLAIN, 1, 2, 1, scalar(1), base1, g.val, INTS(1, 2), INTS(2),
                  2, 3, x, scalar(0), y));
    EXPECT_VALUES(y, 531, 642);
    OK(X(gebsrmv)(handle, BY_ROWS, TRANSPOSED, 1, 2, 1, scalar(1), base0, g.val, g.ptr, g.col, 2, 3,
                  VALUES(1, 10), scalar(0), x));
    EXPECT_VALUES(x, 0, 0, 0, 41, 52, 63);
    OK(X(bsrmv)(handle, BY_ROWS, PLAIN, 1, 2, 1, scalar(1), base0, g.val, g.ptr, g.col, 2,
                VALUES(0, 0, 1, 10), scalar(0), y));
    EXPECT_VALUES(y, 21, 43);

    OK(X(bsrmv)(handle, BY_ROWS, PLAIN, 1, 2, 0, scalar(1), base0, NULL, INTS(0, 0), NULL, 2, x,
                scalar(2), y));
    OK(X(bsrmv)(handle, BY_ROWS, PLAIN, 1, 0, 0, NULL, base0, NULL, NULL, NULL, 2, NULL, scalar(2),
                y));
    EXPECT_VALUES(y, 84, 172);
}
