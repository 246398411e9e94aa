/* Handles on separate threads, with one matrix and one analysis between them. */

#include <pthread.h>
#include <stdlib.h>

#include "harness.h"

/* One long row, so that on a card each product passes partial sums through its scratch. */
#ifdef CUDA
enum { THREADS = 4, ROUNDS = 500, LENGTH = 8000 };
#else
enum { THREADS = 4, ROUNDS = 3, LENGTH = 8000 };
#endif

static Matrix row;
static const Value* one;

typedef struct {
    Value *x, *y;
} Own;

static void* multiply(void* argument) {
    const Own* own = argument;
    const hipStream_t stream = new_stream();
    rocsparse_handle mine;
    OK(rocsparse_create_handle(&mine));
    OK(rocsparse_set_stream(mine, stream));
    OK(rocsparse_set_pointer_mode(mine, in_device_mode));
    for (int round = 0; round < ROUNDS; round++) {
        OK(X(csrmv)(mine, PLAIN, 1, LENGTH, LENGTH, one, base0, row.val, row.ptr, row.col, info,
                    own->x, one, own->y));
    }
    wait_for(stream);
    drop_stream(stream);
    OK(rocsparse_destroy_handle(mine));
    return NULL;
}

static Value* constant(double value) {
    static double complex items[LENGTH];
    for (int i = 0; i < LENGTH; i++) items[i] = value;
    return values_of(items, LENGTH);
}

TEST(threads_share_an_analysis) {
    static rocsparse_int columns[LENGTH];
    for (int i = 0; i < LENGTH; i++) columns[i] = i;
    row = (Matrix){INTS(0, LENGTH), copy_of(columns, sizeof columns), constant(1)};
    one = scalar(1);
    OK(X(csrmv_analysis)(handle, PLAIN, 1, LENGTH, LENGTH, base0, row.val, row.ptr, row.col, info));

    Own own[THREADS];
    pthread_t threads[THREADS];
    for (int t = 0; t < THREADS; t++) own[t] = (Own){constant(t + 1), VALUES(0)};
    for (int t = 0; t < THREADS; t++) OK(pthread_create(threads + t, NULL, multiply, own + t));
    for (int t = 0; t < THREADS; t++) OK(pthread_join(threads[t], NULL));
    for (int t = 0; t < THREADS; t++) EXPECT_VALUES(own[t].y, (t + 1) * ROUNDS * LENGTH);
}
