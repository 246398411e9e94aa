/* Bad arguments to the objects, the products, addition, pruning and the block conversions. */

#include "sweep.h"

TEST(bad_arguments_to_objects) {
    rocsparse_pointer_mode mode;
    hipStream_t stream;
    int version;
    char rev[41];
    SWEEP(rocsparse_get_stream(HANDLE, ARRAY(&stream)));
    SWEEP(rocsparse_set_stream(HANDLE, stream));
    SWEEP(rocsparse_get_pointer_mode(HANDLE, ARRAY(&mode)));
    SWEEP(rocsparse_set_pointer_mode(HANDLE, mode));
    SWEEP(rocsparse_get_version(HANDLE, ARRAY(&version)));
    SWEEP(rocsparse_get_git_rev(HANDLE, ARRAY(rev)));
    SWEEP(rocsparse_copy_mat_descr(POINTER(base1), ANY));
    SWEEP(rocsparse_set_mat_index_base(ANY, ENUM(1)));
    SWEEP(rocsparse_set_mat_type(ANY, ENUM(3)));
    SWEEP(rocsparse_set_mat_fill_mode(ANY, ENUM(1)));
    SWEEP(rocsparse_set_mat_diag_type(ANY, ENUM(1)));
    SWEEP(rocsparse_set_mat_storage_mode(ANY, ENUM(1)));

    rocsparse_mat_info copy;
    OK(rocsparse_create_mat_info(&copy));
    SWEEP(rocsparse_copy_mat_info(POINTER(copy), POINTER(info)));
    OK(rocsparse_destroy_mat_info(copy));
}

TEST(bad_arguments_to_products) {
    const Matrix a = MATRIX_A, g = MATRIX_G;
    const Value *one = scalar(1), *x = VALUES(1, 2, 3, 4, 5, 6);
    Value* y = VALUES(0, 0);
    SWEEP(X(csrmv)(HANDLE, ENUM(PLAIN), SIZE(2), SIZE(3), SIZE(3), POINTER(one), ANY, ARRAYS(a),
                   NULL, ARRAY(x), POINTER(one), ARRAY(y)));
    SWEEP(X(csrmv_analysis)(HANDLE, ENUM(PLAIN), SIZE(2), SIZE(3), SIZE(3), ANY, ARRAYS(a),
                            POINTER(info)));
    SWEEP(rocsparse_csrmv_clear(HANDLE, POINTER(info)));
    SWEEP(X(csrmm)(HANDLE, ENUM(PLAIN), ENUM(PLAIN), SIZE(2), SIZE(1), SIZE(3), SIZE(3),
                   POINTER(one), GENERAL(ANY), ARRAYS(a), ARRAY(x), SIDE(3), POINTER(one), ARRAY(y),
                   SIDE(2)));
    SWEEP(X(gebsrmv)(HANDLE, ENUM(BY_ROWS), ENUM(PLAIN), SIZE(1), SIZE(2), SIZE(1), POINTER(one),
                     GENERAL(ANY), ARRAYS(g), SIZE(2), SIZE(3), ARRAY(x), POINTER(one), ARRAY(y)));
    SWEEP(X(bsrmv)(HANDLE, ENUM(BY_ROWS), ENUM(PLAIN), SIZE(1), SIZE(2), SIZE(1), POINTER(one),
                   GENERAL(ANY), ARRAYS(g), SIZE(2), ARRAY(x), POINTER(one), ARRAY(y)));
}

TEST(bad_arguments_to_the_generic_product) {
    const Matrix a = MATRIX_A;
    const rocsparse_indextype i32 = rocsparse_indextype_i32;
    Value *xs = VALUES(1, 2, 3), *ys = VALUES(0, 0);
    rocsparse_spmat_descr mat;
    rocsparse_dnvec_descr x, y;
    SWEEP(rocsparse_create_csr_descr(ARRAY(&mat), SIZE(2), SIZE(3), SIZE(3), PATTERN(a),
                                     ARRAY(a.val), ENUM(i32), ENUM(i32), ENUM(0), ENUM(DATATYPE)));
    SWEEP(rocsparse_create_dnvec_descr(ARRAY(&x), SIZE(3), ARRAY(xs), ENUM(DATATYPE)));
    OK(rocsparse_create_dnvec_descr(&y, 2, ys, DATATYPE));

    size_t size;
    SWEEP(rocsparse_spmv(HANDLE, ENUM(PLAIN), ARRAY(scalar(1)), POINTER(mat), POINTER(x),
                         ARRAY(scalar(1)), POINTER(y), ENUM(DATATYPE), ENUM(0), ARRAY(&size),
                         NULL));

    int64_t wide;
    int narrow = 0;
    void* pointer;
    SWEEP(rocsparse_csr_get(POINTER(mat), ARRAY(&wide), ARRAY(&wide), ARRAY(&wide), ARRAY(&pointer),
                            ARRAY(&pointer), ARRAY(&pointer), ARRAY(&narrow), ARRAY(&narrow),
                            ARRAY(&narrow), ARRAY(&narrow)));
    SWEEP(rocsparse_csr_set_pointers(POINTER(mat), PATTERN(a), ARRAY(a.val)));
    SWEEP(rocsparse_spmat_get_size(POINTER(mat), ARRAY(&wide), ARRAY(&wide), ARRAY(&wide)));
    SWEEP(rocsparse_spmat_get_format(POINTER(mat), ARRAY(&narrow)));
    SWEEP(rocsparse_spmat_get_index_base(POINTER(mat), ARRAY(&narrow)));
    SWEEP(rocsparse_spmat_get_values(POINTER(mat), ARRAY(&pointer)));
    SWEEP(rocsparse_spmat_set_values(POINTER(mat), ARRAY(a.val)));
    SWEEP(rocsparse_spmat_get_attribute(POINTER(mat), ENUM(0), ARRAY(&narrow), SIDE(4)));
    SWEEP(rocsparse_spmat_set_attribute(POINTER(mat), ENUM(0), ARRAY(&narrow), SIDE(4)));
    SWEEP(rocsparse_dnvec_get(POINTER(x), ARRAY(&wide), ARRAY(&pointer), ARRAY(&narrow)));
    SWEEP(rocsparse_dnvec_get_values(POINTER(x), ARRAY(&pointer)));
    SWEEP(rocsparse_dnvec_set_values(POINTER(x), ARRAY(xs)));
    SWEEP(rocsparse_destroy_spmat_descr(POINTER(mat)));
    SWEEP(rocsparse_destroy_dnvec_descr(POINTER(x)));
    OK(rocsparse_destroy_dnvec_descr(y));
}

TEST(bad_arguments_to_addition) {
    const Matrix a = MATRIX_A, b = MATRIX_B, c = room(2, 5, 5);
    SWEEP(rocsparse_csrgeam_nnz(HANDLE, SIZE(2), SIZE(3), STRICT, SIZE(3), PATTERN(a), STRICT,
                                SIZE(3), PATTERN(b), STRICT, ARRAY(c.ptr), ARRAY(slot(4))));
    SWEEP(X(csrgeam)(HANDLE, SIZE(2), SIZE(3), ARRAY(scalar(1)), STRICT, SIZE(3), ARRAYS(a),
                     ARRAY(scalar(1)), STRICT, SIZE(3), ARRAYS(b), STRICT, ARRAYS(c)));
}

#ifndef IS_COMPLEX
#define PRUNED HANDLE, SIZE(2), SIZE(3), SIZE(3), ANY, ARRAYS(a)

TEST(bad_arguments_to_pruning) {
    const Matrix a = MATRIX_A, c = room(2, 2, 2);
    size_t size;
    SWEEP(X(prune_csr2csr_buffer_size)(PRUNED, WILD, ANY, ARRAYS(c), ARRAY(&size)));
    SWEEP(X(prune_csr2csr_nnz)(PRUNED, ARRAY(scalar(1)), ANY, ARRAY(c.ptr), ARRAY(slot(4)),
                               ARRAY(buffer)));
    SWEEP(X(prune_csr2csr)(PRUNED, ARRAY(scalar(1)), ANY, ARRAYS(c), ARRAY(buffer)));
    SWEEP(X(prune_csr2csr_by_percentage_buffer_size)(PRUNED, SIZE(10), ANY, ARRAYS(c),
                                                     POINTER(info), ARRAY(&size)));
    SWEEP(X(prune_csr2csr_nnz_by_percentage)(PRUNED, SIZE(10), ANY, ARRAY(c.ptr), ARRAY(slot(4)),
                                             POINTER(info), ARRAY(buffer)));
    SWEEP(X(prune_csr2csr_by_percentage)(PRUNED, SIZE(10), ANY, ARRAYS(c), POINTER(info),
                                         ARRAY(buffer)));
}
#endif

TEST(bad_arguments_to_transposition) {
    const Matrix a = MATRIX_A, c = room(3, 3, 3);
    size_t size;
    SWEEP(rocsparse_csr2csc_buffer_size(HANDLE, SIZE(2), SIZE(3), SIZE(3), PATTERN(a), ENUM(1),
                                        ARRAY(&size)));
    SWEEP(X(csr2csc)(HANDLE, SIZE(2), SIZE(3), SIZE(3), ARRAYS(a), ARRAY(c.val), ARRAY(c.col),
                     ARRAY(c.ptr), ENUM(1), ENUM(0), ARRAY(buffer)));
}

#define OF_CSR HANDLE, ENUM(BY_ROWS), SIZE(2), SIZE(3), SORTED(ANY)
#define OF_BLOCKS HANDLE, ENUM(BY_ROWS), SIZE(1), SIZE(2)

TEST(bad_arguments_to_block_conversions) {
    const Matrix a = MATRIX_A, g = MATRIX_G, c = room(2, 6, 12);
    size_t size;
    SWEEP(X(gebsr2csr)(OF_BLOCKS, GENERAL(ANY), ARRAYS(g), SIDE(2), SIDE(3), GENERAL(ANY),
                       ARRAYS(c)));
    SWEEP(X(bsr2csr)(OF_BLOCKS, GENERAL(ANY), ARRAYS(g), SIDE(2), GENERAL(ANY), ARRAYS(c)));
    SWEEP(rocsparse_gebsr2csr_nnz(OF_BLOCKS, GENERAL(ANY), READ_PATTERN(g), SIDE(2), SIDE(3),
                                  GENERAL(ANY), PATTERN(c)));

    SWEEP(X(csr2gebsr_buffer_size)(OF_CSR, ARRAYS(a), SIZE(2), SIZE(2), ARRAY(slot(8))));
    SWEEP(rocsparse_csr2gebsr_nnz(OF_CSR, READ_PATTERN(a), SORTED(ANY), ARRAY(c.ptr), SIZE(2),
                                  SIZE(2), ARRAY(slot(4)), ARRAY(buffer)));
    SWEEP(X(csr2gebsr)(OF_CSR, ARRAYS(a), SORTED(ANY), ARRAYS(c), SIZE(2), SIZE(2), ARRAY(buffer)));
    SWEEP(rocsparse_csr2bsr_nnz(OF_CSR, READ_PATTERN(a), SIZE(2), SORTED(ANY), ARRAY(c.ptr),
                                ARRAY(slot(4))));
    SWEEP(X(csr2bsr)(OF_CSR, ARRAYS(a), SIZE(2), SORTED(ANY), ARRAYS(c)));

    SWEEP(X(gebsr2gebsr_buffer_size)(OF_BLOCKS, SIZE(1), STRICT, ARRAYS(g), SIDE(2), SIDE(3),
                                     SIDE(3), SIDE(2), ARRAY(&size)));
    SWEEP(rocsparse_gebsr2gebsr_nnz(OF_BLOCKS, SIZE(1), STRICT, PATTERN(g), SIDE(2), SIDE(3),
                                    STRICT, ARRAY(c.ptr), SIDE(3), SIDE(2), ARRAY(slot(4)),
                                    ARRAY(buffer)));
    SWEEP(X(gebsr2gebsr)(OF_BLOCKS, SIZE(1), STRICT, ARRAYS(g), SIDE(2), SIDE(3), STRICT, ARRAYS(c),
                         SIDE(3), SIDE(2), ARRAY(buffer)));
}
