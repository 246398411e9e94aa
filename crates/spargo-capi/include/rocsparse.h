/* Where programs written for ROCm 5.1 and earlier look for the header. */
#include "rocsparse/rocsparse.h"
