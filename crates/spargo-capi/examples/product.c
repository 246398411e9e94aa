/* Multiplies a sparse matrix by a vector. After `crates/spargo-capi/install ~/.local`:
 *
 *     export PKG_CONFIG_PATH=~/.local/lib/pkgconfig LD_LIBRARY_PATH=~/.local/lib
 *
 *     nvcc -DCUDA product.c $(pkg-config --cflags --libs rocsparse) && ./a.out
 *     cc product.c $(pkg-config --cflags --libs rocsparse) && SPARGO_DEVICE=cpu ./a.out
 */

#include <rocsparse/rocsparse.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call)                                                             \
    do {                                                                        \
        const int status = (call);                                              \
        if (status != 0) {                                                      \
            fprintf(stderr, "%s failed with status %d\n", #call, status);       \
            exit(1);                                                            \
        }                                                                       \
    } while (0)

/* The library's arrays are in the device's memory, which for the CPU is the host's. */
#ifdef CUDA
#include <cuda_runtime_api.h>
#define ALLOCATE(array, bytes) CHECK(cudaMalloc(&(array), bytes))
#define COPY(to, from, bytes) CHECK(cudaMemcpy(to, from, bytes, cudaMemcpyDefault))
#define FREE(array) CHECK(cudaFree(array))
#else
#define ALLOCATE(array, bytes) CHECK(((array) = malloc(bytes)) == NULL)
#define COPY(to, from, bytes) memcpy(to, from, bytes)
#define FREE(array) free(array)
#endif

static void* to_device(const void* items, size_t bytes) {
    void* array;
    ALLOCATE(array, bytes);
    COPY(array, items, bytes);
    return array;
}

int main(void) {
    /* A = [1 0 2]
     *     [0 3 0] */
    const rocsparse_int m = 2, n = 3, nnz = 3, host_ptr[] = {0, 2, 3}, host_col[] = {0, 2, 1};
    const double host_val[] = {1, 2, 3}, host_x[] = {1, 2, 3}, alpha = 2, beta = -1;
    double host_y[] = {10, 20};

    rocsparse_int* ptr = to_device(host_ptr, sizeof host_ptr);
    rocsparse_int* col = to_device(host_col, sizeof host_col);
    double* val = to_device(host_val, sizeof host_val);
    double* x = to_device(host_x, sizeof host_x);
    double* y = to_device(host_y, sizeof host_y);

    rocsparse_handle handle;
    rocsparse_mat_descr descr;
    rocsparse_mat_info info;
    CHECK(rocsparse_create_handle(&handle));
    CHECK(rocsparse_create_mat_descr(&descr));
    CHECK(rocsparse_create_mat_info(&info));

    /* Analyse once, then multiply as often as needed. */
    const rocsparse_operation op = rocsparse_operation_none;
    CHECK(rocsparse_dcsrmv_analysis(handle, op, m, n, nnz, descr, val, ptr, col, info));
    CHECK(rocsparse_dcsrmv(handle, op, m, n, nnz, &alpha, descr, val, ptr, col, info, x, &beta, y));

    COPY(host_y, y, sizeof host_y);
    printf("y = %g %g\n", host_y[0], host_y[1]);

    CHECK(rocsparse_destroy_mat_info(info));
    CHECK(rocsparse_destroy_mat_descr(descr));
    CHECK(rocsparse_destroy_handle(handle));
    FREE(ptr);
    FREE(col);
    FREE(val);
    FREE(x);
    FREE(y);
    return 0;
}
