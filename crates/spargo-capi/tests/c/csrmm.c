/* The product with a dense matrix. A 9 lies between the columns of B and of C. */

#include "harness.h"

TEST(a_dense_product_keeps_to_its_leading_dimensions) {
    const Matrix a = MATRIX_A;
    Value* c = VALUES(1, 2, 9, 3, 4);
    OK(X(csrmm)(handle, PLAIN, PLAIN, 2, 2, 3, 3, scalar(2), base0, a.val, a.ptr, a.col,
                VALUES(1, 2, 3, 9, 4, 5, 6), 4, scalar(-1), c, 3));
    EXPECT_VALUES(c, 13, 10, 9, 29, 26);
}

TEST(either_factor_may_be_transposed_or_conjugated) {
    const Matrix a = {INTS(1, 3, 4), INTS(3, 1, 2), VALUES(2, 1, 3 + I)};
    const Value *one = scalar(1), *zero = scalar(0), *b = VALUES(1, 4, 9, 2, 5, 9, 3 + I, 6);
    Value* c = VALUES(NAN, NAN, NAN, NAN, NAN, NAN);
    OK(X(csrmm)(handle, ADJOINT, PLAIN, 2, 2, 3, 3, one, base1, a.val, a.ptr, a.col, b, 3, zero, c, 3));
    EXPECT_VALUES(c, 1, 12 - 4 * I, 2, 2, 15 - 5 * I, 4);
    OK(X(csrmm)(handle, PLAIN, TRANSPOSED, 2, 2, 3, 3, one, base1, a.val, a.ptr, a.col, b, 3, zero, c, 2));
    EXPECT_VALUES(c, 7 + 2 * I, 6 + 2 * I, 16, 15 + 5 * I);
    OK(X(csrmm)(handle, PLAIN, ADJOINT, 2, 2, 3, 3, one, base1, a.val, a.ptr, a.col, b, 3, zero, c, 2));
    EXPECT_VALUES(c, 7 - 2 * I, 6 + 2 * I, 16, 15 + 5 * I);
}

TEST(a_dense_product_of_nothing_scales_c) {
    Value* c = VALUES(1, 2, 9, 3, 4);
    OK(X(csrmm)(handle, PLAIN, PLAIN, 2, 2, 0, 0, scalar(1), base0, NULL, NULL, NULL, NULL, 1,
                scalar(2), c, 3));
    OK(X(csrmm)(handle, PLAIN, PLAIN, 2, 2, 1, 0, scalar(1), base0, NULL, INTS(0, 0, 0), NULL,
                VALUES(5, 6), 1, scalar(3), c, 3));
    EXPECT_VALUES(c, 3, 6, 9, 9, 12);
    OK(X(csrmm)(handle, PLAIN, PLAIN, 2, 0, 3, 3, NULL, base0, NULL, NULL, NULL, NULL, 3, NULL, NULL, 2));
}

TEST(a_dense_product_refuses_short_leading_dimensions) {
    const Matrix a = MATRIX_A;
    const Value* one = scalar(1);
    Value *b = VALUES(1, 2, 3, 4, 5, 6), *c = VALUES(0, 0, 0, 0, 0, 0);
#define PRODUCT(op_a, op_b, ldb, c, ldc) \
    X(csrmm)(handle, op_a, op_b, 2, 2, 3, 3, one, base0, a.val, a.ptr, a.col, b, ldb, one, c, ldc)
    EXPECT(PRODUCT(PLAIN, PLAIN, 2, c, 2), BAD_SIZE);
    EXPECT(PRODUCT(PLAIN, TRANSPOSED, 1, c, 2), BAD_SIZE);
    EXPECT(PRODUCT(PLAIN, PLAIN, 3, c, 1), BAD_SIZE);
    EXPECT(PRODUCT(TRANSPOSED, PLAIN, 2, c, 2), BAD_SIZE);
}

TEST(b_and_c_may_be_two_blocks_of_one_matrix) {
    const Matrix a = MATRIX_A;
    const Value* one = scalar(1);
    Value* b = VALUES(1, 2, 3, 10, 20, 4, 5, 6, 30, 40);
    OK(PRODUCT(PLAIN, PLAIN, 5, b + 3, 5));
    EXPECT_VALUES(b, 1, 2, 3, 17, 26, 4, 5, 6, 46, 55);
}
