/* NVRTC, or with HIP defined hiprtc. Its output is text: its kind, its MAJOR version, its first option.
 * Both NVRTCs know sm_86 and sm_90; 12 also knows sm_70 and sm_80, and 13 sm_75 and sm_120. */

#include <stdio.h>
#include <string.h>

#ifdef HIP
#define API(name) hiprtc##name
#define REPORTED_MAJOR 9
#else
#define API(name) nvrtc##name
#define REPORTED_MAJOR MAJOR
#endif

static const int known[4] = {MAJOR < 13 ? 70 : 75, 86, 90, MAJOR < 13 ? 80 : 120};
static char target[64];

int API(Version)(int* major, int* minor) { return *major = REPORTED_MAJOR, *minor = 0; }
const char* API(GetErrorString)(int status) { return "refused"; }
int API(GetNumSupportedArchs)(int* count) { return *count = 4, 0; }
int API(GetSupportedArchs)(int* list) { return memcpy(list, known, sizeof known), 0; }
int API(CreateProgram)(void) { return 0; }
int API(DestroyProgram)(void) { return 0; }
int API(CompileProgram)(void* program, int count, char** options) { return strcpy(target, options[0]), 0; }

#define OUTPUT(Kind)                                                                    \
    int API(Get##Kind##Size)(void* program, size_t* size) {                             \
        return *size = snprintf(NULL, 0, #Kind " %d %s", MAJOR, target) + 1, 0;         \
    }                                                                                   \
    int API(Get##Kind)(void* program, char* to) { return sprintf(to, #Kind " %d %s", MAJOR, target), 0; }

OUTPUT(ProgramLog)
OUTPUT(CUBIN)
OUTPUT(PTX)
OUTPUT(Code)
