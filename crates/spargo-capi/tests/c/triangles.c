/* The triangular solves and the incomplete factors. A 9 lies between the columns of B. */

#include "harness.h"

#define LOWER rocsparse_fill_mode_lower
#define UPPER rocsparse_fill_mode_upper
#define REUSE rocsparse_analysis_policy_reuse
#define FORCE rocsparse_analysis_policy_force
#define AUTO rocsparse_solve_policy_auto
#define ZERO_PIVOT rocsparse_status_zero_pivot

/* These take the sizes from the variables m and nnz, and the matrix from a. */
#define ANALYSE(op, descr, policy) \
    X(csrsv_analysis)(handle, op, m, nnz, descr, a.val, a.ptr, a.col, info, policy, AUTO, buffer)
#define SOLVE(op, alpha, descr, x, y) \
    X(csrsv_solve)(handle, op, m, nnz, scalar(alpha), descr, a.val, a.ptr, a.col, info, x, y, AUTO, buffer)
#define PREPARE(family, descr, policy) \
    X(family##_analysis)(handle, m, nnz, descr, a.val, a.ptr, a.col, info, policy, AUTO, buffer)
#define FACTOR(family, descr) X(family)(handle, m, nnz, descr, a.val, a.ptr, a.col, info, AUTO, buffer)

#define EXPECT_PIVOT(family, expected)                                                                \
    do {                                                                                              \
        rocsparse_int* position = slot(4);                                                            \
        EXPECT(rocsparse_##family##_zero_pivot(handle, info, position), expected < 0 ? 0 : ZERO_PIVOT); \
        EXPECT_COUNT(position, expected);                                                             \
    } while (0)

/* One descriptor serves both triangles, as it does for hypre. */
static rocsparse_mat_descr as(rocsparse_mat_descr descr, rocsparse_fill_mode fill, bool is_unit) {
    OK(rocsparse_set_mat_fill_mode(descr, fill));
    OK(rocsparse_set_mat_diag_type(descr, is_unit ? rocsparse_diag_type_unit : rocsparse_diag_type_non_unit));
    return descr;
}

TEST(one_info_serves_the_factors_and_both_solves) {
    const int m = 2, nnz = 4;
    const Matrix a = {INTS(1, 3, 5), INTS(1, 2, 1, 2), VALUES(2, 5, 6, 19)};
    size_t bytes = 0;
    OK(X(csrilu0_buffer_size)(handle, m, nnz, base1, a.val, a.ptr, a.col, info, &bytes));
    EXPECT(bytes > 0, true);
    EXPECT(FACTOR(csrilu0, base1), BAD_POINTER);
    OK(PREPARE(csrilu0, base1, REUSE));
    OK(ANALYSE(PLAIN, as(base1, LOWER, true), REUSE));
    OK(ANALYSE(PLAIN, as(base1, UPPER, false), REUSE));
    OK(FACTOR(csrilu0, base1));
    EXPECT_VALUES(a.val, 2, 5, 3, 4);
    EXPECT_PIVOT(csrilu0, -1);

    OK(rocsparse_csrilu0_clear(handle, info));
    Value* y = VALUES(NAN, NAN);
    OK(SOLVE(PLAIN, 1, as(base1, LOWER, true), VALUES(7, 25), y));
    EXPECT_VALUES(y, 7, 4);
    OK(SOLVE(PLAIN, 2, as(base1, UPPER, false), y, y));
    EXPECT_VALUES(y, 2, 2);
    EXPECT(SOLVE(TRANSPOSED, 1, base1, y, y), BAD_POINTER);
    OK(rocsparse_csrsv_clear(handle, base0, info));
    EXPECT(SOLVE(PLAIN, 1, base1, y, y), BAD_POINTER);
}

TEST(the_fill_mode_names_the_triangle_before_it_is_transposed) {
    const int m = 2, nnz = 4;
    Matrix a = {INTS(0, 2, 4), INTS(0, 1, 0, 1), VALUES(2, 7, 3 + I, 4)};
    Value* y = VALUES(NAN, NAN);
    OK(ANALYSE(TRANSPOSED, base0, FORCE));
    OK(SOLVE(TRANSPOSED, 1, base0, VALUES(8 + 2 * I, 8), y));
    EXPECT_VALUES(y, 1, 2);

    /* The analysis also serves the adjoint, another copy of the arrays, and a copy of the info. */
    rocsparse_mat_info first = info;
    OK(rocsparse_create_mat_info(&info));
    OK(rocsparse_copy_mat_info(info, first));
    OK(rocsparse_destroy_mat_info(first));
    a.col = INTS(0, 1, 0, 1);
    OK(SOLVE(ADJOINT, 1, base0, VALUES(7 - I, 4), y));
    EXPECT_VALUES(y, 2, 1);
}

TEST(a_pivot_only_falls_until_it_is_reset) {
    const int m = 3, nnz = 4;
    const Matrix a = {INTS(1, 2, 4, 5), INTS(1, 1, 2, 2), VALUES(2, 1, 0, 1)};
    Value *x = VALUES(2, 3, 4), *y = VALUES(0, 0, 0);
    EXPECT_PIVOT(csrsm, -1);
    OK(ANALYSE(PLAIN, as(base1, LOWER, true), FORCE));
    EXPECT_PIVOT(csrsm, -1);
    OK(ANALYSE(PLAIN, as(base1, LOWER, false), FORCE));
    EXPECT_PIVOT(csric0, 3);
    OK(SOLVE(PLAIN, 1, base1, x, y));
    EXPECT_VALUES(y, 1, 2);
    rocsparse_int* position = slot(4);
    EXPECT(rocsparse_csrsv_zero_pivot(handle, NULL, info, position), ZERO_PIVOT);
    EXPECT_COUNT(position, 2);
    OK(ANALYSE(PLAIN, base1, REUSE));
    EXPECT_PIVOT(csrilu0, 2);
    OK(SOLVE(PLAIN, 1, as(base1, LOWER, true), x, y));
    EXPECT_VALUES(y, 2, 1, 3);
    EXPECT_PIVOT(csrilu0, -1);
}

TEST(several_columns_are_solved_in_place) {
    const Matrix a = {INTS(0, 1, 3), INTS(0, 0, 1), VALUES(2, 1, 4)};
#define ARGUMENTS(op_b, b, ldb) handle, PLAIN, op_b, 2, 3, 3, scalar(2), base0, a.val, a.ptr, a.col, b, ldb, info
    Value *b = VALUES(1, 4.5, 9, 2, 3, 9, 3, 1.5), *turned = VALUES(1 + I, 2, 3, 9, 4.5 + 0.5 * I, 3, 1.5);
    size_t bytes = 0;
    OK(X(csrsm_buffer_size)(ARGUMENTS(PLAIN, b, 3), AUTO, &bytes));
    EXPECT(bytes > 0, true);
    EXPECT(X(csrsm_solve)(ARGUMENTS(PLAIN, b, 3), AUTO, buffer), BAD_POINTER);
    OK(X(csrsm_analysis)(ARGUMENTS(PLAIN, b, 3), REUSE, AUTO, buffer));
    OK(X(csrsm_solve)(ARGUMENTS(PLAIN, b, 3), AUTO, buffer));
    EXPECT_VALUES(b, 1, 2, 9, 2, 1, 9, 3, 0);
    OK(X(csrsm_solve)(ARGUMENTS(ADJOINT, turned, 4), AUTO, buffer));
    EXPECT_VALUES(turned, 1 - I, 2, 3, 9, 2, 1, 0);
    EXPECT(X(csrsm_solve)(ARGUMENTS(PLAIN, b, 1), AUTO, buffer), BAD_SIZE);
    EXPECT(X(csrsm_solve)(ARGUMENTS(TRANSPOSED, b, 2), AUTO, buffer), BAD_SIZE);
    OK(rocsparse_csrsm_clear(handle, info));
    EXPECT(X(csrsm_solve)(ARGUMENTS(PLAIN, b, 3), AUTO, buffer), BAD_POINTER);
}

TEST(a_boost_replaces_a_small_pivot) {
    const int m = 3, nnz = 7;
    Matrix a = {INTS(0, 2, 5, 7), INTS(0, 1, 0, 1, 2, 1, 2), VALUES(1, 2, 2, 4, 1, 1, 3)};
    OK(PREPARE(csrilu0, base0, FORCE));
    OK(X(csrilu0_numeric_boost)(handle, info, 1, (const Real*)scalar(0.25), scalar(2)));
    OK(FACTOR(csrilu0, base0));
    EXPECT_VALUES(a.val, 1, 2, 2, 2, 1, 0.5, 2.5);
    EXPECT_PIVOT(csrilu0, -1);

    EXPECT(X(csrilu0_numeric_boost)(handle, info, 1, NULL, scalar(2)), BAD_POINTER);
    OK(X(csrilu0_numeric_boost)(handle, info, 0, NULL, NULL));
    a.val = VALUES(1, 2, 2, 4, 1, 1, 3);
    OK(FACTOR(csrilu0, base0));
    EXPECT_PIVOT(csrilu0, 1);
}

TEST(cholesky_keeps_to_the_lower_triangle) {
    const int m = 2, nnz = 4;
    Matrix a = {INTS(0, 2, 4), INTS(0, 1, 0, 1), VALUES(4, 7, 6, 5)};
    OK(PREPARE(csric0, as(base0, UPPER, true), REUSE));
    OK(FACTOR(csric0, base0));
    EXPECT_VALUES(a.val, 2, 7, 3, 2);
    EXPECT_PIVOT(csric0, -1);
    a.val = VALUES(4, 7, 6, 9);
    OK(FACTOR(csric0, base0));
    EXPECT_PIVOT(csric0, 1);
    OK(rocsparse_csric0_clear(handle, info));
    EXPECT(FACTOR(csric0, base0), BAD_POINTER);
}

TEST(triangles_of_nothing_and_bad_arguments) {
    int m = 0, nnz = 0;
    Matrix a = {NULL, NULL, NULL};
    OK(ANALYSE(PLAIN, base0, FORCE));
    OK(SOLVE(PLAIN, 1, base0, NULL, NULL));
    OK(FACTOR(csric0, base0));

    m = 2, a.ptr = INTS(0, 0, 0);
    Value* y = VALUES(0, 0);
    OK(ANALYSE(PLAIN, as(base0, UPPER, true), FORCE));
    OK(SOLVE(PLAIN, 3, base0, VALUES(1, 2), y));
    EXPECT_VALUES(y, 3, 6);

    nnz = 2, a = (Matrix){WILD, WILD, WILD};
    EXPECT(ANALYSE(PLAIN, NULL, FORCE), BAD_POINTER);
    EXPECT(ANALYSE(PLAIN, base0, 2), BAD_VALUE);
    EXPECT(ANALYSE(110, base0, FORCE), BAD_VALUE);
    EXPECT(ANALYSE(PLAIN, unsorted(), FORCE), NOT_IMPLEMENTED);
    EXPECT(PREPARE(csrilu0, of_type(rocsparse_matrix_type_symmetric), FORCE), NOT_IMPLEMENTED);
    EXPECT(X(csric0_analysis)(handle, m, nnz, base0, a.val, a.ptr, a.col, info, FORCE, AUTO, NULL), BAD_POINTER);
    EXPECT(SOLVE(PLAIN, 1, base0, NULL, y), BAD_POINTER);
    EXPECT(rocsparse_csrilu0_zero_pivot(handle, info, NULL), BAD_POINTER);
    a.col = NULL;
    EXPECT(FACTOR(csrilu0, base0), BAD_POINTER);
    m = -1;
    EXPECT(FACTOR(csrilu0, base0), BAD_SIZE);
}
