/* Sorts, conversions and sparse vectors. */

#include "oracle.h"
#include "sweep.h"

TEST(sorts_are_stable_and_permute_what_they_are_given) {
    rocsparse_int *ptr = INTS(1, 4, 4, 6), *col = INTS(4, 1, 4, 3, 2),
                  *perm = INTS(10, 11, 12, 13, 14);
    SWEEP(rocsparse_csrsort(HANDLE, SIZE(3), SIZE(4), SIZE(5), POINTER(base1), ARRAY(ptr),
                            ARRAY(col), perm, ARRAY(buffer)));
    EXPECT_INTS(col, 1, 4, 4, 2, 3);
    EXPECT_INTS(perm, 11, 10, 12, 14, 13);
    OK(rocsparse_cscsort(handle, 4, 3, 5, base1, ptr, col = INTS(4, 1, 2, 3, 2), NULL, buffer));
    EXPECT_INTS(col, 1, 2, 4, 2, 3);

    rocsparse_int* row = INTS(2, 0, 2, 0);
    col = INTS(1, 3, 0, 1);
    SWEEP(rocsparse_create_identity_permutation(HANDLE, SIZE(4), ARRAY(perm)));
    SWEEP(rocsparse_coosort_by_row(HANDLE, SIZE(3), SIZE(4), SIZE(4), ARRAY(row), ARRAY(col), perm,
                                   ARRAY(buffer)));
    EXPECT_INTS(perm, 3, 1, 2, 0, 13);
    SWEEP(rocsparse_coo2csr(HANDLE, ARRAY(row), SIZE(4), SIZE(3), ARRAY(ptr), ENUM(0)));
    EXPECT_INTS(ptr, 0, 2, 2, 4);
    OK(rocsparse_coosort_by_column(handle, 3, 4, 4, row, col, perm, buffer));
    EXPECT_INTS(row, 2, 0, 2, 0);
    EXPECT_INTS(col, 0, 1, 1, 3);
    SWEEP(rocsparse_csr2coo(HANDLE, ARRAY(ptr), SIZE(4), SIZE(3), ARRAY(row), ENUM(0)));
    EXPECT_INTS(row, 0, 0, 2, 2);
    OK(rocsparse_coo2csr(handle, NULL, 0, 3, ptr, 1));
    EXPECT_INTS(ptr, 1, 1, 1, 1);
}

/* A 9 lies between the columns. */
TEST(dense_matrices_by_columns) {
    const Value* dense = VALUES(1, 0, 9, 0, 3, 9, 2, 0);
    const Matrix c = room(3, 3, 3);
    rocsparse_int *counts = unwritten(12), *count = slot(4);
    SWEEP(X(nnz)(HANDLE, ENUM(BY_COLUMNS), SIZE(2), SIZE(3), SORTED(ANY), ARRAY(dense), SIDE(3),
                 ARRAY(counts), ARRAY(count)));
    EXPECT_INTS(counts, 1, 1, 1);
    EXPECT_COUNT(count, 3);
#define TO_DENSE(call)                                \
    do {                                              \
        Value* back = VALUES(7, 7, 9, 7, 7, 9, 7, 7); \
        OK(call);                                     \
        EXPECT_VALUES(back, 1, 0, 9, 0, 3, 9, 2, 0);  \
    } while (0)
    OK(X(dense2csc)(handle, 2, 3, base1, dense, 3, counts, c.val, c.ptr, c.col));
    EXPECT_INTS(c.ptr, 1, 2, 3, 4);
    TO_DENSE(X(csc2dense)(handle, 2, 3, base1, c.val, c.ptr, c.col, back, 3));
    SWEEP(X(dense2csr)(HANDLE, SIZE(2), SIZE(3), POINTER(base1), ARRAY(dense), SIDE(3),
                       ARRAY(counts), ARRAYS(c)));
    EXPECT_INTS(c.ptr, 1, 3, 4);
    TO_DENSE(X(csr2dense)(handle, 2, 3, base1, c.val, c.ptr, c.col, back, 3));
    OK(X(dense2coo)(handle, 2, 3, base0, dense, 3, counts, c.val, c.ptr, c.col));
    EXPECT_INTS(c.ptr, 0, 0, 1);
    TO_DENSE(X(coo2dense)(handle, 2, 3, 3, base0, c.val, c.ptr, c.col, back, 3));
}

TEST(compression_drops_what_is_within_the_tolerance) {
    const Matrix a = {INTS(1, 3, 5), INTS(1, 3, 1, 2), VALUES(-3, 0.5, 0, 2)}, c = room(2, 2, 2);
    rocsparse_int *counts = unwritten(8), *count = slot(4);
    Value half = {0}, negative = {0};
    *(Real*)&half = 0.5, *(Real*)&negative = -1;
    EXPECT(X(nnz_compress)(handle, 2, base1, WILD, WILD, WILD, WILD, negative), BAD_VALUE);
    OK(X(nnz_compress)(handle, 2, base1, a.val, a.ptr, counts, count, half));
    EXPECT_INTS(counts, 1, 1);
    EXPECT_COUNT(count, 2);
    SWEEP(X(csr2csr_compress)(HANDLE, SIZE(2), SIZE(3), SORTED(POINTER(base1)), ARRAYS(a), SIZE(4),
                              ARRAY(counts), ARRAYS(c), half));
    EXPECT_INTS(c.ptr, 1, 2, 3);
    EXPECT_INTS(c.col, 1, 2);
    EXPECT_VALUES(c.val, -3, 2);
}

TEST(sparse_vectors_by_their_arrays) {
    const rocsparse_int* at = INTS(3, 1);
    Value *x = VALUES(0, 0), *y = VALUES(1, 2, 3), *result = slot(sizeof(Value)), found;
    SWEEP(X(gthrz)(HANDLE, SIZE(2), ARRAY(y), ARRAY(x), ARRAY(at), ENUM(1)));
    EXPECT_VALUES(x, 3, 1);
    EXPECT_VALUES(y, 0, 2, 0);
    SWEEP(X(sctr)(HANDLE, SIZE(2), ARRAY(x), ARRAY(at), ARRAY(y), ENUM(1)));
    SWEEP(X(axpyi)(HANDLE, SIZE(2), ARRAY(scalar(10)), ARRAY(x), ARRAY(at), ARRAY(y), ENUM(1)));
    EXPECT_VALUES(y, 11, 2, 33);
    SWEEP(X(doti)(HANDLE, SIZE(2), ARRAY(x), ARRAY(at), ARRAY(y), ARRAY(result), ENUM(1)));
    read_slot(&found, result, sizeof found);
    EXPECT_VALUES((Value*)copy_of(&found, sizeof found), 110);
}

TEST(an_array_is_permuted_in_place) {
    const rocsparse_int* at = INTS(2, 0, 1);
    Value* y = VALUES(1, 2, 3);
    OK(X(gthr)(handle, 3, y, y, at, 0));
    EXPECT_VALUES(y, 3, 1, 2);
    OK(X(sctr)(handle, 3, y, at, y, 0));
    EXPECT_VALUES(y, 1, 2, 3);
    OK(X(axpyi)(handle, 3, scalar(10), y, at, y, 0));
    EXPECT_VALUES(y, 21, 32, 13);
}

#if ROCM_6
TEST(what_came_with_rocm_6) {
    OK(strcmp(rocsparse_get_status_name(rocsparse_status_continue), "rocsparse_status_continue"));
    OK(strcmp(rocsparse_get_status_description(-1), "no such status"));
    int64_t* perm = unwritten(16);
    SWEEP(rocsparse_set_identity_permutation(HANDLE, SIZE(2), ARRAY(perm), ENUM(I64)));
    EXPECT_INTS((rocsparse_int*)perm, 0, 0, 1, 0);

    rocsparse_const_spmat_descr a;
    const void* val;
    OK(rocsparse_create_const_csc_descr(&a, 2, 2, 1, WILD, WILD, perm, I32, I32, 0, DATATYPE));
    OK(rocsparse_const_spmat_get_values(a, &val));
    EXPECT(val, perm);
    OK(rocsparse_destroy_spmat_descr(a));
}
#endif

TEST(where_the_releases_differ) {
    rocsparse_int* ptr = INTS(7, 7, 7);
    Value* c = VALUES(1, 2);
    OK(X(csr2csc)(handle, 0, 2, 0, NULL, NULL, NULL, NULL, NULL, ptr, 1, 1, buffer));
    EXPECT_INTS(ptr, ROCM_6 ? 1 : 7, ROCM_6 ? 1 : 7, ROCM_6 ? 1 : 7);
    OK(X(csrmm)(handle, PLAIN, PLAIN, 2, 1, 0, 0, scalar(1), base0, NULL, NULL, NULL, NULL, 1,
                scalar(3), c, 2));
    EXPECT_VALUES(c, ROCM_6 ? 3 : 1, ROCM_6 ? 6 : 2);
    EXPECT(X(gebsrmv)(handle, BY_ROWS, PLAIN, 1, 1, 1, WILD, base0, WILD, WILD, WILD, 0, 0, WILD,
                      WILD, WILD),
           ROCM_6 ? BAD_SIZE : 0);
}
