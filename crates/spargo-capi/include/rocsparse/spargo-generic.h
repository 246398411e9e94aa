/* Part of rocsparse.h: the routines that learn formats and types from descriptors.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */

/* Types ---------------------------------------------------------------------------------------- */

typedef struct _rocsparse_spvec_descr* rocsparse_spvec_descr;
typedef struct _rocsparse_spmat_descr* rocsparse_spmat_descr;
typedef struct _rocsparse_dnvec_descr* rocsparse_dnvec_descr;
typedef struct _rocsparse_dnmat_descr* rocsparse_dnmat_descr;

/* A descriptor that is only read. ROCm 5 has no type of its own for one. */
#if ROCSPARSE_VERSION_MAJOR >= 3
typedef const struct _rocsparse_spvec_descr* rocsparse_const_spvec_descr;
typedef const struct _rocsparse_spmat_descr* rocsparse_const_spmat_descr;
typedef const struct _rocsparse_dnvec_descr* rocsparse_const_dnvec_descr;
typedef const struct _rocsparse_dnmat_descr* rocsparse_const_dnmat_descr;
#else
typedef rocsparse_spvec_descr rocsparse_const_spvec_descr;
typedef rocsparse_spmat_descr rocsparse_const_spmat_descr;
typedef rocsparse_dnvec_descr rocsparse_const_dnvec_descr;
typedef rocsparse_dnmat_descr rocsparse_const_dnmat_descr;
#endif

typedef enum rocsparse_order_ {
    rocsparse_order_row = 0,
    rocsparse_order_column = 1,
} rocsparse_order;

/* An algorithm must suit the format. csr_stream skips the analysis; the others are alike. */
typedef enum rocsparse_spmv_alg_ {
    rocsparse_spmv_alg_default = 0,
    rocsparse_spmv_alg_coo = 1,
    rocsparse_spmv_alg_csr_adaptive = 2,
    rocsparse_spmv_alg_csr_stream = 3,
    rocsparse_spmv_alg_ell = 4,
    rocsparse_spmv_alg_coo_atomic = 5,
    rocsparse_spmv_alg_bsr = 6,
#if ROCSPARSE_VERSION_MAJOR >= 3
    rocsparse_spmv_alg_csr_lrb = 7,
    rocsparse_spmv_alg_csr_rowsplit = 3,
    rocsparse_spmv_alg_csr_nnzsplit = 8,
#endif
} rocsparse_spmv_alg;

typedef enum rocsparse_spmm_alg_ {
    rocsparse_spmm_alg_default = 0,
    rocsparse_spmm_alg_csr = 1,
    rocsparse_spmm_alg_coo_segmented = 2,
    rocsparse_spmm_alg_coo_atomic = 3,
    rocsparse_spmm_alg_csr_row_split = 4,
    rocsparse_spmm_alg_csr_merge = 5,
    rocsparse_spmm_alg_coo_segmented_atomic = 6,
    rocsparse_spmm_alg_bell = 7,
    rocsparse_spmm_alg_bsr = 8,
#if ROCSPARSE_VERSION_MAJOR >= 3
    rocsparse_spmm_alg_csr_merge_path = 9,
    rocsparse_spmm_alg_csr_nnz_split = 5,
#endif
} rocsparse_spmm_alg;

typedef enum rocsparse_sddmm_alg_ {
    rocsparse_sddmm_alg_default = 0,
#if ROCSPARSE_VERSION_MAJOR >= 3
    rocsparse_sddmm_alg_dense = 1,
#endif
} rocsparse_sddmm_alg;

typedef enum rocsparse_spsv_alg_ {
    rocsparse_spsv_alg_default = 0,
} rocsparse_spsv_alg;

typedef enum rocsparse_spsm_alg_ {
    rocsparse_spsm_alg_default = 0,
} rocsparse_spsm_alg;

typedef enum rocsparse_spgemm_alg_ {
    rocsparse_spgemm_alg_default = 0,
} rocsparse_spgemm_alg;

typedef enum rocsparse_sparse_to_dense_alg_ {
    rocsparse_sparse_to_dense_alg_default = 0,
} rocsparse_sparse_to_dense_alg;

typedef enum rocsparse_dense_to_sparse_alg_ {
    rocsparse_dense_to_sparse_alg_default = 0,
} rocsparse_dense_to_sparse_alg;

/* `auto` is the size query if the buffer is null. The other routines have the same stages. */
typedef enum rocsparse_spmv_stage_ {
#if ROCSPARSE_VERSION_MAJOR < 3
    rocsparse_spmv_stage_auto = 0,
#endif
    rocsparse_spmv_stage_buffer_size = 1,
    rocsparse_spmv_stage_preprocess = 2,
    rocsparse_spmv_stage_compute = 3,
} rocsparse_spmv_stage;

typedef enum rocsparse_spmm_stage_ {
#if ROCSPARSE_VERSION_MAJOR < 3
    rocsparse_spmm_stage_auto = 0,
#endif
    rocsparse_spmm_stage_buffer_size = 1,
    rocsparse_spmm_stage_preprocess = 2,
    rocsparse_spmm_stage_compute = 3,
} rocsparse_spmm_stage;

typedef enum rocsparse_spsv_stage_ {
#if ROCSPARSE_VERSION_MAJOR < 3
    rocsparse_spsv_stage_auto = 0,
#endif
    rocsparse_spsv_stage_buffer_size = 1,
    rocsparse_spsv_stage_preprocess = 2,
    rocsparse_spsv_stage_compute = 3,
} rocsparse_spsv_stage;

typedef enum rocsparse_spsm_stage_ {
#if ROCSPARSE_VERSION_MAJOR < 3
    rocsparse_spsm_stage_auto = 0,
#endif
    rocsparse_spsm_stage_buffer_size = 1,
    rocsparse_spsm_stage_preprocess = 2,
    rocsparse_spsm_stage_compute = 3,
} rocsparse_spsm_stage;

typedef enum rocsparse_spgemm_stage_ {
#if ROCSPARSE_VERSION_MAJOR < 3
    rocsparse_spgemm_stage_auto = 0,
#endif
    rocsparse_spgemm_stage_buffer_size = 1,
    rocsparse_spgemm_stage_nnz = 2,
    rocsparse_spgemm_stage_compute = 3,
    rocsparse_spgemm_stage_symbolic = 4,
    rocsparse_spgemm_stage_numeric = 5,
} rocsparse_spgemm_stage;

#if ROCSPARSE_VERSION_MAJOR >= 3
/* These came with ROCm 7. The library makes no error objects. */
typedef struct _rocsparse_spmv_descr* rocsparse_spmv_descr;
typedef struct _rocsparse_error* rocsparse_error;

typedef enum rocsparse_spmv_input_ {
    rocsparse_spmv_input_alg = 0,
    rocsparse_spmv_input_operation = 1,
    rocsparse_spmv_input_scalar_datatype = 2,
    rocsparse_spmv_input_compute_datatype = 3,
} rocsparse_spmv_input;

typedef enum rocsparse_v2_spmv_stage_ {
    rocsparse_v2_spmv_stage_analysis = 0,
    rocsparse_v2_spmv_stage_compute = 1,
} rocsparse_v2_spmv_stage;
#endif

/* Sparse matrices ------------------------------------------------------------------------------ */

/* Offsets and indices are i32 and i32, i64 and i32, or i64 and i64. */
rocsparse_status rocsparse_create_csr_descr(
    rocsparse_spmat_descr* descr, int64_t rows, int64_t cols, int64_t nnz, void* ptr, void* col,
    void* val, rocsparse_indextype ptr_type, rocsparse_indextype col_type,
    rocsparse_index_base base, rocsparse_datatype data_type);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_create_const_csr_descr(
    rocsparse_const_spmat_descr* descr, int64_t rows, int64_t cols, int64_t nnz, const void* ptr,
    const void* col, const void* val, rocsparse_indextype ptr_type, rocsparse_indextype col_type,
    rocsparse_index_base base, rocsparse_datatype data_type);
#endif
rocsparse_status rocsparse_create_csc_descr(
    rocsparse_spmat_descr* descr, int64_t rows, int64_t cols, int64_t nnz, void* ptr, void* row,
    void* val, rocsparse_indextype ptr_type, rocsparse_indextype row_type,
    rocsparse_index_base base, rocsparse_datatype data_type);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_create_const_csc_descr(
    rocsparse_const_spmat_descr* descr, int64_t rows, int64_t cols, int64_t nnz, const void* ptr,
    const void* row, const void* val, rocsparse_indextype ptr_type, rocsparse_indextype row_type,
    rocsparse_index_base base, rocsparse_datatype data_type);
#endif

/* The rows ascend. */
rocsparse_status rocsparse_create_coo_descr(
    rocsparse_spmat_descr* descr, int64_t rows, int64_t cols, int64_t nnz, void* row, void* col,
    void* val, rocsparse_indextype index_type, rocsparse_index_base base,
    rocsparse_datatype data_type);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_create_const_coo_descr(
    rocsparse_const_spmat_descr* descr, int64_t rows, int64_t cols, int64_t nnz, const void* row,
    const void* col, const void* val, rocsparse_indextype index_type, rocsparse_index_base base,
    rocsparse_datatype data_type);
#endif
rocsparse_status rocsparse_create_bsr_descr(
    rocsparse_spmat_descr* descr, int64_t mb, int64_t nb, int64_t nnzb, rocsparse_direction dir,
    int64_t dim, void* ptr, void* col, void* val, rocsparse_indextype ptr_type,
    rocsparse_indextype col_type, rocsparse_index_base base, rocsparse_datatype data_type);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_create_const_bsr_descr(
    rocsparse_const_spmat_descr* descr, int64_t mb, int64_t nb, int64_t nnzb,
    rocsparse_direction dir, int64_t dim, const void* ptr, const void* col, const void* val,
    rocsparse_indextype ptr_type, rocsparse_indextype col_type, rocsparse_index_base base,
    rocsparse_datatype data_type);
#endif
rocsparse_status rocsparse_coo_get(
    const rocsparse_spmat_descr descr, int64_t* rows, int64_t* cols, int64_t* nnz, void** row,
    void** col, void** val, rocsparse_indextype* index_type, rocsparse_index_base* base,
    rocsparse_datatype* data_type);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_const_coo_get(
    rocsparse_const_spmat_descr descr, int64_t* rows, int64_t* cols, int64_t* nnz, const void** row,
    const void** col, const void** val, rocsparse_indextype* index_type, rocsparse_index_base* base,
    rocsparse_datatype* data_type);
#endif
rocsparse_status rocsparse_coo_set_strided_batch(
    rocsparse_spmat_descr descr, rocsparse_int count, int64_t stride);

rocsparse_status rocsparse_csr_get(
    const rocsparse_spmat_descr descr, int64_t* rows, int64_t* cols, int64_t* nnz, void** ptr,
    void** indices, void** val, rocsparse_indextype* ptr_type, rocsparse_indextype* index_type,
    rocsparse_index_base* base, rocsparse_datatype* data_type);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_const_csr_get(
    rocsparse_const_spmat_descr descr, int64_t* rows, int64_t* cols, int64_t* nnz, const void** ptr,
    const void** indices, const void** val, rocsparse_indextype* ptr_type,
    rocsparse_indextype* index_type, rocsparse_index_base* base, rocsparse_datatype* data_type);
rocsparse_status rocsparse_csc_get(
    const rocsparse_spmat_descr descr, int64_t* rows, int64_t* cols, int64_t* nnz, void** ptr,
    void** indices, void** val, rocsparse_indextype* ptr_type, rocsparse_indextype* index_type,
    rocsparse_index_base* base, rocsparse_datatype* data_type);
rocsparse_status rocsparse_const_csc_get(
    rocsparse_const_spmat_descr descr, int64_t* rows, int64_t* cols, int64_t* nnz, const void** ptr,
    const void** indices, const void** val, rocsparse_indextype* ptr_type,
    rocsparse_indextype* index_type, rocsparse_index_base* base, rocsparse_datatype* data_type);
rocsparse_status rocsparse_bsr_get(
    const rocsparse_spmat_descr descr, int64_t* mb, int64_t* nb, int64_t* nnzb,
    rocsparse_direction* dir, int64_t* dim, void** ptr, void** col, void** val,
    rocsparse_indextype* ptr_type, rocsparse_indextype* col_type, rocsparse_index_base* base,
    rocsparse_datatype* data_type);
rocsparse_status rocsparse_const_bsr_get(
    rocsparse_const_spmat_descr descr, int64_t* mb, int64_t* nb, int64_t* nnzb,
    rocsparse_direction* dir, int64_t* dim, const void** ptr, const void** col, const void** val,
    rocsparse_indextype* ptr_type, rocsparse_indextype* col_type, rocsparse_index_base* base,
    rocsparse_datatype* data_type);
#endif

/* These also forget the analyses. */
rocsparse_status rocsparse_csr_set_pointers(
    rocsparse_spmat_descr descr, void* ptr, void* indices, void* val);
rocsparse_status rocsparse_csc_set_pointers(
    rocsparse_spmat_descr descr, void* ptr, void* indices, void* val);
rocsparse_status rocsparse_coo_set_pointers(
    rocsparse_spmat_descr descr, void* ptr, void* indices, void* val);
rocsparse_status rocsparse_bsr_set_pointers(
    rocsparse_spmat_descr descr, void* ptr, void* indices, void* val);
rocsparse_status rocsparse_csr_set_strided_batch(
    rocsparse_spmat_descr descr, rocsparse_int count, int64_t ptr_stride, int64_t entry_stride);
rocsparse_status rocsparse_csc_set_strided_batch(
    rocsparse_spmat_descr descr, rocsparse_int count, int64_t ptr_stride, int64_t entry_stride);
rocsparse_status rocsparse_destroy_spmat_descr(rocsparse_const_spmat_descr descr);
rocsparse_status rocsparse_spmat_get_size(
    rocsparse_const_spmat_descr descr, int64_t* rows, int64_t* cols, int64_t* nnz);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_spmat_get_nnz(rocsparse_const_spmat_descr descr, int64_t* nnz);
rocsparse_status rocsparse_spmat_set_nnz(rocsparse_spmat_descr descr, int64_t nnz);
#endif
rocsparse_status rocsparse_spmat_get_format(
    rocsparse_const_spmat_descr descr, rocsparse_format* format);
rocsparse_status rocsparse_spmat_get_index_base(
    rocsparse_const_spmat_descr descr, rocsparse_index_base* base);
rocsparse_status rocsparse_spmat_get_values(rocsparse_spmat_descr descr, void** values);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_const_spmat_get_values(
    rocsparse_const_spmat_descr descr, const void** values);
#endif
rocsparse_status rocsparse_spmat_set_values(rocsparse_spmat_descr descr, void* values);
rocsparse_status rocsparse_spmat_get_strided_batch(
    rocsparse_const_spmat_descr descr, rocsparse_int* count);
rocsparse_status rocsparse_spmat_set_strided_batch(
    rocsparse_spmat_descr descr, rocsparse_int count);
rocsparse_status rocsparse_spmat_get_attribute(
    rocsparse_const_spmat_descr descr, rocsparse_spmat_attribute attribute, void* data,
    size_t data_size);
rocsparse_status rocsparse_spmat_set_attribute(
    rocsparse_spmat_descr descr, rocsparse_spmat_attribute attribute, const void* data,
    size_t data_size);

/* Vectors and dense matrices ------------------------------------------------------------------- */

/* No index may be repeated in a vector that is written to a dense one. */
rocsparse_status rocsparse_create_spvec_descr(
    rocsparse_spvec_descr* descr, int64_t size, int64_t nnz, void* indices, void* values,
    rocsparse_indextype index_type, rocsparse_index_base base, rocsparse_datatype data_type);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_create_const_spvec_descr(
    rocsparse_const_spvec_descr* descr, int64_t size, int64_t nnz, const void* indices,
    const void* values, rocsparse_indextype index_type, rocsparse_index_base base,
    rocsparse_datatype data_type);
#endif
rocsparse_status rocsparse_destroy_spvec_descr(rocsparse_const_spvec_descr descr);
rocsparse_status rocsparse_spvec_get(
    const rocsparse_spvec_descr descr, int64_t* size, int64_t* nnz, void** indices, void** values,
    rocsparse_indextype* index_type, rocsparse_index_base* base, rocsparse_datatype* data_type);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_const_spvec_get(
    rocsparse_const_spvec_descr descr, int64_t* size, int64_t* nnz, const void** indices,
    const void** values, rocsparse_indextype* index_type, rocsparse_index_base* base,
    rocsparse_datatype* data_type);
#endif
rocsparse_status rocsparse_spvec_get_index_base(
    rocsparse_const_spvec_descr descr, rocsparse_index_base* base);
rocsparse_status rocsparse_spvec_get_values(const rocsparse_spvec_descr descr, void** values);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_const_spvec_get_values(
    rocsparse_const_spvec_descr descr, const void** values);
#endif
rocsparse_status rocsparse_spvec_set_values(rocsparse_spvec_descr descr, void* values);
rocsparse_status rocsparse_create_dnvec_descr(
    rocsparse_dnvec_descr* descr, int64_t size, void* values, rocsparse_datatype data_type);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_create_const_dnvec_descr(
    rocsparse_const_dnvec_descr* descr, int64_t size, const void* values,
    rocsparse_datatype data_type);
#endif
rocsparse_status rocsparse_destroy_dnvec_descr(rocsparse_const_dnvec_descr descr);
rocsparse_status rocsparse_dnvec_get(
    const rocsparse_dnvec_descr descr, int64_t* size, void** values, rocsparse_datatype* data_type);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_const_dnvec_get(
    rocsparse_const_dnvec_descr descr, int64_t* size, const void** values,
    rocsparse_datatype* data_type);
#endif
rocsparse_status rocsparse_dnvec_get_values(const rocsparse_dnvec_descr descr, void** values);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_const_dnvec_get_values(
    rocsparse_const_dnvec_descr descr, const void** values);
#endif
rocsparse_status rocsparse_dnvec_set_values(rocsparse_dnvec_descr descr, void* values);
rocsparse_status rocsparse_create_dnmat_descr(
    rocsparse_dnmat_descr* descr, int64_t rows, int64_t cols, int64_t ld, void* values,
    rocsparse_datatype data_type, rocsparse_order order);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_create_const_dnmat_descr(
    rocsparse_const_dnmat_descr* descr, int64_t rows, int64_t cols, int64_t ld, const void* values,
    rocsparse_datatype data_type, rocsparse_order order);
#endif
rocsparse_status rocsparse_destroy_dnmat_descr(rocsparse_const_dnmat_descr descr);
rocsparse_status rocsparse_dnmat_get(
    const rocsparse_dnmat_descr descr, int64_t* rows, int64_t* cols, int64_t* ld, void** values,
    rocsparse_datatype* data_type, rocsparse_order* order);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_const_dnmat_get(
    rocsparse_const_dnmat_descr descr, int64_t* rows, int64_t* cols, int64_t* ld,
    const void** values, rocsparse_datatype* data_type, rocsparse_order* order);
#endif
rocsparse_status rocsparse_dnmat_get_values(const rocsparse_dnmat_descr descr, void** values);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_const_dnmat_get_values(
    rocsparse_const_dnmat_descr descr, const void** values);
#endif
rocsparse_status rocsparse_dnmat_set_values(rocsparse_dnmat_descr descr, void* values);
rocsparse_status rocsparse_dnmat_get_strided_batch(
    rocsparse_const_dnmat_descr descr, rocsparse_int* count, int64_t* stride);
rocsparse_status rocsparse_dnmat_set_strided_batch(
    rocsparse_dnmat_descr descr, rocsparse_int count, int64_t stride);

/* Products ------------------------------------------------------------------------------------- */

/* Without a buffer, analyses A and gives the buffer's size. With one, y = alpha * op(A) * x +
 * beta * y. */
#if ROCSPARSE_VERSION_MAJOR < 3
rocsparse_status rocsparse_spmv(
    rocsparse_handle handle, rocsparse_operation trans, const void* alpha,
    const rocsparse_spmat_descr mat, const rocsparse_dnvec_descr x, const void* beta,
    const rocsparse_dnvec_descr y, rocsparse_datatype compute_type, rocsparse_spmv_alg alg,
    size_t* buffer_size, void* buffer);
#endif

/* y = alpha * op(A) * x + beta * y, in stages. Preprocessing is optional, and makes the product
 * faster. */
rocsparse_status rocsparse_spmv_ex(
    rocsparse_handle handle, rocsparse_operation trans, const void* alpha,
    const rocsparse_spmat_descr mat, const rocsparse_dnvec_descr x, const void* beta,
    const rocsparse_dnvec_descr y, rocsparse_datatype compute_type, rocsparse_spmv_alg alg,
    rocsparse_spmv_stage stage, size_t* buffer_size, void* buffer);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_spmv(
    rocsparse_handle handle, rocsparse_operation trans, const void* alpha,
    rocsparse_const_spmat_descr mat, rocsparse_const_dnvec_descr x, const void* beta,
    const rocsparse_dnvec_descr y, rocsparse_datatype compute_type, rocsparse_spmv_alg alg,
    rocsparse_spmv_stage stage, size_t* buffer_size, void* buffer);
rocsparse_status rocsparse_create_spmv_descr(rocsparse_spmv_descr* descr);
rocsparse_status rocsparse_destroy_spmv_descr(rocsparse_spmv_descr descr);

/* Sets the algorithm, the operation or a type, from the host's memory. */
rocsparse_status rocsparse_spmv_set_input(
    rocsparse_handle handle, rocsparse_spmv_descr descr, rocsparse_spmv_input input,
    const void* data, size_t data_size, rocsparse_error* error);
rocsparse_status rocsparse_v2_spmv_buffer_size(
    rocsparse_handle handle, rocsparse_spmv_descr descr, rocsparse_const_spmat_descr mat,
    rocsparse_const_dnvec_descr x, rocsparse_const_dnvec_descr y, rocsparse_v2_spmv_stage stage,
    size_t* buffer_size, rocsparse_error* error);

/* Analyses A, or computes y = alpha * op(A) * x + beta * y. */
rocsparse_status rocsparse_v2_spmv(
    rocsparse_handle handle, rocsparse_spmv_descr descr, const void* alpha,
    rocsparse_const_spmat_descr mat, rocsparse_const_dnvec_descr x, const void* beta,
    rocsparse_dnvec_descr y, rocsparse_v2_spmv_stage stage, size_t buffer_size, void* buffer,
    rocsparse_error* error);
#endif

/* C = alpha * op(A) * op(B) + beta * C. In a batch, one A or one B may serve every C. */
rocsparse_status rocsparse_spmm(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    const void* alpha, rocsparse_const_spmat_descr a, rocsparse_const_dnmat_descr b,
    const void* beta, const rocsparse_dnmat_descr c, rocsparse_datatype compute_type,
    rocsparse_spmm_alg alg, rocsparse_spmm_stage stage, size_t* buffer_size, void* buffer);
#if ROCSPARSE_VERSION_MAJOR < 3
rocsparse_status rocsparse_spmm_ex(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    const void* alpha, const rocsparse_spmat_descr a, const rocsparse_dnmat_descr b,
    const void* beta, const rocsparse_dnmat_descr c, rocsparse_datatype compute_type,
    rocsparse_spmm_alg alg, rocsparse_spmm_stage stage, size_t* buffer_size, void* buffer);
#endif

/* C = alpha * op(A) * op(B) + beta * C, at the places of C. It needs no buffer or preprocessing. */
rocsparse_status rocsparse_sddmm(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    const void* alpha, rocsparse_const_dnmat_descr a, rocsparse_const_dnmat_descr b,
    const void* beta, rocsparse_spmat_descr c, rocsparse_datatype compute_type,
    rocsparse_sddmm_alg alg, void* buffer);
rocsparse_status rocsparse_sddmm_buffer_size(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    const void* alpha, rocsparse_const_dnmat_descr a, rocsparse_const_dnmat_descr b,
    const void* beta, rocsparse_spmat_descr c, rocsparse_datatype compute_type,
    rocsparse_sddmm_alg alg, size_t* buffer_size);
rocsparse_status rocsparse_sddmm_preprocess(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    const void* alpha, rocsparse_const_dnmat_descr a, rocsparse_const_dnmat_descr b,
    const void* beta, rocsparse_spmat_descr c, rocsparse_datatype compute_type,
    rocsparse_sddmm_alg alg, void* buffer);

/* A null scalar drops its term. The `nnz` stage writes C's offsets, and keeps its count in its
 * descriptor. Then `compute` writes the entries, or `symbolic` the columns and `numeric` the
 * values. */
rocsparse_status rocsparse_spgemm(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    const void* alpha, rocsparse_const_spmat_descr a, rocsparse_const_spmat_descr b,
    const void* beta, rocsparse_const_spmat_descr d, rocsparse_spmat_descr c,
    rocsparse_datatype compute_type, rocsparse_spgemm_alg alg, rocsparse_spgemm_stage stage,
    size_t* buffer_size, void* buffer);

/* Triangular solves ---------------------------------------------------------------------------- */

/* y = alpha * op(A)^-1 * x, with the triangle and the diagonal that A's attributes name. */
rocsparse_status rocsparse_spsv(
    rocsparse_handle handle, rocsparse_operation trans, const void* alpha,
    rocsparse_const_spmat_descr mat, rocsparse_const_dnvec_descr x, const rocsparse_dnvec_descr y,
    rocsparse_datatype compute_type, rocsparse_spsv_alg alg, rocsparse_spsv_stage stage,
    size_t* buffer_size, void* buffer);

/* C = alpha * op(A)^-1 * op(B). In ROCm 5 the solution for a transposed B stays transposed. */
rocsparse_status rocsparse_spsm(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    const void* alpha, rocsparse_const_spmat_descr a, rocsparse_const_dnmat_descr b,
    const rocsparse_dnmat_descr c, rocsparse_datatype compute_type, rocsparse_spsm_alg alg,
    rocsparse_spsm_stage stage, size_t* buffer_size, void* buffer);

/* Sparse vectors ------------------------------------------------------------------------------- */

/* Sets x's values to those of y at its indices. */
rocsparse_status rocsparse_gather(
    rocsparse_handle handle, rocsparse_const_dnvec_descr y, rocsparse_spvec_descr x);

/* Writes x's values to y at its indices. */
rocsparse_status rocsparse_scatter(
    rocsparse_handle handle, rocsparse_const_spvec_descr x, rocsparse_dnvec_descr y);

/* y = alpha * x + beta * y. */
rocsparse_status rocsparse_axpby(
    rocsparse_handle handle, const void* alpha, rocsparse_const_spvec_descr x, const void* beta,
    rocsparse_dnvec_descr y);

/* Without a buffer, gives its size. With one, gives op(x) * y where the pointer mode says. */
rocsparse_status rocsparse_spvv(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_const_spvec_descr x,
    rocsparse_const_dnvec_descr y, void* result, rocsparse_datatype compute_type,
    size_t* buffer_size, void* buffer);

/* Conversions ---------------------------------------------------------------------------------- */

/* Without a buffer, gives its size. With one, overwrites B with A. */
rocsparse_status rocsparse_sparse_to_dense(
    rocsparse_handle handle, rocsparse_const_spmat_descr a, rocsparse_dnmat_descr b,
    rocsparse_sparse_to_dense_alg alg, size_t* buffer_size, void* buffer);

/* Without a buffer, gives its size. With a buffer alone, keeps the count in B's descriptor, and
 * each row's or column's in the buffer. With a place for the size too, writes B's arrays. */
rocsparse_status rocsparse_dense_to_sparse(
    rocsparse_handle handle, rocsparse_const_dnmat_descr a, rocsparse_spmat_descr b,
    rocsparse_dense_to_sparse_alg alg, size_t* buffer_size, void* buffer);
