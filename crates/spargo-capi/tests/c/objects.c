/* Handles and matrix descriptors. */

#include "harness.h"

TEST(a_handle_keeps_its_settings) {
    rocsparse_handle fresh;
    rocsparse_pointer_mode mode = -1;
    hipStream_t found = WILD, stream = new_stream();
    OK(rocsparse_create_handle(&fresh));
    OK(rocsparse_get_pointer_mode(fresh, &mode));
    OK(rocsparse_get_stream(fresh, &found));
    EXPECT(mode, rocsparse_pointer_mode_host);
    EXPECT(found, NULL);

    OK(rocsparse_set_pointer_mode(fresh, rocsparse_pointer_mode_device));
    OK(rocsparse_set_stream(fresh, stream ? stream : WILD));
    OK(rocsparse_get_pointer_mode(fresh, &mode));
    OK(rocsparse_get_stream(fresh, &found));
    EXPECT(mode, rocsparse_pointer_mode_device);
    EXPECT(found, stream ? stream : WILD);
    drop_stream(stream);
    OK(rocsparse_destroy_handle(fresh));
}

TEST(the_version_is_the_header_s) {
    int version;
    char rev[41];
    OK(rocsparse_get_version(handle, &version));
    EXPECT(version, ROCSPARSE_VERSION_MAJOR * 100000 + ROCSPARSE_VERSION_MINOR * 100 +
                        ROCSPARSE_VERSION_PATCH);
    OK(rocsparse_get_git_rev(handle, rev));
    EXPECT(strlen(rev) > 7 && strncmp(rev, "spargo-", 7) == 0, true);
}

/* The five fields, as the digits of a number. */
static int digits(rocsparse_mat_descr descr) {
    return 10000 * rocsparse_get_mat_index_base(descr) + 1000 * rocsparse_get_mat_type(descr) +
           100 * rocsparse_get_mat_fill_mode(descr) + 10 * rocsparse_get_mat_diag_type(descr) +
           rocsparse_get_mat_storage_mode(descr);
}

TEST(a_descriptor_keeps_each_field_apart) {
    EXPECT(digits(base0), 0);
    EXPECT(digits(base1), 10000);
    OK(rocsparse_set_mat_type(base1, rocsparse_matrix_type_triangular));
    EXPECT(digits(base1), 13000);
    OK(rocsparse_set_mat_fill_mode(base1, rocsparse_fill_mode_upper));
    EXPECT(digits(base1), 13100);
    OK(rocsparse_set_mat_diag_type(base1, rocsparse_diag_type_unit));
    EXPECT(digits(base1), 13110);
    OK(rocsparse_set_mat_storage_mode(base1, rocsparse_storage_mode_unsorted));
    EXPECT(rocsparse_set_mat_index_base(base1, 2), BAD_VALUE);
    OK(rocsparse_copy_mat_descr(base0, base1));
    EXPECT(digits(base0), 13111);
}

TEST(null_and_identical_objects) {
    EXPECT(rocsparse_create_handle(NULL), BAD_HANDLE);
    EXPECT(rocsparse_create_mat_descr(NULL), BAD_POINTER);
    EXPECT(rocsparse_create_mat_info(NULL), BAD_POINTER);
    OK(rocsparse_destroy_handle(NULL));
    OK(rocsparse_destroy_mat_descr(NULL));
    OK(rocsparse_destroy_mat_info(NULL));
    EXPECT(rocsparse_copy_mat_descr(base0, base0), BAD_POINTER);
    EXPECT(rocsparse_copy_mat_info(info, info), BAD_POINTER);
    EXPECT(digits(NULL), 0);
}
