/* Calls one name that is not implemented twice, and another once. */

#include <rocsparse/rocsparse.h>

rocsparse_status rocsparse_create_hyb_mat(void* matrix);

int main(void) {
    int refusals = 0;
    for (int turn = 0; turn < 2; turn++)
        refusals += rocsparse_dcsritilu0_history(NULL, 0, NULL, NULL, 0, NULL) ==
                    rocsparse_status_not_implemented;
    return refusals != 2 || rocsparse_create_hyb_mat(NULL) != rocsparse_status_not_implemented;
}
