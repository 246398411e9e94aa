/* The product of two sparse matrices. */

#include "harness.h"

/* One of A, B and D. */
typedef struct {
    rocsparse_mat_descr descr;
    int nnz;
    Matrix arrays;
} Operand;

/* A is 2×3, B is 3×2, and C and D are 2×2. */
typedef struct {
    const Value *alpha, *beta;
    Operand a, b, d;
    rocsparse_mat_descr descr_c;
} Job;

#define SIZES handle, PLAIN, PLAIN, 2, 2, 3
#define PATTERN(x) x.descr, x.nnz, x.arrays.ptr, x.arrays.col
#define ENTRIES(x) x.descr, x.nnz, x.arrays.val, x.arrays.ptr, x.arrays.col

static rocsparse_status query(Job j) {
    size_t bytes = 0;
    const rocsparse_status status = X(csrgemm_buffer_size)(SIZES, j.alpha, PATTERN(j.a), PATTERN(j.b),
                                                           j.beta, PATTERN(j.d), info, &bytes);
    EXPECT(bytes > 0, status == 0);
    return status;
}

static rocsparse_status count(Job j, Matrix c, rocsparse_int* nnz_c) {
    return rocsparse_csrgemm_nnz(SIZES, PATTERN(j.a), PATTERN(j.b), PATTERN(j.d), j.descr_c, c.ptr,
                                 nnz_c, info, buffer);
}

static rocsparse_status fill(Job j, Matrix c) {
    return X(csrgemm)(SIZES, j.alpha, ENTRIES(j.a), ENTRIES(j.b), j.beta, ENTRIES(j.d), j.descr_c,
                      c.val, c.ptr, c.col, info, buffer);
}

static rocsparse_status numeric(Job j, int nnz, Matrix c) {
    return X(csrgemm_numeric)(SIZES, j.alpha, ENTRIES(j.a), ENTRIES(j.b), j.beta, ENTRIES(j.d),
                              j.descr_c, nnz, c.val, c.ptr, c.col, info, buffer);
}

/* Queries and counts, and gives a C with its offsets. */
static Matrix counted(Job j, int nnz) {
    const Matrix c = room(2, nnz, nnz);
    rocsparse_int* nnz_c = slot(4);
    OK(query(j));
    OK(count(j, c, nnz_c));
    EXPECT_COUNT(nnz_c, nnz);
    return c;
}

/* [1 0 2]   [ 0 4]      [0 0]
 * [0 3 0] · [ 0 1]  and [7 0], of which B counts from 1
 *           [ 5 -2]            */
static Job job(const Value* alpha, const Value* beta) {
    return (Job){alpha, beta, {base0, 3, MATRIX_A},
                 {base1, 4, {INTS(1, 2, 3, 5), INTS(2, 2, 1, 2), VALUES(4, 1, 5, -2)}},
                 {base0, 1, {INTS(0, 0, 1), INTS(0), VALUES(7)}}, base0};
}

TEST(a_product_and_a_sum_keep_their_zeros_and_their_own_bases) {
    Job j = job(scalar(2), scalar(-1));
    j.descr_c = base1;
    const Matrix c = counted(j, 4);
    OK(fill(j, c));
    EXPECT_INTS(c.ptr, 1, 3, 5);
    EXPECT_INTS(c.col, 1, 2, 1, 2);
    EXPECT_VALUES(c.val, 20, 0, -7, 6);

    j.alpha = scalar(0);
    OK(fill(j, c));
    EXPECT_VALUES(c.val, 0, 0, -7, 0);
}

TEST(a_null_scalar_drops_its_term) {
    Job product = job(scalar(1), NULL), scaled = job(NULL, scalar(2));
    product.d = scaled.a = scaled.b = (Operand){0};
    Matrix c = counted(product, 3);
    OK(fill(product, c));
    EXPECT_INTS(c.col, 0, 1, 1);
    EXPECT_VALUES(c.val, 10, 0, 3);

    c = counted(scaled, 1);
    c.col = scaled.d.arrays.col;
    OK(fill(scaled, c));
    EXPECT_INTS(c.ptr, 0, 0, 1);
    EXPECT_INTS(c.col, 0);
    EXPECT_VALUES(c.val, 14);

    const Job neither = {.descr_c = base1};
    EXPECT(query(neither), BAD_POINTER);
}

TEST(a_product_whose_entries_never_meet_needs_no_arrays) {
    Job j = job(scalar(1), NULL);
    j.a = (Operand){base0, 1, {INTS(0, 1, 1), INTS(0), VALUES(1)}};
    j.b = (Operand){base0, 1, {INTS(0, 0, 1, 1), INTS(0), VALUES(1)}};
    const Matrix c = {unwritten(3 * 4), NULL, NULL};
    rocsparse_int* nnz_c = slot(4);
    OK(query(j));
    OK(count(j, c, nnz_c));
    EXPECT_COUNT(nnz_c, 0);
    EXPECT_INTS(c.ptr, 0, 0, 0);
    OK(fill(j, c));
}

TEST(the_numeric_phase_is_repeated_with_new_values) {
    Job j = job(scalar(1), scalar(1));
    j.d = (Operand){base0, 0, {0}};
    const Matrix c = counted(j, 3);
    OK(rocsparse_csrgemm_symbolic(SIZES, PATTERN(j.a), PATTERN(j.b), PATTERN(j.d), base0, 3, c.ptr,
                                  c.col, info, buffer));
    EXPECT_INTS(c.col, 0, 1, 1);
    OK(numeric(j, 3, c));
    EXPECT_VALUES(c.val, 10, 0, 3);
    j.a.arrays.val = VALUES(2, 1, -1);
    OK(numeric(j, 3, c));
    EXPECT_VALUES(c.val, 5, 6, -1);
}

TEST(a_product_checks_its_arguments) {
    const Job good = job(scalar(1), scalar(1));
    const Matrix c = {INTS(0, 2, 4), WILD, WILD};
    size_t bytes;
    EXPECT(count(good, c, WILD), BAD_POINTER);
    EXPECT(fill(good, c), BAD_POINTER);
    EXPECT(X(csrgemm_buffer_size)(handle, TRANSPOSED, PLAIN, 2, 2, 3, good.alpha, PATTERN(good.a),
                                  PATTERN(good.b), NULL, PATTERN(good.d), info, &bytes),
           NOT_IMPLEMENTED);
    OK(query(good));

#define SPOILED(field, value, status)         \
    do {                                      \
        Job bad = good;                       \
        bad.field = value;                    \
        EXPECT(fill(bad, c), status);         \
        EXPECT(numeric(bad, 4, c), status);   \
    } while (0)
    SPOILED(alpha, NULL, BAD_POINTER);
    SPOILED(beta, NULL, BAD_POINTER);
    SPOILED(a.descr, of_type(rocsparse_matrix_type_symmetric), NOT_IMPLEMENTED);
    SPOILED(b.descr, unsorted(), NOT_IMPLEMENTED);
    SPOILED(d.descr, NULL, BAD_POINTER);
    SPOILED(descr_c, NULL, BAD_POINTER);
    SPOILED(a.nnz, -1, BAD_SIZE);
    SPOILED(d.nnz, -1, BAD_SIZE);
    SPOILED(a.arrays.ptr, NULL, BAD_POINTER);
    SPOILED(b.arrays.col, NULL, BAD_POINTER);
    SPOILED(d.arrays.val, NULL, BAD_POINTER);
    EXPECT(fill(good, (Matrix){c.ptr, NULL, NULL}), BAD_POINTER);
    EXPECT(count(good, c, NULL), BAD_POINTER);
}
