/* Makes one call of each kind that is logged its own way. It fails if it gets no handle. */

#include <rocsparse/rocsparse.h>

int main(void) {
    rocsparse_int ptr[] = {0, 1}, col[] = {0}, ptr_c[2], col_c[1], count;
    double val[] = {2}, x[] = {3}, y[] = {0}, val_c[1], alpha = 2.5, beta = 0, huge = 1234567,
           tiny = 1e-5;
    rocsparse_float_complex z = {0.1f, -100000};
    rocsparse_pointer_mode mode = 77;
    size_t size;

    rocsparse_handle handle;
    rocsparse_mat_descr d;
    rocsparse_mat_info info;
    rocsparse_spmat_descr mat;
    rocsparse_dnvec_descr from, to;
    if (rocsparse_create_handle(&handle) != rocsparse_status_success) return 1;
    rocsparse_create_mat_descr(&d);
    rocsparse_create_mat_info(&info);
    rocsparse_create_csr_descr(&mat, 1, 1, 1, ptr, col, val, 2, 2, 0, 152);
    rocsparse_create_dnvec_descr(&from, 1, x, 152);
    rocsparse_create_dnvec_descr(&to, 1, y, 152);
    rocsparse_set_mat_index_base(d, 5);
    rocsparse_get_pointer_mode(handle, &mode);

    rocsparse_dcsrmv_analysis(handle, 111, 1, 1, 1, d, val, ptr, col, info);
    rocsparse_dcsrmv(handle, 111, 1, 1, 1, &alpha, d, val, ptr, col, info, x, &beta, y);
    rocsparse_dcsrmv(handle, 111, 1, 1, 1, &huge, d, val, ptr, col, info, x, NULL, y);
    rocsparse_dcsrmv(handle, 111, 1, 1, 1, &alpha, NULL, val, ptr, col, info, x, &beta, y);
    rocsparse_ccsrmv(handle, 112, -3, 1, 1, &z, d, &z, ptr, col, NULL, &z, &z, &z);
    rocsparse_csrmv_clear(handle, info);
    rocsparse_csrmv_clear(NULL, info);
    rocsparse_spmv(handle, 111, &tiny, mat, from, &beta, to, 152, 3, &size, val_c);

    for (mode = 0; mode < 2; mode++) {
        rocsparse_set_pointer_mode(handle, mode);
        rocsparse_dcsrgeam(handle, 0, 1, &alpha, d, 1, val, ptr, col, &beta, d, 1, val, ptr, col, d,
                           val_c, ptr, col_c);
    }
    rocsparse_dprune_csr2csr_nnz(handle, 1, 1, 1, d, val, ptr, col, &beta, d, ptr_c, &count, val_c);
    rocsparse_dgebsr2csr(handle, 1, 1, 1, d, val, ptr, col, 1, 1, d, val_c, ptr_c, col_c);
    rocsparse_csr2gebsr_nnz(handle, 1, 1, 1, d, ptr, col, d, ptr_c, 2, 3, &count, val_c);
    rocsparse_dgebsr2gebsr_buffer_size(handle, 1, 1, 1, 1, d, val, ptr, col, 1, 1, 2, 3, &size);

    rocsparse_destroy_dnvec_descr(from);
    rocsparse_destroy_dnvec_descr(to);
    rocsparse_destroy_spmat_descr(mat);
    rocsparse_destroy_mat_info(info);
    rocsparse_destroy_mat_descr(d);
    return rocsparse_destroy_handle(handle);
}
