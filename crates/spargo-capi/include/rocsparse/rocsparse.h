/* spargo's implementation of part of the rocSPARSE interface, as of ROCm 5.7 or, where
 * ROCSPARSE_VERSION_MAJOR is 3, of ROCm 6.4. It runs on NVIDIA and AMD cards and, with
 * SPARGO_DEVICE=cpu, on the CPU. This project is not AMD's.
 *
 * A matrix is three arrays: `ptr` (row offsets), `col` and `val`, counted from its descriptor's
 * base. Arrays and buffers are device memory. Scalars and counts are host or device memory, as the
 * handle's pointer mode says. Work is queued on the handle's stream.
 *
 * ROCSPARSE_LAYER=4 logs the reason for each status other than success. docs/c-library.md in
 * spargo's source lists what differs from the original.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */

#ifndef SPARGO_ROCSPARSE_H
#define SPARGO_ROCSPARSE_H

#include <stddef.h>
#include <stdint.h>

#include "rocsparse-version.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Types ---------------------------------------------------------------------------------------- */

typedef int32_t rocsparse_int;

/* The real part, then the imaginary. */
typedef struct { float x, y; } rocsparse_float_complex;
typedef struct { double x, y; } rocsparse_double_complex;

/* On an NVIDIA card, cast a cudaStream_t to this. */
typedef struct ihipStream_t* hipStream_t;

typedef struct _rocsparse_handle* rocsparse_handle;
typedef struct _rocsparse_mat_descr* rocsparse_mat_descr;
typedef struct _rocsparse_mat_info* rocsparse_mat_info;

typedef enum rocsparse_status_ {
    rocsparse_status_success = 0,
    rocsparse_status_invalid_handle = 1,
    rocsparse_status_not_implemented = 2,
    rocsparse_status_invalid_pointer = 3,
    rocsparse_status_invalid_size = 4,
    rocsparse_status_memory_error = 5,
    rocsparse_status_internal_error = 6,
    rocsparse_status_invalid_value = 7,
    rocsparse_status_arch_mismatch = 8,
    rocsparse_status_zero_pivot = 9,
    rocsparse_status_not_initialized = 10,
    rocsparse_status_type_mismatch = 11,
    rocsparse_status_requires_sorted_storage = 12,
    rocsparse_status_thrown_exception = 13,
#if ROCSPARSE_VERSION_MAJOR >= 3
    rocsparse_status_continue = 14,
#endif
} rocsparse_status;

typedef enum rocsparse_operation_ {
    rocsparse_operation_none = 111,
    rocsparse_operation_transpose = 112,
    rocsparse_operation_conjugate_transpose = 113
} rocsparse_operation;

typedef enum rocsparse_index_base_ {
    rocsparse_index_base_zero = 0,
    rocsparse_index_base_one = 1
} rocsparse_index_base;

typedef enum rocsparse_matrix_type_ {
    rocsparse_matrix_type_general = 0,
    rocsparse_matrix_type_symmetric = 1,
    rocsparse_matrix_type_hermitian = 2,
    rocsparse_matrix_type_triangular = 3
} rocsparse_matrix_type;

typedef enum rocsparse_fill_mode_ {
    rocsparse_fill_mode_lower = 0,
    rocsparse_fill_mode_upper = 1
} rocsparse_fill_mode;

typedef enum rocsparse_diag_type_ {
    rocsparse_diag_type_non_unit = 0,
    rocsparse_diag_type_unit = 1
} rocsparse_diag_type;

typedef enum rocsparse_storage_mode_ {
    rocsparse_storage_mode_sorted = 0,
    rocsparse_storage_mode_unsorted = 1
} rocsparse_storage_mode;

/* The order of the values inside a block. */
typedef enum rocsparse_direction_ {
    rocsparse_direction_row = 0,
    rocsparse_direction_column = 1
} rocsparse_direction;

typedef enum rocsparse_action_ {
    rocsparse_action_symbolic = 0,
    rocsparse_action_numeric = 1
} rocsparse_action;

/* Whether an analysis may take one that `info` already holds. */
typedef enum rocsparse_analysis_policy_ {
    rocsparse_analysis_policy_reuse = 0,
    rocsparse_analysis_policy_force = 1
} rocsparse_analysis_policy;

typedef enum rocsparse_solve_policy_ {
    rocsparse_solve_policy_auto = 0
} rocsparse_solve_policy;

typedef enum rocsparse_pointer_mode_ {
    rocsparse_pointer_mode_host = 0,
    rocsparse_pointer_mode_device = 1
} rocsparse_pointer_mode;

/* The bits of ROCSPARSE_LAYER. */
typedef enum rocsparse_layer_mode {
    rocsparse_layer_mode_none = 0,
    rocsparse_layer_mode_log_trace = 1,
    rocsparse_layer_mode_log_bench = 2,
    rocsparse_layer_mode_log_debug = 4
} rocsparse_layer_mode;

typedef enum rocsparse_indextype_ {
    rocsparse_indextype_u16 = 1,
    rocsparse_indextype_i32 = 2,
    rocsparse_indextype_i64 = 3
} rocsparse_indextype;

typedef enum rocsparse_datatype_ {
    rocsparse_datatype_f32_r = 151,
    rocsparse_datatype_f64_r = 152,
    rocsparse_datatype_f32_c = 154,
    rocsparse_datatype_f64_c = 155,
    rocsparse_datatype_i8_r = 160,
    rocsparse_datatype_u8_r = 161,
    rocsparse_datatype_i32_r = 162,
    rocsparse_datatype_u32_r = 163,
#if ROCSPARSE_VERSION_MAJOR >= 3
    rocsparse_datatype_f16_r = 150,
#endif
} rocsparse_datatype;

typedef enum rocsparse_format_ {
    rocsparse_format_coo = 0,
    rocsparse_format_coo_aos = 1,
    rocsparse_format_csr = 2,
    rocsparse_format_csc = 3,
    rocsparse_format_ell = 4,
    rocsparse_format_bell = 5,
    rocsparse_format_bsr = 6
} rocsparse_format;

typedef enum rocsparse_spmat_attribute_ {
    rocsparse_spmat_fill_mode = 0,
    rocsparse_spmat_diag_type = 1,
    rocsparse_spmat_matrix_type = 2,
    rocsparse_spmat_storage_mode = 3
} rocsparse_spmat_attribute;

/* Handles -------------------------------------------------------------------------------------- */

/* A new handle has the thread's current card, the default stream and host pointer mode. It
 * serves one thread at a time. */
rocsparse_status rocsparse_create_handle(rocsparse_handle* handle);
rocsparse_status rocsparse_destroy_handle(rocsparse_handle handle);
rocsparse_status rocsparse_set_stream(rocsparse_handle handle, hipStream_t stream);
rocsparse_status rocsparse_get_stream(rocsparse_handle handle, hipStream_t* stream);
rocsparse_status rocsparse_set_pointer_mode(rocsparse_handle handle, rocsparse_pointer_mode mode);
rocsparse_status rocsparse_get_pointer_mode(rocsparse_handle handle, rocsparse_pointer_mode* mode);

/* major * 100000 + minor * 100 + patch. */
rocsparse_status rocsparse_get_version(rocsparse_handle handle, int* version);

/* Writes "spargo-" and its version. `rev` has room for 41 characters. */
rocsparse_status rocsparse_get_git_rev(rocsparse_handle handle, char* rev);

#if ROCSPARSE_VERSION_MAJOR >= 3
/* Both strings last as long as the library. */
const char* rocsparse_get_status_name(rocsparse_status status);
const char* rocsparse_get_status_description(rocsparse_status status);
#endif

/* Descriptors and analyses --------------------------------------------------------------------- */

/* Each field of a new descriptor is its enumeration's 0, which is also what a getter gives for
 * null. */
rocsparse_status rocsparse_create_mat_descr(rocsparse_mat_descr* descr);
rocsparse_status rocsparse_copy_mat_descr(rocsparse_mat_descr dest, const rocsparse_mat_descr src);
rocsparse_status rocsparse_destroy_mat_descr(rocsparse_mat_descr descr);
rocsparse_status rocsparse_set_mat_index_base(rocsparse_mat_descr descr, rocsparse_index_base base);
rocsparse_index_base rocsparse_get_mat_index_base(const rocsparse_mat_descr descr);
rocsparse_status rocsparse_set_mat_type(rocsparse_mat_descr descr, rocsparse_matrix_type type);
rocsparse_matrix_type rocsparse_get_mat_type(const rocsparse_mat_descr descr);
rocsparse_status rocsparse_set_mat_fill_mode(rocsparse_mat_descr descr, rocsparse_fill_mode fill);
rocsparse_fill_mode rocsparse_get_mat_fill_mode(const rocsparse_mat_descr descr);
rocsparse_status rocsparse_set_mat_diag_type(
    rocsparse_mat_descr descr, rocsparse_diag_type diagonal);
rocsparse_diag_type rocsparse_get_mat_diag_type(const rocsparse_mat_descr descr);
rocsparse_status rocsparse_set_mat_storage_mode(
    rocsparse_mat_descr descr, rocsparse_storage_mode storage);
rocsparse_storage_mode rocsparse_get_mat_storage_mode(const rocsparse_mat_descr descr);

rocsparse_status rocsparse_create_mat_info(rocsparse_mat_info* info);
rocsparse_status rocsparse_copy_mat_info(rocsparse_mat_info dest, const rocsparse_mat_info src);
rocsparse_status rocsparse_destroy_mat_info(rocsparse_mat_info info);

/* The product with a CSR matrix ---------------------------------------------------------------- */

/* y = alpha * op(A) * x + beta * y, for A of m rows and n columns. If beta is 0, y is not read.
 * A symmetric or Hermitian A stores one triangle. `info` may be null. */
rocsparse_status rocsparse_scsrmv(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, const float* alpha, const rocsparse_mat_descr descr, const float* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info, const float* x,
    const float* beta, float* y);
rocsparse_status rocsparse_dcsrmv(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, const double* alpha, const rocsparse_mat_descr descr, const double* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info, const double* x,
    const double* beta, double* y);
rocsparse_status rocsparse_ccsrmv(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, const rocsparse_float_complex* alpha, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, const rocsparse_float_complex* x, const rocsparse_float_complex* beta,
    rocsparse_float_complex* y);
rocsparse_status rocsparse_zcsrmv(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, const rocsparse_double_complex* alpha, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, const rocsparse_double_complex* x,
    const rocsparse_double_complex* beta, rocsparse_double_complex* y);

/* Makes later products with this `info` faster, and waits for the stream. Values may change
 * afterwards; the contents of `ptr` and `col` may not, except that rows may be sorted in place. */
rocsparse_status rocsparse_scsrmv_analysis(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_mat_info info);
rocsparse_status rocsparse_dcsrmv_analysis(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, const rocsparse_mat_descr descr, const double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_mat_info info);
rocsparse_status rocsparse_ccsrmv_analysis(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, const rocsparse_mat_descr descr, const rocsparse_float_complex* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info);
rocsparse_status rocsparse_zcsrmv_analysis(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int n,
    rocsparse_int nnz, const rocsparse_mat_descr descr, const rocsparse_double_complex* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info);

/* Frees the analysis. If a product has used it, this waits for the card. */
rocsparse_status rocsparse_csrmv_clear(rocsparse_handle handle, rocsparse_mat_info info);

/* C = alpha * op(A) * op(B) + beta * C. A is m by k, and C has n columns. B and C are stored by
 * columns, which start ldb and ldc values apart. */
rocsparse_status rocsparse_scsrmm(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, rocsparse_int nnz, const float* alpha,
    const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, const float* b, rocsparse_int ldb, const float* beta, float* c,
    rocsparse_int ldc);
rocsparse_status rocsparse_dcsrmm(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, rocsparse_int nnz, const double* alpha,
    const rocsparse_mat_descr descr, const double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, const double* b, rocsparse_int ldb, const double* beta, double* c,
    rocsparse_int ldc);
rocsparse_status rocsparse_ccsrmm(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, rocsparse_int nnz,
    const rocsparse_float_complex* alpha, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    const rocsparse_float_complex* b, rocsparse_int ldb, const rocsparse_float_complex* beta,
    rocsparse_float_complex* c, rocsparse_int ldc);
rocsparse_status rocsparse_zcsrmm(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, rocsparse_int nnz,
    const rocsparse_double_complex* alpha, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    const rocsparse_double_complex* b, rocsparse_int ldb, const rocsparse_double_complex* beta,
    rocsparse_double_complex* c, rocsparse_int ldc);

/* Addition ------------------------------------------------------------------------------------- */

/* C = alpha * A + beta * B, with an entry wherever either has one. The columns of each row
 * strictly ascend. As in every pair below, the _nnz call writes `ptr_c` and the count; the
 * caller then allocates `col_c` and `val_c` for the other call to fill. */
rocsparse_status rocsparse_csrgeam_nnz(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_mat_descr descr_a,
    rocsparse_int nnz_a, const rocsparse_int* ptr_a, const rocsparse_int* col_a,
    const rocsparse_mat_descr descr_b, rocsparse_int nnz_b, const rocsparse_int* ptr_b,
    const rocsparse_int* col_b, const rocsparse_mat_descr descr_c, rocsparse_int* ptr_c,
    rocsparse_int* nnz_c);
rocsparse_status rocsparse_scsrgeam(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const float* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const float* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, const float* beta,
    const rocsparse_mat_descr descr_b, rocsparse_int nnz_b, const float* val_b,
    const rocsparse_int* ptr_b, const rocsparse_int* col_b, const rocsparse_mat_descr descr_c,
    float* val_c, const rocsparse_int* ptr_c, rocsparse_int* col_c);
rocsparse_status rocsparse_dcsrgeam(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const double* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const double* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, const double* beta,
    const rocsparse_mat_descr descr_b, rocsparse_int nnz_b, const double* val_b,
    const rocsparse_int* ptr_b, const rocsparse_int* col_b, const rocsparse_mat_descr descr_c,
    double* val_c, const rocsparse_int* ptr_c, rocsparse_int* col_c);
rocsparse_status rocsparse_ccsrgeam(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, const rocsparse_float_complex* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const rocsparse_float_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, const rocsparse_float_complex* beta,
    const rocsparse_mat_descr descr_b, rocsparse_int nnz_b, const rocsparse_float_complex* val_b,
    const rocsparse_int* ptr_b, const rocsparse_int* col_b, const rocsparse_mat_descr descr_c,
    rocsparse_float_complex* val_c, const rocsparse_int* ptr_c, rocsparse_int* col_c);
rocsparse_status rocsparse_zcsrgeam(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n,
    const rocsparse_double_complex* alpha, const rocsparse_mat_descr descr_a, rocsparse_int nnz_a,
    const rocsparse_double_complex* val_a, const rocsparse_int* ptr_a, const rocsparse_int* col_a,
    const rocsparse_double_complex* beta, const rocsparse_mat_descr descr_b, rocsparse_int nnz_b,
    const rocsparse_double_complex* val_b, const rocsparse_int* ptr_b, const rocsparse_int* col_b,
    const rocsparse_mat_descr descr_c, rocsparse_double_complex* val_c, const rocsparse_int* ptr_c,
    rocsparse_int* col_c);

/* Product of two sparse matrices ---------------------------------------------------------------- */

/* C = alpha * A * B + beta * D, with an entry wherever two of A's and B's meet or D has one. A is
 * m by k and B is k by n. The columns of each row strictly ascend. The size query comes first: it
 * notes in `info_c` which scalars are null, and each of those drops its term. */
rocsparse_status rocsparse_scsrgemm_buffer_size(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, const float* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, const rocsparse_mat_descr descr_b, rocsparse_int nnz_b,
    const rocsparse_int* ptr_b, const rocsparse_int* col_b, const float* beta,
    const rocsparse_mat_descr descr_d, rocsparse_int nnz_d, const rocsparse_int* ptr_d,
    const rocsparse_int* col_d, rocsparse_mat_info info_c, size_t* buffer_size);
rocsparse_status rocsparse_dcsrgemm_buffer_size(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, const double* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, const rocsparse_mat_descr descr_b, rocsparse_int nnz_b,
    const rocsparse_int* ptr_b, const rocsparse_int* col_b, const double* beta,
    const rocsparse_mat_descr descr_d, rocsparse_int nnz_d, const rocsparse_int* ptr_d,
    const rocsparse_int* col_d, rocsparse_mat_info info_c, size_t* buffer_size);
rocsparse_status rocsparse_ccsrgemm_buffer_size(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, const rocsparse_float_complex* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, const rocsparse_mat_descr descr_b, rocsparse_int nnz_b,
    const rocsparse_int* ptr_b, const rocsparse_int* col_b, const rocsparse_float_complex* beta,
    const rocsparse_mat_descr descr_d, rocsparse_int nnz_d, const rocsparse_int* ptr_d,
    const rocsparse_int* col_d, rocsparse_mat_info info_c, size_t* buffer_size);
rocsparse_status rocsparse_zcsrgemm_buffer_size(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, const rocsparse_double_complex* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, const rocsparse_mat_descr descr_b, rocsparse_int nnz_b,
    const rocsparse_int* ptr_b, const rocsparse_int* col_b, const rocsparse_double_complex* beta,
    const rocsparse_mat_descr descr_d, rocsparse_int nnz_d, const rocsparse_int* ptr_d,
    const rocsparse_int* col_d, rocsparse_mat_info info_c, size_t* buffer_size);
rocsparse_status rocsparse_csrgemm_nnz(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, const rocsparse_mat_descr descr_a,
    rocsparse_int nnz_a, const rocsparse_int* ptr_a, const rocsparse_int* col_a,
    const rocsparse_mat_descr descr_b, rocsparse_int nnz_b, const rocsparse_int* ptr_b,
    const rocsparse_int* col_b, const rocsparse_mat_descr descr_d, rocsparse_int nnz_d,
    const rocsparse_int* ptr_d, const rocsparse_int* col_d, const rocsparse_mat_descr descr_c,
    rocsparse_int* ptr_c, rocsparse_int* nnz_c, const rocsparse_mat_info info_c, void* buffer);
rocsparse_status rocsparse_scsrgemm(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, const float* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const float* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, const rocsparse_mat_descr descr_b,
    rocsparse_int nnz_b, const float* val_b, const rocsparse_int* ptr_b, const rocsparse_int* col_b,
    const float* beta, const rocsparse_mat_descr descr_d, rocsparse_int nnz_d, const float* val_d,
    const rocsparse_int* ptr_d, const rocsparse_int* col_d, const rocsparse_mat_descr descr_c,
    float* val_c, const rocsparse_int* ptr_c, rocsparse_int* col_c, const rocsparse_mat_info info_c,
    void* buffer);
rocsparse_status rocsparse_dcsrgemm(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, const double* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const double* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, const rocsparse_mat_descr descr_b,
    rocsparse_int nnz_b, const double* val_b, const rocsparse_int* ptr_b, const rocsparse_int* col_b,
    const double* beta, const rocsparse_mat_descr descr_d, rocsparse_int nnz_d, const double* val_d,
    const rocsparse_int* ptr_d, const rocsparse_int* col_d, const rocsparse_mat_descr descr_c,
    double* val_c, const rocsparse_int* ptr_c, rocsparse_int* col_c, const rocsparse_mat_info info_c,
    void* buffer);
rocsparse_status rocsparse_ccsrgemm(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, const rocsparse_float_complex* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const rocsparse_float_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, const rocsparse_mat_descr descr_b,
    rocsparse_int nnz_b, const rocsparse_float_complex* val_b, const rocsparse_int* ptr_b,
    const rocsparse_int* col_b, const rocsparse_float_complex* beta,
    const rocsparse_mat_descr descr_d, rocsparse_int nnz_d, const rocsparse_float_complex* val_d,
    const rocsparse_int* ptr_d, const rocsparse_int* col_d, const rocsparse_mat_descr descr_c,
    rocsparse_float_complex* val_c, const rocsparse_int* ptr_c, rocsparse_int* col_c,
    const rocsparse_mat_info info_c, void* buffer);
rocsparse_status rocsparse_zcsrgemm(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, const rocsparse_double_complex* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const rocsparse_double_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, const rocsparse_mat_descr descr_b,
    rocsparse_int nnz_b, const rocsparse_double_complex* val_b, const rocsparse_int* ptr_b,
    const rocsparse_int* col_b, const rocsparse_double_complex* beta,
    const rocsparse_mat_descr descr_d, rocsparse_int nnz_d, const rocsparse_double_complex* val_d,
    const rocsparse_int* ptr_d, const rocsparse_int* col_d, const rocsparse_mat_descr descr_c,
    rocsparse_double_complex* val_c, const rocsparse_int* ptr_c, rocsparse_int* col_c,
    const rocsparse_mat_info info_c, void* buffer);

/* The same in two steps, after the _nnz call. The second may be repeated with new values. */
rocsparse_status rocsparse_csrgemm_symbolic(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, const rocsparse_mat_descr descr_a,
    rocsparse_int nnz_a, const rocsparse_int* ptr_a, const rocsparse_int* col_a,
    const rocsparse_mat_descr descr_b, rocsparse_int nnz_b, const rocsparse_int* ptr_b,
    const rocsparse_int* col_b, const rocsparse_mat_descr descr_d, rocsparse_int nnz_d,
    const rocsparse_int* ptr_d, const rocsparse_int* col_d, const rocsparse_mat_descr descr_c,
    rocsparse_int nnz_c, const rocsparse_int* ptr_c, rocsparse_int* col_c,
    const rocsparse_mat_info info_c, void* buffer);
rocsparse_status rocsparse_scsrgemm_numeric(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, const float* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const float* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, const rocsparse_mat_descr descr_b,
    rocsparse_int nnz_b, const float* val_b, const rocsparse_int* ptr_b, const rocsparse_int* col_b,
    const float* beta, const rocsparse_mat_descr descr_d, rocsparse_int nnz_d, const float* val_d,
    const rocsparse_int* ptr_d, const rocsparse_int* col_d, const rocsparse_mat_descr descr_c,
    rocsparse_int nnz_c, float* val_c, const rocsparse_int* ptr_c, const rocsparse_int* col_c,
    const rocsparse_mat_info info_c, void* buffer);
rocsparse_status rocsparse_dcsrgemm_numeric(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, const double* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const double* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, const rocsparse_mat_descr descr_b,
    rocsparse_int nnz_b, const double* val_b, const rocsparse_int* ptr_b, const rocsparse_int* col_b,
    const double* beta, const rocsparse_mat_descr descr_d, rocsparse_int nnz_d, const double* val_d,
    const rocsparse_int* ptr_d, const rocsparse_int* col_d, const rocsparse_mat_descr descr_c,
    rocsparse_int nnz_c, double* val_c, const rocsparse_int* ptr_c, const rocsparse_int* col_c,
    const rocsparse_mat_info info_c, void* buffer);
rocsparse_status rocsparse_ccsrgemm_numeric(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, const rocsparse_float_complex* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const rocsparse_float_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, const rocsparse_mat_descr descr_b,
    rocsparse_int nnz_b, const rocsparse_float_complex* val_b, const rocsparse_int* ptr_b,
    const rocsparse_int* col_b, const rocsparse_float_complex* beta,
    const rocsparse_mat_descr descr_d, rocsparse_int nnz_d, const rocsparse_float_complex* val_d,
    const rocsparse_int* ptr_d, const rocsparse_int* col_d, const rocsparse_mat_descr descr_c,
    rocsparse_int nnz_c, rocsparse_float_complex* val_c, const rocsparse_int* ptr_c,
    const rocsparse_int* col_c, const rocsparse_mat_info info_c, void* buffer);
rocsparse_status rocsparse_zcsrgemm_numeric(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int n, rocsparse_int k, const rocsparse_double_complex* alpha,
    const rocsparse_mat_descr descr_a, rocsparse_int nnz_a, const rocsparse_double_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, const rocsparse_mat_descr descr_b,
    rocsparse_int nnz_b, const rocsparse_double_complex* val_b, const rocsparse_int* ptr_b,
    const rocsparse_int* col_b, const rocsparse_double_complex* beta,
    const rocsparse_mat_descr descr_d, rocsparse_int nnz_d, const rocsparse_double_complex* val_d,
    const rocsparse_int* ptr_d, const rocsparse_int* col_d, const rocsparse_mat_descr descr_c,
    rocsparse_int nnz_c, rocsparse_double_complex* val_c, const rocsparse_int* ptr_c,
    const rocsparse_int* col_c, const rocsparse_mat_info info_c, void* buffer);

/* Pruning -------------------------------------------------------------------------------------- */

/* Keeps, in order, the entries whose magnitude is above both the threshold and 2^-126. NaN goes. */
rocsparse_status rocsparse_sprune_csr2csr_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz_a,
    const rocsparse_mat_descr descr_a, const float* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, const float* threshold, const rocsparse_mat_descr descr_c,
    const float* val_c, const rocsparse_int* ptr_c, const rocsparse_int* col_c,
    size_t* buffer_size);
rocsparse_status rocsparse_dprune_csr2csr_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz_a,
    const rocsparse_mat_descr descr_a, const double* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, const double* threshold, const rocsparse_mat_descr descr_c,
    const double* val_c, const rocsparse_int* ptr_c, const rocsparse_int* col_c,
    size_t* buffer_size);
rocsparse_status rocsparse_sprune_csr2csr_nnz(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz_a,
    const rocsparse_mat_descr descr_a, const float* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, const float* threshold, const rocsparse_mat_descr descr_c,
    rocsparse_int* ptr_c, rocsparse_int* nnz_c, void* buffer);
rocsparse_status rocsparse_dprune_csr2csr_nnz(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz_a,
    const rocsparse_mat_descr descr_a, const double* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, const double* threshold, const rocsparse_mat_descr descr_c,
    rocsparse_int* ptr_c, rocsparse_int* nnz_c, void* buffer);
rocsparse_status rocsparse_sprune_csr2csr(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz_a,
    const rocsparse_mat_descr descr_a, const float* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, const float* threshold, const rocsparse_mat_descr descr_c,
    float* val_c, const rocsparse_int* ptr_c, rocsparse_int* col_c, void* buffer);
rocsparse_status rocsparse_dprune_csr2csr(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz_a,
    const rocsparse_mat_descr descr_a, const double* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, const double* threshold, const rocsparse_mat_descr descr_c,
    double* val_c, const rocsparse_int* ptr_c, rocsparse_int* col_c, void* buffer);

/* The same, where the threshold is the k-th smallest magnitude: k = max(1, ceil(nnz_a *
 * percentage / 100)). */
rocsparse_status rocsparse_sprune_csr2csr_by_percentage_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz_a,
    const rocsparse_mat_descr descr_a, const float* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, float percentage, const rocsparse_mat_descr descr_c,
    const float* val_c, const rocsparse_int* ptr_c, const rocsparse_int* col_c,
    rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_dprune_csr2csr_by_percentage_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz_a,
    const rocsparse_mat_descr descr_a, const double* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, double percentage, const rocsparse_mat_descr descr_c,
    const double* val_c, const rocsparse_int* ptr_c, const rocsparse_int* col_c,
    rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_sprune_csr2csr_nnz_by_percentage(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz_a,
    const rocsparse_mat_descr descr_a, const float* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, float percentage, const rocsparse_mat_descr descr_c,
    rocsparse_int* ptr_c, rocsparse_int* nnz_c, rocsparse_mat_info info, void* buffer);
rocsparse_status rocsparse_dprune_csr2csr_nnz_by_percentage(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz_a,
    const rocsparse_mat_descr descr_a, const double* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, double percentage, const rocsparse_mat_descr descr_c,
    rocsparse_int* ptr_c, rocsparse_int* nnz_c, rocsparse_mat_info info, void* buffer);
rocsparse_status rocsparse_sprune_csr2csr_by_percentage(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz_a,
    const rocsparse_mat_descr descr_a, const float* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, float percentage, const rocsparse_mat_descr descr_c, float* val_c,
    const rocsparse_int* ptr_c, rocsparse_int* col_c, rocsparse_mat_info info, void* buffer);
rocsparse_status rocsparse_dprune_csr2csr_by_percentage(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz_a,
    const rocsparse_mat_descr descr_a, const double* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, double percentage, const rocsparse_mat_descr descr_c, double* val_c,
    const rocsparse_int* ptr_c, rocsparse_int* col_c, rocsparse_mat_info info, void* buffer);

/* Transposition -------------------------------------------------------------------------------- */

/* Writes A by columns, with rows ascending. A symbolic action leaves the values out. */
rocsparse_status rocsparse_csr2csc_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_action action,
    size_t* buffer_size);
rocsparse_status rocsparse_scsr2csc(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz, const float* val,
    const rocsparse_int* ptr, const rocsparse_int* col, float* csc_val, rocsparse_int* csc_row,
    rocsparse_int* csc_ptr, rocsparse_action action, rocsparse_index_base base, void* buffer);
rocsparse_status rocsparse_dcsr2csc(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz, const double* val,
    const rocsparse_int* ptr, const rocsparse_int* col, double* csc_val, rocsparse_int* csc_row,
    rocsparse_int* csc_ptr, rocsparse_action action, rocsparse_index_base base, void* buffer);
rocsparse_status rocsparse_ccsr2csc(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_float_complex* csc_val, rocsparse_int* csc_row, rocsparse_int* csc_ptr,
    rocsparse_action action, rocsparse_index_base base, void* buffer);
rocsparse_status rocsparse_zcsr2csc(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int n, rocsparse_int nnz,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_double_complex* csc_val, rocsparse_int* csc_row, rocsparse_int* csc_ptr,
    rocsparse_action action, rocsparse_index_base base, void* buffer);

/* Block matrices ------------------------------------------------------------------------------- */

/* A block matrix has mb by nb blocks of r rows and c columns; `ptr` and `col` count blocks. The
 * bsr functions are the gebsr ones with r = c = dim. */

/* y = alpha * op(A) * x + beta * y. */
rocsparse_status rocsparse_sgebsrmv(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const float* alpha, const rocsparse_mat_descr descr,
    const float* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int r,
    rocsparse_int c, const float* x, const float* beta, float* y);
rocsparse_status rocsparse_dgebsrmv(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const double* alpha, const rocsparse_mat_descr descr,
    const double* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_int r,
    rocsparse_int c, const double* x, const double* beta, double* y);
rocsparse_status rocsparse_cgebsrmv(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_float_complex* alpha,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int r, rocsparse_int c, const rocsparse_float_complex* x,
    const rocsparse_float_complex* beta, rocsparse_float_complex* y);
rocsparse_status rocsparse_zgebsrmv(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_operation trans, rocsparse_int mb,
    rocsparse_int nb, rocsparse_int nnzb, const rocsparse_double_complex* alpha,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_int r, rocsparse_int c, const rocsparse_double_complex* x,
    const rocsparse_double_complex* beta, rocsparse_double_complex* y);

/* Blocks to CSR: every value of every block, zeros too. gebsr2csr_nnz writes the pattern alone. */
rocsparse_status rocsparse_sgebsr2csr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    const rocsparse_mat_descr descr_a, const float* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, rocsparse_int r, rocsparse_int c, const rocsparse_mat_descr descr_c,
    float* val_c, rocsparse_int* ptr_c, rocsparse_int* col_c);
rocsparse_status rocsparse_dgebsr2csr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    const rocsparse_mat_descr descr_a, const double* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, rocsparse_int r, rocsparse_int c, const rocsparse_mat_descr descr_c,
    double* val_c, rocsparse_int* ptr_c, rocsparse_int* col_c);
rocsparse_status rocsparse_cgebsr2csr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    const rocsparse_mat_descr descr_a, const rocsparse_float_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int r, rocsparse_int c,
    const rocsparse_mat_descr descr_c, rocsparse_float_complex* val_c, rocsparse_int* ptr_c,
    rocsparse_int* col_c);
rocsparse_status rocsparse_zgebsr2csr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    const rocsparse_mat_descr descr_a, const rocsparse_double_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int r, rocsparse_int c,
    const rocsparse_mat_descr descr_c, rocsparse_double_complex* val_c, rocsparse_int* ptr_c,
    rocsparse_int* col_c);
rocsparse_status rocsparse_gebsr2csr_nnz(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    const rocsparse_mat_descr descr_a, const rocsparse_int* ptr_a, const rocsparse_int* col_a,
    rocsparse_int r, rocsparse_int c, const rocsparse_mat_descr descr_c, rocsparse_int* ptr_c,
    rocsparse_int* col_c);
rocsparse_status rocsparse_sbsr2csr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    const rocsparse_mat_descr descr_a, const float* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, rocsparse_int dim, const rocsparse_mat_descr descr_c, float* val_c,
    rocsparse_int* ptr_c, rocsparse_int* col_c);
rocsparse_status rocsparse_dbsr2csr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    const rocsparse_mat_descr descr_a, const double* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, rocsparse_int dim, const rocsparse_mat_descr descr_c, double* val_c,
    rocsparse_int* ptr_c, rocsparse_int* col_c);
rocsparse_status rocsparse_cbsr2csr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    const rocsparse_mat_descr descr_a, const rocsparse_float_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int dim,
    const rocsparse_mat_descr descr_c, rocsparse_float_complex* val_c, rocsparse_int* ptr_c,
    rocsparse_int* col_c);
rocsparse_status rocsparse_zbsr2csr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    const rocsparse_mat_descr descr_a, const rocsparse_double_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int dim,
    const rocsparse_mat_descr descr_c, rocsparse_double_complex* val_c, rocsparse_int* ptr_c,
    rocsparse_int* col_c);

/* CSR to blocks: a block wherever one overlaps an entry, padded with zeros. The columns of each
 * of A's rows strictly ascend. Here `buffer_size` follows the pointer mode. */
rocsparse_status rocsparse_scsr2gebsr_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr_a, const float* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, rocsparse_int r, rocsparse_int c, size_t* buffer_size);
rocsparse_status rocsparse_dcsr2gebsr_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr_a, const double* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, rocsparse_int r, rocsparse_int c, size_t* buffer_size);
rocsparse_status rocsparse_ccsr2gebsr_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr_a, const rocsparse_float_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int r, rocsparse_int c,
    size_t* buffer_size);
rocsparse_status rocsparse_zcsr2gebsr_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr_a, const rocsparse_double_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int r, rocsparse_int c,
    size_t* buffer_size);
rocsparse_status rocsparse_csr2gebsr_nnz(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr_a, const rocsparse_int* ptr_a, const rocsparse_int* col_a,
    const rocsparse_mat_descr descr_c, rocsparse_int* ptr_c, rocsparse_int r, rocsparse_int c,
    rocsparse_int* nnzb_c, void* buffer);
rocsparse_status rocsparse_scsr2gebsr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr_a, const float* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, const rocsparse_mat_descr descr_c, float* val_c,
    rocsparse_int* ptr_c, rocsparse_int* col_c, rocsparse_int r, rocsparse_int c, void* buffer);
rocsparse_status rocsparse_dcsr2gebsr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr_a, const double* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, const rocsparse_mat_descr descr_c, double* val_c,
    rocsparse_int* ptr_c, rocsparse_int* col_c, rocsparse_int r, rocsparse_int c, void* buffer);
rocsparse_status rocsparse_ccsr2gebsr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr_a, const rocsparse_float_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, const rocsparse_mat_descr descr_c,
    rocsparse_float_complex* val_c, rocsparse_int* ptr_c, rocsparse_int* col_c, rocsparse_int r,
    rocsparse_int c, void* buffer);
rocsparse_status rocsparse_zcsr2gebsr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr_a, const rocsparse_double_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, const rocsparse_mat_descr descr_c,
    rocsparse_double_complex* val_c, rocsparse_int* ptr_c, rocsparse_int* col_c, rocsparse_int r,
    rocsparse_int c, void* buffer);
rocsparse_status rocsparse_csr2bsr_nnz(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr_a, const rocsparse_int* ptr_a, const rocsparse_int* col_a,
    rocsparse_int dim, const rocsparse_mat_descr descr_c, rocsparse_int* ptr_c,
    rocsparse_int* nnzb_c);
rocsparse_status rocsparse_scsr2bsr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr_a, const float* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, rocsparse_int dim, const rocsparse_mat_descr descr_c, float* val_c,
    rocsparse_int* ptr_c, rocsparse_int* col_c);
rocsparse_status rocsparse_dcsr2bsr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr_a, const double* val_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, rocsparse_int dim, const rocsparse_mat_descr descr_c, double* val_c,
    rocsparse_int* ptr_c, rocsparse_int* col_c);
rocsparse_status rocsparse_ccsr2bsr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr_a, const rocsparse_float_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int dim,
    const rocsparse_mat_descr descr_c, rocsparse_float_complex* val_c, rocsparse_int* ptr_c,
    rocsparse_int* col_c);
rocsparse_status rocsparse_zcsr2bsr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int m, rocsparse_int n,
    const rocsparse_mat_descr descr_a, const rocsparse_double_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int dim,
    const rocsparse_mat_descr descr_c, rocsparse_double_complex* val_c, rocsparse_int* ptr_c,
    rocsparse_int* col_c);

/* Blocks to blocks of another shape, by the same rule. */
rocsparse_status rocsparse_sgebsr2gebsr_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr_a, const float* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int r_a, rocsparse_int c_a,
    rocsparse_int r_c, rocsparse_int c_c, size_t* buffer_size);
rocsparse_status rocsparse_dgebsr2gebsr_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr_a, const double* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int r_a, rocsparse_int c_a,
    rocsparse_int r_c, rocsparse_int c_c, size_t* buffer_size);
rocsparse_status rocsparse_cgebsr2gebsr_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr_a, const rocsparse_float_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int r_a, rocsparse_int c_a,
    rocsparse_int r_c, rocsparse_int c_c, size_t* buffer_size);
rocsparse_status rocsparse_zgebsr2gebsr_buffer_size(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr_a, const rocsparse_double_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int r_a, rocsparse_int c_a,
    rocsparse_int r_c, rocsparse_int c_c, size_t* buffer_size);
rocsparse_status rocsparse_gebsr2gebsr_nnz(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr_a, const rocsparse_int* ptr_a,
    const rocsparse_int* col_a, rocsparse_int r_a, rocsparse_int c_a,
    const rocsparse_mat_descr descr_c, rocsparse_int* ptr_c, rocsparse_int r_c, rocsparse_int c_c,
    rocsparse_int* nnzb_c, void* buffer);
rocsparse_status rocsparse_sgebsr2gebsr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr_a, const float* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int r_a, rocsparse_int c_a,
    const rocsparse_mat_descr descr_c, float* val_c, rocsparse_int* ptr_c, rocsparse_int* col_c,
    rocsparse_int r_c, rocsparse_int c_c, void* buffer);
rocsparse_status rocsparse_dgebsr2gebsr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr_a, const double* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int r_a, rocsparse_int c_a,
    const rocsparse_mat_descr descr_c, double* val_c, rocsparse_int* ptr_c, rocsparse_int* col_c,
    rocsparse_int r_c, rocsparse_int c_c, void* buffer);
rocsparse_status rocsparse_cgebsr2gebsr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr_a, const rocsparse_float_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int r_a, rocsparse_int c_a,
    const rocsparse_mat_descr descr_c, rocsparse_float_complex* val_c, rocsparse_int* ptr_c,
    rocsparse_int* col_c, rocsparse_int r_c, rocsparse_int c_c, void* buffer);
rocsparse_status rocsparse_zgebsr2gebsr(
    rocsparse_handle handle, rocsparse_direction dir, rocsparse_int mb, rocsparse_int nb,
    rocsparse_int nnzb, const rocsparse_mat_descr descr_a, const rocsparse_double_complex* val_a,
    const rocsparse_int* ptr_a, const rocsparse_int* col_a, rocsparse_int r_a, rocsparse_int c_a,
    const rocsparse_mat_descr descr_c, rocsparse_double_complex* val_c, rocsparse_int* ptr_c,
    rocsparse_int* col_c, rocsparse_int r_c, rocsparse_int c_c, void* buffer);

/* Triangular solves ---------------------------------------------------------------------------- */

/* Each solve and factorisation needs its own analysis in `info`. All of them succeed on a singular
 * matrix: only the zero_pivot functions tell. Those wait for the stream, and write the first row
 * whose pivot is zero or absent, counted from the base, or else -1. They share that position. */
rocsparse_status rocsparse_csrsv_zero_pivot(
    rocsparse_handle handle, const rocsparse_mat_descr descr, rocsparse_mat_info info,
    rocsparse_int* position);
rocsparse_status rocsparse_csrsm_zero_pivot(
    rocsparse_handle handle, rocsparse_mat_info info, rocsparse_int* position);
rocsparse_status rocsparse_csrilu0_zero_pivot(
    rocsparse_handle handle, rocsparse_mat_info info, rocsparse_int* position);
rocsparse_status rocsparse_csric0_zero_pivot(
    rocsparse_handle handle, rocsparse_mat_info info, rocsparse_int* position);

/* Each frees the analyses of its own family. */
rocsparse_status rocsparse_csrsv_clear(
    rocsparse_handle handle, const rocsparse_mat_descr descr, rocsparse_mat_info info);
rocsparse_status rocsparse_csrsm_clear(rocsparse_handle handle, rocsparse_mat_info info);
rocsparse_status rocsparse_csrilu0_clear(rocsparse_handle handle, rocsparse_mat_info info);
rocsparse_status rocsparse_csric0_clear(rocsparse_handle handle, rocsparse_mat_info info);

rocsparse_status rocsparse_scsrsv_buffer_size(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int nnz,
    const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_dcsrsv_buffer_size(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int nnz,
    const rocsparse_mat_descr descr, const double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_ccsrsv_buffer_size(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int nnz,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_zcsrsv_buffer_size(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int nnz,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_mat_info info, size_t* buffer_size);

rocsparse_status rocsparse_scsrsv_analysis(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int nnz,
    const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_mat_info info, rocsparse_analysis_policy analysis,
    rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_dcsrsv_analysis(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int nnz,
    const rocsparse_mat_descr descr, const double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_mat_info info, rocsparse_analysis_policy analysis,
    rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_ccsrsv_analysis(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int nnz,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_mat_info info, rocsparse_analysis_policy analysis,
    rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_zcsrsv_analysis(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int nnz,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_mat_info info, rocsparse_analysis_policy analysis,
    rocsparse_solve_policy solve, void* buffer);

/* Solves op(A) * y = alpha * x. A is the triangle that the descriptor's fill mode names, with ones on
 * the diagonal if its type is unit. Other entries are ignored. */
rocsparse_status rocsparse_scsrsv_solve(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int nnz,
    const float* alpha, const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_mat_info info, const float* x, float* y,
    rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_dcsrsv_solve(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int nnz,
    const double* alpha, const rocsparse_mat_descr descr, const double* val,
    const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info, const double* x,
    double* y, rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_ccsrsv_solve(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int nnz,
    const rocsparse_float_complex* alpha, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, const rocsparse_float_complex* x, rocsparse_float_complex* y,
    rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_zcsrsv_solve(
    rocsparse_handle handle, rocsparse_operation trans, rocsparse_int m, rocsparse_int nnz,
    const rocsparse_double_complex* alpha, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, const rocsparse_double_complex* x, rocsparse_double_complex* y,
    rocsparse_solve_policy policy, void* buffer);

rocsparse_status rocsparse_scsrsm_buffer_size(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int nrhs, rocsparse_int nnz, const float* alpha,
    const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, const float* b, rocsparse_int ldb, rocsparse_mat_info info,
    rocsparse_solve_policy policy, size_t* buffer_size);
rocsparse_status rocsparse_dcsrsm_buffer_size(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int nrhs, rocsparse_int nnz, const double* alpha,
    const rocsparse_mat_descr descr, const double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, const double* b, rocsparse_int ldb, rocsparse_mat_info info,
    rocsparse_solve_policy policy, size_t* buffer_size);
rocsparse_status rocsparse_ccsrsm_buffer_size(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int nrhs, rocsparse_int nnz, const rocsparse_float_complex* alpha,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, const rocsparse_float_complex* b, rocsparse_int ldb,
    rocsparse_mat_info info, rocsparse_solve_policy policy, size_t* buffer_size);
rocsparse_status rocsparse_zcsrsm_buffer_size(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int nrhs, rocsparse_int nnz, const rocsparse_double_complex* alpha,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, const rocsparse_double_complex* b, rocsparse_int ldb,
    rocsparse_mat_info info, rocsparse_solve_policy policy, size_t* buffer_size);

rocsparse_status rocsparse_scsrsm_analysis(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int nrhs, rocsparse_int nnz, const float* alpha,
    const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, const float* b, rocsparse_int ldb, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_dcsrsm_analysis(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int nrhs, rocsparse_int nnz, const double* alpha,
    const rocsparse_mat_descr descr, const double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, const double* b, rocsparse_int ldb, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_ccsrsm_analysis(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int nrhs, rocsparse_int nnz, const rocsparse_float_complex* alpha,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, const rocsparse_float_complex* b, rocsparse_int ldb,
    rocsparse_mat_info info, rocsparse_analysis_policy analysis, rocsparse_solve_policy solve,
    void* buffer);
rocsparse_status rocsparse_zcsrsm_analysis(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int nrhs, rocsparse_int nnz, const rocsparse_double_complex* alpha,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, const rocsparse_double_complex* b, rocsparse_int ldb,
    rocsparse_mat_info info, rocsparse_analysis_policy analysis, rocsparse_solve_policy solve,
    void* buffer);

/* Solves op(A) * X = alpha * op(B), and overwrites B, which is stored by columns, with X. If B is
 * transposed, so is X. */
rocsparse_status rocsparse_scsrsm_solve(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int nrhs, rocsparse_int nnz, const float* alpha,
    const rocsparse_mat_descr descr, const float* val, const rocsparse_int* ptr,
    const rocsparse_int* col, float* b, rocsparse_int ldb, rocsparse_mat_info info,
    rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_dcsrsm_solve(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int nrhs, rocsparse_int nnz, const double* alpha,
    const rocsparse_mat_descr descr, const double* val, const rocsparse_int* ptr,
    const rocsparse_int* col, double* b, rocsparse_int ldb, rocsparse_mat_info info,
    rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_ccsrsm_solve(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int nrhs, rocsparse_int nnz, const rocsparse_float_complex* alpha,
    const rocsparse_mat_descr descr, const rocsparse_float_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_float_complex* b, rocsparse_int ldb,
    rocsparse_mat_info info, rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_zcsrsm_solve(
    rocsparse_handle handle, rocsparse_operation trans_a, rocsparse_operation trans_b,
    rocsparse_int m, rocsparse_int nrhs, rocsparse_int nnz, const rocsparse_double_complex* alpha,
    const rocsparse_mat_descr descr, const rocsparse_double_complex* val, const rocsparse_int* ptr,
    const rocsparse_int* col, rocsparse_double_complex* b, rocsparse_int ldb,
    rocsparse_mat_info info, rocsparse_solve_policy policy, void* buffer);

/* Incomplete factors --------------------------------------------------------------------------- */

rocsparse_status rocsparse_scsrilu0_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const float* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info,
    size_t* buffer_size);
rocsparse_status rocsparse_dcsrilu0_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const double* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info,
    size_t* buffer_size);
rocsparse_status rocsparse_ccsrilu0_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_zcsrilu0_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, size_t* buffer_size);

rocsparse_status rocsparse_scsrilu0_analysis(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const float* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_dcsrilu0_analysis(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const double* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_ccsrilu0_analysis(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, rocsparse_analysis_policy analysis, rocsparse_solve_policy solve,
    void* buffer);
rocsparse_status rocsparse_zcsrilu0_analysis(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, rocsparse_analysis_policy analysis, rocsparse_solve_policy solve,
    void* buffer);

/* Overwrites A with L below the diagonal, whose ones are implied, and U on and above it. */
rocsparse_status rocsparse_scsrilu0(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    float* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info,
    rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_dcsrilu0(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    double* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info,
    rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_ccsrilu0(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_zcsrilu0(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, rocsparse_solve_policy policy, void* buffer);

rocsparse_status rocsparse_scsric0_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const float* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info,
    size_t* buffer_size);
rocsparse_status rocsparse_dcsric0_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const double* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info,
    size_t* buffer_size);
rocsparse_status rocsparse_ccsric0_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, size_t* buffer_size);
rocsparse_status rocsparse_zcsric0_buffer_size(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, size_t* buffer_size);

rocsparse_status rocsparse_scsric0_analysis(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const float* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_dcsric0_analysis(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const double* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info,
    rocsparse_analysis_policy analysis, rocsparse_solve_policy solve, void* buffer);
rocsparse_status rocsparse_ccsric0_analysis(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, rocsparse_analysis_policy analysis, rocsparse_solve_policy solve,
    void* buffer);
rocsparse_status rocsparse_zcsric0_analysis(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    const rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, rocsparse_analysis_policy analysis, rocsparse_solve_policy solve,
    void* buffer);

/* Overwrites A's lower triangle with the Cholesky factor L. The upper one is left alone. */
rocsparse_status rocsparse_scsric0(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    float* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info,
    rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_dcsric0(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    double* val, const rocsparse_int* ptr, const rocsparse_int* col, rocsparse_mat_info info,
    rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_ccsric0(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    rocsparse_float_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, rocsparse_solve_policy policy, void* buffer);
rocsparse_status rocsparse_zcsric0(
    rocsparse_handle handle, rocsparse_int m, rocsparse_int nnz, const rocsparse_mat_descr descr,
    rocsparse_double_complex* val, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_mat_info info, rocsparse_solve_policy policy, void* buffer);

/* From now on csrilu0 replaces a pivot of magnitude up to `tolerance` by `value`. It reads both
 * pointers at each factorisation. */
rocsparse_status rocsparse_scsrilu0_numeric_boost(
    rocsparse_handle handle, rocsparse_mat_info info, int enable, const float* tolerance,
    const float* value);
rocsparse_status rocsparse_dcsrilu0_numeric_boost(
    rocsparse_handle handle, rocsparse_mat_info info, int enable, const double* tolerance,
    const double* value);
rocsparse_status rocsparse_ccsrilu0_numeric_boost(
    rocsparse_handle handle, rocsparse_mat_info info, int enable, const float* tolerance,
    const rocsparse_float_complex* value);
rocsparse_status rocsparse_zcsrilu0_numeric_boost(
    rocsparse_handle handle, rocsparse_mat_info info, int enable, const double* tolerance,
    const rocsparse_double_complex* value);
rocsparse_status rocsparse_dscsrilu0_numeric_boost(
    rocsparse_handle handle, rocsparse_mat_info info, int enable, const double* tolerance,
    const float* value);
rocsparse_status rocsparse_dccsrilu0_numeric_boost(
    rocsparse_handle handle, rocsparse_mat_info info, int enable, const double* tolerance,
    const rocsparse_float_complex* value);

#include "spargo-absent.h"
#include "spargo-arrays.h"
#include "spargo-blocks.h"
#include "spargo-generic.h"

#ifdef __cplusplus
}
#endif

#endif
