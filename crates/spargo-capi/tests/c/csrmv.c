/* The product with a CSR matrix, and its analysis. */

#include "harness.h"

#define SYMMETRIC rocsparse_matrix_type_symmetric

/* [1 0]   [1 5]
 * [2 3]   [2 3] */
#define MATRIX_L {INTS(0, 1, 3), INTS(0, 0, 1), VALUES(1, 2, 3)}
#define MATRIX_F {INTS(0, 2, 4), INTS(0, 1, 0, 1), VALUES(1, 5, 2, 3)}

static rocsparse_status analyse(rocsparse_operation op, int n, int nnz, rocsparse_mat_descr descr,
                                Matrix a) {
    return X(csrmv_analysis)(handle, op, 2, n, nnz, descr, a.val, a.ptr, a.col, info);
}

/* Each matrix here has two rows. */
static rocsparse_status multiply(rocsparse_operation op, int n, int nnz, double complex alpha,
                                 rocsparse_mat_descr descr, Matrix a, const Value* x, double beta,
                                 Value* y) {
    return X(csrmv)(handle, op, 2, n, nnz, scalar(alpha), descr, a.val, a.ptr, a.col, info, x,
                    scalar(beta), y);
}

/* Expects op(A)·x of a 2×2 matrix, without an analysis and with one. */
#define EXPECT_PRODUCT(op, nnz, descr, a, x, ...)       \
    for (int analysed = 0; analysed < 2; analysed++) {  \
        const rocsparse_mat_descr same = descr;         \
        Value* y = VALUES(NAN, NAN);                    \
        if (analysed) OK(analyse(op, 2, nnz, same, a)); \
        OK(multiply(op, 2, nnz, 1, same, a, x, 0, y));  \
        EXPECT_VALUES(y, __VA_ARGS__);                  \
        OK(rocsparse_csrmv_clear(handle, info));        \
    }

TEST(a_product_with_and_without_analysis_in_either_base) {
    const Matrix a = MATRIX_A, shifted = {INTS(1, 3, 4), INTS(1, 3, 2), a.val};
    Value *x = VALUES(1, 2, 3), *y = VALUES(10, 20);
    OK(X(csrmv)(handle, PLAIN, 2, 3, 3, scalar(2), base0, a.val, a.ptr, a.col, NULL, x, scalar(-1),
                y));
    EXPECT_VALUES(y, 4, -8);

    OK(multiply(PLAIN, 3, 3, 2, base1, shifted, x, -1, y = VALUES(10, 20)));
    EXPECT_VALUES(y, 4, -8);

    OK(analyse(PLAIN, 3, 3, base0, a));
    OK(multiply(PLAIN, 3, 3, 2, base0, a, x, -1, y = VALUES(10, 20)));
    EXPECT_VALUES(y, 4, -8);

    OK(analyse(PLAIN, 3, 3, base1, shifted));
    OK(multiply(PLAIN, 3, 3, 2, base1, shifted, x, -1, y = VALUES(10, 20)));
    EXPECT_VALUES(y, 4, -8);
}

TEST(a_transposed_product) {
    Value* y = VALUES(1, 1, 1);
    OK(multiply(TRANSPOSED, 3, 3, 1, base0, (Matrix)MATRIX_A, VALUES(1, 2), 2, y));
    EXPECT_VALUES(y, 3, 8, 4);
}

TEST(unsorted_rows_and_repeats_add) {
    const Matrix a = {INTS(0, 3, 3), INTS(1, 0, 1), VALUES(1, 2, 3)};
    EXPECT_PRODUCT(PLAIN, 3, unsorted(), a, VALUES(1, 10), 42, 0);
}

TEST(rows_may_be_sorted_after_the_analysis) {
    const Value* sorted = VALUES(1, 5, 2, 3);
    for (rocsparse_operation op = PLAIN; op <= TRANSPOSED; op++) {
        const Matrix a = {INTS(0, 2, 4), INTS(1, 0, 1, 0), VALUES(5, 1, 3, 2)};
        Value* y = VALUES(0, 0);
        OK(analyse(op, 2, 4, base0, a));
        upload(a.col, LIST(rocsparse_int, 0, 1, 0, 1));
        upload(a.val, sorted, 4 * sizeof(Value));
        OK(multiply(op, 2, 4, 1, base0, a, VALUES(1, 10), 0, y));
        EXPECT_VALUES(y, op == PLAIN ? 51 : 21, op == PLAIN ? 32 : 35);
    }
}

TEST(a_symmetric_matrix_mirrors_all_that_it_stores) {
    const Matrix l = MATRIX_L, f = MATRIX_F;
    const rocsparse_mat_descr descr = of_type(SYMMETRIC);
    EXPECT_PRODUCT(PLAIN, 3, descr, l, VALUES(1, 10), 21, 32);
    OK(rocsparse_set_mat_fill_mode(descr, rocsparse_fill_mode_upper));
    EXPECT_PRODUCT(PLAIN, 3, descr, l, VALUES(1, 10), 21, 32);
    EXPECT_PRODUCT(PLAIN, 4, descr, f, VALUES(1, 10), 71, 37);
}

TEST(a_triangular_matrix_uses_all_that_it_stores) {
    const Matrix f = MATRIX_F;
    const rocsparse_mat_descr descr = of_type(rocsparse_matrix_type_triangular);
    OK(rocsparse_set_mat_diag_type(descr, rocsparse_diag_type_unit));
    EXPECT_PRODUCT(PLAIN, 4, descr, f, VALUES(1, 10), 51, 32);
}

TEST(a_hermitian_matrix_is_multiplied) {
    Matrix l = MATRIX_L;
    const rocsparse_mat_descr descr = of_type(rocsparse_matrix_type_hermitian);
    EXPECT_PRODUCT(PLAIN, 3, descr, l, VALUES(1, 10), 21, 32);
#ifdef IS_COMPLEX
    l.val = VALUES(1, 2 * I, 3);
    EXPECT_PRODUCT(PLAIN, 3, descr, l, VALUES(1, 10), 1 - 20 * I, 30 + 2 * I);
#endif
}

#ifdef IS_COMPLEX
TEST(only_the_adjoint_conjugates) {
    const Matrix z = {INTS(0, 1, 3), INTS(0, 0, 1), VALUES(1 + I, 2 * I, 3)};
    Value *x = VALUES(1, 1), *y = VALUES(0, 0);
    EXPECT_PRODUCT(TRANSPOSED, 3, base0, z, x, 1 + 3 * I, 3);
    EXPECT_PRODUCT(ADJOINT, 3, base0, z, x, 1 - 3 * I, 3);
    EXPECT_PRODUCT(PLAIN, 3, of_type(SYMMETRIC), z, x, 1 + 3 * I, 3 + 2 * I);
    EXPECT_PRODUCT(TRANSPOSED, 3, of_type(SYMMETRIC), z, x, 1 + 3 * I, 3 + 2 * I);
    EXPECT_PRODUCT(ADJOINT, 3, of_type(SYMMETRIC), z, x, 1 - 3 * I, 3 - 2 * I);
    OK(multiply(PLAIN, 2, 3, I, base0, z, x, 0, y));
    EXPECT_VALUES(y, I - 1, 3 * I - 2);
}
#endif

TEST(a_beta_of_zero_discards_nan) {
    const Matrix a = MATRIX_A, none = {INTS(0, 0, 0), NULL, NULL};
    Value* y;
    OK(multiply(PLAIN, 3, 3, 1, base0, a, VALUES(1, 2, 3), 0, y = VALUES(NAN, NAN)));
    EXPECT_VALUES(y, 7, 6);
    OK(multiply(TRANSPOSED, 3, 3, 1, base0, a, VALUES(1, 2), 0, y = VALUES(NAN, NAN, NAN)));
    EXPECT_VALUES(y, 1, 6, 2);
    OK(multiply(PLAIN, 3, 0, 1, base0, none, VALUES(1, 2, 3), 0, y = VALUES(NAN, NAN)));
    EXPECT_VALUES(y, 0, 0);
}

TEST(an_empty_matrix_scales_y) {
    const Matrix none = {INTS(0, 0, 0), NULL, NULL};
    Value* y;
    OK(analyse(PLAIN, 3, 0, base0, none));
    OK(multiply(PLAIN, 3, 0, 1, base0, none, VALUES(1, 2, 3), 3, y = VALUES(1, 2)));
    EXPECT_VALUES(y, 3, 6);
    OK(multiply(PLAIN, 0, 0, 1, base0, none, NULL, 3, y = VALUES(1, 2)));
    EXPECT_VALUES(y, 3, 6);
    OK(X(csrmv)(handle, TRANSPOSED, 0, 2, 0, NULL, base0, NULL, NULL, NULL, NULL, NULL, scalar(3),
                y));
    EXPECT_VALUES(y, 9, 18);
}

TEST(early_successes_need_no_arrays) {
    OK(X(csrmv)(handle, PLAIN, 0, 0, 100, NULL, base0, NULL, NULL, NULL, NULL, NULL, NULL, NULL));
    OK(X(csrmv)(handle, PLAIN, 100, 0, 100, scalar(1), base0, NULL, NULL, NULL, NULL, NULL,
                scalar(2), NULL));
    OK(X(csrmv_analysis)(handle, PLAIN, 0, 100, 100, base0, NULL, NULL, NULL, info));
    EXPECT(multiply(PLAIN, 2, 2, 0, base0, (Matrix){0}, NULL, 1, NULL),
           in_device_mode ? BAD_POINTER : 0);
}

TEST(the_first_failed_check_of_a_product_decides) {
    const Matrix a = MATRIX_A, absent = {a.ptr, NULL, NULL};
    EXPECT(multiply(-1, -1, 3, 1, NULL, a, NULL, 0, NULL), BAD_POINTER);
    EXPECT(multiply(-1, -1, 3, 1, base0, a, NULL, 0, NULL), BAD_VALUE);
    EXPECT(multiply(PLAIN, -1, 3, 1, base0, a, NULL, 0, NULL), BAD_SIZE);
    EXPECT(multiply(PLAIN, 3, 3, 1, base0, absent, WILD, 0, WILD), BAD_POINTER);
    EXPECT(analyse(PLAIN, 3, 3, base0, absent), BAD_POINTER);
    for (rocsparse_matrix_type type = SYMMETRIC; type <= rocsparse_matrix_type_triangular; type++) {
        EXPECT(multiply(PLAIN, 3, 3, 1, of_type(type), a, NULL, 0, NULL), BAD_SIZE);
        EXPECT(analyse(PLAIN, 3, 3, of_type(type), a), BAD_SIZE);
    }
}

TEST(y_may_not_be_x) {
    Value* y = VALUES(1, 10);
    EXPECT(multiply(PLAIN, 2, 4, 1, base0, (Matrix)MATRIX_F, y, 0, y), BAD_VALUE);
    EXPECT_VALUES(y, 1, 10);
}

TEST(a_plain_product_must_match_the_analysis) {
    const Matrix a = MATRIX_A;
    const rocsparse_mat_descr equal = of_type(rocsparse_matrix_type_general);
    Value *x = VALUES(1, 2, 3), *y = VALUES(0, 0, 0);
    OK(analyse(PLAIN, 3, 3, base0, a));
    EXPECT(multiply(PLAIN, 3, 2, 1, equal, a, x, 0, y), BAD_SIZE);
    EXPECT(multiply(PLAIN, 3, 3, 1, equal, a, x, 0, y), BAD_VALUE);
    EXPECT(multiply(PLAIN, 3, 3, 1, base0, (Matrix){a.ptr, INTS(0, 2, 1), a.val}, x, 0, y),
           BAD_POINTER);
    EXPECT(multiply(PLAIN, 3, 3, 1, base0, (Matrix){INTS(0, 2, 3), a.col, a.val}, x, 0, y),
           BAD_POINTER);
    OK(multiply(PLAIN, 3, 3, 1, base0, (Matrix){a.ptr, a.col, VALUES(2, 4, 6)}, x, 0, y));
    EXPECT_VALUES(y, 14, 12);
    OK(multiply(TRANSPOSED, 3, 3, 1, equal, a, x, 0, y));
    EXPECT_VALUES(y, 1, 6, 2);
}

TEST(clearing_forgets_the_analysis) {
    const Matrix a = MATRIX_A;
    Value *x = VALUES(1, 2, 3), *y = VALUES(0, 0);
    OK(analyse(TRANSPOSED, 3, 3, base0, a));
    OK(analyse(PLAIN, 0, 3, base0, a)); /* An early success leaves the old one. */
    EXPECT(multiply(PLAIN, 3, 3, 1, base0, a, x, 0, y), BAD_VALUE);
    OK(rocsparse_csrmv_clear(handle, info));
    OK(multiply(PLAIN, 3, 3, 1, base0, a, x, 0, y));
    EXPECT_VALUES(y, 7, 6);
    OK(rocsparse_csrmv_clear(handle, info));
}

TEST(the_precision_and_the_descriptor_may_change_after_analysis) {
    const Matrix l = MATRIX_L;
    Value *x = VALUES(1, 10), *y = VALUES(0, 0);
#ifdef PRECISION_s
    OK(rocsparse_dcsrmv_analysis(handle, PLAIN, 2, 2, 3, base0, WILD, l.ptr, l.col, info));
#else
    OK(rocsparse_scsrmv_analysis(handle, PLAIN, 2, 2, 3, base0, WILD, l.ptr, l.col, info));
#endif
    OK(multiply(PLAIN, 2, 3, 1, base0, l, x, 0, y));
    EXPECT_VALUES(y, 1, 32);

    OK(analyse(PLAIN, 2, 3, base0, l));
    OK(rocsparse_set_mat_type(base0, SYMMETRIC));
    OK(multiply(PLAIN, 2, 3, 1, base0, l, x, 0, y));
    EXPECT_VALUES(y, 21, 32);
}

TEST(a_copied_analysis_outlives_its_source_and_keeps_its_ties) {
    const Matrix a = MATRIX_A;
    Value *x = VALUES(1, 2, 3), *y = VALUES(0, 0);
    rocsparse_mat_info source;
    OK(rocsparse_create_mat_info(&source));
    OK(X(csrmv_analysis)(handle, PLAIN, 2, 3, 3, base0, a.val, a.ptr, a.col, source));
    OK(analyse(PLAIN, 4, 3, base0, a));
    EXPECT(rocsparse_copy_mat_info(info, source), BAD_POINTER);
    OK(rocsparse_csrmv_clear(handle, info));
    OK(rocsparse_copy_mat_info(info, source));
    OK(rocsparse_destroy_mat_info(source));

    EXPECT(multiply(PLAIN, 3, 3, 1, unsorted(), a, x, 0, y), BAD_VALUE);
    OK(multiply(PLAIN, 3, 3, 1, base0, a, x, 0, y));
    EXPECT_VALUES(y, 7, 6);
}

TEST(an_analysis_outlives_each_stream_that_used_it) {
    const Matrix a = MATRIX_A;
    Value *x = VALUES(1, 2, 3), *y = VALUES(0, 0);
    for (int step = 0; step < 4; step++) {
        const hipStream_t stream = new_stream();
        OK(rocsparse_set_stream(handle, stream));
        OK(step == 0 ? analyse(PLAIN, 3, 3, base0, a)
                     : multiply(PLAIN, 3, 3, 1, base0, a, x, 1, y));
        wait_for(stream);
        drop_stream(stream);
    }
    OK(rocsparse_csrmv_clear(handle, info));
    EXPECT_VALUES(y, 21, 18);
}
