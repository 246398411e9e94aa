/* Spoils each argument of each function in turn. The others' arrays are then wild addresses, so a
 * function that used one before it had finished checking would crash. */

#pragma once

#include <limits.h>

#include "harness.h"

/* The faults that a call's arguments have offered so far, and the one to accept; -1 for none. */
static int offered, wanted;
static rocsparse_status expected;
static const char* spoiled;

static inline bool fault(rocsparse_status status, const char* argument) {
    if (offered++ != wanted) return false;
    expected = status;
    spoiled = argument;
    return true;
}

/* The call must succeed as it is written, and fail as expected with each single fault. */
#define SWEEP(call)                                      \
    do {                                                 \
        offered = 0, wanted = -1;                        \
        OK(call);                                        \
        for (int faults = offered; ++wanted < faults;) { \
            offered = 0;                                 \
            const rocsparse_status status = call;        \
            expect(HERE, spoiled, status, expected);     \
        }                                                \
    } while (0)

#define HANDLE (fault(BAD_HANDLE, "handle") ? NULL : handle)
#define POINTER(p) (fault(BAD_POINTER, #p) ? NULL : (p))
#define ARRAY(p) (fault(BAD_POINTER, #p) ? NULL : wanted < 0 ? (void*)(p) : WILD)
#define SIZE(n) (fault(BAD_SIZE, #n) ? -1 : fault(BAD_SIZE, #n) ? INT_MIN : (n))
#define SIDE(n) (fault(BAD_SIZE, #n) ? 0 : SIZE(n))
#define ENUM(e) (fault(BAD_VALUE, #e) ? -1 : fault(BAD_VALUE, #e) ? INT_MAX : (int)(e))
#define GENERAL(d) (fault(NOT_IMPLEMENTED, #d) ? of_type(rocsparse_matrix_type_symmetric) : (d))
#define SORTED(d) (fault(UNSORTED, #d) ? unsorted() : (d))

#define ANY POINTER(base0)
#define STRICT GENERAL(SORTED(ANY))
#define PATTERN(a) ARRAY(a.ptr), ARRAY(a.col)
#define ARRAYS(a) ARRAY(a.val), PATTERN(a)
/* Where columns are null, only the offsets can tell whether that is a fault. */
#define READ_PATTERN(a) POINTER(a.ptr), ARRAY(a.col)
