/* Resets the card between cases, as test programs do. Each case uses the card's pool and kernels. */

#include <cuda_runtime_api.h>
#include <rocsparse/rocsparse.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : (printf("line %d failed\n", __LINE__), exit(1)))
#define OK(call) CHECK((call) == 0)

enum { ROWS = 1 << 22 };
static int counting[ROWS + 1];
static double twos[ROWS];

static void* on_card(const void* items, size_t bytes) {
    void* array;
    OK(cudaMalloc(&array, bytes));
    OK(cudaMemcpy(array, items, bytes, cudaMemcpyHostToDevice));
    return array;
}

int main(void) {
    for (int i = 0; i < ROWS; i++) counting[i + 1] = i + 1, twos[i] = 2;
    const double one = 1;
    rocsparse_mat_descr descr;
    OK(rocsparse_create_mat_descr(&descr));
    rocsparse_handle old_handle = NULL, handle;
    rocsparse_mat_info old_info = NULL, info;
    size_t settled = 0, unused, total;

    for (int round = 0; round < 8; round++) {
        /* The library or the runtime may be the first to start the card again. */
        if (round % 2) OK(cudaFree(NULL));
        OK(rocsparse_create_handle(&handle));
        OK(rocsparse_create_mat_info(&info));
        const int* indices = on_card(counting, sizeof counting);
        double *x = on_card(twos, sizeof twos), *y = on_card(twos, sizeof twos), last;
#define PRODUCT(handle, info) \
    rocsparse_dcsrmv(handle, rocsparse_operation_none, ROWS, ROWS, ROWS, &one, descr, x, indices, indices, info, x, &one, y)

        OK(rocsparse_dcsrmv_analysis(handle, rocsparse_operation_none, ROWS, ROWS, ROWS, descr, x,
                                     indices, indices, info));
        if (old_handle) {
            CHECK(PRODUCT(old_handle, NULL) == rocsparse_status_internal_error);
            OK(rocsparse_destroy_handle(old_handle));
            OK(rocsparse_destroy_mat_info(old_info));
        }
        OK(PRODUCT(handle, info));
        OK(PRODUCT(handle, NULL));
        OK(cudaMemcpy(&last, y + ROWS - 1, sizeof last, cudaMemcpyDeviceToHost));
        CHECK(last == 10);

        OK(cudaMemGetInfo(&unused, &total));
        printf("round %d: %zu MiB free\n", round, unused >> 20);
        if (round == 3) settled = unused;
        CHECK(unused >= settled);
        OK(cudaDeviceReset());
        old_handle = handle, old_info = info;
    }
    OK(rocsparse_destroy_mat_info(old_info));
    OK(rocsparse_destroy_handle(old_handle));
    return rocsparse_destroy_mat_descr(descr);
}
