/* Runs the tests that were linked in, and gives them their memory. */

#include "harness.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

rocsparse_handle handle;
rocsparse_mat_descr base0, base1;
rocsparse_mat_info info;
void* buffer;
bool in_device_mode;

static hipStream_t stream;
static const char* running;
static atomic_int failures;

#ifdef CUDA
#include <cuda_runtime_api.h>

hipStream_t new_stream(void) {
    cudaStream_t made;
    OK(cudaStreamCreateWithFlags(&made, cudaStreamNonBlocking));
    return (hipStream_t)made;
}
void drop_stream(hipStream_t old) { OK(cudaStreamDestroy((cudaStream_t)old)); }
void wait_for(hipStream_t busy) { OK(cudaStreamSynchronize((cudaStream_t)busy)); }

static void* device_allocate(size_t bytes) {
    void* array;
    OK(cudaMalloc(&array, bytes));
    OK(cudaMemsetAsync(array, 0x55, bytes, (cudaStream_t)stream));
    wait_for(stream);
    return array;
}
static void device_free(void* array) { OK(cudaFree(array)); }
static void copy(void* to, const void* from, size_t bytes) {
    OK(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, (cudaStream_t)stream));
    wait_for(stream);
}
#else
hipStream_t new_stream(void) { return NULL; }
void drop_stream(hipStream_t old) { (void)old; }
void wait_for(hipStream_t busy) { (void)busy; }

static void* device_allocate(size_t bytes) { return memset(malloc(bytes), 0x55, bytes); }
static void device_free(void* array) { free(array); }
static void copy(void* to, const void* from, size_t bytes) { memcpy(to, from, bytes); }
#endif

void upload(void* to, const void* from, size_t bytes) { copy(to, from, bytes); }
void download(void* to, const void* from, size_t bytes) { copy(to, from, bytes); }

/* What the running test owns. */
static struct Owned {
    void* thing;
    void (*release)(void*);
    struct Owned* next;
}* owned;

void* own(void* thing, void (*release)(void*)) {
    struct Owned* first = malloc(sizeof *first);
    *first = (struct Owned){thing, release, owned};
    owned = first;
    return thing;
}

static void release_all(void) {
    while (owned) {
        struct Owned* first = owned;
        owned = first->next;
        first->release(first->thing);
        free(first);
    }
}

void* on_host(size_t bytes) { return own(calloc(1, bytes + 1), free); }

void* unwritten(size_t bytes) { return own(device_allocate(bytes), device_free); }

void* copy_of(const void* items, size_t bytes) {
    void* array = unwritten(bytes);
    upload(array, items, bytes);
    return array;
}

static Value narrowed(double complex value) {
#ifdef IS_COMPLEX
    return (Value){creal(value), cimag(value)};
#else
    return creal(value);
#endif
}

Value* values_of(const double complex* items, size_t count) {
    Value* values = own(malloc(count * sizeof(Value)), free);
    for (size_t i = 0; i < count; i++) values[i] = narrowed(items[i]);
    return copy_of(values, count * sizeof(Value));
}

void* slot(size_t bytes) {
    return in_device_mode ? unwritten(bytes) : own(memset(malloc(bytes), 0x55, bytes), free);
}

/* In host mode the result must be there without a wait. */
void read_slot(void* to, const void* from, size_t bytes) {
    in_device_mode ? download(to, from, bytes) : (void)memcpy(to, from, bytes);
}

const Value* scalar(double complex value) {
    const Value narrow = narrowed(value);
    return in_device_mode ? copy_of(&narrow, sizeof narrow)
                          : memcpy(slot(sizeof narrow), &narrow, sizeof narrow);
}

rocsparse_int count_in(const rocsparse_int* slot) {
    rocsparse_int count;
    read_slot(&count, slot, sizeof count);
    return count;
}

static void release_descr(void* descr) { OK(rocsparse_destroy_mat_descr(descr)); }

rocsparse_mat_descr of_type(rocsparse_matrix_type type) {
    rocsparse_mat_descr descr;
    OK(rocsparse_create_mat_descr(&descr));
    OK(rocsparse_set_mat_type(descr, type));
    return own(descr, release_descr);
}

rocsparse_mat_descr unsorted(void) {
    const rocsparse_mat_descr descr = of_type(rocsparse_matrix_type_general);
    OK(rocsparse_set_mat_storage_mode(descr, rocsparse_storage_mode_unsorted));
    return descr;
}

Matrix room(int rows, int count, int values) {
    return (Matrix){unwritten(4 * (rows + 1)), unwritten(4 * count),
                    unwritten(values * sizeof(Value))};
}

static void fail(const char* file, int line) {
    failures++;
    printf("%s:%d: in %s, %s mode: ", file, line, running, in_device_mode ? "device" : "host");
}

void expect(const char* file, int line, const char* what, long long found, long long expected) {
    if (found == expected) return;
    fail(file, line);
    printf("%s is %lld, not %lld\n", what, found, expected);
}

void expect_ints(const char* file, int line, const char* what, const rocsparse_int* array,
                 const rocsparse_int* expected, size_t count) {
    rocsparse_int* found = own(malloc(4 * count), free);
    download(found, array, 4 * count);
    for (size_t i = 0; i < count; i++) {
        if (found[i] == expected[i]) continue;
        fail(file, line);
        printf("%s[%zu] is %d, not %d\n", what, i, found[i], expected[i]);
        return;
    }
}

void expect_values(const char* file, int line, const char* what, const Value* array,
                   const double complex* expected, size_t count) {
    const size_t parts = sizeof(Value) / sizeof(Real);
    Real* found = own(malloc(count * sizeof(Value)), free);
    download(found, array, count * sizeof(Value));
    for (size_t i = 0; i < count * parts; i++) {
        const Real wanted = i % parts ? cimag(expected[i / parts]) : creal(expected[i / parts]);
        if (found[i] == wanted || (isnan(found[i]) && isnan(wanted))) continue;
        fail(file, line);
        printf("part %zu of %s[%zu] is %g, not %g\n", i % parts, what, i / parts, found[i], wanted);
        return;
    }
}

static struct {
    const char* name;
    void (*run)(void);
} tests[256];
static int test_count;

void enrol(const char* name, void (*test)(void)) {
    tests[test_count].name = name;
    tests[test_count++].run = test;
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int turn = 0; turn < 2 * test_count; turn++) {
        running = tests[turn / 2].name;
        in_device_mode = turn % 2;
        stream = new_stream();
        OK(rocsparse_create_handle(&handle));
        OK(rocsparse_set_stream(handle, stream));
        if (in_device_mode) OK(rocsparse_set_pointer_mode(handle, rocsparse_pointer_mode_device));
        OK(rocsparse_create_mat_info(&info));
        base0 = of_type(rocsparse_matrix_type_general);
        base1 = of_type(rocsparse_matrix_type_general);
        OK(rocsparse_set_mat_index_base(base1, rocsparse_index_base_one));
        buffer = unwritten(4);

        tests[turn / 2].run();

        OK(rocsparse_destroy_handle(handle));
        OK(rocsparse_destroy_mat_info(info));
        release_all();
        drop_stream(stream);
    }
    printf("%d tests in both pointer modes, %d failures\n", test_count, failures);
    return test_count == 0 || failures > 0;
}
