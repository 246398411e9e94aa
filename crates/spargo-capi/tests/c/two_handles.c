/* Logs a failure that has no handle, and then through two handles, one after the other. */

#include <rocsparse/rocsparse.h>

int main(void) {
    rocsparse_destroy_dnvec_descr(NULL);
    for (int turn = 0; turn < 2; turn++) {
        rocsparse_handle handle;
        if (rocsparse_create_handle(&handle) || rocsparse_destroy_handle(handle)) return 1;
    }
    return 0;
}
