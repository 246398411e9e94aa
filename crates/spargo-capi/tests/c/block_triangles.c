/* Solves, factors and products with dense matrices, for blocks in both directions. */

#include "oracle.h"
#include "sweep.h"

enum { MB = 4, DIM = 2, N = MB * DIM };
#define BLOCKS(descr) descr, ARRAYS(a), SIZE(DIM), POINTER(info)

TEST(blocks_have_the_triangles_of_their_entries) {
    const Table table = stencil(2, DIM), x = any_table(N, 3, 1), first = {N, 1, x.items};
    for (int turn = 0; turn < 8; turn++) {
        const rocsparse_direction dir = turn & 1;
        const rocsparse_operation op = turn & 4 ? TRANSPOSED : PLAIN,
                                  op_x = turn & 1 ? TRANSPOSED : PLAIN;
        const rocsparse_mat_descr descr = as_triangle(base0, turn >> 1 & 1, turn % 3 == 0);
        const Table left = after(op, triangle(table, turn >> 1 & 1, turn % 3 == 0)),
                    b = after(op_x, times(left, x));
        const Sparse a = sparse(table, BSR(DIM, dir));
        Value *bs = on_device(b), *xs = unwritten(3 * N * sizeof(Value)),
              *y = on_device(times(left, first));
        SWEEP(X(bsrsv_analysis)(HANDLE, ENUM(dir), ENUM(op), SIZE(MB), SIZE(a.nnz), BLOCKS(STRICT),
                                ENUM(REUSE), ENUM(AUTO), ARRAY(buffer)));
        SWEEP(X(bsrsv_solve)(HANDLE, ENUM(dir), ENUM(op), SIZE(MB), SIZE(a.nnz), ARRAY(scalar(1)),
                             BLOCKS(STRICT), ARRAY(y), ARRAY(y), ENUM(AUTO), ARRAY(buffer)));
        /* A unit triangle of this matrix is not well conditioned, so the residuals are checked. */
        EXPECT_CLOSE(times(left, fetched(y, N, 1)), times(left, first));
        OK(X(bsrsm_analysis)(handle, dir, op, op_x, MB, 3, a.nnz, descr, a.val, a.ptr, a.col, DIM,
                             info, REUSE, AUTO, buffer));
        SWEEP(X(bsrsm_solve)(HANDLE, ENUM(dir), ENUM(op), ENUM(op_x), SIZE(MB), SIZE(3),
                             SIZE(a.nnz), ARRAY(scalar(1)), BLOCKS(STRICT), ARRAY(bs), SIDE(b.rows),
                             ARRAY(xs), SIDE(b.rows), ENUM(AUTO), ARRAY(buffer)));
        EXPECT_CLOSE(times(left, after(op_x, fetched(xs, b.rows, b.cols))), times(left, x));

        SWEEP(X(bsrmm)(HANDLE, ENUM(dir), ENUM(PLAIN), ENUM(op_x), SIZE(MB), SIZE(3), SIZE(MB),
                       SIZE(a.nnz), POINTER(scalar(1)), STRICT, ARRAYS(a), SIDE(DIM), ARRAY(bs),
                       SIDE(b.rows), POINTER(scalar(0)), ARRAY(xs), SIDE(N)));
        EXPECT_CLOSE(fetched(xs, N, 3), times(table, after(op_x, b)));
    }
}

TEST(cholesky_of_full_blocks_is_exact_and_leaves_the_upper_triangle) {
    const Table l = triangle(stencil(1, 4), LOWER, false), table = times(l, after(ADJOINT, l));
    const Sparse a = sparse(table, BSR(DIM, BY_COLUMNS));
    OK(X(bsric0_analysis)(handle, BY_COLUMNS, 2, 4, base0, a.val, a.ptr, a.col, DIM, info, REUSE,
                          AUTO, buffer));
    SWEEP(X(bsric0)(HANDLE, ENUM(BY_COLUMNS), SIZE(2), SIZE(4), BLOCKS(STRICT), ENUM(AUTO),
                    ARRAY(buffer)));
    const Table found = from_sparse(a, BSR(DIM, BY_COLUMNS), 4, 4);
    EXPECT_CLOSE(triangle(found, LOWER, false), l);
    EXPECT_CLOSE(triangle(found, UPPER, true), triangle(table, UPPER, true));
}

TEST(a_bad_pivot_is_a_block_row) {
    rocsparse_int* position = slot(4);
    const Matrix absent = {INTS(1, 2, 3), INTS(1, 1), VALUES(1, 0, 0, 1, 1, 1, 1, 1)};
    OK(X(bsrsv_analysis)(handle, BY_ROWS, PLAIN, 2, 2, base1, absent.val, absent.ptr, absent.col, 2,
                         info, REUSE, AUTO, buffer));
    EXPECT(rocsparse_bsrsv_zero_pivot(handle, info, position), rocsparse_status_zero_pivot);
    EXPECT_COUNT(position, 2);

    /* Only the last row of the last block cancels. */
    for (int is_boosted = 0; is_boosted < 2; is_boosted++) {
        const Matrix a = {INTS(0, 1, 2), INTS(0, 1), VALUES(1, 0, 0, 1, 1, 2, 2, 4)};
        OK(X(bsrilu0_numeric_boost)(handle, info, is_boosted, (const Real*)scalar(0), scalar(5)));
        OK(X(bsrilu0_analysis)(handle, BY_ROWS, 2, 2, base0, a.val, a.ptr, a.col, 2, info, REUSE,
                               AUTO, buffer));
        OK(X(bsrilu0)(handle, BY_ROWS, 2, 2, base0, a.val, a.ptr, a.col, 2, info, AUTO, buffer));
        EXPECT(rocsparse_bsrilu0_zero_pivot(handle, info, position),
               is_boosted ? 0 : rocsparse_status_zero_pivot);
        EXPECT_COUNT(position, is_boosted ? -1 : 1);
        EXPECT_VALUES(a.val + 4, 1, 2, 2, is_boosted ? 5 : 0);
        OK(rocsparse_bsrilu0_clear(handle, info));
        EXPECT(X(bsrilu0)(handle, BY_ROWS, 2, 2, base0, a.val, a.ptr, a.col, 2, info, AUTO, buffer),
               BAD_POINTER);
    }
}
