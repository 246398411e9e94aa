/* The generic product, and its descriptors. */

#include "harness.h"

#define I32 rocsparse_indextype_i32
#define I64 rocsparse_indextype_i64
#define ZERO rocsparse_index_base_zero

typedef struct {
    rocsparse_spmat_descr a;
    rocsparse_dnvec_descr x, y;
    Value* y_values;
} Operands;

static Operands create(rocsparse_indextype ptr_type, rocsparse_indextype col_type) {
    Operands made = {.y_values = VALUES(10, 20)};
    void* ptr = ptr_type == I64 ? (void*)LONGS(0, 2, 3) : INTS(0, 2, 3);
    void* col = col_type == I64 ? (void*)LONGS(0, 2, 1) : INTS(0, 2, 1);
    OK(rocsparse_create_csr_descr(&made.a, 2, 3, 3, ptr, col, VALUES(1, 2, 3), ptr_type, col_type,
                                  ZERO, DATATYPE));
    OK(rocsparse_create_dnvec_descr(&made.x, 3, VALUES(1, 2, 3), DATATYPE));
    OK(rocsparse_create_dnvec_descr(&made.y, 2, made.y_values, DATATYPE));
    return made;
}

static void destroy(Operands old) {
    OK(rocsparse_destroy_spmat_descr(old.a));
    OK(rocsparse_destroy_dnvec_descr(old.x));
    OK(rocsparse_destroy_dnvec_descr(old.y));
}

/* y = 2·A·x − y, or with no buffer the query. */
static rocsparse_status spmv(Operands of, rocsparse_spmv_alg alg, size_t* size, void* buffer) {
    return rocsparse_spmv(handle, PLAIN, scalar(2), of.a, of.x, scalar(-1), of.y, DATATYPE, alg,
                          size, buffer);
}

TEST(each_pair_of_index_types_with_each_algorithm) {
    const rocsparse_indextype pairs[][2] = {{I32, I32}, {I64, I32}, {I64, I64}};
    const rocsparse_spmv_alg algs[] = {0, rocsparse_spmv_alg_csr_adaptive,
                                       rocsparse_spmv_alg_csr_stream};
    for (int turn = 0; turn < 9; turn++) {
        const Operands of = create(pairs[turn / 3][0], pairs[turn / 3][1]);
        size_t size = 0;
        OK(spmv(of, algs[turn % 3], &size, NULL));
        EXPECT(size, 4);
        EXPECT_VALUES(of.y_values, 10, 20);
        OK(spmv(of, algs[turn % 3], &size, WILD));
        EXPECT_VALUES(of.y_values, 4, -8);
        destroy(of);
    }
}

TEST(the_query_may_be_skipped_even_after_new_pointers) {
    const Operands of = create(I32, I32);
    const Matrix b = MATRIX_B;
    size_t size;
    OK(spmv(of, 0, NULL, buffer));
    EXPECT_VALUES(of.y_values, 4, -8);
    OK(spmv(of, 0, &size, NULL));
    OK(rocsparse_csr_set_pointers(of.a, b.ptr, b.col, b.val));
    OK(spmv(of, 0, NULL, buffer));
    EXPECT_VALUES(of.y_values, 0, 18);
    OK(spmv(of, 0, &size, NULL));
    OK(rocsparse_spmat_set_values(of.a, VALUES(1, 1, 1)));
    OK(rocsparse_dnvec_set_values(of.x, VALUES(1, 10, 100)));
    OK(spmv(of, 0, NULL, buffer));
    EXPECT_VALUES(of.y_values, 220, -16);
    destroy(of);
}

TEST(what_the_generic_product_refuses) {
    Operands of = create(I32, I64);
    size_t size;
    EXPECT(spmv(of, 0, &size, NULL), NOT_IMPLEMENTED);
    destroy(of);

    of = create(I32, I32);
    const rocsparse_datatype other = DATATYPE == 152 ? 151 : 152;
    EXPECT(rocsparse_spmv(handle, PLAIN, WILD, of.a, of.x, WILD, of.y, other, 0, &size, NULL),
           NOT_IMPLEMENTED);
    EXPECT(spmv(of, 0, NULL, NULL), BAD_POINTER);
    EXPECT(spmv(of, -1, &size, NULL), BAD_VALUE);
    EXPECT(spmv(of, rocsparse_spmv_alg_coo, &size, NULL), BAD_VALUE);

    const rocsparse_matrix_type symmetric = rocsparse_matrix_type_symmetric;
    OK(rocsparse_spmat_set_attribute(of.a, rocsparse_spmat_matrix_type, &symmetric,
                                     sizeof symmetric));
    EXPECT(spmv(of, 0, NULL, buffer), BAD_SIZE);

    OK(rocsparse_destroy_spmat_descr(of.a));
    EXPECT(rocsparse_create_csr_descr(&of.a, 2, 2, 5, WILD, WILD, WILD, I32, I32, ZERO, DATATYPE),
           BAD_SIZE);
    /* rows·cols does not fit in 64 bits, nor either in the columns' type. */
    OK(rocsparse_create_csr_descr(&of.a, 1LL << 32, 1LL << 32, 5, WILD, WILD, WILD, I64, I32, ZERO,
                                  DATATYPE));
    EXPECT(spmv(of, 0, NULL, buffer), BAD_SIZE);
    destroy(of);
}

TEST(generic_descriptors_give_back_what_they_were_given) {
    char arrays[3];
    void *ptr, *col, *val;
    int64_t rows, cols, nnz;
    rocsparse_indextype ptr_type, col_type;
    rocsparse_index_base base;
    rocsparse_datatype type;
    rocsparse_format format;
    rocsparse_spmat_descr a;
    OK(rocsparse_create_csr_descr(&a, 4, 5, 6, arrays, arrays + 1, arrays + 2, I64, I32, 1,
                                  DATATYPE));
    OK(rocsparse_csr_get(a, &rows, &cols, &nnz, &ptr, &col, &val, &ptr_type, &col_type, &base,
                         &type));
    EXPECT(rows == 4 && cols == 5 && nnz == 6 && ptr == arrays && col == arrays + 1 &&
               val == arrays + 2,
           true);
    EXPECT(ptr_type == I64 && col_type == I32 && base == 1 && type == DATATYPE, true);
    OK(rocsparse_spmat_get_size(a, &cols, &nnz, &rows));
    EXPECT(cols == 4 && nnz == 5 && rows == 6, true);
    OK(rocsparse_spmat_get_format(a, &format));
    EXPECT(format, rocsparse_format_csr);
    base = ZERO;
    OK(rocsparse_spmat_get_index_base(a, &base));
    EXPECT(base, 1);
    OK(rocsparse_spmat_get_values(a, &ptr));
    EXPECT(ptr, arrays + 2);

    /* Each attribute is still 0 when those before it are 1. */
    for (rocsparse_spmat_attribute attribute = 0; attribute < 4; attribute++) {
        int found = -1;
        OK(rocsparse_spmat_get_attribute(a, attribute, &found, 4));
        EXPECT(found, 0);
        OK(rocsparse_spmat_set_attribute(a, attribute, &(int){1}, 4));
        EXPECT(rocsparse_spmat_set_attribute(a, attribute, &(int){4}, 4), BAD_VALUE);
        OK(rocsparse_spmat_get_attribute(a, attribute, &found, 4));
        EXPECT(found, 1);
    }
    OK(rocsparse_destroy_spmat_descr(a));

    rocsparse_dnvec_descr v;
    OK(rocsparse_create_dnvec_descr(&v, 0, NULL, rocsparse_datatype_f32_c));
    OK(rocsparse_dnvec_set_values(v, arrays));
    OK(rocsparse_dnvec_get(v, &rows, &val, &type));
    OK(rocsparse_dnvec_get_values(v, &col));
    EXPECT(rows == 0 && val == arrays && col == arrays && type == rocsparse_datatype_f32_c, true);
    OK(rocsparse_destroy_dnvec_descr(v));
}
