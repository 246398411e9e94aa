/* What the C tests share. They are compiled once for each precision, with one of -DPRECISION_s, _d,
 * _c and _z. With -DCUDA their arrays come from cudaMalloc and their work goes on a non-blocking
 * stream; without it, the arrays are the host's. */

#pragma once

#include <complex.h>
#include <math.h>
#include <rocsparse/rocsparse.h>
#include <stdbool.h>
#include <string.h>

#if defined PRECISION_s
typedef float Value, Real;
#define X(name) rocsparse_s##name
#define DATATYPE rocsparse_datatype_f32_r
#elif defined PRECISION_d
typedef double Value, Real;
#define X(name) rocsparse_d##name
#define DATATYPE rocsparse_datatype_f64_r
#elif defined PRECISION_c
typedef rocsparse_float_complex Value;
typedef float Real;
#define X(name) rocsparse_c##name
#define DATATYPE rocsparse_datatype_f32_c
#define IS_COMPLEX
#else
typedef rocsparse_double_complex Value;
typedef double Real;
#define X(name) rocsparse_z##name
#define DATATYPE rocsparse_datatype_f64_c
#define IS_COMPLEX
#endif

/* No header of the original declares it. */
rocsparse_status rocsparse_gebsr2csr_nnz(
    rocsparse_handle, rocsparse_direction, rocsparse_int, rocsparse_int, const rocsparse_mat_descr,
    const rocsparse_int*, const rocsparse_int*, rocsparse_int, rocsparse_int,
    const rocsparse_mat_descr, rocsparse_int*, rocsparse_int*);

#define BAD_HANDLE rocsparse_status_invalid_handle
#define NOT_IMPLEMENTED rocsparse_status_not_implemented
#define BAD_POINTER rocsparse_status_invalid_pointer
#define BAD_SIZE rocsparse_status_invalid_size
#define BAD_VALUE rocsparse_status_invalid_value

#define ROCM_6 (ROCSPARSE_VERSION_MAJOR >= 3)
#define UNSORTED (ROCM_6 ? rocsparse_status_requires_sorted_storage : NOT_IMPLEMENTED)

#define PLAIN rocsparse_operation_none
#define TRANSPOSED rocsparse_operation_transpose
#define ADJOINT rocsparse_operation_conjugate_transpose
#define BY_ROWS rocsparse_direction_row
#define BY_COLUMNS rocsparse_direction_column

/* Defines a test, which runs in each pointer mode. What it gets from the harness is freed after it. */
#define TEST(name)                                                                      \
    static void name(void);                                                             \
    __attribute__((constructor)) static void enrol_##name(void) { enrol(#name, name); } \
    static void name(void)
void enrol(const char* name, void (*test)(void));

/* Each test gets these anew. The descriptors are of general matrices. */
extern rocsparse_handle handle;
extern rocsparse_mat_descr base0, base1;
extern rocsparse_mat_info info;
extern void* buffer;
extern bool in_device_mode;

/* An address that may be checked for null, and never used. */
#define WILD ((void*)4)

/* Streams that do not wait for the default one. On the CPU they are null. */
hipStream_t new_stream(void);
void drop_stream(hipStream_t stream);
void wait_for(hipStream_t stream);

/* Has the harness release something after the test. */
void* own(void* thing, void (*release)(void*));

/* Zeros on the host. */
void* on_host(size_t bytes);

/* Device arrays. Those with no given contents hold bytes that no result has. */
void* unwritten(size_t bytes);
void* copy_of(const void* items, size_t bytes);
void upload(void* to, const void* from, size_t bytes);
void download(void* to, const void* from, size_t bytes);
Value* values_of(const double complex* items, size_t count);

#define LIST(type, ...) (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__})
#define INTS(...) ((rocsparse_int*)copy_of(LIST(rocsparse_int, __VA_ARGS__)))
#define LONGS(...) ((int64_t*)copy_of(LIST(int64_t, __VA_ARGS__)))
#define VALUES(...) values_of(LIST(double complex, __VA_ARGS__) / sizeof(double complex))

/* A scalar, and a place for a result, where the pointer mode says. */
const Value* scalar(double complex value);
void* slot(size_t bytes);
void read_slot(void* to, const void* from, size_t bytes);

rocsparse_mat_descr of_type(rocsparse_matrix_type type);
rocsparse_mat_descr unsorted(void);

typedef struct {
    rocsparse_int *ptr, *col;
    Value* val;
} Matrix;

/* Room for an output of this many rows, entries or blocks, and values. */
Matrix room(int rows, int count, int values);

/* [1 0 2]   [0 4 -2]   one 2×3 block, the second of a row of two
 * [0 3 0]   [5 0  0] */
#define MATRIX_A {INTS(0, 2, 3), INTS(0, 2, 1), VALUES(1, 2, 3)}
#define MATRIX_B {INTS(0, 2, 3), INTS(1, 2, 0), VALUES(4, -2, 5)}
#define MATRIX_G {INTS(0, 1), INTS(1), VALUES(1, 2, 3, 4, 5, 6)}

/* A failed expectation is printed and counted, and the test goes on. */
#define HERE __FILE__, __LINE__
#define EXPECT(found, expected) expect(HERE, #found, (long long)(found), (long long)(expected))
#define OK(call) EXPECT(call, 0)
#define EXPECT_INTS(array, ...) expect_ints(HERE, #array, array, LIST(rocsparse_int, __VA_ARGS__) / 4)
#define EXPECT_VALUES(array, ...) \
    expect_values(HERE, #array, array, LIST(double complex, __VA_ARGS__) / sizeof(double complex))
#define EXPECT_COUNT(slot, expected) EXPECT(count_in(slot), expected)

void expect(const char* file, int line, const char* what, long long found, long long expected);
void expect_ints(const char* file, int line, const char* what, const rocsparse_int* array,
                 const rocsparse_int* expected, size_t count);
void expect_values(const char* file, int line, const char* what, const Value* array,
                   const double complex* expected, size_t count);
rocsparse_int count_in(const rocsparse_int* slot);
