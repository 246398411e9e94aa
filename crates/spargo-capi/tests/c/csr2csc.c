/* Transposition. */

#include "harness.h"

TEST(a_transposition_moves_values_only_if_asked) {
    const Matrix b = {INTS(1, 3, 4), INTS(3, 2, 1), VALUES(-2, 4 + I, 5)};
    for (rocsparse_action action = 0; action < 2; action++) {
        const Matrix c = {unwritten(4 * 4), unwritten(3 * 4), VALUES(0, 0, 0)};
        size_t size = 0;
        OK(rocsparse_csr2csc_buffer_size(handle, 2, 3, 3, b.ptr, b.col, action, &size));
        EXPECT(size, 4);
        OK(X(csr2csc)(handle, 2, 3, 3, action ? b.val : NULL, b.ptr, b.col, c.val, c.col, c.ptr,
                      action, rocsparse_index_base_one, buffer));
        EXPECT_INTS(c.ptr, 1, 2, 3, 4);
        EXPECT_INTS(c.col, 2, 1, 1);
        EXPECT_VALUES(c.val, 5 * action, (4 + I) * action, -2 * (int)action);
    }
}

TEST(an_empty_transposition_has_offsets) {
    rocsparse_int* ptr = unwritten(4 * 4);
    OK(X(csr2csc)(handle, 2, 3, 0, NULL, NULL, NULL, NULL, NULL, ptr, rocsparse_action_numeric,
                  rocsparse_index_base_one, NULL));
    EXPECT_INTS(ptr, 1, 1, 1, 1);
}
