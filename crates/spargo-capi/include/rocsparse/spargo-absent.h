/* Part of rocsparse.h: names that hypre needs to compile. They answer not_implemented.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */

typedef enum rocsparse_itilu0_alg_ {
    rocsparse_itilu0_alg_default = 0,
    rocsparse_itilu0_alg_async_inplace = 1,
    rocsparse_itilu0_alg_async_split = 2,
    rocsparse_itilu0_alg_sync_split = 3,
    rocsparse_itilu0_alg_sync_split_fusion = 4,
} rocsparse_itilu0_alg;

rocsparse_status rocsparse_csritilu0_buffer_size(
    rocsparse_handle handle, rocsparse_itilu0_alg alg, rocsparse_int option, rocsparse_int most,
    rocsparse_int m, rocsparse_int nnz, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_index_base base, rocsparse_datatype data_type, size_t* buffer_size);
rocsparse_status rocsparse_csritilu0_preprocess(
    rocsparse_handle handle, rocsparse_itilu0_alg alg, rocsparse_int option, rocsparse_int most,
    rocsparse_int m, rocsparse_int nnz, const rocsparse_int* ptr, const rocsparse_int* col,
    rocsparse_index_base base, rocsparse_datatype data_type, size_t buffer_size, void* buffer);
rocsparse_status rocsparse_scsritilu0_compute(
    rocsparse_handle handle, rocsparse_itilu0_alg alg, rocsparse_int option, rocsparse_int* most,
    float tolerance, rocsparse_int m, rocsparse_int nnz, const rocsparse_int* ptr,
    const rocsparse_int* col, const float* val, float* factors, rocsparse_index_base base,
    size_t buffer_size, void* buffer);
rocsparse_status rocsparse_dcsritilu0_compute(
    rocsparse_handle handle, rocsparse_itilu0_alg alg, rocsparse_int option, rocsparse_int* most,
    double tolerance, rocsparse_int m, rocsparse_int nnz, const rocsparse_int* ptr,
    const rocsparse_int* col, const double* val, double* factors, rocsparse_index_base base,
    size_t buffer_size, void* buffer);
rocsparse_status rocsparse_ccsritilu0_compute(
    rocsparse_handle handle, rocsparse_itilu0_alg alg, rocsparse_int option, rocsparse_int* most,
    float tolerance, rocsparse_int m, rocsparse_int nnz, const rocsparse_int* ptr,
    const rocsparse_int* col, const rocsparse_float_complex* val, rocsparse_float_complex* factors,
    rocsparse_index_base base, size_t buffer_size, void* buffer);
rocsparse_status rocsparse_zcsritilu0_compute(
    rocsparse_handle handle, rocsparse_itilu0_alg alg, rocsparse_int option, rocsparse_int* most,
    double tolerance, rocsparse_int m, rocsparse_int nnz, const rocsparse_int* ptr,
    const rocsparse_int* col, const rocsparse_double_complex* val,
    rocsparse_double_complex* factors, rocsparse_index_base base, size_t buffer_size, void* buffer);
rocsparse_status rocsparse_scsritilu0_history(
    rocsparse_handle handle, rocsparse_itilu0_alg alg, rocsparse_int* steps, float* history,
    size_t buffer_size, void* buffer);
rocsparse_status rocsparse_dcsritilu0_history(
    rocsparse_handle handle, rocsparse_itilu0_alg alg, rocsparse_int* steps, double* history,
    size_t buffer_size, void* buffer);
rocsparse_status rocsparse_ccsritilu0_history(
    rocsparse_handle handle, rocsparse_itilu0_alg alg, rocsparse_int* steps, float* history,
    size_t buffer_size, void* buffer);
rocsparse_status rocsparse_zcsritilu0_history(
    rocsparse_handle handle, rocsparse_itilu0_alg alg, rocsparse_int* steps, double* history,
    size_t buffer_size, void* buffer);
