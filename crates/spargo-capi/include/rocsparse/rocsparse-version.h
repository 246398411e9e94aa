/* The version of the interface. rocsparse_get_git_rev gives spargo's.
 *
 * SPDX-License-Identifier: MIT OR Apache-2.0 */

#define ROCSPARSE_VERSION_MAJOR 2
#define ROCSPARSE_VERSION_MINOR 5
#define ROCSPARSE_VERSION_PATCH 4
