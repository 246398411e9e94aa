/* Calls one name that is not implemented twice, and another once. Two more answer quietly. */

#include <rocsparse/rocsparse.h>

rocsparse_status rocsparse_create_hyb_mat(void* matrix);
const char* rocsparse_error_get_message(void* error);
int rocsparse_state_debug(void);

int main(void) {
    if (rocsparse_error_get_message(NULL) || rocsparse_state_debug()) return 1;
    int refusals = 0;
    for (int turn = 0; turn < 2; turn++)
        refusals += rocsparse_dcsritilu0_history(NULL, 0, NULL, NULL, 0, NULL) ==
                    rocsparse_status_not_implemented;
    return refusals != 2 || rocsparse_create_hyb_mat(NULL) != rocsparse_status_not_implemented;
}
