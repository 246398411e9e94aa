/* Part of rocsparse.h: products, solves and factors of block matrices.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */

/* Products ------------------------------------------------------------------------------------- */

/* y = alpha * op(A) * x + beta * y, for square blocks. */
#if ROCSPARSE_VERSION_MAJOR < 3
rocsparse_status rocsparse_sbsrmv(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const float* alpha, const rocsparse_mat_descr descr,
    const float* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim,
    const float* x, const float* beta, float* y);
rocsparse_status rocsparse_dbsrmv(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const double* alpha, const rocsparse_mat_descr descr,
    const double* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim,
    const double* x, const double* beta, double* y);
rocsparse_status rocsparse_cbsrmv(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_float_complex* alpha,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, const rocsparse_float_complex* x,
    const rocsparse_float_complex* beta, rocsparse_float_complex* y);
rocsparse_status rocsparse_zbsrmv(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_double_complex* alpha,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, const rocsparse_double_complex* x,
    const rocsparse_double_complex* beta, rocsparse_double_complex* y);
#endif

/* y = alpha * op(A) * x + beta * y, for square blocks. `info` may be null. */
rocsparse_status rocsparse_sbsrmv_ex(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const float* alpha, const rocsparse_mat_descr descr,
    const float* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim,
    rocsparse_mat_info info, const float* x, const float* beta, float* y);
rocsparse_status rocsparse_dbsrmv_ex(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const double* alpha, const rocsparse_mat_descr descr,
    const double* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim,
    rocsparse_mat_info info, const double* x, const double* beta, double* y);
rocsparse_status rocsparse_cbsrmv_ex(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_float_complex* alpha,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    const rocsparse_float_complex* x, const rocsparse_float_complex* beta,
    rocsparse_float_complex* y);
rocsparse_status rocsparse_zbsrmv_ex(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_double_complex* alpha,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    const rocsparse_double_complex* x, const rocsparse_double_complex* beta,
    rocsparse_double_complex* y);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_sbsrmv(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const float* alpha, const rocsparse_mat_descr descr,
    const float* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim,
    rocsparse_mat_info info, const float* x, const float* beta, float* y);
rocsparse_status rocsparse_dbsrmv(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const double* alpha, const rocsparse_mat_descr descr,
    const double* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim,
    rocsparse_mat_info info, const double* x, const double* beta, double* y);
rocsparse_status rocsparse_cbsrmv(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_float_complex* alpha,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    const rocsparse_float_complex* x, const rocsparse_float_complex* beta,
    rocsparse_float_complex* y);
rocsparse_status rocsparse_zbsrmv(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_double_complex* alpha,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    const rocsparse_double_complex* x, const rocsparse_double_complex* beta,
    rocsparse_double_complex* y);
#endif

/* Only checks its arguments: the block product needs no analysis. */
rocsparse_status rocsparse_sbsrmv_ex_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_mat_descr descr, const float* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info);
rocsparse_status rocsparse_dbsrmv_ex_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_mat_descr descr, const double* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info);
rocsparse_status rocsparse_cbsrmv_ex_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_int dim, rocsparse_mat_info info);
rocsparse_status rocsparse_zbsrmv_ex_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_int dim, rocsparse_mat_info info);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_sbsrmv_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_mat_descr descr, const float* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info);
rocsparse_status rocsparse_dbsrmv_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_mat_descr descr, const double* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info);
rocsparse_status rocsparse_cbsrmv_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_int dim, rocsparse_mat_info info);
rocsparse_status rocsparse_zbsrmv_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_int dim, rocsparse_mat_info info);
#endif
rocsparse_status rocsparse_bsrmv_ex_clear(rocsparse_handle handle, rocsparse_mat_info info);
#if ROCSPARSE_VERSION_MAJOR >= 3
rocsparse_status rocsparse_bsrmv_clear(rocsparse_handle handle, rocsparse_mat_info info);
#endif

/* C = alpha * A * op(B) + beta * C, for a matrix A of mb by kb square blocks, and B and C by
 * columns. */
rocsparse_status rocsparse_sbsrmm(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_b, rocsparse_int mb, rocsparse_int n, rocsparse_int kb,
    rocsparse_int nnzb, const float* alpha, const rocsparse_mat_descr descr, const float* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, const float* b,
    rocsparse_int ldb, const float* beta, float* c, rocsparse_int ldc);
rocsparse_status rocsparse_dbsrmm(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_b, rocsparse_int mb, rocsparse_int n, rocsparse_int kb,
    rocsparse_int nnzb, const double* alpha, const rocsparse_mat_descr descr, const double* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, const double* b,
    rocsparse_int ldb, const double* beta, double* c, rocsparse_int ldc);
rocsparse_status rocsparse_cbsrmm(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_b, rocsparse_int mb, rocsparse_int n, rocsparse_int kb,
    rocsparse_int nnzb, const rocsparse_float_complex* alpha, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_int dim, const rocsparse_float_complex* b, rocsparse_int ldb,
    const rocsparse_float_complex* beta, rocsparse_float_complex* c, rocsparse_int ldc);
rocsparse_status rocsparse_zbsrmm(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_b, rocsparse_int mb, rocsparse_int n, rocsparse_int kb,
    rocsparse_int nnzb, const rocsparse_double_complex* alpha, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_int dim, const rocsparse_double_complex* b, rocsparse_int ldb,
    const rocsparse_double_complex* beta, rocsparse_double_complex* c, rocsparse_int ldc);

/* The same, with blocks of any shape. */
rocsparse_status rocsparse_sgebsrmm(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_b, rocsparse_int mb, rocsparse_int n, rocsparse_int kb,
    rocsparse_int nnzb, const float* alpha, const rocsparse_mat_descr descr, const float* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int height, rocsparse_int width,
    const float* b, rocsparse_int ldb, const float* beta, float* c, rocsparse_int ldc);
rocsparse_status rocsparse_dgebsrmm(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_b, rocsparse_int mb, rocsparse_int n, rocsparse_int kb,
    rocsparse_int nnzb, const double* alpha, const rocsparse_mat_descr descr, const double* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int height, rocsparse_int width,
    const double* b, rocsparse_int ldb, const double* beta, double* c, rocsparse_int ldc);
rocsparse_status rocsparse_cgebsrmm(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_b, rocsparse_int mb, rocsparse_int n, rocsparse_int kb,
    rocsparse_int nnzb, const rocsparse_float_complex* alpha, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_int height, rocsparse_int width, const rocsparse_float_complex* b, rocsparse_int ldb,
    const rocsparse_float_complex* beta, rocsparse_float_complex* c, rocsparse_int ldc);
rocsparse_status rocsparse_zgebsrmm(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_b, rocsparse_int mb, rocsparse_int n, rocsparse_int kb,
    rocsparse_int nnzb, const rocsparse_double_complex* alpha, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_int height, rocsparse_int width, const rocsparse_double_complex* b, rocsparse_int ldb,
    const rocsparse_double_complex* beta, rocsparse_double_complex* c, rocsparse_int ldc);

/* Triangular solves ---------------------------------------------------------------------------- */

rocsparse_status rocsparse_sbsrsv_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_dbsrsv_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr, const double* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    size_t* buffer_size);
rocsparse_status rocsparse_cbsrsv_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr, const rocsparse_float_complex* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    size_t* buffer_size);
rocsparse_status rocsparse_zbsrsv_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr, const rocsparse_double_complex* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    size_t* buffer_size);

rocsparse_status rocsparse_sbsrsv_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_dbsrsv_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr, const double* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_cbsrsv_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr, const rocsparse_float_complex* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_zbsrsv_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr, const rocsparse_double_complex* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);

/* y = alpha * op(A)^-1 * x. The two may be one array. */
rocsparse_status rocsparse_sbsrsv_solve(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nnzb, const float* alpha, const rocsparse_mat_descr descr, const float* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    const float* x, float* y, rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_dbsrsv_solve(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nnzb, const double* alpha, const rocsparse_mat_descr descr, const double* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    const double* x, double* y, rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_cbsrsv_solve(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nnzb, const rocsparse_float_complex* alpha, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_int dim, rocsparse_mat_info info, const rocsparse_float_complex* x,
    rocsparse_float_complex* y, rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_zbsrsv_solve(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nnzb, const rocsparse_double_complex* alpha, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_int dim, rocsparse_mat_info info, const rocsparse_double_complex* x,
    rocsparse_double_complex* y, rocsparse_solve_policy policy, void* buffer);

rocsparse_status rocsparse_sbsrsm_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_x, rocsparse_int mb, rocsparse_int nrhs, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_dbsrsm_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_x, rocsparse_int mb, rocsparse_int nrhs, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_cbsrsm_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_x, rocsparse_int mb, rocsparse_int nrhs, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_zbsrsm_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_x, rocsparse_int mb, rocsparse_int nrhs, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info, size_t* buffer_size);

rocsparse_status rocsparse_sbsrsm_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_x, rocsparse_int mb, rocsparse_int nrhs, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_dbsrsm_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_x, rocsparse_int mb, rocsparse_int nrhs, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_cbsrsm_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_x, rocsparse_int mb, rocsparse_int nrhs, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_zbsrsm_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_x, rocsparse_int mb, rocsparse_int nrhs, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);

/* op(X) = alpha * op(A)^-1 * op(B), for B and X by columns. */
rocsparse_status rocsparse_sbsrsm_solve(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_x, rocsparse_int mb, rocsparse_int nrhs, rocsparse_int nnzb,
    const float* alpha, const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info, const float* b,
    rocsparse_int ldb, float* x, rocsparse_int ldx, rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_dbsrsm_solve(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_x, rocsparse_int mb, rocsparse_int nrhs, rocsparse_int nnzb,
    const double* alpha, const rocsparse_mat_descr descr, const double* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    const double* b, rocsparse_int ldb, double* x, rocsparse_int ldx, rocsparse_solve_policy policy,
    void* buffer);
rocsparse_status rocsparse_cbsrsm_solve(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_x, rocsparse_int mb, rocsparse_int nrhs, rocsparse_int nnzb,
    const rocsparse_float_complex* alpha, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_int dim, rocsparse_mat_info info, const rocsparse_float_complex* b, rocsparse_int ldb,
    rocsparse_float_complex* x, rocsparse_int ldx, rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_zbsrsm_solve(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans_a,
    rocsparse_operation trans_x, rocsparse_int mb, rocsparse_int nrhs, rocsparse_int nnzb,
    const rocsparse_double_complex* alpha, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_int dim, rocsparse_mat_info info, const rocsparse_double_complex* b,
    rocsparse_int ldb, rocsparse_double_complex* x, rocsparse_int ldx,
    rocsparse_solve_policy policy, void* buffer);

/* Incomplete factors --------------------------------------------------------------------------- */

rocsparse_status rocsparse_sbsrilu0_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_dbsrilu0_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_cbsrilu0_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_zbsrilu0_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_sbsric0_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_dbsric0_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_cbsric0_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_zbsric0_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info, size_t* buffer_size);

rocsparse_status rocsparse_sbsrilu0_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_dbsrilu0_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_cbsrilu0_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_zbsrilu0_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_sbsric0_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_dbsric0_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_cbsric0_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_zbsric0_analysis(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);

/* Overwrites the values with the factors. */
rocsparse_status rocsparse_sbsrilu0(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, float* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_int dim, rocsparse_mat_info info, rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_dbsrilu0(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_cbsrilu0(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_zbsrilu0(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_sbsric0(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, float* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_int dim, rocsparse_mat_info info, rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_dbsric0(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_cbsric0(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_zbsric0(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nnzb,
    const rocsparse_mat_descr descr, rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int dim, rocsparse_mat_info info,
    rocsparse_solve_policy policy, void* buffer);

/* Keeps the two pointers, which each factorisation reads. */
rocsparse_status rocsparse_sbsrilu0_numeric_boost(
    rocsparse_handle handle, rocsparse_mat_info info, int enable, const float* tolerance,
    const float* value);
rocsparse_status rocsparse_dbsrilu0_numeric_boost(
    rocsparse_handle handle, rocsparse_mat_info info, int enable, const double* tolerance,
    const double* value);
rocsparse_status rocsparse_cbsrilu0_numeric_boost(
    rocsparse_handle handle, rocsparse_mat_info info, int enable, const float* tolerance,
    const rocsparse_float_complex* value);
rocsparse_status rocsparse_zbsrilu0_numeric_boost(
    rocsparse_handle handle, rocsparse_mat_info info, int enable, const double* tolerance,
    const rocsparse_double_complex* value);
rocsparse_status rocsparse_dsbsrilu0_numeric_boost(
    rocsparse_handle handle, rocsparse_mat_info info, int enable, const double* tolerance,
    const float* value);
rocsparse_status rocsparse_dcbsrilu0_numeric_boost(
    rocsparse_handle handle, rocsparse_mat_info info, int enable, const double* tolerance,
    const rocsparse_float_complex* value);

/* Pivots and analyses -------------------------------------------------------------------------- */

/* The position is a block row. See rocsparse_csrsv_zero_pivot. */
rocsparse_status rocsparse_bsrsv_zero_pivot(
    rocsparse_handle handle, rocsparse_mat_info info, rocsparse_int* position);
rocsparse_status rocsparse_bsrsm_zero_pivot(
    rocsparse_handle handle, rocsparse_mat_info info, rocsparse_int* position);
rocsparse_status rocsparse_bsrilu0_zero_pivot(
    rocsparse_handle handle, rocsparse_mat_info info, rocsparse_int* position);
rocsparse_status rocsparse_bsric0_zero_pivot(
    rocsparse_handle handle, rocsparse_mat_info info, rocsparse_int* position);

/* Frees one family's analyses. Another that has borrowed one keeps it. */
rocsparse_status rocsparse_bsrsv_clear(rocsparse_handle handle, rocsparse_mat_info info);
rocsparse_status rocsparse_bsrsm_clear(rocsparse_handle handle, rocsparse_mat_info info);
rocsparse_status rocsparse_bsrilu0_clear(rocsparse_handle handle, rocsparse_mat_info info);
rocsparse_status rocsparse_bsric0_clear(rocsparse_handle handle, rocsparse_mat_info info);
