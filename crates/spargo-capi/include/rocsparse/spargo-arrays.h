/* Part of rocsparse.h: sorts, conversions and sparse vectors.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */

/* Index arrays --------------------------------------------------------------------------------- */

/* Writes the offsets of entries whose rows ascend. */
rocsparse_status rocsparse_coo2csr(
    rocsparse_handle handle, const rocsparse_int* row, rocsparse_int nnz, rocsparse_int m,
    rocsparse_int* ptr, rocsparse_index_base base);

/* Writes the row of each entry. */
rocsparse_status rocsparse_csr2coo(
    rocsparse_handle handle, const rocsparse_int* ptr, rocsparse_int nnz, rocsparse_int m,
    rocsparse_int* row, rocsparse_index_base base);

/* Writes 0, 1, 2 and so on, whatever the matrix's base. */
rocsparse_status rocsparse_create_identity_permutation(
    rocsparse_handle handle, rocsparse_int n, rocsparse_int* perm);

/* Writes 0, 1, 2 and so on, as indices of any type. */
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_set_identity_permutation(
    rocsparse_handle handle, int64_t n, void* perm, rocsparse_indextype index_type);
#endif

/* `ptr` is the offsets, or for COO the rows. */
rocsparse_status rocsparse_csrsort_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz,
    const rocsparse_int* ptr, const rocsparse_int* indices, size_t* buffer_size);
rocsparse_status rocsparse_cscsort_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz,
    const rocsparse_int* ptr, const rocsparse_int* indices, size_t* buffer_size);
rocsparse_status rocsparse_coosort_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz,
    const rocsparse_int* ptr, const rocsparse_int* indices, size_t* buffer_size);

/* Sorts the indices within each row, or for CSC each column. It permutes `perm`, which may be
 * null. */
rocsparse_status rocsparse_csrsort(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz,
    const rocsparse_mat_descr descr, const rocsparse_int* ptr, rocsparse_int* indices,
    rocsparse_int* perm, void* buffer);
rocsparse_status rocsparse_cscsort(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz,
    const rocsparse_mat_descr descr, const rocsparse_int* ptr, rocsparse_int* indices,
    rocsparse_int* perm, void* buffer);

/* Sorts by row and then column, or by column and then row. It permutes `perm`, which may be
 * null. */
rocsparse_status rocsparse_coosort_by_row(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz,
    rocsparse_int* row, rocsparse_int* col, rocsparse_int* perm, void* buffer);
rocsparse_status rocsparse_coosort_by_column(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz,
    rocsparse_int* row, rocsparse_int* col, rocsparse_int* perm, void* buffer);

/* Dense matrices, by columns ------------------------------------------------------------------- */

/* Counts the items that are not zero: in each row or column, and where the pointer mode says, in
 * all. */
rocsparse_status rocsparse_snnz(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr, const float* dense, rocsparse_int ld, rocsparse_int* counts,
    rocsparse_int* nnz);
rocsparse_status rocsparse_dnnz(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr, const double* dense, rocsparse_int ld, rocsparse_int* counts,
    rocsparse_int* nnz);
rocsparse_status rocsparse_cnnz(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* dense, rocsparse_int ld,
    rocsparse_int* counts, rocsparse_int* nnz);
rocsparse_status rocsparse_znnz(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* dense, rocsparse_int ld,
    rocsparse_int* counts, rocsparse_int* nnz);

/* Stores the items that are not zero. `ptr` takes the offsets, or for COO the rows. */
rocsparse_status rocsparse_sdense2csr(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const float* dense, rocsparse_int ld, const rocsparse_int* counts, float* val,
    rocsparse_int* ptr, rocsparse_int* indices);
rocsparse_status rocsparse_ddense2csr(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const double* dense, rocsparse_int ld, const rocsparse_int* counts, double* val,
    rocsparse_int* ptr, rocsparse_int* indices);
rocsparse_status rocsparse_cdense2csr(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* dense, rocsparse_int ld, const rocsparse_int* counts,
    rocsparse_float_complex* val, rocsparse_int* ptr, rocsparse_int* indices);
rocsparse_status rocsparse_zdense2csr(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* dense, rocsparse_int ld, const rocsparse_int* counts,
    rocsparse_double_complex* val, rocsparse_int* ptr, rocsparse_int* indices);
rocsparse_status rocsparse_sdense2csc(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const float* dense, rocsparse_int ld, const rocsparse_int* counts, float* val,
    rocsparse_int* ptr, rocsparse_int* indices);
rocsparse_status rocsparse_ddense2csc(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const double* dense, rocsparse_int ld, const rocsparse_int* counts, double* val,
    rocsparse_int* ptr, rocsparse_int* indices);
rocsparse_status rocsparse_cdense2csc(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* dense, rocsparse_int ld, const rocsparse_int* counts,
    rocsparse_float_complex* val, rocsparse_int* ptr, rocsparse_int* indices);
rocsparse_status rocsparse_zdense2csc(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* dense, rocsparse_int ld, const rocsparse_int* counts,
    rocsparse_double_complex* val, rocsparse_int* ptr, rocsparse_int* indices);
rocsparse_status rocsparse_sdense2coo(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const float* dense, rocsparse_int ld, const rocsparse_int* counts, float* val,
    rocsparse_int* ptr, rocsparse_int* indices);
rocsparse_status rocsparse_ddense2coo(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const double* dense, rocsparse_int ld, const rocsparse_int* counts, double* val,
    rocsparse_int* ptr, rocsparse_int* indices);
rocsparse_status rocsparse_cdense2coo(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* dense, rocsparse_int ld, const rocsparse_int* counts,
    rocsparse_float_complex* val, rocsparse_int* ptr, rocsparse_int* indices);
rocsparse_status rocsparse_zdense2coo(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* dense, rocsparse_int ld, const rocsparse_int* counts,
    rocsparse_double_complex* val, rocsparse_int* ptr, rocsparse_int* indices);

/* Overwrites the dense matrix. It waits for the stream, to learn the number of entries. */
rocsparse_status rocsparse_scsr2dense(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const float* val, const rocsparse_int* ptr, const rocsparse_int* indices, float* dense,
    rocsparse_int ld);
rocsparse_status rocsparse_dcsr2dense(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const double* val, const rocsparse_int* ptr, const rocsparse_int* indices, double* dense,
    rocsparse_int ld);
rocsparse_status rocsparse_ccsr2dense(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* indices,
    rocsparse_float_complex* dense, rocsparse_int ld);
rocsparse_status rocsparse_zcsr2dense(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* indices,
    rocsparse_double_complex* dense, rocsparse_int ld);
rocsparse_status rocsparse_scsc2dense(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const float* val, const rocsparse_int* ptr, const rocsparse_int* indices, float* dense,
    rocsparse_int ld);
rocsparse_status rocsparse_dcsc2dense(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const double* val, const rocsparse_int* ptr, const rocsparse_int* indices, double* dense,
    rocsparse_int ld);
rocsparse_status rocsparse_ccsc2dense(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* indices,
    rocsparse_float_complex* dense, rocsparse_int ld);
rocsparse_status rocsparse_zcsc2dense(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* indices,
    rocsparse_double_complex* dense, rocsparse_int ld);

/* Overwrites the dense matrix. */
rocsparse_status rocsparse_scoo2dense(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz,
    const rocsparse_mat_descr descr, const float* val, const rocsparse_int* row,
    const rocsparse_int* col, float* dense, rocsparse_int ld);
rocsparse_status rocsparse_dcoo2dense(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz,
    const rocsparse_mat_descr descr, const double* val, const rocsparse_int* row,
    const rocsparse_int* col, double* dense, rocsparse_int ld);
rocsparse_status rocsparse_ccoo2dense(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* row,
    const rocsparse_int* col, rocsparse_float_complex* dense, rocsparse_int ld);
rocsparse_status rocsparse_zcoo2dense(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* row,
    const rocsparse_int* col, rocsparse_double_complex* dense, rocsparse_int ld);

/* Dropping small entries ----------------------------------------------------------------------- */

/* Counts the entries above the tolerance's real part: in each row, and where the pointer mode says,
 * in all. It waits for the stream. */
rocsparse_status rocsparse_snnz_compress(
    rocsparse_handle handle, rocsparse_int m, const rocsparse_mat_descr descr, const float* val,
    const rocsparse_int* ptr, rocsparse_int* counts, rocsparse_int* nnz_c, float tolerance);
rocsparse_status rocsparse_dnnz_compress(
    rocsparse_handle handle, rocsparse_int m, const rocsparse_mat_descr descr, const double* val,
    const rocsparse_int* ptr, rocsparse_int* counts, rocsparse_int* nnz_c, double tolerance);
rocsparse_status rocsparse_cnnz_compress(
    rocsparse_handle handle, rocsparse_int m, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, rocsparse_int* counts,
    rocsparse_int* nnz_c, rocsparse_float_complex tolerance);
rocsparse_status rocsparse_znnz_compress(
    rocsparse_handle handle, rocsparse_int m, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, rocsparse_int* counts,
    rocsparse_int* nnz_c, rocsparse_double_complex tolerance);

/* Writes all three arrays of C, with A's base. */
rocsparse_status rocsparse_scsr2csr_compress(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const float* val_a, const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int nnz_a,
    const rocsparse_int* counts, float* val_c, rocsparse_int* ptr_c, rocsparse_int* col_c,
    float tolerance);
rocsparse_status rocsparse_dcsr2csr_compress(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const double* val_a, const rocsparse_int* ptr_a, const rocsparse_int* col_a,
    rocsparse_int nnz_a, const rocsparse_int* counts, double* val_c, rocsparse_int* ptr_c,
    rocsparse_int* col_c, double tolerance);
rocsparse_status rocsparse_ccsr2csr_compress(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val_a, const rocsparse_int* ptr_a, const rocsparse_int* col_a,
    rocsparse_int nnz_a, const rocsparse_int* counts, rocsparse_float_complex* val_c,
    rocsparse_int* ptr_c, rocsparse_int* col_c, rocsparse_float_complex tolerance);
rocsparse_status rocsparse_zcsr2csr_compress(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val_a, const rocsparse_int* ptr_a, const rocsparse_int* col_a,
    rocsparse_int nnz_a, const rocsparse_int* counts, rocsparse_double_complex* val_c,
    rocsparse_int* ptr_c, rocsparse_int* col_c, rocsparse_double_complex tolerance);

/* A sparse vector x and a dense one y ---------------------------------------------------------- */

/* Sets x's values to those of y at its indices. `gthrz` then sets those of y to 0. */
rocsparse_status rocsparse_sgthr(
    rocsparse_handle handle, rocsparse_int nnz, const float* y, float* val,
    const rocsparse_int* indices, rocsparse_index_base base);
rocsparse_status rocsparse_dgthr(
    rocsparse_handle handle, rocsparse_int nnz, const double* y, double* val,
    const rocsparse_int* indices, rocsparse_index_base base);
rocsparse_status rocsparse_cgthr(
    rocsparse_handle handle, rocsparse_int nnz, const rocsparse_float_complex* y,
    rocsparse_float_complex* val, const rocsparse_int* indices, rocsparse_index_base base);
rocsparse_status rocsparse_zgthr(
    rocsparse_handle handle, rocsparse_int nnz, const rocsparse_double_complex* y,
    rocsparse_double_complex* val, const rocsparse_int* indices, rocsparse_index_base base);
rocsparse_status rocsparse_sgthrz(
    rocsparse_handle handle, rocsparse_int nnz, float* y, float* val, const rocsparse_int* indices,
    rocsparse_index_base base);
rocsparse_status rocsparse_dgthrz(
    rocsparse_handle handle, rocsparse_int nnz, double* y, double* val,
    const rocsparse_int* indices, rocsparse_index_base base);
rocsparse_status rocsparse_cgthrz(
    rocsparse_handle handle, rocsparse_int nnz, rocsparse_float_complex* y,
    rocsparse_float_complex* val, const rocsparse_int* indices, rocsparse_index_base base);
rocsparse_status rocsparse_zgthrz(
    rocsparse_handle handle, rocsparse_int nnz, rocsparse_double_complex* y,
    rocsparse_double_complex* val, const rocsparse_int* indices, rocsparse_index_base base);

/* Writes x's values to y at its indices. */
rocsparse_status rocsparse_ssctr(
    rocsparse_handle handle, rocsparse_int nnz, const float* val, const rocsparse_int* indices,
    float* y, rocsparse_index_base base);
rocsparse_status rocsparse_dsctr(
    rocsparse_handle handle, rocsparse_int nnz, const double* val, const rocsparse_int* indices,
    double* y, rocsparse_index_base base);
rocsparse_status rocsparse_csctr(
    rocsparse_handle handle, rocsparse_int nnz, const rocsparse_float_complex* val,
    const rocsparse_int* indices, rocsparse_float_complex* y, rocsparse_index_base base);
rocsparse_status rocsparse_zsctr(
    rocsparse_handle handle, rocsparse_int nnz, const rocsparse_double_complex* val,
    const rocsparse_int* indices, rocsparse_double_complex* y, rocsparse_index_base base);
rocsparse_status rocsparse_isctr(
    rocsparse_handle handle, rocsparse_int nnz, const rocsparse_int* val,
    const rocsparse_int* indices, rocsparse_int* y, rocsparse_index_base base);

/* y = alpha * x + y. */
rocsparse_status rocsparse_saxpyi(
    rocsparse_handle handle, rocsparse_int nnz, const float* alpha, const float* val,
    const rocsparse_int* indices, float* y, rocsparse_index_base base);
rocsparse_status rocsparse_daxpyi(
    rocsparse_handle handle, rocsparse_int nnz, const double* alpha, const double* val,
    const rocsparse_int* indices, double* y, rocsparse_index_base base);
rocsparse_status rocsparse_caxpyi(
    rocsparse_handle handle, rocsparse_int nnz, const rocsparse_float_complex* alpha,
    const rocsparse_float_complex* val, const rocsparse_int* indices, rocsparse_float_complex* y,
    rocsparse_index_base base);
rocsparse_status rocsparse_zaxpyi(
    rocsparse_handle handle, rocsparse_int nnz, const rocsparse_double_complex* alpha,
    const rocsparse_double_complex* val, const rocsparse_int* indices, rocsparse_double_complex* y,
    rocsparse_index_base base);

/* Gives x * y where the pointer mode says. `dotci` conjugates x. */
rocsparse_status rocsparse_sdoti(
    rocsparse_handle handle, rocsparse_int nnz, const float* val, const rocsparse_int* indices,
    const float* y, float* result, rocsparse_index_base base);
rocsparse_status rocsparse_ddoti(
    rocsparse_handle handle, rocsparse_int nnz, const double* val, const rocsparse_int* indices,
    const double* y, double* result, rocsparse_index_base base);
rocsparse_status rocsparse_cdoti(
    rocsparse_handle handle, rocsparse_int nnz, const rocsparse_float_complex* val,
    const rocsparse_int* indices, const rocsparse_float_complex* y, rocsparse_float_complex* result,
    rocsparse_index_base base);
rocsparse_status rocsparse_zdoti(
    rocsparse_handle handle, rocsparse_int nnz, const rocsparse_double_complex* val,
    const rocsparse_int* indices, const rocsparse_double_complex* y,
    rocsparse_double_complex* result, rocsparse_index_base base);
rocsparse_status rocsparse_cdotci(
    rocsparse_handle handle, rocsparse_int nnz, const rocsparse_float_complex* val,
    const rocsparse_int* indices, const rocsparse_float_complex* y, rocsparse_float_complex* result,
    rocsparse_index_base base);
rocsparse_status rocsparse_zdotci(
    rocsparse_handle handle, rocsparse_int nnz, const rocsparse_double_complex* val,
    const rocsparse_int* indices, const rocsparse_double_complex* y,
    rocsparse_double_complex* result, rocsparse_index_base base);
